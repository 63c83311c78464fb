// Package fleet keeps, in memory, where a city's couriers are and who is
// connected. Nothing here decides an assignment: if it is out of date, the result
// is a poor offer, which the store then refuses. A restart loses only the
// positions since the last save, and couriers send new ones as they reconnect.
package fleet

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/store"
)

const (
	saveEvery        = 30 * time.Second
	finalSaveTimeout = 2 * time.Second
)

// Fleet holds every city's couriers.
type Fleet struct {
	store *store.Store
	log   *slog.Logger

	gates gates

	mu     sync.RWMutex
	cities map[string]*City
}

// New returns a fleet that loads each city when it is first needed.
func New(s *store.Store, log *slog.Logger) *Fleet {
	return &Fleet{store: s, log: log, gates: gates{open: make(map[string]*gate)}, cities: make(map[string]*City)}
}

// City returns one city's couriers.
func (f *Fleet) City(ctx context.Context, id string) (*City, error) {
	city := f.known(id)
	if city == nil {
		record, err := f.store.City(ctx, id)
		if err != nil {
			return nil, err
		}
		// The city hears of changes before it loads, so that it misses none.
		f.mu.Lock()
		if city = f.cities[id]; city == nil {
			city = &City{record: record, members: make(map[string]*member)}
			f.cities[id] = city
		}
		f.mu.Unlock()
	}
	return city, city.load(ctx, f.store, id)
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
	f.mu.RLock()
	ids := slices.Collect(maps.Keys(f.cities))
	f.mu.RUnlock()
	for _, id := range ids {
		city := f.known(id)
		fixes := city.sweep(time.Now())
		if err := f.store.SavePositions(ctx, id, fixes); err != nil {
			f.log.Warn("saving positions failed", "city", id, "error", err)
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
