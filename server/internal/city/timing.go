package city

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	// Timed orders are looked at so often in each of the settings' minutes, and their timings stored so often.
	looksInMinute, storesInMinute = 6, 2
	shortestLookEvery             = 100 * time.Millisecond
)

// timer is the owner's duty of following orders to their doors. A city with none under way costs no query.
// A node that stops loses the timings of the orders under way, which no estimate would notice.
type timer struct {
	*memory
	keeper *dispatch.Timekeeper
	agenda *store.Agenda

	looked, stored time.Time
	unstored       []experience.Timing
}

func (r *Runtime) keepTiming(ctx context.Context, m *memory, keeper *dispatch.Timekeeper) {
	t := &timer{memory: m, keeper: keeper, agenda: m.shard.Agenda()}
	for {
		minute := m.couriers.Record().Settings.Lookahead.Minute()
		// The wait is short, so that a change of the settings is soon followed.
		if !wake.After(ctx, min(max(minute/looksInMinute, shortestLookEvery), time.Second)) {
			return
		}
		if err := t.step(ctx, minute); err != nil {
			r.log.Debug("timing orders failed", "error", err)
			t.unstored = t.unstored[max(0, len(t.unstored)-experience.MostTimings):]
		}
	}
}

func (t *timer) step(ctx context.Context, minute time.Duration) error {
	now := t.shard.Now()
	if now.Sub(t.looked).Abs() >= minute/looksInMinute {
		t.looked = now
		orders, err := t.agenda.Named(ctx, t.keeper.Timed())
		if err != nil {
			return err
		}
		t.unstored = append(t.unstored, t.keeper.Watch(t.couriers.Snapshot(t.shard.Now()), orders)...)
	}
	if len(t.unstored) == 0 || now.Sub(t.stored).Abs() < max(minute/storesInMinute, time.Second) {
		return nil
	}
	t.stored = now
	if err := t.shard.AddTimings(ctx, t.unstored); err != nil {
		return err
	}
	t.unstored = nil
	_, err := t.shard.LearnHabits(ctx, t.couriers.Record())
	return err
}
