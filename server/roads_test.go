package server_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/testosrm"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func startWithRouter(t *testing.T, address string) node {
	return start(t, server.Config{Outside: server.Outside{OSRM: address}})
}

func TestRoadsAreUsedWhileTheRouterAnswers(t *testing.T) {
	t.Parallel()
	router := testosrm.NewMock(t, testserver.Pickup)
	n := startWithRouter(t, router.URL+"/{profile}")
	const quotes, estimated = "POST /v1/cities/beijing/quotes", "DISTANCE_SOURCE_DETOUR_ESTIMATE"
	to := func(lat float64) string {
		format := `{"pickup":{"point":{"lat":39.9,"lng":116.4}},"dropoff":{"point":{"lat":%v,"lng":116.4}}}`
		return fmt.Sprintf(format, lat)
	}
	var quote reply
	// On a slow machine even the mock can miss the timeout.
	n.eventually(func() (any, bool) {
		quote = n.rest(quotes, `{`+trip+`}`)
		return quote, quote.at("distanceSource") == "DISTANCE_SOURCE_ROAD"
	})
	// It is 853 m east and 1,200 north to the door's street.
	if quote.at("distanceMeters") != "2053" {
		t.Errorf("the quote is %v", quote)
	}
	before := router.Routes.Load()
	id := n.placeWith("1", "")
	n.expect(n.rest("GET "+orders+"/"+id+"/route", ""), 200, "points.#", "3", "points.1.lng", "116.41")
	if router.Routes.Load() != before {
		t.Error("a route was not kept")
	}
	n.expect(n.rest(quotes, to(39.96)), 200, "distanceSource", estimated, "distanceMeters", "8673")

	router.Hangs.Store(true)
	before = router.Routes.Load()
	for i := range 8 {
		n.expect(n.rest("POST "+orders, to(39.91+float64(i)/1000), "Idempotency-Key", fmt.Sprint("down", i)), 200,
			"distanceSource", estimated,
		)
	}
	if tries := router.Routes.Load() - before; tries > 4 {
		t.Errorf("a router that hangs was asked %d times", tries)
	}
	n.AwaitOffers(n.Courier("c", 100), 1)
	n.Stop()
	n.Start()
	quoted := n.placeWith("2", `,"quoteId":"`+quote.at("id")+`"`)
	n.expect(n.rest("GET "+orders+"/"+quoted, ""), 200,
		"distanceMeters", "2053",
		"price.amount", quote.at("price.amount"),
	)
	nearer := `{"dropoff":{"point":{"lat":39.909,"lng":116.4}}}`
	n.expect(n.rest("POST "+orders+"/"+quoted+":changeDropoff", nearer), 200,
		"distanceSource", estimated,
		"distanceMeters", "1301",
	)
	n.RequireCleanAudit()
}

// An order's estimates are rounded to this.
const estimateStep = 10 * time.Second

func pointJSON(p geo.Point) string { return fmt.Sprintf(`{"lat":%v,"lng":%v}`, p.Lat, p.Lng) }

func stopsJSON(from, to geo.Point) string {
	return fmt.Sprintf(`{"pickup":{"point":%s},"dropoff":{"point":%s}}`, pointJSON(from), pointJSON(to))
}

func (n node) courierAt(id string, at geo.Point, vehicle pb.Vehicle) *client.Link {
	signed := n.Register(id)
	n.expect(n.rest("PATCH /v1/cities/"+city+"/couriers/"+id, `{"vehicle":"`+vehicle.String()+`"}`), 200)
	fixed := func(context.Context) (string, error) { return signed, nil }
	link := n.Admin.OpenLink(n.t.Context(), client.LinkConfig{Token: fixed})
	n.t.Cleanup(link.Close)
	link.Report(&pb.Fix{Point: client.Point(at.Lat, at.Lng)})
	n.Check(link.GoOnline(n.Context()))
	return link
}

// rideOf returns the time from an order's or a quote's pickup to its drop-off, less the stays there.
func rideOf(got reply) time.Duration {
	pickup, _ := time.Parse(time.RFC3339, got.at("estimatedPickupTime"))
	dropoff, _ := time.Parse(time.RFC3339, got.at("estimatedDropoffTime"))
	return dropoff.Sub(pickup) - 2*time.Minute
}

func (n node) estimateRide(from, to geo.Point, vehicle pb.Vehicle) time.Duration {
	body := fmt.Sprintf(`{"trips":[{"from":%s,"to":%s,"vehicle":%q}]}`, pointJSON(from), pointJSON(to), vehicle)
	took, err := time.ParseDuration(n.expect(n.rest(tripsRoute+":estimate", body), 200).at("trips.0.duration"))
	n.Check(err)
	return took
}

func TestAFirstOfferGoesToWhoIsNearestByRoad(t *testing.T) {
	t.Parallel()
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		n := startWithRouter(t, town.CarURL)
		n.courierAt("cutoff", town.Cutoff, pb.Vehicle_VEHICLE_CAR)
		n.courierAt("linked", town.Linked, pb.Vehicle_VEHICLE_CAR)
		// On a slow machine an order may not wait for the router. Each try is from a shop that is new to it.
		shop := town.Shop
		n.eventually(func() (any, bool) {
			shop.Lng += 2e-6
			placed := n.rest("POST "+orders, stopsJSON(shop, town.Door), "Idempotency-Key", fmt.Sprint(shop.Lng))
			path := orders + "/" + n.expect(placed, 200).at("id")
			n.awaitReply("GET "+path+":explain", "searches.0.candidates.0.chosen", "true")
			explained := n.rest("GET "+path+":explain", "")
			n.expect(n.rest("POST "+path+":cancel", ""), 200)
			return explained.body, explained.at("searches.0.candidates.0.courierId") == "linked"
		})
	})
}

func TestEstimatesFollowTheRouterAsTripsCorrectIt(t *testing.T) {
	t.Parallel()
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		const car = pb.Vehicle_VEHICLE_CAR
		n := startWithRouter(t, town.CarURL)
		link := n.courierAt("c", town.Cutoff, car)
		stops := strings.Replace(stopsJSON(town.Cutoff, town.Door), "{", `{"vehicle":"VEHICLE_CAR",`, 1)
		var quote reply
		n.eventually(func() (any, bool) {
			quote = n.rest("POST "+quotes, stops)
			return quote, quote.at("distanceSource") == "DISTANCE_SOURCE_ROAD"
		})
		path := orders + "/" + n.expect(n.rest("POST "+orders, stops, "Idempotency-Key", "1"), 200).at("id")
		n.Check(link.Accept(n.Context(), n.AwaitOffers(link, 1)[0].GetId()))
		awaitOneModel := func() (ride time.Duration) {
			n.eventually(func() (any, bool) {
				ride = n.estimateRide(town.Cutoff, town.Door, car)
				held, quoted := rideOf(n.rest("GET "+path, "")), rideOf(n.rest("POST "+quotes, stops))
				return []time.Duration{ride, held, quoted}, max((held-ride).Abs(), (quoted-ride).Abs()) <= estimateStep
			})
			return ride
		}
		before := awaitOneModel()

		// The fleet takes twice as long as the router says.
		var trips []string
		for i := range 40 {
			from, to := geo.Destination(town.Shop, 270, 10*float64(i)), geo.Destination(town.Door, 45, 20*float64(i))
			const format = `{"from":%s,"to":%s,"vehicle":"VEHICLE_CAR","duration":"%.0fs"}`
			took := 2 * n.estimateRide(from, to, car)
			trips = append(trips, fmt.Sprintf(format, pointJSON(from), pointJSON(to), took.Seconds()))
		}
		n.expect(n.rest(tripsRoute+":import", `{"trips":[`+strings.Join(trips, ",")+`]}`), 200, "usedCount", "40")
		if after := awaitOneModel(); after < before*14/10 || after > before*3 {
			t.Errorf("a ride of %v has become %v", before, after)
		}
		n.expect(n.rest("POST "+quotes, stops), 200, "price.amount", quote.at("price.amount"))
	})
}

func TestAWalkerIsNotTimedAsACar(t *testing.T) {
	t.Parallel()
	testosrm.Each(t, func(t *testing.T, town testosrm.Town) {
		for _, address := range []string{town.CarURL, town.ProfilesURL} {
			n := startWithRouter(t, address)
			link := n.courierAt("c", town.Shop, pb.Vehicle_VEHICLE_WALKING)
			stops := stopsJSON(town.Shop, town.Door)
			quote := n.expect(n.rest("POST "+quotes, stops), 200)
			path := orders + "/" + n.expect(n.rest("POST "+orders, stops, "Idempotency-Key", "1"), 200).at("id")
			n.Check(link.Accept(n.Context(), n.AwaitOffers(link, 1)[0].GetId()))
			atARun := time.Duration(geo.Distance(town.Shop, town.Door) / 2 * float64(time.Second))
			if held := rideOf(n.rest("GET "+path, "")); min(rideOf(quote), held) < atARun {
				t.Errorf("the walk is quoted at %v, and then takes %v", rideOf(quote), held)
			}
		}
	})
}

func TestAnOrdersOwnRoadServesWhereTablesAreRefused(t *testing.T) {
	t.Parallel()
	router := testosrm.NewMock(t, testserver.Pickup)
	router.NoTables.Store(true)
	n := startWithRouter(t, router.URL)
	link := n.Courier("c", 0)
	stops := stopsJSON(testserver.Pickup, router.At(0, -400))
	n.eventually(func() (any, bool) {
		quote := n.rest("POST "+quotes, stops)
		return quote, quote.at("distanceSource") == "DISTANCE_SOURCE_ROAD"
	})
	path := orders + "/" + n.expect(n.rest("POST "+orders, stops, "Idempotency-Key", "1"), 200).at("id")
	n.Check(link.Accept(n.Context(), n.AwaitOffers(link, 1)[0].GetId()))
	if ride := rideOf(n.rest("GET "+path, "")); (ride - 640*time.Second).Abs() > estimateStep {
		t.Errorf("6,400 m by the bridge take %v", ride)
	}
}
