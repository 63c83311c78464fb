// Package dispatch decides what happens next to an order: timeouts, the ladder,
// and whom to offer or assign it to. It is pure. Its decisions rest on a snapshot,
// so the store may refuse one; the next round then decides again.
package dispatch

import (
	"iter"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// Courier is what dispatch knows of a courier.
type Courier struct {
	// Courier is never changed once it is shown here.
	*courier.Courier
	Fix       courier.Fix
	Connected bool
	// HeardTime is when they last sent anything.
	HeardTime time.Time
}

// Fleet shows a city's couriers.
type Fleet interface {
	// Within yields the online couriers whose last fix is within the radius, with
	// their distance, nearest first. The caller must not use the fleet meanwhile.
	Within(center geo.Point, radiusMeters float64) iter.Seq2[Courier, float64]
	// Courier returns one courier, if they are known.
	Courier(id string) (Courier, bool)
}

// Snapshot is a city at one moment.
type Snapshot struct {
	Now time.Time
	// Rules returns the rules now, for an order with the given pickup.
	Rules func(pickup geo.Point, now time.Time) settings.Rules
	Fleet Fleet
	// Settling is true while couriers may still be reconnecting after a start, so
	// that finding nobody near means little.
	Settling bool
}

// Decision is a change to one order.
type Decision struct {
	Draft *order.Draft
	// Finish, if set, makes the last part of the change, which takes or frees a job
	// of the courier with CourierID. It needs them locked, and may refuse.
	Finish    func(*courier.Courier) error
	CourierID string
}

// Plan decides on orders that wait for a courier, are past their deadline, or are
// held by a silent courier. It changes none of those given.
func (s Snapshot) Plan(orders []*order.Draft) []Decision {
	var decisions []Decision
	promised := make(map[string]int)
	for _, stored := range orders {
		p := s.planFor(stored.Clone())
		p.promised = promised
		if p.Draft.State == order.PendingAssign {
			p.seekCourier()
		} else {
			p.checkDeadlines()
		}
		if len(p.Draft.Events) > 0 || p.Finish != nil {
			decisions = append(decisions, p.Decision)
		}
	}
	return decisions
}

// plan is the work on one order.
type plan struct {
	Snapshot
	Decision
	scene order.Scene
	// promised counts, by courier, the jobs assigned earlier in the same Plan.
	promised map[string]int
}

func (s Snapshot) planFor(d *order.Draft) *plan {
	return &plan{Snapshot: s, Decision: Decision{Draft: d}, scene: order.Scene{
		By: order.Cause{Actor: order.System, Time: s.Now}, Rules: s.Rules(d.Pickup.Point, s.Now),
	}}
}

func (p *plan) finishWith(courierID string, change func(order.Scene) error) {
	p.CourierID, p.Finish = courierID, func(c *courier.Courier) error {
		scene := p.scene
		scene.Couriers = map[string]*courier.Courier{c.ID: c}
		return change(scene)
	}
}

func (s Snapshot) reached(deadline time.Time) bool {
	return !deadline.IsZero() && !s.Now.Before(deadline)
}
