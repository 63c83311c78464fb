package server_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	zones    = "/v1/cities/beijing/zones"
	settings = "/v1/cities/beijing/settings"
	twoZones = "\ufeff" + `{"type":"FeatureCollection","features":[
		{"type":"Feature","properties":{"name":"东城"},"geometry":{"type":"Polygon",
				"coordinates":[[[116.3,39.8,44],[116.5,39.8,44],[116.5,40,44],[116.3,40,44]]]}},
		{"type":"Feature","properties":{"name":"East Side"},"geometry":{"type":"Polygon",
				"coordinates":[[[116.5,39.8],[116.6,39.8],[116.6,40],[116.5,40]]]}}]}`
)

func TestZonesSetTheServiceAreaAndWhereCouriersWork(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		quote := func(lng string) reply {
			return n.rest("POST /v1/cities/beijing/quotes", `{`+strings.Replace(trip, "116.41", lng, 1)+`}`)
		}
		n.expect(n.rest("POST "+zones+":import", strings.Replace(twoZones, "Polygon", "LineString", 1)), 400)
		n.expect(quote("116.65"), 200)
		n.expect(n.rest("POST "+zones+":import", twoZones), 200, "zones.0.id", "east-side", "zones.1.id", "东城")
		n.expect(quote("116.65"), 400, "message", "dropoff.point: is in none of the city's zones")

		read := n.expect(n.rest("GET "+zones+"/east-side", ""), 200, "geometry.coordinates.0.0.4.0", "116.5")
		paused := strings.Replace(strings.ReplaceAll(read.body, " ", ""), `"paused":false`, `"paused":true`, 1)
		n.expect(n.rest("PATCH "+zones+"/east-side", paused), 200)
		n.expect(n.rest("POST "+zones+":import", twoZones), 200, "zones.0.paused", "true")
		n.expect(quote("116.55"), 400, "details.0.reason", "ZONE_PAUSED")
		n.expect(quote("116.45"), 200)
		nextPage := n.rest("GET "+zones+"?pageSize=1", "").at("nextPageToken")
		n.expect(n.rest("GET "+zones+"?pageSize=1&pageToken="+nextPage, ""), 200,
			"zones.0.id", "东城",
			"nextPageToken", "",
		)

		outsider, local := n.Courier("outsider", 0), n.Courier("local", 1000)
		n.expect(n.rest("PATCH /v1/cities/beijing/couriers/outsider", `{"zoneIds":["west"]}`), 400)
		n.expect(n.rest("PATCH /v1/cities/beijing/couriers/outsider", `{"zoneIds":["east-side"]}`), 200)
		n.expect(n.rest("PATCH /v1/cities/beijing/couriers/local", `{"zoneIds":["东城"],"loadLimit":1}`), 200)
		id := n.Place()
		n.AwaitOffers(local, 1)
		n.expect(n.rest("GET "+orders+"/"+id+":explain?courierId=outsider", ""), 200,
			"courier.exclusion", "EXCLUSION_OTHER_ZONE",
		)
		if len(outsider.State().GetOffers()) != 0 || local.State().GetLoadLimit() != 1 {
			t.Errorf("the outsider has %v, and the local %v", outsider.State(), local.State())
		}
		n.expect(n.rest("DELETE "+zones+"/east-side", ""), 400, "details.0.reason", "ZONE_IN_USE")
		n.expect(n.rest("PATCH /v1/cities/beijing/couriers/outsider", `{"zoneIds":[]}`), 200, "zoneIds.#", "0")
		n.expect(n.rest("DELETE "+zones+"/east-side", ""), 200)
		n.expect(quote("116.55"), 400, "details.0.reason", "INVALID_ARGUMENT")
	})
}

func TestSettingsHaveVersionsAHistoryAndOverrides(t *testing.T) {
	onEachDatabase(t, func(_ *testing.T, n node) {
		desk := n.as(access.Dispatcher, "desk")
		for range 2 {
			n.expect(n.rest("PATCH "+settings+"?reason=rain", `{"version":1,"score":{"loadWeight":0.4}}`, desk...), 200,
				"version", "2",
			)
		}
		n.expect(n.rest("PATCH "+settings, `{"version":1,"loadLimit":9}`), 409, "details.0.reason", "VERSION_CONFLICT")

		// The hours are Beijing's, eight ahead of UTC.
		clock := func(hours time.Duration) string { return time.Now().UTC().Add(hours * time.Hour).Format("15:04") }
		overrides := fmt.Sprintf(`{"overrides":{"rules":[
			{"name":"now","zoneId":"东城","startTime":%q,"endTime":%q,"settings":{"badWeather":true}},
			{"name":"now in UTC","startTime":%q,"endTime":%q,"settings":{"badWeather":false}}]}}`,
			clock(7), clock(9), clock(-1), clock(1))
		n.expect(n.rest("PATCH "+settings, overrides), 400,
			"details.1.fieldViolations.0.field", "settings.overrides.rules[0].zone_id",
		)
		n.rest("POST "+zones+":import", twoZones)
		n.expect(n.rest("POST "+tariffs, `{"baseFare":"10","weatherFactor":"1.5","zoneId":"东城"}`), 200)
		current := n.expect(n.rest("PATCH "+settings, overrides), 200, "version", "3")
		n.expect(n.rest("PATCH "+settings, current.body), 200, "version", "3")
		n.expect(n.rest("POST /v1/cities/beijing/quotes", `{`+trip+`}`), 200, "price.amount", "15.00")
		n.expect(n.rest("DELETE "+zones+"/东城", ""), 400, "details.0.reason", "ZONE_IN_USE")
		n.expect(n.rest("PATCH "+settings, `{"overrides":{}}`), 200, "version", "4")
		n.expect(n.rest("POST /v1/cities/beijing/quotes", `{`+trip+`}`), 200, "price.amount", "10.00")
		n.expect(n.rest("DELETE "+zones+"/东城", ""), 400, "message", "tariff 3 is for zone 东城, and has not ended")

		const history = "GET " + settings + "/versions?pageSize=2"
		first := n.expect(n.rest(history, ""), 200,
			"versions.0.settings.version", "4",
			"versions.1.changes.0.field", "overrides",
		)
		n.expect(n.rest(history+"&pageToken="+first.at("nextPageToken"), ""), 200,
			"versions.0.actorId", "desk",
			"versions.0.reason", "rain",
			"versions.0.changes.#", "1",
			"versions.0.changes.0.field", "score.loadWeight",
			"versions.0.changes.0.before", "0.2",
			"versions.0.changes.0.after", "0.4",
			"versions.1.settings.version", "1",
			"nextPageToken", "",
		)
	})
}

func TestOnePlaceInThreeCoordinateSystems(t *testing.T) {
	n := onSQLite(t)
	places := map[string]geo.Point{
		"WGS84": {Lat: 39.915, Lng: 116.404},
		"GCJ02": {Lat: 39.916404, Lng: 116.410244},
		"BD09":  {Lat: 39.922700, Lng: 116.416627},
	}
	for given, p := range places {
		body := fmt.Sprintf(`{"pickup":{"point":{"lat":%v,"lng":%v,"system":"COORDINATE_SYSTEM_%s"}},%s}`,
			p.Lat, p.Lng, given, dropoff)
		id := n.rest("POST "+orders, body, "Idempotency-Key", given).at("id")
		for wanted, want := range places {
			got := n.expect(n.rest("GET "+orders+"/"+id, "", "Coordinate-System", wanted), 200,
				"pickup.point.system", "COORDINATE_SYSTEM_"+wanted,
			)
			lat, _ := strconv.ParseFloat(got.at("pickup.point.lat"), 64)
			lng, _ := strconv.ParseFloat(got.at("pickup.point.lng"), 64)
			if meters := geo.Distance(geo.Point{Lat: lat, Lng: lng}, want); meters > 5 {
				t.Errorf("given in %s and asked for in %s, it is %.0f m off", given, wanted, meters)
			}
		}
	}
	n.expect(n.rest("GET "+orders, "", "Coordinate-System", "mars"), 400)

	inGCJ02 := client.Config{Token: n.Register("c"), CoordinateSystem: pb.CoordinateSystem_COORDINATE_SYSTEM_GCJ02}
	amap, err := client.New(n.Config.GRPCAddr, inGCJ02)
	n.Check(err)
	defer func() { _ = amap.Close() }()
	link := amap.OpenLink(t.Context(), client.LinkConfig{})
	n.rest("POST "+orders+"/"+n.Place()+":assign", `{"courierId":"c"}`)
	assigned := n.Await(link, func(state *pb.CourierState) bool { return len(state.GetJobs()) == 1 })
	got := assigned.GetJobs()[0].GetPickup().GetPoint()
	meters := geo.Distance(geo.Point{Lat: got.GetLat(), Lng: got.GetLng()}, testserver.Pickup)
	if meters < 500 || meters > 600 {
		t.Errorf("on the stream the pickup is %v, %.0f m from its WGS-84 degrees", got, meters)
	}
}
