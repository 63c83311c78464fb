package fleet

import (
	"iter"
	"maps"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/refusal"
)

func (m *member) view() dispatch.Courier {
	return dispatch.Courier{
		Courier:    m.record,
		Fix:        m.track.Last,
		Connected:  m.connected(),
		HeardTime:  m.heard,
		StillSince: m.stillSince,
		LeaveTime:  m.odometer.LeaveTime,
	}
}

func (m *member) connected() bool { return m.session != nil || m.elsewhere.node != "" }

// Found is a courier whom Nearby has found.
type Found struct {
	Record *courier.Courier
	// Encoded is Config.Encode of the record.
	Encoded   []byte
	Fix       courier.Fix
	Connected bool
	Meters    float64
}

// Nearby is Within, for answering a caller. withRoom leaves out most of those who are at their load limit.
func (c *City) Nearby(center geo.Point, radiusMeters float64, withRoom bool) iter.Seq[Found] {
	index := &c.index
	if withRoom {
		index = &c.withRoom
	}
	return func(yield func(Found) bool) {
		c.mu.RLock()
		defer c.mu.RUnlock()
		for m, meters := range index.Nearest(center, radiusMeters) {
			if !yield(Found{m.record, m.encoded, m.track.Last, m.connected(), meters}) {
				return
			}
		}
	}
}

// Courier implements dispatch.Fleet.
func (c *City) Courier(id string) (dispatch.Courier, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if m := c.members[id]; m != nil {
		return m.view(), true
	}
	return dispatch.Courier{}, false
}

// Within implements dispatch.Fleet.
func (c *City) Within(center geo.Point, radiusMeters float64) iter.Seq2[dispatch.Courier, float64] {
	return c.views(c.index.Nearest(center, radiusMeters))
}

// Stopping implements dispatch.Fleet.
func (c *City) Stopping(center geo.Point, radiusMeters float64) iter.Seq2[dispatch.Courier, float64] {
	return c.views(c.stops.Nearest(center, radiusMeters))
}

// views runs a search that has not yet begun, under the lock.
func (c *City) views(search iter.Seq2[*member, float64]) iter.Seq2[dispatch.Courier, float64] {
	return func(yield func(dispatch.Courier, float64) bool) {
		c.mu.RLock()
		defer c.mu.RUnlock()
		for m, meters := range search {
			if !yield(m.view(), meters) {
				return
			}
		}
	}
}

// AtWork returns those who are online, on a break or holding a job, in no order.
func (c *City) AtWork() (found []dispatch.Courier) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, m := range c.members {
		if m.record.AtWork() {
			found = append(found, m.view())
		}
	}
	return found
}

// Fix returns a courier's last known position, or the zero Fix.
func (c *City) Fix(courierID string) courier.Fix {
	known, _ := c.Courier(courierID)
	return known.Fix
}

// IgnoredFixes counts, by reason, a courier's fixes that were ignored.
func (c *City) IgnoredFixes(courierID string) map[refusal.Reason]int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if m := c.members[courierID]; m != nil {
		return maps.Clone(m.ignored)
	}
	return nil
}

// Snapshot returns the city for dispatch to decide on.
func (c *City) Snapshot(now time.Time) dispatch.Snapshot {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return dispatch.Snapshot{
		Now:     now,
		Rules:   c.record.Rules,
		Fleet:   c,
		Travel:  c.shard.Travel(c.record, now),
		Habits:  c.shard.Habits(),
		Outlook: c.outlook,
	}
}
