package order

import (
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/settings"
)

// Climbed returns the rungs up to a waiting order's own, on a ladder that may have
// been edited since it got there.
func (o *Order) Climbed(ladder settings.Ladder) settings.Ladder {
	if o.RungEndTime.IsZero() {
		return ladder
	}
	return ladder[:min(o.Rung, len(ladder))]
}

// Escalate moves a waiting order up one rung. The rung gets its full time from
// now, so that an outage skips none.
func (d *Draft) Escalate(why string, s Scene) {
	d.Trigger = OnEscalation
	rung := d.climb(s)
	d.record(Escalated, s.By, rung+": "+why)
}

// startAttempt puts the order on the first rung, and describes it.
func (d *Draft) startAttempt(event *Event, trigger Trigger, s Scene) string {
	d.Attempt++
	d.Trigger, d.Tip.Minor = trigger, 0
	rung := d.climb(s)
	event.Attempt, event.Rung = d.Attempt, d.Rung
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
	rung := d.occupyRung(ladder)
	// A tip that couriers have seen never falls, even if the settings do.
	d.Tip.Minor = max(d.Tip.Minor, s.Rules.Tip(d.CourierPay, rung).Minor)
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

// occupyRung sets all that follows from Rung and RungEndTime.
func (d *Draft) occupyRung(ladder settings.Ladder) settings.Rung {
	climbed := d.Climbed(ladder)
	rung := climbed.Top()
	if d.PoolRadiusMeters = 0; climbed.Pools() {
		d.PoolRadiusMeters = rung.RadiusMeters
	}
	switch {
	case d.RungEndTime.IsZero():
		d.Stage, d.Attention = StageQueue, d.Attention.with(NoCourier)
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
	return rung
}
