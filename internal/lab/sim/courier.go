package sim

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

// simCourier is the truth about one shift. They ride their route in straight lines.
type simCourier struct {
	shift    day.Shift
	record   *courier.Courier
	position geo.Point
	// free is when they can leave their last stop.
	free time.Time
	// ride is nil while they stand with nothing to do.
	ride *ride

	phone phone

	rides     []*ride
	busy      time.Duration
	busySince time.Time
}

// ride is the way to one place, and the stay there.
type ride struct {
	from, to      geo.Point
	leave, arrive time.Time
	meters        float64
	// stop has no order if they ride only to wait there.
	stop    courier.Stop
	canTurn bool
}

func (c *simCourier) online() bool { return c.record.Availability == courier.Online }

func (c *simCourier) actor() order.Actor {
	return order.Actor{Role: order.CourierRole, ID: c.record.ID}
}

// nextFree returns where and when the ride or the stay that they are bound to ends.
func (c *simCourier) nextFree(now time.Time) (geo.Point, time.Time) {
	if c.ride != nil && !c.ride.canTurn {
		return c.ride.to, c.ride.arrive
	}
	return c.position, lists.Latest(now, c.free)
}

// moveFleet starts and ends shifts, and takes every courier up to the present.
func (r *run) moveFleet() {
	for len(r.couriers) < len(r.Day.Shifts) && !midnight.Add(r.Day.Shifts[len(r.couriers)].On).After(r.now) {
		r.startShift(r.Day.Shifts[len(r.couriers)])
	}
	r.working = slices.DeleteFunc(r.working, func(c *simCourier) bool {
		if c.online() && !r.now.Before(c.record.ShiftEnd) {
			r.fleet.signOff(c.record.ID)
		}
		for c.ride != nil && r.arrive(c) {
			r.setOut(c)
		}
		if c.ride != nil {
			c.position = c.ride.position(r.now)
		}
		r.sendFix(c)
		return !c.online() && len(c.record.Route) == 0
	})
}

func (r *run) startShift(shift day.Shift) {
	record := &courier.Courier{
		ID:           fmt.Sprintf("c%06d", len(r.couriers)),
		Vehicle:      shift.Vehicle,
		Rating:       courier.MaxRating,
		Availability: courier.Online,
		ShiftEnd:     midnight.Add(shift.Off),
	}
	c := &simCourier{shift: shift, record: record, position: shift.Start}
	r.couriers = append(r.couriers, c)
	r.working = append(r.working, c)
	r.byID[record.ID] = c
	r.fleet.signOn(record)
	c.phone.looked = r.now
	r.sendBeforeCommand(c, r.now)
}

func (r *run) sendFix(c *simCourier) {
	if r.Paced {
		r.usePhoneUntil(c, r.now)
		return
	}
	r.fleet.hearFix(c.record.ID, courier.Fix{Point: c.position, Time: r.now})
}

// share returns how much of the way is behind the courier, from 0 to 1.
func (ride *ride) share(at time.Time) float64 {
	if !at.Before(ride.arrive) {
		return 1
	}
	return max(0, float64(at.Sub(ride.leave))/float64(max(1, ride.arrive.Sub(ride.leave))))
}

func (ride *ride) position(at time.Time) geo.Point {
	share := ride.share(at)
	if share == 1 {
		return ride.to
	}
	return geo.Destination(ride.from, geo.Bearing(ride.from, ride.to), share*ride.meters)
}

// setOut starts a standing courier for their next stop, if they have one.
func (r *run) setOut(c *simCourier) {
	if route := c.record.Route; len(route) > 0 {
		r.startRide(c, route[0], false)
	}
}

func (r *run) startRide(c *simCourier, to courier.Stop, canTurn bool) {
	took := r.TrueTravel.Ride(c.position, to.Point, c.record.Vehicle)
	took = time.Duration(float64(took) * math.Exp(r.RideError*r.traffic.NormFloat64()))
	c.ride = &ride{
		from:    c.position,
		to:      to.Point,
		leave:   c.free,
		arrive:  c.free.Add(took),
		meters:  r.straight.Meters(c.position, to.Point),
		stop:    to,
		canTurn: canTurn,
	}
	c.rides = append(c.rides, c.ride)
}

// arrive makes the stop that a courier rides to, and reports whether it is done by now.
// Half of a stay comes before the goods change hands, and half after.
func (r *run) arrive(c *simCourier) bool {
	ride := c.ride
	var halfStay time.Duration
	var jobs []*job
	var commands []order.CommandKind
	done := ride.arrive
	switch ride.stop.Kind {
	case courier.Dropoff:
		halfStay = r.Settings.DropoffService.Duration / 2
		jobs = []*job{r.jobs[ride.stop.OrderID]}
		commands = []order.CommandKind{order.Deliver}
		done = done.Add(halfStay)
	case courier.Pickup:
		halfStay = r.Settings.PickupService.Duration / 2
		jobs = r.atTheCounter(c)
		commands = []order.CommandKind{order.PickUp, order.Depart}
		done = done.Add(halfStay)
		for _, j := range jobs {
			done = lists.Latest(done, j.ready, j.draft.AssignTime.Add(halfStay))
		}
	}
	if !ride.arrive.After(r.now) {
		r.sayArrived(c, jobs)
	}
	if done.After(r.now) {
		return false
	}
	r.usePhoneUntil(c, done)
	c.ride = nil
	c.free = done.Add(halfStay)
	c.position = ride.to
	r.fleet.hearFix(c.record.ID, courier.Fix{Point: ride.to, Time: done})
	for _, j := range jobs {
		for _, kind := range commands {
			r.send(c, order.Command{Kind: kind}, done, j)
		}
	}
	return true
}

// sayArrived does what the courier's page does at a stop, for each of its jobs once.
func (r *run) sayArrived(c *simCourier, jobs []*job) {
	ride := c.ride
	for _, j := range jobs {
		stop := c.record.Route[c.record.Route.Index(j.draft.ID, ride.stop.Kind)]
		if stop.Arrived.IsZero() {
			at := lists.Latest(ride.arrive, j.draft.AssignTime)
			r.fleet.hearFix(c.record.ID, courier.Fix{Point: ride.to, Time: at})
			r.send(c, order.Command{Kind: order.Arrive}, at, j)
		}
	}
}

// atTheCounter returns the jobs that the courier collects at their next stop.
func (r *run) atTheCounter(c *simCourier) (jobs []*job) {
	for _, stop := range c.record.Route {
		if stop.Kind != courier.Pickup || stop.Point != c.ride.to {
			break
		}
		jobs = append(jobs, r.jobs[stop.OrderID])
	}
	return jobs
}

// send gives a courier's command to its orders, and reports whether it took effect.
func (r *run) send(c *simCourier, command order.Command, at time.Time, jobs ...*job) bool {
	r.sendBeforeCommand(c, at)
	command.CourierID = c.record.ID
	drafts := make([]*order.Draft, len(jobs))
	held := c.record.Route
	return r.change(c, at, drafts, func() error {
		for i, j := range jobs {
			drafts[i] = j.draft.Clone()
			if err := drafts[i].ApplyCommand(command, r.scene(c.actor(), at, c)); err != nil {
				return err
			}
		}
		r.keepCourse(c, held)
		return r.checkGrubhubsRules(c, command, at)
	})
}

// countBusyTime follows a change to the courier's route.
func (c *simCourier) countBusyTime(before courier.Route, at time.Time) {
	route := c.record.Route
	switch {
	case len(before) == 0 && len(route) > 0:
		c.busySince = at
	case len(before) > 0 && len(route) == 0:
		c.busy += at.Sub(c.busySince)
	}
}

// turn sets a courier off who has been given work, or has lost the job that they were riding to.
func (r *run) turn(c *simCourier, at time.Time) {
	route := c.record.Route
	if ride := c.ride; ride != nil {
		onCourse := len(route) > 0 && route[0].Point == ride.to && route[0].Kind == ride.stop.Kind
		repositioning := ride.stop.OrderID == ""
		if onCourse || repositioning && (!ride.canTurn || len(route) == 0) {
			return
		}
		c.position = ride.position(at)
		ride.meters *= ride.share(at)
		c.ride = nil
	}
	c.free = lists.Latest(c.free, at)
	r.setOut(c)
}

// reposition sends the idle couriers who stand still to where they are told to wait.
func (r *run) reposition(spots dispatch.Spots) {
	for _, c := range r.working {
		if spot, told := spots[c.record.ID]; told && c.ride == nil && spot != c.position {
			c.free = lists.Latest(c.free, r.now)
			r.startRide(c, courier.Stop{Point: spot}, r.Day.Grubhub == nil)
		}
	}
}
