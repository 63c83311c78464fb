package experience

import (
	"cmp"
	"slices"
	"time"
)

// What was believed before counts as so many visits: the settings for a city, and the city for one place.
const visitsInBelief = 5

// stay is a time spent at a stop. Its weight is the chance that none of it was a wait for the goods.
type stay struct{ seconds, weight float64 }

// medianStay is not moved by a courier's lunch, as a mean would be.
func medianStay(stays []stay, believed float64) float64 {
	stays = append(slices.Clone(stays), stay{believed, visitsInBelief})
	slices.SortFunc(stays, func(a, b stay) int { return cmp.Compare(a.seconds, b.seconds) })
	var above float64
	for _, s := range stays {
		above += s.weight
	}
	half := above / 2
	for _, s := range stays {
		above -= s.weight
		if above <= half {
			return s.seconds
		}
	}
	return believed
}

// doors holds the time at the door, by district.
type doors struct {
	usual time.Duration
	each  map[Place]time.Duration
}

func learnDoors(timings []Timing, givenSeconds float64) *doors {
	districts, groups := latestBy(timings, func(t *Timing) Place { return t.District })
	stays := make([][]stay, len(groups))
	for i, group := range groups {
		for _, t := range group {
			if t.AtDoor > 0 {
				stays[i] = append(stays[i], stay{float64(t.AtDoor), 1})
			}
		}
	}
	usual := medianStay(slices.Concat(stays...), givenSeconds)
	learned := &doors{usual: duration(usual), each: make(map[Place]time.Duration, len(districts))}
	for i, district := range districts {
		learned.each[district] = duration(medianStay(stays[i], usual))
	}
	return learned
}
