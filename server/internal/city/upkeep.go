package city

import (
	"context"
	"errors"
	"time"

	"github.com/courierd/courierd/server/internal/wake"
)

const (
	saveEvery = 30 * time.Second
	// In a cluster, memory is compared with the database this often even if nothing seems amiss.
	refreshEvery = 30 * time.Second
	refreshRest  = time.Second
)

// A commit that got no answer may still take effect this much later.
var lateCommits = []time.Duration{10 * time.Second, time.Minute}

// Refresh has the records of the city and its couriers read again soon.
func (r *Runtime) Refresh() {
	if m := r.current.Load(); m != nil {
		m.rest.Stir()
		wake.Nudge(m.outdated)
	} else {
		// The store may remember the record of a city that is not held.
		r.node.Store.Shard(r.id).Unload()
	}
}

// Resync is for when any change to the city may have gone unheard, as after a broken link.
// It is a Refresh that also forgets the city's orders, and wakes the streams that may show one.
func (r *Runtime) Resync() {
	if m := r.current.Load(); m != nil {
		m.missedChange.Store(true)
		m.rest.Stir()
		wake.Nudge(m.outdated)
	}
}

func (r *Runtime) resyncAfterUncertainCommit() {
	r.Resync()
	for _, after := range lateCommits {
		time.AfterFunc(after, r.Resync)
	}
}

// keepCurrent is the work that a node does for a city that it holds, whether or not it owns it.
func (r *Runtime) keepCurrent(ctx context.Context, m *memory) error {
	others := []func(context.Context){
		func(ctx context.Context) { r.keepSaving(ctx, m) },
		func(ctx context.Context) { r.followOwner(ctx, m) },
		func(ctx context.Context) { r.keepLearning(ctx, m) },
		func(ctx context.Context) { r.keepRouting(ctx, m) },
	}
	return runBeside(ctx, others, func(ctx context.Context) error { return r.keepRefreshing(ctx, m) })
}

func (r *Runtime) keepSaving(ctx context.Context, m *memory) {
	for wake.After(ctx, saveEvery) {
		r.savePositions(ctx, m)
	}
}

func (r *Runtime) savePositions(ctx context.Context, m *memory) {
	if err := m.couriers.SavePositions(ctx); err != nil {
		r.log.Warn("saving positions failed", "error", err)
	}
}

// keepRefreshing goes on until ctx ends or the city cannot be read.
func (r *Runtime) keepRefreshing(ctx context.Context, m *memory) error {
	var routine <-chan time.Time
	if r.node.Fleet.Clustered {
		routine = time.Tick(refreshEvery)
	}
	var refreshed time.Time
	for {
		select {
		case <-m.outdated:
		case <-routine:
			if r.maySkip(m, refreshed) {
				continue
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		refreshed = time.Now()
		if err := markUnreadable(m.refresh(ctx)); err != nil {
			wake.Nudge(m.outdated)
			if errors.Is(err, errUnreadable) {
				return err
			}
			r.log.Debug("rereading couriers failed", "error", err)
		}
		wake.After(ctx, refreshRest)
	}
}

func (m *memory) refresh(ctx context.Context) error {
	if !m.missedChange.Swap(false) {
		return m.couriers.Refresh(ctx)
	}
	m.shard.ForgetAll()
	err := m.couriers.Refresh(ctx)
	if err == nil {
		err = m.couriers.WakeBusy(ctx)
	}
	if err != nil {
		m.missedChange.Store(true)
	}
	return err
}
