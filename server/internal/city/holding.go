package city

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/wake"
)

// In a cluster a node keeps only the cities that it is told to. It loads any other when a call needs it,
// and lets that go again once another node can take its calls.

// ErrMoved ends a stream whose city has gone to another node. Apps take its reason to mean that they should
// connect again.
var ErrMoved = refusal.New(refusal.ServerStopping, "the city has moved to another node; connect again")

// Keep says whether this node is to hold the city, used or not.
func (r *Runtime) Keep(kept bool) {
	if wasKept := r.kept.Swap(kept); kept && !wasKept {
		wake.Nudge(r.wanted)
	}
}

// Kept returns what Keep was last told. A node that runs alone keeps every city.
func (r *Runtime) Kept() bool { return r.kept.Load() }

// Held reports whether the city is in this node's memory, kept or not.
func (r *Runtime) Held() bool { return r.current.Load() != nil }

// Online counts the city's couriers who are online, as far as this node knows.
func (r *Runtime) Online() int {
	if m := r.current.Load(); m != nil {
		return m.couriers.Online()
	}
	return 0
}

// Dismiss ends the couriers' streams, each at its own time within a span.
func (r *Runtime) Dismiss(over time.Duration) {
	if m := r.current.Load(); m != nil {
		m.couriers.Dismiss(ErrMoved, over)
	}
}

// awaitWanted waits until there is a reason to load the city. It reports false if ctx ends first.
func (r *Runtime) awaitWanted(ctx context.Context) bool {
	for {
		if _, owned := r.Term(); owned || r.Kept() || r.Held() {
			return ctx.Err() == nil
		}
		if !wake.On(ctx, time.Hour, r.wanted) {
			return false
		}
	}
}
