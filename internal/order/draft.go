package order

import (
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

// Draft is an order with changes that are not yet stored.
type Draft struct {
	Order
	// Offers holds the current attempt's offers, oldest first, if any could be open
	// when the order was read.
	Offers []Offer
	// Events holds one event for each change since the order was read.
	Events []Event
	// Discarded holds the paths of the files that those changes have erased.
	Discarded []string
	// ErasedPickup and ErasedDropoff are the stops as they were, if those changes have erased them.
	ErasedPickup, ErasedDropoff Stop
}

// Clone returns a draft that can change without changing d. The order's own slices
// are shared, since a change replaces them and never edits them.
func (d *Draft) Clone() *Draft {
	return &Draft{Order: d.Order, Offers: slices.Clone(d.Offers), Events: slices.Clone(d.Events)}
}

// BaseVersion returns the version that was read, 0 for a new order.
func (d *Draft) BaseVersion() int64 { return d.Version - int64(len(d.Events)) }

// NotFound is the refusal for an order that does not exist, and equally for one
// that the caller may not see.
func NotFound(id string) error {
	return refusal.New(refusal.NotFound, "order %.64q is not found", id)
}

func (d *Draft) allow(next State) error {
	if d.State.CanBecome(next) {
		return nil
	}
	return refusal.New(refusal.IllegalTransition, "order %s is %s and cannot become %s", d.Number, d.State, next)
}

// require refuses a change that is no transition, but needs one of some states.
func (d *Draft) require(change string, states ...State) error {
	if slices.Contains(states, d.State) {
		return nil
	}
	return refusal.New(refusal.IllegalTransition, "order %s is %s and cannot be %s", d.Number, d.State, change)
}

// enter changes state, and drops all that belonged to the state before. Callers
// ask allow first, so that a refusal changes nothing.
func (d *Draft) enter(next State, by Cause, reason string) *Event {
	if !d.State.CanBecome(next) {
		panic(fmt.Sprintf("order %s: unchecked change from %s to %s", d.ID, d.State, next))
	}
	d.State = next
	event := d.recordAndReset(StateChanged, by, reason)
	if next.Final() {
		d.FinishTime = event.Time
	}
	return event
}

// recordAndReset records a change of state or courier, which ends every offer and deadline.
func (d *Draft) recordAndReset(kind EventKind, by Cause, reason string) *Event {
	d.Stage, d.Trigger = "", ""
	d.Rung, d.RungEndTime = 0, time.Time{}
	d.PoolRadiusMeters = 0
	d.Attention = d.Attention.incidents()
	d.dropSolvedMismatch()
	if d.State == PickedUp || d.State.Final() {
		d.dropReadyFarOff()
	}
	event := d.record(kind, by, reason)
	d.EditVersion = d.Version
	d.closeOffers(Withdrawn, func(Offer) bool { return true })
	d.setStepEnd(time.Time{})
	return event
}

// record adds an event. The pointer is good until the next one.
func (d *Draft) record(kind EventKind, by Cause, reason string) *Event {
	// An order's history never runs backwards, even if a clock does.
	by.Time = later(by.Time, d.UpdateTime)
	d.Version++
	d.UpdateTime = by.Time
	d.Events = append(d.Events, Event{
		Cause:   by,
		OrderID: d.ID,
		Version: d.Version,
		State:   d.State,
		Attempt: d.Attempt,
		Rung:    d.Rung,
		Kind:    kind,
		Reason:  reason,
	})
	return &d.Events[len(d.Events)-1]
}

func (d *Draft) setStepEnd(end time.Time) {
	d.StepEndTime = end
	d.schedule()
}

// schedule sets DueTime, after any change to a deadline or an offer.
func (d *Draft) schedule() {
	d.DueTime = d.StepEndTime
	if d.State == PendingAssign {
		d.DueTime = d.RungEndTime
	}
	for _, offer := range d.Offers {
		if offer.State == Open && (d.DueTime.IsZero() || offer.ExpireTime.Before(d.DueTime)) {
			d.DueTime = offer.ExpireTime
		}
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
