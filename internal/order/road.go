package order

import (
	"cmp"
	"math"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/travel"
)

// Source says how a road was measured.
type Source string

// The sources.
const (
	ByRoad   Source = "ROAD"
	ByDetour Source = "DETOUR_ESTIMATE"
)

// Road is a trip as a router measured it, or zero where there is no router. Its JSON is stored.
type Road struct {
	Source Source `json:"source,omitzero"`
	Meters int    `json:"meters,omitzero"`
	// Seconds is from door to door, for the order's vehicle. It is 0 unless the router has timed that.
	Seconds int `json:"seconds,omitzero"`
}

// Detour stands in for a road that the router did not give.
func Detour(straightMeters, factor float64) Road {
	return Road{Source: ByDetour, Meters: int(math.Round(straightMeters * factor))}
}

// SetRoad makes a new order's distance the road's, if there is one.
func (o *Order) SetRoad(road Road) {
	o.Road, o.DistanceMeters = road, cmp.Or(road.Meters, o.DistanceMeters)
}

// RideBy returns how long the order's own trip takes. That is the router's time, as the city's
// model corrects it, if the router gave one for such a vehicle.
func (o *Order) RideBy(city travel.Model, vehicle courier.Vehicle) time.Duration {
	if o.Road.Seconds == 0 || travel.Profile(vehicle) != travel.Profile(o.Vehicle) {
		return city.Ride(o.Pickup.Point, o.Dropoff.Point, vehicle)
	}
	trip := travel.Leg{From: o.Pickup.Point, To: o.Dropoff.Point, Vehicle: vehicle}
	return travel.Corrected(city, trip, time.Duration(o.Road.Seconds)*time.Second)
}

// StraightMeters returns the distance to which the city's speeds apply.
func (o *Order) StraightMeters() float64 {
	if o.Road.Source == "" {
		return float64(o.DistanceMeters)
	}
	return geo.Distance(o.Pickup.Point, o.Dropoff.Point)
}
