// Package courier holds a courier's record, route and position. It is pure.
package courier

import (
	"slices"
	"time"

	"github.com/courierd/courierd/internal/settings"
)

// Vehicle says how a courier travels.
type Vehicle string

// The vehicles.
const (
	Walking    Vehicle = "WALKING"
	Bicycle    Vehicle = "BICYCLE"
	Motorcycle Vehicle = "MOTORCYCLE"
	Car        Vehicle = "CAR"
)

// Speed returns the vehicle's entry in a city's speeds.
func (v Vehicle) Speed(speeds settings.Vehicles) settings.Speed {
	switch v {
	case Walking:
		return speeds.Walking
	case Bicycle:
		return speeds.Bicycle
	case Car:
		return speeds.Car
	default:
		return speeds.Motorcycle
	}
}

// MaxRating is the best rating, and a new courier's.
const MaxRating = 5

// Courier is a courier as stored.
type Courier struct {
	City string
	ID   string
	// Version rises with every transaction that locks the courier, so it orders
	// their changes without a clock.
	Version          int64
	Name             string
	Phone            string
	Vehicle          Vehicle
	Rating           float64
	Online           bool
	Suspended        bool
	SuspensionReason string
	Route            Route
	CreateTime       time.Time
}

// StopKind says which end of a job a stop is.
type StopKind string

// The ends of a job.
const (
	Pickup  StopKind = "PICKUP"
	Dropoff StopKind = "DROPOFF"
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
		if stop.Kind == Dropoff {
			load++
		}
	}
	return load
}

// OrderIDs returns the jobs' orders, in the order of their drop-offs.
func (r Route) OrderIDs() []string {
	var ids []string
	for _, stop := range r {
		if stop.Kind == Dropoff {
			ids = append(ids, stop.OrderID)
		}
	}
	return ids
}

// WithJob returns the route with both stops of an order at its end.
func (r Route) WithJob(orderID string) Route {
	return slices.Concat(r, Route{{orderID, Pickup}, {orderID, Dropoff}})
}

// WithoutPickup returns the route without an order's pickup.
func (r Route) WithoutPickup(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s == Stop{orderID, Pickup} })
}

// WithoutJob returns the route without any stop of an order.
func (r Route) WithoutJob(orderID string) Route {
	return slices.DeleteFunc(slices.Clone(r), func(s Stop) bool { return s.OrderID == orderID })
}
