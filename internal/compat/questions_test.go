//go:build unix && !race

package compat

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
)

// These match the keys of an answer that are left out of the recording.
const (
	// Some values are worked out from the moment of asking. An error's message is for people, and may be reworded.
	ofTheMoment = `serverTime|estimated(Pickup|Dropoff)Time|suggestedWait|now|summary|message`
	// New work gets new times, and races the city's loop, which adds events, offers and tips of its own.
	// The tips that were paid are still compared, in the books.
	ofNewWork = ofTheMoment + `|.*Time|.*Deadline|occurredAt|version|offers|pool|stage|(highestR|r)ung|ladderTip`
)

// record returns the exchanges of the calls that are made in steps.
func (c *company) record(varyingKeys string, steps func()) []exchange {
	c.varying = regexp.MustCompile("^(" + varyingKeys + ")$")
	c.exchanges = nil
	steps()
	c.varying = nil
	return c.exchanges
}

func (c *company) recordReads() []exchange {
	c.awaitListing(c.couriers["far"])
	return c.record(ofTheMoment, func() {
		c.get(c.admin, "/v1/cities")
		c.readCity(scoreCity)
		c.readCity(lookaheadCity)
		c.readOrders()
		c.readAsEachRole()
		for _, r := range c.held {
			c.call(r)
		}
	})
}

func (c *company) readCity(city string) {
	for _, resource := range []string{
		"", "/settings", "/settings/versions", "/zones", "/zones/old-town", "/tariffs", "/exchangeRates",
		"/merchants", "/apiKeys", "/webhooks", "/couriers", "/couriers?suspended=true", "/events?pageSize=1000",
		"/couriers:searchNearby?point.lat=39.9&point.lng=116.4",
		"/orders", "/orders?needsAttention=true", "/orders?states=ORDER_STATE_PENDING_ASSIGN",
		"/orders?courierId=veteran", "/orders?customerId=customer", "/orders?reference=listed",
		"/orders?phone=555-0100&pageSize=3",
	} {
		c.get(c.admin, city+resource)
	}
	for _, report := range []string{
		"days", "couriers", "merchants", "statement?merchantId=shop", "accounts", "ledger", "mismatches", "repeats",
		"lookAlikes?withinSeconds=3600",
	} {
		c.get(c.admin, city+"/reports/"+report)
	}
	c.get(c.admin, city+"/reports/ledger?format=csv")
}

func (c *company) readOrders() {
	for _, reference := range slices.Sorted(maps.Keys(c.orders)) {
		for _, view := range []string{"", "/events", "/route", ":trace", ":explain", ":watch"} {
			c.get(c.admin, c.orders[reference].path()+view)
		}
	}
}

func (c *company) readAsEachRole() {
	for _, id := range slices.Sorted(maps.Keys(c.couriers)) {
		who := c.couriers[id]
		c.get(c.admin, who.city+"/couriers/"+id)
		for _, resource := range []string{"/work", "/reports/couriers", "/couriers/" + id + "/documents"} {
			c.get(who.token, who.city+resource)
		}
	}
	c.get(c.couriers["far"].token, scoreCity+"/work/pool")
	c.get(c.admin, c.webhook.Path)
	c.get(c.admin, c.webhook.Path+"/deadLetters")
	c.get(c.dispatcher, scoreCity+"/orders?needsAttention=true")
	c.get(c.customer, scoreCity+"/orders")
	c.get(c.payments, scoreCity+"/reports/mismatches")
	for _, resource := range []string{"/merchants/shop", "/orders", "/events", "/reports/statement"} {
		c.get(c.shopKey, scoreCity+resource)
	}
	// A rotated key still works, and what was revoked stays so.
	for _, token := range c.oldTokens {
		c.try(c.request(token, http.MethodGet, scoreCity+"/merchants/shop", nil))
		c.try(c.request(token, http.MethodGet, scoreCity+"/work", nil))
	}
}

func (c *company) recordRepeats() []exchange {
	return c.record(ofTheMoment, func() {
		for _, r := range c.repeatable {
			c.try(r)
		}
		// An old key or ID is refused with another body.
		reused := c.request(c.shopKey, http.MethodPost, scoreCity+"/orders", c.orderBody("another", nil))
		reused.IdempotencyKey = "delivered"
		c.try(reused)
		breakAsFirst := `{"id": "command-1", "takeBreak": {}}`
		c.try(c.request(c.couriers["veteran"].token, http.MethodPost, scoreCity+"/work:runCommand", breakAsFirst))

		// None of it took effect.
		c.get(c.admin, scoreCity+"/orders")
		c.get(c.admin, scoreCity+"/reports/ledger")
	})
}

func (c *company) recordWork() []exchange {
	underWay := c.record(ofNewWork, func() {
		c.finishOffersAndListing()
		c.finishJobs()
		c.finishWaitingOrders()
	})
	quoted := c.record(ofNewWork+"|id|number", func() {
		c.postOnce(c.customer, scoreCity+"/orders", "quoted", c.quoted)
	})
	books := c.record(ofNewWork, func() {
		for _, reference := range slices.Sorted(maps.Keys(c.orders)) {
			c.get(c.admin, c.orders[reference].path())
		}
		for _, city := range []string{scoreCity, lookaheadCity} {
			c.get(c.admin, city+"/reports/accounts")
			c.get(c.admin, city+"/reports/merchants")
			c.get(c.admin, city+"/reports/couriers")
		}
	})
	return slices.Concat(underWay, quoted, books)
}

// It ends with nobody online, so that the orders which are released later wait for the dispatcher.
func (c *company) finishOffersAndListing() {
	near, far, planned := c.couriers["near"], c.couriers["far"], c.couriers["planned"]
	c.command(near, "accept", object{"offerId": c.awaitOffer(near, c.orders["offered"])})
	c.carry(near, c.orders["offered"], "pickUp", "depart", "deliver")

	c.command(far, "accept", object{"offerId": c.awaitOffer(far, c.orders["transferred"])})
	c.carry(far, c.orders["transferred"], "depart", "deliver")
	c.command(far, "grab", object{"listingId": c.awaitListing(far)})
	c.carry(far, c.orders["listed"], "pickUp", "depart", "deliver")

	c.carry(planned, c.orders["on-route"], "depart", "deliver")
	for _, who := range []courier{near, far, planned} {
		c.command(who, "goOffline", object{})
	}
}

func (c *company) finishJobs() {
	loaded := c.couriers["loaded"]
	c.post(c.shopKey, c.orders["to-cancel"].path()+":cancel", object{"reason": "sold out"})
	c.carry(loaded, c.orders["assigned"], "pickUp", "depart", "deliver")
	c.carry(loaded, c.orders["picked-up"], "depart", "deliver")
	c.deliverWithPIN(loaded, c.orders["in-transit"])
	c.carry(loaded, c.orders["returning"], "finishReturn")
}

func (c *company) finishWaitingOrders() {
	c.pay(c.orders["refund-due"], "REFUNDED")
	c.pay(c.orders["unpaid"], "CAPTURED")
	c.post(c.shopKey, c.orders["unconfirmed"].path()+":confirm", object{})
	// Whether one of these reaches the pool first, and so gets a tip, is a race. A cancelled order pays no tip.
	for _, reference := range []string{"unpaid", "unconfirmed", "scheduled", "mispaid", "last"} {
		c.post(c.admin, c.orders[reference].path()+":cancel", object{"reason": "closing time"})
	}
	planned := c.couriers["planned"]
	c.assign(planned, c.orders["held"])
	c.carry(planned, c.orders["held"], "pickUp", "depart", "deliver")
}
