package lookahead

import (
	"cmp"
	"slices"
)

// A move must gain this share of the horizon, 5 seconds by default, or it is not worth the search.
const leastGain = 1.0 / 360

// bestPlace returns the cheapest place for an order that is on no route, and what it adds
// to the plan's cost, if that is under limit. The insertion has no rider if leaving it out
// is cheapest. Only the routes that have changed since a stamp are tried.
func (s *solver) bestPlace(j *job, limit float64, since int) (best insertion, added float64) {
	added = min(j.leftOut, limit)
	for _, o := range j.options {
		if r := o.alone.rider; r.stamp == 0 && o.Cost < added {
			best, added = o.alone, o.Cost
		}
	}
	for _, o := range j.options {
		if r := o.alone.rider; r.stamp > since && o.Cost < never {
			if at := s.bestInsertion(r, j, added); at.cost < never {
				best, added = at, at.cost-r.cost
			}
		}
	}
	return best, added
}

// placeTheRest adds the orders that the matching left out, those that have waited longest first.
func (s *solver) placeTheRest() {
	for _, j := range slices.SortedStableFunc(slices.Values(s.jobs), func(a, b *job) int { return cmp.Compare(a.since, b.since) }) {
		if j.rider == nil && !s.spent(1) {
			at, _ := s.bestPlace(j, never, 0)
			s.insert(at, j)
		}
	}
}

// improve makes the cheap kind of move until none is left, and only then the dear kind.
func (s *solver) improve() {
	for improved := true; improved; {
		improved = s.sweep(0, s.move) || s.sweep(1, s.displace)
	}
}

// sweep gives try the stamp since which routes are worth another look for an order.
func (s *solver) sweep(kind int, try func(j *job, since int) bool) (improved bool) {
	for _, j := range s.jobs {
		if s.spent(1) {
			return false
		}
		since := j.tried[kind]
		if j.rider != nil && j.rider.stamp > since {
			since = 0
		}
		if slices.ContainsFunc(j.options, func(o Option) bool { return o.alone.rider.stamp > since }) && try(j, since) {
			improved = true
		} else {
			j.tried[kind] = s.stamps
		}
	}
	return improved
}

// lift takes an order out of the plan, and returns what that saves and how to put it back.
// It saves -never if the rest of the route cannot do without it.
func (s *solver) lift(j *job) (saved float64, undo lifted) {
	r := j.rider
	if r == nil {
		return j.leftOut, lifted{job: j}
	}
	undo, j.rider = lifted{j, r, r.course}, nil
	r.course = course{route: slices.DeleteFunc(slices.Clone(r.route), func(at stop) bool { return at.job == j }), cost: r.heldCost}
	if len(r.route) > r.heldStops {
		s.stamps++
		r.cost, r.stamp = s.walk(r, r.route, nil), s.stamps
	}
	return undo.cost - r.cost, undo
}

type lifted struct {
	job   *job
	rider *rider
	course
}

func (l lifted) restore() {
	if l.job.rider = l.rider; l.rider != nil {
		l.rider.course = l.course
	}
}

// move takes an order to a cheaper place, if it has one.
func (s *solver) move(j *job, since int) bool {
	saved, undo := s.lift(j)
	if limit := saved - leastGain*s.horizon; saved > -never {
		if at, added := s.bestPlace(j, limit, since); added < limit {
			s.insert(at, j)
			return true
		}
	}
	undo.restore()
	return false
}

// displace gives an order another's place, if that one then finds its own for less in all.
func (s *solver) displace(j *job, since int) bool {
	saved, undo := s.lift(j)
	saved -= leastGain * s.horizon
	for _, o := range j.options {
		// Only a courier who would be cheaper with nothing else to do is worth the trouble.
		if r := o.alone.rider; o.Cost < saved && r != undo.rider && r.stamp > since {
			for _, at := range r.route {
				if at.isPickup && !at.held && s.trade(j, at.job, saved) {
					return true
				}
			}
		}
	}
	undo.restore()
	return false
}

func (s *solver) trade(j, other *job, saved float64) bool {
	r := other.rider
	alsoSaved, undo := s.lift(other)
	if alsoSaved > -never {
		if at := s.bestInsertion(r, j, saved+alsoSaved); at.cost < never {
			left := saved + alsoSaved - (at.cost - r.cost)
			s.insert(at, j)
			if elsewhere, added := s.bestPlace(other, left, 0); added < left {
				s.insert(elsewhere, other)
				return true
			}
			j.rider = nil
		}
	}
	undo.restore()
	return false
}
