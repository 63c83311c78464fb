// Package dispatch decides what happens next to an order: timeouts, the ladder,
// and whom to offer it to. It is pure. Its decisions rest on a snapshot, so the
// store may refuse one; the next round then decides again.
package dispatch

import (
	"fmt"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// Courier is what dispatch knows of an online courier.
type Courier struct {
	ID        string
	Rating    float64
	Load      int
	Fix       courier.Fix
	Connected bool
}

// Fleet shows a city's couriers.
type Fleet interface {
	// Within returns the online couriers whose last fix is within the radius.
	Within(center geo.Point, radiusMeters float64) []Courier
	// Unavailable reports whether a courier is known to be offline or at the limit.
	Unavailable(courierID string, loadLimit int) bool
}

// Snapshot is a city at one moment.
type Snapshot struct {
	Now      time.Time
	Settings settings.Settings
	// Orders holds those that wait for a courier or are past their deadline.
	Orders []*order.Draft
	Fleet  Fleet
}

// Plan returns a changed copy of each order that should change.
func Plan(s Snapshot) []*order.Draft {
	var changed []*order.Draft
	for _, stored := range s.Orders {
		d := stored.Clone()
		s.decide(d)
		if len(d.Events) > 0 {
			changed = append(changed, d)
		}
	}
	return changed
}

func (s Snapshot) decide(d *order.Draft) {
	by := order.Cause{Actor: order.System, Time: s.Now}
	switch {
	case d.State == order.PendingAssign:
		s.seekCourier(d, by)
	case !s.reached(d.DueTime):
	case d.State == order.Created && d.Cancel("not paid in time", nil, by) == nil:
	default:
		d.Flag(order.Overdue, fmt.Sprintf("still %s at its deadline", d.State), by)
	}
}

func (s Snapshot) seekCourier(d *order.Draft, by order.Cause) {
	d.ExpireOffers(by)
	d.WithdrawOffers(by, func(id string) bool { return s.Fleet.Unavailable(id, s.Settings.LoadLimit) })
	if s.reached(d.RungEndTime) {
		d.Escalate(by, s.Settings.Ladder, "no courier yet; "+s.search(d).String())
	}
	if d.HasOpenOffers() {
		return
	}
	if found := s.search(d); len(found.eligible) > 0 {
		offers, reason := found.best(s.Settings)
		d.MakeOffers(offers, s.Settings.OfferTimeout.Duration, by, reason)
	}
}

func (s Snapshot) reached(deadline time.Time) bool {
	return !deadline.IsZero() && !s.Now.Before(deadline)
}
