package experience

import (
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/settings"
)

// Learning kitchens takes up to a tenth of a second, so it waits until one timing in so many is new.
const relearnShare = 20

// Habits is what a city has learned. It is never changed, and its zero value knows nothing.
type Habits struct {
	kitchens *kitchens
	doors    *doors
	// margins is nil until something has been delivered.
	margins *[stages]margin
}

// Kitchen is how one pickup usually goes.
type Kitchen struct {
	// Late is how long after a foretold ready time the goods are there, and Spread its standard deviation.
	Late, Spread time.Duration
	// Preparation is the median from placing an order until the goods are there.
	Preparation time.Duration
	// Handover is from a courier's arrival until they have goods that were waiting.
	Handover time.Duration
}

// Kitchen returns the habits of the pickup at a point. One that is not known has those of the city's others.
func (h Habits) Kitchen(at geo.Point, city *settings.Settings) Kitchen {
	return h.kitchen(KitchenAt(at), city)
}

func (h Habits) kitchen(place Place, city *settings.Settings) Kitchen {
	if h.kitchens == nil {
		return Kitchen{Handover: city.PickupService.Duration / 2}
	}
	if own, known := h.kitchens.each[place]; known {
		return own
	}
	return h.kitchens.usual
}

// AtDoor returns how long it takes from a courier's arrival at a drop-off until the goods are handed over.
func (h Habits) AtDoor(at geo.Point, city *settings.Settings) time.Duration {
	if h.doors == nil {
		return city.DropoffService.Duration / 2
	}
	if own, known := h.doors.each[DistrictAt(at)]; known {
		return own
	}
	return h.doors.usual
}

// Memory holds a city's latest timings. Its zero value has none. It is not safe for concurrent use.
type Memory struct {
	// timings are oldest first.
	timings   []Timing
	unlearned int
	habits    Habits
	// halfStays are the settings that the habits started from.
	halfStays [2]time.Duration
}

// Add takes in more timings, and forgets the oldest.
func (m *Memory) Add(timings ...Timing) {
	m.timings = append(m.timings, timings...)
	m.timings = m.timings[max(0, len(m.timings)-MostTimings):]
	m.unlearned += len(timings)
}

// Timings returns all of them, oldest first. The caller must not change them.
func (m *Memory) Timings() []Timing { return slices.Clip(m.timings) }

// Habits learns from the timings, as far as enough of them are new.
func (m *Memory) Habits(city *settings.Settings) Habits {
	if len(m.timings) == 0 {
		return Habits{}
	}
	minute := city.Lookahead.Minute().Seconds()
	halfStays := [2]time.Duration{city.PickupService.Duration / 2, city.DropoffService.Duration / 2}
	if m.unlearned*relearnShare >= len(m.timings) || halfStays != m.halfStays {
		m.habits.kitchens = learnKitchens(m.timings, halfStays[0].Seconds(), minute)
		m.habits.doors = learnDoors(m.timings, halfStays[1].Seconds())
		m.unlearned, m.halfStays = 0, halfStays
	}
	m.habits.margins = learnMargins(m.timings, minute)
	return m.habits
}

// A place is judged by its latest visits, so that a kitchen which mends its ways is soon believed.
const visitsKept = 100

// latestBy groups timings by a place. The groups are in the order of their latest timings.
func latestBy(timings []Timing, placeOf func(*Timing) Place) (places []Place, groups [][]*Timing) {
	indexes := make(map[Place]int)
	for i := len(timings) - 1; i >= 0; i-- {
		place := placeOf(&timings[i])
		index, known := indexes[place]
		if !known {
			index = len(places)
			indexes[place] = index
			places, groups = append(places, place), append(groups, nil)
		}
		if len(groups[index]) < visitsKept {
			groups[index] = append(groups[index], &timings[i])
		}
	}
	return places, groups
}
