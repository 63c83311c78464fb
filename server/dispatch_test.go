package server_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

var brief = durationpb.New(200 * time.Millisecond)

func TestAnOrderFromOfferToDoorAsItsMerchantWatches(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		n.Configure(&pb.Settings{Planner: byScore})
		winner, loser := n.Courier("winner", 100), n.Courier("loser", 200)
		ctx := client.WithToken(n.Context(), n.Token(access.Merchant, "shop", ""))
		placed, err := n.Admin.Orders.CreateOrder(ctx, testserver.NewOrder())
		n.Check(err)
		id := placed.GetOrder().GetId()
		watch, err := n.Admin.Orders.WatchOrder(ctx, &pb.WatchOrderRequest{City: city, Id: id})
		n.Check(err)
		var states []string
		watchUntil := func(passes func(*pb.Order) bool) *pb.Order {
			for {
				message, err := watch.Recv()
				n.Check(err)
				for _, event := range message.GetEvents() {
					state := strings.TrimPrefix(event.GetState().String(), "ORDER_STATE_")
					states = append(states, state+event.GetReason())
				}
				if passes(message.GetOrder()) {
					return message.GetOrder()
				}
			}
		}

		n.AwaitOffers(loser, 1)
		offer := n.AwaitOffers(winner, 1)[0]
		if offer.GetPickupDistanceMeters() != 100 || offer.GetJobs()[0].GetDropoff().GetContact() != nil {
			t.Errorf("the offer: %v", offer)
		}
		n.Check(winner.Accept(ctx, offer.GetId()))
		if job := winner.State().GetJobs()[0]; job.GetDropoff().GetContact().GetName() != "收件人" {
			t.Errorf("the job: %v", job)
		}
		n.AwaitOffers(loser, 0)
		assigned := watchUntil(func(o *pb.Order) bool { return o.GetCourier() != nil })
		c := assigned.GetCourier()
		if c.GetDisplayName() != "骑手 winner" || c.GetVehicle() != pb.Vehicle_VEHICLE_MOTORCYCLE {
			t.Errorf("the courier: %v", c)
		}
		winner.Report(&pb.Fix{Point: testserver.North(50)})
		watchUntil(func(o *pb.Order) bool {
			return o.GetCourier().GetPosition().GetPoint().GetLat() == testserver.North(50).GetLat()
		})

		expectReason(t, "deliver before pickup", winner.Deliver(ctx, id), "ILLEGAL_TRANSITION")
		n.Check(winner.PickUp(ctx, id))
		_, err = n.Admin.Orders.CancelOrder(ctx, &pb.CancelOrderRequest{City: city, Id: id})
		expectReason(t, "cancel after pickup", err, "ILLEGAL_TRANSITION")
		n.Check(winner.Depart(ctx, id))
		n.Check(winner.Deliver(ctx, id))
		delivered := watchUntil(func(o *pb.Order) bool { return o.GetFinishTime() != nil })
		if _, err := watch.Recv(); !errors.Is(err, io.EOF) || delivered.GetCourier().GetPosition() != nil {
			t.Errorf("the watch went on with %v, after %v", err, delivered)
		}
		got := strings.Join(states, " ")
		if got != "CREATED PAID PENDING_ASSIGN ASSIGNED PICKED_UP IN_TRANSIT DELIVERED" {
			t.Errorf("the watch showed %s", got)
		}
		n.RequireCleanAudit()
	})
}

func TestAWatchOverRESTResumesFromAVersion(t *testing.T) {
	n := onSQLite(t)
	shop := append(n.as(access.Merchant, "shop"), "Idempotency-Key", "1")
	order := orders + "/" + n.rest("POST "+orders, `{`+trip+`}`, shop...).at("id")
	response, err := http.DefaultClient.Do(n.request("GET "+order+":watch?afterVersion=2", "", shop...))
	n.Check(err)
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewScanner(response.Body)
	lines.Scan()
	last := n.expect(reply{response.StatusCode, lines.Text()}, 200,
		"result.events.#", "1",
		"result.events.0.version", "3",
	)
	version := n.rest("POST "+order+":cancel", "").at("version")
	for lines.Scan() {
		last.body = lines.Text()
	}
	n.Check(lines.Err())
	n.expect(last, 200, "result.events.#", "1", "result.events.0.state", "ORDER_STATE_CANCELLED")
	n.expect(n.rest("GET "+order+":watch?afterVersion="+version, ""), 200, "result.events.#", "0")
	n.expect(n.rest("GET "+order+":watch?afterVersion=99", ""), 400)
}

func TestAnOrderNobodyTakesReachesTheQueueAndIsStillOffered(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		n.Configure(&pb.Settings{Ladder: []*pb.Rung{
			{RadiusMeters: 2000, Duration: brief},
			{RadiusMeters: 3000, Duration: brief},
			{RadiusMeters: 5000},
		}})
		n.Courier("beyond", 5100)
		id := n.Place()
		n.AwaitOrder(id, func(o *pb.Order) bool {
			return slices.Contains(o.GetAttention(), pb.Attention_ATTENTION_NO_COURIER) && o.GetRung() == 3
		})
		n.expect(n.rest("GET "+orders+"?needsAttention=true", ""), 200, "orders.#", "1")

		late := n.Courier("late", 4900)
		n.AwaitOffers(late, 1)
		for range 2 {
			n.expect(n.rest("POST "+orders+"/"+id+":assign", `{"courierId":"beyond","reason":"on the way home"}`), 200,
				"courier.id", "beyond",
			)
		}
		n.AwaitOffers(late, 0)
		n.expect(n.rest("POST "+orders+"/"+id+":assign", `{"courierId":"late"}`), 400,
			"details.0.reason", "ILLEGAL_TRANSITION",
		)
		n.expect(n.rest("GET "+orders+"?needsAttention=true", ""), 200, "orders.#", "0")
		n.RequireCleanAudit()
	})
}

func TestOffersAndDeadlinesSurviveARestart(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		n.Configure(&pb.Settings{OfferTimeout: longEnough, PaymentTimeout: durationpb.New(time.Second)})
		link := n.Courier("c", 0)
		n.Place()
		offer := n.AwaitOffers(link, 1)[0].GetId()
		request := testserver.NewOrder()
		request.CustomerId = "never-pays"
		unpaid, err := n.Admin.Orders.CreateOrder(t.Context(), request)
		n.Check(err)

		n.Stop()
		accepted := make(chan error)
		go func() { accepted <- link.Accept(n.Context(), offer) }()
		n.Start()
		n.Check(<-accepted)
		timedOut := func(o *pb.Order) bool { return o.GetCancelReason() == "not paid in time" }
		n.AwaitOrder(unpaid.GetOrder().GetId(), timedOut)
		n.RequireCleanAudit()
	})
}

func TestSearchNearbyAgreesWithBruteForce(t *testing.T) {
	centers := map[string]geo.Point{"60 north": {Lat: 60, Lng: 25}, "antimeridian": {Lat: -16.8, Lng: 180}}
	for name, center := range centers {
		t.Run(name, func(t *testing.T) {
			n := onSQLite(t)
			n.Configure(&pb.Settings{FixFreshFor: durationpb.New(time.Hour), SilentAfter: durationpb.New(time.Hour)})
			random := rand.New(rand.NewPCG(3, 4))
			somewhere := func() geo.Point {
				return geo.Destination(center, 360*random.Float64(), 5000*random.Float64())
			}
			var findable []geo.Point
			for i := range 40 {
				at, stream := somewhere(), n.connect(n.Register(fmt.Sprint("c", i)))
				fix := &pb.Fix{Point: client.Point(at.Lat, at.Lng)}
				action := &pb.Command{Id: "1", Action: &pb.Command_GoOnline{GoOnline: &pb.GoOnline{}}}
				switch i % 8 {
				case 0:
					fix.Time = timestamppb.New(time.Now().Add(-2 * time.Hour))
				case 1:
					action.Action = &pb.Command_GoOffline{GoOffline: &pb.GoOffline{}}
				default:
					findable = append(findable, at)
				}
				stream.fix(fix)
				stream.command(action)
				if got := stream.answer().GetIgnored().GetReason(); (got == "FIX_STALE") != (fix.GetTime() != nil) {
					t.Errorf("the fix %v got %q", fix, got)
				}
			}
			for range 50 {
				from, radius, limit := somewhere(), 1+6000*random.Float64(), 1+random.IntN(20)
				var got, want []float64
				for _, at := range findable {
					if meters := geo.Distance(from, at); meters <= radius {
						want = append(want, meters)
					}
				}
				slices.Sort(want)
				found, err := n.Admin.Couriers.SearchNearbyCouriers(t.Context(), &pb.SearchNearbyCouriersRequest{
					City: city, Point: client.Point(from.Lat, from.Lng), RadiusMeters: radius, Limit: int32(limit),
				})
				n.Check(err)
				for _, c := range found.GetCouriers() {
					got = append(got, c.GetDistanceMeters())
				}
				want = want[:min(limit, len(want))]
				if !slices.Equal(got, want) {
					t.Fatalf("%d within %.0f m of %v: got %v, want %v", limit, radius, from, got, want)
				}
			}
		})
	}
}

// The search fills one message again for each courier, so none may keep a field of the one before.
func TestSearchNearbyShowsCouriersAsGetCourierDoes(t *testing.T) {
	n := onSQLite(t)
	for i, heading := range []*float64{new(90.0), nil, new(0.0)} {
		stream := n.connect(n.Register(fmt.Sprint("c", i)))
		stream.fix(&pb.Fix{Point: testserver.North(float64(100 * i)), HeadingDegrees: heading})
		stream.command(&pb.Command{Id: "1", Action: &pb.Command_GoOnline{GoOnline: &pb.GoOnline{}}})
		stream.answer()
	}
	n.expect(n.rest("PATCH /v1/cities/"+city+"/couriers/c0", `{"phone":"+57 300 555 0100","loadLimit":2}`), 200)
	search := fmt.Sprintf("GET /v1/cities/%s/couriers:searchNearby?point.lat=%v&point.lng=%v",
		city, testserver.Pickup.Lat, testserver.Pickup.Lng)
	for _, system := range []string{"WGS84", "GCJ02"} {
		found := n.expect(n.rest(search, "", "Coordinate-System", system), 200,
			"couriers.#", "3", "couriers.2.courier.position.point.system", "COORDINATE_SYSTEM_"+system)
		for i := range 3 {
			alone := n.rest(fmt.Sprintf("GET /v1/cities/%s/couriers/c%d", city, i), "", "Coordinate-System", system)
			fields := []string{
				"id", "phone", "loadLimit", "rating", "createTime", "connected",
				"position.time", "position.headingDegrees", "position.point.lat", "position.point.lng",
			}
			for _, field := range fields {
				got, want := found.at(fmt.Sprintf("couriers.%d.courier.%s", i, field)), alone.at(field)
				if got != want {
					t.Errorf("in %s, the %s of c%d is %q, want %q", system, field, i, got, want)
				}
			}
		}
	}
}
