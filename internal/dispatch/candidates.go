package dispatch

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

const (
	// A search gives up after looking at this many couriers for each that it wants.
	lookedPerWanted = 10
	// A round that wants fewer candidates than this for each order is a large one.
	fewCandidates = 10
	// Nearer than this to a place, a courier is taken to be at it.
	atStopMeters = 50
)

// candidateFinder finds the lookahead planner's candidates for one round. It is safe for concurrent use.
type candidateFinder struct {
	Fleet
	world    lookahead.World
	offered  map[string]courier.Route
	ignoring map[string]time.Time
	boundFor Spots

	mu sync.Mutex
	// seen keeps each courier as first seen, since a live fleet moves on during a round.
	seen map[string]*lookahead.Courier
}

// candidates serves lookahead.Problem, and also returns those whom it passes over.
func (f *candidateFinder) candidates(p *plan, count int) (
	found []*lookahead.Courier, excluded []order.Excluded, moreIdle bool,
) {
	pickup := p.draft.Pickup.Point
	reach := float64(p.scene.Rules.Ladder.Top().RadiusMeters)
	lastOffers := p.lastOffers()
	found = make([]*lookahead.Courier, 0, count+busyCandidates(count))
	for _, busy := range []bool{false, true} {
		search, wanted := f.Within, count
		if busy {
			search, wanted = f.Stopping, busyCandidates(count)
		}
		looked := 0
		for c, meters := range search(pickup, reach) {
			looked++
			if hasJob := len(c.Route) > 0; hasJob == busy {
				if why := p.excludeFromPlan(c, lastOffers[c.ID]); why != "" {
					passedOver := order.Excluded{CourierID: c.ID, Meters: int(math.Round(meters)), Why: why}
					excluded = append(excluded, passedOver)
				} else if planned := f.planned(c); !slices.Contains(found, planned) {
					found = append(found, planned)
					wanted--
				}
			}
			if wanted == 0 || looked == lookedPerWanted*count {
				moreIdle = moreIdle || !busy
				break
			}
		}
	}
	return found, excluded, moreIdle
}

// busyCandidates returns how many couriers with a job to weigh beside so many idle ones.
// They cost far more to weigh, so a large round gets fewer still.
func busyCandidates(idle int) int {
	if idle < fewCandidates {
		return (idle + 1) / 2
	}
	return idle - 2
}

// planned returns the same pointer for a courier throughout the round.
func (f *candidateFinder) planned(c Courier) *lookahead.Courier {
	f.mu.Lock()
	defer f.mu.Unlock()
	seen := f.seen[c.ID]
	if seen == nil {
		seen = new(plannedCourier(c, f.offered[c.ID], f.world))
		seen.Doubtful = seen.Doubtful || !f.ignoring[c.ID].IsZero()
		if spot, bound := f.boundFor[c.ID]; bound && len(c.Route) == 0 {
			seen.Time = seen.Time.Add(f.world.Travel.Ride(seen.From, spot, c.Vehicle))
			seen.From = spot
		}
		f.seen[c.ID] = seen
	}
	return seen
}

// plannedCourier works out, from a courier's last fix, where and when they can go on.
// offered is their route with an offer that they have open, or nil.
func plannedCourier(c Courier, offered courier.Route, w lookahead.World) lookahead.Courier {
	planned := lookahead.Courier{
		Courier:  c.Courier,
		Stops:    c.Route,
		From:     c.Fix.Point,
		Time:     lists.Latest(w.Now, c.LeaveTime),
		Doubtful: !c.Reachable(),
	}
	if offered != nil {
		planned.Stops = offered
		planned.Answering = true
	}
	if len(c.Route) == 0 {
		return planned
	}
	stay := min(w.Settings.PickupService.Duration, w.Settings.DropoffService.Duration)
	stillSince := cmp.Or(c.StillSince, w.Now)
	if next := c.Route[0]; geo.Distance(c.Fix.Point, next.Point) < atStopMeters {
		// Unless they have said when they came, they are about half way to the handover.
		planned.Time = cmp.Or(next.Arrived, w.Now.Add(-stay/4))
		if next.Kind == courier.Pickup {
			// Standing at a counter is no stall while any of their goods may still be coming.
			stillSince = lists.Latest(stillSince, lastGoodsDue(c.Route, w))
		}
	}
	// One who has stood for longer than a stop takes is expected to stand as long again.
	if stalled := w.Now.Sub(stillSince) - stay; stalled > 0 {
		planned.Time = lists.Latest(planned.Time, w.Now.Add(-stay/4)).Add(stalled)
	}
	return planned
}

// lastGoodsDue returns by when the kitchen at a route's first stop has nearly always finished.
func lastGoodsDue(route courier.Route, w lookahead.World) (due time.Time) {
	kitchen := w.Habits.Kitchen(route[0].Point, w.Settings)
	for _, stop := range route {
		if stop.Foretold {
			stop.Ready = stop.Ready.Add(kitchen.Late + 3*kitchen.Spread)
		}
		due = lists.Latest(due, stop.Ready)
	}
	return due
}
