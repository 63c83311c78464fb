// Package testosrm gives tests a road router: a mock, or a real OSRM where one is named.
//
// The mock answers as OSRM 5.27.1 was seen to, and a test holds both to the same answers.
// Only its null cells, and its NoRoute, come from OSRM's document alone.
package testosrm

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/travel"
)

// The mock's town is a square around its center. Its streets run east to west, and a ride between two
// of them is as long as on a grid. All of this is in meters east and north of the center.
const (
	halfWidth   = 5000
	streetsGap  = 200
	riverNorth  = -300
	bridgeEast  = 3000
	islandsWest = -4000
)

// Mock is a router whose URL may end in /{profile}, as behind a proxy. Without that it is a car's.
type Mock struct {
	URL string
	// Routes and Tables count the requests for each.
	Routes, Tables atomic.Int64
	// MaxTableSize is OSRM's flag.
	MaxTableSize atomic.Int64
	// While Hangs, it never answers. While NoTables, a proxy refuses them.
	Hangs, NoTables atomic.Bool

	center geo.Point
}

// NewMock serves a town until the test ends.
func NewMock(t testing.TB, center geo.Point) *Mock {
	m := &Mock{center: center}
	m.MaxTableSize.Store(100)
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// At returns the point that lies so many meters east and north of the center.
func (m *Mock) At(east, north float64) geo.Point {
	return geo.Point{Lat: m.center.Lat + north/travel.MetersPerDegree, Lng: m.center.Lng + east/m.metersPerDegreeEast()}
}

func (m *Mock) metersPerDegreeEast() float64 {
	return travel.MetersPerDegree * math.Cos(m.center.Lat*math.Pi/180)
}

type object = map[string]any

// waypoint is a point, moved to the nearest road however far that is.
type waypoint struct {
	Distance    float64    `json:"distance"`
	Location    [2]float64 `json:"location"`
	east, north float64
}

func (m *Mock) snap(p geo.Point) (w waypoint) {
	east, north := (p.Lng-m.center.Lng)*m.metersPerDegreeEast(), (p.Lat-m.center.Lat)*travel.MetersPerDegree
	w.east = min(max(east, -halfWidth), halfWidth)
	w.north = min(max(math.Round(north/streetsGap)*streetsGap, -halfWidth), halfWidth)
	onRoad := m.At(w.east, w.north)
	w.Distance, w.Location = geo.Distance(p, onRoad), [2]float64{onRoad.Lng, onRoad.Lat}
	return w
}

// ride returns nil for no route.
func ride(from, to waypoint, metersPerSecond float64) (meters, seconds *float64) {
	if from.east < islandsWest != (to.east < islandsWest) {
		return nil, nil
	}
	across := math.Abs(from.east - to.east)
	if from.north < riverNorth != (to.north < riverNorth) {
		across = math.Abs(from.east-bridgeEast) + math.Abs(to.east-bridgeEast)
	}
	length := across + math.Abs(from.north-to.north)
	return new(math.Round(10*length) / 10), new(math.Round(10*length/metersPerSecond) / 10)
}

var speeds = map[string]float64{"car": 10, "bike": 15 / 3.6, "foot": 5 / 3.6}

func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// OSRM takes no notice of the profile that follows the service.
	parts, speed := strings.Split(r.URL.Path, "/")[1:], speeds["car"]
	if proxied, known := speeds[parts[0]]; known {
		parts, speed = parts[1:], proxied
	}
	isTable := len(parts) > 0 && parts[0] == "table"
	if isTable {
		m.Tables.Add(1)
	} else {
		m.Routes.Add(1)
	}
	switch {
	case m.Hangs.Load():
		<-r.Context().Done()
	case isTable && m.NoTables.Load():
		http.Error(w, "<html>Forbidden</html>", http.StatusForbidden)
	default:
		answer := m.answer(parts, optionsOf(r), speed)
		if answer["code"] != "Ok" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_ = json.NewEncoder(w).Encode(answer) // The caller may have hung up.
	}
}

// optionsOf reads the query by itself, since net/url refuses one with semicolons.
func optionsOf(r *http.Request) map[string]string {
	options := make(map[string]string)
	for option := range strings.SplitSeq(r.URL.RawQuery, "&") {
		name, value, _ := strings.Cut(option, "=")
		options[name] = value
	}
	return options
}

func (m *Mock) answer(path []string, options map[string]string, speed float64) object {
	if len(path) != 4 || path[1] != "v1" {
		return object{"code": "InvalidUrl"}
	}
	var points []waypoint
	radiuses := strings.Split(options["radiuses"], ";")
	for i, pair := range strings.Split(path[3], ";") {
		var p geo.Point
		if _, err := fmt.Sscanf(pair, "%f,%f", &p.Lng, &p.Lat); err != nil || math.Abs(p.Lat) > 90 {
			return object{"code": "InvalidOptions"}
		}
		points = append(points, m.snap(p))
		radius, err := strconv.ParseFloat(radiuses[min(i, len(radiuses)-1)], 64)
		if err == nil && points[i].Distance > radius {
			return object{"code": "NoSegment"}
		}
	}
	switch {
	case len(points) < 2:
		return object{"code": "InvalidOptions"}
	case path[0] == "table":
		return m.table(pick(points, options["sources"]), pick(points, options["destinations"]), speed)
	}
	return route(points[0], points[1], speed)
}

func pick(points []waypoint, indexes string) (picked []waypoint) {
	if indexes == "" {
		return points
	}
	for text := range strings.SplitSeq(indexes, ";") {
		if i, err := strconv.Atoi(text); err == nil && i < len(points) {
			picked = append(picked, points[i])
		}
	}
	return picked
}

func (m *Mock) table(sources, destinations []waypoint, speed float64) object {
	if size := int(m.MaxTableSize.Load()); len(sources)*len(destinations) > size*size {
		return object{"code": "TooBig"}
	}
	distances, durations := make([][]*float64, len(sources)), make([][]*float64, len(sources))
	for i, from := range sources {
		for _, to := range destinations {
			meters, seconds := ride(from, to, speed)
			distances[i], durations[i] = append(distances[i], meters), append(durations[i], seconds)
		}
	}
	return object{
		"code": "Ok", "sources": sources, "destinations": destinations, "distances": distances, "durations": durations,
	}
}

func route(from, to waypoint, speed float64) object {
	meters, seconds := ride(from, to, speed)
	if meters == nil {
		return object{"code": "NoRoute"}
	}
	corner := [2]float64{to.Location[0], from.Location[1]}
	line := object{"type": "LineString", "coordinates": [][2]float64{from.Location, corner, to.Location}}
	routes := []object{{"distance": meters, "duration": seconds, "geometry": line}}
	return object{"code": "Ok", "waypoints": []waypoint{from, to}, "routes": routes}
}
