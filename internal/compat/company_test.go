//go:build unix && !race

package compat

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/lab/day"
)

// Each city is named for its planner.
const (
	scoreCity     = "/v1/cities/score"
	lookaheadCity = "/v1/cities/lookahead"
)

var (
	center  = geo.Point{Lat: 39.9, Lng: 116.4}
	streets = day.NewStreets(center)
)

type object = map[string]any

// company is the people of a delivery company, who fill a release's database while it is recorded.
type company struct {
	t    *testing.T
	node *node
	// trips are the generated ones that no order has used yet.
	trips []day.Order

	admin, dispatcher, shopKey, customer, payments string
	// oldTokens have been rotated or revoked.
	oldTokens []string
	couriers  map[string]courier
	// orders holds each by its reference.
	orders  map[string]order
	webhook waitingWebhook
	// quoted is the body of an order that has a quote, and has not been placed.
	quoted object

	// held are reads with what the release handed out: links, page tokens, cursors and files' IDs.
	held []request
	// repeatable are the requests that the release promised to know again.
	repeatable []request
	commands   int

	// While varying is set, each call is added to exchanges, less the keys that it matches.
	varying   *regexp.Regexp
	exchanges []exchange
}

type courier struct{ id, city, token string }

type order struct{ id, city string }

func (o order) path() string { return o.city + "/orders/" + o.id }

func newCompany(t *testing.T, n *node, admin string) *company {
	generated := day.Generate(day.Recipe{Center: center, Length: time.Hour, OrdersPerHour: 100, Seed: 1})
	return &company{
		t:        t,
		node:     n,
		trips:    generated.Orders,
		admin:    admin,
		couriers: make(map[string]courier),
		orders:   make(map[string]order),
	}
}

// request takes a body that is bytes, JSON text, or a value to encode.
func (c *company) request(token, method, path string, body any) request {
	r := request{Method: method, Path: path, Token: token}
	switch body := body.(type) {
	case nil:
	case []byte:
		r.Body = body
	case string:
		r.Body = []byte(body)
	default:
		r.Body = encode(c.t, body)
	}
	return r
}

// try sends a request that may be refused.
func (c *company) try(r request) answer {
	c.t.Helper()
	got := c.node.send(r)
	if c.varying != nil {
		kept := decode(c.t, string(encode(c.t, got.Body)))
		dropKeys(kept, c.varying)
		c.exchanges = append(c.exchanges, exchange{r, answer{got.Status, kept}})
	}
	return got
}

func (c *company) call(r request) any {
	c.t.Helper()
	got := c.try(r)
	if got.Status != http.StatusOK {
		c.t.Fatalf("%s %s: %d %v", r, r.Body, got.Status, got.Body)
	}
	return got.Body
}

func (c *company) get(token, path string) any {
	c.t.Helper()
	return c.call(c.request(token, http.MethodGet, path, nil))
}

func (c *company) post(token, path string, body any) any {
	c.t.Helper()
	return c.call(c.request(token, http.MethodPost, path, body))
}

func (c *company) patch(token, path string, body any) {
	c.t.Helper()
	c.call(c.request(token, http.MethodPatch, path, body))
}

// postOnce posts a request that may be repeated. The idempotency key is "" if it needs none.
func (c *company) postOnce(token, path, key string, body any) any {
	c.t.Helper()
	r := c.request(token, http.MethodPost, path, body)
	r.IdempotencyKey = key
	c.repeatable = append(c.repeatable, r)
	return c.call(r)
}

// hold keeps a read for after the restart.
func (c *company) hold(token, path string) {
	c.held = append(c.held, c.request(token, http.MethodGet, path, nil))
}

// awaitText polls a resource until it has a text at a path, and returns that. It records nothing.
func (c *company) awaitText(token, resource, path string) (text string) {
	c.t.Helper()
	await(c.t, path+" of "+resource, func() bool {
		text = textAt(c.node.succeed(c.request(token, http.MethodGet, resource, nil)), path)
		return text != ""
	})
	return text
}

func (c *company) signToken(role, subject, city string) string {
	c.t.Helper()
	signed := c.post(c.admin, "/v1/tokens", object{"role": "ROLE_" + role, "subject": subject, "city": city})
	return textAt(signed, "token")
}

func point(p geo.Point) object { return object{"lat": p.Lat, "lng": p.Lng} }

func stop(p geo.Point, who string) object {
	return object{
		"point":   point(p),
		"address": streets.Address(p),
		"contact": object{"name": who, "phone": "555-0100"},
		"note":    "请按门铃 🔔",
	}
}

func yuan(amount string) object { return object{"currency": "CNY", "amount": amount} }

func after(wait time.Duration) string { return time.Now().Add(wait).UTC().Format(time.RFC3339) }

// orderBody returns an order for the next generated trip, with more fields or other values.
func (c *company) orderBody(reference string, fields object) object {
	trip := c.trips[0]
	c.trips = c.trips[1:]
	body := object{
		"reference": reference,
		"pickup":    stop(trip.Pickup, "Sender"),
		"dropoff":   stop(trip.Dropoff, "收件人"),
	}
	maps.Copy(body, fields)
	return body
}

// place uses the reference as the idempotency key.
func (c *company) place(token, city, reference string, fields object) order {
	c.t.Helper()
	placed := c.postOnce(token, city+"/orders", reference, c.orderBody(reference, fields))
	c.orders[reference] = order{id: textAt(placed, "id"), city: city}
	return c.orders[reference]
}

// pay records a payment event for what the order costs in the currency of payment.
func (c *company) pay(o order, kind string) {
	c.t.Helper()
	placed := c.get(c.admin, o.path())
	amount := at(placed, "paymentPrice")
	if amount == nil {
		amount = at(placed, "price")
	}
	event := object{"eventId": kind + "-" + o.id, "kind": "PAYMENT_KIND_" + kind, "amount": amount}
	c.postOnce(c.payments, o.path()+":recordPayment", "", event)
}

// newCommand returns a request for a command with an ID of its own.
func (c *company) newCommand(who courier, action string, details object) request {
	c.commands++
	body := object{"id": fmt.Sprint("command-", c.commands), action: details}
	r := c.request(who.token, http.MethodPost, who.city+"/work:runCommand", body)
	c.repeatable = append(c.repeatable, r)
	return r
}

func (c *company) command(who courier, action string, details object) {
	c.t.Helper()
	c.call(c.newCommand(who, action, details))
}

// carry sends commands about one job.
func (c *company) carry(who courier, o order, actions ...string) {
	c.t.Helper()
	for _, action := range actions {
		details := object{"orderId": o.id}
		switch action {
		case "giveBack", "failAttempt", "startReturn", "reportLoss":
			details["reason"] = "the reason for " + action
		}
		c.command(who, action, details)
	}
}

// picture returns a PNG that differs from those of other widths.
func (c *company) picture(width int) []byte {
	var encoded bytes.Buffer
	check(c.t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, 1))))
	return encoded.Bytes()
}
