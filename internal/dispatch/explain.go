package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

// Explanation says why an order has its courier, or has none.
type Explanation struct {
	Summary string
	// Now is what a search would find, if the order waits for a courier.
	Now *order.Search
	// Verdict is about the courier asked about, if one was.
	Verdict *Verdict
}

// Verdict says why one courier has or does not have an order.
type Verdict struct {
	Summary   string
	Exclusion order.Exclusion
	Candidate *order.Candidate
}

// Explain answers from an order, all its offers and all its events. courierID may be "".
func (s Snapshot) Explain(d *order.Draft, offers []order.Offer, events []order.Event, courierID string) Explanation {
	planner := newPlanner(s.world().Settings.Planner)
	p := s.planFor(d, &group{planner: planner})
	var e Explanation
	if d.State == order.PendingAssign {
		e.Now = p.searchNow()
	}
	e.Summary = p.summary(e.Now, events)
	if d.FailureReason != "" && d.State != order.Delivered {
		e.Summary += fmt.Sprintf(" It is %s; what went wrong: %s.", d.State, d.FailureReason)
	}
	if slices.ContainsFunc(d.Attention, func(a order.Attention) bool { return a != order.NoCourier }) {
		flag := last(events, func(e order.Event) bool { return e.Kind == order.Flagged })
		e.Summary += fmt.Sprintf(" It needs a dispatcher: %s.", flag.Reason)
	}
	if courierID != "" {
		e.Verdict = p.verdict(courierID, e.Now, events)
		if history := p.historyOf(courierID, offers, events); history != "" && courierID != d.CourierID {
			e.Verdict.Summary = history + " " + e.Verdict.Summary
		}
	}
	return e
}

// searchNow returns what a search for a waiting order would find, with nobody chosen.
func (p *plan) searchNow() *order.Search {
	d, rules := p.draft, &p.scene.Rules
	var search *order.Search
	if d.Stage == order.StagePlanned && rules.Planner.PlansAhead() || p.outlookChooses() {
		search = p.searchOf(cmp.Or(p.Outlook.latest(d.ID), &noProspect), "")
	} else {
		search = p.search(cmp.Or(d.RungsReached(rules.Ladder).SearchMode(), settings.ModeGrab), "")
	}
	search.Trigger = ""
	chooseNobody(search)
	return search
}

func (p *plan) summary(now *order.Search, events []order.Event) string {
	switch d := p.draft; {
	case d.State == order.Created:
		return "It is waiting for payment until " + p.clock(d.StepEndTime) + "."
	case d.Stage == order.StageConfirmation:
		return "It is waiting for its merchant to confirm it, until " + p.clock(d.StepEndTime) + "."
	case d.Stage == order.StageScheduled:
		return "It is scheduled, and will be released at " + p.clock(d.ReleaseTime) + "."
	case d.Stage == order.StageHeld:
		return "It is held for a run, which a dispatcher should plan by " + p.clock(d.Run.PlanBy) + "."
	case d.Stage == order.StageBooked:
		shift := d.Run.Shift
		return fmt.Sprintf("It is on the run of %s, which starts at %s.", shift.CourierID, p.clock(shift.Start))
	case d.State == order.PendingAssign:
		return p.whyWaiting(now)
	case d.State == order.Cancelled:
		return fmt.Sprintf("It was cancelled: %s.", cmp.Or(d.CancelReason, "no reason given"))
	default:
		taken := last(events, order.Event.TakesJob)
		return fmt.Sprintf("It went to %s at %s (%s).", d.CourierID, p.clock(taken.Time), taken.Reason)
	}
}

// whereWaiting says how far up the ladder a waiting order is.
func (p *plan) whereWaiting() string {
	switch d := p.draft; {
	case d.OffLadder():
		return "It is in the dispatchers' queue, and is offered to nobody."
	case d.Stage == order.StageQueue:
		return "It is in the dispatchers' queue, on the last rung."
	case d.Stage == order.StagePlanned && p.reached(d.ReadyTime):
		return "It is ready, and the planner holds it until a courier is free for it."
	case d.Stage == order.StagePlanned:
		return "It is ready at " + p.clock(d.ReadyTime) + ", and the planner holds it until a courier has to set out."
	default:
		return fmt.Sprintf("It is on rung %d of attempt %d, until %s.", d.Rung, d.Attempt, p.clock(d.RungEndTime))
	}
}

func (p *plan) whyWaiting(now *order.Search) string {
	d := p.draft
	sentences := []string{p.whereWaiting()}
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	prospect := p.Outlook.latest(d.ID)
	if prospect != nil && prospect.Trip != nil {
		say("For now it is %s.", p.describe(prospect))
	}
	var asked []string
	for _, offer := range d.Offers {
		if offer.State == order.Open {
			asked = append(asked, offer.CourierID)
		}
	}
	if len(asked) > 0 {
		say("It is offered to %s, with no answer yet.", strings.Join(asked, ", "))
	}
	if d.PoolRadiusMeters > 0 {
		say("It is in the pool with a tip of %v, and nobody has grabbed it.", d.Tip)
	}
	// A planner that plans ahead does not look at an order with an offer open, or beyond its horizon.
	if looked := !now.Planner.PlansAhead() || prospect != nil; looked {
		say("Couriers online now: %v.", now)
	}
	return strings.Join(sentences, " ")
}

var exclusionPhrases = map[order.Exclusion]string{
	order.Stale:        "no fresh position",
	order.Full:         "at their load limit",
	order.OtherZone:    "not working in the pickup's zone",
	order.HasDeclined:  "declined it",
	order.AlreadyAsked: "already asked",
	order.HadIt:        "held it before",
	order.Busy:         "not idle, as an urgent assignment needs",
	order.Disconnected: "not connected",
	order.NotOnline:    "not online",
	order.TooFar:       "beyond the radius",
	order.DoesNotFit:   "it does not fit their shift, their bag, the cash limit or the times of their route",
	order.TooHeavy:     "on a vehicle that cannot carry its weight",
	order.CashLimit:    "would carry more cash than the limit",
	order.OffShift:     "past the end of their shift",
	order.OtherVehicle: "not on the vehicle that the order asks for",
}

func (p *plan) verdict(id string, now *order.Search, events []order.Event) *Verdict {
	search, when := now, "Now"
	if search == nil {
		event := last(events, func(e order.Event) bool { return e.Search != nil })
		search, when = event.Search, "In the last search, at "+p.clock(event.Time)
	}
	if search == nil {
		return &Verdict{Summary: cmp.Or(p.holderSummary(id, events), "No search for a courier has been made.")}
	}
	var v Verdict
	var finding string
	if i := slices.IndexFunc(search.Excluded, func(c order.Excluded) bool { return c.CourierID == id }); i >= 0 {
		v.Exclusion = search.Excluded[i].Why
	} else if now != nil {
		v.Exclusion = p.excludeNow(id, now)
	}
	switch i := slices.IndexFunc(search.Candidates, func(c order.Candidate) bool { return c.CourierID == id }); {
	case i >= 0:
		v.Candidate = &search.Candidates[i]
		finding = newPlanner(search.Planner).Standing(search, i) + p.whyNotCandidate(search, i, now != nil)
	case v.Exclusion != "":
		finding = "excluded, " + exclusionPhrases[v.Exclusion]
	case search.Planner.PlansAhead():
		finding = "not among the nearest that the planner weighed"
	case now != nil:
		finding = fmt.Sprintf("eligible, but behind the best %d", len(search.Candidates))
	case search.OnlineInRadius() == len(search.Candidates)+len(search.Excluded):
		finding = fmt.Sprintf("not online within %d m", search.RadiusMeters)
	default:
		const format = "not among the best %d of the %d online within %d m"
		finding = fmt.Sprintf(format, len(search.Candidates), search.OnlineInRadius(), search.RadiusMeters)
	}
	v.Summary = cmp.Or(p.holderSummary(id, events), fmt.Sprintf("%s: %s.%s", when, finding, p.whatDecided(id, events)))
	return &v
}

func (p *plan) whyNotCandidate(search *order.Search, index int, waiting bool) string {
	switch {
	case waiting && p.draft.HasOpenOffers():
		return "; their turn comes after the offers that are open"
	case waiting || search.Candidates[index].Chosen:
		return ""
	case search.Planner.PlansAhead() && search.Candidates[index].CostMinutes < search.Candidates[0].CostMinutes:
		return "; they would have been cheaper for this order alone, but not for all the waiting orders together"
	case search.Candidates[index].Demoted:
		return "; they were put last, for a stream that was down or an offer left unanswered"
	}
	return "; others came before them"
}

// whatDecided adds what settled the matter, where a search alone did not.
func (p *plan) whatDecided(id string, events []order.Event) string {
	d := p.draft
	if p.couldGrab(id) {
		return " They could grab it from the pool, and have not."
	}
	if d.CourierID == "" {
		return ""
	}
	switch last(events, order.Event.TakesJob).Way {
	case order.ByOffer:
		return " Then " + d.CourierID + " accepted first."
	case order.ByGrab:
		return " Then " + d.CourierID + " grabbed it first, from a pool open to all who came into range."
	case order.ByHand, order.ByRun:
		return " Then a dispatcher chose " + d.CourierID + "."
	case order.ByClaim:
		return " Then " + d.CourierID + ", who had it before, turned out to have the goods."
	case order.ByTransfer:
		return " Then its courier passed it to " + d.CourierID + "."
	}
	return ""
}

func (p *plan) couldGrab(id string) bool {
	c, known := p.Fleet.Courier(id)
	return known && p.draft.PoolRadiusMeters > 0 && len(p.Browse([]*order.Order{&p.draft.Order}, c, 1)) > 0
}

func (p *plan) holderSummary(id string, events []order.Event) string {
	if id != p.draft.CourierID {
		return ""
	}
	return p.summary(nil, events)
}

func (p *plan) excludeNow(id string, now *order.Search) order.Exclusion {
	c, known := p.Fleet.Courier(id)
	if !known {
		return order.NotOnline
	}
	why := p.exclude(c, now.Mode, p.lastOffers()[id])
	if now.Planner.PlansAhead() {
		why = p.excludeFromPlan(c, p.lastOffers()[id])
	}
	located := why != order.NotOnline && why != order.Stale
	if located && geo.Distance(c.Fix.Point, p.draft.Pickup.Point) > float64(now.RadiusMeters) {
		return order.TooFar
	}
	return why
}

var offerPhrases = map[order.OfferState]string{
	order.Open:      "have not answered",
	order.Accepted:  "accepted",
	order.Declined:  "declined",
	order.Expired:   "did not answer",
	order.Withdrawn: "had not accepted when it was withdrawn",
}

// historyOf tells what has passed between a courier and an order.
func (p *plan) historyOf(id string, offers []order.Offer, events []order.Event) string {
	var sentences []string
	if offer := last(offers, func(o order.Offer) bool { return o.CourierID == id }); offer.ID != "" {
		when, outcome := p.clock(offer.CreateTime), offerPhrases[offer.State]
		sentences = append(sentences, fmt.Sprintf("They were offered it at %s, and %s.", when, outcome))
	}
	freed := last(events, func(e order.Event) bool { return e.FreesJob() && e.CourierID == id })
	if freed.Version != 0 {
		sentences = append(sentences, fmt.Sprintf("They held it until %s (%s).", p.clock(freed.Time), freed.Reason))
	}
	return strings.Join(sentences, " ")
}

// last returns the last item that matches, or the zero value.
func last[T any](items []T, match func(T) bool) (found T) {
	for _, item := range slices.Backward(items) {
		if match(item) {
			return item
		}
	}
	return found
}

// clock shows a time in the snapshot's time zone.
func (p *plan) clock(t time.Time) string { return t.In(p.Now.Location()).Format(time.RFC3339) }
