package city

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	firstPause   = time.Second
	longestPause = time.Minute
	// A city has recovered once it has run this long since its last pause.
	recoveredAfter = time.Minute
)

var errUnreadable = errors.New("the city cannot be read")

// markUnreadable marks the failure of a read as the city's own, unless it is the database's
// or the city is gone, which the next listing deals with.
func markUnreadable(err error) error {
	if err == nil || store.Unavailable(err) || refusal.ReasonOf(err) == refusal.NotFound {
		return err
	}
	return fmt.Errorf("%w: %w", errUnreadable, err)
}

// retry says when a city that has failed may work again. The zero value is a city that never has.
type retry struct {
	at    time.Time
	pause time.Duration
}

func (r retry) failing(now time.Time) bool { return now.Before(r.at.Add(recoveredAfter)) }

// afterFailure doubles the pause, unless the city had recovered. Failures during a pause count as one.
func (r retry) afterFailure(now time.Time) retry {
	if now.Before(r.at) {
		return r
	}
	pause := firstPause
	if r.failing(now) {
		pause = min(2*r.pause, longestPause)
	}
	return retry{at: now.Add(pause), pause: pause}
}

// Failing reports whether the city has failed on this node, and has yet to recover.
func (r *Runtime) Failing() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.retry.failing(time.Now())
}

func (r *Runtime) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if !r.retry.failing(now) && r.life.Err() == nil {
		r.running.Go(func() { r.node.OnFailure(r.life, r.id) })
	}
	r.retry = r.retry.afterFailure(now)
	r.log.Error("a city has failed, and will be tried again", "pause", r.retry.pause, "error", err)
}

func (r *Runtime) pauseLeft() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Until(r.retry.at)
}

// supervise runs work on the loaded city, and again whenever it stops, until ctx ends or the node is deposed.
func (r *Runtime) supervise(ctx context.Context, work func(context.Context, *memory) error) {
	for wake.After(ctx, r.pauseLeft()) && r.awaitWanted(ctx) {
		err := r.attempt(ctx, work)
		switch {
		case errors.Is(err, errDeposed):
			r.log.Warn("another node has taken the city over")
			return
		case errors.Is(err, errUnreadable):
			r.fail(err)
		case err != nil:
			r.log.Debug("loading the city failed", "error", err)
			wake.After(ctx, retryDatabaseAfter)
		}
	}
}

// attempt returns nil if the work was cut short: by ctx, by an unloading, or by a panic, which reports itself.
func (r *Runtime) attempt(ctx context.Context, work func(context.Context, *memory) error) error {
	m := r.hold()
	working, stop := context.WithCancel(m.loaded)
	defer stop()
	detach := context.AfterFunc(ctx, stop)
	defer detach()
	defer guard.Recover(working)

	err := markUnreadable(m.couriers.Load(working))
	if err == nil {
		err = work(working, m)
	}
	if working.Err() != nil {
		return nil
	}
	return err
}

// runBeside runs the others for as long as main runs, and returns main's error once all have stopped.
func runBeside(ctx context.Context, others []func(context.Context), main func(context.Context) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running guard.Group
	for _, other := range others {
		running.Go(ctx, func() { other(ctx) })
	}
	running.Go(ctx, func() {
		err = main(ctx)
		stop()
	})
	running.Wait()
	return err
}
