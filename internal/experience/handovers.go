package experience

import (
	"math"
	"slices"

	"github.com/courierd/courierd/internal/lists"
)

// A counter is clearly slow, or clearly not, if that explains its visits so many times better.
const clearOdds = 50

// learnHandovers sets each pickup's, and returns the city's. Long stays come of a late kitchen or of a slow
// counter. Only the first is shorter for a courier who comes later, so each pickup is tried both ways.
func (v visits) learnHandovers(given float64) (usual float64) {
	slow := v
	slow.handovers = lists.Map(v.timings, func(group []*Timing) float64 {
		return medianStay(staysAtCounter(group, func(*Timing) float64 { return 0 }), given)
	})
	ifQuick, ifSlow := v.lateness(), slow.lateness()
	stays := make([][]stay, len(v.timings))
	isQuick := make([]bool, len(v.timings))
	for i, group := range v.timings {
		tried, late := v, ifQuick.each[i]
		oddsOfSlow := math.Exp(slow.logLikelihood(i, ifSlow.each[i]) - v.logLikelihood(i, late))
		isQuick[i] = oddsOfSlow < 1.0/clearOdds
		if oddsOfSlow > clearOdds {
			tried, late = slow, ifSlow.each[i]
		}
		stays[i] = staysAtCounter(group, func(t *Timing) float64 {
			if t.SaidReady > 0 {
				return 0
			}
			return late.weigh(tried.sighting(i, t)).exactness
		})
	}
	usual = medianStay(slices.Concat(stays...), given)
	for i := range stays {
		believed := usual
		if isQuick[i] {
			believed = min(usual, given)
		}
		v.handovers[i] = medianStay(stays[i], believed)
	}
	return usual
}

// staysAtCounter leaves out those that are known to hold a wait for the goods.
func staysAtCounter(timings []*Timing, chanceOfWait func(*Timing) float64) (stays []stay) {
	for _, t := range timings {
		arrived := t.PickedUp - t.AtCounter
		switch {
		case t.AtCounter == 0 || t.SaidReady > arrived:
		case t.Foretold:
			stays = append(stays, stay{float64(t.AtCounter), 1 - chanceOfWait(t)})
		default:
			stays = append(stays, stay{float64(t.AtCounter), 1})
		}
	}
	return stays
}

// logLikelihood says how well a pickup's handover and a lateness explain its stays.
func (v visits) logLikelihood(kitchen int, late belief) (sum float64) {
	for _, t := range v.timings[kitchen] {
		if v.showsLateness(t) && t.AtCounter > 0 && t.SaidReady == 0 {
			// No one visit may settle it.
			const leastChance = 1e-4
			chance := v.handedOver(kitchen, t) * late.chanceOf(v.sighting(kitchen, t))
			sum += math.Log(max(chance, leastChance/v.minute))
		}
	}
	return sum
}
