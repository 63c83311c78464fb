package travel

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// Over returns a city's model, with the router's times in place of its own wherever there are some.
func (r Routes) Over(model Model) Model {
	if straight, isStraight := model.(Straight); isStraight {
		model = learned{Straight: straight, Hour: AnyHour}
	}
	l, isLearned := model.(learned)
	if !isLearned {
		return model
	}
	l.routes = &r
	return l
}

// IsRouted reports whether a model has any of a router's times for a vehicle.
func IsRouted(model Model, vehicle courier.Vehicle) bool {
	l, _ := model.(learned)
	return l.routingOf(vehicle).table != nil
}

// Corrected returns what a leg takes by a model, given a router's time for it.
func Corrected(model Model, leg Leg, byRouter time.Duration) time.Duration {
	l, _ := model.(learned)
	r := l.routingOf(leg.Vehicle)
	return r.correct(float32(byRouter.Seconds()), leg.From, leg.To)
}

// routing is how a model uses the router's times for one vehicle at one hour.
type routing struct {
	table      table
	correction *correction
	factor     float32
}

func (l learned) routingOf(vehicle courier.Vehicle) routing {
	if l.routes == nil {
		return routing{factor: 1}
	}
	r := routing{
		table:      l.routes.tables[indexOf(Profile(vehicle))],
		correction: l.routes.corrections[indexOf(vehicle)],
		factor:     1,
	}
	if r.correction != nil {
		r.factor = r.correction.factor * r.correction.streets.factorAt(l.Hour)
	}
	return r
}

// slowAt returns the share that a place adds to any ride that starts or ends there.
func (r *routing) slowAt(p geo.Point) float32 {
	if r.correction == nil {
		return 0
	}
	return r.correction.slowAt(p)
}

func (r *routing) correct(seconds float32, from, to geo.Point) time.Duration {
	seconds *= r.factor * (1 + r.slowAt(from) + r.slowAt(to))
	return time.Duration(float64(seconds) * float64(time.Second))
}

// ride returns a leg's corrected time, if the router has given one.
func (r *routing) ride(from, to geo.Point) (took time.Duration, routed bool) {
	ways := r.table[keyOf(to)]
	measured := ways.nearest(from, to, nearStartMeters)
	if measured == nil || measured.seconds < 0 {
		return 0, false
	}
	return r.correct(measured.seconds, from, to), true
}

// routedPlace is what a router has said of a Place, for one vehicle.
type routedPlace struct {
	// A planner times the same few legs again and again, so the latest from here and to here are remembered.
	lastFrom, lastTo timedLeg
	// ways is looked up when a leg first ends here.
	ways    approaches
	hasWays bool
	slow    float32
}

// timedLeg is a ride between a place and another.
type timedLeg struct {
	other   *routedPlace
	seconds float64
}

func (p *Place) routedFor(pace *Pace) *routedPlace {
	if p.routed[pace.index] == nil {
		p.lookUpRouted(pace)
	}
	return p.routed[pace.index]
}

func (p *Place) lookUpRouted(pace *Pace) {
	p.routed[pace.index] = &routedPlace{slow: pace.routing.slowAt(p.point)}
}

func (c *Chart) routedSeconds(from, to *Place, pace *Pace) (seconds float64) {
	a, b := from.routedFor(pace), to.routedFor(pace)
	if a.lastFrom.other == b {
		return a.lastFrom.seconds
	}
	if b.lastTo.other == a {
		return b.lastTo.seconds
	}
	if !b.hasWays {
		b.ways, b.hasWays = pace.routing.table[keyOf(to.point)], true
	}
	if measured := b.ways.nearest(from.point, to.point, nearStartMeters); measured != nil && measured.seconds >= 0 {
		seconds = float64(measured.seconds * pace.routing.factor * (1 + a.slow + b.slow))
	} else {
		seconds = c.unroutedSeconds(from, to, pace)
	}
	a.lastFrom, b.lastTo = timedLeg{b, seconds}, timedLeg{a, seconds}
	return seconds
}
