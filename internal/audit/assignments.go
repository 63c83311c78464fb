package audit

import (
	"slices"

	"github.com/courierd/courierd/internal/order"
)

// checkHolder replays who held the order, and notes it in each courier's workload.
func (c *Checker) checkHolder(subject string, r Records) {
	var holder, named string
	for _, event := range r.Events {
		changed := event.Kind == order.StateChanged
		switch {
		case changed && event.State == order.Assigned, event.Kind == order.TakenOver:
			if holder != "" {
				c.flag(TwoCouriers, subject, "event %d gives it to %s while %s holds it",
					event.Version, event.CourierID, holder)
			}
			holder, named = event.CourierID, event.CourierID
			c.workloadOf(holder).add(event, +1)
		case holder != "" && (changed || event.Kind == order.HandedOff):
			if event.CourierID != holder {
				c.flag(TwoCouriers, subject, "event %d names courier %q while %s holds it",
					event.Version, event.CourierID, holder)
			}
			if event.Kind == order.HandedOff || !event.State.Held() {
				c.workloadOf(holder).add(event, -1)
				holder = ""
				if !event.State.Final() {
					named = ""
				}
			}
		}
	}
	if r.Order.CourierID != named {
		c.flag(TwoCouriers, subject, "it names courier %q, but its events gave it to %q", r.Order.CourierID, named)
	}
	var want []string
	if holder != "" {
		want = []string{holder}
		c.workloadOf(holder).held = append(c.workloadOf(holder).held, r.OrderID)
	}
	if !slices.Equal(r.JobHolders, want) || r.Order.State.Held() != (holder != "") {
		c.flag(JobMismatch, subject, "it is %s and takes a slot of %v, but is held by %v",
			r.Order.State, r.JobHolders, want)
	}
}

func (c *Checker) checkOffers(subject string, r Records) {
	o := r.Order
	for _, offer := range r.Offers {
		ofThisAttempt := o.State == order.PendingAssign && offer.Attempt == o.Attempt
		ofThisTransfer := offer.Transfer && offer.CourierID == o.TransferTo
		if offer.State == order.Open && !ofThisAttempt && !ofThisTransfer {
			c.flag(StrayOffer, subject, "it is %s, but offer %s is open", o.State, offer.ID)
		}
		acceptsIt := func(e order.Event) bool { return accepts(e, offer) }
		if offer.State == order.Accepted && !slices.ContainsFunc(r.Events, acceptsIt) {
			c.flag(TwoCouriers, subject, "%s accepted it, but no event gave it to them", offer.CourierID)
		}
	}
	if o.PoolRadiusMeters != 0 && o.State != order.PendingAssign {
		c.flag(StrayOffer, subject, "it is %s, but is in the pool", o.State)
	}
}

// checkExpiries wants each offer to run out once, and not before its time.
func (c *Checker) checkExpiries(subject string, r Records) {
	for _, event := range r.Events {
		if event.Kind != order.OfferExpired {
			continue
		}
		expiredByIt := func(o order.Offer) bool { return o.State == order.Expired && o.CloseVersion == event.Version }
		switch i := slices.IndexFunc(r.Offers, expiredByIt); {
		case i < 0:
			c.flag(BrokenTimeout, subject, "event %d expires an offer that another event has closed", event.Version)
		case event.Time.Before(r.Offers[i].ExpireTime):
			c.flag(BrokenTimeout, subject, "event %d expires offer %s before its time", event.Version, r.Offers[i].ID)
		}
	}
}

func accepts(event order.Event, offer order.Offer) bool {
	return event.TakesJob() && event.Version == offer.CloseVersion && event.CourierID == offer.CourierID
}

// checkAssignments wants the evidence that each way of getting a job leaves.
func (c *Checker) checkAssignments(subject string, r Records) {
	for _, event := range r.Events {
		if event.Kind != order.TakenOver && (event.Kind != order.StateChanged || event.State != order.Assigned) {
			continue
		}
		var explained bool
		switch event.Way {
		case order.ByOffer, order.ByTransfer:
			explained = slices.ContainsFunc(r.Offers, func(o order.Offer) bool {
				return o.State == order.Accepted && accepts(event, o) && o.Explanation != ""
			})
		case order.ByAssignment:
			hasCandidates := event.Search != nil && len(event.Search.Candidates) > 0
			isFirst := hasCandidates && event.Search.Candidates[0].CourierID == event.CourierID
			explained = isFirst || event.Version <= r.PackedThrough && event.Actor == order.System
		case order.ByGrab:
			explained = event.Actor == order.Actor{Role: order.CourierRole, ID: event.CourierID}
		case order.ByClaim:
			hadLapsed := func(e order.Event) bool {
				return e.Version < event.Version && e.FreesJob() && e.CourierID == event.CourierID &&
					e.Actor == order.System
			}
			explained = event.Actor.ID == event.CourierID && slices.ContainsFunc(r.Events, hadLapsed)
		case order.ByRun:
			plannedIt := func(e order.Event) bool {
				return e.Version < event.Version && e.Kind == order.RunChanged && e.CourierID == event.CourierID
			}
			explained = slices.ContainsFunc(r.Events, plannedIt)
		case order.ByHand:
			explained = event.Actor != order.System && event.Actor.Role != order.CourierRole
		}
		if !explained {
			c.flag(Unexplained, subject, "nothing shows why event %d gave it to %s", event.Version, event.CourierID)
		}
	}
}

// checkLadder wants each rung once an attempt, in turn, and no release too soon.
func (c *Checker) checkLadder(subject string, r Records) {
	var attempt, rung int
	for _, event := range r.Events {
		released := event.Kind == order.StateChanged && event.State == order.PendingAssign
		// After an edit, the order no longer says what its release time was.
		editsLater := func(e order.Event) bool { return e.Kind == order.Edited && e.Version > event.Version }
		// A run collects its goods when it starts, whatever their windows.
		ofRun := func(e order.Event) bool { return e.Kind == order.RunChanged && e.Version < event.Version }
		early := released && event.Time.Before(r.Order.ReleaseTime) && !slices.ContainsFunc(r.Events, editsLater) &&
			!slices.ContainsFunc(r.Events, ofRun)
		switch {
		case released && attempt == 0 && (early || r.Order.Unconfirmed):
			c.flag(BrokenLadder, subject, "event %d releases it before its time or its confirmation", event.Version)
		case released && event.Attempt == attempt+1 && event.Rung <= 1,
			event.Kind == order.Released && event.Attempt == attempt && rung == 0 && event.Rung == 1,
			released && event.Attempt == attempt && event.Rung == rung,
			event.Kind == order.Escalated && event.Attempt == attempt && event.Rung == rung+1:
		case event.Kind == order.Adjusted && event.Attempt == attempt && rung == 1 && event.Rung == 0:
			// The planner has taken it off the first rung.
		case released || event.Kind == order.Escalated || event.Kind == order.Released:
			c.flag(BrokenLadder, subject, "event %d goes from rung %d of attempt %d to rung %d of attempt %d",
				event.Version, rung, attempt, event.Rung, event.Attempt)
		default:
			continue
		}
		attempt, rung = event.Attempt, event.Rung
	}
}
