// Package roads asks an OSRM server for routes, and for tables of times. An answer comes quickly or not
// at all: after a few failures the server is left alone for a while, and callers estimate instead.
package roads

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/sony/gobreaker/v2"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
)

const (
	routeTimeout = 300 * time.Millisecond
	routesKept   = 10_000
	routeLife    = time.Hour
)

// Route is a way between two points.
type Route struct {
	Road   order.Road
	Points []geo.Point
}

// Router is safe for concurrent use.
type Router struct {
	base    string
	client  *http.Client
	breaker *gobreaker.CircuitBreaker[Route]
	cache   *lru.Cache[string, cached]

	routeTimeout, tableTimeout time.Duration

	tableBreakers map[courier.Vehicle]*gobreaker.CircuitBreaker[[]travel.Route]
	// tableWidth is the most starts, and the most ends, in one table.
	tableWidth atomic.Int64
}

type cached struct {
	Route
	at time.Time
}

// New takes the server's URL, in which {profile} stands for car, bike or foot.
func New(base string, log *slog.Logger) (*Router, error) {
	parsed, err := url.Parse(strings.ReplaceAll(base, "{profile}", "car"))
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP || parsed.Host == "" || parsed.RawQuery != "" {
		return nil, errors.New("--osrm should read http://host:5000, without /route/v1 or a query")
	}
	cache, err := lru.New[string, cached](routesKept)
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     time.Minute,
	}
	r := &Router{
		base:          strings.TrimSuffix(base, "/"),
		cache:         cache,
		client:        &http.Client{Transport: transport},
		breaker:       newBreaker[Route](log, "the road router failed, so a distance is estimated"),
		routeTimeout:  routeTimeout,
		tableTimeout:  tableTimeout,
		tableBreakers: newTableBreakers(log),
	}
	r.tableWidth.Store(widestTable)
	return r, err
}

// Close drops idle connections.
func (r *Router) Close() { r.client.CloseIdleConnections() }

// Find returns the route by road, or else the straight line times the detour factor.
func (r *Router) Find(ctx context.Context, from, to geo.Point, vehicle courier.Vehicle, detour float64) Route {
	straight := geo.Distance(from, to)
	query := fmt.Sprintf("overview=simplified&geometries=geojson&radiuses=%d;%d", snapMeters, snapMeters)
	address := r.addressOf("route", vehicle, []geo.Point{from, to}, query)
	known, found := r.cache.Get(address)
	if !found || time.Since(known.at) > routeLife {
		fresh, err := r.breaker.Execute(func() (Route, error) {
			// The route is worth keeping even if its caller hangs up.
			return r.ask(context.WithoutCancel(ctx), address, straight)
		})
		// If the router has failed, an old route beats an estimate.
		if err == nil {
			known = cached{fresh, time.Now()}
			r.cache.Add(address, known)
		}
	}
	if known.Road.Source == "" || isAbsurd(float64(known.Road.Meters), straight) {
		return Route{Road: order.Detour(straight, detour), Points: []geo.Point{from, to}}
	}
	// The road runs between the points' places on it, which may be closer together than they are.
	known.Road.Meters = max(known.Road.Meters, int(math.Round(straight)))
	if !r.Serves(vehicle) {
		known.Road.Seconds = 0
	}
	return known.Route
}

type answer struct {
	Code      string
	Waypoints []waypoint
	Routes    []struct {
		Distance, Duration *float64
		Geometry           struct{ Coordinates [][2]float64 }
	}
}

// ask returns the zero Route if the server knows of none.
func (r *Router) ask(ctx context.Context, address string, straightMeters float64) (Route, error) {
	var got answer
	status, err := r.get(ctx, address, r.routeTimeout, &got)
	if err != nil {
		return Route{}, err
	}
	if got.Code == "NoRoute" || got.Code == "NoSegment" {
		return Route{}, nil
	}
	if !got.usable() {
		const format = "it answered with status %d, code %.40q and no usable route"
		return Route{}, fmt.Errorf(format, status, got.Code)
	}
	best := got.Routes[0]
	// The way to the road adds to the time, but not to the distance, on which prices rest.
	offRoadMeters := metersOffRoad(got.Waypoints, 0) + metersOffRoad(got.Waypoints, 1)
	took, _ := doorToDoor(*best.Duration, offRoadMeters, straightMeters)
	route := Route{Road: order.Road{
		Source:  order.ByRoad,
		Meters:  int(math.Round(*best.Distance)),
		Seconds: int(math.Round(took.Seconds())),
	}}
	for _, pair := range best.Geometry.Coordinates {
		route.Points = append(route.Points, geo.Point{Lng: pair[0], Lat: pair[1]})
	}
	return route, nil
}

func (a answer) usable() bool {
	return a.Code == "Ok" && len(a.Routes) > 0 && plausible(a.Routes[0].Distance) && plausible(a.Routes[0].Duration)
}
