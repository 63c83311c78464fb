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
	// riders holds every shift that has begun, and working those that are not over.
	riders, working []*rider
	byID            map[string]*rider
	positions       geo.Index[*rider]
	stops           courier.StopIndex[*rider]
}

func (f *fleet) view(who *rider) dispatch.Courier {
	c := dispatch.Courier{Courier: who.record, Fix: courier.Fix{Point: who.position, Time: f.now}, Connected: true, HeardTime: f.now}
	switch ride := who.ride; {
	case ride != nil && !ride.canTurn:
		c.Bound = dispatch.Bound{Point: ride.to, Time: ride.arrive}
	case ride == nil && who.free.After(f.now):
		c.Bound = dispatch.Bound{Point: who.position, Time: who.free}
	}
	return c
}

func (f *fleet) views(found iter.Seq2[*rider, float64]) iter.Seq2[dispatch.Courier, float64] {
	return func(yield func(dispatch.Courier, float64) bool) {
		for who, meters := range found {
			if !yield(f.view(who), meters) {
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
	if who := f.byID[id]; who != nil {
		return f.view(who), true
	}
	return dispatch.Courier{}, false
}

func (f *fleet) idle() (idle []dispatch.Courier) {
	for _, who := range f.working {
		if who.online() && len(who.record.Route) == 0 {
			idle = append(idle, f.view(who))
		}
	}
	return idle
}

func (f *fleet) moveTo(who *rider, p geo.Point) {
	if who.position = p; who.online() {
		_ = f.positions.Set(who, p) // A day's points are valid.
	}
}

func (f *fleet) signOff(who *rider) {
	who.record.Availability = courier.Offline
	f.positions.Remove(who)
	f.stops.Set(who, nil)
}
