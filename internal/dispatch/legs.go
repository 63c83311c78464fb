package dispatch

import (
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
)

// A round cannot wait for a road router. So the legs that it is likely to time are listed
// here, for the router to be asked beforehand. Any other leg is timed by what was learned.

const (
	// So many of a route's next stops may be visited in another order, or have new ones put among them.
	stopsWeighed = 6
	// A round's orders have about so many neighbors in all, within these bounds for each.
	neighborsInAll                 = 4000
	fewestNeighbors, mostNeighbors = 3, 24
)

// LegsOf returns the legs that time a courier's route.
func LegsOf(c Courier) []travel.Leg { return legsAlong(c.Route, c) }

func legsAlong(route courier.Route, c Courier) (legs []travel.Leg) {
	for i, stop := range route {
		if i < stopsWeighed && !c.Fix.Time.IsZero() {
			legs = append(legs, travel.Leg{From: c.Fix.Point, To: stop.Point, Vehicle: c.Vehicle})
		}
		for j, earlier := range route[:i] {
			if i < stopsWeighed || j == i-1 || earlier.OrderID == stop.OrderID {
				legs = append(legs, travel.Leg{From: earlier.Point, To: stop.Point, Vehicle: c.Vehicle})
			}
		}
	}
	return legs
}

// LegFinder lists the legs that a round may time for its waiting orders.
type LegFinder struct {
	snapshot Snapshot
	// stops has both ends of each waiting order.
	stops geo.Index[waitingStop]
	// count is how many idle couriers the planner first weighs for an order.
	count int
	// neighbors is how many other orders each is expected to be tried with.
	neighbors int
}

type waitingStop struct {
	*order.Draft
	kind courier.StopKind
}

// LegFinder returns one for a round of these orders.
func (s Snapshot) LegFinder(waiting []*order.Draft) *LegFinder {
	f := &LegFinder{snapshot: s, count: lookahead.FirstCandidates(len(waiting))}
	f.neighbors = min(max(neighborsInAll/max(1, len(waiting)), fewestNeighbors), mostNeighbors)
	for _, d := range waiting {
		// An order's points were checked when it was placed.
		_ = f.stops.Set(waitingStop{d, courier.Pickup}, d.Pickup.Point)
		_ = f.stops.Set(waitingStop{d, courier.Dropoff}, d.Dropoff.Point)
	}
	return f
}

// Legs returns those of one order: those of its latest plan, its own, those from the couriers
// near it, and those to and from the stops with which it might share a route.
func (f *LegFinder) Legs(d *order.Draft) (legs []travel.Leg) {
	legs = f.plannedLegs(d)
	rules := f.snapshot.Rules(d.Pickup.Point, f.snapshot.Now)
	reach := float64(rules.Ladder.Top().RadiusMeters)
	profiles := []courier.Vehicle{travel.Profile(d.Vehicle)}
	for _, c := range f.couriersNear(d, reach) {
		legs = append(legs, travel.Leg{From: c.Fix.Point, To: d.Pickup.Point, Vehicle: c.Vehicle})
		for _, stop := range c.Route[:min(len(c.Route), stopsWeighed)] {
			legs = appendJoins(legs, d, stop.Point, c.Vehicle)
		}
		if profile := travel.Profile(c.Vehicle); !slices.Contains(profiles, profile) {
			profiles = append(profiles, profile)
		}
	}
	others := f.ordersNear(d, reach)
	for _, profile := range profiles {
		legs = append(legs, travel.Leg{From: d.Pickup.Point, To: d.Dropoff.Point, Vehicle: profile})
		for _, other := range others {
			legs = appendJoins(legs, d, other.Pickup.Point, profile)
			legs = appendJoins(legs, d, other.Dropoff.Point, profile)
		}
	}
	return legs
}

// plannedLegs lets the router check a plan or an offer that rests on legs which nobody foresaw.
func (f *LegFinder) plannedLegs(d *order.Draft) []travel.Leg {
	outlook := f.snapshot.Outlook
	courierID := outlook.offeredTo[d.ID]
	route := outlook.offered[courierID]
	if prospect := outlook.latest(d.ID); prospect != nil && prospect.Trip != nil {
		courierID, route = prospect.Trip.Courier.ID, prospect.Trip.Route()
	}
	c, known := f.snapshot.Fleet.Courier(courierID)
	if !known {
		return nil
	}
	return legsAlong(route, c)
}

// appendJoins adds the legs both ways between a stop and each end of an order.
func appendJoins(legs []travel.Leg, d *order.Draft, stop geo.Point, vehicle courier.Vehicle) []travel.Leg {
	for _, end := range []geo.Point{d.Pickup.Point, d.Dropoff.Point} {
		legs = append(legs, travel.Leg{From: stop, To: end, Vehicle: vehicle})
		legs = append(legs, travel.Leg{From: end, To: stop, Vehicle: vehicle})
	}
	return legs
}

func (f *LegFinder) couriersNear(d *order.Draft, reach float64) (near []Courier) {
	for _, busy := range []bool{false, true} {
		// An idle courier costs only one leg, so there are enough for the planner to look wider once.
		search, wanted := f.snapshot.Fleet.Within, 3*f.count
		if busy {
			search, wanted = f.snapshot.Fleet.Stopping, busyCandidates(f.count)
		}
		looksLeft := lookedPerWanted * wanted
		for c := range search(d.Pickup.Point, reach) {
			suits := len(c.Route) > 0 == busy && (d.Vehicle == "" || d.Vehicle == c.Vehicle)
			if suits && !slices.ContainsFunc(near, func(found Courier) bool { return found.ID == c.ID }) {
				near = append(near, c)
				wanted--
			}
			looksLeft--
			if wanted == 0 || looksLeft == 0 {
				break
			}
		}
	}
	return near
}

// ordersNear returns the other waiting orders that begin or end nearest to one's pickup.
func (f *LegFinder) ordersNear(d *order.Draft, reach float64) (near []*order.Draft) {
	for stop := range f.stops.Nearest(d.Pickup.Point, reach) {
		if stop.ID != d.ID && !slices.Contains(near, stop.Draft) {
			near = append(near, stop.Draft)
		}
		if len(near) == f.neighbors {
			break
		}
	}
	return near
}
