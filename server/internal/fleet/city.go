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
	"github.com/courierd/courierd/store"
)

// A stale courier stays in the index this long, so that a search can count them.
const staleKept = 30 * time.Minute

// City holds one city's couriers. It is safe for concurrent use.
type City struct {
	fleet *Fleet
	id    string

	loading sync.Mutex
	loaded  atomic.Bool

	mu      sync.RWMutex
	record  city.City
	members map[string]*member
	// working is those of them who hold a job.
	working map[*member]struct{}
	// allHeardSince is no later than when any of those was last heard.
	allHeardSince time.Time
	// The indexes hold only those who are online, since a search slows with
	// every entry that it must reject.
	index geo.Index[*member]
	// roomy is those of them who are under their limit, or could be under some override.
	roomy        geo.Index[*member]
	highestLimit int
	stops        courier.StopIndex[*member]
	pool         pool
	// untold are those of whom the other nodes have yet to hear.
	untold []*member

	outlook     dispatch.Outlook
	suggestions map[string]geo.Point
}

type member struct {
	// record is replaced and never edited, so that it can be shown without a copy.
	record  *courier.Courier
	track   courier.Track
	session *Session
	// elsewhere is their newest session on another node, while that node is linked.
	elsewhere remoteSession
	// local is true while this node was the last to hear from them, and untold while they are in the city's list.
	local, untold bool
	// heard starts when the courier is first known, which allows for a restart.
	heard time.Time
	// still is where they have been since stillSince.
	still      geo.Point
	stillSince time.Time
	ignored    map[refusal.Reason]int
	left       []leftStop
	// savedTime is the time of the fix that the database has, or another node will give it.
	savedTime time.Time
}

func (c *City) load(ctx context.Context) error {
	if c.loaded.Load() {
		return nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if c.loaded.Load() {
		return nil
	}
	s, id := c.fleet.store, c.id
	city, err := s.Shard(id).City(ctx)
	if err != nil {
		return err
	}
	c.LearnCity(city)
	records, err := s.Shard(id).Couriers(ctx, store.CourierFilter{}, store.Page{})
	if err != nil {
		return err
	}
	fixes, err := s.Shard(id).Positions(ctx)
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
	if c.record, c.highestLimit = record, record.Settings.HighestLoadLimit(); changed {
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
		m = &member{record: &record, heard: c.fleet.store.Now()}
		c.members[record.ID] = m
		c.reindexStops(m)
	}
	if record.Version > m.record.Version {
		m.noteLeftStops(record.Route)
		m.record, m.stillSince = &record, c.fleet.store.Now()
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
		m.still, m.stillSince = last.Point, c.fleet.store.Now()
	}
	if m.record.Availability != courier.Online || m.track.Last.Time.IsZero() || c.index.Set(m, m.track.Last.Point) != nil {
		c.unindex(m)
	} else if m.record.Route.Load() >= m.record.Limit(c.highestLimit) || c.roomy.Set(m, m.track.Last.Point) != nil {
		c.roomy.Remove(m)
	}
}

func (c *City) unindex(m *member) {
	c.index.Remove(m)
	c.roomy.Remove(m)
}

func (c *City) reindexStops(m *member) {
	if delete(c.working, m); len(m.record.Route) > 0 {
		c.working[m] = struct{}{}
		c.boundSilence(m)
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

// sweep drops long-stale couriers from the index, and returns the unsaved positions.
func (c *City) sweep(now time.Time) map[string]courier.Fix {
	c.mu.Lock()
	defer c.mu.Unlock()
	unsaved := make(map[string]courier.Fix)
	for id, m := range c.members {
		if !m.track.Last.Fresh(now, c.record.Settings.FixFreshFor.Duration+staleKept) {
			c.unindex(m)
		}
		if m.track.Last.Time.After(m.savedTime) {
			unsaved[id] = m.track.Last
		}
	}
	return unsaved
}

func (c *City) markSaved(fixes map[string]courier.Fix) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, fix := range fixes {
		if m := c.members[id]; fix.Time.After(m.savedTime) {
			m.savedTime = fix.Time
		}
	}
}
