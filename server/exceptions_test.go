package server_test

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/access"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (n node) as(role access.Role, subject string) []string {
	return []string{"Authorization", "Bearer " + n.Token(role, subject, city)}
}

func TestACourierWorksOverRESTAlone(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		const work = "/v1/cities/beijing/work"
		n.Register("c")
		me := n.as(access.Courier, "c")
		run := func(body string, args ...any) reply {
			return n.rest("POST "+work+":runCommand", fmt.Sprintf(body, args...), me...)
		}
		response, err := http.DefaultClient.Do(n.request("GET "+work+":watch", "", me...))
		n.Check(err)
		defer func() { _ = response.Body.Close() }()
		fixes := `{"fixes":[{"point":{"lat":0,"lng":0}},{"point":{"lat":39.9,"lng":116.4}}]}`
		n.expect(n.rest("POST "+work+":reportFixes", fixes, me...), 200,
			"ignored.reason", "INVALID_ARGUMENT",
		)
		n.expect(run(`{"id":"1","goOnline":{}}`), 200, "availability", "AVAILABILITY_ONLINE")
		id := n.Place()
		var state reply
		for lines := bufio.NewScanner(response.Body); state.at("result.state.offers.#") != "1" && lines.Scan(); {
			state = reply{200, lines.Text()}
		}
		n.expect(state, 200,
			"result.state.offers.0.jobs.0.pay.amount", "7.00",
			"result.state.offers.0.jobs.0.distanceMeters", "1401",
		)
		for range 3 {
			n.expect(run(`{"id":"2","accept":{"offerId":%q}}`, state.at("result.state.offers.0.id")), 200,
				"jobs.0.orderId", id,
			)
			n.expect(run(`{"id":"3","deliver":{"orderId":%q}}`, id), 400, "details.0.reason", "ILLEGAL_TRANSITION")
		}
		n.expect(run(`{"id":"4","pickUp":{"orderId":%q}}`, id), 200)
		n.expect(run(`{"id":"5","depart":{"orderId":%q}}`, id), 200)
		n.expect(run(`{"id":"6","failAttempt":{"orderId":%q,"reason":"没人"}}`, id), 200, "jobs.0.failedAttempts", "1")
		n.expect(run(`{"id":"7","startReturn":{"orderId":%q,"reason":"拒收"}}`, id), 200,
			"route.0.kind", "STOP_KIND_RETURN",
		)
		claimed := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
		n.expect(run(`{"id":"8","finishReturn":{"orderId":%q},"time":%q}`, id, claimed), 200, "jobs.#", "0")
		n.expect(n.rest("GET "+orders+"/"+id, ""), 200,
			"state", "ORDER_STATE_RETURNED",
			"failureReason", "拒收",
			"claimedFinishTime", claimed,
			"attention.#", "0",
		)
		n.expect(run(`{"id":"9","takeBreak":{}}`), 200)
		n.expect(n.rest("GET "+work, "", me...), 200, "availability", "AVAILABILITY_BREAK")
		n.RequireCleanAudit()
	})
}

func TestAHandoverAndTheCommandThatCameTooLate(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		first, second, id, ctx := n.Courier("first", 0), n.Courier("second", 9000), n.Place(), n.Context()
		n.Check(first.Accept(ctx, n.AwaitOffers(first, 1)[0].GetId()))
		n.Check(first.PickUp(ctx, id))
		n.Check(first.Transfer(ctx, id, "second", "flat tyre"))
		offer := n.AwaitOffers(second, 1)[0]
		holder := offer.GetJobs()[0].GetHandover().GetContact().GetName()
		if !offer.GetTransfer() || holder != "骑手 first" || first.State().GetJobs()[0].GetTransferTo() != "second" {
			t.Errorf("the offer %v, and the job %v", offer, first.State().GetJobs())
		}
		n.Check(second.Accept(ctx, offer.GetId()))
		n.Await(first, func(state *pb.CourierState) bool { return len(state.GetJobs()) == 0 })
		expectReason(t, "the first courier", first.Depart(ctx, id), "JOB_REASSIGNED")
		n.Check(errors.Join(second.Depart(ctx, id), second.Deliver(ctx, id)))

		order := orders + "/" + id
		n.expect(n.rest("GET "+orders+"?needsAttention=true", ""), 200,
			"orders.0.attention.0", "ATTENTION_LATE_COMMAND",
			"orders.0.courier.id", "second",
		)
		for range 2 {
			n.expect(n.rest("POST "+order+":dismissAttention", `{"reason":"rang them"}`), 200, "attention.#", "0")
		}
		for range 2 {
			n.expect(n.rest("POST "+order+":rate", `{"stars":2}`), 200, "stars", "2")
		}
		n.expect(n.rest("POST "+order+":rate", `{"stars":5}`), 409)
		n.expect(n.rest("GET /v1/cities/beijing/couriers/second", ""), 200, "rating", "4.5", "ratingCount", "1")
		n.RequireCleanAudit()
	})
}

func TestAJobLostInSilenceIsGoneWhenThePhoneComesBack(t *testing.T) {
	n := onSQLite(t)
	n.Configure(&pb.Settings{SilentAfter: durationpb.New(time.Second), FixFreshFor: brief})
	signed, id := n.Register("c"), n.Place()
	n.expect(n.rest("POST "+orders+"/"+id+":assign", `{"courierId":"c"}`), 200)
	n.AwaitOrder(id, func(o *pb.Order) bool { return o.GetAttempt() == 2 && o.GetCourier() == nil })
	first, err := n.connect(signed).Recv()
	if err != nil || first.GetState() == nil || len(first.GetState().GetJobs()) != 0 {
		t.Errorf("got %v, %v", first, err)
	}
}

func TestAnAssignmentThatIsNotAcknowledgedGoesToTheNextCourier(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		assigning := []*pb.Rung{{Mode: pb.DispatchMode_DISPATCH_MODE_ASSIGN, RadiusMeters: 2000}}
		n.Configure(&pb.Settings{Planner: byScore, AcknowledgeTimeout: brief, Ladder: assigning})
		n.Courier("asleep", 0)
		id := n.Place()
		// It is released at version 3, then assigned, taken back, and searched for in vain.
		n.AwaitOrder(id, func(o *pb.Order) bool { return o.GetVersion() == 6 })
		n.Configure(&pb.Settings{AcknowledgeTimeout: longEnough})
		awake := n.Courier("awake", 500)
		n.Await(awake, func(state *pb.CourierState) bool {
			return len(state.GetJobs()) == 1 && state.GetJobs()[0].GetAcknowledgeDeadline() != nil
		})
		n.Check(awake.Acknowledge(n.Context(), id))
		if job := awake.State().GetJobs()[0]; job.GetAcknowledgeDeadline() != nil || job.GetPickupDeadline() == nil {
			t.Errorf("the job: %v", job)
		}
		n.expect(n.rest("GET "+orders+"/"+id+":explain?courierId=asleep", ""), 200,
			"courier.exclusion", "EXCLUSION_HAD_IT",
			"searches.0.trigger", "SEARCH_TRIGGER_RELEASED",
			"searches.0.mode", "DISPATCH_MODE_ASSIGN",
			"searches.0.settingsVersion", "2",
			"searches.0.candidates.0.distanceScore", "5",
			"searches.1.exclusions.0.count", "1",
			"searches.2.trigger", "SEARCH_TRIGGER_COURIER_FOUND",
			"searches.2.candidates.0.courierId", "awake",
		)
		n.RequireCleanAudit()
	})
}

func TestDispatchersActsConflictRepeatAndComeInBulk(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		n.Register("a")
		n.Register("b")
		one, two, three := n.Place(), n.Place(), n.Place()
		desk, colleague := n.as(access.Dispatcher, "desk"), n.as(access.Dispatcher, "colleague")
		seen := n.rest("POST "+orders+"/"+one+":assign", `{"courierId":"a"}`, desk...).at("version")
		unassign := `{"reason":"wrong one","expectedVersion":` + seen + `}`
		n.expect(n.rest("POST "+orders+"/"+one+":unassign", `{}`, desk...), 400,
			"details.1.fieldViolations.0.field", "reason",
		)
		n.expect(n.rest("POST "+orders+"/"+one+":unassign", unassign, desk...), 200)
		n.expect(n.rest("POST "+orders+"/"+one+":unassign", unassign, colleague...), 409,
			"details.0.reason", "VERSION_CONFLICT",
		)
		// The same act without a version is meant anew, and a late repeat of one with it is not.
		n.expect(n.rest("POST "+orders+"/"+one+":assign", `{"courierId":"a"}`, desk...), 200, "courier.id", "a")
		n.expect(n.rest("POST "+orders+"/"+one+":unassign", unassign, desk...), 200, "courier.id", "a")

		n.expect(n.rest("POST "+orders+":batchUpdate", fmt.Sprintf(`{"updates":[
			{"reassign":{"id":%q,"courierId":"b","reason":"nearer"}},
				{"unassign":{"id":%[2]q,"reason":"x"}}, {"cancel":{"id":"nonsense"}},
			{"assign":{"id":%[2]q}}, {}, {"cancel":{"id":%[2]q,"city":"shanghai"}},
				{"cancel":{"id":%[3]q,"reason":"rain"}}]}`, one, two, three), desk...), 200,
			"results.0.order.courier.id", "b",
			"results.1.refusal.reason", "ILLEGAL_TRANSITION",
			"results.2.refusal.reason", "NOT_FOUND",
			"results.3.refusal.message", "assign.courier_id: value is required",
			"results.4.refusal.reason", "INVALID_ARGUMENT",
			"results.5.refusal.reason", "INVALID_ARGUMENT",
			"results.6.order.state", "ORDER_STATE_CANCELLED",
		)
		toCancelled := `{"state":"ORDER_STATE_CANCELLED","reason":"x"}`
		n.expect(n.rest("POST "+orders+"/"+one+":advance", toCancelled, desk...), 400)
		toPickedUp := `{"state":"ORDER_STATE_PICKED_UP","reason":"by phone"}`
		n.expect(n.rest("POST "+orders+"/"+one+":advance", toPickedUp, desk...), 200)
		n.RequireCleanAudit()
	})
}

func TestAScheduledOrderWaitsForItsMerchantAndThenItsTime(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		n.Configure(&pb.Settings{ScheduleLead: brief})
		n.rest("POST /v1/cities/beijing/merchants", `{"id":"shop","confirmsOrders":true}`)
		shop := append(n.as(access.Merchant, "shop"), "Idempotency-Key", "1")
		n.expect(n.rest("POST "+orders, `{`+trip+`}`, shop...), 200,
			"state", "ORDER_STATE_PENDING_ASSIGN",
			"courierPay", "<nil>",
		)

		const scheduled = `{"merchantId":"shop","windowStartTime":%q,%s,"dropoff":{"point":{"lat":39.9,"lng":116.4}}}`
		body := fmt.Sprintf(scheduled,
			time.Now().Add(2*time.Second).Format(time.RFC3339Nano), pickup)
		id := n.expect(n.rest("POST "+orders, body, "Idempotency-Key", "1"), 200,
			"state", "ORDER_STATE_PAID",
			"stage", "DISPATCH_STAGE_CONFIRMATION",
		).at("id")
		n.expect(n.rest("POST "+orders+"/"+id+":confirm", "", n.as(access.Merchant, "other")...), 404)
		n.expect(n.rest("POST "+orders+"/"+id+":confirm", "", shop...), 200)
		n.Stop()
		n.Start()
		n.AwaitOrder(id, func(o *pb.Order) bool { return o.GetState() == pb.OrderState_ORDER_STATE_PENDING_ASSIGN })
		n.expect(n.rest("POST "+orders+"/"+id+":confirm", "", shop...), 200, "attempt", "1")
		n.RequireCleanAudit()
	})
}

func TestOffersShowTheTipOfTheRungThatTheOrderIsOn(t *testing.T) {
	n := onSQLite(t)
	ladder := []*pb.Rung{{RadiusMeters: 2000, Duration: brief}, {RadiusMeters: 2000, TipPercent: 50}}
	n.Configure(&pb.Settings{OfferTimeout: longEnough, Ladder: ladder})
	link := n.Courier("c", 0)
	n.Place()
	n.Await(link, func(state *pb.CourierState) bool {
		return len(state.GetOffers()) == 1 && state.GetOffers()[0].GetJobs()[0].GetPay().GetAmount() == "10.50"
	})
}
