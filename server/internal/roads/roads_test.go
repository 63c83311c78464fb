package roads

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/testosrm"
	"github.com/courierd/courierd/internal/travel"
)

var center = geo.Point{Lat: 4.65, Lng: -74.1}

// open returns a router that is patient enough for a slow machine.
func open(t *testing.T, base string) *Router {
	r, err := New(base, slog.New(slog.NewTextHandler(t.Output(), nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	r.routeTimeout, r.tableTimeout = time.Minute, time.Minute
	return r
}

func measureAll(t *testing.T, r *Router, legs ...travel.Leg) []travel.Route {
	return slices.Concat(slices.Collect(r.Measure(t.Context(), legs))...)
}

func byCar(from, to geo.Point) travel.Leg {
	return travel.Leg{From: from, To: to, Vehicle: courier.Car}
}

func scattered(around geo.Point, count int) (legs []travel.Leg) {
	random := rand.New(rand.NewPCG(1, 1))
	near := func() geo.Point { return geo.Destination(around, 360*random.Float64(), 1200*random.Float64()) }
	for range count {
		legs = append(legs, byCar(near(), near()))
	}
	return legs
}

func TestATableAgreesWithRoutes(t *testing.T) {
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		r := open(t, town.CarURL)
		legs := append(scattered(town.Shop, 120), byCar(town.Shop, town.Nowhere), byCar(town.Nowhere, town.Shop))
		rides, routed := measureAll(t, r, legs...), 0
		if len(rides) != len(legs) {
			t.Fatalf("%d of %d legs were measured", len(rides), len(legs))
		}
		for _, ride := range rides {
			road := r.Find(t.Context(), ride.From, ride.To, courier.Car, 1.3).Road
			want := travel.NoRoute
			if road.Source == order.ByRoad {
				want = time.Duration(road.Seconds) * time.Second
				routed++
			}
			if (ride.Took - want).Abs() > time.Second {
				t.Errorf("%v takes %v by the table, and %v by its route", ride.Leg, ride.Took, want)
			}
		}
		if routed < len(legs)/2 || routed > len(legs)-2 {
			t.Errorf("%d of %d legs have a route", routed, len(legs))
		}
	})
}

func TestTheWayToTheRoadAddsTimeButNoDistance(t *testing.T) {
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		r := open(t, town.CarURL)
		toDoor := r.Find(t.Context(), town.Shop, town.OffRoad, "", 1.3)
		curb := toDoor.Points[len(toDoor.Points)-1]
		toCurb := r.Find(t.Context(), town.Shop, curb, "", 1.3)
		walk := geo.Distance(curb, town.OffRoad) / walkedMetersPerSecond
		if added := float64(toDoor.Road.Seconds - toCurb.Road.Seconds); math.Abs(added-walk) > 3 || walk < 60 {
			t.Errorf("a walk of %.0f s adds %.0f", walk, added)
		}
		if added := float64(toDoor.Road.Meters - toCurb.Road.Meters); math.Abs(added) > 2 {
			t.Errorf("it adds %.0f m to what is charged", added)
		}
		nextDoor := geo.Destination(town.OffRoad, 90, 55)
		took := measureAll(t, r, byCar(town.OffRoad, nextDoor))[0].Took
		if took.Round(10*time.Second) != 40*time.Second {
			t.Errorf("55 m across a yard take %v", took)
		}
	})
}

func TestAWalkerNeverGetsACarsTime(t *testing.T) {
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		drive := byCar(town.Shop, town.Door)
		walk := travel.Leg{From: town.Shop, To: town.Door, Vehicle: courier.Walking}
		both := measureAll(t, open(t, town.ProfilesURL), walk, drive)
		if len(both) != 2 || both[0].Took < 3*both[1].Took {
			t.Errorf("with a router for each, they are %v", both)
		}
		r := open(t, town.CarURL)
		if got := measureAll(t, r, walk, drive); len(got) != 1 || got[0].Leg != drive {
			t.Errorf("with one router, they are %v", got)
		}
		walked := r.Find(t.Context(), walk.From, walk.To, walk.Vehicle, 1)
		driven := r.Find(t.Context(), walk.From, walk.To, "", 1)
		if walked.Road != (order.Road{Source: order.ByRoad, Meters: driven.Road.Meters}) || driven.Road.Seconds == 0 {
			t.Errorf("with one router, the roads are %v and %v", walked.Road, driven.Road)
		}
	})
}

func TestTablesShrinkToTheRoutersLimit(t *testing.T) {
	mock := testosrm.NewMock(t, center)
	legs := scattered(center, 250)
	whole := measureAll(t, open(t, mock.URL), legs...)
	if mock.Tables.Load() != 3 {
		t.Errorf("250 legs took %d tables", mock.Tables.Load())
	}
	mock.MaxTableSize.Store(10)
	if got := measureAll(t, open(t, mock.URL), legs...); !slices.Equal(got, whole) {
		t.Errorf("in small tables, %d legs were measured, or they differ", len(got))
	}
}

func TestTablesThatFailAreLeftAloneAndMoveNoPrice(t *testing.T) {
	mock := testosrm.NewMock(t, center)
	r := open(t, mock.URL)
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	for range failuresToBreak {
		_ = slices.Collect(r.Measure(gone, scattered(center, 1)))
	}
	if got := measureAll(t, r, byCar(center, mock.At(-4500, 0))); len(got) != 1 || got[0].Took != travel.NoRoute {
		t.Errorf("after callers who hung up, a leg to an island is %v", got)
	}
	mock.NoTables.Store(true)
	for range 2 * failuresToBreak {
		if got := measureAll(t, r, scattered(center, 250)...); len(got) > 0 {
			t.Errorf("it measured %v", got)
		}
	}
	if asked := mock.Tables.Load() - 1; asked != failuresToBreak {
		t.Errorf("it was asked %d times", asked)
	}
	if road := r.Find(t.Context(), center, mock.At(600, 600), "", 1.3).Road; road.Source != order.ByRoad {
		t.Errorf("the road is %v", road)
	}
}

func TestAStrangeTableGivesNoTime(t *testing.T) {
	for _, body := range []string{
		`{"code":"Ok"}`,
		`{"code":"Ok","durations":[[]]}`,
		`{"code":"Ok","durations":[[1],[2]]}`,
		`{"code":"Ok","durations":[[-5]]}`,
		`{"code":"Ok","durations":[[1e300]]}`,
		`{"code":"Ok","durations":[[900]],"distances":[[50000]]}`,
		`{"code":"Ok","durations":[[60]],"sources":[{"distance":1e300}]}`,
		`{"code":"TooBig"}`,
		`<html>`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, body)
		}))
		got := measureAll(t, open(t, server.URL), byCar(center, geo.Destination(center, 0, 1000)))
		if len(got) > 0 && got[0].Took != travel.NoRoute {
			t.Errorf("%s gives %v", body, got)
		}
		server.Close()
	}
}
