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
const (
	candidatesKept = 10
	excludedKept   = 20
)

type candidate struct {
	order.Candidate
	meters float64
	// doubt ranks those who are less likely to answer after all others.
	doubt int
}

// search looks at the couriers within the order's rung, and chooses as the mode does.
func (p *plan) search(mode settings.Mode, trigger order.Trigger) *order.Search {
	d, rules := p.Draft, &p.scene.Rules
	found := &order.Search{
		Mode: mode, Trigger: cmp.Or(trigger, order.OnCourierFound), SettingsVersion: rules.Version, Overrides: rules.Applied,
		RadiusMeters: d.Climbed(rules.Ladder).Top().RadiusMeters, Exclusions: make(map[order.Exclusion]int),
	}
	lastOffers := p.lastOffers()
	var eligible []candidate
	for c, meters := range p.Fleet.Within(d.Pickup.Point, float64(found.RadiusMeters)) {
		why := p.exclude(c, mode, lastOffers[c.ID])
		if why == "" {
			eligible = append(eligible, p.rank(c, meters, mode, lastOffers[c.ID]))
		} else if found.Exclusions[why]++; len(found.Excluded) < excludedKept {
			found.Excluded = append(found.Excluded, order.Excluded{CourierID: c.ID, Meters: int(math.Round(meters)), Why: why})
		}
	}
	chosen := map[settings.Mode]int{settings.ModeOffer: rules.OfferFanout, settings.ModeAssign: 1, settings.ModeGrab: rules.PoolFanout}[mode]
	slices.SortFunc(eligible, func(a, b candidate) int {
		if mode == settings.ModeGrab {
			return cmp.Or(cmp.Compare(a.meters, b.meters), cmp.Compare(a.CourierID, b.CourierID))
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

func (p *plan) lastOffers() map[string]order.Offer {
	last := make(map[string]order.Offer, len(p.Draft.Offers))
	for _, offer := range p.Draft.Offers {
		last[offer.CourierID] = offer
	}
	return last
}

// exclude says why a courier within the radius cannot have the order, or "".
// last is their last offer of it, or zero.
func (p *plan) exclude(c Courier, mode settings.Mode, last order.Offer) order.Exclusion {
	d, rules := p.Draft, &p.scene.Rules
	// The pool asks nobody, so it is open also to those who said no before.
	if why := d.Unfit(c.Courier, c.Fix, rules, p.Now); why != "" || mode == settings.ModeGrab {
		return why
	}
	switch load := c.Route.Load() + p.promised[c.ID]; {
	case load >= c.Limit(rules.LoadLimit):
		return order.Full
	case slices.Contains(d.PastCouriers, c.ID):
		return order.HadIt
	case last.State == order.Declined:
		return order.HasDeclined
	case mode == settings.ModeOffer && (last.State == order.Open ||
		last.State == order.Expired && p.Now.Before(last.ExpireTime.Add(rules.ReofferAfter.Duration))):
		return order.AlreadyAsked
	case mode == settings.ModeAssign && !c.Connected:
		return order.Disconnected
	case load > 0 && d.Climbed(rules.Ladder).Top().Urgent:
		return order.Busy
	}
	return ""
}

func (p *plan) rank(c Courier, meters float64, mode settings.Mode, last order.Offer) candidate {
	weights := &p.scene.Rules.Score
	ranked := candidate{meters: meters, Candidate: order.Candidate{CourierID: c.ID, Meters: int(math.Round(meters)), Score: order.Score{
		Distance: weights.DistanceWeight / (max(meters, float64(weights.MinDistanceMeters)) / 1000),
		Rating:   weights.RatingWeight * c.Rating / courier.MaxRating,
		Load:     weights.LoadWeight / float64(c.Route.Load()+p.promised[c.ID]+1),
	}}}
	if c.Fix.HasHeading {
		turn := math.Remainder(geo.Bearing(c.Fix.Point, p.Draft.Pickup.Point)-c.Fix.Heading, 360)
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
