package dispatch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// outlookChooses reports whether the outlook picks the courier on the order's rung.
// An urgent rung is the ladder's own last resort, and the pool picks nobody.
func (p *plan) outlookChooses() bool {
	climbed := p.draft.RungsReached(p.scene.Rules.Ladder)
	return p.scene.Rules.Planner.PlansAhead() && climbed.SearchMode() != "" && !climbed.Top().Urgent
}

// due reports whether a trip must go out now: its courier has to set out, or it can be
// queued and one of its orders is ready or already on the ladder.
func (p *plan) due(trip *lookahead.Trip) bool {
	tuning := &p.scene.Rules.Lookahead
	if trip == nil || !trip.Offerable || p.Outlook.offered[trip.Courier.ID] != nil {
		return false
	}
	if mustSetOut := !trip.LeaveBy.After(p.Now.Add(tuning.OfferLead.Duration)); mustSetOut {
		return true
	}
	return tuning.QueueJobs && slices.ContainsFunc(trip.OrderIDs, func(id string) bool {
		d := p.group.orders[id]
		if d == nil {
			return false
		}
		return d.Stage != order.StagePlanned || p.reached(p.likelyReady(&d.Order, &p.scene.Rules.Settings))
	})
}

// releaseReason says why an order that the planner holds must start up the ladder, or "".
func (p *plan) releaseReason() string {
	d, rules := p.draft, &p.scene.Rules
	prospect := p.Outlook.prospects[d.ID]
	switch {
	case !rules.Planner.PlansAhead():
		return "the city has changed its planner"
	case prospect != nil && p.due(prospect.Trip):
		return fmt.Sprintf("it is time for %s to have it", prospect.Trip.Courier.ID)
	case p.reached(d.RungEndTime):
		return "it has been held for as long as it may"
	case prospect != nil && !p.Settling && !prospect.fitsAnybody() && p.nearlyReady():
		return "it is nearly ready, and no courier is in view"
	}
	return ""
}

// waitsForBusyCouriers reports whether an order is about to leave its first rung only because the couriers
// whom the planner wants have other work first. An overloaded fleet does far better with a plan than by grabbing.
func (p *plan) waitsForBusyCouriers(rungIsOver bool) bool {
	d, prospect := p.draft, p.Outlook.prospects[p.draft.ID]
	untouched := d.Rung == 1 && d.Stage == order.StageOffer && len(d.Offers) == 0 && d.Tip.Minor == 0
	if prospect == nil || !untouched || p.reached(d.HoldEnd(p.scene.Rules.Lookahead)) {
		return false
	}
	leavesRung := rungIsOver || prospect.Trip == nil && p.poolIsNext()
	return leavesRung && prospect.fitsAnybody() && !p.due(prospect.Trip)
}

// nearlyReady reports whether a courier at the edge of the first rung would have to set out by now.
func (p *plan) nearlyReady() bool {
	d, rules := p.draft, &p.scene.Rules
	approach := p.travel(&rules.Settings).Typical(float64(rules.Ladder[0].RadiusMeters), d.Vehicle)
	return p.reached(p.likelyReady(&d.Order, &rules.Settings).Add(-approach))
}

func (p *prospect) fitsAnybody() bool {
	return slices.ContainsFunc(p.Options, func(o lookahead.Option) bool { return !math.IsInf(o.Cost, 1) })
}

// followOutlook is tryRung for a rung on which the planner chooses. It reports false
// only if the planner has looked, and found nobody.
func (p *plan) followOutlook(trigger order.Trigger) bool {
	d, prospect := p.draft, p.Outlook.prospects[p.draft.ID]
	switch {
	case prospect == nil || d.HasOpenOffers():
		if d.Trigger != "" && d.HasOpenOffers() {
			d.RecordSearch(p.searchOf(&noProspect, trigger), "an earlier offer is still open", p.scene.By)
		}
		return true
	case p.due(prospect.Trip):
		p.trigger = trigger
		p.group.trips[prospect.Trip] = append(p.group.trips[prospect.Trip], p)
	case d.Trigger != "":
		search := p.searchOf(prospect, trigger)
		d.RecordSearch(search, p.describe(prospect)+"; "+search.String(), p.scene.By)
	}
	return prospect.Trip != nil
}

// sendTrip offers or assigns a trip, whose orders are all given, as one decision.
func sendTrip(trip *lookahead.Trip, parts []*plan) Decision {
	first := parts[0]
	decision, searches := Decision{}, make([]*order.Search, len(parts))
	for i, p := range parts {
		decision.Drafts = append(decision.Drafts, p.draft)
		searches[i] = p.searchOf(p.Outlook.prospects[p.draft.ID], p.trigger)
		chosen := &searches[i].Candidates[0]
		chosen.Chosen = true
		chosen.Standing = p.group.planner.Standing(searches[i], 0)
	}
	if first.draft.RungsReached(first.scene.Rules.Ladder).SearchMode() == settings.ModeOffer {
		order.OfferTrip(decision.Drafts, searches, trip.Route().Outline(), *first.scene)
		return decision
	}
	decision.CourierID = trip.Courier.ID
	decision.Finish = func(c *courier.Courier) error {
		for i, p := range parts {
			if err := p.draft.AssignBest(searches[i], p.sceneWith(c)); err != nil {
				return err
			}
		}
		c.Route = c.Route.SortedLike(trip.Route())
		return nil
	}
	return decision
}

var noProspect prospect

// searchOf records what the planner saw for an order, with its own choice first.
func (p *plan) searchOf(prospect *prospect, trigger order.Trigger) *order.Search {
	d, rules := p.draft, &p.scene.Rules
	mode := cmp.Or(d.RungsReached(rules.Ladder).SearchMode(), settings.ModeOffer)
	found := p.newSearch(rules.Planner, mode, trigger)
	found.RadiusMeters = rules.Ladder.Top().RadiusMeters
	for _, c := range prospect.excluded {
		found.Exclude(c.CourierID, float64(c.Meters), c.Why)
	}
	options := slices.Clone(prospect.Options)
	slices.SortStableFunc(options, func(a, b lookahead.Option) int { return cmp.Compare(a.Cost, b.Cost) })
	for _, option := range options {
		c := option.Courier
		meters := geo.Distance(c.From, d.Pickup.Point)
		candidate := order.Candidate{
			CourierID:   c.ID,
			Meters:      int(math.Round(meters)),
			CostMinutes: math.Round(option.Cost/6) / 10,
			Demoted:     c.Doubtful,
		}
		switch {
		case math.IsInf(option.Cost, 1):
			found.Exclude(c.ID, meters, order.DoesNotFit)
			continue
		case prospect.Trip != nil && prospect.Trip.Courier == c:
			found.Candidates = slices.Insert(found.Candidates, 0, candidate)
			found.Plan = p.describe(prospect)
		default:
			found.Candidates = append(found.Candidates, candidate)
		}
		found.Eligible++
	}
	found.Candidates = found.Candidates[:min(len(found.Candidates), candidatesKept)]
	return found
}

// describe reads "planned for c7, in a bundle of 2, to pick up in 4m0s and drop off in 15m0s".
func (p *plan) describe(prospect *prospect) string {
	trip := prospect.Trip
	if trip == nil {
		return "no courier can take it within the plan"
	}
	parts := []string{"planned for " + trip.Courier.ID}
	if held := trip.Courier.Stops.Load(); held > 0 {
		parts[0] += fmt.Sprintf(", who has %d more", held)
	}
	if len(trip.OrderIDs) > 1 {
		parts = append(parts, fmt.Sprintf("in a bundle of %d", len(trip.OrderIDs)))
	}
	in := func(at time.Time) time.Duration { return max(0, at.Sub(p.Now).Round(time.Second)) }
	parts = append(parts, fmt.Sprintf("to pick up in %v and drop off in %v", in(prospect.Pickup), in(prospect.Dropoff)))
	return strings.Join(parts, ", ")
}
