package order

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

// Draft is an order with changes that are not yet stored.
type Draft struct {
	Order
	// Offers holds the current attempt's offers, oldest first, if the order was
	// waiting for a courier when it was read.
	Offers []Offer
	// Events holds one event for each change since the order was read.
	Events []Event
}

// Clone returns a draft that can change without changing d.
func (d *Draft) Clone() *Draft {
	return &Draft{Order: d.Order, Offers: slices.Clone(d.Offers), Events: slices.Clone(d.Events)}
}

// BaseVersion returns the version that was read, 0 for a new order.
func (d *Draft) BaseVersion() int64 { return d.Version - int64(len(d.Events)) }

// Place starts a new order. One on account goes straight to dispatch.
func Place(o Order, by Cause, city settings.Settings) *Draft {
	d := &Draft{Order: o}
	d.CreateTime = by.Time
	if d.ReadyTime.IsZero() {
		d.ReadyTime = by.Time
	}
	if d.PromisedTime.IsZero() {
		d.PromisedTime = d.ReadyTime.Add(city.DefaultPromise.Duration)
	}
	d.enter(Created, by, "placed")
	if d.CustomerID != "" {
		d.DueTime = by.Time.Add(city.PaymentTimeout.Duration)
		return d
	}
	d.enter(Paid, by, "on account")
	d.release(by, city.Ladder)
	return d
}

// Pay takes a customer's payment and starts dispatch.
func (d *Draft) Pay(payment Payment, by Cause, city settings.Settings) error {
	if err := d.allow(Paid); err != nil {
		return err
	}
	if payment.Amount != d.Price {
		return &refusal.Error{
			Reason: refusal.PaymentMismatch, Field: "amount",
			Message: fmt.Sprintf("%v is not the order's price, %v", payment.Amount, d.Price),
		}
	}
	d.enter(Paid, by, fmt.Sprintf("%v captured in payment event %q", payment.Amount, payment.EventID))
	d.release(by, city.Ladder)
	return nil
}

// Cancel calls the order off. holder is its courier if it is held, or else nil.
func (d *Draft) Cancel(reason string, holder *courier.Courier, by Cause) error {
	if err := d.allow(Cancelled); err != nil {
		return err
	}
	d.CancelReason = reason
	event := d.enter(Cancelled, by, cmp.Or(reason, "cancelled with no reason given"))
	if holder != nil {
		d.free(holder, event)
	}
	return nil
}

// Flag puts the order in the dispatchers' queue, where it needs no deadline.
func (d *Draft) Flag(attention Attention, reason string, by Cause) {
	d.Attention, d.DueTime = attention, time.Time{}
	d.record(Flagged, by, reason).CourierID = d.CourierID
}

func (d *Draft) allow(next State) error {
	if d.State.CanBecome(next) {
		return nil
	}
	return refusal.New(refusal.IllegalTransition, "order %s is %s and cannot become %s", d.Number, d.State, next)
}

// enter changes state, and drops all that belonged to the state before. Callers
// ask allow first, so that a refusal changes nothing.
func (d *Draft) enter(next State, by Cause, reason string) *Event {
	if !d.State.CanBecome(next) {
		panic(fmt.Sprintf("order %s: unchecked change from %s to %s", d.ID, d.State, next))
	}
	d.State = next
	d.Rung, d.RungEndTime, d.DueTime, d.Attention = 0, time.Time{}, time.Time{}, ""
	event := d.record(StateChanged, by, reason)
	d.closeOffers(Withdrawn, func(Offer) bool { return true })
	if next.Final() {
		d.FinishTime = event.Time
	}
	return event
}

// record adds an event. The pointer is good until the next one.
func (d *Draft) record(kind EventKind, by Cause, reason string) *Event {
	// An order's history never runs backwards, even if a clock does.
	by.Time = later(by.Time, d.UpdateTime)
	d.Version++
	d.UpdateTime = by.Time
	d.Events = append(d.Events, Event{
		Cause: by, OrderID: d.ID, Version: d.Version, State: d.State, Kind: kind, Reason: reason,
	})
	return &d.Events[len(d.Events)-1]
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
