package sim

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
)

// legsOf returns all that a server would ask its router about.
func (r *run) legsOf(waiting []*order.Draft) (legs []travel.Leg) {
	snapshot := r.snapshot()
	finder := snapshot.LegFinder(waiting)
	for _, d := range waiting {
		legs = append(legs, finder.Legs(d)...)
	}
	for _, c := range r.couriers {
		shown, _ := snapshot.Fleet.Courier(c.record.ID)
		legs = append(legs, dispatch.LegsOf(shown)...)
	}
	return legs
}

// noting is a model that lists the legs which it is asked about.
type noting struct {
	travel.Model
	mu    sync.Mutex
	asked []travel.Leg
}

func (n *noting) Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.asked = append(n.asked, travel.Leg{From: from, To: to, Vehicle: vehicle})
	return n.Model.Ride(from, to, vehicle)
}

func TestTheRouterIsAskedForMostOfWhatARoundTimes(t *testing.T) {
	for _, orders := range []int{20, 200} {
		r, waiting := rush(orders)
		var routes travel.Routes
		listed := routes.Missing(r.legsOf(waiting))
		routes = routes.With(lists.Map(listed, func(leg travel.Leg) travel.Route { return travel.Route{Leg: leg} }))

		model, snapshot := &noting{Model: r.straight}, r.snapshot()
		snapshot.Travel = model
		r.engine.Round(snapshot, waiting)
		timed, missed := len(travel.Routes{}.Missing(model.asked)), len(routes.Missing(model.asked))
		t.Logf("%d orders: %d legs are listed; of %d timed, %d are not", orders, len(listed), timed, missed)
		if timed < orders || missed*100 > timed*15 {
			t.Fail()
		}
	}
}

// The router and the trips agree with the straight line, so that both rounds make much the same plan.
// Run it with -cpu 1.
func BenchmarkRoundWithARouter(b *testing.B) {
	r, waiting := rush(2000)
	straight := r.straight
	ride := func(leg travel.Leg) travel.Ride {
		return travel.Ride{Leg: leg, Took: straight.Ride(leg.From, leg.To, leg.Vehicle)}
	}
	var lessons travel.Lessons
	for _, vehicle := range []courier.Vehicle{courier.Motorcycle, courier.Bicycle} {
		rides := lists.Map(waiting, func(d *order.Draft) travel.Ride {
			return ride(travel.Leg{From: d.Pickup.Point, To: d.Dropoff.Point, Vehicle: vehicle})
		})
		lessons = lessons.With(vehicle, straight.Trips(rides, time.UTC)[vehicle], straight)
	}
	learned := lessons.Model(straight, 12)
	var routes travel.Routes
	missing := routes.Missing(append(r.legsOf(waiting), travel.Checks(learned)...))
	measured := lists.Map(missing, func(leg travel.Leg) travel.Route {
		return travel.Route{Leg: leg, Took: ride(leg).Took}
	})
	routed := routes.With(measured).CorrectedBy(learned).Over(learned)

	var spent [2]time.Duration
	for b.Loop() {
		for i, model := range []travel.Model{straight, routed} {
			snapshot := func() dispatch.Snapshot {
				s := r.snapshot()
				s.Travel = model
				return s
			}
			start := time.Now()
			r.engine.Round(snapshot(), nil)
			_ = slices.Collect(r.engine.Round(snapshot(), waiting).Decisions(snapshot))
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(len(missing)), "legs")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "times-straight")
}
