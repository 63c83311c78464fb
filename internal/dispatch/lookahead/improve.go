package lookahead

import (
	"cmp"
	"slices"
)

// A move must gain this share of the horizon, 5 seconds by default, or it is not worth the search.
const leastGain = 1.0 / 360

// bestPlace returns the cheapest place for an order that is on no route, and what it adds
// to the plan's cost, if that is under limit. The insertion has no tour if leaving it out
// is cheapest. Only the routes that have changed since a revision are tried.
func (s *solver) bestPlace(j *job, limit float64, since int) (best insertion, added float64) {
	added = min(j.leftOut, limit)
	for _, o := range j.options {
		if r := o.alone.tour; r.revision == 0 && o.Cost < added {
			best, added = o.alone, o.Cost
		}
	}
	for _, o := range j.options {
		if r := o.alone.tour; r.revision > since && o.Cost < never {
			if at := s.bestInsertion(r, j, added); at.cost < never {
				best, added = at, at.cost-r.cost
			}
		}
	}
	return best, added
}

// placeTheRest adds the orders that the matching left out, those that have waited longest first.
func (s *solver) placeTheRest() {
	jobs := slices.Clone(s.jobs)
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(a.since, b.since) })
	for _, j := range jobs {
		if j.tour == nil && !s.spent(1) {
			at, _ := s.bestPlace(j, never, 0)
			s.insert(at, j)
		}
	}
}

// improve moves single orders until no move helps, and only then tries the costlier displacements.
func (s *solver) improve() {
	for improved := true; improved; {
		improved = s.sweep(0, s.move) || s.sweep(1, s.displace)
	}
}

// sweep tries one kind of move on every order. try is given the revision since which routes
// are worth another look for that order.
func (s *solver) sweep(kind int, try func(j *job, since int) bool) (improved bool) {
	for _, j := range s.jobs {
		if s.spent(1) {
			return false
		}
		since := j.tried[kind]
		if j.tour != nil && j.tour.revision > since {
			since = 0
		}
		changed := slices.ContainsFunc(j.options, func(o Option) bool { return o.alone.tour.revision > since })
		if changed && try(j, since) {
			improved = true
		} else {
			j.tried[kind] = s.revisions
		}
	}
	return improved
}

// lift takes an order out of the plan, and returns what that saves and how to put it back.
// It saves -never if the rest of the route cannot do without it.
func (s *solver) lift(j *job) (saved float64, undo lifted) {
	r := j.tour
	if r == nil {
		return j.leftOut, lifted{job: j}
	}
	undo = lifted{j, r, r.course}
	j.tour = nil
	rest := slices.DeleteFunc(slices.Clone(r.route), func(at stop) bool { return at.job == j })
	r.course = course{route: rest, cost: r.heldCost}
	if len(r.route) > r.heldStops {
		s.revisions++
		r.revision = s.revisions
		r.cost = s.walk(r, r.route, nil)
	}
	return undo.cost - r.cost, undo
}

type lifted struct {
	job  *job
	tour *tour
	course
}

func (l lifted) restore() {
	l.job.tour = l.tour
	if l.tour != nil {
		l.tour.course = l.course
	}
}

// move takes an order to a cheaper place, if it has one.
func (s *solver) move(j *job, since int) bool {
	saved, undo := s.lift(j)
	if saved > -never {
		limit := saved - leastGain*s.horizon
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
		if r := o.alone.tour; o.Cost < saved && r != undo.tour && r.revision > since {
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

// trade puts a lifted order on another's route, and finds the other a new place, if both
// together add less than was saved.
func (s *solver) trade(j, other *job, saved float64) bool {
	r := other.tour
	alsoSaved, undo := s.lift(other)
	if alsoSaved > -never {
		if at := s.bestInsertion(r, j, saved+alsoSaved); at.cost < never {
			left := saved + alsoSaved - (at.cost - r.cost)
			s.insert(at, j)
			if elsewhere, added := s.bestPlace(other, left, 0); added < left {
				s.insert(elsewhere, other)
				return true
			}
			j.tour = nil
		}
	}
	undo.restore()
	return false
}
