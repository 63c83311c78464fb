package lookahead

import "github.com/courierd/courierd/internal/experience"

// readiness is when an order's goods will be there: at any time within reach of ready, all equally likely.
// That is near enough to a kitchen's bell curve, and far quicker to work with.
type readiness struct {
	ready, reach float64
	// notBefore is the earliest that they can be collected in any case.
	notBefore float64
}

// With this reach, the two have about the same standard deviation.
const reachInSpreads = 1.7

func foretold(said float64, kitchen experience.Kitchen) readiness {
	return readiness{ready: said + kitchen.Late.Seconds(), reach: reachInSpreads * kitchen.Spread.Seconds()}
}

// notYet returns the readiness of goods that are known not to be there now.
func (r readiness) notYet() readiness {
	earliest := max(0, r.ready-r.reach)
	// Even when they are overdue, they will take a little longer.
	latest := max(r.ready+r.reach, r.reach/2)
	return readiness{ready: (earliest + latest) / 2, reach: (latest - earliest) / 2}
}

// collected returns when, on average, a courier who is ready for the goods at a time has them.
func (r readiness) collected(arrived float64) float64 {
	arrived = max(arrived, r.notBefore)
	intoReach := arrived - (r.ready - r.reach)
	if intoReach <= 0 || intoReach >= 2*r.reach {
		return max(arrived, r.ready)
	}
	return r.ready + intoReach*intoReach/(4*r.reach)
}
