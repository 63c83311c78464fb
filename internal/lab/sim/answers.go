package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/order"
)

// How long a courier looks at work before they answer, as in a replay.
const (
	minThinking = 2 * time.Second
	maxThinking = 10 * time.Second
)

// question is work that waits for one courier's answer. no is "" if saying no is saying nothing.
type question struct {
	courierID, target string
	yes, no           order.CommandKind
	// rung makes a listing worth another look, since its tip has risen.
	rung int
}

type asking struct {
	question
	jobs []*job
	due  time.Time
}

// answer has couriers answer all that is new, and reports whether any of it came to nothing.
func (r *run) answer() (fellThrough bool) {
	askings := r.newQuestions()
	for _, a := range askings {
		if a.due = r.now; r.Day.Grubhub == nil {
			a.due = r.now.Add(minThinking + time.Duration(r.luck.Int64N(int64(maxThinking-minThinking))))
		}
	}
	slices.SortStableFunc(askings, func(a, b *asking) int { return a.due.Compare(b.due) })
	for _, a := range askings {
		who, draw := r.byID[a.courierID], r.luck.Float64()
		if a.yes != order.Acknowledge && a.jobs[0].draft.State != order.PendingAssign {
			continue
		}
		if a.yes == order.Grab && who.record.Route.Load() >= r.Settings.LoadLimit {
			// They will look at it when they have room.
			delete(a.jobs[0].asked, a.question)
			continue
		}
		if draw >= r.Decline && r.obey(who, order.Command{Kind: a.yes, Target: a.target}, a.due, a.jobs...) {
			r.turn(who, a.due)
			continue
		}
		if ignores := draw >= r.Decline/2 && draw < r.Decline; a.no != "" && !ignores {
			// A full courier's offers are withdrawn, which leaves them free to be asked again.
			if who.record.Route.Load() < r.Settings.LoadLimit || a.no == order.GiveBack {
				r.obey(who, order.Command{Kind: a.no, Target: a.target}, a.due, a.jobs...)
				r.turn(who, a.due)
			}
			fellThrough = true
		}
	}
	return fellThrough
}

func (r *run) newQuestions() (askings []*asking) {
	bundles := make(map[question]*asking)
	ask := func(j *job, q question) {
		if j.asked[q] {
			return
		}
		if j.asked[q] = true; bundles[q] == nil {
			bundles[q] = &asking{question: q}
			askings = append(askings, bundles[q])
		}
		bundles[q].jobs = append(bundles[q].jobs, j)
	}
	var pool []*order.Order
	for _, j := range r.open {
		d := j.draft
		if d.Stage == order.StageAcknowledgement {
			ask(j, question{courierID: d.CourierID, target: d.ID, yes: order.Acknowledge, no: order.GiveBack})
		}
		for _, offer := range d.Offers {
			if offer.State == order.Open {
				ask(j, question{courierID: offer.CourierID, target: offer.ID, yes: order.Accept, no: order.Decline})
			}
		}
		if d.PoolRadiusMeters > 0 {
			pool = append(pool, &d.Order)
		}
	}
	pushed := r.snapshot().Push(pool)
	for _, id := range slices.Sorted(maps.Keys(pushed)) {
		for _, listing := range pushed[id] {
			ask(r.jobs[listing.Order.ID], question{courierID: id, target: listing.Order.ListingID(), yes: order.Grab, rung: listing.Order.Rung})
		}
	}
	return askings
}
