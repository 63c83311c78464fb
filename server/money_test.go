package server_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	quotes  = "/v1/cities/beijing/quotes"
	tariffs = "/v1/cities/beijing/tariffs"
	rates   = "/v1/cities/beijing/exchangeRates"
	reports = "GET /v1/cities/beijing/reports/"
)

// lately asks a report for the last two days, so that a test may run across midnight.
func lately() string {
	now := time.Now().In(time.FixedZone("Beijing", 8*3600))
	return "?startDate=" + now.AddDate(0, 0, -1).Format(time.DateOnly) + "&endDate=" + now.Format(time.DateOnly)
}

func (n node) order(fields string, headers ...string) reply {
	key := []string{"Idempotency-Key", testserver.NewOrder().GetIdempotencyKey()}
	return n.rest("POST "+orders, `{`+fields+`}`, append(key, headers...)...)
}

func (n node) pay(id, eventID, kind, amount, currency string) reply {
	format := `{"eventId":%q,"kind":"PAYMENT_KIND_%s","amount":{"currency":%q,"amount":%q}}`
	body := fmt.Sprintf(format, eventID, kind, currency, amount)
	return n.rest("POST "+orders+"/"+id+":recordPayment", body, n.as(access.Payments, "provider")...)
}

func TestAQuoteKeepsItsPriceWhileTariffsChange(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		clock := func(hours time.Duration) string { return time.Now().UTC().Add(hours * time.Hour).Format("15:04") }
		tariff := fmt.Sprintf(`{"baseFare":"8","weatherFactor":"1.5",
			"timeFactors":[{"name":"Beijing's hour","startTime":%q,"endTime":%q,"factor":"1.25"}]}`, clock(7), clock(9))
		for range 2 {
			n.expect(n.rest("POST "+tariffs, tariff), 200,
				"version", "3",
				"kind", "TARIFF_KIND_FARE",
				"actorId", "admin",
			)
		}
		n.expect(n.rest("POST "+tariffs, `{"baseFare":"8","distanceTiers":[{"fromMeters":1,"perKm":"1"}]}`), 400,
			"details.1.fieldViolations.0.field", "tariff.distance_tiers[0].from_meters")
		n.expect(n.rest("PATCH "+settings, `{"badWeather":true}`, n.as(access.Dispatcher, "desk")...), 200)
		const body = trip + `,"weightGrams":500,"tip":{"currency":"CNY","amount":"2"}`
		quote := n.expect(n.rest("POST "+quotes, `{"reference":"r",`+body+`}`), 200,
			"price.amount", "17.00",
			"priceLines.#", "4",
			"priceLines.2.amount.amount", "5.00",
		)
		if quote.at("estimatedDropoffTime") <= quote.at("estimatedPickupTime") {
			n.t.Errorf("the times: %s", quote.body)
		}
		n.expect(n.rest("POST "+quotes, `{"readyTime":"2100-01-01T`+clock(5)+`:00Z",`+trip+`}`), 200,
			"price.amount", "8.00",
		)

		n.rest("PATCH "+settings, `{"badWeather":false}`)
		n.expect(n.rest("POST "+tariffs, `{"baseFare":"30"}`), 200, "version", "4")
		n.expect(n.rest("POST "+tariffs, `{"kind":"TARIFF_KIND_PAY","baseFare":"20"}`), 200, "version", "5")
		quoted := func(id, fields string) reply { return n.order(fmt.Sprintf(`"quoteId":%q,%s`, id, fields)) }
		id := quote.at("id")
		n.expect(quoted(id, body), 200, "price.amount", "17.00", "tariffVersion", "3", "courierPay.amount", "7.00")
		n.expect(n.order(body), 200, "price.amount", "32.00", "courierPay.amount", "20.00")
		for field, altered := range map[string]reply{
			"weight_grams":  quoted(id, strings.Replace(body, "500", "50000", 1)),
			"dropoff.point": quoted(id, strings.Replace(body, "39.91", "39.99", 1)),
			"tip":           quoted(id, trip+`,"weightGrams":500`),
			"ready_time":    quoted(id, body+`,"readyTime":"2100-01-01T00:00:00Z"`),
			"vehicle":       quoted(id, body+`,"vehicle":"VEHICLE_CAR"`), "quote_id": quoted(id[:40]+id[44:], body),
		} {
			n.expect(altered, 400, "details.0.reason", "QUOTE_MISMATCH", "details.1.fieldViolations.0.field", field)
		}

		n.expect(n.rest("POST "+tariffs+"/1:end", ""), 400)
		n.expect(n.rest("POST "+tariffs+"/4:end", ""), 200, "endedBy", "admin")
		n.expect(n.rest("POST "+quotes, `{`+trip+`}`), 200, "price.amount", "10.00", "tariffVersion", "3")
		page := n.expect(n.rest("GET "+tariffs+"?pageSize=4", ""), 200,
			"tariffs.0.version", "5",
			"tariffs.2.timeFactors.0.factor", "1.25",
		)
		n.expect(n.rest("GET "+tariffs+"?pageToken="+page.at("nextPageToken"), ""), 200, "tariffs.#", "1")
		n.RequireCleanAudit()
	})
}

func TestAQuoteTakesEveryFieldOfAnOrder(t *testing.T) {
	ofOrder := (&pb.CreateOrderRequest{}).ProtoReflect().Descriptor().Fields()
	ofQuote := (&pb.CreateQuoteRequest{}).ProtoReflect().Descriptor().Fields()
	for i := range ofOrder.Len() {
		name := ofOrder.Get(i).Name()
		if ofQuote.ByName(name) == nil && name != "idempotency_key" && name != "quote_id" {
			t.Errorf("a quote lacks %s", name)
		}
	}
}

func TestAnOrderForACarHasItsTariffAndGoesToACar(t *testing.T) {
	n := onSQLite(t)
	n.rest("POST "+tariffs, `{"vehicle":"VEHICLE_CAR","kind":"TARIFF_KIND_PAY","baseFare":"25"}`)
	n.Courier("near", 100)
	far := n.Courier("far", 900)
	n.expect(n.rest("PATCH /v1/cities/beijing/couriers/far", `{"vehicle":"VEHICLE_CAR"}`), 200)
	id := n.order(trip + `,"vehicle":"VEHICLE_CAR","tip":{"currency":"CNY","amount":"3"}`).at("id")
	job := n.AwaitOffers(far, 1)[0].GetJobs()[0]
	if job.GetPay().GetAmount() != "28.00" || job.GetTip().GetAmount() != "3.00" {
		t.Errorf("the offer: %v", job)
	}
	n.expect(n.rest("GET "+orders+"/"+id+":explain", ""), 200,
		"searches.0.excluded.0.courierId", "near",
		"searches.0.excluded.0.exclusion", "EXCLUSION_OTHER_VEHICLE",
	)
}

func TestALockedRateOutlastsTheMarket(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		const inYen = trip + `,"customerId":"li","paymentCurrency":"JPY"`
		rate := func(value string, age time.Duration) reply {
			effective := time.Now().Truncate(time.Minute).Add(-age).Format(time.RFC3339)
			body := fmt.Sprintf(`{"currency":"JPY","units":100,"rate":%q,"effectiveTime":%q}`, value, effective)
			return n.rest("POST "+rates, body)
		}
		n.rest("POST "+tariffs, `{"baseFare":"5"}`)
		n.expect(rate("9", -time.Hour), 200)
		n.expect(n.order(inYen), 400, "details.0.reason", "NO_EXCHANGE_RATE")
		n.expect(n.order(trip+`,"paymentCurrency":"JPY"`), 400, "details.1.fieldViolations.0.field", "payment_currency")
		n.expect(rate("4", 48*time.Hour), 200)
		n.expect(n.order(inYen), 200, "paymentPrice.amount", "125", "exchangeRate.stale", "true")
		n.expect(n.rest(reports+"mismatches", ""), 200,
			"mismatches.#", "1",
			"mismatches.0.kind", "MISMATCH_KIND_STALE_RATE",
		)

		n.expect(rate("5.00", time.Hour), 200)
		quote := n.expect(n.rest("POST "+quotes, `{`+inYen+`}`), 200,
			"paymentPrice.amount", "100",
			"exchangeRate.stale", "false",
		)
		const market = `{"currency":"JPY","rate":"0.0485","effectiveTime":"%s"}`
		now := time.Now().Format(time.RFC3339)
		for _, code := range []int{200, 200, 409} {
			digits := map[int]string{200: "0485", 409: "05"}[code]
			n.expect(n.rest("POST "+rates, strings.Replace(fmt.Sprintf(market, now), "0485", digits, 1)), code)
		}
		n.expect(n.rest("GET "+rates+"?currency=JPY", ""), 200,
			"exchangeRates.#", "4",
			"exchangeRates.0.rate", "0.0485",
		)
		id := n.expect(n.order(inYen+`,"quoteId":"`+quote.at("id")+`"`), 200, "payment.due.amount", "100").at("id")
		n.expect(n.pay(id, "e0", "CAPTURED", "100.5", "JPY"), 400, "details.1.fieldViolations.0.field", "amount.amount")
		n.expect(n.pay(id, "net", "SETTLED", "97", "JPY"), 200, "payment.mismatches.#", "1")
		void := func(eventID string) reply {
			return n.rest("POST "+orders+"/"+id+":voidPaymentEvent", `{"reason":"net of fees","eventId":"`+eventID+`"}`)
		}
		n.expect(void("net"), 200, "payment.mismatches.#", "0", "payment.events.0.void", "true", "attention.#", "0")
		n.expect(n.pay(id, "e2", "SETTLED", "100", "JPY"), 200, "state", "ORDER_STATE_PENDING_ASSIGN")
		n.expect(void("e2"), 400, "details.0.reason", "ILLEGAL_TRANSITION")
		n.expect(n.pay(id, "e1", "CAPTURED", "100", "JPY"), 200,
			"price.amount", "5.00",
			"exchangeRate.rate", "5.00",
			"payment.status", "PAYMENT_STATUS_SETTLED",
			"payment.exchangeLoss.amount", "0.15",
		)
		n.expect(n.rest(reports+"accounts"+lately()+"&total=true", ""), 200,
			"accounts.2.change.amount", "4.85",
			"accounts.4.account", "LEDGER_ACCOUNT_EXCHANGE",
			"accounts.4.change.amount", "0.15",
		)
		n.expect(n.rest("POST "+orders+"/"+id+":cancel", "", n.as(access.Customer, "li")...), 200,
			"payment.refundDue.amount", "100",
			"payment.exchangeLoss", "<nil>",
		)
		n.expect(n.rest(reports+"mismatches", "", n.as(access.Payments, "provider")...), 200,
			"mismatches.1.kind", "MISMATCH_KIND_REFUND_DUE",
		)
		n.expect(n.pay(id, "e3", "REFUNDED", "100", "JPY"), 200, "payment.status", "PAYMENT_STATUS_REFUNDED")
		n.expect(n.rest(reports+"mismatches", ""), 200, "mismatches.#", "1")
		n.RequireCleanAudit()
	})
}

func TestAMerchantsStatementAndACouriersEarnings(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		shop, link := n.as(access.Merchant, "shop"), n.Courier("c", 100)
		const reference = `=HYPERLINK("x") 饺子`
		id := n.order(fmt.Sprintf(`"reference":%q,%s`, reference, trip), shop...).at("id")
		n.Check(link.Accept(n.Context(), n.AwaitOffers(link, 1)[0].GetId()))
		n.rest("POST "+tariffs, `{"baseFare":"99"}`)
		for range 2 {
			farther := `{"dropoff":{"point":{"lat":39.94,"lng":116.4}}}`
			n.expect(n.rest("POST "+orders+"/"+id+":changeDropoff", farther, shop...), 200,
				"price.amount", "14.00",
				"repricings.#", "1",
				"repricings.0.difference.amount", "4.00",
				"payLines.#", "0",
			)
		}
		n.Await(link, func(state *pb.CourierState) bool { return state.GetJobs()[0].GetPay().GetAmount() == "9.00" })
		n.expect(n.rest("POST "+orders+"/"+id+":cancel", `{"onBehalfOf":"CANCELLER_OPERATOR"}`, shop...), 403)
		n.expect(n.rest("POST "+orders+"/"+id+":cancel", `{"onBehalfOf":"CANCELLER_MERCHANT"}`), 200,
			"cancellationFee.amount", "7.00",
			"total.amount", "7.00",
		)
		correct := func(key, amount, more string) reply {
			body := `{"reason":"抱歉","amount":{"currency":"CNY","amount":"` + amount + `"}` + more + `}`
			return n.rest("POST "+orders+"/"+id+":correct", body, "Idempotency-Key", key)
		}
		for range 2 {
			n.expect(correct("k", "-2.5", ""), 200, "total.amount", "4.50")
		}
		n.expect(correct("k", "-1", ""), 409)
		n.expect(correct("", "-1", ""), 400, "details.1.fieldViolations.0.field", "idempotency_key")
		n.expect(correct("k2", "-5", ""), 400, "details.1.fieldViolations.0.field", "amount")
		n.expect(correct("k2", "1", `,"courierId":"c"`), 200)
		n.order(trip, n.as(access.Merchant, "other")...)

		total := lately() + "&total=true"
		n.expect(n.rest(reports+"merchants"+total, "", shop...), 200,
			"merchants.#", "1",
			"merchants.0.orders", "1",
			"merchants.0.fares.amount", "14.00",
			"merchants.0.reversals.amount", "-14.00",
			"merchants.0.fees.amount", "7.00",
			"merchants.0.total.amount", "4.50",
		)
		n.expect(n.rest(reports+"couriers"+total, "", n.as(access.Courier, "c")...), 200,
			"couriers.0.displayName", "骑手 c",
			"couriers.0.accepted", "1",
			"couriers.0.delivered", "0",
			"couriers.0.earned.amount", "5.50",
		)
		n.expect(n.rest(reports+"days"+total, ""), 200,
			"days.0.orders", "2",
			"days.0.byOffer", "1",
			"days.0.successRate", "0.5",
			"timeZone", "Asia/Shanghai",
		)
		n.expect(n.rest(reports+"ledger"+lately()+"&courierId=c", ""), 200,
			"ledger.#", "2",
			"ledger.0.amount.amount", "-4.50",
		)
		n.expect(n.rest(reports+"statement"+lately(), "", shop...), 200,
			"statement.#", "5",
			"statement.0.reference", reference,
		)
		for format, want := range map[string]string{"csv": "-2.50", "csv-semicolon": "-2,50"} {
			file := n.rest(reports+"statement"+lately()+"&format="+format, "", shop...)
			text, marked := strings.CutPrefix(file.body, "\ufeff")
			reader := csv.NewReader(strings.NewReader(text))
			reader.Comma = map[string]rune{"csv": ',', "csv-semicolon": ';'}[format]
			rows, err := reader.ReadAll()
			lastRow := []string{"'" + reference, "CORRECTION", "CNY", want}
			if err != nil || !marked || len(rows) != 6 || rows[0][5] != "amount" ||
				fmt.Sprint(rows[5][2:6]) != fmt.Sprint(lastRow) {
				t.Errorf("%s: %q, %v", format, text, err)
			}
		}
		refused := map[string]int{
			"statement?merchantId=other": 403, "ledger": 403, "couriers": 403,
			"nothing": 400, "statement?month=12": 400, "statement?total=true": 400,
		}
		for route, code := range refused {
			n.expect(n.rest(reports+route, "", shop...), code)
		}
		names := []string{"days", "couriers", "merchants", "accounts", "ledger", "mismatches", "repeats", "lookAlikes"}
		for _, name := range names {
			got := n.rest(reports+name+lately(), "", "Accept", "text/csv")
			if got.code != 200 || !strings.HasPrefix(got.body, "\ufeff") {
				t.Errorf("%s: %+v", name, got)
			}
		}
		n.RequireCleanAudit()
	})
}

func TestSupportTracesRepeatsAndLookAlikes(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		shop := append(n.as(access.Merchant, "shop"), "User-Agent", "till/2 \xff")
		first := n.order(trip, append(shop, "Idempotency-Key", "once")...)
		n.order(trip, append(shop, "Idempotency-Key", "once")...)
		other := testserver.NewOrder()
		other.IdempotencyKey = "once"
		_, err := n.Admin.Orders.CreateOrder(client.WithToken(n.Context(), n.Token(access.Merchant, "shop", "")), other)
		expectReason(t, "another body", err, "IDEMPOTENCY_KEY_REUSED")
		twin := n.order(trip, append(shop, "Idempotency-Key", "\xfe")...)
		n.order(trip, n.as(access.Merchant, "other")...)

		n.expect(n.rest("GET "+orders+"/"+strings.ToLower(first.at("number"))+":trace", ""), 200,
			"order.id", first.at("id"),
			"caller", "merchant:shop",
			"idempotencyKey", "once",
			"first.entryPoint", "ENTRY_POINT_REST",
			"first.userAgent", `till/2 \xFF`,
			"repeats.#", "2",
			"repeats.0.refused", "false",
			"repeats.1.refused", "true",
			"repeats.1.entryPoint", "ENTRY_POINT_GRPC",
		)
		n.expect(n.rest(reports+"repeats"+lately()+"&total=true", ""), 200,
			"repeats.0.refused", "1",
			"repeats.1.orders", "3",
			"repeats.1.repeats", "1",
		)
		n.expect(n.rest(reports+"lookAlikes"+lately()+"&withinSeconds=600", ""), 200,
			"lookAlikes.#", "1",
			"lookAlikes.0.orderNumber", twin.at("number"),
			"lookAlikes.0.earlierOrderNumber", first.at("number"),
			"lookAlikes.0.idempotencyKey", `\xFE`,
		)
	})
}

func TestOfTariffsMadeFromOneVersionOnlyOneIsAdded(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		create := func(fare int) (*pb.CreateTariffResponse, error) {
			tariff := &pb.Tariff{BaseFare: strconv.Itoa(fare)}
			request := &pb.CreateTariffRequest{City: city, ExpectedVersion: 2, Tariff: tariff}
			return n.Admin.Pricing.CreateTariff(n.Context(), request)
		}
		var all sync.WaitGroup
		errs := make([]error, 8)
		for i := range errs {
			all.Go(func() { _, errs[i] = create(100 + i) })
		}
		all.Wait()
		winner := slices.Index(errs, nil)
		for i, err := range errs {
			if i != winner {
				expectReason(t, "a colleague's tariff", err, "VERSION_CONFLICT")
			}
		}
		if repeated, err := create(100 + winner); repeated.GetTariff().GetVersion() != 3 {
			t.Errorf("the winner's repeat got %v, %v", repeated, err)
		}
		n.expect(n.rest("POST "+tariffs+"?expectedVersion=3", `{"baseFare":"7"}`), 200, "version", "4")
	})
}
