package dispatch

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
)

const (
	// A search gives up after looking at this many couriers for each that it wants.
	lookedPerWanted = 10
	fewCandidates   = 10
	// Nearer than this to a place, a courier is taken to be at it.
	atStopMeters = 50
)

// candidateFinder finds the lookahead planner's candidates for one round.
type candidateFinder struct {
	Fleet
	world    lookahead.World
	offered  map[string]courier.Route
	ignoring map[string]time.Time
	// seen keeps each courier as first seen, since a live fleet moves on during a round.
	seen  map[string]*lookahead.Courier
	found []*lookahead.Courier
}

// candidates is lookahead.Problem's, with those whom it passes over. found is good until the next call.
func (l *candidateFinder) candidates(p *plan, count int) (found []*lookahead.Courier, excluded []order.Excluded, more bool) {
	pickup, reach, lastOffers := p.draft.Pickup.Point, float64(p.scene.Rules.Ladder.Top().RadiusMeters), p.lastOffers()
	l.found = l.found[:0]
	for _, busy := range []bool{false, true} {
		search, wanted, looked := l.Within, count, 0
		if busy {
			// These cost far more to weigh, so a large round, which asks for few, gets fewer still.
			if search, wanted = l.Stopping, count-2; count < fewCandidates {
				wanted = (count + 1) / 2
			}
		}
		for c, meters := range search(pickup, reach) {
			if looked++; (len(c.Route) > 0) == busy {
				if why := p.excludeFromPlan(c, lastOffers[c.ID]); why != "" {
					excluded = append(excluded, order.Excluded{CourierID: c.ID, Meters: int(math.Round(meters)), Why: why})
				} else if seen := l.sight(c); !slices.Contains(l.found, seen) {
					l.found, wanted = append(l.found, seen), wanted-1
				}
			}
			if wanted == 0 || looked == lookedPerWanted*count {
				more = more || !busy
				break
			}
		}
	}
	return l.found, excluded, more
}

func (l *candidateFinder) sight(c Courier) *lookahead.Courier {
	seen := l.seen[c.ID]
	if seen == nil {
		seen = new(plannedCourier(c, l.offered[c.ID], l.world))
		seen.Doubtful = seen.Doubtful || !l.ignoring[c.ID].IsZero()
		l.seen[c.ID] = seen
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
		Time:     w.Now,
		Doubtful: !c.Connected,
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
		// They are about half way through the part of their stay before the handover.
		planned.Time = w.Now.Add(-stay / 4)
		for _, stop := range c.Route {
			// Standing at a counter is no stall while any of their goods are not yet due.
			if next.Kind == courier.Pickup && stop.Ready.After(stillSince) {
				stillSince = stop.Ready
			}
		}
	}
	// One who has stood for longer than a stop takes is expected to stand as long again.
	planned.Time = planned.Time.Add(max(0, w.Now.Sub(stillSince)-stay))
	return planned
}
