package dispatch

import (
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// group is what the orders that are decided together share.
type group struct {
	planner Planner
	orders  map[string]*order.Draft
	// promised counts, by courier, the jobs assigned so far.
	promised map[string]int
	// openParts counts, by offer, the orders for which it is open.
	openParts map[string]int
	// trips holds the orders that are ready to go out with each trip.
	trips map[*lookahead.Trip][]*plan
	// starting holds, by courier, the orders of the runs that are about to start.
	starting map[string][]*plan
	// scene is that of the last order planned, or nil.
	scene *order.Scene
}

func newGroup(planner Planner, orders []*order.Draft) *group {
	g := &group{
		planner:   planner,
		orders:    make(map[string]*order.Draft, len(orders)),
		promised:  make(map[string]int),
		openParts: make(map[string]int),
		trips:     make(map[*lookahead.Trip][]*plan),
		starting:  make(map[string][]*plan),
	}
	for _, d := range orders {
		g.orders[d.ID] = d
		for _, offer := range d.Offers {
			if offer.State == order.Open {
				g.openParts[offer.ID]++
			}
		}
	}
	return g
}

// decide returns the changes to a group of orders, made on copies of them.
func (s Snapshot) decide(planner Planner, orders []*order.Draft) []Decision {
	g := newGroup(planner, orders)
	var plans []*plan
	for _, stored := range orders {
		held := stored.Stage == order.StagePlanned
		if held && s.Outlook.resting[stored.ID] != nil {
			continue
		}
		p := s.planFor(stored, g)
		if held && p.releaseReason() == "" {
			continue
		}
		p.draft = stored.Clone()
		if stored.State == order.PendingAssign {
			p.seekCourier()
		} else {
			p.checkDeadlines()
		}
		plans = append(plans, p)
	}

	var decisions []Decision
	for _, p := range plans {
		trip := s.Outlook.tripOf(p.draft.ID)
		parts := g.trips[trip]
		// A trip that one of its orders has left waits for the next round's plan.
		tripGoesOut := trip != nil && len(parts) == len(trip.OrderIDs)
		run := g.starting[p.draft.Run.Shift.CourierID]
		switch {
		case len(run) > 0 && run[0] == p:
			decisions = append(decisions, startRun(run))
		case tripGoesOut:
			if parts[0] == p {
				decisions = append(decisions, sendTrip(trip, parts))
			}
		case len(p.draft.Events) > 0 || p.finish != nil:
			decision := Decision{Drafts: []*order.Draft{p.draft}, Finish: p.finish, CourierID: p.courierID}
			decisions = append(decisions, decision)
		}
	}
	return decisions
}

// plan is the work on one order.
type plan struct {
	*Snapshot
	group *group
	draft *order.Draft
	// scene may be shared with other plans, and is never changed.
	scene *order.Scene
	// trigger is what led to a trip's going out.
	trigger order.Trigger

	// These become the Decision's Finish and CourierID.
	finish    func(*courier.Courier) error
	courierID string
}

// planFor lets orders under the same rules share a scene, which is 2 KB.
func (s *Snapshot) planFor(d *order.Draft, g *group) *plan {
	rules := s.Rules(d.Pickup.Point, s.Now)
	if g.scene == nil || !sameRules(&g.scene.Rules, &rules) {
		g.scene = &order.Scene{By: order.Cause{Actor: order.System, Time: s.Now}, Rules: rules, Travel: s.Travel}
	}
	return &plan{Snapshot: s, group: g, draft: d, scene: g.scene}
}

// sameRules is for the rules of one city at one moment.
func sameRules(a, b *settings.Rules) bool {
	return slices.Equal(a.Zones, b.Zones) && slices.Equal(a.Applied, b.Applied)
}

// finishWith leaves a change until the store has locked the courier whose job it takes or frees.
func (p *plan) finishWith(courierID string, change func(order.Scene) error) {
	p.courierID = courierID
	p.finish = func(c *courier.Courier) error { return change(p.sceneWith(c)) }
}

func (p *plan) sceneWith(c *courier.Courier) order.Scene {
	scene := *p.scene
	scene.Couriers = map[string]*courier.Courier{c.ID: c}
	return scene
}
