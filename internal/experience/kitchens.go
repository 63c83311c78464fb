package experience

import (
	"math"
	"slices"

	"github.com/courierd/courierd/internal/lists"
)

// A pickup shows only that the goods were ready by then. If its courier had stood there for long, they
// were most likely ready just then. But if the stay was no longer than a handover often takes, they may
// have been waiting for any time, and the courier's lateness must not be taken for the kitchen's.

const (
	// Handovers follow a log-logistic curve of this steepness: one in five takes over 1.4 times the median.
	handoverSteepness = 4
	// Now and then a sender says "ready" long after the goods are. This is the chance for each minute.
	lateSaying = 0.002
	// Preparation is skewed, so it is learned as the logarithm of itself and so many minutes.
	preparationShift = 5
	// A ready time that is more minutes out than this was a mistake, and an order that took longer was for later.
	largestLateness, longestPreparation = 60, 120
	// Before any visit, a kitchen may be this many minutes out, and afterwards no less than the least.
	widestLateness, leastLateness = 4, 1.0 / 60
	// The same for the logarithm of its preparation.
	widestPreparation, leastPreparation = 0.7, 0.02
)

// kitchens holds the habits of a city's pickups.
type kitchens struct {
	usual Kitchen
	each  map[Place]Kitchen
}

// visits holds some of the timings of each pickup, and what each pickup's handover is taken to be.
type visits struct {
	timings   [][]*Timing
	handovers []float64
	minute    float64
}

func learnKitchens(timings []Timing, givenHandover, minute float64) *kitchens {
	places, groups := latestBy(timings, func(t *Timing) Place { return t.Kitchen })
	v := visits{timings: groups, handovers: slices.Repeat([]float64{givenHandover}, len(groups)), minute: minute}
	usualHandover := v.learnHandovers(givenHandover)
	lateness, preparation := v.lateness(), v.preparation()

	habitsOf := func(late, prepared belief, handover float64) Kitchen {
		return Kitchen{
			Late:        duration(late.mean),
			Spread:      duration(late.spread()),
			Preparation: duration(max(0, preparationShift*minute*math.Expm1(prepared.mean))),
			Handover:    duration(handover),
		}
	}
	learned := &kitchens{
		usual: habitsOf(lateness.city, preparation.city, usualHandover),
		each:  make(map[Place]Kitchen, len(places)),
	}
	for i, place := range places {
		learned.each[place] = habitsOf(lateness.each[i], preparation.each[i], v.handovers[i])
	}
	return learned
}

// lateness fits how long after a foretold ready time the goods are there.
func (v visits) lateness() *fit {
	sightings := make([][]sighting, len(v.timings))
	for i, group := range v.timings {
		for _, t := range group {
			if v.showsLateness(t) {
				sightings[i] = append(sightings[i], v.sighting(i, t))
			}
		}
	}
	return newFit(sightings, 0, widestLateness*v.minute, leastLateness*v.minute)
}

func (v visits) showsLateness(t *Timing) bool {
	return t.Foretold && math.Abs(float64(t.readyBy()-t.Ready)) <= largestLateness*v.minute
}

// sighting is that of a visit's lateness.
func (v visits) sighting(kitchen int, t *Timing) sighting {
	seen := sighting{by: float64(t.readyBy() - t.Ready), doubt: math.Inf(1)}
	switch {
	case t.SaidReady > 0:
		seen.doubt = lateSaying / v.minute
	case t.AtCounter > 0:
		seen.doubt = handoverSteepness / float64(t.AtCounter) * (1 - v.handedOver(kitchen, t))
	}
	return seen
}

// handedOver returns the share of a pickup's handovers that take no longer than a visit's stay.
func (v visits) handedOver(kitchen int, t *Timing) float64 {
	handover := max(v.handovers[kitchen], v.minute/4)
	return 1 / (1 + math.Pow(handover/float64(t.AtCounter), handoverSteepness))
}

// preparation fits how long after its placing an order's goods are there.
func (v visits) preparation() *fit {
	shift := preparationShift * v.minute
	sightings := make([][]sighting, len(v.timings))
	for i, group := range v.timings {
		for _, t := range group {
			if took := float64(t.readyBy()); took <= longestPreparation*v.minute {
				// The doubt is for each second, and must become one for each unit of the logarithm.
				doubt := v.sighting(i, t).doubt * (took + shift)
				sightings[i] = append(sightings[i], sighting{by: math.Log1p(took / shift), doubt: doubt})
			}
		}
	}
	bounds := lists.Map(slices.Concat(sightings...), func(s sighting) float64 { return s.by })
	slices.Sort(bounds)
	// Many of the bounds are well above the truth, so the fit starts from a low one.
	var start float64
	if len(bounds) > 0 {
		start = bounds[len(bounds)/3]
	}
	return newFit(sightings, start, widestPreparation, leastPreparation)
}
