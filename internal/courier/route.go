package courier

import (
	"cmp"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
)

// StopKind says which end of a job a stop is.
type StopKind string

// The ends of a job.
const (
	Pickup  StopKind = "PICKUP"
	Dropoff StopKind = "DROPOFF"
	Return  StopKind = "RETURN"
)

// Stop is one stop of a Route. It carries enough of its order for the route to be timed
// without reading any. Its JSON is stored.
type Stop struct {
	OrderID string    `json:"orderId"`
	Kind    StopKind  `json:"kind"`
	Point   geo.Point `json:"point,omitzero"`

	// A job's last stop has these. Opens is zero unless the order has a window.
	Ready    time.Time `json:"ready,omitzero"`
	Opens    time.Time `json:"opens,omitzero"`
	Promised time.Time `json:"promised,omitzero"`
	Grams    int       `json:"grams,omitzero"`
	// Foretold is true if Ready is the sender's word about the future, and so may be wrong.
	Foretold bool `json:"foretold,omitzero"`

	// CashMinor is what making the stop should add to the courier's cash.
	CashMinor int64 `json:"cash,omitzero"`

	// Planned is when its run is to be there, or zero if it is on none.
	Planned time.Time `json:"planned,omitzero"`

	// Arrived is zero until the courier says that they are there.
	Arrived time.Time `json:"arrived,omitzero"`
}

// Route lists the stops that a courier has still to make, in order. Its methods
// return new routes, so that copies of a Courier stay independent.
type Route []Stop

// Load returns the number of jobs.
func (r Route) Load() int {
	load := 0
	for i := range r {
		if r[i].Kind != Pickup {
			load++
		}
	}
	return load
}

// GramsAboard returns the weight of the goods that the courier has before the first stop.
func (r Route) GramsAboard() (grams int) {
	for _, stop := range r {
		if stop.Kind != Pickup && r.Index(stop.OrderID, Pickup) < 0 {
			grams += stop.Grams
		}
	}
	return grams
}

// CashMinor returns what making all the stops should add to the courier's cash.
func (r Route) CashMinor() (minor int64) {
	for i := range r {
		minor += r[i].CashMinor
	}
	return minor
}

// OrderIDs returns the jobs' orders, in the order of their last stops.
func (r Route) OrderIDs() []string {
	var ids []string
	for _, stop := range r {
		if stop.Kind != Pickup {
			ids = append(ids, stop.OrderID)
		}
	}
	return ids
}

// Index returns where a stop is, or -1.
func (r Route) Index(orderID string, kind StopKind) int {
	for i := range r {
		if r[i].Kind == kind && r[i].OrderID == orderID {
			return i
		}
	}
	return -1
}

// With returns the route with more stops at its end.
func (r Route) With(stops ...Stop) Route { return slices.Concat(r, stops) }

// WithBeforeWait is With, unless the courier would first have to wait for a stop until after
// a given time. The stops then go before the first such wait at which the bag has room for them.
func (r Route) WithBeforeWait(until time.Time, maxGrams int, stops ...Stop) Route {
	last := stops[len(stops)-1]
	for at := r.Index(last.OrderID, Pickup) + 1; at < len(r); at++ {
		if !r.notBefore(r[at]).After(until) {
			continue
		}
		// Goods that are aboard already make the bag no heavier by leaving it sooner.
		if stops[0].Kind != Pickup || r[at:].GramsAboard()+last.Grams <= maxGrams {
			return slices.Concat(r[:at], stops, r[at:])
		}
	}
	return r.With(stops...)
}

// notBefore returns the earliest time at which one of the route's stops can be made, or zero.
func (r Route) notBefore(stop Stop) time.Time {
	if dropoff := r.Index(stop.OrderID, Dropoff); stop.Kind == Pickup && dropoff >= 0 {
		return r[dropoff].Ready
	}
	return stop.Opens
}

// WithArrival returns the route with the courier at one of its stops, since a time unless they were already.
func (r Route) WithArrival(orderID string, kind StopKind, at time.Time) Route {
	changed := slices.Clone(r)
	if i := r.Index(orderID, kind); i >= 0 {
		changed[i].Arrived = cmp.Or(r[i].Arrived, at)
	}
	return changed
}

// SortedLike returns the route in the order of a plan. Stops that the plan does not have come last.
func (r Route) SortedLike(plan Route) Route {
	rank := func(s Stop) int {
		if at := plan.Index(s.OrderID, s.Kind); at >= 0 {
			return at
		}
		return len(plan)
	}
	// A job that came back and was taken again may have a pickup that the plan has not.
	for _, s := range r {
		if s.Kind == Pickup && rank(s) > rank(Stop{OrderID: s.OrderID, Kind: Dropoff}) {
			return r
		}
	}
	return slices.SortedStableFunc(slices.Values(r), func(a, b Stop) int { return cmp.Compare(rank(a), rank(b)) })
}

// Outline returns as much of the route as SortedLike needs of a plan.
func (r Route) Outline() Route {
	outline := make(Route, len(r))
	for i, s := range r {
		outline[i] = Stop{OrderID: s.OrderID, Kind: s.Kind}
	}
	return outline
}

// WithoutPickup returns the route without an order's pickup.
func (r Route) WithoutPickup(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s.OrderID == orderID && s.Kind == Pickup })
}

// WithoutLastStop returns the route without an order's drop-off or return.
func (r Route) WithoutLastStop(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s.OrderID == orderID && s.Kind != Pickup })
}

// WithoutJob returns the route without any stop of an order.
func (r Route) WithoutJob(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s.OrderID == orderID })
}
