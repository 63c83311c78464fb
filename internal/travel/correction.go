package travel

import (
	"math"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// A router knows the streets, but not their traffic, nor how this fleet rides and parks. So it is asked about
// some of the city's own trips, and its other times are scaled by how far it missed those.

const (
	// The router is checked against so many trips of each vehicle.
	mostChecks = 400
	// A district is so many of the learned map's cells wide, which is 2 km in most cities.
	cellsInDistrict = 4
	// In each district, so many trips' ends are taken to agree with the city as a whole.
	districtPull = 4
	// A leg is first taken to have this much walking, and then that of about the latest so many.
	firstWalkSeconds = 15
	walksRecalled    = 2000
)

// correction is how one vehicle's rides differ from the router's times.
type correction struct {
	// streets gives it a chart, and each hour's factor.
	streets *streets
	factor  float32
	// districts uses only each spot's slow.
	districts grid
}

// checksAmong picks the trips against which a router is checked, evenly from old to new.
func checksAmong(trips []Trip) []Trip {
	checks := make([]Trip, min(len(trips), mostChecks))
	for i := range checks {
		checks[i] = trips[i*len(trips)/len(checks)]
	}
	return checks
}

// Checks returns the legs that Routes must have for what a model has learned to correct them.
func Checks(model Model) (legs []Leg) {
	l, _ := model.(learned)
	for i, s := range l.Lessons.streets {
		if s == nil {
			continue
		}
		for _, trip := range s.checks {
			legs = append(legs, Leg{trip.from(), trip.to(), Vehicles[i]})
		}
	}
	return legs
}

// CorrectedBy returns the routes, set to be scaled by what a model has learned. A vehicle
// stays as it was until the router has been asked about most of its Checks.
func (r Routes) CorrectedBy(model Model) Routes {
	l, _ := model.(learned)
	for i, s := range l.Lessons.streets {
		if s == nil {
			r.corrections[i] = nil
		} else if misses, asked := r.missesOn(s, Vehicles[i]); 2*asked > len(s.checks) {
			r.corrections[i] = newCorrection(s, misses)
		}
	}
	return r
}

// usualWalk stands in for a trip's own way to its roads. Blurring has moved its ends into
// the middle of blocks, and a router that was taken at its word there would seem too slow.
type usualWalk struct{ beyondFirst float32 }

func (w usualWalk) seconds() float32 { return firstWalkSeconds + w.beyondFirst }

func (w *usualWalk) note(route Route) {
	if route.Took != NoRoute && !isBlurred(route.To) {
		w.beyondFirst += (float32(route.Walked.Seconds()) - w.seconds()) / walksRecalled
	}
}

func isBlurred(p geo.Point) bool {
	return p == blurredPoint(int32(math.Round(p.Lat/blurDegrees)), int32(math.Round(p.Lng/blurDegrees)))
}

// miss is a trip, and the factor by which it outlasted the router's time at its hour.
type miss struct {
	Trip
	factor float32
}

func (r Routes) missesOn(s *streets, vehicle courier.Vehicle) (misses []miss, asked int) {
	walked := r.walks[indexOf(Profile(vehicle))].seconds()
	for _, trip := range s.checks {
		measured := r.nearest(Leg{trip.from(), trip.to(), vehicle}, sameStartMeters)
		if measured == nil {
			continue
		}
		asked++
		if onRoad := measured.seconds - measured.walkedSeconds; onRoad > 0 {
			expected := (onRoad + min(walked, measured.walkedSeconds)) * s.factorAt(int(trip.Hour))
			misses = append(misses, miss{trip, float32(trip.Millis) / 1000 / expected})
		}
	}
	return misses, asked
}

func newCorrection(s *streets, misses []miss) *correction {
	// The router's own word counts as a few trips, and the median shrugs off the wild ones.
	factors := slices.Repeat([]float32{1}, tripsInSpeed)
	for _, m := range misses {
		factors = append(factors, m.factor)
	}
	c := &correction{streets: s, factor: quantile(factors, 0.5)}
	c.districts = grid{
		west:    s.shifts.west,
		south:   s.shifts.south,
		cellKm:  s.shifts.cellKm * cellsInDistrict,
		columns: s.shifts.columns/cellsInDistrict + 1,
		rows:    s.shifts.rows/cellsInDistrict + 1,
	}
	c.districts.corners = make([]spot, c.districts.columns*c.districts.rows)
	weights := make([]float32, len(c.districts.corners))
	for _, m := range misses {
		left := min(max(log(m.factor/c.factor), -2*largestMiss), 2*largestMiss)
		for _, end := range []geo.Point{m.from(), m.to()} {
			corners, _ := c.around(end)
			for _, corner := range corners {
				// Each end answers for half of what is left.
				c.districts.corners[corner.index].slow += corner.weight * left / 2
				weights[corner.index] += corner.weight
			}
		}
	}
	for i, weight := range weights {
		c.districts.corners[i].slow /= weight + districtPull
	}
	return c
}

func (c *correction) around(p geo.Point) (corners [4]corner, inside bool) {
	place := c.streets.chart.Place(p)
	return c.districts.around(float32(place.east/1000), float32(place.north/1000))
}

func (c *correction) slowAt(p geo.Point) (slow float32) {
	corners, _ := c.around(p)
	for _, corner := range corners {
		slow += corner.weight * c.districts.corners[corner.index].slow
	}
	return slow
}
