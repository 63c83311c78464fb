package travel

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

const (
	// NoRoute is what a leg takes if the router knows of no way. The leg is then not asked about again.
	NoRoute = -time.Second

	// A shorter leg is across a yard or a road, of which a router knows nothing.
	shortestRouteMeters = 50
	// A courier who is this far from where a leg was measured needs it measured again.
	sameStartMeters = 20
	// Until then it serves within this distance, or a share of its own length if that is less.
	nearStartMeters = 150
	nearStartShare  = 1.0 / 3
)

// Route is a leg as a router has measured it.
type Route struct {
	Leg
	// Took is from door to door, or NoRoute. Walked is the part of it between the doors and their roads.
	Took, Walked time.Duration
}

// Routes is the times that a road router has given. It is never changed, and its zero value has none.
type Routes struct {
	// Vehicles that share a Profile share its table.
	tables      [len(Vehicles)]table
	corrections [len(Vehicles)]*correction
	// walks follows, for each table, how much of the city's legs is usually walked.
	walks [len(Vehicles)]usualWalk
}

// Profile returns the vehicle as which a router takes another: a car, a bicycle or a walker.
func Profile(vehicle courier.Vehicle) courier.Vehicle {
	if vehicle == courier.Walking || vehicle == courier.Bicycle {
		return vehicle
	}
	return courier.Car
}

// table files legs by their ends. An end is a stop, which stays where it is, and a start may be a moving courier.
type table map[stopKey]approaches

// stopKey is a point to a millionth of a degree. It is quicker to look up than the point.
type stopKey struct{ lat, lng int32 }

func keyOf(p geo.Point) stopKey { return stopKey{int32(p.Lat * 1e6), int32(p.Lng * 1e6)} }

// approaches is the measured legs to one stop.
type approaches struct {
	// eastScale is the length of a degree of longitude there, as a share of MetersPerDegree.
	eastScale float64
	// starts go from south to north.
	starts []start
}

// start is where a leg begins, in meters from its end, and how long it takes.
type start struct{ east, north, seconds, walkedSeconds float32 }

func (a *approaches) startOf(from, to geo.Point) start {
	degreesEast := from.Lng - to.Lng
	if math.Abs(degreesEast) > 180 {
		degreesEast = math.Remainder(degreesEast, 360)
	}
	return start{
		east:  float32(degreesEast * a.eastScale * MetersPerDegree),
		north: float32((from.Lat - to.Lat) * MetersPerDegree),
	}
}

// nearest returns the measured leg that starts nearest to a point and within a distance of it, or nil.
func (a *approaches) nearest(from, to geo.Point, withinMeters float32) (found *start) {
	wanted := a.startOf(from, to)
	withinMeters = min(withinMeters, nearStartShare*sqrt(wanted.east*wanted.east+wanted.north*wanted.north))
	// Halving skips most of the legs to a busy kitchen. A few are quicker read through.
	first, beyond := 0, len(a.starts)
	for south := wanted.north - withinMeters; beyond-first > 32; {
		if middle := (first + beyond) / 2; a.starts[middle].north < south {
			first = middle + 1
		} else {
			beyond = middle
		}
	}
	leastSquare := withinMeters * withinMeters
	for i := first; i < len(a.starts); i++ {
		east, north := a.starts[i].east-wanted.east, a.starts[i].north-wanted.north
		if north > withinMeters {
			break
		}
		if square := east*east + north*north; square < leastSquare {
			found, leastSquare = &a.starts[i], square
		}
	}
	return found
}

func (r Routes) nearest(leg Leg, withinMeters float32) *start {
	ways := r.tables[indexOf(Profile(leg.Vehicle))][keyOf(leg.To)]
	return ways.nearest(leg.From, leg.To, withinMeters)
}

// Missing returns the wanted legs that a router has yet to be asked about, each once and with its Profile.
func (r Routes) Missing(wanted []Leg) (missing []Leg) {
	listed := make(map[Leg]bool)
	for _, leg := range wanted {
		leg.Vehicle = Profile(leg.Vehicle)
		if r.nearest(leg, sameStartMeters) != nil || listed[leg] {
			continue
		}
		if geo.Distance(leg.From, leg.To) >= shortestRouteMeters {
			listed[leg] = true
			missing = append(missing, leg)
		}
	}
	return missing
}

// With returns the routes with some more, as a router has measured them.
func (r Routes) With(measured []Route) Routes {
	var added [len(Vehicles)]table
	for _, route := range measured {
		i := indexOf(Profile(route.Vehicle))
		ways, known := added[i][keyOf(route.To)]
		if !known {
			ways.eastScale = flatten(route.To, false).eastScale
			ways.starts = slices.Clone(r.tables[i][keyOf(route.To)].starts)
		}
		from := ways.startOf(route.From, route.To)
		from.seconds, from.walkedSeconds = float32(route.Took.Seconds()), float32(route.Walked.Seconds())
		r.walks[i].note(route)
		ways.starts = append(ways.starts, from)
		added[i] = added[i].set(route.To, ways)
	}
	for i, changed := range added {
		if changed != nil {
			changed.tidy()
			whole := make(table, len(r.tables[i])+len(changed))
			maps.Copy(whole, r.tables[i])
			maps.Copy(whole, changed)
			r.tables[i] = whole
		}
	}
	return r
}

// Only returns the routes without those that serve no wanted leg. So they are never more than the legs.
func (r Routes) Only(wanted []Leg) Routes {
	var kept [len(Vehicles)]table
	for _, leg := range wanted {
		i := indexOf(Profile(leg.Vehicle))
		ways := r.tables[i][keyOf(leg.To)]
		if serving := ways.nearest(leg.From, leg.To, nearStartMeters); serving != nil {
			ways.starts = kept[i][keyOf(leg.To)].starts
			ways.starts = append(ways.starts, *serving)
			kept[i] = kept[i].set(leg.To, ways)
		}
	}
	for _, t := range kept {
		t.tidy()
	}
	r.tables = kept
	return r
}

func (t table) set(to geo.Point, ways approaches) table {
	if t == nil {
		t = make(table)
	}
	t[keyOf(to)] = ways
	return t
}

// tidy sorts each stop's legs and drops repeats. The table must not be shared yet.
func (t table) tidy() {
	for to, ways := range t {
		slices.SortFunc(ways.starts, func(a, b start) int {
			return cmp.Or(cmp.Compare(a.north, b.north), cmp.Compare(a.east, b.east))
		})
		ways.starts = slices.Compact(ways.starts)
		t[to] = ways
	}
}
