package runs

import (
	"math"
	"math/rand/v2"

	"github.com/courierd/courierd/internal/beside"
)

// Options say how hard to look.
type Options struct {
	Seed uint64
	// Searches run side by side, each on a core. Zero is one.
	Searches int
	// Spent is asked after every few steps what share of the effort has gone, and the work ends at 1.
	// If it goes by the steps alone, the same options give the same plan.
	Spent func(Progress) float64
}

// Progress is how far the work has come.
type Progress struct {
	// Steps counts those of each search.
	Steps int
	// Best sums up the plan that stopping now would give.
	Best Figures
	// Plan returns that plan. It may be called only until Spent returns.
	Plan func() Plan
}

const (
	// Squeezing takes no more than this share of the effort, and gives up after patience of it with nothing gained.
	squeezingShare = 0.4
	patience       = 0.25
	// While polishing a small problem, the searches all go on from the best of them this many times.
	fewestMeetings = 5.0
)

// Solve returns the best plan that it finds. It fails only if the problem is not well formed.
func Solve(p Problem, o Options) (Plan, error) {
	if err := p.check(); err != nil {
		return Plan{}, err
	}
	m := newModel(&p)
	placeable, hopeless := m.sift()
	if len(placeable) == 0 {
		return newDraft(m).plan(&p, hopeless), nil
	}
	m.findNeighbours()
	t := &team{Options: o, searches: make([]*search, max(1, o.Searches)), problem: &p, hopeless: hopeless}
	t.each(func(i int, _ *search) {
		t.searches[i] = newSearch(&p, m, placeable, rand.New(rand.NewPCG(o.Seed, uint64(i))))
	})
	t.spent = o.Spent(t.progress())
	t.squeeze()
	t.polish()
	return t.plan(), nil
}

// team runs searches in rounds of equal steps. They learn from each other only between rounds, so
// which of them is quicker changes nothing.
type team struct {
	Options
	problem  *Problem
	hopeless []Left
	searches []*search
	steps    int
	spent    float64
}

func (t *team) each(do func(int, *search)) {
	beside.Each(len(t.searches), func(i int) { do(i, t.searches[i]) })
}

// round takes a few hundredths of a second, whatever the problem's size.
func (t *team) round(step func(*search)) {
	steps := min(max(50_000/len(t.searches[0].placeable), 20), 200)
	t.each(func(_ int, s *search) {
		for range steps {
			step(s)
		}
	})
	t.steps += steps
	t.spent = t.Spent(t.progress())
}

func (t *team) progress() Progress {
	figures := t.best().figures()
	figures.Unplaced += len(t.hopeless)
	return Progress{Steps: t.steps, Best: figures, Plan: t.plan}
}

func (t *team) plan() Plan { return t.best().plan(t.problem, t.hopeless) }

func (t *team) best() *draft { return t.leading(func(s *search) *draft { return s.best }) }

func (t *team) leading(draftOf func(*search) *draft) *draft {
	leader := draftOf(t.searches[0])
	for _, s := range t.searches[1:] {
		if draftOf(s).score().beats(leader.score()) {
			leader = draftOf(s)
		}
	}
	return leader
}

// squeeze places as many orders as it can, and then with as few couriers.
func (t *team) squeeze() {
	reached, gainedAt := t.best().score(), t.spent
	for t.spent < min(squeezingShare, gainedAt+patience) && !t.best().isSqueezed() {
		t.round(func(s *search) {
			if !s.best.isSqueezed() {
				s.squeeze()
			}
		})
		best := t.best()
		now := best.score()
		if now.lost == reached.lost && now.couriers >= reached.couriers {
			continue
		}
		reached, gainedAt = now, t.spent
		for _, s := range t.searches {
			if theirs := s.best.score(); theirs.lost > now.lost || theirs.couriers > now.couriers {
				s.adopt(best)
			}
		}
	}
}

// isSqueezed reports whether it has every order, and no courier could be done without.
func (d *draft) isSqueezed() bool {
	return len(d.left) == 0 && (d.aim == EvenLoad || len(d.working) == 1)
}

func (t *team) polish() {
	began, met := t.spent, 0
	// A large one gains more from their pulling together than from their differing.
	meetings := fewestMeetings * math.Pow(t.searches[0].size(), 3)
	best := t.best()
	for _, s := range t.searches {
		s.adopt(best)
	}
	for t.spent < 1 {
		cooled := (t.spent - began) / (1 - began)
		t.round(func(s *search) { s.polish(cooled) })
		if meeting := int(cooled * meetings); meeting > met {
			met = meeting
			t.meet()
		}
	}
}

// meet has each search go on from the plan of the one that is furthest ahead.
func (t *team) meet() {
	leader := t.leading(func(s *search) *draft { return s.current })
	for _, s := range t.searches {
		if s.current != leader {
			s.current.copyFrom(leader)
		}
	}
}
