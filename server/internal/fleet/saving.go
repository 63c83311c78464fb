package fleet

import (
	"context"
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
	c.mu.Lock()
	defer c.mu.Unlock()
	unsaved = make(map[string]courier.Fix)
	for id, m := range c.members {
		if !m.track.Last.Fresh(now, c.record.Settings.FixFreshFor.Duration+staleKept) {
			c.unindex(m)
		}
		if m.track.Last.Time.After(m.savedTime) {
			unsaved[id] = m.track.Last
		}
	}
	return unsaved
}

func (c *City) markSaved(fixes map[string]courier.Fix) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, fix := range fixes {
		if m := c.members[id]; fix.Time.After(m.savedTime) {
			m.savedTime = fix.Time
		}
	}
}
