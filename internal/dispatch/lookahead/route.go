package lookahead

import (
	"cmp"
	"math"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// Within a round, times are seconds from its start.

var never = math.Inf(1)

// A time that differs from a limit by rounding alone is within it.
const tolerance = 1e-6

// A courier who would wait this long at their next stop may be given other work first.
const longWait = 10 * 60

// job is an order, waiting or already a courier's.
type job struct {
	pickup, dropoff *courier.Stop
	from, to        travel.Place
	// since is when its customer starts to wait.
	since, opens, promised float64
	readiness
	// atCounter and atDoor are from the courier's arrival until the goods can change hands.
	atCounter, atDoor float64
	// latest is the last drop-off that the plan may give it.
	latest float64
	// remoteness is that of the drop-off, once it is known.
	remoteness float64
	held       bool

	// The rest is for a waiting order.
	loadLimit int
	// cash is what it brings in, if that counts towards a limit.
	cash, cashLimit int64
	pressing        bool
	tripMeters      float64
	options         []Option
	gathering
	// tour is nil while the plan leaves it out, at the cost leftOut.
	tour    *tour
	leftOut float64
	// tried is the revision of the plan when it last found no move of each kind.
	tried [2]int
	// collectable is scratch: when the route being timed could first have it.
	collectable float64
}

type stop struct {
	*job
	isPickup bool
}

func (s stop) place() *travel.Place {
	if s.isPickup {
		return &s.from
	}
	return &s.to
}

// course is a route with its cost.
type course struct {
	route []stop
	cost  float64
	// visits and endCost are worked out when first needed. endCost is the part of the cost
	// that is for where the route leaves its courier.
	visits  []visit
	endCost float64
	// revision tells it from every other course of the round. That of a courier's own stops is 0.
	revision int
}

// tour is a courier with the route that the plan gives them.
type tour struct {
	*Courier
	start               travel.Place
	pace                travel.Pace
	startTime, shiftEnd float64
	maxGrams            int
	// These describe the stops that they already have.
	heldStops, load, bag, grams int
	heldCost                    float64
	cash                        int64
	remoteness                  float64
	// firstOpen is the first index at which a new stop may go.
	firstOpen int

	course
	// column is their place in the matching.
	column int
	// side is that of the first order to find them.
	side side
}

// timer times and costs routes.
type timer struct {
	chart travel.Chart
	World
	tuning                   *settings.Lookahead
	demand                   *Demand
	halfPickup, halfDropoff  float64
	horizon, detour          float64
	patience, positionWeight float64
	evaluations              int
	// endCost is that of the last route walked.
	endCost float64
}

func newTimer(w World, origin geo.Point, demand *Demand) *timer {
	tuning := &w.Settings.Lookahead
	t := &timer{
		World:          w,
		chart:          travel.NewChart(w.Travel, origin),
		tuning:         tuning,
		demand:         demand,
		halfPickup:     w.Settings.PickupService.Seconds() / 2,
		halfDropoff:    w.Settings.DropoffService.Seconds() / 2,
		horizon:        tuning.Horizon.Seconds(),
		detour:         tuning.MaxDetour.Seconds(),
		patience:       tuning.Patience.Seconds(),
		positionWeight: tuning.PositionWeight,
	}
	if tuning.Reposition {
		// A courier who is sent back at once is not remote for long.
		t.positionWeight /= 3
	}
	return t
}

func (t *timer) seconds(at time.Time) float64 { return at.Sub(t.Now).Seconds() }

func (t *timer) clock(seconds float64) time.Time {
	return t.Now.Add(time.Duration(math.Round(seconds*1e6)) * time.Microsecond)
}

// newJob takes a nil pickup for goods that are in the bag.
func (t *timer) newJob(pickup, dropoff *courier.Stop) *job {
	j := &job{
		dropoff:    dropoff,
		to:         t.chart.Place(dropoff.Point),
		since:      t.seconds(dropoff.Ready),
		atDoor:     t.Habits.AtDoor(dropoff.Point, t.Settings).Seconds(),
		opens:      max(0, t.seconds(dropoff.Opens)),
		promised:   t.seconds(dropoff.Promised),
		latest:     never,
		remoteness: -1,
	}
	if pickup != nil {
		t.addPickup(j, pickup)
	}
	if limit := t.tuning.MaxLateness.Seconds(); limit > 0 {
		j.latest = j.promised + limit
	}
	return j
}

func (t *timer) addPickup(j *job, pickup *courier.Stop) {
	kitchen := t.Habits.Kitchen(pickup.Point, t.Settings)
	j.pickup = pickup
	j.from = t.chart.Place(pickup.Point)
	j.atCounter = kitchen.Handover.Seconds()
	j.readiness = readiness{ready: j.since}
	if !j.dropoff.Foretold {
		return
	}
	j.readiness = foretold(j.since, kitchen)
	if !pickup.Arrived.IsZero() && t.seconds(pickup.Arrived)+j.atCounter < 0 {
		j.readiness = j.notYet()
	}
}

func (t *timer) newTour(c *Courier) *tour {
	r := &tour{Courier: c, pace: t.chart.Pace(c.Vehicle)}
	t.fillIn(r)
	return r
}

// fillIn works out the rest of a tour from its courier and pace.
func (t *timer) fillIn(r *tour) {
	c := r.Courier
	r.start, r.startTime = t.chart.Place(c.From), t.seconds(c.Time)
	r.maxGrams = c.Vehicle.Speed(t.Settings.Vehicles).MaxGrams
	r.heldStops = len(c.Stops)
	r.cash = c.CashMinor + c.Stops.CashMinor()
	r.remoteness = -1
	r.route = make([]stop, len(c.Stops))
	r.shiftEnd = never
	if !c.ShiftEnd.IsZero() {
		r.shiftEnd = t.seconds(c.ShiftEnd)
	}
	for i := range c.Stops {
		end := &c.Stops[i]
		if end.Kind == courier.Pickup {
			continue
		}
		j := t.newJob(nil, end)
		j.held = true
		r.route[i] = stop{job: j}
		r.load++
		if at := c.Stops.Index(end.OrderID, courier.Pickup); at >= 0 {
			t.addPickup(j, &c.Stops[at])
			r.route[at] = stop{job: j, isPickup: true}
		} else {
			r.bag++
			r.grams += end.Grams
		}
	}
	// New work may delay a job that they hold a little, but never past a promise that it would keep.
	for i, at := range t.timetable(r) {
		if j := r.route[i]; !j.isPickup {
			j.latest = max(at.done, min(j.latest, t.allowed(j.job, at.done)))
		}
	}
	r.heldCost = r.cost
	r.firstOpen = t.firstOpen(r)
}

// firstOpen keeps a courier from being turned from the stop that they are riding to. One who
// would have a long wait there has no need to set out yet.
func (t *timer) firstOpen(r *tour) int {
	if r.heldStops == 0 || !t.tuning.AddToRoutes {
		return r.heldStops
	}
	next := r.route[0]
	notBefore := next.opens
	if next.isPickup {
		notBefore = next.ready
	}
	arrival := r.startTime + t.chart.Seconds(&r.start, next.place(), &r.pace)
	if notBefore-arrival > longWait {
		return 0
	}
	return 1
}

// allowed returns the latest that sharing a courier may make a drop-off, given its time alone.
func (t *timer) allowed(j *job, alone float64) float64 {
	if alone <= j.promised {
		return min(j.promised, alone+t.detour)
	}
	return alone + t.detour
}

// visit is the timing of one stop.
type visit struct {
	// The courier could set out for it at free, and would then be ready for the goods at arrived.
	free, arrived, done float64
}

func (t *timer) timetable(r *tour) []visit {
	if r.visits != nil {
		return r.visits
	}
	visits := make([]visit, len(r.route))
	r.cost = t.walk(r, r.route, visits)
	r.visits, r.endCost = visits, t.endCost
	for i := len(visits) - 2; i >= 0; i-- {
		if sameCounter(r.route, i+1) {
			visits[i].done = visits[i+1].done
		}
	}
	return visits
}

// sameCounter reports whether a stop is a pickup at the same counter as the stop before it.
func sameCounter(route []stop, i int) bool {
	if i == 0 || i >= len(route) {
		return false
	}
	return route[i].isPickup && route[i-1].isPickup && route[i].pickup.Point == route[i-1].pickup.Point
}

// walk returns a route's cost, or never if it breaks a limit. The stops that the
// courier already has never do by themselves. visits may be nil.
func (t *timer) walk(r *tour, route []stop, visits []visit) float64 {
	t.evaluations++
	at, now := &r.start, r.startTime
	bag, grams, load, heldLeft := r.bag, r.grams, r.load, r.heldStops
	var cost, arrived, done, worked, free float64
	changed, cash := false, r.cash
	for i, s := range route {
		if s.held {
			heldLeft--
		}
		joins := sameCounter(route, i)
		if !joins {
			next := s.place()
			ride := t.chart.Seconds(at, next, &r.pace)
			worked += max(0, min(ride, r.shiftEnd-now))
			free = now
			at = next
			now += ride
		}
		if s.isPickup {
			if !joins {
				arrived = max(0, now+s.atCounter)
				done = arrived
			}
			s.collectable = s.collected(arrived)
			done = s.collected(done)
			now = done + t.halfPickup
			bag++
			grams += s.dropoff.Grams
			if !s.held {
				changed = true
				load++
				cash += s.cash
				if load > cmp.Or(r.LoadLimit, s.loadLimit) || s.cash > 0 && cash > s.cashLimit {
					return never
				}
			}
			if changed && (done > r.shiftEnd+tolerance || grams > r.maxGrams) {
				return never
			}
		} else {
			done = max(now+s.atDoor, s.opens)
			arrived = done
			now = done + t.halfDropoff
			bag--
			grams -= s.dropoff.Grams
			if changed && done > t.latest(r, s.job)+tolerance {
				return never
			}
			cost += t.waitingCost(s.job, done)
			if !s.held {
				cost += t.noAnswerCost(r, s.job)
			}
			if bag == 0 && heldLeft == 0 {
				load = 0
			}
		}
		if visits != nil {
			visits[i] = visit{free: free, arrived: arrived, done: done}
		}
	}
	t.endCost = t.costOfEnding(r, route, max(now, 0))
	return cost + t.tuning.RideWeight*worked + t.endCost
}

// noAnswerCost is the cost of counting on a courier who may not answer, or cannot be asked yet.
func (t *timer) noAnswerCost(r *tour, j *job) float64 {
	if r.Doubtful || j.pressing && (r.Answering || r.load >= cmp.Or(r.LoadLimit, j.loadLimit)) {
		return t.horizon / 3
	}
	return t.refusalChance(r, j) * t.Settings.OfferTimeout.Seconds()
}

func (t *timer) refusalChance(r *tour, j *job) float64 {
	if t.Answers == nil {
		return 0
	}
	return t.Answers.refusalChance(KindOf(r.start.MetersTo(&j.from), j.tripMeters))
}

func (t *timer) latest(r *tour, j *job) float64 {
	if j.held {
		return j.latest
	}
	alone := max(j.collectable+t.halfPickup+t.chart.Seconds(&j.from, &j.to, &r.pace)+j.atDoor, j.opens)
	return min(j.latest, t.allowed(j, alone))
}

// waitingCost grows ever faster, so that an order that has waited long outweighs any fresh one.
func (t *timer) waitingCost(j *job, dropoff float64) float64 {
	waited := max(0, dropoff-j.since)
	return waited + waited*waited/(2*t.patience) + t.tuning.LateWeight*max(0, dropoff-j.promised)
}

// costOfEnding is the cost of where and when a route leaves its courier, for the orders to come.
func (t *timer) costOfEnding(r *tour, route []stop, end float64) float64 {
	if t.demand == nil {
		return 0
	}
	remoteness, point := &r.remoteness, r.From
	if len(route) > 0 {
		last := route[len(route)-1]
		remoteness, point = &last.remoteness, last.dropoff.Point
	}
	if *remoteness < 0 {
		*remoteness = t.demand.remoteness(point)
	}
	// It matters as far as they have time left to take another order.
	return t.positionWeight * min(*remoteness*r.pace.SecondsPerMeter, max(0, r.shiftEnd-end))
}
