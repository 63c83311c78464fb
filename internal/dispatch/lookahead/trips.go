package lookahead

import (
	"cmp"
	"math"
	"slices"

	"github.com/courierd/courierd/internal/travel"
)

// plan cuts the routes into trips, and says when each must go out.
func (s *solver) plan() Plan {
	plan := Plan{Prospects: make([]Prospect, len(s.jobs)), Evaluations: s.evaluations}
	prospects := make(map[*job]*Prospect, len(s.jobs))
	for i, j := range s.jobs {
		plan.Prospects[i].Options = j.options
		prospects[j] = &plan.Prospects[i]
		if j.tour == nil {
			plan.Cost += j.leftOut
		} else {
			plan.Prospects[i].RestUntil = s.clock(s.restUntil(j))
		}
	}
	for _, r := range s.columns {
		plan.Cost += r.cost - r.heldCost
		if len(r.route) > r.heldStops {
			s.cutIntoTrips(r, prospects)
		}
	}
	return plan
}

const (
	// An order may rest while this many idle couriers, whom the plan has no use for, could reach it.
	sparesToRest = 3
	// In a round of this many orders no one courier matters much, and one spare is enough.
	ordersToRest = 150
)

// restUntil returns until when an order can be left out of the rounds. That is a twelfth of
// the horizon or more before somebody would have to set out.
func (s *solver) restUntil(j *job) float64 {
	spares, margin := 0, s.horizon/12
	wanted := s.wantedAt(j.tour, j) - j.atCounter
	for _, o := range j.options {
		// The idle ones are there nearest first.
		r := o.alone.tour
		if len(r.route) == 0 && o.Cost < never && r.shiftEnd > j.ready+margin {
			spares++
		}
		if spares == sparesToRest {
			// The spare is timed at the pace of the order's own courier, if that is slower.
			ride := max(s.chart.Seconds(&r.start, &j.from, &r.pace), s.chart.Seconds(&r.start, &j.from, &j.tour.pace))
			return min(4*margin, wanted-ride-margin)
		}
	}
	if spares > 0 && len(s.jobs) >= ordersToRest {
		ride := s.chart.Seconds(&j.tour.start, &j.from, &j.tour.pace)
		return min(4*margin, wanted-ride-2*margin)
	}
	return 0
}

// cutIntoTrips ends a trip wherever the bag is empty.
func (s *solver) cutIntoTrips(r *tour, prospects map[*job]*Prospect) {
	var trip *Trip
	bag, first, limit := r.bag, true, 0
	visits := s.timetable(r)
	for i, at := range r.route {
		if !at.held && trip == nil {
			trip = &Trip{Courier: r.Courier, LeaveBy: s.clock(s.leaveBy(r, visits, i))}
			limit = cmp.Or(r.LoadLimit, at.loadLimit)
		}
		switch {
		case !at.held && at.isPickup:
			trip.OrderIDs = append(trip.OrderIDs, at.pickup.OrderID)
			limit = min(limit, cmp.Or(r.LoadLimit, at.loadLimit))
			prospects[at.job].Trip = trip
			prospects[at.job].Pickup = s.clock(visits[i].done)
		case !at.held:
			prospects[at.job].Dropoff = s.clock(visits[i].done)
		}
		bag += at.bagChange()
		if bag == 0 && trip != nil {
			trip.route, trip.last = r.route, i
			trip.Offerable = first && r.load+len(trip.OrderIDs) <= limit
			trip, first = nil, false
		}
	}
}

// leaveBy returns the LeaveBy of the trip whose first stop is at an index.
func (s *solver) leaveBy(r *tour, visits []visit, i int) float64 {
	switch {
	case sameCounter(r.route, i):
		return visits[i-1].done - s.halfPickup
	case i > 0 && slices.ContainsFunc(r.route[i:], func(later stop) bool { return later.held }):
		// After this they would be riding to a stop of their own.
		return visits[i].free - max(s.halfPickup, s.halfDropoff)
	}
	wanted := visits[i].arrived
	for at := i; at == i || sameCounter(r.route, at); at++ {
		wanted = max(wanted, s.wantedAt(r, r.route[at].job))
	}
	return visits[i].free + wanted - visits[i].arrived
}

// Coming before the goods are due catches a kitchen that is early, makes up for a slow ride, and leaves time to
// ask somebody else. But it costs the courier's time. Each pair holds how early to come with no courier to
// spare, and how much earlier still with many.
var (
	// This is a share of the goods' reach.
	earlyForKitchen = [2]float64{0.6, 0.6}
	// This is a share of the ride to the pickup.
	earlyForRide = [2]float64{0.2, 0.3}
	// This is in minutes, for an offer that is sure to be refused.
	earlyForRefusal = [2]float64{4, 5}
)

// With so many couriers to spare, they come half of that much earlier.
const sparesForHalf = 2

// wantedAt returns when an order's courier should be ready for its goods.
func (s *solver) wantedAt(r *tour, j *job) float64 {
	spares := s.sparesFor(j)
	ease := spares / (spares + sparesForHalf)
	forKitchen := (earlyForKitchen[0] + ease*earlyForKitchen[1]) * j.reach
	forRefusal := (earlyForRefusal[0] + ease*earlyForRefusal[1]) * s.tuning.Minute().Seconds()
	forRide := 0.0
	// A straight line is too often wrong the same way for a margin to help.
	if _, isStraight := s.Travel.(travel.Straight); !isStraight {
		forRide = (earlyForRide[0] + ease*earlyForRide[1]) * s.chart.Seconds(&r.start, &j.from, &r.pace)
	}
	// A kitchen and a ride seldom both go wrong.
	return j.ready - math.Hypot(forKitchen, forRide) - forRefusal*s.refusalChance(r, j)
}

// sparesFor counts the couriers within half a horizon of an order for whom the plan has no use.
func (s *solver) sparesFor(j *job) (spares float64) {
	for _, o := range j.options {
		r := o.alone.tour
		if len(r.route) == 0 && o.Cost < never && r.start.MetersTo(&j.from)*r.pace.SecondsPerMeter < s.horizon/2 {
			spares++
		}
	}
	return spares
}
