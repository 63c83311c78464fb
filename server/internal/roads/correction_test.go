package roads

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/testosrm"
	"github.com/courierd/courierd/internal/travel"
)

// doorsOf returns places that are up to 20 m from the streets between a town's shop and its door.
func doorsOf(t *testing.T, r *Router, town testosrm.Town, random *rand.Rand) (doors []geo.Point) {
	middle := geo.Point{Lat: (town.Shop.Lat + town.Door.Lat) / 2, Lng: (town.Shop.Lng + town.Door.Lng) / 2}
	for _, leg := range scattered(middle, 150) {
		if route := r.Find(t.Context(), leg.From, leg.To, "", 1); route.Road.Seconds > 0 {
			for _, curb := range []geo.Point{route.Points[0], route.Points[len(route.Points)-1]} {
				doors = append(doors, geo.Destination(curb, 360*random.Float64(), 20*random.Float64()))
			}
		}
	}
	return doors
}

// The fleet takes half as long again as the router says, give or take 15%. Its trips are kept with
// blurred ends, which lie further from the roads than doors do, and often by other roads.
func TestBlurredTripsCorrectARouter(t *testing.T) {
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		r, random := open(t, town.CarURL), rand.New(rand.NewPCG(3, 3))
		doors := doorsOf(t, r, town, random)
		var legs []travel.Leg
		for len(legs) < 800 {
			leg := byCar(doors[random.IntN(len(doors))], doors[random.IntN(len(doors))])
			if geo.Distance(leg.From, leg.To) > 500 {
				legs = append(legs, leg)
			}
		}
		rides := slices.DeleteFunc(measureAll(t, r, legs...), func(ride travel.Route) bool { return ride.Took < 0 })
		unseen := rides[:300]
		history := lists.Map(rides[300:], func(route travel.Route) travel.Ride {
			factor := 1.5 * math.Exp(0.15*random.NormFloat64())
			return travel.Ride{Leg: route.Leg, Took: time.Duration(factor * float64(route.Took))}
		})
		straight := travel.Straight{Speeds: settings.Default().Vehicles}
		trips := straight.Trips(history, time.UTC)[courier.Car]
		learned := travel.Lessons{}.With(courier.Car, trips, straight).Model(straight, travel.AnyHour)
		routes := travel.Routes{}.With(unseen)
		routes = routes.With(measureAll(t, r, routes.Missing(travel.Checks(learned))...))
		errorOf := func(model travel.Model) (share float64) {
			for _, ride := range unseen {
				took := model.Ride(ride.From, ride.To, ride.Vehicle)
				share += math.Abs(took.Seconds()/(1.5*ride.Took.Seconds())-1) / float64(len(unseen))
			}
			return share
		}
		corrected, alone := errorOf(routes.CorrectedBy(learned).Over(learned)), errorOf(learned)
		t.Logf("the mean error is %.3f; by what was learned alone, %.3f", corrected, alone)
		if corrected > 0.1 || corrected > alone {
			t.Fail()
		}
	})
}
