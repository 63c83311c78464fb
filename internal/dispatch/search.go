package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// A search is stored, and a dense city has hundreds of couriers in every radius.
const candidatesKept = 10

type candidate struct {
	order.Candidate
	meters float64
	// doubt ranks those who are less likely to answer after all others.
	doubt int
	load  int
}

// search looks at the couriers within the order's rung, and chooses as the mode does.
func (p *plan) search(mode settings.Mode, trigger order.Trigger) *order.Search {
	d, rules := p.draft, &p.scene.Rules
	found := p.newSearch(mode, trigger)
	lastOffers := p.lastOffers()
	var eligible []candidate
	for c, meters := range p.Fleet.Within(d.Pickup.Point, float64(found.RadiusMeters)) {
		why := p.exclude(c, mode, lastOffers[c.ID])
		if why == "" {
			eligible = append(eligible, p.rank(c, meters, mode, lastOffers[c.ID]))
		} else {
			found.Exclude(c.ID, meters, why)
		}
	}
	chosen := map[settings.Mode]int{settings.ModeOffer: rules.OfferFanout, settings.ModeAssign: 1, settings.ModeGrab: rules.PoolFanout}[mode]
	if found.Planner == settings.PlanNearest && mode == settings.ModeOffer {
		chosen = 1
	}
	slices.SortFunc(eligible, func(a, b candidate) int {
		if mode == settings.ModeGrab {
			return cmp.Or(cmp.Compare(a.meters, b.meters), cmp.Compare(a.CourierID, b.CourierID))
		}
		if found.Planner == settings.PlanNearest {
			return cmp.Or(cmp.Compare(a.doubt, b.doubt), cmp.Compare(a.load, b.load), cmp.Compare(a.meters, b.meters), cmp.Compare(a.CourierID, b.CourierID))
		}
		return cmp.Or(cmp.Compare(a.doubt, b.doubt), cmp.Compare(b.Score.Total(), a.Score.Total()),
			cmp.Compare(a.meters, b.meters), cmp.Compare(a.CourierID, b.CourierID))
	})
	found.Eligible = len(eligible)
	for i, c := range eligible[:min(len(eligible), max(chosen, candidatesKept))] {
		c.Chosen, c.Score = i < chosen, rounded(c.Score)
		found.Candidates = append(found.Candidates, c.Candidate)
	}
	return found
}

func (p *plan) newSearch(mode settings.Mode, trigger order.Trigger) *order.Search {
	rules := &p.scene.Rules
	search := &order.Search{
		Planner: settings.PlanScore, Mode: mode, Trigger: cmp.Or(trigger, order.OnCourierFound), SettingsVersion: rules.Version, Overrides: rules.Applied,
		RadiusMeters: p.draft.Climbed(rules.Ladder).Top().RadiusMeters, Exclusions: make(map[order.Exclusion]int),
	}
	if rules.Planner == settings.PlanNearest {
		search.Planner = rules.Planner
	}
	return search
}

func (p *plan) lastOffers() map[string]order.Offer {
	if len(p.draft.Offers) == 0 {
		return nil
	}
	last := make(map[string]order.Offer, len(p.draft.Offers))
	for _, offer := range p.draft.Offers {
		last[offer.CourierID] = offer
	}
	return last
}

// exclude says why a courier within the radius cannot have the order, or "".
// last is their last offer of it, or zero.
func (p *plan) exclude(c Courier, mode settings.Mode, last order.Offer) order.Exclusion {
	d, rules := p.draft, &p.scene.Rules
	// The pool asks nobody, so it is open also to those who said no before.
	if why := d.Unfit(c.Courier, c.Fix, rules, p.Now); why != "" || mode == settings.ModeGrab {
		return why
	}
	load := c.Route.Load() + p.round.promised[c.ID]
	switch why := p.excludeByHistory(c, mode, last); {
	case load >= c.Limit(rules.LoadLimit):
		return order.Full
	case why == "" && load > 0 && d.Climbed(rules.Ladder).Top().Urgent:
		return order.Busy
	default:
		return why
	}
}

// excludeFromPlan is exclude for the lookahead planner, to which a full courier is one
// who will be free later.
func (p *plan) excludeFromPlan(c Courier, last order.Offer) order.Exclusion {
	d, rules := p.draft, &p.scene.Rules
	if why := d.Unfit(c.Courier, c.Fix, rules, p.Now); why != "" && why != order.Full {
		return why
	}
	return p.excludeByHistory(c, d.Climbed(rules.Ladder).Seeks(), last)
}

func (p *plan) excludeByHistory(c Courier, mode settings.Mode, last order.Offer) order.Exclusion {
	switch {
	case slices.Contains(p.draft.PastCouriers, c.ID):
		return order.HadIt
	case last.State == order.Declined:
		return order.HasDeclined
	case mode == settings.ModeOffer && (last.State == order.Open ||
		last.State == order.Expired && p.Now.Before(last.ExpireTime.Add(p.scene.Rules.ReofferAfter.Duration))):
		return order.AlreadyAsked
	case mode == settings.ModeAssign && !c.Connected:
		return order.Disconnected
	}
	return ""
}

func (p *plan) rank(c Courier, meters float64, mode settings.Mode, last order.Offer) candidate {
	weights := &p.scene.Rules.Score
	ranked := candidate{meters: meters, load: c.Route.Load() + p.round.promised[c.ID], Candidate: order.Candidate{CourierID: c.ID, Meters: int(math.Round(meters)), Score: order.Score{
		Distance: weights.DistanceWeight / (max(meters, float64(weights.MinDistanceMeters)) / 1000),
		Rating:   weights.RatingWeight * c.Rating / courier.MaxRating,
		Load:     weights.LoadWeight / float64(c.Route.Load()+p.round.promised[c.ID]+1),
	}}}
	if c.Fix.HasHeading {
		turn := math.Remainder(geo.Bearing(c.Fix.Point, p.draft.Pickup.Point)-c.Fix.Heading, 360)
		if math.Abs(turn) <= weights.HeadingToleranceDegrees {
			ranked.Score.Heading = weights.HeadingBonus
		}
	}
	switch {
	case mode == settings.ModeGrab:
	case !c.Connected:
		ranked.doubt = 2
	case last.State == order.Expired || last.State == order.Open:
		ranked.doubt = 1
	}
	ranked.Demoted = ranked.doubt > 0
	return ranked
}

// rounded keeps the stored terms short.
func rounded(s order.Score) order.Score {
	round := func(term float64) float64 { return math.Round(term*1e4) / 1e4 }
	return order.Score{Distance: round(s.Distance), Rating: round(s.Rating), Load: round(s.Load), Heading: round(s.Heading)}
}
