// Package city runs each city's loop: read what waits or is due, plan, commit.
// All its state is in the database. A failed round is logged and the next one
// starts afresh, and a lost nudge costs only the time until the next poll.
package city

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/store"
)

const (
	discoverEvery = 5 * time.Second
	// How long couriers take to reconnect after a restart.
	settleTime = 5 * time.Second
)

// Loops runs one loop for every city.
type Loops struct {
	store *store.Store
	fleet *fleet.Fleet
	log   *slog.Logger

	discover chan struct{}
	mu       sync.RWMutex
	nudges   map[string]chan struct{}
}

// NewLoops returns loops that wait for Run.
func NewLoops(s *store.Store, f *fleet.Fleet, log *slog.Logger) *Loops {
	return &Loops{store: s, fleet: f, log: log, discover: make(chan struct{}, 1), nudges: make(map[string]chan struct{})}
}

// Run dispatches in every city, new ones too, until ctx ends.
func (l *Loops) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	// Only the cities that were there at the start have couriers to wait for.
	settled := time.Now().Add(settleTime)
	for {
		ids, err := l.store.CityIDs(ctx, store.Page{})
		if err != nil && ctx.Err() == nil {
			l.log.Warn("listing cities failed", "error", err)
		}
		l.mu.Lock()
		for _, id := range ids {
			if l.nudges[id] == nil {
				nudge := make(chan struct{}, 1)
				l.nudges[id] = nudge
				one := &loop{Loops: l, city: id, agenda: l.store.Agenda(id), nudge: nudge, settled: settled}
				running.Go(func() { one.run(ctx) })
			}
		}
		l.mu.Unlock()
		settled = time.Time{}
		if !wait(ctx, discoverEvery, l.discover) {
			return
		}
	}
}

// Notice starts a round soon in the city that changed.
func (l *Loops) Notice(change store.Change) {
	l.mu.RLock()
	nudge := l.nudges[change.CityID]
	l.mu.RUnlock()
	if nudge == nil {
		nudge = l.discover
	}
	select {
	case nudge <- struct{}{}:
	default:
	}
}

// wait returns after the pause or a nudge, and false if ctx ends first.
func wait(ctx context.Context, pause time.Duration, nudge <-chan struct{}) bool {
	select {
	case <-time.After(pause):
	case <-nudge:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
