package lookahead

import (
	"cmp"
	"math"
	"slices"

	"github.com/courierd/courierd/internal/beside"
	"github.com/courierd/courierd/internal/travel"
)

// Finding each order's candidates and costing them is most of a large round. So the city is cut into a
// western and an eastern side, which are worked on at once. Timing a route writes to its tour and to its
// jobs, so a side costs only its own orders with its own couriers, and the few other pairs come afterwards.
// No cost depends on when it is worked out, so the plan is that of one order after another.

const (
	// For fewer orders than this, a second goroutine gains nothing.
	fewestToShare = 32
	// Neighbours have much the same candidates, and taken in turn they find them in the processor's cache.
	// So a side is walked in strips, of about a kilometer.
	stripDegrees = 0.01
	// This is over twice what a candidate usually takes.
	evaluationsPerCandidate = 8
)

// side is 0 for the west and 1 for the east.
type side int

// gathering is what a waiting order holds of the search for its options.
type gathering struct {
	// index is its place in the problem, and turn that in the walk through the city.
	index, turn int
	side        side
	// found and more are the last answer of the problem's Candidates, and fastest is the best pace among them.
	found   []*Courier
	more    bool
	fastest *travel.Pace
	// costed counts the options that it had before that answer.
	costed int
	edges  []edge
}

// cutIntoSides gives each side half of the orders, and each order its turn.
func (s *solver) cutIntoSides() {
	strip := func(j *job) float64 { return math.Floor(j.pickup.Point.Lng / stripDegrees) }
	walked := slices.Clone(s.jobs)
	slices.SortFunc(walked, func(a, b *job) int {
		return cmp.Or(cmp.Compare(strip(a), strip(b)), cmp.Compare(a.pickup.Point.Lat, b.pickup.Point.Lat))
	})
	for turn, j := range walked {
		j.turn, j.side = turn, side(2*turn/len(walked))
	}
}

// affordable returns how many orders can be given count candidates together. They are few enough
// that the budget would hardly have run out among them, had they been taken one by one.
func (s *solver) affordable(count int) int {
	if s.tuning.Budget == 0 {
		return s.atOnce
	}
	left := int(gatheringShare*float64(s.tuning.Budget)) - s.evaluations
	return min(max(left/(evaluationsPerCandidate*count), 1), s.atOnce)
}

// gather costs some orders with the candidates that they do not have yet.
func (s *solver) gather(jobs []*job, count int) {
	s.onBothSides(jobs, func(_ *solver, j *job) {
		j.found, j.more = s.problem.Candidates(j.index, count)
		j.options = slices.Grow(j.options, len(j.found))
	})
	for _, j := range jobs {
		s.addOptions(j)
	}
	s.onBothSides(jobs, func(worker *solver, j *job) { worker.costOptions(j, j.side) })
	for _, j := range jobs {
		s.costOptions(j, 1-j.side)
		s.costLeavingOut(j)
		j.listEdges()
	}
}

// onBothSides calls work for each order, with a solver that has a timer and scratch of its own.
func (s *solver) onBothSides(jobs []*job, work func(*solver, *job)) {
	if len(jobs) < fewestToShare {
		for _, j := range jobs {
			work(s, j)
		}
		return
	}
	walked := slices.SortedFunc(slices.Values(jobs), func(a, b *job) int { return a.turn - b.turn })
	west := &solver{timer: new(*s.timer)}
	west.evaluations = 0
	workers := [...]*solver{west, s}
	beside.Each(len(workers), func(own int) {
		for _, j := range walked {
			if j.side == side(own) {
				work(workers[own], j)
			}
		}
	})
	s.evaluations += west.evaluations
}

// addOptions gives an order an option, with no cost yet, for each new courier who was found for it.
func (s *solver) addOptions(j *job) {
	j.costed = len(j.options)
	j.fastest = nil
	for _, c := range j.found {
		r := s.tours[c]
		if r == nil {
			r = &tour{Courier: c, pace: s.chart.Pace(c.Vehicle), column: len(s.columns), side: j.side}
			s.tours[c] = r
			s.columns = append(s.columns, r)
		}
		if j.fastest == nil || r.pace.SecondsPerMeter < j.fastest.SecondsPerMeter {
			j.fastest = &r.pace
		}
		if !slices.ContainsFunc(j.options[:j.costed], func(o Option) bool { return o.Courier == c }) {
			j.options = append(j.options, Option{Courier: c, alone: insertion{tour: r}})
		}
	}
}

// costOptions costs an order's new options with the couriers of one side.
func (s *solver) costOptions(j *job, couriers side) {
	for i := j.costed; i < len(j.options); i++ {
		o := &j.options[i]
		r := o.alone.tour
		if r.side != couriers {
			continue
		}
		if r.route == nil {
			s.fillIn(r)
		}
		o.alone = s.bestInsertion(r, j, never)
		o.Cost = o.alone.cost - r.cost
	}
}

// costLeavingOut takes an order to wait for two horizons, and then for a ride of its own.
func (s *solver) costLeavingOut(j *job) {
	if j.fastest == nil {
		return
	}
	ride := s.chart.Seconds(&j.from, &j.to, j.fastest)
	dropoff := max(j.collected(0), j.opens) + 2*s.horizon + ride
	j.leftOut = s.waitingCost(j, dropoff) + (s.tuning.RideWeight+s.tuning.PositionWeight)*2*ride
}

// listEdges gives the matching those of an order's options that beat leaving it out. It adds one more itself.
func (j *job) listEdges() {
	j.edges = make([]edge, 0, len(j.options)+1)
	for _, o := range j.options {
		if o.Cost < j.leftOut {
			j.edges = append(j.edges, edge{o.alone.tour.column, o.Cost})
		}
	}
}
