package order

import (
	"cmp"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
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

// Place starts a new order. One on account needs no payment.
func Place(o Order, s Scene) *Draft {
	d := &Draft{Order: o}
	d.CreateTime, d.Tip = s.By.Time, pricing.Money{Currency: o.CourierPay.Currency}
	expected := d.ReadyTime
	if !d.WindowStartTime.IsZero() {
		// The vehicle is not known yet.
		leave := d.WindowStartTime.Add(-courier.Motorcycle.Speed(s.Rules.Vehicles).RideTime(float64(d.DistanceMeters)))
		d.ReleaseTime = later(s.By.Time, leave.Add(-s.Rules.ScheduleLead.Duration))
		d.ReadyTime, expected = cmp.Or(d.ReadyTime, later(s.By.Time, leave)), d.WindowStartTime
	}
	d.ReadyTime = cmp.Or(d.ReadyTime, s.By.Time)
	d.PromisedTime = cmp.Or(d.PromisedTime, cmp.Or(expected, s.By.Time).Add(s.Rules.DefaultPromise.Duration))
	d.enter(Created, s.By, "placed")
	if d.CustomerID != "" {
		d.setStepEnd(s.By.Time.Add(s.Rules.PaymentTimeout.Duration))
		return d
	}
	d.enter(Paid, s.By, "on account")
	d.Proceed(s)
	return d
}

// Pay takes a customer's payment.
func (d *Draft) Pay(payment Payment, s Scene) error {
	if err := d.allow(Paid); err != nil {
		return err
	}
	if payment.Amount != d.Price {
		return &refusal.Error{
			Reason: refusal.PaymentMismatch, Field: "amount",
			Message: fmt.Sprintf("%v is not the order's price, %v", payment.Amount, d.Price),
		}
	}
	d.enter(Paid, s.By, fmt.Sprintf("%v captured in payment event %q", payment.Amount, payment.EventID))
	d.Proceed(s)
	return nil
}

// Confirm lets an order that waits for its merchant go on.
func (d *Draft) Confirm(reason string, s Scene) error {
	if d.Stage != StageConfirmation {
		return refusal.New(refusal.IllegalTransition, "order %s is %s, and is not waiting to be confirmed", d.Number, d.State)
	}
	d.Unconfirmed = false
	d.record(Confirmed, s.By, reason)
	d.Proceed(s)
	return nil
}

// Proceed releases a paid order, or has it wait for its merchant or its time.
func (d *Draft) Proceed(s Scene) {
	switch {
	case d.Unconfirmed:
		// An order for tomorrow may come while the shop is shut.
		d.Stage = StageConfirmation
		d.setStepEnd(later(s.By.Time.Add(s.Rules.ConfirmTimeout.Duration), d.ReleaseTime))
	case d.ReleaseTime.After(s.By.Time):
		d.Stage = StageScheduled
		d.setStepEnd(d.ReleaseTime)
	default:
		event := d.enter(PendingAssign, s.By, "")
		event.Reason = "released to " + d.startAttempt(event, OnRelease, s)
	}
}

// Cancel calls the order off.
func (d *Draft) Cancel(reason string, s Scene) error {
	if err := d.allow(Cancelled); err != nil {
		return err
	}
	held := d.State.Held()
	d.CancelReason = reason
	if event := d.enter(Cancelled, s.By, cmp.Or(reason, "cancelled with no reason given")); held {
		d.free(event, s)
	}
	return nil
}
