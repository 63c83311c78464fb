package fleet

import (
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// This near to a stop, a courier's position gives the stop away.
const privateMeters = 200

// noteLeftStop remembers the last stop to have left a route.
func (m *member) noteLeftStop(next courier.Route) {
	for _, stop := range m.record.Route {
		if next.Index(stop.OrderID, stop.Kind) < 0 {
			m.leftOrderID, m.leftPoint = stop.OrderID, stop.Point
		}
	}
}

// Approach returns where a courier is for one of their customers to see, and how many others' stops come
// before that drop-off. The Fix is zero while they are bound for another's stop, or still near one.
func (c *City) Approach(courierID, orderID string) (fix courier.Fix, stopsBefore int) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	m := c.members[courierID]
	if m == nil || m.record.Route.Index(orderID, courier.Dropoff) < 0 {
		return fix, 0
	}
	route := m.record.Route
	own := func(at geo.Point) bool {
		return slices.ContainsFunc(route, func(s courier.Stop) bool { return s.OrderID == orderID && s.Point == at })
	}
	for _, stop := range route[:route.Index(orderID, courier.Dropoff)] {
		if !own(stop.Point) {
			stopsBefore++
		}
	}
	lingers := m.leftOrderID != "" && m.leftOrderID != orderID && !own(m.leftPoint) && geo.Distance(m.leftPoint, m.track.Last.Point) < privateMeters
	if !own(route[0].Point) || lingers {
		return fix, stopsBefore
	}
	return m.track.Last, stopsBefore
}
