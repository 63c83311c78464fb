// Package city holds one Runtime for each city: all that a node keeps in memory for it, and all
// the work that it does for it in the background. Nothing in a runtime is needed for safety, since
// all of it can be read again from the database.
//
// A city that fails is alone in it. A panic unloads that city, and after a panic or an unreadable
// row its work starts again after a pause that grows. Calls for the city are served meanwhile, as
// far as it can be read, and the other cities notice nothing.
package city

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/server/internal/board"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/roads"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	listEvery = 5 * time.Second
	// This is the pause after the database was away, which is no fault of any city's.
	retryDatabaseAfter = 500 * time.Millisecond
	finalSaveTimeout   = 2 * time.Second
)

// Config says what a node does for each city. Every field must be set, except Roads and Duties.
type Config struct {
	Store *store.Store
	Fleet fleet.Config
	Roads *roads.Router
	// Duties run beside the loop of each city that this node owns.
	Duties []Duty
	// HearsAll reports whether this node has a link to every other. It must be quick.
	HearsAll func() bool
	// OnDigest gets what an owner tells the other nodes. It must not block.
	OnDigest func(Digest)
	// OnDeadline hears how long after its time each deadline was acted on.
	OnDeadline func(cityID string, late time.Duration)
	// OnFailure hears that a city has begun to fail. It may block until ctx ends.
	OnFailure func(ctx context.Context, cityID string)
	// OnGone hears that a city is no longer in the database, once its work has stopped.
	OnGone func(cityID string)
	Log    *slog.Logger
}

// Runtimes holds the runtime of every city. It is safe for concurrent use.
type Runtimes struct {
	Config
	started time.Time
	// listAgain starts a listing of the cities before its time.
	listAgain chan struct{}

	mu   sync.RWMutex
	byID map[string]*Runtime
	// listed holds the cities that the database last had, in order.
	listed []string
	closed bool
}

// NewRuntimes returns a set that loads each city when it is first needed. Close must follow.
func NewRuntimes(config Config) *Runtimes {
	return &Runtimes{
		Config:    config,
		started:   config.Store.Now(),
		listAgain: make(chan struct{}, 1),
		byID:      make(map[string]*Runtime),
	}
}

// Close stops the work of every city, and saves its couriers' positions.
func (rs *Runtimes) Close() {
	rs.mu.Lock()
	rs.closed = true
	rs.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), finalSaveTimeout)
	defer cancel()
	for _, r := range rs.All() {
		r.stop()
		if m := r.current.Load(); m != nil {
			r.savePositions(ctx, m)
		}
	}
}

// Find returns a city's runtime, or nil if this node has not heard of the city.
func (rs *Runtimes) Find(id string) *Runtime {
	rs.mu.RLock()
	defer rs.mu.RUnlock()
	return rs.byID[id]
}

// All returns every runtime, in no order.
func (rs *Runtimes) All() []*Runtime {
	rs.mu.RLock()
	defer rs.mu.RUnlock()
	return slices.Collect(maps.Values(rs.byID))
}

// Add returns the runtime of a city that is known to exist, and starts it if it is new.
func (rs *Runtimes) Add(id string) *Runtime {
	if r := rs.Find(id); r != nil {
		return r
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byID[id] == nil {
		rs.byID[id] = newRuntime(rs, id)
		if !rs.closed {
			rs.byID[id].start()
		}
	}
	return rs.byID[id]
}

// Couriers returns a city's couriers, and loads the city if need be. Only
// a stream may keep the result, since only a stream hears that the city was unloaded.
func (rs *Runtimes) Couriers(ctx context.Context, id string) (*fleet.City, error) {
	m, err := rs.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return m.couriers, nil
}

// Board returns what a city's dispatchers see now.
func (rs *Runtimes) Board(ctx context.Context, id string) (*board.Board, error) {
	m, err := rs.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return m.board.Read(ctx), nil
}

func (rs *Runtimes) load(ctx context.Context, id string) (*memory, error) {
	r := rs.Find(id)
	if r == nil {
		// A caller may name any city, and only one that exists gets a runtime.
		if _, err := rs.Store.Shard(id).City(ctx); err != nil {
			return nil, err
		}
		r = rs.Add(id)
	}
	m := r.hold()
	return m, m.couriers.Load(ctx)
}

// Locate returns a courier's last known position, or the zero Fix.
func (rs *Runtimes) Locate(cityID, courierID string) courier.Fix {
	if r := rs.Find(cityID); r != nil {
		return r.hold().couriers.Fix(courierID)
	}
	return courier.Fix{}
}

// Subscriptions returns a courier's push subscriptions, as last seen.
func (rs *Runtimes) Subscriptions(cityID, courierID string) []courier.Subscription {
	if r := rs.Find(cityID); r != nil {
		if known, found := r.hold().couriers.Courier(courierID); found {
			return known.Devices.Subscriptions
		}
	}
	return nil
}

// Notice takes in a change that any node has committed.
func (rs *Runtimes) Notice(change store.Change) {
	if r := rs.Find(change.CityID); r != nil {
		r.notice(change)
	}
	if _, listed := slices.BinarySearch(rs.Listed(), change.CityID); !listed {
		wake.Nudge(rs.listAgain)
	}
}

// Listed returns, in order, the cities that the database last had. The caller must not change them.
func (rs *Runtimes) Listed() []string {
	rs.mu.RLock()
	defer rs.mu.RUnlock()
	return rs.listed
}

// KeepListed gives every city in the database a runtime, which is small until the node holds the city,
// and drops those of cities that are gone. It calls onListed after each listing, until ctx ends.
func (rs *Runtimes) KeepListed(ctx context.Context, onListed func()) {
	for {
		pause := listEvery
		if err := rs.list(ctx); err != nil {
			pause = retryDatabaseAfter
			rs.Log.Debug("listing the cities failed", "error", err)
		} else {
			onListed()
		}
		if !wake.On(ctx, pause, rs.listAgain) {
			return
		}
	}
}

func (rs *Runtimes) list(ctx context.Context) error {
	// A city that gets its runtime during the query may be too new to be in the answer.
	before := rs.All()
	ids, err := rs.Store.Global().CityIDs(ctx, "", 0)
	if err != nil {
		return err
	}
	for _, id := range ids {
		rs.Add(id)
	}
	rs.mu.Lock()
	rs.listed = ids
	rs.mu.Unlock()
	for _, r := range before {
		if !slices.Contains(ids, r.id) {
			rs.remove(r)
		}
	}
	return nil
}

func (rs *Runtimes) remove(r *Runtime) {
	r.log.Warn("the city is gone from the database, and is unloaded")
	r.stop()
	// The shard goes first, or a caller could find the city in it and add it again.
	rs.Store.Shard(r.id).Unload()
	rs.mu.Lock()
	delete(rs.byID, r.id)
	rs.mu.Unlock()
	r.Unload()
	rs.OnGone(r.id)
}
