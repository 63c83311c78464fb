package travel

import (
	"math"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// MetersPerDegree is the length of a degree of latitude.
const MetersPerDegree = 6371008.8 * math.Pi / 180

// Chart is a Model made ready for a planner, which times a million rides in a round.
// It flattens the city, so that a straight ride costs one square root. Within 30 km of
// its origin, its distances are true to 1% even at a latitude of 60°.
type Chart struct {
	origin geo.Point
	// eastScale is the length of a degree of longitude, as a share of MetersPerDegree.
	eastScale float64

	model Model
	// isStraight is true if the chart can work out the model's rides by itself.
	isStraight  bool
	stepSeconds float64
}

// Place is a point on a Chart.
type Place struct {
	// east and north are in meters from the chart's origin.
	east, north float64
	point       geo.Point
	// spots has, by vehicle, what is learned of it. Each is looked up when first needed.
	spots [len(Vehicles)]*spot
	// routed is the same for what a router has said.
	routed [len(Vehicles)]*routedPlace
}

// Pace is a vehicle on a Chart.
type Pace struct {
	// SecondsPerMeter is the vehicle's typical pace along the straight line.
	SecondsPerMeter float64
	vehicle         courier.Vehicle

	// The rest is set if the vehicle's streets have been learned.
	streets      *streets
	index        int
	secondsPerKm float32
	// routing is set if a router has measured some of its rides.
	routing *routing
}

// NewChart returns a chart of the city around the origin.
func NewChart(model Model, origin geo.Point) Chart {
	straight, isStraight := model.(Straight)
	if l, isLearned := model.(learned); isLearned {
		straight, isStraight = l.Straight, true
	}
	chart := flatten(origin, straight.Plane)
	chart.model = model
	chart.isStraight = isStraight
	chart.stepSeconds = straight.Step.Seconds()
	return chart
}

// flatten returns a chart that can place points, but not time rides.
func flatten(origin geo.Point, plane bool) Chart {
	if plane {
		return Chart{origin: origin, eastScale: 1}
	}
	return Chart{origin: origin, eastScale: math.Cos(origin.Lat * math.Pi / 180)}
}

// Place puts a point on the chart.
func (c *Chart) Place(p geo.Point) Place {
	degreesEast := p.Lng - c.origin.Lng
	if math.Abs(degreesEast) > 180 {
		degreesEast = math.Remainder(degreesEast, 360)
	}
	// Rounding to millimeters keeps a plane's whole meters exact, so that Step rounds them rightly.
	return Place{
		east:  math.Round(degreesEast*c.eastScale*MetersPerDegree*1e3) / 1e3,
		north: math.Round((p.Lat-c.origin.Lat)*MetersPerDegree*1e3) / 1e3,
		point: p,
	}
}

// Pace puts a vehicle on the chart.
func (c *Chart) Pace(vehicle courier.Vehicle) Pace {
	if straight, ok := c.model.(Straight); ok {
		return Pace{SecondsPerMeter: straight.secondsPerMeter(vehicle), vehicle: vehicle}
	}
	pace := Pace{SecondsPerMeter: c.model.Typical(1000, vehicle).Seconds() / 1000, vehicle: vehicle}
	if l, isLearned := c.model.(learned); isLearned {
		pace.index = indexOf(vehicle)
		if pace.streets = l.Lessons.streets[pace.index]; pace.streets != nil {
			pace.secondsPerKm = pace.streets.paceAt(l.Hour)
		}
		if routing := l.routingOf(vehicle); routing.table != nil {
			pace.routing = new(routing)
		}
	}
	return pace
}

func (p *Place) spotFor(pace *Pace) *spot {
	if p.spots[pace.index] == nil {
		p.lookUp(pace)
	}
	return p.spots[pace.index]
}

func (p *Place) lookUp(pace *Pace) { p.spots[pace.index] = new(pace.streets.spotOf(p.point)) }

// Seconds is the model's Ride, in seconds. It may change the places, so one must not be shared among goroutines.
func (c *Chart) Seconds(from, to *Place, pace *Pace) float64 {
	if pace.routing != nil {
		return c.routedSeconds(from, to, pace)
	}
	return c.unroutedSeconds(from, to, pace)
}

func (c *Chart) unroutedSeconds(from, to *Place, pace *Pace) float64 {
	if pace.streets != nil {
		return float64(pace.streets.length(from.spotFor(pace), to.spotFor(pace)) * pace.secondsPerKm)
	}
	if !c.isStraight {
		return c.model.Ride(from.point, to.point, pace.vehicle).Seconds()
	}
	return roundUp(from.MetersTo(to)*pace.SecondsPerMeter, c.stepSeconds)
}

// MetersTo returns the length of the straight line to another place.
func (p *Place) MetersTo(other *Place) float64 {
	east, north := p.east-other.east, p.north-other.north
	return math.Sqrt(east*east + north*north)
}

// roundUp returns the next multiple of step. A step of 0 changes nothing.
func roundUp(seconds, step float64) float64 {
	if step > 0 {
		return math.Ceil(seconds/step-1e-9) * step
	}
	return seconds
}
