package travel

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
)

func TestARoutersTimeServesOnlyItsOwnLeg(t *testing.T) {
	for _, door := range []geo.Point{bridge, {Lat: -17, Lng: 179.9999}} {
		shop, island := geo.Destination(door, 90, 2000), geo.Destination(door, 0, 2000)
		neighbor := geo.Destination(door, 180, 100)
		model := Routes{}.With([]Route{
			{Leg: Leg{shop, door, courier.Car}, Took: time.Hour},
			{Leg: Leg{neighbor, door, courier.Car}, Took: time.Hour},
			{Leg: Leg{island, door, courier.Car}, Took: NoRoute},
		}).Over(plain)
		for name, c := range map[string]struct {
			Leg
			routed bool
		}{
			"the leg":                {Leg{shop, door, courier.Car}, true},
			"a motorcycle":           {Leg{shop, door, courier.Motorcycle}, true},
			"a courier who moved on": {Leg{geo.Destination(shop, 200, 140), door, courier.Car}, true},
			"one who is far from it": {Leg{geo.Destination(shop, 200, 160), door, courier.Car}, false},
			"one who has arrived":    {Leg{door, door, courier.Car}, false},
			"a walker":               {Leg{shop, door, courier.Walking}, false},
			"the way back":           {Leg{door, shop, courier.Car}, false},
			"no route":               {Leg{island, door, courier.Car}, false},
		} {
			want := plain.Ride(c.From, c.To, c.Vehicle)
			if c.routed {
				want = time.Hour
			}
			if got := model.Ride(c.From, c.To, c.Vehicle); got != want {
				t.Errorf("%s takes %v, and not %v", name, got, want)
			}
		}
	}
}

func TestRoutesHoldWhatIsWantedAndNoMore(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	near := func(p geo.Point, meters float64) geo.Point {
		return geo.Destination(p, 360*random.Float64(), meters*random.Float64())
	}
	// So many legs to so few stops make long lists to search.
	stops := []geo.Point{near(bridge, 2000), near(bridge, 2000)}
	wanted := make([]Leg, 400)
	for i := range wanted {
		wanted[i] = Leg{near(bridge, 3000), stops[i%2], Vehicles[random.IntN(len(Vehicles))]}
	}
	measure := func(leg Leg) Route { return Route{Leg: leg, Took: time.Duration(1+random.IntN(900)) * time.Second} }
	learned := lessonsOf(riverTown(bridge).history(200)).Model(plain, AnyHour)
	var routes Routes
	for range 20 {
		for i := range wanted {
			wanted[i].From = near(wanted[i].From, 100)
		}
		before, probe := routes.Over(plain), wanted[random.IntN(len(wanted))]
		took := before.Ride(probe.From, probe.To, probe.Vehicle)
		routes = routes.Only(wanted)
		held, after := routes.count(), routes.Over(plain)
		if held > len(wanted) || after.Ride(probe.From, probe.To, probe.Vehicle) != took {
			t.Fatalf("%d legs are held for %d, or one that served was dropped", held, len(wanted))
		}
		asked := routes.Missing(append(wanted, Checks(learned)...))
		routes = routes.With(lists.Map(asked, measure)).CorrectedBy(learned)
		if missing := routes.Missing(wanted); len(missing) > 0 {
			t.Fatalf("%v are still missing", missing)
		}
		if before.Ride(probe.From, probe.To, probe.Vehicle) != took {
			t.Fatal("a model changed under its reader")
		}
		checkChart(t, routes.Over(learned), wanted)
	}
	if left := routes.Only(nil); left.count() > 0 || IsRouted(left.Over(plain), courier.Car) {
		t.Errorf("%d legs outlast their use", left.count())
	}
}

func (r Routes) count() (legs int) {
	for _, t := range r.tables {
		for _, ways := range t {
			legs += len(ways.starts)
		}
	}
	return legs
}

// checkChart times each leg both ways and twice, on places that it shares, as a planner does.
func checkChart(t *testing.T, model Model, legs []Leg) {
	chart, places := NewChart(model, bridge), make(map[geo.Point]*Place)
	for _, leg := range legs {
		for _, p := range []geo.Point{leg.From, leg.To} {
			if places[p] == nil {
				places[p] = new(chart.Place(p))
			}
		}
		pace := chart.Pace(leg.Vehicle)
		for _, ends := range [][2]geo.Point{{leg.From, leg.To}, {leg.To, leg.From}, {leg.From, leg.To}} {
			got := chart.Seconds(places[ends[0]], places[ends[1]], &pace)
			want := model.Ride(ends[0], ends[1], leg.Vehicle)
			if math.Abs(got-want.Seconds()) > 0.5 {
				t.Fatalf("the chart gives %.1f s for %v, and the model %v", got, leg, want)
			}
		}
	}
}

func TestTripsCorrectARouterByVehicleHourAndDistrict(t *testing.T) {
	town := riverTown(bridge)
	// The router knows the river and the grid, but not the traffic.
	router := func(leg Leg) Route {
		east := func(p geo.Point) float64 { return (p.Lng - bridge.Lng) * MetersPerDegree }
		north := func(p geo.Point) float64 { return (p.Lat - bridge.Lat) * MetersPerDegree }
		meters := math.Abs(east(leg.From)-east(leg.To)) + math.Abs(north(leg.From)-north(leg.To))
		if east(leg.From)*east(leg.To) < 0 {
			meters = math.Abs(east(leg.From)-east(leg.To)) + math.Abs(north(leg.From)) + math.Abs(north(leg.To))
		}
		return Route{Leg: leg, Took: time.Duration(meters * float64(180*time.Millisecond))}
	}
	traffic := func(leg Leg, hour int) float64 {
		northward := (leg.From.Lat + leg.To.Lat - 2*bridge.Lat) / 2 * MetersPerDegree / 4000
		return map[int]float64{9: 1.8, 14: 1.3}[hour] * (1 + 0.3*northward)
	}
	rides := town.history(3000)
	for i := range rides {
		hour := []int{9, 14}[i%2]
		rides[i].Start = time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC)
		rides[i].Took = time.Duration(float64(rides[i].Took) * traffic(rides[i].Leg, hour))
	}
	lessons := lessonsOf(rides)
	unseen := make([]Leg, 500)
	for i := range unseen {
		unseen[i] = town.ride(true).Leg
	}
	raw := Routes{}.With(lists.Map(unseen, router))
	learned := lessons.Model(plain, AnyHour)
	corrected := raw.With(lists.Map(Checks(learned), router)).CorrectedBy(learned)
	for _, hour := range []int{9, 14} {
		errorOf := func(routes Routes) (share float64) {
			model := routes.Over(lessons.Model(plain, hour))
			for _, leg := range unseen {
				truth := router(leg).Took.Seconds() * traffic(leg, hour)
				share += math.Abs(model.Ride(leg.From, leg.To, leg.Vehicle).Seconds()/truth-1) / float64(len(unseen))
			}
			return share
		}
		got, alone, unrouted := errorOf(corrected), errorOf(raw), errorOf(Routes{})
		t.Logf("at %d the error is %.3f; the router's alone %.3f, and without it %.3f", hour, got, alone, unrouted)
		if got > 0.06 || got > unrouted || alone < 0.2 {
			t.Fail()
		}
	}
	leg := Leg{unseen[0].From, unseen[0].To, courier.Motorcycle}
	if got := Corrected(corrected.Over(learned), leg, time.Minute); got != time.Minute {
		t.Errorf("cars' trips make a motorcycle's minute %v", got)
	}
}
