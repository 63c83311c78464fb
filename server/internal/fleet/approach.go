package fleet

import (
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// This near to a stop, a courier's position gives the stop away.
const privateMeters = 200

// More stops than this do not leave a route while its courier stays in one place.
const leftStopsKept = 16

// noteLeftStops remembers the last stops to have left a route.
func (m *member) noteLeftStops(next courier.Route) {
	for _, stop := range m.record.Route {
		if next.Index(stop.OrderID, stop.Kind) < 0 {
			m.left = append(m.left[max(0, len(m.left)-leftStopsKept+1):], leftStop{stop.OrderID, stop.Point})
		}
	}
}

type leftStop struct {
	orderID string
	point   geo.Point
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
	lingers := slices.ContainsFunc(m.left, func(stop leftStop) bool {
		shared := own(stop.point) || slices.Contains(m.left, leftStop{orderID, stop.point})
		return !shared && geo.Distance(stop.point, m.track.Last.Point) < privateMeters
	})
	if !own(route[0].Point) || lingers {
		return fix, stopsBefore
	}
	return m.track.Last, stopsBefore
}
