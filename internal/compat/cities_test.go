//go:build unix && !race

package compat

import (
	"net/http"
	"net/http/httptest"
	"path"
	"time"

	"github.com/courierd/courierd/geo"
)

// Every setting differs from its default, so that one which is no longer read shows. No deadline
// is near enough to fire during a test.
const changedSettings = `{
  "maxTripMeters": 25000, "serviceRadiusMeters": 50000, "badWeather": true, "loadLimit": 4, "fixFreshFor": "7200s",
  "offerFanout": 2, "offerTimeout": "3500s", "reofferAfter": "3400s", "paymentTimeout": "3300s",
  "overdueAfter": "3200s", "defaultPromise": "3100s", "tipCap": "4.5", "poolFanout": 40,
  "acknowledgeTimeout": "3000s", "pickupTimeout": "2900s", "lostJobAction": "TIMEOUT_ACTION_CANCEL",
  "silentAfter": "7300s", "transferTimeout": "2800s", "deliveryAttempts": 3, "confirmTimeout": "2600s",
  "unconfirmedAction": "TIMEOUT_ACTION_DISPATCH", "scheduleLead": "1100s", "maxFixErrorMeters": 150,
  "rateFreshFor": "90000s", "settleWithin": "500000s", "pickupService": "100s", "dropoffService": "90s",
  "detourFactor": 1.4, "contactRetention": "5000000s", "backlogOrders": 12, "backlogAfter": "400s",
  "score": {"distanceWeight": 0.6, "ratingWeight": 0.25, "loadWeight": 0.15, "headingBonus": 0.05,
    "minDistanceMeters": 120, "headingToleranceDegrees": 50},
  "vehicles": {
    "walking": {"speedKmh": 4, "limitKmh": 31, "maxGrams": 9000},
    "bicycle": {"speedKmh": 16, "limitKmh": 71, "maxGrams": 19000},
    "motorcycle": {"speedKmh": 26, "limitKmh": 151, "maxGrams": 39000},
    "car": {"speedKmh": 23, "limitKmh": 181, "maxGrams": 900000}},
  "ladder": [
    {"mode": "DISPATCH_MODE_OFFER", "radiusMeters": 300, "duration": "3600s"},
    {"mode": "DISPATCH_MODE_GRAB", "radiusMeters": 5000, "duration": "3600s", "tipPercent": 10},
    {"mode": "DISPATCH_MODE_ASSIGN", "radiusMeters": 5000, "duration": "3600s", "tipPercent": 15, "urgent": true},
    {"mode": "DISPATCH_MODE_GRAB", "radiusMeters": 6000, "tipPercent": 25}],
  "paymentTimeouts": {"tiers": [{"fromAmount": "100", "timeout": "7200s"}]},
  "lookahead": {"offerLead": "50s", "horizon": "1700s", "longestHold": "2500s", "maxDetour": "800s",
    "maxLateness": "9000s", "patience": "14000s", "rideWeight": 0.2, "lateWeight": 0.3, "positionWeight": 0.4,
    "bundling": "BUNDLING_SAME_PICKUP", "addToRoutes": false, "queueJobs": false, "reposition": true, "budget": 70000},
  "overrides": {"rules": [{"name": "night by the river", "zoneId": "riverside", "startTime": "22:00",
    "endTime": "06:00", "settings": {"offerFanout": 1}}]}
}`

// The time factors cover the whole day alike, so that prices are the same whenever a test runs.
const fareTariff = `{
  "reason": "new fares", "baseFare": "8", "baseMeters": 200, "stepMeters": 100, "weatherFactor": "1.15",
  "distanceTiers": [{"fromMeters": 200, "toMeters": 600, "perKm": "1.50"}, {"fromMeters": 600, "perKm": "2.25"}],
  "weightTiers": [{"toGrams": 5000}, {"fromGrams": 5000, "fee": "2", "perKg": "0.50"}],
  "longDistance": {"overMeters": 1000, "fee": "3"}, "returnPercent": 30,
  "timeFactors": [{"name": "peak", "startTime": "06:00", "endTime": "18:00", "factor": "1.22"},
    {"name": "peak", "startTime": "18:00", "endTime": "06:00", "factor": "1.22"}],
  "cancellationFees": [{"state": "ORDER_STATE_ASSIGNED", "by": "CANCELLER_MERCHANT", "fee": "2", "percent": 10}]
}`

const payTariff = `{
  "kind": "TARIFF_KIND_PAY", "reason": "new pay", "baseFare": "6", "baseMeters": 200, "stepMeters": 100,
  "distanceTiers": [{"fromMeters": 200, "perKm": "1.10"}], "returnPercent": 40, "handoverPercent": 35,
  "cancellationFees": [{"state": "ORDER_STATE_ASSIGNED", "by": "CANCELLER_MERCHANT", "percent": 45}]
}`

// openCities sets up everything but the orders.
func (c *company) openCities() {
	c.openCity(scoreCity, "PLANNER_SCORE")
	c.openCity(lookaheadCity, "PLANNER_LOOKAHEAD")
	c.dispatcher = c.signToken("DISPATCHER", "desk", "score")
	c.customer = c.signToken("CUSTOMER", "customer", "")
	c.payments = c.signToken("PAYMENTS", "provider", "")

	c.post(c.admin, scoreCity+"/exchangeRates", `{"currency": "JPY", "units": 100, "rate": "5.00"}`)
	c.post(c.admin, scoreCity+"/tariffs", `{"baseFare": "20", "vehicle": "VEHICLE_CAR", "zoneId": "riverside",
	  "distanceTiers": [{"perKm": "3"}]}`)
	c.post(c.admin, scoreCity+"/tariffs/5:end", nil)

	c.addMerchants()
	c.addCouriers()
	c.addWebhook()
}

// daytimeZone returns a time zone in which midnight, and so the reports' next day, is hours away.
func daytimeZone() string {
	if time.Now().UTC().Hour() < 12 {
		return "Asia/Shanghai"
	}
	return "America/Bogota"
}

func (c *company) openCity(city, planner string) {
	c.post(c.admin, "/v1/cities", object{
		"id":          path.Base(city),
		"displayName": "城市 " + planner,
		"timeZone":    daytimeZone(),
		"currency":    "CNY",
		"center":      point(center),
	})
	c.post(c.admin, city+"/zones:import", streets.Zones())
	c.patch(c.admin, city+"/settings?reason=tuning", changedSettings)
	c.patch(c.admin, city+"/settings", object{"planner": planner, "offerFanout": 4})
	c.post(c.admin, city+"/tariffs", fareTariff)
	c.post(c.admin, city+"/tariffs", payTariff)
}

func (c *company) addMerchants() {
	c.post(c.admin, scoreCity+"/merchants", object{
		"id":             "shop",
		"displayName":    "Café 面馆",
		"pickup":         stop(center, "Counter"),
		"confirmsOrders": true,
	})
	keys := scoreCity + "/apiKeys"
	first := c.post(c.admin, keys, object{"merchantId": "shop", "displayName": "till"})
	rotated := c.postOnce(c.admin, keys+"/"+textAt(first, "id")+":rotate", "rotation", object{})
	leaked := c.post(c.admin, keys, object{"merchantId": "shop", "displayName": "leaked"})
	c.post(c.admin, keys+"/"+textAt(leaked, "id")+":revoke", object{})
	c.shopKey = textAt(rotated, "key")
	c.oldTokens = append(c.oldTokens, textAt(first, "key"), textAt(leaked, "key"))
}

func (c *company) addCouriers() {
	// The first two stay offline, so they get only what the dispatcher assigns them.
	c.hire(scoreCity, "veteran", object{"vehicle": "VEHICLE_BICYCLE", "rating": 4.5})
	c.hire(scoreCity, "loaded", object{"vehicle": "VEHICLE_CAR", "loadLimit": 8, "zoneIds": []string{"old-town"}})
	c.hire(scoreCity, "near", object{"phone": "555-0101"})
	c.hire(scoreCity, "far", object{})
	c.hire(lookaheadCity, "planned", object{})

	suspended := c.hire(scoreCity, "suspended", object{})
	record := scoreCity + "/couriers/suspended"
	c.postOnce(c.dispatcher, record+":revokeTokens", "revocation", object{"reason": "the phone was lost"})
	c.post(c.dispatcher, record+":suspend", object{"reason": "the licence has run out"})
	c.oldTokens = append(c.oldTokens, suspended.token)
	delete(c.couriers, suspended.id)

	documents := scoreCity + "/couriers/veteran/documents"
	licence := c.postOnce(c.dispatcher, documents+"?displayName=licence", "", c.picture(1))
	c.hold(c.dispatcher, documents+"/"+textAt(licence, "id"))
}

func (c *company) hire(city, id string, record object) courier {
	record["id"] = id
	record["displayName"] = "Courier " + id
	c.post(c.admin, city+"/couriers", record)
	link := c.post(c.admin, city+"/couriers/"+id+":createLink", object{})
	c.couriers[id] = courier{id: id, city: city, token: textAt(link, "token")}
	return c.couriers[id]
}

func (c *company) goOnline(who courier, where geo.Point) {
	fix := object{"point": point(where), "headingDegrees": 90, "accuracyMeters": 5}
	c.post(who.token, who.city+"/work:reportFixes", object{"fixes": []object{fix}})
	c.command(who, "goOnline", object{"shiftEndTime": after(8 * time.Hour)})
}

// addWebhook leaves one that has a dead letter, and is paused so that all later events wait.
func (c *company) addWebhook() {
	rejecting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer rejecting.Close()
	created := c.post(c.admin, scoreCity+"/webhooks", object{"url": rejecting.URL})
	webhook := scoreCity + "/webhooks/" + textAt(created, "id")

	c.place(c.customer, scoreCity, "unpaid", nil)
	c.awaitText(c.admin, webhook+"/deadLetters", "deadLetters.0.event.id")

	c.patch(c.admin, webhook, object{"paused": true})
	rotated := c.post(c.admin, webhook+":rotateSecret", object{})
	c.webhook = waitingWebhook{
		Path:    webhook,
		Token:   c.admin,
		Secrets: []string{textAt(created, "secret"), textAt(rotated, "secret")},
	}
}
