package order

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
)

// Each new attempt restarts the ladder, which would then never alert anybody.
const attemptsBeforeAlert = 3

// AssignBest gives a waiting order to the first candidate of a search, who must
// acknowledge it. Until then the order keeps its place on the ladder.
func (d *Draft) AssignBest(search *Search, s Scene) error {
	c, err := d.courierWithRoom(search.Candidates[0].CourierID, s)
	if err != nil {
		return err
	}
	urgent, rung, rungEnd := d.RungsReached(s.Rules.Ladder).Top().Urgent, d.Rung, d.RungEndTime
	if err := d.checkFit(c, s); err != nil {
		return err
	}
	if urgent && c.Route.Load() > 0 {
		return refusal.New(refusal.NotEligible, "courier %s is no longer free", c.ID)
	}
	event := d.enter(Assigned, s.By, fmt.Sprintf("assigned directly: %s; %v", search.Candidates[0].Standing, search))
	event.Rung = rung
	d.attachSearch(event, search)
	d.take(event, c, ByAssignment, s)
	d.Stage, d.Urgent = StageAcknowledgement, urgent
	d.Rung, d.RungEndTime = rung, rungEnd
	d.setStepEnd(s.By.Time.Add(s.Rules.AcknowledgeTimeout.Duration))
	return nil
}

// acknowledge does no harm to a job that needs none, since an app may always send it.
func (d *Draft) acknowledge(s Scene) error {
	if err := d.require("acknowledged", Assigned); err != nil {
		return err
	}
	if d.Stage == StageAcknowledgement {
		d.Stage, d.Rung, d.RungEndTime = "", 0, time.Time{}
		d.scheduleStep(s)
	}
	d.record(Acknowledged, s.By, "acknowledged").CourierID = d.CourierID
	return nil
}

// assign gives a waiting order to the courier whom a dispatcher chose.
func (d *Draft) assign(courierID, reason string, s Scene) error {
	keptForRun := d.Stage == StageHeld || d.Stage == StageBooked
	if err := d.allow(Assigned); err != nil && !keptForRun {
		return err
	}
	c, err := d.courierWithRoom(courierID, s)
	if err != nil {
		return err
	}
	if keptForRun {
		d.setRunPay(nil)
		d.recordAndReset(RunChanged, s.By, "taken out of the orders for runs, to be assigned by hand")
		d.passLadder("to be assigned by hand", s)
	}
	// A dispatcher who gives out the order has seen its ready time.
	d.dropReadyFarOff()
	reason = d.withOverruled("assigned by hand: "+cmp.Or(reason, "no reason given"), c, s)
	d.take(d.enter(Assigned, s.By, reason), c, ByHand, s)
	return nil
}

// TakeBack frees the courier of an order not yet picked up, and dispatches it again.
// An assignment that was never acknowledged was no more than an offer, so the order
// goes on from its rung; if it started anew, it might never reach a dispatcher.
func (d *Draft) TakeBack(reason string, s Scene) error {
	if err := d.require("taken back", Assigned); err != nil {
		return err
	}
	if d.Run.Wanted {
		return d.backToHold(reason, s)
	}
	d.Run = d.Run.withoutPlan()
	d.setRunPay(nil)
	rung, rungEnd := d.Rung, d.RungEndTime
	event := d.enter(PendingAssign, s.By, reason)
	d.dropCourier(event, s)
	d.AssignTime, d.Urgent = time.Time{}, false
	if rung == 0 {
		event.Reason += "; back to " + d.startAttempt(event, OnComingBack, s)
		if d.Attempt == attemptsBeforeAlert+1 {
			why := fmt.Sprintf("it has come back from a courier %d times", attemptsBeforeAlert)
			d.Flag(KeepsComingBack, "", why, s.By)
		}
		d.flagIfTooHeavy(s)
		return nil
	}
	d.Rung, d.RungEndTime = rung, rungEnd
	d.Trigger = OnComingBack
	event.Rung = rung
	d.applyRung(s)
	return nil
}

// takeBackAndBar is TakeBack for a courier who chose to leave, or was made to.
func (d *Draft) takeBackAndBar(reason string, s Scene) error {
	courierID := d.CourierID
	err := d.TakeBack(reason, s)
	if err == nil {
		d.BarredCouriers = including(d.BarredCouriers, courierID)
	}
	return err
}

// including returns a set with one more member, and leaves the one given alone.
func including[T comparable](set []T, member T) []T {
	if slices.Contains(set, member) {
		return set
	}
	return with(set, member)
}

// courierWithRoom returns the courier if they can be given one more job.
func (d *Draft) courierWithRoom(id string, s Scene) (*courier.Courier, error) {
	switch c := s.Couriers[id]; {
	case c == nil:
		return nil, courier.NotFound(id)
	case c.Suspended:
		return nil, refusal.New(refusal.NotEligible, "courier %s is suspended", id)
	case id == d.CourierID:
		return nil, refusal.Invalid("courier_id", "courier %s already has order %s", id, d.Number)
	default:
		return c, checkRoom(c, s)
	}
}

// loadLimit is that of the courier who is given a job.
func (s Scene) loadLimit(c *courier.Courier) int {
	if s.Shift != nil {
		return s.Shift.LoadLimit
	}
	return c.Limit(s.Rules.LoadLimit)
}

func checkRoom(c *courier.Courier, s Scene) error {
	if load, limit := c.Route.Load(), s.loadLimit(c); load >= limit {
		return refusal.New(refusal.CourierFull, "courier %s holds %d jobs, and the limit is %d", c.ID, load, limit)
	}
	return nil
}

// take gives a courier the job, in the event that says why.
func (d *Draft) take(event *Event, c *courier.Courier, way Way, s Scene) {
	event.CourierID, event.CourierVersion = c.ID, c.Version
	event.LoadLimit = s.loadLimit(c)
	event.Way = way
	d.CourierID, d.CourierName, d.CourierVehicle = c.ID, c.Name, c.Vehicle
	d.AssignTime = event.Time
	d.Claims.forgetLapse(c.ID)
	if event.Kind == StateChanged {
		d.Assignments++
	}
	if way != ByRun {
		d.Run = d.Run.withoutPlan()
	}
	switch kinds := stopsLeft[d.State]; way {
	case ByRun:
		c.Route = c.Route.WithPlanned(lists.Map(kinds, d.Stop)...)
	case ByHand:
		d.insertStops(c, s, kinds...)
	default:
		d.addStops(c, s, kinds...)
	}
	d.scheduleStep(s)
}

// free ends the job of the order's courier, whom the order goes on naming.
func (d *Draft) free(event *Event, s Scene) {
	c := s.Couriers[d.CourierID]
	event.CourierID, event.CourierVersion = c.ID, c.Version
	c.Route = c.Route.WithoutJob(d.ID)
}

// dropCourier frees a courier who is not to finish the order.
func (d *Draft) dropCourier(event *Event, s Scene) {
	d.free(event, s)
	d.PastCouriers = including(d.PastCouriers, d.CourierID)
	d.CourierID, d.CourierName, d.CourierVehicle = "", "", ""
}

// scheduleStep sets the deadline of the courier's next stop.
func (d *Draft) scheduleStep(s Scene) {
	if d.State == Assigned {
		d.setStepEnd(lists.Latest(s.By.Time, d.ReadyTime, d.Run.PickupTime).Add(s.Rules.PickupTimeout.Duration))
		return
	}
	ride := s.travel().Ride(d.Pickup.Point, d.Dropoff.Point, d.CourierVehicle)
	arrival := lists.Latest(s.By.Time.Add(ride), d.WindowStartTime, d.Run.DropoffTime)
	d.setStepEnd(arrival.Add(s.Rules.OverdueAfter.Duration))
}
