package server_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/courierd/courierd/internal/access"
)

const (
	orders  = "/v1/cities/beijing/orders"
	pickup  = `"pickup":{"point":{"lat":39.9,"lng":116.4}}`
	dropoff = `"dropoff":{"point":{"lat":39.91,"lng":116.41}}`
	trip    = pickup + "," + dropoff
)

func TestACustomersOrderOverREST(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		n.expect(n.rest("POST "+tariffs, `{"baseFare":"12.5"}`), 200)
		n.expect(n.rest("POST /v1/cities/beijing/quotes", `{`+trip+`}`), 200,
			"distanceMeters", "1401",
			"price.amount", "12.50",
		)

		const text = `朝阳区 🛵 <b>'; DROP TABLE orders; --`
		body := fmt.Sprintf(`{"customerId":"li","reference":%[1]q,%s,
				"dropoff":{"point":{"lat":39.91,"lng":116.41},"address":%[1]q,"contact":{"name":%[1]q}}}`, text, pickup)
		key := []string{"Idempotency-Key", "订单 1"}
		id := n.expect(n.rest("POST "+orders, body, key...), 200,
			"state", "ORDER_STATE_CREATED",
			"price.currency", "CNY",
		).at("id")
		order := orders + "/" + id
		n.expect(n.rest("GET "+order, ""), 200,
			"reference", text,
			"dropoff.address", text,
			"dropoff.contact.name", text,
		)

		// A repeat gets its order even when the rules have changed since.
		n.expect(n.rest("PATCH /v1/cities/beijing/settings", `{"maxTripMeters":10}`), 200,
			"loadLimit", "3",
			"ladder.#", "5",
		)
		n.expect(n.rest("POST "+orders, "\ufeff "+body, key...), 200, "id", id, "price.amount", "12.50")
		n.expect(n.rest("POST "+orders, strings.Replace(body, "39.91", "39.92", 1), key...), 409,
			"details.0.reason", "IDEMPOTENCY_KEY_REUSED",
		)
		offTheMap := strings.Replace(body, "39.91", "91", 1)
		n.expect(n.rest("POST "+orders, offTheMap, key...), 409, "details.0.reason", "IDEMPOTENCY_KEY_REUSED")
		n.expect(n.rest("POST "+orders, offTheMap, "Idempotency-Key", "unused"), 400)

		payment := `{"eventId":"e1","kind":"PAYMENT_KIND_CAPTURED","amount":{"currency":"CNY","amount":"%s"},
				"occurredAt":"2026-01-01T12:00:00+08:00"}`
		n.expect(n.pay(id, "e0", "CAPTURED", "12.49", "CNY"), 200, "state", "ORDER_STATE_CREATED",
			"payment.mismatches.0.kind", "MISMATCH_KIND_WRONG_AMOUNT", "attention.0", "ATTENTION_PAYMENT_MISMATCH")
		for range 2 {
			n.expect(n.rest("POST "+order+":recordPayment", fmt.Sprintf(payment, "12.5")), 200,
				"state", "ORDER_STATE_PENDING_ASSIGN",
			)
		}
		for range 2 {
			n.expect(n.rest("POST "+order+":cancel", `{"reason":"不要了 🙏"}`), 200, "state", "ORDER_STATE_CANCELLED")
		}
		refused := n.expect(n.rest("POST "+order+":cancel", `{"reason":"again"}`), 400,
			"details.0.reason", "ILLEGAL_TRANSITION",
		)
		if !strings.Contains(refused.at("message"), "is CANCELLED") {
			n.t.Errorf("the state is not named: %s", refused.body)
		}
		n.expect(n.rest("GET "+order+"/events", "", n.as(access.Customer, "li")...), 200, "events.#", "4")
		events := n.rest("GET "+order+"/events", "")
		last, _ := strconv.Atoi(events.at("events.#"))
		n.expect(events, 200,
			fmt.Sprintf("events.%d.reason", last-1), "不要了 🙏",
			fmt.Sprintf("events.%d.actorId", last-1), "admin",
		)
		n.RequireCleanAudit()
	})
}

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	n := onSQLite(t)
	n.Register("c")
	const courier = "/v1/cities/beijing/couriers/c"
	before := n.rest("GET "+settings, "").body + n.rest("GET "+courier, "").body
	for _, c := range []struct {
		route, body string
		code        int
		want        string
	}{
		{"POST " + orders, `{"refrence":"x",` + trip + `}`, 400, `unknown field "refrence"`},
		{"POST " + orders + "?dryRun=true", `{` + trip + `}`, 400, "dryRun: is not a query parameter"},
		{
			"GET " + orders + "?state=ORDER_STATE_PAID",
			"",
			400,
			"state: is not a query parameter of this route, which takes pageSize, pageToken, states",
		},
		{"GET " + orders + "?city=other", "", 400, "city: is not a query parameter"},
		{"GET " + orders + "/x:watch?version=1", "", 400, "version: is not a query parameter"},
		{"GET " + orders + "?states=DONE", "", 400, "states"},
		{"GET " + orders + "?pageSize=-1", "", 400, "page_size"},
		{"GET " + orders + "?pageToken=abc", "", 400, "page_token"},
		{"GET " + orders + "?reference=%ff", "", 400, "not UTF-8"},
		{"GET " + orders + "/%ff", "", 400, "not UTF-8"},
		{
			"POST " + orders,
			`{"pickup":{"point":{"lat":"NaN","lng":116.4}},` + dropoff + `}`,
			400,
			"pickup.point: lat and lng must be numbers",
		},
		{"POST " + orders, `{"pickup":{"point":{"lat":NaN,"lng":116.4}},` + dropoff + `}`, 400, `"lat":NaN`},
		{
			"GET /v1/cities/beijing/couriers:searchNearby?point.lat=1&point.lng=1&radiusMeters=NaN",
			"",
			400,
			"radius_meters",
		},
		{"POST " + orders, `{` + pickup + `}`, 400, "dropoff.point: is required"},
		{"POST " + orders, `{"pickup":{"point":{"lat":39.9}},` + dropoff + `}`, 400, "pickup.point.lng: is required"},
		{
			"POST " + orders,
			`{"pickup":{"point":{"lat":116.4,"lng":39.9}},` + dropoff + `}`,
			400,
			"pickup.point: lat 116.4 is outside -90 to 90; latitude and longitude look swapped",
		},
		{
			"POST " + orders,
			`{` + pickup + `,"dropoff":{"point":{"lat":31.2,"lng":121.5}}}`,
			400,
			"dropoff.point: is 1071.3 km from the pickup",
		},
		{"POST " + orders, `{"reference":"` + strings.Repeat("x", 1<<20) + `"}`, 413, "1 MiB"},
		{"POST " + orders, `{"reference":"` + strings.Repeat("字", 101) + `",` + trip + `}`, 400, "reference"},
		{
			"POST " + orders,
			`{"goodsValue":{"currency":"CNY","amount":"1.001"},` + trip + `}`,
			400,
			"goods_value.amount",
		},
		{"POST " + orders, `{"readyTime":"0001-01-01T00:00:00Z",` + trip + `}`, 400, "ready_time"},
		{"POST " + orders, `{"idempotencyKey":"another",` + trip + `}`, 400, "idempotency_key: is given twice"},
		{"POST " + orders, `{` + trip + `} {}`, 400, "not JSON"},
		{"POST /v1/cities/nowhere/orders", `{` + trip + `}`, 404, `city "nowhere"`},
		{"GET /v1/cities/nowhere/orders", "", 404, `city "nowhere"`},
		{"DELETE " + orders, "", 405, "no route"},
		{"POST /v1/cities", `{"id":"beijing","timeZone":"UTC","currency":"CNY"}`, 409, "already exists"},
		{"POST /v1/cities", `{"id":"Bei Jing","timeZone":"UTC","currency":"CNY"}`, 400, "city.id"},
		{"POST /v1/cities", `{"id":"a","timeZone":"Asia/Beijing","currency":"CNY"}`, 400, "city.time_zone"},
		{"POST /v1/cities", `{"id":"a","timeZone":"UTC","currency":"RMB"}`, 400, "city.currency"},
		{"PATCH /v1/cities/beijing", `{"currency":"USD"}`, 400, "changes.currency: cannot be changed"},
		{"PATCH " + settings, `{"loadLimit":5,"offerTimeout":"0s"}`, 400, "settings.offer_timeout"},
		{"PATCH " + settings, `{"score":{"loadWeight":"NaN"}}`, 400, "settings.score.load_weight"},
		{"PATCH " + settings, `{"ladder":[{"mode":7,"radiusMeters":1}]}`, 400, "settings.ladder[0].mode"},
		{"PATCH " + courier, `{"displayName":"new","rating":"NaN"}`, 400, "changes.rating"},
		{"PATCH " + courier, `{"suspended":true}`, 400, "changes.suspended"},
		{"PATCH /v1/cities/beijing", `{"center":{"lat":39.9}}`, 400, "changes.center.lng"},
		{
			"POST " + orders,
			"\n{\n\"reference\":\"中文\"," + dropoff + `,"pickup":{"point":{"lat":1,"lon":2}}}`,
			400,
			`pickup.point.lon: unknown field`,
		},
		{"POST " + orders, `{` + trip + `,"readyTime":"2026-12-25 12:00"}`, 400, "readyTime: invalid time"},
		{"PATCH " + settings, `{"ladder":[{},{"duration":"1m"}]}`, 400, "ladder[1].duration: invalid duration"},
		{"PATCH " + settings, `{"silentAfter":"1s"}`, 400, "settings.silent_after"},
		{"POST " + orders, `{` + trip + `,"windowStartTime":"2020-01-01T00:00:00Z"}`, 400, "window_start_time"},
		{"POST " + orders + "/x:unassign", `{"reason":" "}`, 400, "reason"},
		{"PATCH " + courier + "?updateMask=nam", `{"displayName":"new"}`, 400, "update_mask"},
	} {
		got := n.rest(c.route, c.body, "Idempotency-Key", "key")
		if got.code != c.code || !strings.Contains(got.at("message"), c.want) {
			t.Errorf("%s %.100s\ngot %d %s\nwant %d %s", c.route, c.body, got.code, got.body, c.code, c.want)
		}
	}
	n.expect(n.rest("POST "+orders, `{`+trip+`}`), 400, "details.1.fieldViolations.0.field", "idempotency_key")
	n.expect(n.rest("GET "+orders, ""), 200, "orders.#", "0")
	n.expect(n.rest("GET /v1/cities", ""), 200, "cities.#", "1")
	if after := n.rest("GET "+settings, "").body + n.rest("GET "+courier, "").body; after != before {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
	// A refused request does not use up its key.
	n.expect(n.rest("POST "+orders, `{`+trip+`}`, "Idempotency-Key", "key"), 200)
}

func TestListsArePagedAndFiltered(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		var placed []string
		for range 5 {
			placed = append(placed, n.Place())
		}
		cancelled := n.rest("POST "+orders+"/"+placed[1]+":cancel", "")
		const waiting = "GET " + orders + "?states=ORDER_STATE_PENDING_ASSIGN&pageSize=2"
		first := n.expect(n.rest(waiting, ""), 200, "orders.#", "2")
		n.Place()
		second := n.expect(n.rest(waiting+"&page_token="+first.at("nextPageToken"), ""), 200,
			"orders.#", "2",
			"nextPageToken", "",
		)
		got := []string{
			first.at("orders.0.id"),
			first.at("orders.1.id"),
			second.at("orders.0.id"),
			second.at("orders.1.id"),
		}
		if want := []string{placed[4], placed[3], placed[2], placed[0]}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		n.expect(n.rest("GET "+orders+"?pageToken="+first.at("nextPageToken"), ""), 400)
		n.expect(n.rest("GET "+orders+"?number="+strings.ToLower(cancelled.at("number")), ""), 200,
			"orders.#", "1",
			"orders.0.id", placed[1],
		)
		n.expect(n.rest("GET "+orders+"?endTime="+cancelled.at("createTime"), ""), 200,
			"orders.#", "1",
			"orders.0.id", placed[0],
		)
		n.expect(n.rest("GET "+orders+"?startTime="+cancelled.at("createTime"), ""), 200, "orders.#", "5")
		events := "GET " + orders + "/" + placed[1] + "/events?pageSize=3"
		n.expect(n.rest(events+"&pageToken="+n.rest(events, "").at("nextPageToken"), ""), 200, "events.0.version", "4")

		const merchants = "/v1/cities/beijing/merchants"
		for i, name := range []string{"CAFÉ 100%", "Café 1000", "茶"} {
			n.expect(n.rest("POST "+merchants, fmt.Sprintf(`{"id":"m%d","displayName":%q}`, i, name)), 200)
		}
		n.expect(n.rest("GET "+merchants, ""), 200, "merchants.#", "3")
		n.expect(n.rest("GET "+merchants+"?nameContains=caf%C3%A9", ""), 200, "merchants.#", "2")
		n.expect(n.rest("GET "+merchants+"?nameContains=0%25", ""), 200, "merchants.#", "1")

		n.Register("resting")
		n.Courier("working", 0)
		n.expect(n.rest("GET /v1/cities/beijing/couriers?availability=AVAILABILITY_ONLINE", ""), 200,
			"couriers.#", "1", "couriers.0.id", "working", "couriers.0.connected", "true")
		n.expect(n.rest("GET /v1/cities/beijing/couriers?vehicle=VEHICLE_CAR", ""), 200, "couriers.#", "0")
	})
}

func TestUpdatesChangeOnlyWhatTheyName(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		const merchant, courier = "/v1/cities/beijing/merchants/shop", "/v1/cities/beijing/couriers/c"
		n.expect(n.rest("POST /v1/cities/beijing/merchants", `{"id":"shop",`+pickup+`}`), 200, "displayName", "shop")
		n.expect(n.rest("PATCH "+merchant, `{"pickup":{"note":"后门"}}`), 200, "pickup.point.lat", "39.9")
		n.expect(n.rest("POST "+orders, `{"merchantId":"shop",`+dropoff+`}`, "Idempotency-Key", "1"), 200,
			"pickup.note", "后门",
		)
		asCustomer := append(n.as(access.Customer, "li"), "Idempotency-Key", "1")
		n.expect(n.rest("POST "+orders, `{"merchantId":"shop",`+dropoff+`}`, asCustomer...), 200,
			"pickup.note", "",
		)
		n.expect(n.rest("PATCH "+merchant, `{"pickup":null}`), 200, "pickup", "<nil>")
		n.expect(n.rest("POST "+orders, `{"merchantId":"shop",`+dropoff+`}`, "Idempotency-Key", "2"), 400)

		n.Register("c")
		changed := n.expect(n.rest("PATCH "+courier, `{"rating":0,"vehicle":"VEHICLE_CAR"}`), 200,
			"rating", "0",
			"displayName", "骑手 c",
		)
		n.expect(n.rest("PATCH "+courier, changed.body), 200, "rating", "0", "vehicle", "VEHICLE_CAR")

		n.expect(n.rest("PATCH /v1/cities/beijing", `{"center":{"lat":31.2,"lng":121.5}}`), 200,
			"timeZone", "Asia/Shanghai",
		)
		n.expect(n.rest("POST /v1/cities/beijing/quotes", `{`+trip+`}`), 400,
			"details.1.fieldViolations.0.field", "pickup.point",
		)
		n.expect(n.rest("PATCH /v1/cities/beijing", `{"center":null}`), 200)
		n.expect(n.rest("POST /v1/cities/beijing/quotes", `{`+trip+`}`), 200)
	})
}

func TestProbesAndTheOpenAPIDocumentNeedNoToken(t *testing.T) {
	n := onSQLite(t)
	anonymous := []string{"Authorization", ""}
	n.expect(n.rest("GET /healthz", "", anonymous...), 200)
	n.expect(n.rest("GET /readyz", "", anonymous...), 200)
	n.expect(n.rest("GET /openapi.json", "", anonymous...), 200,
		"paths./v1/cities/{city}/orders.post.operationId", "OrderService_CreateOrder",
	)
	n.expect(n.rest("GET /v1/cities", "", anonymous...), 401)
}
