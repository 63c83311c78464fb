package dispatch

import (
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// OfferAtOnce adds to a new order the offers that the next round would make, so that one commit stores both.
// It leaves to the rounds whatever bears on other orders: a planner that plans ahead, an assignment, the pool,
// and a search that finds nobody.
func (s Snapshot) OfferAtOnce(d *order.Draft) {
	if d.State != order.PendingAssign || d.Stage != order.StageOffer {
		return
	}
	p := s.planFor(d.Clone(), newGroup(nil, []*order.Draft{d}))
	rules := &p.scene.Rules
	if rules.Planner.PlansAhead() || d.RungsReached(rules.Ladder).Top().Mode != settings.ModeOffer {
		return
	}
	p.group.planner = newPlanner(rules.Planner)
	p.seekCourier()
	if p.finish == nil && p.draft.Rung == d.Rung && p.draft.HasOpenOffers() {
		*d = *p.draft
	}
}
