package fleet

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
)

// A stale courier stays in the index this long, so that a search can count them.
const staleKept = 30 * time.Minute

// SavePositions stores the positions that the database lacks, and drops long-stale couriers from the index.
func (c *City) SavePositions(ctx context.Context) error {
	fixes := c.sweep(c.shard.Now())
	if err := c.shard.SavePositions(ctx, fixes); err != nil {
		return err
	}
	c.markSaved(fixes)
	return nil
}

func (c *City) sweep(now time.Time) (unsaved map[string]courier.Fix) {
	unsaved = make(map[string]courier.Fix)
	inTurns(&c.mu, c.members, func(id string, m *member) {
		if !m.track.Last.Fresh(now, c.record.Settings.FixFreshFor.Duration+staleKept) {
			c.unindex(m)
		}
		if m.track.Last.Time.After(m.savedTime) {
			unsaved[id] = m.track.Last
		}
	})
	return unsaved
}

func (c *City) markSaved(fixes map[string]courier.Fix) {
	inTurns(&c.mu, fixes, func(id string, fix courier.Fix) {
		if m := c.members[id]; fix.Time.After(m.savedTime) {
			m.savedTime = fix.Time
		}
	})
}

// So many couriers take about a tenth of a millisecond.
const couriersPerTurn = 256

// inTurns visits a whole fleet under a lock, but lets searches and fixes in as it goes. It may miss a
// courier who is added meanwhile. BenchmarkWaitBehindASweep shows what that is worth.
func inTurns[Value any](lock sync.Locker, byCourier map[string]Value, visit func(string, Value)) {
	lock.Lock()
	defer lock.Unlock()
	visited := 0
	for id, value := range byCourier {
		visit(id, value)
		visited++
		if visited%couriersPerTurn == 0 {
			lock.Unlock()
			runtime.Gosched()
			lock.Lock()
		}
	}
}
