package dispatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/dispatch/score"
	"github.com/courierd/courierd/internal/order"
)

// lookaheadPlanner is the Planner that gives all waiting orders to the lookahead solver.
type lookaheadPlanner struct {
	// ranking chooses on urgent rungs, and sorts the pool.
	ranking score.Ranking
	demand  lookahead.Demand
}

func (lp *lookaheadPlanner) Ranking() score.Ranking { return lp.ranking }

func (*lookaheadPlanner) Standing(search *order.Search, index int) string {
	c := search.Candidates[index]
	standing := fmt.Sprintf("%d m away, at a cost of %.1f min", c.Meters, c.CostMinutes)
	if index == 0 && search.Plan != "" {
		return search.Plan + "; " + standing
	}
	return standing
}

func (lp *lookaheadPlanner) Look(s Snapshot, orders []*order.Draft) Outlook {
	world := s.world()
	outlook := Outlook{resting: make(map[string]*prospect)}
	outlook.offered, outlook.offeredTo = s.openOffers(orders)
	outlook.ignoring = s.ignoredOffers(orders, world.Settings.ReofferAfter.Duration)

	problem := lookahead.Problem{World: world, Demand: &lp.demand}
	readOnly := &group{planner: lp}
	problem.Orders = make([]lookahead.Order, 0, len(orders))
	var planned []*plan
	for _, d := range orders {
		held := d.Stage == order.StagePlanned
		beyondHorizon := held && d.ReadyTime.Sub(s.Now) > world.Settings.Lookahead.Horizon.Duration
		if d.State != order.PendingAssign || beyondHorizon {
			continue
		}
		lp.demand.Note(d.ID, d.Pickup.Point, world)
		if before := s.Outlook.latest(d.ID); s.mayRest(d, before, world) {
			outlook.resting[d.ID] = before
			continue
		}
		p := s.planFor(d, readOnly)
		if !held && !p.outlookChooses() || slices.ContainsFunc(d.Offers, s.awaitsAnswer) {
			continue
		}
		planned = append(planned, p)
		cashLimit, _ := p.scene.Rules.CashLimitMinor(d.Price.Currency)
		problem.Orders = append(problem.Orders, lookahead.Order{
			Pickup:    d.Stop(courier.Pickup),
			Dropoff:   d.Stop(courier.Dropoff),
			LoadLimit: p.scene.Rules.LoadLimit,
			CashLimit: cashLimit,
			Pressing:  !held,
		})
	}

	finder := candidateFinder{
		Fleet:    s.Fleet,
		world:    world,
		offered:  outlook.offered,
		ignoring: outlook.ignoring,
		boundFor: s.boundFor,
		seen:     make(map[string]*lookahead.Courier, 4*len(orders)),
	}
	prospects := make([]prospect, len(planned))
	problem.Candidates = func(index, count int) (found []*lookahead.Courier, more bool) {
		found, prospects[index].excluded, more = finder.candidates(planned[index], count)
		return found, more
	}
	outlook.Plan = lookahead.Solve(problem)
	outlook.prospects = make(map[string]*prospect, len(planned))
	for i, p := range planned {
		prospects[i].Prospect = outlook.Prospects[i]
		prospects[i].version = p.draft.Version
		outlook.prospects[p.draft.ID] = &prospects[i]
	}
	return outlook
}

// Suggest lets a courier who is still on their way keep the suggestion that they had before.
func (lp *lookaheadPlanner) Suggest(s Snapshot, idle func() []Courier, before Spots) Spots {
	world := s.world()
	if !world.Settings.Lookahead.Reposition {
		return nil
	}
	plannedRoutes := make(map[string]courier.Route)
	for _, prospect := range s.Outlook.Prospects {
		if prospect.Trip != nil {
			plannedRoutes[prospect.Trip.Courier.ID] = prospect.Trip.Route()
		}
	}
	couriers := idle()
	slices.SortFunc(couriers, func(a, b Courier) int { return cmp.Compare(a.ID, b.ID) })

	suggested := make(Spots)
	var waiting, movable []*lookahead.Courier
	for _, c := range couriers {
		if s.Outlook.offered[c.ID] != nil || !c.Fix.Fresh(s.Now, world.Settings.FixFreshFor.Duration) {
			continue
		}
		planned := new(plannedCourier(c, nil, world))
		waiting = append(waiting, planned)
		if route := plannedRoutes[c.ID]; route != nil {
			planned.From = route[0].Point
			continue
		}
		spot, told := before[c.ID]
		if told {
			suggested[c.ID] = spot
			planned.From = spot
		}
		if (!told || geo.Distance(c.Fix.Point, spot) < atStopMeters) && !planned.Time.After(s.Now) {
			movable = append(movable, planned)
		}
	}
	cover := lookahead.NewCover(&lp.demand, waiting, world)
	for _, c := range movable {
		if spot, found := cover.Move(c); found {
			suggested[c.ID] = spot
		}
	}
	return suggested
}
