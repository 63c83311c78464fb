package sim

import (
	"errors"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// followGrubhubsRules puts an instance's rules over the settings. They are nothing more
// than settings and a way to travel.
func (r *run) followGrubhubsRules() {
	s, rules := &r.Settings, r.Day.Grubhub
	r.Day.Apply(s)
	r.Step = time.Minute
	r.engine.NoTurning = true
	r.straight = travel.Straight{Speeds: s.Vehicles, Plane: true, Step: time.Minute}
	s.Ladder = settings.Ladder{{Mode: settings.ModeOffer, RadiusMeters: 1_000_000}}
	s.PickupTimeout.Duration = rules.Limit
	s.Overrides = settings.Overrides{}

	tuning := &s.Lookahead
	if tuning.Bundling == settings.BundleAny {
		tuning.Bundling = settings.BundleSamePickup
	}
	// A bundle is final once its courier leaves for it, unless couriers may ride to a
	// restaurant first and be given its orders on the way.
	tuning.AddToRoutes = tuning.Reposition
	tuning.QueueJobs = false
	tuning.OfferLead.Duration = 0
	tuning.MaxLateness.Duration = max(rules.Limit-rules.Target, time.Nanosecond)
}

// keepCourse puts new work last if it would be delivered before a pickup that the courier already held.
// Under the rules, a courier's assignments are carried out in turn.
func (r *run) keepCourse(c *simCourier, held courier.Route) {
	if r.Day.Grubhub == nil {
		return
	}
	newWorkDone := false
	for _, stop := range c.record.Route {
		isHeld := held.Index(stop.OrderID, stop.Kind) >= 0
		if isHeld && stop.Kind == courier.Pickup && newWorkDone {
			c.record.Route = c.record.Route.SortedLike(held)
			return
		}
		newWorkDone = newWorkDone || !isHeld && stop.Kind == courier.Dropoff
	}
}

var errAgainstTheRules = errors.New("the pickup would be after the shift, or the drop-off past the limit")

// checkGrubhubsRules has a courier turn down what the rules forbid, which a planner may well offer.
func (r *run) checkGrubhubsRules(c *simCourier, command order.Command, at time.Time) error {
	if r.Day.Grubhub == nil || command.Kind != order.Accept {
		return nil
	}
	route := c.record.Route
	from, free := c.nextFree(at)
	world := lookahead.World{Now: at, Settings: &r.Settings, Travel: r.TrueTravel}
	for i, done := range world.Timetable(&lookahead.Courier{Courier: c.record, Stops: route, From: from, Time: free}) {
		limit := c.record.ShiftEnd
		if route[i].Kind == courier.Dropoff {
			limit = r.lastMoment(r.jobs[route[i].OrderID])
		}
		// A late kitchen can break a rule all by itself, and that is no reason to turn down more.
		if done.After(limit) && r.jobs[route[i].OrderID].draft.State == order.PendingAssign {
			return errAgainstTheRules
		}
	}
	return nil
}

func (r *run) lastMoment(j *job) time.Time {
	return midnight.Add(j.given.Placed + r.Day.Grubhub.Limit)
}

func (r *run) giveUpIfTooLate(j *job) {
	if r.Day.Grubhub != nil && j.draft.State == order.PendingAssign && r.now.After(r.lastMoment(j)) {
		// A waiting order can always be cancelled.
		_ = j.draft.Cancel(order.SystemCancels, "past the limit", r.scene(order.System, r.now))
		r.commit(j.draft)
	}
}
