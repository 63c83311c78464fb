// Package sim plays a day on a virtual clock, through the same planners, ladder and
// order state machine as a live server. The same input always gives the same result.
//
// It keeps the truth apart from what dispatch believes. Couriers ride by one travel model,
// and kitchens finish by their own clock. Dispatch sees only what a server would have been
// told: the orders as announced, and the couriers' records and fixes.
package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

const (
	defaultStep = 30 * time.Second
	// A day ends this long after its last order at the latest, as a replay does.
	longestDrain = 3 * time.Hour
	// A live server plans again as soon as work is turned down.
	roundsInStep = 3
)

// Any midnight serves, since a day's times count from its own.
var midnight = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Config says what to simulate.
type Config struct {
	Day      day.Day
	Settings settings.Settings
	// Step is the time between rounds. It defaults to 30 s, and is a minute under Grubhub's rules.
	Step time.Duration
	// Decline is the chance that a courier turns work down: half with an answer, half with none.
	Decline  float64
	Kitchens day.Kitchens
	// TrueTravel is how long rides really take. It defaults to the day's roads, or else the straight line.
	TrueTravel travel.Model
	// RideError is the standard deviation of a ride's time from that, as a share.
	RideError float64
	Knows     Knowledge
	// Paced phones send only the fixes that the server asks for. Otherwise dispatch sees where each courier is.
	Paced bool
	// Seed draws other kitchens' errors, rides' errors and answers.
	Seed uint64
	// DaysBefore are played first, and dispatch keeps what it has learned from them.
	DaysBefore []day.Day
	// OnProgress, if set, hears how much of the run is done, with the days before. That share never falls.
	OnProgress func(done, total int)
	// OnEvent, if set, hears of every change to an order.
	OnEvent func(order.Event)
}

type run struct {
	Config
	now time.Time

	// The server's side. Nothing else is shown to the engine, but for the jobs' drafts.
	engine     dispatch.Engine
	timekeeper dispatch.Timekeeper
	fleet      fleet
	straight   travel.Straight
	memory     *memory
	// timings holds this day's.
	timings []experience.Timing

	// couriers holds every shift that has begun, and working those that are not over.
	couriers, working []*simCourier
	byID              map[string]*simCourier
	// luck decides couriers' answers, and traffic their rides' errors.
	luck, traffic *rand.Rand
	phones        phones

	orders []*job
	// open holds the unfinished orders, oldest first.
	open []*job
	jobs map[string]*job
}

// job is one of the day's orders.
type job struct {
	given day.Order
	draft *order.Draft
	// ready is the truth, which dispatch does not know.
	ready time.Time
	// asked holds the questions about it that have been put.
	asked map[question]bool
	// isWatched is true of every other order, whose customer follows the courier all the way to the door.
	isWatched bool
}

// Run simulates the day. It fails only if ctx ends.
func Run(ctx context.Context, config Config) (*Result, error) {
	learned := newMemory()
	for i, earlier := range config.DaysBefore {
		before := config
		before.Day, before.Seed = earlier, ^config.Seed-uint64(i)
		before.OnEvent = nil
		before.OnProgress = config.progressOfDay(i)
		if _, err := newRun(before, learned).play(ctx); err != nil {
			return nil, err
		}
	}
	config.OnProgress = config.progressOfDay(len(config.DaysBefore))
	return newRun(config, learned).play(ctx)
}

// progressOfDay reports one day's progress as a part of that of all the days.
func (c Config) progressOfDay(daysPlayed int) func(placed, orders int) {
	days := len(c.DaysBefore) + 1
	return func(placed, orders int) {
		if c.OnProgress != nil {
			c.OnProgress(daysPlayed*orders+placed, days*orders)
		}
	}
}

func (r *run) play(ctx context.Context) (*Result, error) {
	refused := r.refuseAsAServerWould()
	r.Day = r.Day.WithKitchens(r.Kitchens, r.Seed)
	var last time.Duration
	for _, o := range r.Day.Orders {
		last = max(last, o.Placed, o.Ready)
	}
	if len(r.Day.Orders) > 0 {
		r.now = midnight.Add(r.Day.Orders[0].Placed.Truncate(r.Step))
	}
	start, end := r.now, midnight.Add(last+longestDrain)
	for len(r.orders) < len(r.Day.Orders) || len(r.open) > 0 && r.now.Before(end) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r.moveFleet()
		r.learn()
		r.placeOrders()
		for range roundsInStep {
			if turnedDown := r.dispatch(); !turnedDown {
				break
			}
		}
		r.now = r.now.Add(r.Step)
	}
	return r.result(start, refused), nil
}

func newRun(config Config, learned *memory) *run {
	r := &run{
		Config:   config,
		fleet:    fleet{byID: make(map[string]*member)},
		straight: travel.Straight{Speeds: config.Settings.Vehicles},
		memory:   learned,
		byID:     make(map[string]*simCourier),
		luck:     rand.New(rand.NewPCG(1, config.Seed)),
		traffic:  rand.New(rand.NewPCG(4, config.Seed)),
		phones:   phones{noise: rand.New(rand.NewPCG(5, config.Seed))},
		jobs:     make(map[string]*job),
		engine:   dispatch.Engine{InstantCommits: true},
	}
	r.Knows = cmp.Or(r.Knows, Learned)
	r.Step = cmp.Or(r.Step, defaultStep)
	if r.Day.Grubhub != nil {
		r.followGrubhubsRules()
	}
	switch {
	case r.TrueTravel != nil:
	case r.Day.Roads != nil:
		r.TrueTravel = r.Day.Roads
	default:
		r.TrueTravel = r.straight
	}
	return r
}

func (r *run) refuseAsAServerWould() (refused []string) {
	r.Day.Orders = slices.DeleteFunc(slices.Clone(r.Day.Orders), func(o day.Order) bool {
		_, err := order.MeasureTrip(o.Pickup, o.Dropoff, nil, r.rules(o.Pickup, midnight.Add(o.Placed)).Settings)
		if err == nil || r.Day.Grubhub != nil {
			return false
		}
		refused = append(refused, fmt.Sprintf("order %.40q: %v", o.ID, err))
		return true
	})
	return refused
}

func (r *run) rules(_ geo.Point, now time.Time) settings.Rules { return r.Settings.For(nil, now) }

func (r *run) scene(actor order.Actor, at time.Time, couriers ...*simCourier) order.Scene {
	s := order.Scene{
		By:       order.Cause{Actor: actor, Time: at},
		Rules:    r.rules(geo.Point{}, at),
		Travel:   r.expectedTravel(),
		Couriers: make(map[string]*courier.Courier, len(couriers)),
		Fixes:    make(map[string]courier.Fix, len(couriers)),
	}
	for _, c := range couriers {
		s.Couriers[c.record.ID] = c.record
		s.Fixes[c.record.ID] = r.fleet.byID[c.record.ID].Fix
	}
	return s
}

func (r *run) placeOrders() {
	for len(r.orders) < len(r.Day.Orders) && !midnight.Add(r.Day.Orders[len(r.orders)].Placed).After(r.now) {
		r.place(r.Day.Orders[len(r.orders)])
	}
	r.OnProgress(len(r.orders), len(r.Day.Orders))
}

func (r *run) place(given day.Order) {
	announced := order.Order{
		// A day's own IDs may repeat, and need not sort by placement.
		ID:             fmt.Sprintf("%08d", len(r.orders)),
		Number:         given.ID,
		MerchantID:     "kitchens",
		Pickup:         order.Stop{Point: given.Pickup},
		Dropoff:        order.Stop{Point: given.Dropoff},
		DistanceMeters: int(math.Round(geo.Distance(given.Pickup, given.Dropoff))),
		WeightGrams:    given.Grams,
		Vehicle:        given.Vehicle,
		ReadyTime:      midnight.Add(given.Ready),
		PromisedTime:   midnight.Add(given.Promised),
	}
	j := &job{given: given, ready: midnight.Add(given.Ready + given.Late), asked: make(map[question]bool)}
	j.isWatched = len(r.orders)%2 == 0
	r.orders = append(r.orders, j)
	r.open = append(r.open, j)
	r.jobs[announced.ID] = j
	r.commit(order.Place(announced, r.scene(order.System, midnight.Add(given.Placed))))
}

// dispatch runs one round with its answers, and reports whether any work was turned down.
func (r *run) dispatch() (turnedDown bool) {
	var agenda []*order.Draft
	r.open = slices.DeleteFunc(r.open, func(j *job) bool {
		r.giveUpIfTooLate(j)
		if d := j.draft; d.State == order.PendingAssign || !d.DueTime.IsZero() && !d.DueTime.After(r.now) {
			agenda = append(agenda, d)
		}
		return j.draft.State.Final()
	})
	r.timekeeper.Greet(r.snapshot(), agenda)
	round := r.engine.Round(r.snapshot(), agenda)
	for batch := range round.Decisions(r.snapshot) {
		for _, decision := range batch {
			r.carryOut(decision)
		}
	}
	turnedDown = r.answer()
	if spots, renewed := round.Suggestions(r.fleet.idle); renewed {
		r.reposition(spots)
	}
	return turnedDown
}

func (r *run) snapshot() dispatch.Snapshot {
	return dispatch.Snapshot{
		Now:    r.now,
		Rules:  r.rules,
		Fleet:  &r.fleet,
		Travel: r.expectedTravel(),
		Habits: r.memory.habits,
	}
}

func (r *run) carryOut(decision dispatch.Decision) {
	if decision.Finish == nil {
		r.commit(decision.Drafts...)
		return
	}
	c := r.byID[decision.CourierID]
	if r.change(c, r.now, decision.Drafts, func() error { return decision.Finish(c.record) }) {
		r.turn(c, r.now)
	}
}

// change stores drafts and their courier after apply, or if it refuses, neither.
func (r *run) change(c *simCourier, at time.Time, drafts []*order.Draft, apply func() error) bool {
	before := *c.record
	c.record.Version++
	if apply() != nil {
		*c.record = before
		return false
	}
	r.commit(drafts...)
	r.fleet.noticeChange(travel.Change{
		Before: &before, After: c.record, Time: at, City: &r.Settings, Habits: r.memory.habits,
	})
	c.countBusyTime(before.Route, at)
	return true
}

// commit keeps of each draft what the store would read back.
func (r *run) commit(drafts ...*order.Draft) {
	for _, d := range drafts {
		for _, event := range d.Events {
			if r.OnEvent != nil {
				r.OnEvent(event)
			}
		}
		j := r.jobs[d.ID]
		j.draft = d
		d.Events = nil
		d.Offers = slices.DeleteFunc(d.Offers, func(o order.Offer) bool { return o.Attempt != d.Attempt })
		if d.State.Final() {
			d.Offers, j.asked = nil, nil
		}
	}
}
