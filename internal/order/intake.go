package order

import (
	"cmp"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// CheckWindow refuses a scheduled order that could not arrive in its window.
func (o *Order) CheckWindow(city settings.Settings, now time.Time) error {
	switch end := cmp.Or(o.PromisedTime, o.WindowStartTime.Add(city.DefaultPromise.Duration)); {
	case o.WindowStartTime.IsZero():
	case end.Before(o.WindowStartTime):
		return refusal.Invalid("window_start_time", "is after promised_time, which is the window's end")
	case end.Before(now):
		return refusal.Invalid("window_start_time", "starts a window that ended at %s", end.Format(time.RFC3339))
	case end.Before(o.ReadyTime):
		return refusal.Invalid("ready_time", "is after the window's end")
	}
	return nil
}

// RideTime returns how long the trip takes. With no vehicle asked for, it is a motorcycle's.
func (o *Order) RideTime(speeds settings.Vehicles) time.Duration {
	return travel.Straight{Speeds: speeds}.Typical(o.StraightMeters(), o.Vehicle)
}

// ReadyFrom returns when the goods of an order placed now should first be collected.
func (o *Order) ReadyFrom(speeds settings.Vehicles, now time.Time) time.Time {
	if !o.WindowStartTime.IsZero() {
		now = later(now, o.WindowStartTime.Add(-o.RideTime(speeds)))
	}
	return later(now, o.ReadyTime)
}

// Place starts a new order. One on account or in cash needs no payment, and nor does a free one.
func Place(o Order, s Scene) *Draft {
	d := &Draft{Order: o}
	d.CreateTime, d.Tip = s.By.Time, o.CourierPay.With(0)
	expected := cmp.Or(d.WindowStartTime, d.ReadyTime, s.By.Time)
	if !d.WindowStartTime.IsZero() {
		lead := d.RideTime(s.Rules.Vehicles) + s.Rules.ScheduleLead.Duration
		d.ReleaseTime = later(s.By.Time, d.WindowStartTime.Add(-lead))
	}
	d.ReadyTime = cmp.Or(d.ReadyTime, d.ReadyFrom(s.Rules.Vehicles, s.By.Time))
	d.PromisedTime = cmp.Or(d.PromisedTime, expected.Add(s.Rules.DefaultPromise.Duration))
	if d.Run.Wanted {
		d.Run = Run{}
		d.wantRun(o.Run.PlanBy, s)
	}
	d.noteWhetherReady(s)
	d.enter(Created, s.By, "placed")
	d.checkReadyTime(s)
	switch {
	case d.Bill.Cash.FareFrom != "":
		d.enter(Paid, s.By, "to be paid in cash")
	case d.CustomerID == "":
		d.enter(Paid, s.By, "on account")
	case d.PriceWithGoods().Minor == 0:
		d.enter(Paid, s.By, "nothing to pay")
	default:
		d.setStepEnd(s.By.Time.Add(s.Rules.TimeToPay(d.PriceWithGoods())))
		return d
	}
	d.Bill.Charged = true
	d.Proceed(s)
	return d
}

// Confirm lets an order that waits for its merchant go on.
func (d *Draft) Confirm(reason string, s Scene) error {
	if d.Stage != StageConfirmation {
		const format = "order %s is %s, and is not waiting to be confirmed"
		return refusal.New(refusal.IllegalTransition, format, d.Number, d.State)
	}
	d.Unconfirmed = false
	d.record(Confirmed, s.By, reason)
	d.Proceed(s)
	return nil
}

// Proceed releases a paid order, or has it wait for its merchant, its run or its time.
func (d *Draft) Proceed(s Scene) {
	switch {
	case d.Unconfirmed:
		// An order for tomorrow may come while the shop is shut.
		d.Stage = StageConfirmation
		d.setStepEnd(later(s.By.Time.Add(s.Rules.ConfirmTimeout.Duration), d.ReleaseTime))
	case d.Run.Wanted:
		d.waitForRun()
	case d.ReleaseTime.After(s.By.Time):
		d.Stage = StageScheduled
		d.setStepEnd(d.ReleaseTime)
	default:
		event := d.enter(PendingAssign, s.By, "")
		event.Reason = "released to " + d.startAttempt(event, OnRelease, s)
	}
	d.flagIfTooHeavy(s)
}
