package dispatch

import (
	"iter"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

const (
	// A group is small enough that its decisions are fresh, and large enough that it shares out couriers.
	ordersPerGroup = 16
	// Deciding a little at a time keeps offers from ageing before they commit.
	decisionsPerBatch = 48
	// After this many decisions an outlook is too old to act on. The number leaves room for
	// the hundred timeouts that a round may be given after an outage.
	decisionsPerOutlook = 200
)

// Engine runs the rounds of one city, for a server or a simulation. It remembers only what
// makes plans better, so its zero value can start at any time. It is not safe for concurrent use.
type Engine struct {
	// InstantCommits says that no time passes while decisions are stored, as in a simulation.
	// Nothing can then go stale, so a round decides on all its orders in one batch.
	InstantCommits bool
	// NoTurning says that a courier who has set out for a suggested place rides all the way, as under Grubhub's rules.
	NoTurning bool

	// planners holds those that the city has used.
	planners    map[settings.Planner]Planner
	outlook     Outlook
	answers     answerBook
	suggestions Spots
	suggestTime time.Time
}

// Round is one pass over a city's orders. The caller stores its Decisions and shows its Outlook.
type Round struct {
	// Outlook is the plan that estimates and explanations should rest on until the next round.
	Outlook Outlook

	engine  *Engine
	planner Planner
	orders  []*order.Draft
	// start is the city as the round began, with the new Outlook.
	start Snapshot
}

// Round plans for the orders that wait for a courier, are past their deadline, or are held
// by a silent courier. It changes none of them. They must include every order of any bundle among them.
func (e *Engine) Round(s Snapshot, orders []*order.Draft) *Round {
	planner := e.planner(s.world().Settings.Planner)
	e.answers.noteRefusals(s, orders)
	s.Outlook, s.answers = e.outlook, &e.answers.Answers
	if e.NoTurning {
		s.boundFor = e.suggestions
	}
	s.Outlook = planner.Look(s, orders)
	e.outlook = s.Outlook
	return &Round{Outlook: s.Outlook, engine: e, planner: planner, orders: orders, start: s}
}

func (e *Engine) planner(name settings.Planner) Planner {
	if e.planners == nil {
		e.planners = make(map[settings.Planner]Planner)
	}
	if e.planners[name] == nil {
		e.planners[name] = newPlanner(name)
	}
	return e.planners[name]
}

// Decisions yields what to store, in batches. The caller stores each batch before it takes
// the next, which is then decided on the city as present shows it. Orders that the round
// does not reach before its Outlook is too old are left for the next round.
func (r *Round) Decisions(present func() Snapshot) iter.Seq[[]Decision] {
	return func(yield func([]Decision) bool) {
		var batch []Decision
		decided := 0
		for _, group := range r.groups() {
			s := present()
			s.Outlook = r.Outlook
			decisions := s.decide(r.planner, group)
			r.engine.answers.noteOffers(decisions)
			batch = append(batch, decisions...)
			if len(batch) < decisionsPerBatch {
				continue
			}
			decided += len(batch)
			outlookIsOld := r.Outlook.exists() && decided >= decisionsPerOutlook
			if !yield(batch) || outlookIsOld {
				return
			}
			batch = nil
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// Suggestions returns, by courier, where the idle ones should wait. They are worked out anew
// only as often as the settings say, and renewed reports whether this call did so.
// The map must not be changed.
func (r *Round) Suggestions(idle func() []Courier) (spots Spots, renewed bool) {
	e, now := r.engine, r.start.Now
	if now.Sub(e.suggestTime).Abs() < r.start.world().Settings.Lookahead.Minute() {
		return e.suggestions, false
	}
	e.suggestTime = now
	e.suggestions = r.planner.Suggest(r.start, idle, e.suggestions)
	return e.suggestions, true
}

// groups splits the orders into those that are decided together. No trip or bundle is split.
func (r *Round) groups() (groups [][]*order.Draft) {
	if r.engine.InstantCommits {
		return [][]*order.Draft{r.orders}
	}
	groupOf := make(map[bundle]int)
	for _, d := range r.orders {
		b := r.bundleOf(d)
		index, begun := groupOf[b]
		if !begun {
			if len(groups) == 0 || len(groups[len(groups)-1]) >= ordersPerGroup {
				groups = append(groups, nil)
			}
			index = len(groups) - 1
		}
		if b != (bundle{}) {
			groupOf[b] = index
		}
		groups[index] = append(groups[index], d)
	}
	return groups
}

// bundle names the orders of one planned trip, one open offer, or one courier's booked run.
// It is zero for an order by itself.
type bundle struct {
	trip               *lookahead.Trip
	offerID, courierID string
}

func (r *Round) bundleOf(d *order.Draft) bundle {
	if d.Stage == order.StageBooked {
		return bundle{courierID: d.Run.Shift.CourierID}
	}
	if trip := r.Outlook.tripOf(d.ID); trip != nil {
		return bundle{trip: trip}
	}
	isOpenBundle := func(o order.Offer) bool { return o.State == order.Open && o.Size > 1 }
	if i := slices.IndexFunc(d.Offers, isOpenBundle); i >= 0 {
		return bundle{offerID: d.Offers[i].ID}
	}
	return bundle{}
}
