package roads

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/travel"
)

const (
	// No round waits for a table, so it may take far longer than a route.
	tableTimeout = 2 * time.Second
	// By default OSRM refuses a table with more cells than 100 by 100.
	widestTable = 100
)

var errTooBig = errors.New("it refuses a table as too big")

// Each profile may be a server of its own. And tables fail apart from routes, so that no price moves when they do.
func newTableBreakers(log *slog.Logger) map[courier.Vehicle]*gobreaker.CircuitBreaker[[]travel.Route] {
	breakers := make(map[courier.Vehicle]*gobreaker.CircuitBreaker[[]travel.Route])
	for profile, name := range profiles {
		const warning = "the road router's table failed, so rides are timed by what was learned"
		breakers[profile] = newBreaker[[]travel.Route](log.With("profile", name), warning)
	}
	return breakers
}

// Measure asks for the times of legs, as Routes.Missing lists them, and yields them a table at a time.
// Legs that share their ends should be near each other in the list. It leaves out those of a vehicle
// that the router does not serve, and the rest of a vehicle's after a failure.
func (r *Router) Measure(ctx context.Context, legs []travel.Leg) iter.Seq[[]travel.Route] {
	return func(yield func([]travel.Route) bool) {
		byProfile := make(map[courier.Vehicle][]travel.Leg)
		for _, leg := range legs {
			byProfile[leg.Vehicle] = append(byProfile[leg.Vehicle], leg)
		}
		for _, profile := range travel.Vehicles {
			for left := byProfile[profile]; len(left) > 0; {
				routes, err := r.measureSome(ctx, left)
				if err != nil {
					break
				}
				if !yield(routes) {
					return
				}
				left = left[len(routes):]
			}
		}
	}
}

// Serves reports whether the router's times hold for a vehicle. A URL without {profile} is taken for a car's.
func (r *Router) Serves(vehicle courier.Vehicle) bool {
	return travel.Profile(vehicle) == courier.Car || strings.Contains(r.base, "{profile}")
}

// measureSome times as many of the first legs as fit in a table. They all have one profile.
func (r *Router) measureSome(ctx context.Context, legs []travel.Leg) ([]travel.Route, error) {
	if !r.Serves(legs[0].Vehicle) {
		return nil, errors.ErrUnsupported
	}
	return r.tableBreakers[legs[0].Vehicle].Execute(func() ([]travel.Route, error) {
		for {
			width := r.tableWidth.Load()
			routes, err := r.askTable(ctx, newTable(legs, int(width)))
			if !errors.Is(err, errTooBig) || width == 1 {
				return routes, err
			}
			// Its --max-table-size is lower than the default, and it does not say how low.
			r.tableWidth.CompareAndSwap(width, width/2)
		}
	})
}

// table is one request. Each leg is one of its cells.
type table struct {
	legs         []travel.Leg
	starts, ends []geo.Point
}

func newTable(legs []travel.Leg, width int) (t table) {
	for i, leg := range legs {
		newStart, newEnd := !slices.Contains(t.starts, leg.From), !slices.Contains(t.ends, leg.To)
		if newStart && len(t.starts) == width || newEnd && len(t.ends) == width {
			break
		}
		if newStart {
			t.starts = append(t.starts, leg.From)
		}
		if newEnd {
			t.ends = append(t.ends, leg.To)
		}
		t.legs = legs[:i+1]
	}
	return t
}

// query has no radiuses, since with them one point that is far from any road would fail the whole table.
func (t table) query() string {
	indexes := make([]string, len(t.starts)+len(t.ends))
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	sources, destinations := strings.Join(indexes[:len(t.starts)], ";"), strings.Join(indexes[len(t.starts):], ";")
	const format = "sources=%s&destinations=%s&annotations=duration,distance&generate_hints=false"
	return fmt.Sprintf(format, sources, destinations)
}

type tableAnswer struct {
	Code                  string
	Sources, Destinations []waypoint
	// A cell is null where there is no route.
	Durations, Distances [][]*float64
}

func (r *Router) askTable(ctx context.Context, t table) ([]travel.Route, error) {
	address := r.addressOf("table", t.legs[0].Vehicle, slices.Concat(t.starts, t.ends), t.query())
	var got tableAnswer
	status, err := r.get(ctx, address, r.tableTimeout, &got)
	if err != nil {
		return nil, err
	}
	if got.Code == "TooBig" {
		return nil, errTooBig
	}
	if got.Code != "Ok" || !t.isShapeOf(got.Durations) {
		return nil, fmt.Errorf("it answered with status %d, code %.40q and no usable table", status, got.Code)
	}
	if !t.isShapeOf(got.Distances) {
		got.Distances = nil
	}
	routes := make([]travel.Route, len(t.legs))
	for i, leg := range t.legs {
		row, column := slices.Index(t.starts, leg.From), slices.Index(t.ends, leg.To)
		routes[i] = got.routeOf(leg, row, column)
	}
	return routes, nil
}

func (t table) isShapeOf(cells [][]*float64) bool {
	isRagged := slices.ContainsFunc(cells, func(row []*float64) bool { return len(row) != len(t.ends) })
	return len(cells) == len(t.starts) && !isRagged
}

// routeOf refuses the same routes as Find does.
func (a *tableAnswer) routeOf(leg travel.Leg, row, column int) travel.Route {
	seconds, straight := a.Durations[row][column], geo.Distance(leg.From, leg.To)
	fromRoad, toRoad := metersOffRoad(a.Sources, row), metersOffRoad(a.Destinations, column)
	if !plausible(seconds) || max(fromRoad, toRoad) > snapMeters {
		return travel.Route{Leg: leg, Took: travel.NoRoute}
	}
	if a.Distances != nil && a.Distances[row][column] != nil && isAbsurd(*a.Distances[row][column], straight) {
		return travel.Route{Leg: leg, Took: travel.NoRoute}
	}
	took, walked := doorToDoor(*seconds, fromRoad+toRoad, straight)
	return travel.Route{Leg: leg, Took: took, Walked: walked}
}
