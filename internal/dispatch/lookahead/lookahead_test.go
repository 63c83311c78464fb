package lookahead

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

func cheapest(edges [][]edge, leftOut []float64, taken map[int]bool) float64 {
	if len(edges) == 0 {
		return 0
	}
	best := leftOut[0] + cheapest(edges[1:], leftOut[1:], taken)
	for _, e := range edges[0] {
		if !taken[e.column] {
			taken[e.column] = true
			best = min(best, e.cost+cheapest(edges[1:], leftOut[1:], taken))
			taken[e.column] = false
		}
	}
	return best
}

func TestTheMatchingEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	for range 3000 {
		rows, columns := 1+random.IntN(7), random.IntN(7)
		edges, leftOut := make([][]edge, rows), make([]float64, rows)
		for row := range edges {
			// Whole costs make many ties, and some are negative.
			leftOut[row] = float64(random.IntN(30))
			for _, column := range random.Perm(columns)[:random.IntN(columns+1)] {
				edges[row] = append(edges[row], edge{column, float64(random.IntN(25) - 5)})
			}
		}
		for _, scanLimit := range []int{math.MaxInt, 0} {
			cost, taken := 0.0, make(map[int]bool)
			for row, column := range match(edges, leftOut, columns, scanLimit).columnOf {
				if column < 0 {
					cost += leftOut[row]
					continue
				}
				if taken[column] {
					t.Fatalf("%v: column %d is taken twice", edges, column)
				}
				taken[column] = true
				cost += edges[row][slices.IndexFunc(edges[row], func(e edge) bool { return e.column == column })].cost
			}
			if want := cheapest(edges, leftOut, map[int]bool{}); cost != want && scanLimit > 0 {
				t.Fatalf("%v, left out at %v: got %v, want %v", edges, leftOut, cost, want)
			}
		}
	}
}

var (
	noon   = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	square = geo.Point{Lat: 52.5, Lng: 13.4}
)

func newOrder(id string, pickup, dropoff geo.Point, ready, promised time.Duration, grams int) Order {
	return Order{
		LoadLimit: 3,
		Pickup:    courier.Stop{OrderID: id, Kind: courier.Pickup, Point: pickup},
		Dropoff: courier.Stop{
			OrderID:  id,
			Kind:     courier.Dropoff,
			Point:    dropoff,
			Ready:    noon.Add(ready),
			Promised: noon.Add(promised),
			Grams:    grams,
		},
	}
}

func randomProblem(random *rand.Rand) Problem {
	anywhere := func() geo.Point { return geo.Destination(square, 360*random.Float64(), 2500*random.Float64()) }
	minutes := func(most int) time.Duration { return time.Duration(random.IntN(most)) * time.Minute }
	kitchens := []geo.Point{anywhere(), anywhere(), anywhere()}
	order := func(id string) Order {
		pickup, dropoff := kitchens[random.IntN(3)], anywhere()
		ready, promised := minutes(15)-3*time.Minute, 15*time.Minute+minutes(30)
		return newOrder(id, pickup, dropoff, ready, promised, random.IntN(12_000))
	}
	s := settings.Default()
	ways := []settings.Bundling{settings.BundleAny, settings.BundleAny, settings.BundleSamePickup, settings.BundleNone}
	s.Lookahead.Bundling = ways[random.IntN(len(ways))]
	s.Lookahead.AddToRoutes = random.IntN(4) > 0
	problem := Problem{World: noonWith(&s), Demand: &Demand{}}
	for i := range 1 + random.IntN(9) {
		problem.Orders = append(problem.Orders, order(fmt.Sprint("new", i)))
		problem.Demand.Note(fmt.Sprint(i), problem.Orders[i].Pickup.Point, problem.World)
	}
	fleet := make([]*Courier, 1+random.IntN(4))
	for i := range fleet {
		fleet[i] = &Courier{From: anywhere(), Time: noon, Courier: &courier.Courier{
			Vehicle:   []courier.Vehicle{courier.Bicycle, courier.Motorcycle}[i%2],
			LoadLimit: random.IntN(4),
			ShiftEnd:  noon.Add(minutes(90)),
		}}
		for j := range random.IntN(3) {
			held := order(fmt.Sprint("held", i, j))
			fleet[i].Stops = fleet[i].Stops.With([]courier.Stop{held.Pickup, held.Dropoff}[random.IntN(2):]...)
		}
	}
	problem.Candidates = func(int, int) ([]*Courier, bool) { return fleet, false }
	return problem
}

// crowdedProblem joins random problems into one that is large enough to be shared.
func crowdedProblem(random *rand.Rand) Problem {
	problem := randomProblem(random)
	problem.Settings.Lookahead.Budget = []int{10_000, 25_000}[random.IntN(2)]
	var fleet []*Courier
	for len(problem.Orders) < 4*fewestToShare {
		more := randomProblem(random)
		couriers, _ := more.Candidates(0, 0)
		problem.Orders, fleet = append(problem.Orders, more.Orders...), append(fleet, couriers...)
	}
	nearest := lists.Map(problem.Orders, func(o Order) []*Courier {
		return slices.SortedFunc(slices.Values(fleet), func(a, b *Courier) int {
			return cmp.Compare(geo.Distance(a.From, o.Pickup.Point), geo.Distance(b.From, o.Pickup.Point))
		})
	})
	problem.Candidates = func(order, count int) ([]*Courier, bool) {
		return nearest[order][:min(count, len(fleet))], count < len(fleet)
	}
	return problem
}

func TestTwoSidesMakeThePlanOfOneOrderAfterAnother(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 4))
	for range 8 {
		problem := crowdedProblem(random)
		got := Solve(problem)
		plain := newSolver(problem)
		plain.atOnce = 1
		want := plain.solve()
		if got.Cost != want.Cost || got.Evaluations != want.Evaluations {
			t.Fatalf("%d evaluations cost %v; want %d and %v", got.Evaluations, got.Cost, want.Evaluations, want.Cost)
		}
		sameOption := func(a, b Option) bool { return a.Courier == b.Courier && a.Cost == b.Cost }
		for i, a := range got.Prospects {
			b := want.Prospects[i]
			if !a.Dropoff.Equal(b.Dropoff) || !slices.EqualFunc(a.Options, b.Options, sameOption) {
				t.Fatalf("order %d: got %+v, want %+v", i, a, b)
			}
		}
	}
}

func TestNoPlanBreaksALimit(t *testing.T) {
	random, shared := rand.New(rand.NewPCG(5, 2)), 0
	for range 1500 {
		problem := randomProblem(random)
		for i, prospect := range Solve(problem).Prospects {
			if prospect.Trip == nil {
				continue
			}
			before := prospect.Trip.Courier
			after := *before
			after.Stops = prospect.Trip.Route()
			if len(prospect.Trip.OrderIDs) > 1 {
				shared++
			}
			if why := brokenLimit(problem, problem.Orders[i], prospect, before, &after); why != "" {
				t.Fatalf("%s: from %v to %v", why, before.Stops.Outline(), after.Stops.Outline())
			}
		}
	}
	if shared < 200 {
		t.Errorf("only %d orders were bundled", shared)
	}
}

func brokenLimit(problem Problem, o Order, prospect Prospect, before, after *Courier) string {
	tuning, id := problem.Settings.Lookahead, o.Pickup.OrderID
	pickup, dropoff := after.Stops.Index(id, courier.Pickup), after.Stops.Index(id, courier.Dropoff)
	was, is := problem.Timetable(before), problem.Timetable(after)
	var aboard, grams int
	for _, stop := range after.Stops[pickup:] {
		if stop.Kind == courier.Dropoff && after.Stops.Index(stop.OrderID, courier.Pickup) <= pickup {
			aboard, grams = aboard+1, grams+stop.Grams
		}
	}
	switch {
	case pickup < 0 || dropoff < pickup || prospect.Pickup.Before(o.Dropoff.Ready):
		return "it is not picked up first, or before it is ready"
	case prospect.Pickup.After(before.ShiftEnd.Add(time.Millisecond)):
		return "it is picked up after the shift"
	case grams > before.Vehicle.Speed(problem.Settings.Vehicles).MaxGrams || aboard > before.Limit(3):
		return "the bag is too heavy or too full"
	case prospect.Trip.Offerable && after.Stops.Load() > before.Limit(3):
		return "it is offered beyond the load limit"
	case aboard > 1 && tuning.Bundling == settings.BundleNone:
		return "it is bundled"
	case len(before.Stops) > 0 && after.Stops[0] != before.Stops[0], !tuning.AddToRoutes && pickup < len(before.Stops):
		return "the courier is turned aside"
	}
	for i, stop := range before.Stops {
		now := is[after.Stops.Index(stop.OrderID, stop.Kind)].Add(-time.Second)
		breaksPromise := now.After(stop.Promised) && !was[i].After(stop.Promised)
		if stop.Kind == courier.Dropoff && (now.Sub(was[i]) > tuning.MaxDetour.Duration || breaksPromise) {
			return "a job that they hold is made late"
		}
	}
	return ""
}

// The search skips places by bounds on their cost, which must never skip the best.
func TestBoundsSkipNoBetterInsertion(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 3))
	for range 1500 {
		problem := randomProblem(random)
		problem.Settings.Lookahead.Bundling, problem.Settings.Lookahead.AddToRoutes = settings.BundleAny, true
		s := newSolver(problem)
		fleet, _ := problem.Candidates(0, 0)
		// With one job held, every place from the first open one is allowed.
		r, j := s.newTour(fleet[0]), s.jobs[0]
		if r.load > 1 {
			continue
		}
		want := never
		for pickup := r.firstOpen; pickup <= len(r.route); pickup++ {
			for dropoff := pickup; dropoff <= len(r.route); dropoff++ {
				want = min(want, s.walk(r, inserted(nil, r.route, j, pickup, dropoff), nil))
			}
		}
		if got := s.bestInsertion(r, j, never).cost; got != want {
			t.Fatalf("got %v, and trying every place gives %v", got, want)
		}
	}
}

func TestAnOrderThatHasWaitedOutweighsEasierOnes(t *testing.T) {
	s := settings.Default()
	s.Lookahead.Bundling = settings.BundleNone
	only := &Courier{Courier: &courier.Courier{}, From: square, Time: noon}
	for waited, want := range map[time.Duration]string{0: "near", 6 * time.Hour: "far"} {
		problem := Problem{
			World:      noonWith(&s),
			Candidates: func(int, int) ([]*Courier, bool) { return []*Courier{only}, false },
		}
		south := func(meters float64) geo.Point { return geo.Destination(square, 180, meters) }
		problem.Orders = []Order{
			newOrder("near", square, geo.Destination(square, 0, 1500), 0, time.Hour, 0),
			newOrder("far", south(1000), south(3000), -waited, time.Hour-waited, 0),
		}
		for _, prospect := range Solve(problem).Prospects {
			if prospect.Trip.Offerable != (prospect.Trip.OrderIDs[0] == want) {
				t.Errorf("after %v, %v has Offerable %v", waited, prospect.Trip.OrderIDs, prospect.Trip.Offerable)
			}
		}
	}
}

func noonWith(s *settings.Settings) World {
	return World{Now: noon, Settings: s, Travel: travel.Straight{Speeds: s.Vehicles}}
}

func TestThePlanFollowsTheTravelModel(t *testing.T) {
	near := &Courier{Courier: &courier.Courier{ID: "near"}, From: geo.Destination(square, 0, 500), Time: noon}
	far := &Courier{Courier: &courier.Courier{ID: "far"}, From: geo.Destination(square, 180, 2000), Time: noon}
	problem := Problem{
		World:      noonWith(new(settings.Default())),
		Orders:     []Order{newOrder("o", square, geo.Destination(square, 90, 1000), 0, time.Hour, 0)},
		Candidates: func(int, int) ([]*Courier, bool) { return []*Courier{near, far}, false },
	}
	acrossARiver := river{problem.Travel, near.From}
	for want, model := range map[string]travel.Model{"near": problem.Travel, "far": acrossARiver} {
		problem.Travel = model
		if got := Solve(problem).Prospects[0].Trip.Courier.ID; got != want {
			t.Errorf("by %T, the order goes to %s", model, got)
		}
	}
}

// river makes every ride from one place a quarter of an hour longer.
type river struct {
	travel.Model
	beyond geo.Point
}

func (r river) Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration {
	if from == r.beyond {
		return r.Model.Ride(from, to, vehicle) + 15*time.Minute
	}
	return r.Model.Ride(from, to, vehicle)
}

func TestABundleKeepsToTheCashLimit(t *testing.T) {
	door := geo.Destination(square, 0, 1000)
	for limit, want := range map[int64]int{0: 2, 130: 2, 129: 1, 79: 0} {
		s := settings.Default()
		problem := Problem{World: noonWith(&s)}
		for _, id := range []string{"a", "b"} {
			o := newOrder(id, square, door, 0, time.Hour, 0)
			o.Dropoff.CashMinor, o.CashLimit = 50, limit
			problem.Orders = append(problem.Orders, o)
		}
		// They hold 20, and the job that they have will bring in 10.
		held := newOrder("held", square, square, 0, time.Hour, 0).Dropoff
		held.CashMinor = 10
		c := &Courier{From: square, Time: noon, Stops: courier.Route{held}, Courier: &courier.Courier{CashMinor: 20}}
		problem.Candidates = func(int, int) ([]*Courier, bool) { return []*Courier{c}, false }
		planned := 0
		for _, prospect := range Solve(problem).Prospects {
			if prospect.Trip != nil {
				planned++
			}
		}
		if planned != want {
			t.Errorf("with a limit of %d, %d orders are planned; want %d", limit, planned, want)
		}
	}
}
