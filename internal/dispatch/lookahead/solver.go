package lookahead

import (
	"math"
	"slices"

	"github.com/courierd/courierd/internal/settings"
)

const (
	// An order that its candidates serve badly gets more, up to this many times.
	widenings = 3
	// It gets no more once this share of the budget has gone.
	gatheringShare = 0.6
	// Further ahead than this many new orders, a courier's plan is guesswork.
	maxNewJobs = 5
)

type solver struct {
	*timer
	problem Problem
	jobs    []*job
	tours   map[*Courier]*tour
	// columns holds them in the order in which they were first met, so that every run plans alike.
	columns   []*tour
	trial     []stop
	revisions int
	// atOnce is the most orders that are gathered together.
	atOnce int
}

func newSolver(problem Problem) *solver {
	s := &solver{
		timer:   newTimer(problem.World, problem.Orders[0].Pickup.Point, problem.Demand),
		problem: problem,
		tours:   make(map[*Courier]*tour, 4*len(problem.Orders)),
		atOnce:  len(problem.Orders),
	}
	for i := range problem.Orders {
		o := &problem.Orders[i]
		j := s.newJob(&o.Pickup, &o.Dropoff)
		j.index = i
		j.loadLimit = o.LoadLimit
		if o.CashLimit > 0 {
			j.cash, j.cashLimit = o.Pickup.CashMinor+o.Dropoff.CashMinor, o.CashLimit
		}
		j.pressing = o.Pressing
		// Even a courier at the counter needs a moment to learn of it.
		j.notBefore = j.atCounter
		j.tripMeters = j.from.MetersTo(&j.to)
		s.jobs = append(s.jobs, j)
	}
	s.cutIntoSides()
	return s
}

// spent reports whether a share of the budget has gone.
func (s *solver) spent(share float64) bool {
	return s.tuning.Budget > 0 && float64(s.evaluations) >= share*float64(s.tuning.Budget)
}

// matchAll gives each courier at most one order, at the least cost in all.
func (s *solver) matchAll() {
	count := FirstCandidates(len(s.jobs))
	for some := range slices.Chunk(s.jobs, s.atOnce) {
		s.gather(some, count)
	}
	matched := s.match()
	for range widenings {
		wanting := s.wanting(matched)
		if len(wanting) == 0 || s.spent(gatheringShare) {
			break
		}
		count *= 3
		for len(wanting) > 0 && !s.spent(gatheringShare) {
			some := wanting[:min(len(wanting), s.affordable(count))]
			s.gather(some, count)
			wanting = wanting[len(some):]
		}
		matched = s.match()
	}
	for i, j := range s.jobs {
		if column := matched.columnOf[i]; column >= 0 {
			chosen := slices.IndexFunc(j.options, func(o Option) bool { return o.alone.tour.column == column })
			s.insert(j.options[chosen].alone, j)
		}
	}
}

// match matches the orders to the options that they have so far.
func (s *solver) match() matching {
	edges, leftOut := make([][]edge, len(s.jobs)), make([]float64, len(s.jobs))
	for i, j := range s.jobs {
		edges[i], leftOut[i] = j.edges, j.leftOut
	}
	matched := match(edges, leftOut, len(s.columns), s.scanLimit())
	s.evaluations += matched.scanned / scansInEvaluation
	return matched
}

// wanting returns the orders that might do better with more candidates.
func (s *solver) wanting(matched matching) (jobs []*job) {
	for i, j := range s.jobs {
		if j.more && (matched.columnOf[i] < 0 || matched.price[i] >= costliestIdle(j)) {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// FirstCandidates returns how many idle couriers each order is first weighed with. A small
// round looks wider, since one choice matters more there.
func FirstCandidates(orders int) int { return min(max(int(120/math.Sqrt(float64(orders))), 5), 20) }

const scansInEvaluation = 10

func (s *solver) scanLimit() int {
	if s.tuning.Budget == 0 {
		return math.MaxInt
	}
	return s.tuning.Budget / 4 * scansInEvaluation
}

// costliestIdle is about what an idle courier beyond the order's candidates would cost.
func costliestIdle(j *job) float64 {
	costliest := -never
	for _, o := range j.options {
		if o.alone.tour.heldStops == 0 && o.Cost < never {
			costliest = max(costliest, o.Cost)
		}
	}
	return costliest
}

// insertion puts an order's pickup and drop-off before two stops of a route.
type insertion struct {
	tour            *tour
	pickup, dropoff int
	// cost is that of the whole route.
	cost float64
}

// bestInsertion costs never if it finds no place that adds less than limit.
func (s *solver) bestInsertion(r *tour, j *job, limit float64) insertion {
	route, best := r.route, insertion{tour: r, cost: never}
	if len(route)-r.heldStops >= 2*maxNewJobs {
		return best
	}
	direct := s.halfPickup + s.chart.Seconds(&j.from, &j.to, &r.pace) + j.atDoor
	visits, bag := s.timetable(r), r.bag
	for pickup := range len(route) + 1 {
		if pickup > 0 {
			bag += route[pickup-1].bagChange()
		}
		if pickup < r.firstOpen || sameCounter(route, pickup) {
			continue
		}
		joins := pickup > 0 && route[pickup-1].isPickup && route[pickup-1].pickup.Point == j.pickup.Point
		shares := s.tuning.Bundling == settings.BundleAny || joins && s.tuning.Bundling == settings.BundleSamePickup
		if bag > 0 && !shares {
			continue
		}
		collected := j.collected(s.earliestPickup(r, visits, pickup, j, joins))
		// A new order can only add to the others' costs, and to its own the later it is.
		leastOwnCost := s.waitingCost(j, collected+direct)
		if r.cost-r.endCost+leastOwnCost >= min(best.cost, r.cost+limit) {
			break
		}
		if delayCost(visits, pickup, collected+s.halfPickup) >= min(best.cost-r.cost, limit)+r.endCost-leastOwnCost {
			continue
		}
		for dropoff, carried := pickup, bag; ; dropoff++ {
			if !sameCounter(route, dropoff) {
				s.trial = inserted(s.trial[:0], route, j, pickup, dropoff)
				if cost := s.walk(r, s.trial, nil); cost < min(best.cost, r.cost+limit) {
					best = insertion{r, pickup, dropoff, cost}
				}
			}
			// An order rides along with one trip at most.
			if dropoff == len(route) || !shares || carried == 0 && (dropoff > pickup || joins) {
				break
			}
			carried += route[dropoff].bagChange()
		}
	}
	return best
}

// earliestPickup returns when an order could be collected, if its pickup went before the stop at an index.
func (s *solver) earliestPickup(r *tour, visits []visit, index int, j *job, joins bool) float64 {
	if joins {
		return visits[index-1].done
	}
	at, free := &r.start, r.startTime
	if index > 0 {
		before, stay := r.route[index-1], s.halfDropoff
		if before.isPickup {
			stay = s.halfPickup
		}
		at, free = before.place(), visits[index-1].done+stay
	}
	return free + s.chart.Seconds(at, &j.from, &r.pace) + j.atCounter
}

// delayCost returns the least that it costs if the stop at an index cannot be made before a time.
func delayCost(visits []visit, index int, until float64) float64 {
	if index == len(visits) {
		return 0
	}
	return max(0, until-visits[index].done)
}

// bagChange is what a stop does to the number of orders in the bag.
func (s stop) bagChange() int {
	if s.isPickup {
		return 1
	}
	return -1
}

func inserted(into, route []stop, j *job, pickup, dropoff int) []stop {
	into = append(append(into, route[:pickup]...), stop{j, true})
	into = append(append(into, route[pickup:dropoff]...), stop{j, false})
	return append(into, route[dropoff:]...)
}

func (s *solver) insert(at insertion, j *job) {
	r := at.tour
	j.tour = r
	if r == nil {
		return
	}
	route := inserted(make([]stop, 0, len(r.route)+2), r.route, j, at.pickup, at.dropoff)
	s.revisions++
	r.course = course{route: route, cost: at.cost, revision: s.revisions}
}
