package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/server"
)

const webhooks = "/v1/cities/beijing/webhooks"

var allowPrivate = server.Outside{AllowPrivateWebhooks: true}

type post struct {
	reply
	header http.Header
}

func (p post) signedWith(secret string) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	return err == nil && verifier.Verify([]byte(p.body), p.header) == nil && p.header.Get("webhook-id") == p.at("id")
}

// receiver is a webhook's far end, which keeps every request with the status that it gave.
type receiver struct {
	node           node
	url, path, key string
	mu             sync.Mutex
	posts          []post
}

func (n node) receiver(answer func(post, http.ResponseWriter) int) *receiver {
	r := &receiver{node: n}
	far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		p := post{reply{200, string(body)}, request.Header}
		if answer != nil {
			p.code = answer(p, w)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.posts = append(r.posts, p)
		w.WriteHeader(p.code)
	}))
	n.t.Cleanup(far.Close)
	r.url = far.URL
	return r
}

func (r *receiver) register(fields string, headers ...string) *receiver {
	created := r.node.expect(r.node.rest("POST "+webhooks, `{"url":"`+r.url+`"`+fields+`}`, headers...), 200)
	r.path, r.key = webhooks+"/"+created.at("id"), created.at("secret")
	return r
}

// registerByName gets past the check of the URL, to the one made on connecting.
func (r *receiver) registerByName() {
	r.url = strings.Replace(r.url, "127.0.0.1", "localhost", 1)
	r.register("")
}

func (r *receiver) with(code int) []post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.posts), func(p post) bool { return p.code != code })
}

// await waits until it has taken exactly these types, in this order.
func (r *receiver) await(types string) []post {
	r.node.t.Helper()
	r.node.eventually(func() (any, bool) {
		var got []string
		for _, p := range r.with(200) {
			got = append(got, strings.TrimPrefix(p.at("type"), "order."))
		}
		return got, strings.Join(got, " ") == types
	})
	return r.with(200)
}

func (n node) placeWith(key, fields string, headers ...string) string {
	answer := n.rest("POST "+orders, `{`+trip+fields+`}`, append(headers, "Idempotency-Key", key)...)
	return n.expect(answer, 200).at("id")
}

func TestWebhooksAndTheFeedGiveEachTheirOwnEvents(t *testing.T) {
	t.Parallel()
	testdb.Each(t, func(t *testing.T, dsn string) {
		n := start(t, server.Config{MySQL: dsn, Outside: allowPrivate})
		shop, rival := n.as(access.Merchant, "shop"), n.as(access.Merchant, "rival")
		stuck := n.receiver(func(post, http.ResponseWriter) int { <-t.Context().Done(); return 500 }).register("")
		shops := n.receiver(nil).register("", shop...)
		operators := n.receiver(nil).register(`,"eventTypes":["order.cancelled"]`)
		n.placeWith("1", "", rival...)
		id := n.placeWith("2", `,"merchantId":"shop","reference":"<b>\"1\"</b>"`, n.as(access.Customer, "buyer")...)
		n.rest("POST "+orders+"/"+id+":cancel", `{"reason":"a test"}`)

		got := shops.await("created cancelled")
		n.expect(got[1].reply, 200,
			"data.orderId", id,
			"data.customerId", "buyer",
			"data.version", "2",
			"data.reference", `<b>"1"</b>`,
		)
		theirs := operators.await("cancelled")[0]
		if !got[1].signedWith(shops.key) || theirs.signedWith(shops.key) || theirs.body != got[1].body {
			t.Errorf("the shop got %v, and the operator %v", got[1], theirs)
		}
		n.expect(n.rest("GET "+stuck.path, ""), 200, "waitingCount", "5", "secret", "")
		routes := []string{
			"GET " + shops.path,
			"DELETE " + shops.path,
			"GET " + operators.path + "/deadLetters",
			"POST " + shops.path + ":rotateSecret",
		}
		for _, route := range routes {
			n.expect(n.rest(route, "", rival...), 404)
		}
		n.expect(n.rest("GET "+webhooks, "", rival...), 200, "webhooks.#", "0")
		n.expect(n.rest("POST "+webhooks, `{"url":"`+shops.url+`","merchantId":"shop"}`, rival...), 403)

		const feed = "GET /v1/cities/beijing/events"
		first := n.expect(n.rest(feed+"?pageSize=1", "", shop...), 200, "events.0.id", got[0].at("id"))
		last := n.expect(n.rest(feed+"?cursor="+first.at("nextCursor"), "", shop...), 200,
			"events.#", "1",
			"events.0.id", got[1].at("id"),
		)
		n.expect(n.rest(feed+"?cursor="+last.at("nextCursor"), ""), 200, "events.#", "0")
		n.expect(n.rest(feed, ""), 200, "events.#", "5")
		n.expect(n.rest(feed+"?cursor=1.0.shanghai", ""), 400)

		rotated := n.rest("POST "+shops.path+":rotateSecret", "", shop...).at("secret")
		n.placeWith("3", `,"merchantId":"shop","customerId":"buyer"`)
		p := shops.await("created cancelled created")[2]
		if !p.signedWith(shops.key) || !p.signedWith(rotated) || rotated == shops.key {
			t.Errorf("during a rotation: %v", p)
		}
	})
}

func TestAnOrderThatHangsOrFailsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Outside: allowPrivate})
	var hung atomic.Int64
	r := n.receiver(func(p post, _ http.ResponseWriter) int {
		switch p.at("data.reference") {
		case "hangs":
			hung.Add(1)
			<-t.Context().Done()
		case "":
			return 200
		}
		return 500
	}).register("")
	n.placeWith("1", `,"reference":"hangs"`)
	for i := range 20 {
		n.placeWith(fmt.Sprint("f", i), `,"reference":"fails"`)
	}
	n.eventually(func() (any, bool) { return "without failures", hung.Load() > 0 && len(r.with(500)) >= 8 })
	n.Place()
	r.await("created paid pending_assign")
}

func TestARejectedEventIsADeadLetterThatHoldsUpNothing(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Outside: allowPrivate})
	var fixed atomic.Bool
	r := n.receiver(func(p post, _ http.ResponseWriter) int {
		if p.at("type") == "order.paid" && !fixed.Load() {
			return 422
		}
		return 200
	}).register("")
	n.Place()
	r.await("created pending_assign")
	n.expect(n.rest("GET "+r.path+"/deadLetters", ""), 200,
		"deadLetters.#", "1",
		"deadLetters.0.event.type", "order.paid",
		"deadLetters.0.lastError", "status 422",
	)
	fixed.Store(true)
	n.expect(n.rest("POST "+r.path+"/deadLetters:replay", ""), 200, "replayedCount", "1")
	r.await("created pending_assign paid")
	if len(r.with(422)) != 3 {
		t.Errorf("it was rejected %d times", len(r.with(422)))
	}
}

func TestWhatWaitsOutlastsARestartAndNoRedirectIsFollowed(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Outside: allowPrivate})
	moved := n.receiver(nil)
	r := n.receiver(func(_ post, w http.ResponseWriter) int {
		w.Header().Set("Location", moved.url)
		return 307
	}).register("", "Idempotency-Key", "once")
	n.expect(n.rest("POST "+webhooks, `{"url":"`+r.url+`"}`, "Idempotency-Key", "once"), 200, "secret", r.key)
	n.Place()
	n.awaitReply("GET "+r.path, "", "redirects are not followed")
	n.Stop()
	n.Start()
	if len(moved.with(200)) > 0 {
		t.Error("the redirect was followed")
	}
	n.expect(n.rest("PATCH "+r.path, `{"url":"`+moved.url+`"}`), 200, "url", moved.url)
	moved.await("created paid pending_assign")
}

func TestAWebhookCannotReachLoopbackUnlessAllowed(t *testing.T) {
	n := onSQLite(t)
	r := n.receiver(nil)
	n.expect(n.rest("POST "+webhooks, `{"url":"`+r.url+`"}`), 400, "details.1.fieldViolations.0.field", "webhook.url")
	r.registerByName()
	n.Place()
	n.awaitReply("GET "+r.path, "", "needs --allow-private-webhooks")
	if len(r.with(200)) > 0 {
		t.Error("it was called")
	}
}
