package server_test

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (n node) placeReadyIn(wait time.Duration) *pb.Order {
	request := testserver.NewOrder()
	request.ReadyTime = timestamppb.New(time.Now().Add(wait))
	placed, err := n.Admin.Orders.CreateOrder(n.Context(), request)
	n.Check(err)
	return placed.GetOrder()
}

func TestABundleIsOfferedAndAcceptedWhole(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		link := n.Courier("c", 100)
		var ids []string
		for range 3 {
			held := n.placeReadyIn(20 * time.Minute)
			ids = append(ids, held.GetId())
			waits := held.GetState() == pb.OrderState_ORDER_STATE_PENDING_ASSIGN
			if !waits || held.GetStage() != pb.DispatchStage_DISPATCH_STAGE_PLANNED {
				t.Errorf("an order that is not ready: %v", held)
			}
		}
		n.Configure(&pb.Settings{Lookahead: &pb.LookaheadSettings{OfferLead: durationpb.New(time.Hour)}})
		three := n.AwaitOffers(link, 1)[0]
		if len(three.GetJobs()) != 3 || len(three.GetRoute()) != 6 {
			t.Fatalf("the offer: %v", three)
		}

		n.expect(n.rest("POST "+orders+"/"+ids[2]+":cancel", ""), 200)
		if err := link.Accept(n.Context(), three.GetId()); err == nil || len(link.State().GetJobs()) > 0 {
			t.Errorf("accepting what is left of it gave %v and %v", err, link.State().GetJobs())
		}
		two := n.Await(link, func(s *pb.CourierState) bool {
			return len(s.GetOffers()) == 1 && len(s.GetOffers()[0].GetJobs()) == 2
		}).GetOffers()[0]
		n.Check(link.Accept(n.Context(), two.GetId()))
		if route := link.State().GetRoute(); len(route) != 4 || route[1].GetKind() != pb.StopKind_STOP_KIND_PICKUP {
			t.Errorf("the route: %v", route)
		}
		o := n.AwaitOrder(ids[0], func(*pb.Order) bool { return true })
		// 1401 m by motorcycle, and two minutes at each stop.
		pickup, dropoff := o.GetEstimatedPickupTime().AsTime(), o.GetEstimatedDropoffTime().AsTime()
		ride := dropoff.Sub(pickup)
		if pickup.Sub(o.GetReadyTime().AsTime()).Abs() > time.Minute || ride < 5*time.Minute || ride > 8*time.Minute {
			t.Errorf("the estimates: %v", o)
		}
		explained := n.expect(n.rest("GET "+orders+"/"+ids[0]+":explain", ""), 200,
			"searches.0.planner", "PLANNER_LOOKAHEAD",
			"searches.0.candidates.0.chosen", "true",
		)
		if !strings.Contains(explained.at("summary"), "planned for c, in a bundle of 2") {
			t.Errorf("the explanation: %s", explained.body)
		}
		n.RequireCleanAudit()
	})
}

func TestThePlannerMindsTheEndOfAShift(t *testing.T) {
	n := onSQLite(t)
	leaving, staying := n.Courier("leaving", 10), n.Courier("staying", 2000)
	n.Check(leaving.GoOnlineUntil(n.Context(), time.Now().Add(5*time.Minute)))
	n.Configure(&pb.Settings{Lookahead: &pb.LookaheadSettings{OfferLead: durationpb.New(time.Hour)}})
	id := n.placeReadyIn(10 * time.Minute).GetId()
	n.Check(staying.Accept(n.Context(), n.AwaitOffers(staying, 1)[0].GetId()))
	n.expect(n.rest("GET "+orders+"/"+id+":explain?courierId=leaving", ""), 200,
		"courier.exclusion", "EXCLUSION_DOES_NOT_FIT",
	)
}

func TestAnIdleCourierIsToldWhereToWait(t *testing.T) {
	n := onSQLite(t)
	repositioning := &pb.LookaheadSettings{Reposition: new(true), Horizon: durationpb.New(30 * time.Second)}
	n.Configure(&pb.Settings{Lookahead: repositioning})
	first := n.Courier("first", 10)
	n.Place()
	n.Check(first.Accept(n.Context(), n.AwaitOffers(first, 1)[0].GetId()))
	idle := n.Courier("idle", 3000)
	spot := n.Await(idle, func(s *pb.CourierState) bool { return s.GetSuggestedWait() != nil }).GetSuggestedWait()
	if spot.GetLat() != testserver.Pickup.Lat {
		t.Errorf("they are sent to %v", spot)
	}
	n.Configure(&pb.Settings{Lookahead: &pb.LookaheadSettings{Reposition: new(false)}})
	n.Await(idle, func(s *pb.CourierState) bool { return s.GetSuggestedWait() == nil })
}

func TestAReadyOrderDoesNotWaitForACourierWhoCannotBeAsked(t *testing.T) {
	n := onSQLite(t)
	n.Configure(&pb.Settings{OfferTimeout: longEnough})
	silent := n.Courier("silent", 10)
	n.Place()
	n.AwaitOffers(silent, 1)
	willing := n.Courier("willing", 700)
	n.Place()
	n.AwaitOffers(willing, 1)
}

func TestThePlanGivesUpOnACourierWhoStandsStill(t *testing.T) {
	n := onSQLite(t)
	short := durationpb.New(100 * time.Millisecond)
	n.Configure(&pb.Settings{
		LoadLimit:      new(int32(1)),
		PickupService:  short,
		DropoffService: short,
		FixFreshFor:    longEnough,
		SilentAfter:    longEnough,
		Vehicles: &pb.VehicleSettings{
			Motorcycle: &pb.VehicleSpeed{SpeedKmh: new(10_000.0), LimitKmh: new(10_000.0)},
		},
	})
	stuck := n.Courier("stuck", 10)
	n.Place()
	n.Check(stuck.Accept(n.Context(), n.AwaitOffers(stuck, 1)[0].GetId()))
	free := n.Courier("free", -4900)
	n.placeReadyIn(time.Second)
	n.AwaitOffers(free, 1)
}

func TestANewDropoffIsPlannedAgain(t *testing.T) {
	n := onSQLite(t)
	link := n.Courier("c", 100)
	ids := []string{n.placeReadyIn(20 * time.Minute).GetId(), n.placeReadyIn(20 * time.Minute).GetId()}
	n.Configure(&pb.Settings{Lookahead: &pb.LookaheadSettings{OfferLead: durationpb.New(time.Hour)}})
	bundle := n.AwaitOffers(link, 1)[0]
	moved := bundle.GetRoute()[2].GetOrderId()
	n.expect(n.rest("POST "+orders+"/"+moved+":changeDropoff", `{"dropoff":{"point":{"lat":39.8,"lng":116.4}}}`), 200)
	again := n.Await(link, func(s *pb.CourierState) bool {
		return len(s.GetOffers()) == 1 && s.GetOffers()[0].GetId() != bundle.GetId()
	}).GetOffers()[0]
	for _, stop := range again.GetRoute() {
		if stop.GetKind() == pb.StopKind_STOP_KIND_DROPOFF {
			if stop.GetOrderId() == moved {
				t.Errorf("of %v, the far one goes first: %v", ids, again.GetRoute())
			}
			break
		}
	}
}
