package testosrm

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/lists"
)

type reply struct {
	Code                    string
	Durations               [][]float64
	Destinations, Waypoints []struct{ Distance float64 }
}

func TestTheMockAnswersAsARealRouterDoes(t *testing.T) {
	Each(t, func(t *testing.T, town Town) {
		ask := func(wantCode, service, query string, points ...geo.Point) (got reply) {
			t.Helper()
			pairs := lists.Map(points, func(p geo.Point) string { return fmt.Sprintf("%.5f,%.5f", p.Lng, p.Lat) })
			response, err := http.Get(town.CarURL + service + strings.Join(pairs, ";") + query)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = response.Body.Close() }()
			err = json.NewDecoder(response.Body).Decode(&got)
			refused := response.StatusCode == http.StatusBadRequest
			if err != nil || got.Code != wantCode || refused == (wantCode == "Ok") {
				t.Fatalf("%s gave %d, %q and %v; want %s", service+query, response.StatusCode, got.Code, err, wantCode)
			}
			return got
		}
		const table, route = "/table/v1/car/", "/route/v1/car/"

		byCar := ask("Ok", table, "?sources=0&destinations=1;2;3", town.Shop, town.Door, town.OffRoad, town.Nowhere)
		if off := byCar.Destinations; off[0].Distance > 20 || off[1].Distance < 90 || off[2].Distance < 1000 {
			t.Errorf("points are moved to their roads by %v", off)
		}
		if byCar.Durations[0][2] == 0 {
			t.Error("a point that is far from any road has no time")
		}
		onFoot := ask("Ok", "/table/v1/foot/", "", town.Shop, town.Door)
		if onFoot.Durations[0][1] != byCar.Durations[0][0] {
			t.Error("the profile in the path is heeded")
		}
		if got := ask("Ok", route, "?radiuses=500;500", town.Shop, town.OffRoad); got.Waypoints[1].Distance < 90 {
			t.Errorf("a route's waypoints are %v", got.Waypoints)
		}
		ask("NoSegment", route, "?radiuses=500;500", town.Shop, town.Nowhere)
		ask("NoSegment", table, "?radiuses=500;500;500", town.Shop, town.Door, town.Nowhere)
		ask("InvalidOptions", table, "", town.Shop)

		// The limit is on cells, and not on points.
		many := slices.Repeat([]geo.Point{town.Shop}, 101)
		ask("TooBig", table, "", many...)
		ask("Ok", table, "?sources=0", many...)
	})
}
