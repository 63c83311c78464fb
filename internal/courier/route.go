package courier

import "slices"

// StopKind says which end of a job a stop is.
type StopKind string

// The ends of a job.
const (
	Pickup  StopKind = "PICKUP"
	Dropoff StopKind = "DROPOFF"
	Return  StopKind = "RETURN"
)

// Stop is one stop of a Route. Its JSON is stored.
type Stop struct {
	OrderID string   `json:"orderId"`
	Kind    StopKind `json:"kind"`
}

// Route lists the stops that a courier has still to make, in order. Its methods
// return new routes, so that copies of a Courier stay independent.
type Route []Stop

// Load returns the number of jobs.
func (r Route) Load() int {
	load := 0
	for _, stop := range r {
		if stop.Kind != Pickup {
			load++
		}
	}
	return load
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

// With returns the route with stops of an order at its end.
func (r Route) With(orderID string, kinds ...StopKind) Route {
	longer := slices.Clone(r)
	for _, kind := range kinds {
		longer = append(longer, Stop{orderID, kind})
	}
	return longer
}

// WithoutPickup returns the route without an order's pickup.
func (r Route) WithoutPickup(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s == Stop{orderID, Pickup} })
}

// WithoutJob returns the route without any stop of an order.
func (r Route) WithoutJob(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s.OrderID == orderID })
}
