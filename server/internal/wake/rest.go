package wake

import (
	"context"
	"sync"
	"time"
)

// Rest lets all the loops of one city sleep while it has nothing to do. Its zero value is awake.
// It is safe for concurrent use.
type Rest struct {
	mu      sync.Mutex
	stirred time.Time
	// ended is nil while awake. It is closed when the rest ends.
	ended chan struct{}
}

// Stir ends a rest, since something has happened.
func (r *Rest) Stir() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stirred = time.Now()
	r.end()
}

// End ends a rest, though nothing may have happened.
func (r *Rest) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.end()
}

func (r *Rest) end() {
	if r.ended != nil {
		close(r.ended)
		r.ended = nil
	}
}

// Quiet returns how long it is since the last Stir.
func (r *Rest) Quiet() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.stirred)
}

// Begin starts a rest, unless there has been a Stir since the caller began to look for work.
// It returns a channel that is closed at the end of the rest, or nil.
func (r *Rest) Begin(looked time.Time) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended == nil && r.stirred.Before(looked) {
		r.ended = make(chan struct{})
	}
	return r.ended
}

// Resting reports whether a rest is under way.
func (r *Rest) Resting() bool { return r.current() != nil }

func (r *Rest) current() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ended
}

// Pacer times one polling loop. The loop gets one last pass after a rest begins, and then none until it ends.
type Pacer struct {
	Rest *Rest
	// passed is the rest in which the loop has had that pass.
	passed <-chan struct{}
}

// After is the package's After, and then waits out a rest.
func (p *Pacer) After(ctx context.Context, pause time.Duration) bool {
	return p.OnEither(ctx, pause, nil, nil)
}

// OnEither is the package's OnEither, and then waits out a rest, unless it is nudged.
func (p *Pacer) OnEither(ctx context.Context, pause time.Duration, nudge, other <-chan struct{}) bool {
	ended := p.Rest.current()
	if ended == nil || ended != p.passed {
		goOn := OnEither(ctx, pause, nudge, other)
		p.passed = p.Rest.current()
		return goOn
	}
	select {
	case <-ended:
	case <-nudge:
	case <-other:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
