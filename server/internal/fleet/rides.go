package fleet

import (
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/travel"
)

// Only a city's owner takes its rides, so on any other node they stop at this many.
const mostRidesKept = 2000

// noteRide is called with a member's next record. A sandbox's robots do not ride.
func (c *City) noteRide(m *member, next *courier.Courier) {
	ride, timed := m.odometer.Note(travel.Change{
		Before: m.record,
		After:  next,
		Fix:    m.track.Last,
		Time:   c.shard.Now(),
		City:   &c.record.Settings,
		Habits: c.shard.Habits(),
	})
	if timed && !c.record.Sandbox && len(c.rides) < mostRidesKept {
		c.rides = append(c.rides, ride)
	}
}

// TakeRides returns those that couriers have finished since the last call.
func (c *City) TakeRides() (rides []travel.Ride) {
	c.mu.Lock()
	defer c.mu.Unlock()
	rides, c.rides = c.rides, nil
	return rides
}

// IsAtWork reports whether anybody is online.
func (c *City) IsAtWork() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.index.Len() > 0
}
