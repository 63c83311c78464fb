package sim

import (
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
)

// Knowledge says how dispatch times rides on a day with real streets.
type Knowledge string

// The kinds of knowledge. The zero one is Learned, as on a server.
const (
	Straight Knowledge = "straight"
	Learned  Knowledge = "learned"
	Matrix   Knowledge = "matrix"
)

// Streets are learned anew once one trip in so many is new.
const relearnShare = 10

// memory is what a server would have stored of the days so far.
type memory struct {
	experience.Memory
	habits experience.Habits

	trips     map[courier.Vehicle][]travel.Trip
	unlearned map[courier.Vehicle]int
	lessons   travel.Lessons
}

func newMemory() *memory {
	return &memory{trips: make(map[courier.Vehicle][]travel.Trip), unlearned: make(map[courier.Vehicle]int)}
}

// learn does what a city's owner does every few seconds.
func (r *run) learn() {
	timings := r.timekeeper.Watch(r.snapshot(), lists.Map(r.open, func(j *job) *order.Draft { return j.draft }))
	if len(timings) > 0 {
		r.timings = append(r.timings, timings...)
		r.memory.Add(timings...)
		r.memory.habits = r.memory.Habits(&r.Settings)
	}
	rides := r.fleet.takeRides()
	// Where the straight line is the truth, there is nothing to learn.
	if r.Day.Roads != nil && r.Knows == Learned {
		r.learnStreets(rides)
	}
}

func (r *run) learnStreets(rides []travel.Ride) {
	m := r.memory
	for vehicle, trips := range r.straight.Trips(rides, time.UTC) {
		m.trips[vehicle] = append(m.trips[vehicle], trips...)
		m.unlearned[vehicle] += len(trips)
		if all := m.trips[vehicle]; m.unlearned[vehicle]*relearnShare >= len(all) {
			m.lessons = m.lessons.With(vehicle, all[max(0, len(all)-travel.MostTrips):], r.straight)
			m.unlearned[vehicle] = 0
		}
	}
}

// expectedTravel returns how long dispatch takes rides to be.
func (r *run) expectedTravel() travel.Model {
	if r.Day.Roads != nil && r.Knows == Matrix {
		return r.Day.Roads
	}
	return r.memory.lessons.Model(r.straight, r.now.Hour())
}
