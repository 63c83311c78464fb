package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// rush is a city at noon, of the same density at any size: five couriers for each waiting
// order, two in five of them busy, and kitchens in clusters.
func rush(orders int) (*run, []*order.Draft) {
	random := rand.New(rand.NewPCG(5, 5))
	near := func(p geo.Point, meters float64) geo.Point {
		return geo.Destination(p, 360*random.Float64(), meters*math.Sqrt(random.Float64()))
	}
	center, radius := geo.Point{Lat: 4.65, Lng: -74.1}, 12_000*math.Sqrt(float64(orders)/2000)
	malls, kitchens := make([]geo.Point, orders/20), make([]geo.Point, orders)
	for i := range malls {
		malls[i] = near(center, radius)
	}
	for i := range kitchens {
		kitchens[i] = near(malls[random.IntN(len(malls))], 700)
	}
	r := newRun(Config{Settings: settings.Default()}, newMemory())
	r.now = midnight.Add(12 * time.Hour)
	place := func(id string) *order.Draft {
		pickup := kitchens[random.IntN(len(kitchens))]
		ready := r.now.Add(time.Duration(random.Int64N(int64(20 * time.Minute))))
		return order.Place(order.Order{
			ID:        id,
			Pickup:    order.Stop{Point: pickup},
			Dropoff:   order.Stop{Point: near(pickup, 3500)},
			ReadyTime: ready,
		}, r.scene(order.System, r.now))
	}
	for i := range 5 * orders {
		vehicle := []courier.Vehicle{courier.Motorcycle, courier.Bicycle}[i%2]
		r.startShift(day.Shift{Vehicle: vehicle, Start: near(center, radius), Off: 24 * time.Hour})
	}
	for i, c := range r.couriers[:2*orders] {
		held := place(fmt.Sprint("held", i))
		held.ReadyTime = r.now
		c.record.Route = courier.Route{held.Stop(courier.Pickup), held.Stop(courier.Dropoff)}
		if i%3 > 0 {
			c.record.Route = c.record.Route[1:]
		}
		c.position = near(c.record.Route[0].Point, 1500)
		r.fleet.noticeChange(travel.Change{Before: c.record, After: c.record, Time: r.now, City: &r.Settings})
	}
	r.moveFleet()
	waiting := make([]*order.Draft, orders)
	for i := range waiting {
		waiting[i] = place(fmt.Sprintf("%08d", i))
		waiting[i].Events = nil
	}
	return r, waiting
}

// round is all of a round but the commits, with no order resting from the one before.
func (r *run) round(waiting []*order.Draft) dispatch.Outlook {
	// A round with no orders ends every rest, and keeps what is known of demand.
	r.engine.Round(r.snapshot(), nil)
	round := r.engine.Round(r.snapshot(), waiting)
	_ = slices.Collect(round.Decisions(r.snapshot))
	return round.Outlook
}

func TestTheBudgetCostsUnderOnePercentOnALargeRound(t *testing.T) {
	r, waiting := rush(2000)
	budgeted := r.round(waiting)
	r.Settings.Lookahead.Budget = 0
	free := r.round(waiting)
	t.Logf("%d evaluations cost %.0f", budgeted.Evaluations, budgeted.Cost)
	t.Logf("with no budget, %d cost %.0f", free.Evaluations, free.Cost)
	if budgeted.Cost > 1.01*free.Cost {
		t.Error("that is over 1% more")
	}
	const tight = 20_000
	r.Settings.Lookahead.Budget = tight
	// Every order gets its first candidates, whatever the budget.
	if starved := r.round(waiting); starved.Evaluations >= budgeted.Evaluations || starved.Cost > 1.2*free.Cost {
		t.Errorf("with a budget of %d, %d evaluations cost %.0f", tight, starved.Evaluations, starved.Cost)
	}
}

// Run it with -cpu 1,2.
func BenchmarkRound(b *testing.B) {
	large, many := rush(2000)
	small, few := rush(200)
	large.round(many)
	small.round(few)
	var spent [2]time.Duration
	for b.Loop() {
		start := time.Now()
		large.round(many)
		spent[0] += time.Since(start)
		start = time.Now()
		for range 10 {
			small.round(few)
		}
		spent[1] += time.Since(start)
	}
	b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/round")
	b.ReportMetric(10*float64(spent[0])/float64(spent[1]), "times-a-tenth")
}

// Run it with -cpu 1.
func BenchmarkRoundOnLearnedStreets(b *testing.B) {
	r, waiting := rush(2000)
	random := rand.New(rand.NewPCG(6, 6))
	var lessons travel.Lessons
	for _, vehicle := range []courier.Vehicle{courier.Motorcycle, courier.Bicycle} {
		var rides []travel.Ride
		for _, d := range waiting {
			noise := 0.8 + 0.4*random.Float64()
			took := noise * float64(r.straight.Ride(d.Pickup.Point, d.Dropoff.Point, vehicle))
			leg := travel.Leg{From: d.Pickup.Point, To: d.Dropoff.Point, Vehicle: vehicle}
			rides = append(rides, travel.Ride{Leg: leg, Took: time.Duration(took)})
		}
		lessons = lessons.With(vehicle, r.straight.Trips(rides, time.UTC)[vehicle], r.straight)
	}
	var spent [2]time.Duration
	for b.Loop() {
		for i, model := range []travel.Model{r.straight, lessons.Model(r.straight, 12)} {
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
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "times-straight")
}
