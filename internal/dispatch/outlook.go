package dispatch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// Outlook is what one round of the lookahead planner holds for the waiting orders. It
// is never changed once made. Its zero value holds nothing.
type Outlook struct {
	lookahead.Plan
	// prospects holds, by ID, the orders that were planned.
	prospects map[string]*prospect
	// resting holds those that an earlier round found no need to plan again yet.
	resting map[string]*prospect
	// offered holds, by courier, their route as it would be with their open offer.
	offered map[string]courier.Route
	// offeredTo holds those couriers by order.
	offeredTo map[string]string
	// ignoring holds, by courier, when they last let an offer run out, if that was lately.
	ignoring map[string]time.Time
	// heard is all that a node has which does not run the planner.
	heard map[string]Forecast
}

// prospect adds to the planner's those whom it was not shown.
type prospect struct {
	lookahead.Prospect
	excluded []order.Excluded
	// version is the order's, as it was planned.
	version int64
}

// Look runs the lookahead planner, if the city has it, on the orders that wait for a
// courier. It notes them in demand, which may be nil. The snapshot's own Outlook, if it has
// one, is that of the round before.
func (s Snapshot) Look(orders []*order.Draft, demand *lookahead.Demand) Outlook {
	world := s.world()
	if world.Settings.Planner != settings.PlanLookahead {
		return Outlook{}
	}
	outlook := Outlook{resting: make(map[string]*prospect)}
	outlook.offered, outlook.offeredTo = s.openOffers(orders)
	outlook.ignoring = s.ignoredOffers(orders, world.Settings.ReofferAfter.Duration)
	problem := lookahead.Problem{World: world, Demand: demand}
	l := lookout{Fleet: s.Fleet, world: world, offered: outlook.offered, ignoring: outlook.ignoring, seen: make(map[string]*lookahead.Courier, 4*len(orders))}
	var planned []*plan
	for _, d := range orders {
		if d.State != order.PendingAssign || d.ReadyTime.Sub(s.Now) > world.Settings.Lookahead.Horizon.Duration && d.Stage == order.StagePlanned {
			continue
		}
		if demand != nil {
			demand.Note(d.ID, d.Pickup.Point, world)
		}
		if before := s.Outlook.latest(d.ID); s.mayRest(d, before, world) {
			outlook.resting[d.ID] = before
		} else if p := s.planFor(d); (d.Stage == order.StagePlanned || p.plannerChooses()) && !slices.ContainsFunc(d.Offers, s.stands) {
			planned = append(planned, p)
			problem.Orders = append(problem.Orders, lookahead.Order{
				Pickup: d.Stop(courier.Pickup), Dropoff: d.Stop(courier.Dropoff), LoadLimit: p.scene.Rules.LoadLimit, Pressing: d.Stage != order.StagePlanned,
			})
		}
	}
	prospects := make([]prospect, len(planned))
	problem.Candidates = func(index, count int) (found []*lookahead.Courier, more bool) {
		found, prospects[index].excluded, more = l.candidates(planned[index], count)
		return found, more
	}
	outlook.Plan, outlook.prospects = lookahead.Solve(problem), make(map[string]*prospect, len(planned))
	for i, p := range planned {
		prospects[i].Prospect, prospects[i].version = outlook.Prospects[i], p.draft.Version
		outlook.prospects[p.draft.ID] = &prospects[i]
	}
	return outlook
}

// mayRest ends an order's rest early if it has changed, or its courier has gone.
func (s Snapshot) mayRest(d *order.Draft, before *prospect, w lookahead.World) bool {
	if before == nil || d.Stage != order.StagePlanned || d.Version != before.version || !before.RestUntil.After(s.Now) {
		return false
	}
	c, known := s.Fleet.Courier(before.Trip.Courier.ID)
	return known && c.Availability == courier.Online && c.Fix.Fresh(s.Now, w.Settings.FixFreshFor.Duration)
}

func (s Snapshot) ignoredOffers(orders []*order.Draft, remembered time.Duration) map[string]time.Time {
	ignoring := make(map[string]time.Time)
	maps.Copy(ignoring, s.Outlook.ignoring)
	for _, d := range orders {
		for _, offer := range d.Offers {
			if offer.State == order.Expired || offer.State == order.Open && !s.stands(offer) && !s.excuses(offer) {
				ignoring[offer.CourierID] = latest(ignoring[offer.CourierID], offer.ExpireTime)
			}
		}
	}
	maps.DeleteFunc(ignoring, func(_ string, at time.Time) bool { return s.Now.Sub(at) >= remembered })
	return ignoring
}

// latest returns the last that was planned for an order that still waits, or nil.
func (o *Outlook) latest(orderID string) *prospect {
	return cmp.Or(o.prospects[orderID], o.resting[orderID])
}

// world holds the settings that no override can change.
func (s Snapshot) world() lookahead.World {
	rules := s.Rules(geo.Point{}, s.Now)
	return lookahead.World{Now: s.Now, Settings: &rules.Settings, Travel: s.Travel}
}

func (s Snapshot) stands(offer order.Offer) bool {
	return offer.State == order.Open && s.Now.Before(offer.ExpireTime)
}

func (s Snapshot) openOffers(orders []*order.Draft) (routes map[string]courier.Route, couriers map[string]string) {
	routes, couriers = make(map[string]courier.Route), make(map[string]string)
	for _, d := range orders {
		for _, offer := range d.Offers {
			if d.State != order.PendingAssign || !s.stands(offer) {
				continue
			}
			route, begun := routes[offer.CourierID]
			if c, known := s.Fleet.Courier(offer.CourierID); known && !begun {
				route = c.Route
			}
			// The fleet may already know that they have accepted.
			routes[offer.CourierID] = route.WithoutJob(d.ID).With(d.Stop(courier.Pickup), d.Stop(courier.Dropoff)).Like(offer.Route)
			couriers[d.ID] = offer.CourierID
		}
	}
	return routes, couriers
}
