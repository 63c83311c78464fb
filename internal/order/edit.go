package order

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
)

// Edit is a change to what an order's price does not rest on. What is zero or nil stays as it is.
type Edit struct {
	WindowStart  time.Time   `json:"windowStart,omitzero"`
	RemoveWindow bool        `json:"removeWindow,omitzero"`
	Ready        time.Time   `json:"ready,omitzero"`
	Promised     time.Time   `json:"promised,omitzero"`
	Pickup       ContactEdit `json:"pickup,omitzero"`
	Dropoff      ContactEdit `json:"dropoff,omitzero"`
}

// ContactEdit is the part of an Edit for one stop.
type ContactEdit struct {
	Name  *string `json:"name,omitempty"`
	Phone *string `json:"phone,omitempty"`
	Note  *string `json:"note,omitempty"`
}

func (e ContactEdit) appliedTo(s Stop) Stop {
	s.ContactName = *cmp.Or(e.Name, &s.ContactName)
	s.ContactPhone = *cmp.Or(e.Phone, &s.ContactPhone)
	s.Note = *cmp.Or(e.Note, &s.Note)
	return s
}

func (d *Draft) edit(e Edit, reason string, s Scene) error {
	if err := d.require("edited", Created, Paid, PendingAssign, Assigned); err != nil {
		return err
	}
	edited, err := d.retimed(e, s)
	if err != nil {
		return err
	}
	if d.Run.Wanted {
		edited.followEdit(e, &d.Order, s)
	}
	edited.Pickup, edited.Dropoff = e.Pickup.appliedTo(d.Pickup), e.Dropoff.appliedTo(d.Dropoff)
	changes := describeEdit(&d.Order, &edited)
	if len(changes) == 0 {
		return nil
	}
	startMoved := !edited.ReadyTime.Equal(d.ReadyTime) || !edited.WindowStartTime.Equal(d.WindowStartTime)
	// Otherwise putting an order off would be a way to cancel it with no fee, and no pay for its courier.
	if startMoved && d.State == Assigned && edited.isPutOff(&d.Order, s) {
		const format = "a courier is on the way to order %s; to put it off so far, a dispatcher must first take it back"
		return refusal.New(refusal.IllegalTransition, format, d.Number)
	}
	planByMoved := d.Stage == StageHeld && !edited.Run.PlanBy.Equal(d.Run.PlanBy)
	offItsRun := d.Stage == StageBooked && edited.breaksPlan(&d.Order)
	readyMoved, promiseMoved := !edited.ReadyTime.Equal(d.ReadyTime), !edited.PromisedTime.Equal(d.PromisedTime)
	d.Order = edited
	d.record(Edited, s.By, strings.Join(changes, ", ")+": "+cmp.Or(reason, "no reason given"))
	d.EditVersion = d.Version
	if readyMoved {
		d.noteWhetherReady(s)
	}
	if startMoved || promiseMoved {
		d.checkReadyTime(s)
	}
	if offItsRun {
		return d.backToHold("its times have changed", s)
	}
	if d.State == Assigned {
		d.renewStops(s)
	}
	if startMoved || planByMoved {
		d.followNewStart(s)
	}
	return nil
}

// retimed returns the order with its new times, or refuses them.
func (o *Order) retimed(e Edit, s Scene) (Order, error) {
	edited, now := *o, s.By.Time
	if e.RemoveWindow && !e.WindowStart.IsZero() {
		return edited, refusal.Invalid("remove_window", "cannot go with window_start_time")
	}
	edited.WindowStartTime = cmp.Or(e.WindowStart, o.WindowStartTime)
	if e.RemoveWindow {
		edited.WindowStartTime = time.Time{}
	}
	if !edited.WindowStartTime.Equal(o.WindowStartTime) {
		edited.followWindow(o, s)
	}
	edited.ReadyTime = cmp.Or(e.Ready, edited.ReadyTime)
	edited.PromisedTime = cmp.Or(e.Promised, edited.PromisedTime)
	promiseMoved := !edited.PromisedTime.Equal(o.PromisedTime)
	switch {
	case promiseMoved && edited.PromisedTime.Before(now):
		return edited, refusal.Invalid("promised_time", "would be in the past")
	case !promiseMoved && edited.ReadyTime.Equal(o.ReadyTime) && edited.WindowStartTime.Equal(o.WindowStartTime):
		return edited, nil
	// Kitchens run late, so the ready time alone may pass a promise that stays.
	case promiseMoved && edited.PromisedTime.Before(edited.ReadyTime):
		return edited, refusal.Invalid("promised_time", "would be before the goods are ready")
	}
	return edited, edited.CheckWindow(s.Rules.Settings, now)
}

// followWindow moves the times that follow from a window, as placing the order with this one would have set them.
func (o *Order) followWindow(before *Order, s Scene) {
	now, ride := s.By.Time, o.RideTime(s.Rules.Vehicles)
	length := s.Rules.DefaultPromise.Duration
	// A ready time that the sender chose stays. A run collects its goods long before their windows.
	if before.readyTimeIsWorkedOut(s) && !o.Run.Wanted {
		o.ReadyTime = now
		o.ReadyTime = o.ReadyFrom(s.Rules.Vehicles, now)
	}
	if o.WindowStartTime.IsZero() {
		o.ReleaseTime, o.PromisedTime = time.Time{}, later(now, o.ReadyTime).Add(length)
		return
	}
	if !before.WindowStartTime.IsZero() {
		length = before.PromisedTime.Sub(before.WindowStartTime)
	}
	o.PromisedTime = o.WindowStartTime.Add(length)
	o.ReleaseTime = later(now, o.WindowStartTime.Add(-ride-s.Rules.ScheduleLead.Duration))
}

// readyTimeIsWorkedOut reports whether it is the one that an order gets when its sender names none.
func (o *Order) readyTimeIsWorkedOut(s Scene) bool {
	workedOut := o.CreateTime
	if !o.WindowStartTime.IsZero() {
		workedOut = later(workedOut, o.WindowStartTime.Add(-o.RideTime(s.Rules.Vehicles)))
	}
	return o.ReadyTime.Sub(workedOut).Abs() < time.Second
}

// isPutOff reports whether a courier who set out for the order as it was would now wait for too long.
func (o *Order) isPutOff(before *Order, s Scene) bool {
	longestWait := later(s.By.Time, before.ReadyTime).Add(s.Rules.PickupTimeout.Duration)
	return o.ReleaseTime.After(s.By.Time) || o.ReadyTime.After(longestWait)
}

// describeEdit names contacts and does not quote them, since events are never erased.
func describeEdit(before, after *Order) (changes []string) {
	for _, t := range []struct {
		name    string
		was, is time.Time
	}{
		{"window", before.WindowStartTime, after.WindowStartTime},
		{"ready time", before.ReadyTime, after.ReadyTime},
		{"promise", before.PromisedTime, after.PromisedTime},
	} {
		if !t.was.Equal(t.is) {
			changes = append(
				changes, fmt.Sprintf("%s moved from %s to %s", t.name, timeOrNone(t.was), timeOrNone(t.is)),
			)
		}
	}
	if before.Pickup != after.Pickup {
		changes = append(changes, "the sender's contact or note changed")
	}
	if before.Dropoff != after.Dropoff {
		changes = append(changes, "the recipient's contact or note changed")
	}
	return changes
}

func timeOrNone(t time.Time) string {
	if t.IsZero() {
		return "none"
	}
	return t.UTC().Format(time.RFC3339)
}

// renewStops gives the courier's route the order's new times.
func (d *Draft) renewStops(s Scene) {
	c := s.Couriers[d.CourierID]
	c.Route = slices.Clone(c.Route)
	c.Route[c.Route.Index(d.ID, courier.Dropoff)] = d.Stop(courier.Dropoff)
}

// followNewStart sets the deadlines that rest on when the goods are to be collected.
func (d *Draft) followNewStart(s Scene) {
	startsLater := d.ReleaseTime.After(s.By.Time) || s.Rules.Planner.PlansAhead() && d.ReadyTime.After(s.By.Time)
	switch {
	case d.State == Paid:
		d.Proceed(s)
	case d.State == PendingAssign && (startsLater || d.Stage == StagePlanned):
		d.enter(Paid, s.By, "its times have changed, so the search starts again")
		d.Tip.Minor = 0
		d.Proceed(s)
	case d.State == PendingAssign:
		d.WaitTime = later(d.WaitTime, d.ReadyTime)
	case d.State == Assigned && d.Stage != StageAcknowledgement:
		d.scheduleStep(s)
	}
}
