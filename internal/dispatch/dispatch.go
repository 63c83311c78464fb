// Package dispatch decides what happens next to an order: timeouts, the ladder,
// and whom to offer or assign it to. It is pure. Its decisions rest on a snapshot,
// so the store may refuse one; the next round then decides again.
package dispatch

import (
	"iter"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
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
	// StillSince is when they last moved or their record changed, or zero if that is not known.
	StillSince time.Time
	// Bound is where and when their present ride or stay ends. Only a simulation knows it.
	Bound Bound
}

// Bound is a place with a time.
type Bound struct {
	Point geo.Point
	Time  time.Time
}

// Fleet shows a city's couriers.
type Fleet interface {
	// Within yields the online couriers whose last fix is within the radius, with
	// their distance, nearest first. The caller must not use the fleet meanwhile.
	Within(center geo.Point, radiusMeters float64) iter.Seq2[Courier, float64]
	// Stopping is Within for the stops in a courier.StopIndex, so it may yield a courier twice.
	Stopping(center geo.Point, radiusMeters float64) iter.Seq2[Courier, float64]
	// Courier returns one courier, if they are known.
	Courier(id string) (Courier, bool)
}

// Snapshot is a city at one moment.
type Snapshot struct {
	Now time.Time
	// Rules returns the rules now, for an order with the given pickup.
	Rules  func(pickup geo.Point, now time.Time) settings.Rules
	Fleet  Fleet
	Travel lookahead.Travel
	// Outlook is the result of Look. The lookahead planner does nothing without one.
	Outlook Outlook
	// Settling is true while couriers may still be reconnecting after a start or an outage,
	// so that finding nobody near, or hearing no answer, means little.
	Settling bool
	// Resumed is when dispatch last began again. An offer from before it may have been
	// impossible to answer, so running out does not count against its courier.
	Resumed time.Time
}

// Decision is a change to one order, or to all of a bundle's at once.
type Decision struct {
	// Drafts are in the order in which Plan was given them.
	Drafts []*order.Draft
	// Finish, if set, makes the last part of the change, which takes or frees a job
	// of the courier with CourierID. It needs them locked, and may refuse.
	Finish    func(*courier.Courier) error
	CourierID string
}

// Plan decides on orders that wait for a courier, are past their deadline, or are
// held by a silent courier. It changes none of those given, which must include every
// order of any bundle among them.
func (s Snapshot) Plan(orders []*order.Draft) []Decision {
	r := &round{
		orders: make(map[string]*order.Draft, len(orders)), promised: make(map[string]int),
		openParts: make(map[string]int), trips: make(map[*lookahead.Trip][]*plan),
	}
	for _, d := range orders {
		r.orders[d.ID] = d
		for _, offer := range d.Offers {
			if offer.State == order.Open {
				r.openParts[offer.ID]++
			}
		}
	}
	var plans []*plan
	for _, stored := range orders {
		if stored.Stage == order.StagePlanned && s.Outlook.resting[stored.ID] != nil {
			continue
		}
		p := s.planFor(stored)
		if p.round = r; stored.Stage == order.StagePlanned && p.releaseReason() == "" {
			continue
		}
		if p.draft, plans = stored.Clone(), append(plans, p); stored.State == order.PendingAssign {
			p.seekCourier()
		} else {
			p.checkDeadlines()
		}
	}
	var decisions []Decision
	for _, p := range plans {
		var trip *lookahead.Trip
		if prospect := s.Outlook.prospects[p.draft.ID]; prospect != nil {
			trip = prospect.Trip
		}
		// A trip that one of its orders has left waits for the next round's plan.
		switch parts := r.trips[trip]; {
		case trip != nil && len(parts) == len(trip.OrderIDs):
			if parts[0] == p {
				decisions = append(decisions, send(trip, parts))
			}
		case len(p.draft.Events) > 0 || p.finish != nil:
			decisions = append(decisions, Decision{Drafts: []*order.Draft{p.draft}, Finish: p.finish, CourierID: p.courierID})
		}
	}
	return decisions
}

// Small enough that a group's decisions are fresh, and large enough that it shares out couriers.
const ordersPerGroup = 16

// Together splits orders into small groups for Plan, each with the whole of its trips and bundles.
func (s Snapshot) Together(orders []*order.Draft) (groups [][]*order.Draft) {
	groupOf := make(map[any]int)
	for _, d := range orders {
		var tie any
		if prospect := s.Outlook.prospects[d.ID]; prospect != nil && prospect.Trip != nil {
			tie = prospect.Trip
		} else if i := slices.IndexFunc(d.Offers, func(o order.Offer) bool { return o.State == order.Open && o.Size > 1 }); i >= 0 {
			tie = d.Offers[i].ID
		}
		at, tied := groupOf[tie]
		if !tied {
			if len(groups) == 0 || len(groups[len(groups)-1]) >= ordersPerGroup {
				groups = append(groups, nil)
			}
			if at = len(groups) - 1; tie != nil {
				groupOf[tie] = at
			}
		}
		groups[at] = append(groups[at], d)
	}
	return groups
}

// round is what the orders of one Plan share.
type round struct {
	orders map[string]*order.Draft
	// promised counts, by courier, the jobs assigned so far.
	promised map[string]int
	// openParts counts, by offer, the orders for which it is open.
	openParts map[string]int
	// trips holds the orders that are ready to go out with each trip.
	trips map[*lookahead.Trip][]*plan
}

// plan is the work on one order.
type plan struct {
	*Snapshot
	round *round
	draft *order.Draft
	scene order.Scene
	// trigger is what led to a trip's going out.
	trigger order.Trigger

	finish    func(*courier.Courier) error
	courierID string
}

func (s *Snapshot) planFor(d *order.Draft) *plan {
	return &plan{Snapshot: s, round: &noRound, draft: d, scene: order.Scene{
		By: order.Cause{Actor: order.System, Time: s.Now}, Rules: s.Rules(d.Pickup.Point, s.Now),
	}}
}

// noRound is for a plan that only reads.
var noRound round

func (p *plan) finishWith(courierID string, change func(order.Scene) error) {
	p.courierID, p.finish = courierID, func(c *courier.Courier) error { return change(p.sceneWith(c)) }
}

func (p *plan) sceneWith(c *courier.Courier) order.Scene {
	scene := p.scene
	scene.Couriers = map[string]*courier.Courier{c.ID: c}
	return scene
}

func (s Snapshot) reached(deadline time.Time) bool {
	return !deadline.IsZero() && !s.Now.Before(deadline)
}
