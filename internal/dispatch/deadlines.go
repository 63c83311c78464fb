package dispatch

import (
	"fmt"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// checkDeadlines decides on an order that does not wait for a courier.
func (p *plan) checkDeadlines() {
	d, rules := p.draft, &p.scene.Rules
	p.endLapsedOffers()
	late := p.reached(d.StepEndTime)
	silent := p.silent()
	// Each change below is legal in the state that its case tests, so none is refused.
	switch {
	case p.Settling && d.State.Held():
		// The courier's app may be about to resend what it could not deliver in time.
	case late && d.State == order.Created:
		_ = d.Cancel(order.SystemCancels, "not paid in time", *p.scene)
	case late && d.Stage == order.StageConfirmation && rules.UnconfirmedAction == settings.ThenCancel:
		_ = d.Cancel(order.SystemCancels, "not confirmed by the merchant in time", *p.scene)
	case late && d.Stage == order.StageConfirmation:
		_ = d.Confirm("not confirmed in time, so taken as confirmed", *p.scene)
	case late && d.Stage == order.StageHeld:
		d.Flag(order.Unplanned, "", "it is held for a run, and nobody has planned it", p.scene.By)
	case late && d.Stage == order.StageBooked:
		p.group.starting[d.Run.Shift.CourierID] = append(p.group.starting[d.Run.Shift.CourierID], p)
	case late && d.State == order.Paid:
		d.Proceed(*p.scene)
	case (late || silent) && d.Stage == order.StageAcknowledgement:
		p.finishWith(d.CourierID, func(s order.Scene) error { return d.Lapse("not acknowledged in time", s) })
	case late && d.MayLapse():
		p.loseJob("not picked up in time")
	case silent && d.MayLapse():
		p.loseJob("its courier went silent before pickup")
	case late && d.State == order.Delivered:
		d.Flag(order.ProofMissing, d.CourierID, "its photo or signature has not come", p.scene.By)
	case late:
		d.Flag(order.Overdue, d.CourierID, fmt.Sprintf("still %s at its deadline", d.State), p.scene.By)
	case silent && !d.Attention.Has(order.CourierSilent):
		reason := fmt.Sprintf("its courier has sent nothing for %v", rules.SilentAfter)
		d.Flag(order.CourierSilent, d.CourierID, reason, p.scene.By)
	}
}

func (p *plan) endLapsedOffers() {
	excused := func(offer order.Offer) bool { return p.reached(offer.ExpireTime) && p.excuses(offer) }
	p.draft.WithdrawOffers(p.scene.By, "it ran out during an outage, through no fault of ", excused)
	p.draft.ExpireOffers(p.scene.By)
}

// excuses reports whether an outage may have kept the courier from answering an offer.
func (s Snapshot) excuses(offer order.Offer) bool { return offer.CreateTime.Before(s.Resumed) }

// silent reports whether the order's courier has sent nothing for too long. It counts from the order's
// last event too, so that a new courier has time to turn up, and a dismissed alert is not raised at once.
func (p *plan) silent() bool {
	d, limit := p.draft, p.scene.Rules.SilentAfter.Duration
	if !d.State.Held() {
		return false
	}
	c, known := p.Fleet.Courier(d.CourierID)
	if !known || !p.reached(c.HeardTime.Add(limit)) || !p.reached(d.UpdateTime.Add(limit)) {
		return false
	}
	if d.Run.IsPlanned() {
		// One alert tells of the whole run.
		return p.reached(d.Run.Shift.Start.Add(limit)) && len(c.Route) > 0 && c.Route[0].OrderID == d.ID
	}
	// A phone may be off overnight, with a job for the morning.
	givenAhead := d.State == order.Assigned && d.ReadyTime.Sub(d.AssignTime) > order.RunLead
	return !givenAhead || p.reached(d.ReadyTime)
}

// startRun hands out the orders of one courier's run together, since each changes the same route.
func startRun(plans []*plan) Decision {
	decision := Decision{CourierID: plans[0].draft.Run.Shift.CourierID}
	for _, p := range plans {
		decision.Drafts = append(decision.Drafts, p.draft)
	}
	decision.Finish = func(c *courier.Courier) error {
		for _, p := range plans {
			if err := p.draft.StartRun(p.sceneWith(c)); err != nil {
				return err
			}
		}
		return nil
	}
	return decision
}

func (p *plan) loseJob(reason string) {
	p.finishWith(p.draft.CourierID, func(s order.Scene) error {
		if s.Rules.LostJobAction == settings.ThenCancel {
			return p.draft.Cancel(order.SystemCancels, reason, s)
		}
		return p.draft.Lapse(reason, s)
	})
}
