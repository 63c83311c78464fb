package sim

import (
	"errors"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// followTheDaysRules puts what the day's files lay down over the settings. Grubhub's
// rules are nothing more than settings and a way to travel.
func (r *run) followTheDaysRules() {
	s, rules := &r.Settings, r.Day.Grubhub
	r.travel = travel.Straight{Speeds: s.Vehicles}
	if rules == nil {
		return
	}
	r.Day.Apply(s)
	r.Step, r.travel = time.Minute, travel.Straight{Speeds: s.Vehicles, Plane: true, Step: time.Minute}
	s.Ladder, s.PickupTimeout.Duration = settings.Ladder{{Mode: settings.ModeOffer, RadiusMeters: 1_000_000}}, rules.Limit
	s.Overrides = settings.Overrides{}
	tuning := &s.Lookahead
	if tuning.Bundling == settings.BundleAny {
		tuning.Bundling = settings.BundleSamePickup
	}
	// A bundle is final once its courier leaves for it, unless couriers may ride to a
	// restaurant first and be given its orders on the way.
	tuning.AddToRoutes, tuning.QueueJobs = tuning.Reposition, false
	tuning.OfferLead.Duration, tuning.MaxLateness.Duration = 0, max(rules.Limit-rules.Target, time.Nanosecond)
}

var errAgainstTheRules = errors.New("the pickup would be after the shift, or the drop-off past the limit")

// checkDaysRules has a courier turn down what Grubhub's rules forbid. Only the lookahead
// planner knows better than to offer it.
func (r *run) checkDaysRules(who *rider, command order.Command, at time.Time) error {
	if r.Day.Grubhub == nil || command.Kind != order.Accept {
		return nil
	}
	bound, route := r.view(who).Bound, who.record.Route
	if bound.Time.IsZero() {
		bound = dispatch.Bound{Point: who.position, Time: at}
	}
	world := lookahead.World{Now: at, Settings: &r.Settings, Travel: r.travel}
	for i, done := range world.Timetable(&lookahead.Courier{Courier: who.record, Stops: route, From: bound.Point, Time: bound.Time}) {
		limit := who.record.ShiftEnd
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

func (r *run) lastMoment(j *job) time.Time { return midnight.Add(j.given.Placed + r.Day.Grubhub.Limit) }

func (r *run) giveUpIfTooLate(j *job) {
	if r.Day.Grubhub != nil && j.draft.State == order.PendingAssign && r.now.After(r.lastMoment(j)) {
		_ = j.draft.Cancel(order.SystemCancels, "past the limit", r.scene(order.System, r.now)) // A waiting order can be cancelled.
		r.commit(j.draft)
	}
}
