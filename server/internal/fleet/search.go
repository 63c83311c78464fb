package fleet

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
)

// Presence is what is known of a courier beyond their record.
type Presence struct {
	Fix       courier.Fix
	Connected bool
}

func (m *member) presence() Presence { return Presence{Fix: m.track.Last, Connected: m.session != nil} }

// Presence returns a courier's presence, which is zero if they were never seen.
func (c *City) Presence(courierID string) Presence {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if m := c.members[courierID]; m != nil {
		return m.presence()
	}
	return Presence{}
}

// Search asks for the online couriers with a fresh fix who are nearest a point.
type Search struct {
	Point          geo.Point
	RadiusMeters   float64
	Limit          int
	UnderLoadLimit bool
}

// Found is one answer to a Search.
type Found struct {
	Courier courier.Courier
	Presence
	Meters float64
}

// Nearest answers a search, nearest first.
func (c *City) Nearest(search Search, now time.Time) []Found {
	c.mu.RLock()
	defer c.mu.RUnlock()
	city := &c.record.Settings
	var found []Found
	for m, meters := range c.index.Nearest(search.Point, search.RadiusMeters) {
		if !m.track.Last.Fresh(now, city.FixFreshFor.Duration) || search.UnderLoadLimit && m.record.Route.Load() >= city.LoadLimit {
			continue
		}
		if found = append(found, Found{Courier: m.record, Presence: m.presence(), Meters: meters}); len(found) == search.Limit {
			break
		}
	}
	return found
}

// Within implements dispatch.Fleet.
func (c *City) Within(center geo.Point, radiusMeters float64) []dispatch.Courier {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var found []dispatch.Courier
	for m := range c.index.Nearest(center, radiusMeters) {
		found = append(found, dispatch.Courier{
			ID: m.record.ID, Rating: m.record.Rating, Load: m.record.Route.Load(),
			Fix: m.track.Last, Connected: m.session != nil,
		})
	}
	return found
}

// Unavailable implements dispatch.Fleet.
func (c *City) Unavailable(courierID string, loadLimit int) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	m := c.members[courierID]
	return m != nil && m.record.Version > 0 && (!m.record.Online || m.record.Route.Load() >= loadLimit)
}
