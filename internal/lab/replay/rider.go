package replay

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/lab/day"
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

// rider plays one courier: they answer for work, and ride their route in straight lines.
type rider struct {
	*run
	shift           day.Shift
	id, name        string
	flaky           bool
	server          *client.Client
	link            *client.Link
	random          *rand.Rand
	metersPerSecond float64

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
}

func (r *rider) ride(ctx context.Context) error {
	defer func() { r.jobsHeld.Add(int64(-r.load)) }()
	// Spread over the interval, the fleet's fixes do not come in waves.
	r.reportDue = time.Now().Add(time.Duration(r.random.Int64N(int64(reportWhileIdle))))
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		state, now := r.link.State(), time.Now()
		r.jobsHeld.Add(int64(len(state.GetJobs()) - r.load))
		r.load = len(state.GetJobs())
		online := state.GetAvailability() == pb.Availability_AVAILABILITY_ONLINE
		if !online && r.load == 0 {
			return nil
		}
		job := r.follow(state, now)
		asked, answerDue := r.nextQuestion(state, now)
		var err error
		switch {
		case online && r.clock.now() >= r.shift.Off:
			err = r.link.GoOffline(ctx)
		case online && !r.announced && r.clock.running():
			r.announced = true
			err = r.link.GoOnlineUntil(ctx, r.clock.when(r.shift.Off))
		case job != nil && job.GetState() == pb.OrderState_ORDER_STATE_PICKED_UP:
			err = r.finishStop(ctx, job)
		case job != nil && !now.Before(r.leg.finish):
			r.done = *r.leg
			err = r.finishStop(ctx, job)
		case asked != nil && !now.Before(answerDue):
			err = r.answer(ctx, asked)
		default:
			timer.Reset(r.nextWake(now, answerDue).Sub(now))
			select {
			case <-timer.C:
			case <-r.link.Changed():
			case <-r.link.Done():
			}
		}
		if ended := r.link.Err(); ended != nil {
			return ended
		}
		if err != nil {
			// A refusal, such as of an order that was just cancelled. The state will say.
			if err := r.awaitState(ctx, state); err != nil {
				return err
			}
		}
	}
}

// awaitState keeps a refused command from being repeated in a tight loop.
func (r *rider) awaitState(ctx context.Context, seen *pb.CourierState) error {
	if r.link.State() == seen {
		select {
		case <-r.link.Changed():
		case <-time.After(retryStopAfter):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// follow moves along the route and reports the position. It returns the job of
// the next stop, or nil.
func (r *rider) follow(state *pb.CourierState, now time.Time) *pb.Job {
	if r.leg != nil {
		r.at = r.leg.position(now, r.Streets)
	}
	before := r.leg
	job, kind := nextStop(state)
	switch spot := state.GetSuggestedWait(); {
	case job != nil && (r.leg == nil || r.leg.orderID != job.GetOrderId() || r.leg.kind != kind):
		r.leg = r.legToStop(job, kind, now)
	case job == nil && spot == nil:
		r.leg = nil
	case job == nil && (r.leg == nil || r.leg.to != pointOf(spot) || r.leg.orderID != ""):
		r.leg = r.legTo(pointOf(spot), now)
	}
	if r.leg == before && now.Before(r.reportDue) {
		return job
	}
	fix := &pb.Fix{Point: pointProto(r.at)}
	r.reportDue = now.Add(reportWhileIdle)
	if r.leg != nil && now.Before(r.leg.arrive) {
		// The planner times a route from the last fix, so a fast replay needs them often.
		every := min(max(r.clock.real(ridingFixInDay), minReportWhileRiding), reportWhileRiding)
		fix.HeadingDegrees, r.reportDue = new(geo.Bearing(r.at, r.leg.to)), now.Add(every)
	}
	r.link.Report(fix)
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

func (r *rider) legTo(to geo.Point, now time.Time) *leg {
	leave := latest(now, r.done.finish.Add(r.done.halfStay))
	return &leg{from: r.at, to: to, leave: leave, arrive: leave.Add(time.Duration(geo.Distance(r.at, to) / r.metersPerSecond * float64(time.Second)))}
}

func (r *rider) legToStop(job *pb.Job, kind pb.StopKind, now time.Time) *leg {
	stop, stay, ready := job.GetDropoff(), r.Settings.DropoffService, now
	if kind != pb.StopKind_STOP_KIND_DROPOFF {
		stop, stay, ready = job.GetPickup(), r.Settings.PickupService, job.GetReadyTime().AsTime()
	}
	next := r.legTo(pointOf(stop.GetPoint()), now)
	next.orderID, next.kind, next.halfStay = job.GetOrderId(), kind, stay.Duration/2
	if next.finish = latest(next.arrive.Add(next.halfStay), ready); kind == pb.StopKind_STOP_KIND_PICKUP && r.done.kind == kind && r.done.to == next.to {
		// They are at that counter already.
		next.arrive, next.finish = now, latest(now, ready)
	}
	return next
}

func pointOf(p *pb.Point) geo.Point { return geo.Point{Lat: p.GetLat(), Lng: p.GetLng()} }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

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

func (r *rider) finishStop(ctx context.Context, job *pb.Job) error {
	switch id := job.GetOrderId(); job.GetState() {
	case pb.OrderState_ORDER_STATE_ASSIGNED:
		return r.do(ctx, &pb.Command{Action: &pb.Command_PickUp{PickUp: &pb.PickUp{OrderId: id}}})
	case pb.OrderState_ORDER_STATE_PICKED_UP:
		return r.do(ctx, &pb.Command{Action: &pb.Command_Depart{Depart: &pb.Depart{OrderId: id}}})
	case pb.OrderState_ORDER_STATE_RETURNING:
		return r.do(ctx, &pb.Command{Action: &pb.Command_FinishReturn{FinishReturn: &pb.FinishReturn{OrderId: id}}})
	default:
		if err := r.do(ctx, &pb.Command{Action: &pb.Command_Deliver{Deliver: &pb.Deliver{OrderId: id}}}); err != nil {
			return err
		}
		r.delivered.Add(1)
		if r.OnDeliver != nil {
			r.OnDeliver(r.name, job)
		}
		return nil
	}
}

func (r *rider) nextWake(now, answerDue time.Time) time.Time {
	times := []time.Time{r.reportDue, answerDue, now.Add(r.clock.real(r.shift.Off - r.clock.now()))}
	if r.leg != nil {
		times = append(times, r.leg.arrive, r.leg.finish)
	}
	return slices.MinFunc(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }), time.Time.Compare)
}
