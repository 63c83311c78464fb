package dispatch

import (
	"cmp"
	"maps"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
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

// prospect is what the solver planned for one order, with the couriers who were kept from it.
type prospect struct {
	lookahead.Prospect
	excluded []order.Excluded
	// version is the order's, as it was planned.
	version int64
}

// exists reports whether a planner has made the outlook.
func (o *Outlook) exists() bool { return o.prospects != nil }

// tripOf returns the trip that this round planned for an order, or nil.
func (o *Outlook) tripOf(orderID string) *lookahead.Trip {
	if prospect := o.prospects[orderID]; prospect != nil {
		return prospect.Trip
	}
	return nil
}

// mayRest reports whether an order can be left out of this round. Its rest ends early if
// it has changed, or its courier has gone.
func (s Snapshot) mayRest(d *order.Draft, before *prospect, w lookahead.World) bool {
	if before == nil || d.Stage != order.StagePlanned || d.Version != before.version || !before.RestUntil.After(s.Now) {
		return false
	}
	c, known := s.Fleet.Courier(before.Trip.Courier.ID)
	return known && c.Availability == courier.Online && c.Fix.Fresh(s.Now, w.Settings.FixFreshFor.Duration)
}

// ignoredOffers returns the next Outlook's ignoring.
func (s Snapshot) ignoredOffers(orders []*order.Draft, remembered time.Duration) map[string]time.Time {
	ignoring := make(map[string]time.Time)
	maps.Copy(ignoring, s.Outlook.ignoring)
	for _, d := range orders {
		for _, offer := range d.Offers {
			justRanOut := offer.State == order.Open && !s.awaitsAnswer(offer) && !s.excuses(offer)
			if offer.State == order.Expired || justRanOut {
				ignoring[offer.CourierID] = lists.Latest(ignoring[offer.CourierID], offer.ExpireTime)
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
	return lookahead.World{
		Now:      s.Now,
		Settings: &rules.Settings,
		Travel:   s.travel(&rules.Settings),
		Habits:   s.Habits,
		Answers:  s.answers,
	}
}

func (s Snapshot) awaitsAnswer(offer order.Offer) bool {
	return offer.State == order.Open && s.Now.Before(offer.ExpireTime)
}

// openOffers returns the next Outlook's offered and offeredTo.
func (s Snapshot) openOffers(orders []*order.Draft) (routes map[string]courier.Route, couriers map[string]string) {
	routes, couriers = make(map[string]courier.Route), make(map[string]string)
	for _, d := range orders {
		for _, offer := range d.Offers {
			if d.State != order.PendingAssign || !s.awaitsAnswer(offer) {
				continue
			}
			route, begun := routes[offer.CourierID]
			if c, known := s.Fleet.Courier(offer.CourierID); known && !begun {
				route = c.Route
			}
			// The fleet may already know that they have accepted.
			route = route.WithoutJob(d.ID)
			route = route.With(d.Stop(courier.Pickup), d.Stop(courier.Dropoff))
			routes[offer.CourierID] = route.SortedLike(offer.Route)
			couriers[d.ID] = offer.CourierID
		}
	}
	return routes, couriers
}
