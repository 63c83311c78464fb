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

// question is work that waits for one courier's answer.
type question struct {
	courierID, target string
	// no is "" where a courier refuses by saying nothing.
	yes, no order.CommandKind
	// rung makes a listing worth another look, since its tip has risen.
	rung int
}

// openQuestion is a question with its orders, and the time at which it is answered.
type openQuestion struct {
	question
	jobs []*job
	due  time.Time
}

// answer has couriers answer all that is new, and reports whether any of it came to nothing.
func (r *run) answer() (fellThrough bool) {
	questions := r.newQuestions()
	for _, q := range questions {
		q.due = r.now.Add(r.thinkingTime())
	}
	slices.SortStableFunc(questions, func(a, b *openQuestion) int { return a.due.Compare(b.due) })
	for _, q := range questions {
		if r.answerOne(q) {
			fellThrough = true
		}
	}
	return fellThrough
}

func (r *run) thinkingTime() time.Duration {
	if r.Day.Grubhub != nil {
		return 0
	}
	return minThinking + time.Duration(r.luck.Int64N(int64(maxThinking-minThinking)))
}

func (r *run) answerOne(q *openQuestion) (fellThrough bool) {
	c, draw := r.byID[q.courierID], r.luck.Float64()
	if q.yes != order.Acknowledge && q.jobs[0].draft.State != order.PendingAssign {
		return false
	}
	full := c.record.Route.Load() >= r.Settings.LoadLimit
	if q.yes == order.Grab && full {
		// They will look at it when they have room.
		delete(q.jobs[0].asked, q.question)
		return false
	}
	willing := draw >= r.Decline
	if willing && r.send(c, order.Command{Kind: q.yes, Target: q.target}, q.due, q.jobs...) {
		r.turn(c, q.due)
		return false
	}
	ignores := !willing && draw >= r.Decline/2
	if q.no == "" || ignores {
		return false
	}
	// A full courier's offers are withdrawn, which leaves them free to be asked again.
	if !full || q.no == order.GiveBack {
		r.send(c, order.Command{Kind: q.no, Target: q.target}, q.due, q.jobs...)
		r.turn(c, q.due)
	}
	return true
}

func (r *run) newQuestions() (questions []*openQuestion) {
	bundles := make(map[question]*openQuestion)
	ask := func(j *job, q question) {
		if j.asked[q] {
			return
		}
		j.asked[q] = true
		if bundles[q] == nil {
			bundles[q] = &openQuestion{question: q}
			questions = append(questions, bundles[q])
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
			o := listing.Order
			ask(r.jobs[o.ID], question{courierID: id, target: o.ListingID(), yes: order.Grab, rung: o.Rung})
		}
	}
	return questions
}
