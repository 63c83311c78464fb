package sim

import (
	"iter"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
)

// fleet implements dispatch.Fleet. Its couriers are always connected, with a fresh fix.
type fleet struct {
	now time.Time
	// couriers holds every shift that has begun, and working those that are not over.
	couriers, working []*simCourier
	byID              map[string]*simCourier
	positions         geo.Index[*simCourier]
	stops             courier.StopIndex[*simCourier]
}

func (f *fleet) view(c *simCourier) dispatch.Courier {
	fix := courier.Fix{Point: c.position, Time: f.now}
	view := dispatch.Courier{Courier: c.record, Fix: fix, Connected: true, HeardTime: f.now}
	switch ride := c.ride; {
	case ride != nil && !ride.canTurn:
		view.Bound = dispatch.Bound{Point: ride.to, Time: ride.arrive}
	case ride == nil && c.free.After(f.now):
		view.Bound = dispatch.Bound{Point: c.position, Time: c.free}
	}
	return view
}

func (f *fleet) views(found iter.Seq2[*simCourier, float64]) iter.Seq2[dispatch.Courier, float64] {
	return func(yield func(dispatch.Courier, float64) bool) {
		for c, meters := range found {
			if !yield(f.view(c), meters) {
				return
			}
		}
	}
}

func (f *fleet) Within(center geo.Point, radiusMeters float64) iter.Seq2[dispatch.Courier, float64] {
	return f.views(f.positions.Nearest(center, radiusMeters))
}

func (f *fleet) Stopping(center geo.Point, radiusMeters float64) iter.Seq2[dispatch.Courier, float64] {
	return f.views(f.stops.Nearest(center, radiusMeters))
}

func (f *fleet) Courier(id string) (dispatch.Courier, bool) {
	if c := f.byID[id]; c != nil {
		return f.view(c), true
	}
	return dispatch.Courier{}, false
}

func (f *fleet) idle() (idle []dispatch.Courier) {
	for _, c := range f.working {
		if c.online() && len(c.record.Route) == 0 {
			idle = append(idle, f.view(c))
		}
	}
	return idle
}

func (f *fleet) moveTo(c *simCourier, p geo.Point) {
	c.position = p
	if c.online() {
		_ = f.positions.Set(c, p) // A day's points are valid.
	}
}

func (f *fleet) signOff(c *simCourier) {
	c.record.Availability = courier.Offline
	f.positions.Remove(c)
	f.stops.Set(c, nil)
}
