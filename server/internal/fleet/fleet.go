// Package fleet keeps, in memory, where a city's couriers are and who is
// connected. Nothing here decides an assignment: if it is out of date, the result
// is a poor offer, which the store then refuses. A restart loses only the
// positions since the last save, and couriers send new ones as they reconnect.
//
// In a cluster every node holds every city, and tells the others of its own couriers.
package fleet

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store"
)

const (
	saveEvery        = 30 * time.Second
	finalSaveTimeout = 2 * time.Second
)

// Fleet holds every city's couriers.
type Fleet struct {
	// OnIgnored, if set before any use, hears why each fix was ignored.
	OnIgnored func(refusal.Reason)

	store *store.Store
	log   *slog.Logger

	// shared is true if there are other nodes to tell.
	shared bool

	gates   gates
	streams atomic.Int64
	doubted chan struct{}

	mu     sync.RWMutex
	cities map[string]*City
}

// New returns a fleet that loads each city when it is first needed.
func New(s *store.Store, shared bool, log *slog.Logger) *Fleet {
	return &Fleet{
		store: s, shared: shared, log: log,
		gates: gates{open: make(map[string]*gate)}, doubted: make(chan struct{}, 1), cities: make(map[string]*City),
	}
}

// Streams counts the sessions that are open on this node.
func (f *Fleet) Streams() int { return int(f.streams.Load()) }

// City returns one city's couriers.
func (f *Fleet) City(ctx context.Context, id string) (*City, error) {
	city := f.known(id)
	if city == nil {
		if _, err := f.store.Shard(id).City(ctx); err != nil {
			return nil, err
		}
		city = f.add(id)
	}
	return city, city.load(ctx)
}

// add returns a city that exists. It hears of changes before it loads, so that it misses none.
func (f *Fleet) add(id string) *City {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cities[id] == nil {
		f.cities[id] = &City{fleet: f, id: id, members: make(map[string]*member), working: make(map[*member]struct{})}
	}
	return f.cities[id]
}

// Notice takes in a committed change, and wakes the streams that it concerns.
func (f *Fleet) Notice(change store.Change) {
	city := f.known(change.CityID)
	if city == nil {
		return
	}
	if change.City != nil {
		city.LearnCity(*change.City)
	}
	for _, record := range change.Couriers {
		city.Learn(record)
	}
	city.wake(change.CourierIDs)
	if change.Uncertain {
		f.Doubt()
		// A commit that got no answer may also take effect later.
		for _, after := range lateCommits {
			time.AfterFunc(after, f.Doubt)
		}
	}
}

// Locate returns a courier's last known position, or the zero Fix.
func (f *Fleet) Locate(cityID, courierID string) courier.Fix {
	if city := f.known(cityID); city != nil {
		return city.Fix(courierID)
	}
	return courier.Fix{}
}

// SavePositions saves last known positions now and then, and once more when ctx ends.
func (f *Fleet) SavePositions(ctx context.Context) {
	ticker := time.NewTicker(saveEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			f.save(ctx)
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalSaveTimeout)
			defer cancel()
			f.save(last)
			return
		}
	}
}

func (f *Fleet) save(ctx context.Context) {
	for _, city := range f.all() {
		fixes := city.sweep(f.store.Now())
		if err := f.store.Shard(city.id).SavePositions(ctx, fixes); err != nil {
			f.log.Warn("saving positions failed", "city", city.id, "error", err)
			continue
		}
		city.markSaved(fixes)
	}
}

func (f *Fleet) known(id string) *City {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.cities[id]
}

func (f *Fleet) all() []*City {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Collect(maps.Values(f.cities))
}
