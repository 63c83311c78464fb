package lookahead

import (
	"math"
	"time"

	"github.com/courierd/courierd/geo"
)

// MetersPerDegree is the length of a degree of latitude.
const MetersPerDegree = 6371008.8 * math.Pi / 180

// Travel says how long a ride takes. Its zero value rides the straight line on Earth.
type Travel struct {
	// Plane takes a degree for MetersPerDegree in both directions, everywhere.
	Plane bool
	// Step, if set, rounds every ride up to a multiple of it.
	Step time.Duration
}

// place is in meters, east and north of a point near the city.
type place struct{ x, y float64 }

// chart flattens a city. Within 30 km of its origin, it is true to 1% even at 60°.
type chart struct {
	Travel
	origin geo.Point
	across float64
	step   float64
}

func (t Travel) chart(origin geo.Point) chart {
	c := chart{Travel: t, origin: origin, across: 1, step: t.Step.Seconds()}
	if !t.Plane {
		c.across = math.Cos(origin.Lat * math.Pi / 180)
	}
	return c
}

func (c *chart) place(p geo.Point) place {
	east := p.Lng - c.origin.Lng
	if math.Abs(east) > 180 {
		east = math.Remainder(east, 360)
	}
	// Whole millimeters keep a plane's whole meters exact, for Step to round.
	return place{math.Round(east*c.across*MetersPerDegree*1e3) / 1e3, math.Round((p.Lat-c.origin.Lat)*MetersPerDegree*1e3) / 1e3}
}

func (a place) metersTo(b place) float64 {
	dx, dy := a.x-b.x, a.y-b.y
	return math.Sqrt(dx*dx + dy*dy)
}

func (c *chart) ride(from, to place, secondsPerMeter float64) float64 {
	seconds := from.metersTo(to) * secondsPerMeter
	if c.step > 0 {
		return math.Ceil(seconds/c.step-1e-9) * c.step
	}
	return seconds
}

func pace(kmh float64) (secondsPerMeter float64) { return 3.6 / kmh }

// Ride returns how long a ride takes at a speed, and its length.
func (t Travel) Ride(from, to geo.Point, kmh float64) (took time.Duration, meters float64) {
	c := t.chart(from)
	end := c.place(to)
	return time.Duration(c.ride(place{}, end, pace(kmh)) * float64(time.Second)), place{}.metersTo(end)
}
