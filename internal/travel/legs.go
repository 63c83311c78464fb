package travel

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/settings"
)

const (
	// A stop counts as made there and then only if a fix this fresh puts its courier this near. That leaves
	// out cancellations, taps that are sent late, and most false positions.
	freshFor   = time.Minute
	nearMeters = 150
	// A courier with more than this many minutes to spare may not set out at once.
	minutesToSpare = 10
)

// Ride is a leg that a courier has made.
type Ride struct {
	Leg
	Start time.Time
	Took  time.Duration
}

// Odometer times one courier's rides to their stops. Its zero value has seen none.
type Odometer struct {
	// from is where the ride under way began, and left is when. It is zero if none is being timed.
	from geo.Point
	left time.Time
	// LeaveTime is when they should be done at the last stop that they made.
	LeaveTime time.Time
}

// Change is one to a courier's record.
type Change struct {
	Before, After *courier.Courier
	// Fix is their last.
	Fix    courier.Fix
	Time   time.Time
	City   *settings.Settings
	Habits experience.Habits
}

// Note takes in a change, and returns the ride that it ends, if that can be told.
func (o *Odometer) Note(c Change) (ride Ride, timed bool) {
	for _, stop := range c.Before.Route {
		if c.After.Route.Index(stop.OrderID, stop.Kind) < 0 {
			return o.noteStop(c, stop)
		}
	}
	if len(c.Before.Route) == 0 && len(c.After.Route) > 0 && c.Fix.Fresh(c.Time, freshFor) && c.callsForHaste() {
		o.from, o.left = c.Fix.Point, lists.Latest(c.Time, o.LeaveTime)
	}
	return ride, false
}

// callsForHaste reports whether the courier has reason to set out for their next stop at once.
func (c Change) callsForHaste() bool {
	next := c.After.Route[0]
	last := c.After.Route.Index(next.OrderID, courier.Dropoff)
	if next.Kind != courier.Pickup || last < 0 {
		return true
	}
	ride := Straight{Speeds: c.City.Vehicles}.Ride(c.Fix.Point, next.Point, c.After.Vehicle)
	return c.After.Route[last].Ready.Sub(c.Time) < ride+minutesToSpare*c.City.Lookahead.Minute()
}

// noteStop follows a stop's leaving the route. As the planner reckons, half of the stay there comes after that.
func (o *Odometer) noteStop(c Change, stop courier.Stop) (ride Ride, timed bool) {
	last := *o
	*o = Odometer{}
	if !c.Fix.Fresh(c.Time, freshFor) || geo.Distance(c.Fix.Point, stop.Point) > nearMeters {
		return ride, false
	}
	o.LeaveTime = c.Time.Add(c.City.DropoffService.Duration / 2)
	if stop.Kind == courier.Pickup {
		o.LeaveTime = c.Time.Add(c.City.PickupService.Duration / 2)
	}
	if len(c.After.Route) > 0 && c.callsForHaste() {
		o.from, o.left = stop.Point, o.LeaveTime
	}
	arrival := stop.Arrived
	// Unless they said when they came, a wait for the goods or the window would be taken for riding.
	if arrival.IsZero() && stop.Kind != courier.Pickup && stop.Opens.Before(last.left) {
		arrival = c.Time.Add(-c.Habits.AtDoor(stop.Point, c.City))
	}
	ride = Ride{Leg{last.from, stop.Point, c.After.Vehicle}, last.left, arrival.Sub(last.left)}
	return ride, !last.left.IsZero() && arrival.After(last.left)
}
