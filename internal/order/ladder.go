package order

import (
	"cmp"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

// RungsReached returns the rungs up to a waiting order's own, on a ladder that may have
// been edited since it got there. One that the planner holds is about to have the first.
func (o *Order) RungsReached(ladder settings.Ladder) settings.Ladder {
	if o.RungEndTime.IsZero() {
		return ladder
	}
	return ladder[:min(max(o.Rung, 1), len(ladder))]
}

// Escalate moves a waiting order up one rung. The rung gets its full time from
// now, so that an outage skips none.
func (d *Draft) Escalate(why string, s Scene) {
	d.Trigger = OnEscalation
	rung := d.climb(s)
	d.record(Escalated, s.By, rung+": "+why)
}

// Release starts the ladder's clock for an order that was held back from it.
func (d *Draft) Release(why string, s Scene) {
	d.Trigger = OnRelease
	rung := d.climb(s)
	d.record(Released, s.By, "released to "+rung+": "+why)
}

// KeepForPlanner takes an order that nobody has been asked about off the ladder again.
func (d *Draft) KeepForPlanner(why string, s Scene) {
	d.Rung, d.Stage, d.Trigger = 0, StagePlanned, ""
	d.RungEndTime = d.HoldEnd(s.Rules.Lookahead)
	d.schedule()
	d.record(Adjusted, s.By, "held for the planner: "+why)
}

// HoldEnd returns until when the planner may keep a waiting order off the ladder.
func (o *Order) HoldEnd(tuning settings.Lookahead) time.Time {
	return o.WaitTime.Add(tuning.LongestHold.Duration)
}

// startAttempt puts the order on the first rung, in the planner's hands or in the dispatchers', and says which.
func (d *Draft) startAttempt(event *Event, trigger Trigger, s Scene) string {
	d.Attempt++
	d.WaitTime = later(s.By.Time, d.ReadyTime)
	d.Trigger, d.Tip.Minor = trigger, 0
	event.Attempt = d.Attempt
	if d.whyTooHeavy(s.Rules.Vehicles) != "" {
		// Climbing would only lose time, and add a tip that can draw nobody.
		d.Stage, d.Trigger = StageQueue, ""
		d.Attention = including(d.Attention, NoCourier)
		return stageNames[StageQueue]
	}
	if s.Rules.Planner.PlansAhead() && d.ReadyTime.After(s.By.Time) {
		d.Stage, d.Trigger = StagePlanned, ""
		d.RungEndTime = d.HoldEnd(s.Rules.Lookahead)
		d.schedule()
		return "the planner, until a courier has to set out"
	}
	rung := d.climb(s)
	event.Rung = d.Rung
	return rung
}

// climb takes the next rung and describes it.
func (d *Draft) climb(s Scene) string {
	ladder := s.Rules.Ladder
	d.Rung++
	d.HighestRung, d.RungEndTime = max(d.HighestRung, d.Rung), time.Time{}
	if d.Rung < len(ladder) {
		d.RungEndTime = s.By.Time.Add(ladder[d.Rung-1].Duration.Duration)
	}
	return d.applyRung(s)
}

// FollowSettings brings a waiting order's pool radius and tip in line with its rung,
// which an edit or the time of day may have changed.
func (d *Draft) FollowSettings(s Scene) {
	radius, tip := d.PoolRadiusMeters, d.Tip
	rung := d.applyRung(s)
	if d.PoolRadiusMeters != radius || d.Tip != tip {
		d.Trigger = cmp.Or(d.Trigger, OnSettingsChange)
		d.record(Adjusted, s.By, "the settings now make it "+rung)
	}
}

func (d *Draft) raiseTip(minor int64, reason string, s Scene) error {
	if err := d.require("given a higher tip", PendingAssign); err != nil {
		return err
	}
	if minor <= d.Tip.Minor || minor > d.CourierPay.Minor {
		const format = "must be more than the %v that it is, and at most the courier's pay of %v"
		return refusal.Invalid("tip", format, d.Tip, d.CourierPay)
	}
	d.Tip.Minor = minor
	d.record(Adjusted, s.By, fmt.Sprintf("tip raised to %v: %s", d.Tip, cmp.Or(reason, "no reason given")))
	d.EditVersion = d.Version
	return nil
}

func (d *Draft) describe(rung settings.Rung) string {
	description := fmt.Sprintf("rung %d (%s) within %d m", d.Rung, stageNames[d.Stage], rung.RadiusMeters)
	if d.Tip.Minor > 0 {
		description += fmt.Sprintf(", tip %v", d.Tip)
	}
	return description
}

var stageNames = map[Stage]string{
	StageOffer: "offers", StagePool: "the pool", StageAssign: "assignment",
	StageUrgent: "urgent assignment", StageQueue: "the dispatchers' queue",
}

// applyRung sets all that follows from Rung and RungEndTime, and describes the rung.
func (d *Draft) applyRung(s Scene) string {
	climbed := d.RungsReached(s.Rules.Ladder)
	rung := climbed.Top()
	// A tip that couriers have seen never falls, even if the settings do.
	d.Tip.Minor = max(d.Tip.Minor, s.Rules.Tip(d.CourierPay, rung).Minor)
	d.PoolRadiusMeters = 0
	if climbed.HasPool() {
		d.PoolRadiusMeters = rung.RadiusMeters
	}
	switch {
	case d.RungEndTime.IsZero():
		d.Stage, d.Attention, d.Alerted = StageQueue, including(d.Attention, NoCourier), true
	case rung.Urgent:
		d.Stage = StageUrgent
	case rung.Mode == settings.ModeAssign:
		d.Stage = StageAssign
	case rung.Mode == settings.ModeGrab:
		d.Stage = StagePool
	default:
		d.Stage = StageOffer
	}
	d.schedule()
	return d.describe(rung)
}
