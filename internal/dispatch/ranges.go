package dispatch

import (
	"time"

	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

// Range returns the one around an order's estimated drop-off, which may be that of a quote.
func (s Snapshot) Range(o *order.Order, dropoff time.Time) experience.Range {
	rules := s.Rules(o.Pickup.Point, s.Now)
	// Waiting for tomorrow makes an order no less sure than the furthest that ranges are learned from.
	start := lists.Latest(o.ReadyTime, o.WindowStartTime, o.Run.Shift.Start)
	unsureFrom := lists.Latest(s.Now, start.Add(-readyWithinMinutes*rules.Lookahead.Minute()))
	around := s.Habits.Range(stageOf(o), dropoff, unsureFrom, &rules.Settings)
	if dropoff.IsZero() {
		return around
	}
	around.Earliest = lists.Latest(around.Earliest, o.WindowStartTime)
	if stageOf(o) != experience.Carried && dropoff.After(o.ReadyTime) {
		around.Earliest = lists.Latest(around.Earliest, o.ReadyTime)
	}
	return around
}

// Risk says how likely an order is to miss its promise.
type Risk int

// The risks.
const (
	InTime Risk = iota
	// MayBeLate is for one whose promise lies between its estimate and the end of its range.
	MayBeLate
	WillBeLate
)

// Risk returns that of an order with an estimated drop-off. With no estimate it is InTime.
func (s Snapshot) Risk(o *order.Order, dropoff time.Time) Risk {
	switch {
	case dropoff.IsZero():
		return InTime
	case lists.Latest(dropoff, s.Now).After(o.PromisedTime):
		return WillBeLate
	case s.Range(o, dropoff).Latest.After(o.PromisedTime):
		return MayBeLate
	}
	return InTime
}

func stageOf(o *order.Order) experience.Stage {
	switch o.State {
	case order.PendingAssign:
		return experience.Waiting
	case order.Assigned:
		return experience.Assigned
	case order.PickedUp, order.InTransit:
		return experience.Carried
	}
	return experience.Quoted
}
