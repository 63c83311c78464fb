// Package lookahead plans all of a city's waiting orders at once. It is pure, and
// keeps nothing from round to round but the Demand that it is given.
//
// A round first matches orders to couriers at least cost, one each. It then places
// the rest, and moves orders between routes while that lowers the cost, which makes
// the bundles and the second trips. All of it is tentative: the caller offers only
// the trips that cannot wait.
package lookahead

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// Order is an order that waits for a courier.
type Order struct {
	Pickup, Dropoff courier.Stop
	// LoadLimit holds for couriers with none of their own.
	LoadLimit int
	// CashLimit is the most cash, in minor units, that its courier may come to hold. 0 is no limit.
	CashLimit int64
	// Pressing is true if it should be offered now, and not when a courier has room.
	Pressing bool
}

// Courier is a courier as the planner sees them.
type Courier struct {
	*courier.Courier
	// Stops are their route, with any offer that they have open.
	Stops courier.Route
	// They are, were or will be at From at Time, and go on from there.
	From geo.Point
	Time time.Time
	// Doubtful is true of one who is less likely to answer.
	Doubtful bool
	// Answering is true while they have an offer open, and can be made no other.
	Answering bool
}

// World is what times a route.
type World struct {
	Now      time.Time
	Settings *settings.Settings
	Travel   travel.Model
	Habits   experience.Habits
	// Answers may be nil.
	Answers *Answers
}

// Problem is one round.
type Problem struct {
	World
	Orders []Order
	// Candidates returns couriers who may have an order: up to count idle ones, nearest
	// first, and up to as many whose stops are nearest. more says whether there may be further
	// idle ones. One courier is always the same pointer. It is called for several orders at once,
	// and the solver keeps what it returns.
	Candidates func(order, count int) (found []*Courier, more bool)
	// Demand may be nil.
	Demand *Demand
}

// Plan is the outcome of a round.
type Plan struct {
	// Prospects are in the order of the problem's orders.
	Prospects []Prospect
	// Cost is in seconds of customers' waiting.
	Cost        float64
	Evaluations int
}

// Prospect is what the plan holds for one order.
type Prospect struct {
	// Trip is nil if no courier can take the order within the plan.
	Trip            *Trip
	Pickup, Dropoff time.Time
	// RestUntil is ahead if so many couriers are to be had that the order can be left out of
	// the rounds until then.
	RestUntil time.Time
	// Options holds what the order alone would add to each candidate's route.
	Options []Option
}

// Option is one courier's cost for one order.
type Option struct {
	Courier *Courier
	// Cost is infinite if the order does not fit their route or shift.
	Cost float64

	alone insertion
}

// Trip is the new orders that a courier would carry together.
type Trip struct {
	Courier  *Courier
	OrderIDs []string
	// LeaveBy is the last moment at which the courier can have it with no loss.
	LeaveBy time.Time
	// Offerable is false while an earlier trip, or the load limit, is in the way.
	Offerable bool

	// The trip ends with the stop at last.
	route []stop
	last  int
}

// Route returns the courier's stops with those of this trip and any before it.
func (t *Trip) Route() (stops courier.Route) {
	for i, s := range t.route {
		switch {
		case i > t.last && !s.held:
		case s.isPickup:
			stops = append(stops, *s.pickup)
		default:
			stops = append(stops, *s.dropoff)
		}
	}
	return stops
}

// Solve plans a round. The same problem always gives the same plan.
func Solve(problem Problem) Plan {
	if len(problem.Orders) == 0 {
		return Plan{}
	}
	return newSolver(problem).solve()
}

func (s *solver) solve() Plan {
	s.matchAll()
	s.placeTheRest()
	s.improve()
	return s.plan()
}

// Timetable returns when a courier would make each of their stops.
func (w World) Timetable(c *Courier) []time.Time {
	t := newTimer(w, c.From, nil)
	r := t.newTour(c)
	times := make([]time.Time, len(r.route))
	for i, at := range t.timetable(r) {
		times[i] = t.clock(at.done)
	}
	return times
}
