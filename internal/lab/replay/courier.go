package replay

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/travel"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	// In real time.
	reportWhileIdle      = 3 * time.Second
	reportWhileRiding    = time.Second
	minReportWhileRiding = 250 * time.Millisecond
	retryStopAfter       = time.Second
	// In the day's time.
	ridingFixInDay = 20 * time.Second
)

// simulatedCourier answers for work, and rides their route in straight lines.
type simulatedCourier struct {
	*run
	shift    day.Shift
	id, name string
	flaky    bool
	server   *client.Client
	link     *client.Link
	random   *rand.Rand
	vehicle  courier.Vehicle

	at        geo.Point
	leg       *leg
	reportDue time.Time
	// answerDue holds, by question, when to answer it. It is zero once answered.
	answerDue map[string]time.Time
	load      int
	// done is the last leg that ended in a pickup or a drop-off.
	done leg
	// announced is true once the server knows when the shift ends.
	announced bool
}

// leg is the ride to one stop and the stay there, or with no order the ride to a place to wait.
// As the planner reckons, the courier hands over at finish, half way through their stay.
type leg struct {
	orderID               string
	kind                  pb.StopKind
	from, to              geo.Point
	leave, arrive, finish time.Time
	halfStay              time.Duration
	saidArrived           bool
}

func (c *simulatedCourier) ride(ctx context.Context) error {
	defer func() { c.jobsHeld.Add(int64(-c.load)) }()
	// Spread over the interval, the fleet's fixes do not come in waves.
	c.reportDue = time.Now().Add(time.Duration(c.random.Int64N(int64(reportWhileIdle))))
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		state, now := c.link.State(), time.Now()
		c.jobsHeld.Add(int64(len(state.GetJobs()) - c.load))
		c.load = len(state.GetJobs())
		online := state.GetAvailability() == pb.Availability_AVAILABILITY_ONLINE
		if !online && c.load == 0 {
			return nil
		}
		job := c.follow(state, now)
		asked, answerDue := c.nextQuestion(state, now)
		var err error
		switch {
		case online && c.clock.now() >= c.shift.Off:
			err = c.link.GoOffline(ctx)
		case online && !c.announced && c.clock.running():
			c.announced = true
			err = c.link.GoOnlineUntil(ctx, c.clock.when(c.shift.Off))
		case job != nil && job.GetState() == pb.OrderState_ORDER_STATE_PICKED_UP:
			err = c.finishStop(ctx, job)
		case job != nil && c.Day.Roads != nil && !c.leg.saidArrived && !now.Before(c.leg.arrive):
			// A ride to a pickup is learned only from this.
			c.leg.saidArrived = true
			arrive := &pb.Command_Arrive{Arrive: &pb.Arrive{OrderId: job.GetOrderId()}}
			err = c.do(ctx, &pb.Command{Action: arrive})
		case job != nil && !now.Before(c.leg.finish):
			c.done = *c.leg
			err = c.finishStop(ctx, job)
		case asked != nil && !now.Before(answerDue):
			err = c.answer(ctx, asked)
		default:
			timer.Reset(c.nextWake(now, answerDue).Sub(now))
			select {
			case <-timer.C:
			case <-c.link.Changed():
			case <-c.link.Done():
			}
		}
		if ended := c.link.Err(); ended != nil {
			return ended
		}
		if err != nil {
			// A refusal, such as of an order that was just cancelled. The state will say.
			if err := c.awaitState(ctx, state); err != nil {
				return err
			}
		}
	}
}

// awaitState keeps a refused command from being repeated in a tight loop.
func (c *simulatedCourier) awaitState(ctx context.Context, seen *pb.CourierState) error {
	if c.link.State() == seen {
		select {
		case <-c.link.Changed():
		case <-time.After(retryStopAfter):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// follow moves along the route and reports the position. It returns the job of
// the next stop, or nil.
func (c *simulatedCourier) follow(state *pb.CourierState, now time.Time) *pb.Job {
	if c.leg != nil {
		c.at = c.leg.position(now, c.Streets)
	}
	before := c.leg
	job, kind := nextStop(state)
	spot := state.GetSuggestedWait()
	switch {
	case job != nil && (c.leg == nil || c.leg.orderID != job.GetOrderId() || c.leg.kind != kind):
		c.leg = c.legToStop(job, kind, now)
	case job == nil && spot == nil:
		c.leg = nil
	case job == nil && (c.leg == nil || c.leg.to != pointOf(spot) || c.leg.orderID != ""):
		c.leg = c.legTo(pointOf(spot), now)
	}
	if c.leg == before && now.Before(c.reportDue) {
		return job
	}
	fix := &pb.Fix{Point: pointProto(c.at)}
	c.reportDue = now.Add(reportWhileIdle)
	if c.leg != nil && now.Before(c.leg.arrive) {
		// The planner times a route from the last fix, so a fast replay needs them often.
		every := min(max(c.clock.real(ridingFixInDay), minReportWhileRiding), reportWhileRiding)
		fix.HeadingDegrees = new(geo.Bearing(c.at, c.leg.to))
		c.reportDue = now.Add(every)
	}
	c.link.Report(fix)
	return job
}

// nextStop passes over the jobs that the courier has not acknowledged.
func nextStop(state *pb.CourierState) (*pb.Job, pb.StopKind) {
	for _, stop := range state.GetRoute() {
		for _, job := range state.GetJobs() {
			if job.GetOrderId() == stop.GetOrderId() && job.GetAcknowledgeDeadline() == nil {
				return job, stop.GetKind()
			}
		}
	}
	return nil, pb.StopKind_STOP_KIND_UNSPECIFIED
}

func (c *simulatedCourier) legTo(to geo.Point, now time.Time) *leg {
	leave := lists.Latest(now, c.done.finish.Add(c.done.halfStay))
	ride := travel.Straight{Speeds: c.Settings.Vehicles}.Typical(geo.Distance(c.at, to), c.vehicle)
	if c.Day.Roads != nil {
		ride = c.clock.real(c.Day.Roads.Ride(c.at, to, c.vehicle))
	}
	return &leg{from: c.at, to: to, leave: leave, arrive: leave.Add(ride)}
}

func (c *simulatedCourier) legToStop(job *pb.Job, kind pb.StopKind, now time.Time) *leg {
	stop, stay, ready := job.GetDropoff(), c.Settings.DropoffService, job.GetWindowStartTime().AsTime()
	if kind != pb.StopKind_STOP_KIND_DROPOFF {
		stop, stay = job.GetPickup(), c.Settings.PickupService
		ready = job.GetReadyTime().AsTime().Add(c.lateness(job.GetOrderId()))
		ready = lists.Latest(ready, job.GetRunStartTime().AsTime())
	}
	next := c.legTo(pointOf(stop.GetPoint()), now)
	next.orderID, next.kind, next.halfStay = job.GetOrderId(), kind, stay.Duration/2
	next.finish = lists.Latest(next.arrive.Add(next.halfStay), ready)
	if kind == pb.StopKind_STOP_KIND_PICKUP && c.done.kind == kind && c.done.to == next.to {
		// They are at that counter already.
		next.arrive, next.finish = now, lists.Latest(now, ready)
	}
	return next
}

func pointOf(p *pb.Point) geo.Point { return geo.Point{Lat: p.GetLat(), Lng: p.GetLng()} }

func (l *leg) position(now time.Time, streets *day.Streets) geo.Point {
	if !now.Before(l.arrive) {
		return l.to
	}
	done := max(0, float64(now.Sub(l.leave))/float64(l.arrive.Sub(l.leave)))
	if streets != nil {
		return streets.Along(l.from, l.to, done)
	}
	return geo.Destination(l.from, geo.Bearing(l.from, l.to), done*geo.Distance(l.from, l.to))
}

func (c *simulatedCourier) finishStop(ctx context.Context, job *pb.Job) error {
	id := job.GetOrderId()
	switch job.GetState() {
	case pb.OrderState_ORDER_STATE_ASSIGNED:
		pickUp := &pb.PickUp{OrderId: id, CashCollected: job.GetCashFromSender()}
		return c.do(ctx, &pb.Command{Action: &pb.Command_PickUp{PickUp: pickUp}})
	case pb.OrderState_ORDER_STATE_PICKED_UP:
		return c.do(ctx, &pb.Command{Action: &pb.Command_Depart{Depart: &pb.Depart{OrderId: id}}})
	case pb.OrderState_ORDER_STATE_RETURNING:
		finish := &pb.Command_FinishReturn{FinishReturn: &pb.FinishReturn{OrderId: id}}
		return c.do(ctx, &pb.Command{Action: finish})
	default:
		deliver := &pb.Command_Deliver{Deliver: &pb.Deliver{OrderId: id, CashCollected: job.GetCashToCollect()}}
		if err := c.do(ctx, &pb.Command{Action: deliver}); err != nil {
			return err
		}
		c.delivered.Add(1)
		if c.OnDeliver != nil {
			c.OnDeliver(c.name, job)
		}
		return nil
	}
}

func (c *simulatedCourier) nextWake(now, answerDue time.Time) time.Time {
	times := []time.Time{c.reportDue, answerDue, now.Add(c.clock.real(c.shift.Off - c.clock.now()))}
	if c.leg != nil {
		times = append(times, c.leg.arrive, c.leg.finish)
	}
	return slices.MinFunc(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }), time.Time.Compare)
}
