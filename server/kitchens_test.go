package server_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/client"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	noodles     = "/v1/cities/" + city + "/merchants/noodles"
	fromNoodles = `"merchantId":"noodles",` + trip
)

func (r reply) time(path string) time.Time {
	at, _ := time.Parse(time.RFC3339, r.at(path))
	return at
}

func (n node) placeFromNoodles(more string) reply {
	n.t.Helper()
	key := strconv.FormatInt(time.Now().UnixNano(), 10)
	return n.expect(n.rest("POST "+orders, "{"+fromNoodles+more+"}", "Idempotency-Key", key), 200)
}

func readyAt(at time.Time) string { return fmt.Sprintf(`,"readyTime":%q`, at.Format(time.RFC3339Nano)) }

// deliverLate has a courier stand at the counter until well after the ready time.
func (n node) deliverLate(link *client.Link) {
	n.t.Helper()
	const cooking, late = 1500 * time.Millisecond, 2 * time.Second
	placed := n.placeFromNoodles(readyAt(time.Now().Add(cooking)))
	id, ctx := placed.at("id"), n.Context()
	n.Check(link.Accept(ctx, n.AwaitOffers(link, 1)[0].GetId()))
	n.Check(link.Arrive(ctx, id))
	time.Sleep(max(0, time.Until(placed.time("readyTime"))) + late)
	n.Check(link.PickUp(ctx, id))
	n.Check(link.Depart(ctx, id))
	n.Check(link.Deliver(ctx, id))
}

func TestALateKitchenIsLearnedReportedAndEstimated(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		// The city's minute is a second.
		n.Configure(&pb.Settings{
			Lookahead:     &pb.LookaheadSettings{Horizon: durationpb.New(30 * time.Second)},
			PickupService: durationpb.New(time.Second / 2),
		})
		n.expect(n.rest("POST /v1/cities/"+city+"/merchants", `{"id":"noodles","displayName":"Noodles"}`), 200)
		link := n.Courier("c", 0)
		// Tomorrow is asked for too, in case midnight passes.
		zone, _ := time.LoadLocation(n.rest("GET /v1/cities/"+city, "").at("timeZone"))
		today := time.Now().In(zone)
		tomorrow := today.AddDate(0, 0, 1)
		period := "?startDate=" + today.Format(time.DateOnly) + "&endDate=" + tomorrow.Format(time.DateOnly)
		kitchens := "GET /v1/cities/" + city + "/reports/kitchens" + period
		estimates := "GET /v1/cities/" + city + "/reports/estimates" + period

		// A pickup that has had only one order may be somebody's home.
		n.deliverLate(link)
		n.awaitReply(estimates, "estimates.0.orders", "1")
		n.expect(n.rest(kitchens, ""), 200, "kitchens", "[]")
		n.deliverLate(link)
		n.deliverLate(link)
		link.Close()
		n.awaitReply(kitchens, "kitchens.0.orders", "2")
		n.Stop()
		n.Start()
		row := n.expect(n.rest(kitchens, ""), 200, "kitchens.0.displayName", "Noodles")
		waited, _ := strconv.ParseFloat(row.at("kitchens.0.waitSecondsMean"), 64)
		late, _ := strconv.ParseFloat(row.at("kitchens.0.lateSeconds"), 64)
		if waited < 1.5 || late < 0.3 {
			t.Errorf("couriers waited two seconds, and the report says %s", row.body)
		}
		hours := n.expect(n.rest(estimates, ""), 200)
		// The courier was at the door at once, so all came long before their estimates.
		if hours.at("estimates.0.inTimeShare") != "1" || hours.at("estimates.0.lateSecondsMean")[0] != '-' {
			t.Errorf("got %s", hours.body)
		}

		if plain := n.placeFromNoodles(""); !plain.time("readyTime").Equal(plain.time("createTime")) {
			t.Errorf("an estimate that nobody asked for: %s", plain.body)
		}
		n.expect(n.rest("PATCH "+noodles, `{"estimatesReadyTimes":true}`), 200, "estimatesReadyTimes", "true")
		if asked := n.placeFromNoodles(""); !asked.time("readyTime").After(asked.time("createTime")) {
			t.Errorf("no estimate: %s", asked.body)
		}
		own := time.Now().Add(time.Hour).Truncate(time.Second)
		if given := n.placeFromNoodles(readyAt(own)); !given.time("readyTime").Equal(own) {
			t.Errorf("their own time is replaced: %s", given.body)
		}
	})
}

func TestQuotesOrdersAndTrackingGiveARange(t *testing.T) {
	n := onSQLite(t)
	placed := n.placeFromNoodles("")
	link := bearer(n.expect(n.rest("POST "+orders+"/"+placed.at("id")+":createTrackingLink", ""), 200).at("token"))
	for _, got := range []reply{placed, n.rest("POST "+quotes, "{"+trip+"}"), n.rest("GET /v1/tracking", "", link...)} {
		earliest, latest := got.time("estimatedDropoffRange.earliestTime"), got.time("estimatedDropoffRange.latestTime")
		if likely := got.time("estimatedDropoffTime"); !earliest.Before(likely) || !latest.After(likely) {
			t.Errorf("got %s", got.body)
		}
	}
	n.expect(n.rest("POST "+orders+"/"+placed.at("id")+":cancel", "{}"), 200, "estimatedDropoffRange", "<nil>")
}

func TestAReadyTimeThatIsFarOffNeedsAPersonUnlessSomethingBearsItOut(t *testing.T) {
	n := onSQLite(t)
	tonight := time.Now().Add(8 * time.Hour)
	n.expect(n.placeFromNoodles(readyAt(tonight)), 200, "attention.0", "ATTENTION_READY_FAR_OFF")
	promised := fmt.Sprintf(`,"promisedTime":%q`, tonight.Add(time.Hour).Format(time.RFC3339))
	n.expect(n.placeFromNoodles(readyAt(tonight)+promised), 200, "attention", "[]")
	n.Configure(&pb.Settings{ReadyWithin: durationpb.New(48 * time.Hour)})
	n.expect(n.placeFromNoodles(readyAt(tonight)), 200, "attention", "[]")
}
