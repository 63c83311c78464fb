//go:build unix && !race

package compat

import (
	"net/http"
	"net/url"
	"time"

	"github.com/courierd/courierd/geo"
)

// workADay leaves orders in every state, and people holding what the release gave them.
func (c *company) workADay() {
	c.finishSomeOrders()
	c.holdCursor()
	c.leaveOrdersWithCourier()
	c.leaveOrdersBeforeDispatch()
	c.leaveOffersAndListing()
	c.leavePlannedOrders()
	c.holdQuoteAndLinks()
	c.holdPageTokens()
	c.awaitLastEvent()
}

// assigned places an order of the shop's, and has the dispatcher give it to a courier.
func (c *company) assigned(who courier, reference string, fields object) order {
	c.t.Helper()
	o := c.place(c.shopKey, scoreCity, reference, fields)
	c.assign(who, o)
	return o
}

func (c *company) assign(who courier, o order) {
	c.t.Helper()
	c.postOnce(c.admin, o.path()+":assign", "assign-to-"+who.id, object{"courierId": who.id, "reason": "by phone"})
}

func (c *company) deliverWithPIN(who courier, o order) {
	c.t.Helper()
	pin := textAt(c.get(c.admin, o.path()), "proof.pin")
	c.command(who, "deliver", object{"orderId": o.id, "pin": pin})
}

func (c *company) finishSomeOrders() {
	veteran := c.couriers["veteran"]
	delivered := c.assigned(veteran, "delivered", object{
		"weightGrams":   7300,
		"goodsValue":    yuan("88.00"),
		"tip":           yuan("5.00"),
		"vehicle":       "VEHICLE_BICYCLE",
		"readyTime":     after(time.Minute),
		"promisedTime":  after(time.Hour),
		"requiredProof": object{"pin": true, "photo": true, "signature": true},
	})
	c.carry(veteran, delivered, "pickUp", "depart")
	for i, kind := range []string{"/photos", "/signatures"} {
		file := c.postOnce(veteran.token, delivered.path()+kind, "", c.picture(2+i))
		c.hold(c.shopKey, delivered.path()+"/files/"+textAt(file, "id"))
	}
	// The refusal is stored, as the answer to any repeat.
	c.try(c.newCommand(veteran, "deliver", object{"orderId": delivered.id}))
	c.deliverWithPIN(veteran, delivered)
	c.postOnce(c.shopKey, delivered.path()+":rate", "", object{"stars": 4, "comment": "still warm"})
	correction := object{"amount": yuan("1.50"), "courierId": veteran.id, "reason": "many stairs"}
	c.postOnce(c.admin, delivered.path()+":correct", "correction", correction)

	returned := c.assigned(veteran, "returned", nil)
	c.carry(veteran, returned, "pickUp", "depart", "failAttempt", "startReturn", "finishReturn")

	failed := c.assigned(veteran, "failed", nil)
	c.carry(veteran, failed, "pickUp", "reportLoss")

	cancelled := c.assigned(veteran, "cancelled", nil)
	c.postOnce(c.shopKey, cancelled.path()+":cancel", "", object{"reason": "sold out"})

	erased := c.assigned(veteran, "erased", nil)
	c.carry(veteran, erased, "pickUp", "depart", "deliver")
	c.post(c.admin, erased.path()+":erase", object{})

	inYen := c.place(c.customer, scoreCity, "paid-in-yen", object{"paymentCurrency": "JPY"})
	c.pay(inYen, "CAPTURED")
	c.assign(veteran, inYen)
	c.carry(veteran, inYen, "pickUp", "depart", "deliver")
	c.post(c.admin, scoreCity+"/exchangeRates", `{"currency": "JPY", "units": 100, "rate": "4.85"}`)
	c.pay(inYen, "SETTLED")

	refundDue := c.place(c.customer, scoreCity, "refund-due", nil)
	c.pay(refundDue, "FAILED")
	c.pay(refundDue, "CAPTURED")
	c.postOnce(c.customer, refundDue.path()+":cancel", "", object{"reason": "ordered twice"})
}

func (c *company) leaveOrdersWithCourier() {
	loaded := c.couriers["loaded"]
	c.assigned(loaded, "assigned", nil)
	c.assigned(loaded, "to-cancel", nil)

	pickedUp := c.assigned(c.couriers["veteran"], "picked-up", nil)
	c.carry(c.couriers["veteran"], pickedUp, "pickUp")
	handover := object{"courierId": loaded.id, "reason": "a flat tyre"}
	c.postOnce(c.dispatcher, pickedUp.path()+":reassign", "handover", handover)

	inTransit := c.assigned(loaded, "in-transit", object{"requiredProof": object{"pin": true}})
	c.carry(loaded, inTransit, "pickUp", "depart")
	elsewhere := object{"dropoff": stop(geo.Destination(center, 45, 2500), "Neighbour"), "reason": "not at home"}
	c.postOnce(c.shopKey, inTransit.path()+":changeDropoff", "new-dropoff", elsewhere)

	returning := c.assigned(loaded, "returning", nil)
	c.carry(loaded, returning, "pickUp", "startReturn")
}

func (c *company) leaveOrdersBeforeDispatch() {
	c.place(c.admin, scoreCity, "unconfirmed", object{"merchantId": "shop"})
	c.place(c.shopKey, scoreCity, "scheduled", object{
		"windowStartTime": after(5 * time.Hour),
		"promisedTime":    after(6 * time.Hour),
	})
	mispaid := c.place(c.customer, scoreCity, "mispaid", nil)
	tooLittle := object{"eventId": "too-little", "kind": "PAYMENT_KIND_CAPTURED", "amount": yuan("1.00")}
	c.postOnce(c.payments, mispaid.path()+":recordPayment", "", tooLittle)
}

// awaitOffer returns the ID of a courier's offer of an order.
func (c *company) awaitOffer(who courier, o order) (id string) {
	await(c.t, "an offer to "+who.id, func() bool {
		state := c.node.succeed(c.request(who.token, http.MethodGet, who.city+"/work", nil))
		for _, offer := range listAt(state, "offers") {
			if textAt(offer, "jobs.0.orderId") == o.id {
				id = textAt(offer, "id")
			}
		}
		return id != ""
	})
	return id
}

// awaitListing returns the ID of the nearest listing in a courier's pool.
func (c *company) awaitListing(who courier) string {
	return c.awaitText(who.token, who.city+"/work/pool", "listings.0.id")
}

// Offers reach 300 m, so of the orders at the center only the near courier is asked.
func (c *company) leaveOffersAndListing() {
	near, far := c.couriers["near"], c.couriers["far"]
	c.goOnline(near, center)
	c.goOnline(far, geo.Destination(center, 90, 1500))
	atCenter := object{"pickup": stop(center, "Counter")}

	accepted := c.place(c.shopKey, scoreCity, "accepted", atCenter)
	c.command(near, "accept", object{"offerId": c.awaitOffer(near, accepted)})
	c.carry(near, accepted, "pickUp", "depart", "deliver")

	grabbed := c.place(c.shopKey, scoreCity, "grabbed", atCenter)
	c.command(near, "decline", object{"offerId": c.awaitOffer(near, grabbed)})
	c.command(far, "grab", object{"listingId": c.awaitListing(far)})
	c.carry(far, grabbed, "pickUp", "depart", "deliver")

	offered := c.place(c.shopKey, scoreCity, "offered", atCenter)
	c.awaitOffer(near, offered)

	farFromBoth := object{"pickup": stop(geo.Destination(center, 0, 1000), "Stall")}
	listed := c.place(c.shopKey, scoreCity, "listed", farFromBoth)
	c.awaitListing(far)
	// Offers go on beside the pool, in its wider radius.
	c.awaitOffer(far, listed)

	transferred := c.assigned(c.couriers["veteran"], "transferred", nil)
	c.carry(c.couriers["veteran"], transferred, "pickUp")
	transfer := object{"orderId": transferred.id, "courierId": far.id, "reason": "the chain broke"}
	c.command(c.couriers["veteran"], "transfer", transfer)
}

// The planner's routes and plans are stored too.
func (c *company) leavePlannedOrders() {
	planned := c.couriers["planned"]
	c.goOnline(planned, center)
	atCenter := object{"pickup": stop(center, "Counter")}

	onRoute := c.place(c.admin, lookaheadCity, "on-route", atCenter)
	c.command(planned, "accept", object{"offerId": c.awaitOffer(planned, onRoute)})
	c.carry(planned, onRoute, "pickUp")

	c.place(c.admin, lookaheadCity, "held", object{"readyTime": after(3 * time.Hour)})
}

func (c *company) holdCursor() {
	page := c.get(c.admin, scoreCity+"/events?pageSize=3")
	c.hold(c.admin, scoreCity+"/events?pageSize=1000&cursor="+url.QueryEscape(textAt(page, "nextCursor")))
}

func (c *company) holdQuoteAndLinks() {
	c.quoted = c.orderBody("quoted", object{"weightGrams": 6000, "paymentCurrency": "JPY"})
	c.quoted["quoteId"] = textAt(c.post(c.customer, scoreCity+"/quotes", c.quoted), "id")
	// An order that ignored its quote would now cost less.
	c.patch(c.dispatcher, scoreCity+"/settings?reason=dry", object{"badWeather": false})

	for _, reference := range []string{"in-transit", "delivered"} {
		link := c.post(c.shopKey, c.orders[reference].path()+":createTrackingLink", object{})
		c.hold(textAt(link, "token"), "/v1/tracking")
		c.hold(textAt(link, "token"), "/v1/tracking:watch")
	}
}

func (c *company) holdPageTokens() {
	for _, list := range []string{
		"/v1/cities?",
		scoreCity + "/orders?",
		scoreCity + "/orders?merchantId=shop&states=ORDER_STATE_DELIVERED&",
		scoreCity + "/couriers?",
		scoreCity + "/zones?",
		scoreCity + "/tariffs?",
		scoreCity + "/exchangeRates?",
		scoreCity + "/apiKeys?",
		scoreCity + "/settings/versions?",
		c.orders["delivered"].path() + "/events?",
	} {
		token := c.awaitText(c.admin, list+"pageSize=1", "nextPageToken")
		c.hold(c.admin, list+"pageSize=2&pageToken="+token)
	}
}

// awaitLastEvent returns once the feed and the webhook's queue hold every event, so that
// nothing is left to change them at the next start.
func (c *company) awaitLastEvent() {
	last := c.place(c.customer, scoreCity, "last", nil)
	await(c.t, "the last event", func() bool {
		events := listAt(c.get(c.admin, scoreCity+"/events?pageSize=1000"), "events")
		webhook := c.node.succeed(c.request(c.admin, http.MethodGet, c.webhook.Path, nil))
		const deadLetters = 1
		allQueued := at(webhook, "waitingCount") == float64(len(events)-deadLetters)
		return allQueued && textAt(events[len(events)-1], "data.orderId") == last.id
	})
}
