package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
)

// rider plays one shift: they ride their route in straight lines.
type rider struct {
	shift    day.Shift
	record   *courier.Courier
	position geo.Point
	// free is when they can leave their last stop.
	free time.Time
	// ride is nil while they stand with nothing to do.
	ride *ride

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

func (who *rider) online() bool { return who.record.Availability == courier.Online }

func (who *rider) actor() order.Actor { return order.Actor{Role: order.CourierRole, ID: who.record.ID} }

// moveFleet starts and ends shifts, and takes every courier up to the present.
func (r *run) moveFleet() {
	for len(r.riders) < len(r.Day.Shifts) && !midnight.Add(r.Day.Shifts[len(r.riders)].On).After(r.now) {
		shift := r.Day.Shifts[len(r.riders)]
		who := &rider{shift: shift, record: &courier.Courier{
			ID: fmt.Sprintf("c%06d", len(r.riders)), Vehicle: shift.Vehicle, Rating: courier.MaxRating,
			Availability: courier.Online, ShiftEnd: midnight.Add(shift.Off),
		}}
		r.riders, r.working, r.byID[who.record.ID] = append(r.riders, who), append(r.working, who), who
		r.moveTo(who, shift.Start)
	}
	r.working = slices.DeleteFunc(r.working, func(who *rider) bool {
		if who.online() && !r.now.Before(who.record.ShiftEnd) {
			r.signOff(who)
		}
		for who.ride != nil && r.arrive(who) {
			r.setOut(who)
		}
		if who.ride != nil {
			r.moveTo(who, who.ride.position(r.now))
		}
		return !who.online() && len(who.record.Route) == 0
	})
}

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
func (r *run) setOut(who *rider) {
	if route := who.record.Route; len(route) > 0 {
		r.startRide(who, route[0], false)
	}
}

func (r *run) startRide(who *rider, to courier.Stop, canTurn bool) {
	took, meters := r.travel.Ride(who.position, to.Point, who.record.Vehicle), r.travel.Meters(who.position, to.Point)
	who.ride = &ride{from: who.position, to: to.Point, leave: who.free, arrive: who.free.Add(took), meters: meters, stop: to, canTurn: canTurn}
	who.rides = append(who.rides, who.ride)
}

// arrive makes the stop that a courier rides to, if it is done by now.
func (r *run) arrive(who *rider) bool {
	ride, half := who.ride, r.Settings.DropoffService.Duration/2
	var jobs []*job
	commands := []order.CommandKind{order.Deliver}
	switch ride.stop.Kind {
	case courier.Dropoff:
		jobs = []*job{r.jobs[ride.stop.OrderID]}
	case courier.Pickup:
		half, commands, jobs = r.Settings.PickupService.Duration/2, []order.CommandKind{order.PickUp, order.Depart}, r.atTheCounter(who)
	default:
		half = 0
	}
	done := ride.arrive.Add(half)
	for _, j := range jobs {
		if ride.stop.Kind == courier.Pickup {
			done = latest(done, j.ready, j.draft.AssignTime.Add(half))
		}
	}
	if done.After(r.now) {
		return false
	}
	who.ride, who.free = nil, done.Add(half)
	r.moveTo(who, ride.to)
	for _, j := range jobs {
		for _, kind := range commands {
			r.obey(who, order.Command{Kind: kind}, done, j)
		}
	}
	return true
}

// atTheCounter returns the jobs that the courier collects at their next stop.
func (r *run) atTheCounter(who *rider) (jobs []*job) {
	for _, stop := range who.record.Route {
		if stop.Kind != courier.Pickup || stop.Point != who.ride.to {
			break
		}
		jobs = append(jobs, r.jobs[stop.OrderID])
	}
	return jobs
}

func (r *run) obey(who *rider, command order.Command, at time.Time, jobs ...*job) bool {
	command.CourierID = who.record.ID
	drafts := make([]*order.Draft, len(jobs))
	return r.change(who, at, drafts, func() error {
		for i, j := range jobs {
			drafts[i] = j.draft.Clone()
			if err := drafts[i].Obey(command, r.scene(who.actor(), at, who)); err != nil {
				return err
			}
		}
		return r.checkDaysRules(who, command, at)
	})
}

// noticeRoute follows a change to a courier's route.
func (r *run) noticeRoute(who *rider, before courier.Route, at time.Time) {
	route := who.record.Route
	if who.online() {
		r.stops.Set(who, route)
	}
	switch {
	case len(before) == 0 && len(route) > 0:
		who.busySince = at
	case len(before) > 0 && len(route) == 0:
		who.busy += at.Sub(who.busySince)
	}
}

// turn sets a courier off who has been given work, or has lost the job that they were riding to.
func (r *run) turn(who *rider, at time.Time) {
	route := who.record.Route
	if ride := who.ride; ride != nil {
		onCourse := len(route) > 0 && route[0].Point == ride.to && route[0].Kind == ride.stop.Kind
		if onCourse || ride.stop.OrderID == "" && (!ride.canTurn || len(route) == 0) {
			return
		}
		r.moveTo(who, ride.position(at))
		who.ride, ride.meters = nil, ride.meters*ride.share(at)
	}
	who.free = latest(who.free, at)
	r.setOut(who)
}

// reposition sends the idle couriers who stand still to where they are told to wait.
func (r *run) reposition(spots dispatch.Spots) {
	for _, who := range r.working {
		if spot, told := spots[who.record.ID]; told && who.ride == nil && spot != who.position {
			who.free = latest(who.free, r.now)
			r.startRide(who, courier.Stop{Point: spot}, r.Day.Grubhub == nil)
		}
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
