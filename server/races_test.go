package server_test

import (
	"fmt"
	"maps"
	"testing"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

var longEnough = durationpb.New(2 * testserver.Patience)

func TestFiftyCouriersAcceptOneOrder(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		n.Configure(&pb.Settings{
			Planner:      byScore,
			OfferFanout:  new(int32(50)),
			OfferTimeout: longEnough,
			FixFreshFor:  longEnough,
		})
		links, offers := make([]*client.Link, 50), make([]string, 50)
		for i := range links {
			links[i] = n.Courier(fmt.Sprint("c", i), float64(10*i))
		}
		n.Place()
		for i, link := range links {
			offers[i] = n.AwaitOffers(link, 1)[0].GetId()
		}
		got := race(50, func(i int) string { return outcome(links[i].Accept(n.Context(), offers[i])) })
		jobs := 0
		for _, link := range links {
			n.AwaitOffers(link, 0)
			jobs += len(link.State().GetJobs())
		}
		if !maps.Equal(got, map[string]int{"OK": 1, "ORDER_TAKEN": 49}) || jobs != 1 {
			t.Errorf("got %v, and %d jobs", got, jobs)
		}
		n.RequireCleanAudit()
	})
}

func TestOneCourierAcceptsTenOrdersAtOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		n.Configure(&pb.Settings{Planner: byScore, OfferTimeout: longEnough})
		link := n.Courier("greedy", 0)
		for range 10 {
			n.Place()
		}
		offers := n.AwaitOffers(link, 10)
		got := race(10, func(i int) string { return outcome(link.Accept(n.Context(), offers[i].GetId())) })
		n.AwaitOffers(link, 0)
		state := link.State()
		answers := map[string]int{"OK": 3, "COURIER_FULL": 7}
		if !maps.Equal(got, answers) || len(state.GetJobs()) != 3 || len(state.GetRoute()) != 6 {
			t.Errorf("got %v, and the state %v", got, state)
		}
		n.RequireCleanAudit()
	})
}

// A stream runs its commands in turn. Assignments come in on calls of their own.
func TestTenAssignmentsToOneCourierAtOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		n.Register("c")
		orders := make([]string, 10)
		for i := range orders {
			orders[i] = n.Place()
		}
		got := race(10, func(i int) string {
			request := &pb.AssignOrderRequest{City: city, Id: orders[i], CourierId: "c"}
			_, err := n.Admin.Dispatch.AssignOrder(t.Context(), request)
			return outcome(err)
		})
		if !maps.Equal(got, map[string]int{"OK": 3, "COURIER_FULL": 7}) {
			t.Errorf("got %v", got)
		}
		n.RequireCleanAudit()
	})
}

func TestAcceptRacesCancel(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		link := n.Courier("c", 0)
		for range 25 {
			id := n.Place()
			offer := n.AwaitOffers(link, 1)[0].GetId()
			got := race(2, func(i int) string {
				if i == 0 {
					return "accept " + outcome(link.Accept(n.Context(), offer))
				}
				_, err := n.Admin.Orders.CancelOrder(t.Context(), &pb.CancelOrderRequest{City: city, Id: id})
				return "cancel " + outcome(err)
			})
			cancelled := n.AwaitOrder(id, func(o *pb.Order) bool {
				return o.GetState() == pb.OrderState_ORDER_STATE_CANCELLED
			})
			accept := "accept ORDER_CANCELLED"
			if cancelled.GetCourier() != nil {
				accept = "accept OK"
			}
			if !maps.Equal(got, map[string]int{accept: 1, "cancel OK": 1}) {
				t.Fatalf("got %v for the order %v", got, cancelled)
			}
			n.Await(link, func(state *pb.CourierState) bool {
				return len(state.GetOffers())+len(state.GetJobs())+len(state.GetRoute()) == 0
			})
		}
		n.RequireCleanAudit()
	})
}

func TestFortySevenRequestsWithOneKeyMakeOneOrder(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		request := testserver.NewOrder()
		got := race(47, func(int) string {
			placed, err := n.Admin.Orders.CreateOrder(t.Context(), request)
			return placed.GetOrder().GetId() + outcome(err)
		})
		listed := n.expect(n.rest("GET /v1/cities/beijing/orders", ""), 200, "orders.#", "1")
		if got[listed.at("orders.0.id")+"OK"] != 47 {
			t.Errorf("got %v", got)
		}
		n.RequireCleanAudit()
	})
}
