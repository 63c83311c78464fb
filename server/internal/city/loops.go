// Package city runs the loop of each city that this node owns: read what waits or is due,
// plan, commit. All its state is in the database. A failed round is logged and the next one
// starts afresh, and a lost nudge costs only the time until the next poll. For the other
// cities, it shows couriers and callers what their owners have found.
package city

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

// Loops runs cities' loops.
type Loops struct {
	store *store.Store
	fleet *fleet.Fleet
	tell  func(Digest)
	// OnDeadline, if set before Lead, hears how long after its time each deadline was acted on.
	OnDeadline func(city string, late time.Duration)
	log        *slog.Logger
	started    time.Time

	mu     sync.RWMutex
	nudges map[string]chan struct{}
	// heard holds each city's latest digest, until Follow takes it.
	heard   map[string]Digest
	arrived chan struct{}
}

// NewLoops returns loops that give their digests to tell, which must not block.
func NewLoops(s *store.Store, f *fleet.Fleet, tell func(Digest), log *slog.Logger) *Loops {
	return &Loops{
		store:   s,
		fleet:   f,
		tell:    tell,
		log:     log,
		started: s.Now(),
		nudges:  make(map[string]chan struct{}),
		heard:   make(map[string]Digest),
		arrived: make(chan struct{}, 1),
	}
}

// Lead dispatches in a city until ctx ends or its epoch is another. With an epoch of 0 it
// checks none and tells nobody.
func (l *Loops) Lead(ctx context.Context, city string, epoch int64) {
	nudge := make(chan struct{}, 1)
	l.mu.Lock()
	l.nudges[city] = nudge
	l.mu.Unlock()
	cityLoop := &loop{
		Loops:       l,
		city:        city,
		epoch:       epoch,
		agenda:      l.store.Shard(city).Agenda(),
		nudge:       nudge,
		interrupted: epoch > 1,
	}
	cityLoop.run(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.nudges, city)
}

// Notice starts a round soon in the city that changed, if this node runs it.
func (l *Loops) Notice(change store.Change) { wake.Nudge(l.nudgeOf(change.CityID)) }

func (l *Loops) nudgeOf(city string) chan struct{} {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.nudges[city]
}
