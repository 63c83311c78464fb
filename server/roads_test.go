package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/courierd/courierd/server"
)

func TestRoadsAreUsedWhileTheRouterAnswers(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	var hangs atomic.Bool
	// It follows OSRM's HTTP API document: longitude first, and status 400 with a code for no route.
	router := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		switch {
		case hangs.Load():
			<-r.Context().Done()
		case strings.HasPrefix(r.URL.Path, "/car/route/v1/car/116.40000,39.90000;116.41000,39.91000") &&
			strings.Contains(r.URL.RawQuery, "geometries=geojson"):
			_, _ = fmt.Fprint(w, `{"code":"Ok","waypoints":[],"routes":[{"distance":4200.4,"duration":3600.2,"legs":[],
				"geometry":{"type":"LineString","coordinates":[[116.4,39.9],[116.42,39.9],[116.41,39.91]]}}]}`)
		default:
			http.Error(w, `{"code":"NoRoute","message":"Impossible route"}`, http.StatusBadRequest)
		}
	}))
	defer router.Close()
	n := start(t, server.Config{Outside: server.Outside{OSRM: router.URL + "/{profile}"}})
	const quotes, estimated = "POST /v1/cities/beijing/quotes", "DISTANCE_SOURCE_DETOUR_ESTIMATE"
	to := func(lat float64) string {
		format := `{"pickup":{"point":{"lat":39.9,"lng":116.4}},"dropoff":{"point":{"lat":%v,"lng":116.4}}}`
		return fmt.Sprintf(format, lat)
	}
	var quote reply
	// On a slow machine even the mock can miss the timeout.
	n.eventually(func() (any, bool) {
		quote = n.rest(quotes, `{`+trip+`}`)
		return quote, quote.at("distanceSource") == "DISTANCE_SOURCE_ROAD"
	})
	arrival, _ := time.Parse(time.RFC3339, quote.at("estimatedDropoffTime"))
	if quote.at("distanceMeters") != "4200" || time.Until(arrival) < time.Hour {
		t.Errorf("the quote is %v", quote)
	}
	before := asked.Load()
	id := n.placeWith("1", "")
	n.expect(n.rest("GET "+orders+"/"+id+"/route", ""), 200, "points.#", "3", "points.1.lng", "116.42")
	if asked.Load() != before {
		t.Error("a route was not kept")
	}
	n.expect(n.rest(quotes, to(39.909)), 200, "distanceSource", estimated, "distanceMeters", "1301")

	hangs.Store(true)
	before = asked.Load()
	for i := range 8 {
		n.expect(n.rest("POST "+orders, to(39.91+float64(i)/1000), "Idempotency-Key", fmt.Sprint("down", i)), 200,
			"distanceSource", estimated,
		)
	}
	if tries := asked.Load() - before; tries > 4 {
		t.Errorf("a router that hangs was asked %d times", tries)
	}
	n.Stop()
	n.Start()
	quoted := n.placeWith("2", `,"quoteId":"`+quote.at("id")+`"`)
	n.expect(n.rest("GET "+orders+"/"+quoted, ""), 200,
		"distanceMeters", "4200",
		"price.amount", quote.at("price.amount"),
	)
	nearer := `{"dropoff":{"point":{"lat":39.909,"lng":116.4}}}`
	n.expect(n.rest("POST "+orders+"/"+quoted+":changeDropoff", nearer), 200,
		"distanceSource", estimated,
		"distanceMeters", "1301",
	)
	n.RequireCleanAudit()
}
