// Package fleet keeps, in memory, where one city's couriers are and who is
// connected. Nothing here decides an assignment: if it is out of date, the result
// is a poor offer, which the store then refuses. A restart loses only the
// positions since the last save, and couriers send new ones as they reconnect.
//
// In a cluster, the nodes that hold a city tell each other of their own couriers.
package fleet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/store"
)

// Config is the same for every city of a node.
type Config struct {
	// Clustered is true if there are other nodes to tell.
	Clustered bool
	// OnIgnored hears why each fix was ignored.
	OnIgnored func(refusal.Reason)
	// Encode, if set, gives a record as a search answers with it. A record is found far more often than it changes.
	Encode func(*courier.Courier) []byte
}

// City holds one city's couriers. It is safe for concurrent use.
type City struct {
	id     string
	shard  *store.Shard
	config Config

	gates   gates
	streams atomic.Int64

	loading sync.Mutex
	loaded  atomic.Bool

	mu      sync.RWMutex
	record  city.City
	members map[string]*member
	// closed is why the city takes no more sessions, or nil.
	closed error
	// working holds the members who have a job.
	working map[*member]struct{}
	// allHeardSince is no later than when any of those was last heard.
	allHeardSince time.Time
	// The indexes hold only those who are online, since a search slows with
	// every entry that it must reject.
	index geo.Index[*member]
	// withRoom is those of them who are under their limit, or could be under some override.
	withRoom     geo.Index[*member]
	highestLimit int
	stops        courier.StopIndex[*member]
	pool         pool
	// unsent are those of whom the other nodes have yet to hear.
	unsent []*member
	rides  []travel.Ride

	outlook     dispatch.Outlook
	suggestions map[string]geo.Point
}

type member struct {
	// record is replaced and never edited, so that it can be shown without a copy.
	record *courier.Courier
	// encoded is Config.Encode of the record.
	encoded []byte
	session *Session
	// elsewhere is their newest session on another node, while that node is linked.
	elsewhere remoteSession
	track     courier.Track
	// local is true while this node was the last to hear from them, and unsent while they are in the city's list.
	local, unsent bool
	// heard starts when the courier is first known, which allows for a restart.
	heard time.Time
	// still is the place where they have stood since stillSince.
	still      geo.Point
	stillSince time.Time
	ignored    map[refusal.Reason]int
	left       []leftStop
	odometer   travel.Odometer
	// savedTime is the time of the fix that the database has, or another node will give it.
	savedTime    time.Time
	watchedUntil time.Time
}

// New returns a city with no couriers. It takes in changes even before Load, so that it misses none.
func New(id string, shard *store.Shard, config Config) *City {
	return &City{
		id:      id,
		shard:   shard,
		config:  config,
		members: make(map[string]*member),
		working: make(map[*member]struct{}),
	}
}

// Load reads the city and its couriers from the database. Once it has succeeded, it costs nothing.
func (c *City) Load(ctx context.Context) error {
	if c.loaded.Load() {
		return nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if c.loaded.Load() {
		return nil
	}
	cityRecord, err := c.shard.City(ctx)
	if err != nil {
		return err
	}
	c.LearnCity(cityRecord)
	records, err := c.shard.Couriers(ctx, store.CourierFilter{}, store.Page{})
	if err != nil {
		return err
	}
	fixes, err := c.shard.Positions(ctx)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, record := range records {
		m := c.learn(record)
		c.adopt(m, fixes[record.ID])
	}
	c.loaded.Store(true)
	return nil
}

// Notice takes in a committed change, and wakes the streams that it concerns.
func (c *City) Notice(change store.Change) {
	if change.City != nil {
		c.LearnCity(*change.City)
	}
	for _, record := range change.Couriers {
		c.Learn(record)
	}
	c.wake(change.CourierIDs)
}

// Record returns the city's record, as last seen.
func (c *City) Record() city.City {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.record
}

// LearnCity takes in the city's record, unless a newer one is known.
func (c *City) LearnCity(record city.City) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if record.Version <= c.record.Version {
		return
	}
	changed := record.Settings.Version != c.record.Settings.Version
	c.record = record
	c.highestLimit = record.Settings.HighestLoadLimit()
	if changed {
		for _, m := range c.members {
			c.reindex(m)
			m.signal()
		}
	}
}

// Learn takes in a courier's record, unless a newer one is known. A suspension or a
// revocation ends their session.
func (c *City) Learn(record courier.Courier) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.learn(record)
}

func (c *City) learn(record courier.Courier) *member {
	m := c.members[record.ID]
	if m == nil {
		m = &member{heard: c.shard.Now()}
		c.setRecord(m, &record)
		c.members[record.ID] = m
		c.reindexStops(m)
	}
	if record.Version > m.record.Version {
		m.noteLeftStops(record.Route)
		c.noteRide(m, &record)
		c.setRecord(m, &record)
		m.stillSince = c.shard.Now()
		c.reindex(m)
		c.reindexStops(m)
	}
	if m.session != nil {
		if err := m.record.CheckAdmitted(m.session.tokenIssued); err != nil {
			m.session.end(err)
		}
	}
	return m
}

func (c *City) setRecord(m *member, record *courier.Courier) {
	m.record = record
	if c.config.Encode != nil {
		m.encoded = c.config.Encode(record)
	}
}

// adopt takes in a fix that has been judged before, unless a newer one is known.
func (c *City) adopt(m *member, fix courier.Fix) {
	if fix.Time.After(m.track.Last.Time) {
		m.track, m.savedTime = courier.Track{Last: fix}, fix.Time
		c.reindex(m)
	}
}

// GPS wanders this far around a courier who stands still.
const stillMeters = 50

func (c *City) reindex(m *member) {
	if last := m.track.Last; geo.Distance(m.still, last.Point) > stillMeters {
		m.still, m.stillSince = last.Point, c.shard.Now()
	}
	if m.record.Availability != courier.Online || m.track.Last.Time.IsZero() {
		c.unindex(m)
		return
	}
	// An index refuses a point that is not on the globe.
	if err := c.index.Set(m, m.track.Last.Point); err != nil {
		c.unindex(m)
		return
	}
	if m.record.Route.Load() >= m.record.Limit(c.highestLimit) {
		c.withRoom.Remove(m)
	} else if err := c.withRoom.Set(m, m.track.Last.Point); err != nil {
		c.withRoom.Remove(m)
	}
}

func (c *City) unindex(m *member) {
	c.index.Remove(m)
	c.withRoom.Remove(m)
}

func (c *City) reindexStops(m *member) {
	delete(c.working, m)
	if len(m.record.Route) > 0 {
		c.working[m] = struct{}{}
		c.lowerAllHeardSince(m)
	}
	if m.record.Availability == courier.Online {
		c.stops.Set(m, m.record.Route)
	} else {
		c.stops.Set(m, nil)
	}
}

func (c *City) wake(courierIDs []string) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, id := range courierIDs {
		if m := c.members[id]; m != nil {
			m.wake()
		}
	}
}
