package dispatch

import (
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// seekCourier decides on an order that waits for a courier.
func (p *plan) seekCourier() {
	d := p.draft
	if d.Stage == order.StagePlanned {
		d.Release(p.releaseReason(), *p.scene)
	}
	d.FollowWeightLimits(*p.scene)
	if d.OffLadder() {
		return
	}
	p.endLapsedOffers()
	d.WithdrawOffers(p.scene.By, "now full or offline: ", p.cannotAccept)
	d.WithdrawOffers(p.scene.By, "no longer eligible: ", p.becameUnfit)
	d.WithdrawOffers(p.scene.By, "the rest of its bundle has gone: ", p.bundleIsBroken)
	// However late dispatch is running, a rung gets its search before it is left.
	rungIsOver := p.reached(d.RungEndTime) && d.Trigger != order.OnRelease && d.Trigger != order.OnEscalation
	if p.waitsForBusyCouriers(rungIsOver) {
		d.KeepForPlanner("all who could take it are busy", *p.scene)
		return
	}
	if rungIsOver {
		d.Escalate("no courier yet", *p.scene)
	}
	d.FollowSettings(*p.scene)
	hasCandidate := p.tryRung()
	if !hasCandidate && p.poolIsNext() && !p.Settling {
		d.Escalate("no candidate", *p.scene)
		p.tryRung()
	}
}

func (p *plan) cannotAccept(offer order.Offer) bool {
	c, known := p.Fleet.Courier(offer.CourierID)
	if !known {
		return false
	}
	return c.Availability != courier.Online || c.Route.Load()+offer.Size > c.Limit(p.scene.Rules.LoadLimit)
}

func (p *plan) becameUnfit(offer order.Offer) bool {
	c, known := p.Fleet.Courier(offer.CourierID)
	return known && p.draft.WhyUnfit(c.Courier, &p.scene.Rules, p.Now) != ""
}

func (p *plan) bundleIsBroken(offer order.Offer) bool {
	return p.group.openParts[offer.ID] < offer.Size
}

func (p *plan) poolIsNext() bool {
	d, ladder := p.draft, p.scene.Rules.Ladder
	climbed := len(d.RungsReached(ladder))
	return d.PoolRadiusMeters == 0 && climbed < len(ladder) && ladder[climbed].Mode == settings.ModeGrab
}

// tryRung does what the order's rung does. It reports whether some courier has been
// offered or assigned the order, and has still to answer.
func (p *plan) tryRung() bool {
	d := p.draft
	climbed, trigger := d.RungsReached(p.scene.Rules.Ladder), d.Trigger
	mode := climbed.SearchMode()
	seeking := mode == settings.ModeAssign || mode == settings.ModeOffer && !d.HasOpenOffers()
	if trigger != "" && climbed.Top().Mode == settings.ModeGrab && (trigger != order.OnOffersEnded || !seeking) {
		search := p.search(settings.ModeGrab, trigger)
		d.RecordSearch(search, "in the pool; "+search.String(), p.scene.By)
	}
	if p.outlookChooses() {
		return p.followOutlook(trigger)
	}
	if !seeking && d.Trigger == "" {
		return d.HasOpenOffers()
	}
	search := p.search(mode, trigger)
	switch {
	case !seeking:
		chooseNobody(search)
		d.RecordSearch(search, "earlier offers are still open; "+search.String(), p.scene.By)
	case search.Eligible > 0 && mode == settings.ModeOffer:
		d.MakeOffers(search, *p.scene)
	case search.Eligible > 0:
		best := search.Candidates[0].CourierID
		p.group.promised[best]++
		p.finishWith(best, func(s order.Scene) error { return d.AssignBest(search, s) })
		return true
	case d.Trigger != "":
		d.RecordSearch(search, "no candidate; "+search.String(), p.scene.By)
	}
	return d.HasOpenOffers()
}

func chooseNobody(search *order.Search) {
	for i := range search.Candidates {
		search.Candidates[i].Chosen = false
	}
}
