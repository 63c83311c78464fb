package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func TestTheBoardSendsEverythingAndThenOnlyChanges(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		link, id := n.Courier("c", 100), n.Place()
		n.Courier("far", 20_000)
		stream, err := n.Admin.Board.WatchBoard(n.Context(), &pb.WatchBoardRequest{City: city})
		n.Check(err)
		until := func(passes func(*pb.WatchBoardResponse) bool) *pb.WatchBoardResponse {
			for {
				message, err := stream.Recv()
				n.Check(err)
				if passes(message) {
					return message
				}
			}
		}
		first := until(func(*pb.WatchBoardResponse) bool { return true })
		if len(first.GetCouriers()) != 2 || len(first.GetOrders()) != 1 || first.GetFigures().GetWaitingOrders() != 1 {
			t.Errorf("it begins with %v", first)
		}
		until(func(m *pb.WatchBoardResponse) bool {
			return len(m.GetCouriers())+len(m.GetOrders()) == 0 && m.GetFigures().GetFreeCouriers() == 2
		})
		n.Check(link.Accept(n.Context(), n.AwaitOffers(link, 1)[0].GetId()))
		loaded := until(func(m *pb.WatchBoardResponse) bool { return len(m.GetCouriers()) > 0 }).GetCouriers()
		if len(loaded) != 1 || len(loaded[0].GetRoute()) != 2 {
			t.Errorf("after the accept it has %v", loaded)
		}
		n.Check(link.PickUp(n.Context(), id))
		n.Check(link.Depart(n.Context(), id))
		n.Check(link.Deliver(n.Context(), id))
		until(func(m *pb.WatchBoardResponse) bool { return len(m.GetRemovedOrderIds()) == 1 })
		n.Check(link.GoOffline(n.Context()))
		until(func(m *pb.WatchBoardResponse) bool { return len(m.GetRemovedCourierIds()) == 1 })
		until(func(m *pb.WatchBoardResponse) bool { return m.GetFigures().GetRecentOnTime() == 1 })
	})
}

func TestATrackingLinkShowsNoPhoneAndNoOtherCustomersStop(t *testing.T) {
	n := onSQLite(t)
	n.Configure(&pb.Settings{Vehicles: &pb.VehicleSettings{Motorcycle: &pb.VehicleSpeed{LimitKmh: new(1e6)}}})
	const phoneAsID = "13900139000"
	link := n.Courier(phoneAsID, 0)
	n.expect(n.rest("PATCH /v1/cities/"+city+"/couriers/"+phoneAsID, `{"displayName":""}`), http.StatusOK,
		"displayName", phoneAsID,
	)
	place := func(meters float64) string {
		request := testserver.NewOrder()
		request.Reference = "13800138000"
		request.Dropoff = &pb.Stop{
			Point:   testserver.North(meters),
			Address: "ring 13800138000",
			Contact: &pb.Contact{Phone: "13800138000"},
		}
		placed, err := n.Admin.Orders.CreateOrder(n.Context(), request)
		n.Check(err)
		assign := "POST " + orders + "/" + placed.GetOrder().GetId() + ":assign"
		n.expect(n.rest(assign, `{"courierId":"`+phoneAsID+`"}`), http.StatusOK)
		return placed.GetOrder().GetId()
	}
	first, lost, mine := place(1000), place(2000), place(3000)
	made, err := n.Admin.Tracking.CreateTrackingLink(n.Context(), &pb.CreateTrackingLinkRequest{City: city, Id: mine})
	n.Check(err)
	expectSeen := func(when string, meters float64, want bool) {
		t.Helper()
		at := testserver.North(meters)
		n.eventually(func() (any, bool) {
			link.Report(&pb.Fix{Point: at})
			known, err := n.Admin.Couriers.GetCourier(n.Context(), &pb.GetCourierRequest{City: city, Id: phoneAsID})
			n.Check(err)
			stored := known.GetCourier().GetPosition().GetPoint().GetLat()
			return stored, stored == at.GetLat()
		})
		withLink := client.WithToken(n.Context(), made.GetToken())
		got, err := n.Admin.Tracking.GetTracking(withLink, &pb.GetTrackingRequest{})
		n.Check(err)
		text := protojson.Format(got)
		showsPhone := strings.Contains(text, "13800138000") || strings.Contains(text, phoneAsID)
		if (got.GetTracking().GetCourierPosition() != nil) != want || showsPhone {
			t.Errorf("%s, the link shows %s", when, text)
		}
	}
	expectSeen("bound for the pickup that they share", 10, true)
	for _, id := range []string{first, lost, mine} {
		n.Check(link.PickUp(n.Context(), id))
		n.Check(link.Depart(n.Context(), id))
	}
	expectSeen("bound for the other's door", 500, false)
	n.Check(link.Deliver(n.Context(), first))
	n.Check(link.ReportLoss(n.Context(), lost, "dropped"))
	expectSeen("still at that door", 1050, false)
	expectSeen("on the way", 1500, true)
	n.Check(link.Deliver(n.Context(), mine))
	expectSeen("afterwards", 3000, false)

	read := func(signed string) reply { return n.rest("GET /v1/tracking", "", "Authorization", "Bearer "+signed) }
	n.expect(read(strings.Replace(made.GetToken(), "t_A", "t_B", 1)), http.StatusUnauthorized)
	briefRequest := &pb.CreateTrackingLinkRequest{City: city, Id: mine, Ttl: durationpb.New(time.Nanosecond)}
	brief, err := n.Admin.Tracking.CreateTrackingLink(n.Context(), briefRequest)
	n.Check(err)
	time.Sleep(time.Until(brief.GetExpireTime().AsTime()))
	n.expect(read(brief.GetToken()), http.StatusUnauthorized, "details.0.reason", "TOKEN_EXPIRED")
	n.expect(n.rest("POST "+orders+"/"+mine+":erase", "{}"), http.StatusOK)
	n.expect(read(made.GetToken()), http.StatusNotFound)
}

func TestARaisedTipIsShownAndPaid(t *testing.T) {
	n := onSQLite(t)
	link, id := n.Courier("c", 100), n.Place()
	offer := n.AwaitOffers(link, 1)[0]
	raise := func(amount string) reply {
		return n.rest("POST "+orders+"/"+id+":raiseTip", `{"tip":{"currency":"CNY","amount":"`+amount+`"}}`)
	}
	n.expect(raise("2.50"), http.StatusOK, "ladderTip.amount", "2.50")
	n.expect(raise("2.00"), http.StatusBadRequest)
	n.expect(raise("500"), http.StatusBadRequest)
	n.Await(link, func(s *pb.CourierState) bool { return s.GetOffers()[0].GetJobs()[0].GetTip().GetAmount() == "2.50" })
	n.Check(link.Accept(n.Context(), offer.GetId()))
	n.expect(raise("3.00"), http.StatusBadRequest, "details.0.reason", "ILLEGAL_TRANSITION")
	n.Check(link.PickUp(n.Context(), id))
	n.Check(link.Depart(n.Context(), id))
	n.Check(link.Deliver(n.Context(), id))
	n.expect(n.rest("GET /v1/cities/"+city+"/reports/couriers", ""), http.StatusOK, "couriers.0.tips.amount", "2.50")
	n.RequireCleanAudit()
}
