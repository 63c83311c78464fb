// Package travel says how long a ride takes. It is pure.
//
// Planners, estimates, deadlines and simulated couriers all ask a Model, so a better
// one can take the place of the straight line without a change to any of them.
package travel

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/settings"
)

// Model times rides. It always has an answer, and is safe for concurrent use.
type Model interface {
	// Ride returns how long a vehicle takes from one point to another.
	Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration
	// Typical returns how long a vehicle usually takes between two points that lie so far
	// apart. It serves where only a distance is known, such as the radius of a search.
	Typical(straightMeters float64, vehicle courier.Vehicle) time.Duration
}

// Straight is the Model that rides the straight line at a city's speeds.
type Straight struct {
	Speeds settings.Vehicles
	// Plane makes a degree MetersPerDegree long in both directions, everywhere.
	Plane bool
	// Step, if set, rounds every Ride up to a multiple of it.
	Step time.Duration
}

// Ride implements Model.
func (s Straight) Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration {
	seconds := s.Meters(from, to) * s.secondsPerMeter(vehicle)
	return time.Duration(roundUp(seconds, s.Step.Seconds()) * float64(time.Second))
}

// Typical implements Model.
func (s Straight) Typical(straightMeters float64, vehicle courier.Vehicle) time.Duration {
	return timeAt(vehicle.Speed(s.Speeds).SpeedKmh, straightMeters)
}

// Shortest returns how long a distance takes at the vehicle's speed limit.
func (s Straight) Shortest(straightMeters float64, vehicle courier.Vehicle) time.Duration {
	return timeAt(vehicle.Speed(s.Speeds).LimitKmh, straightMeters)
}

// Meters returns the length of a Ride.
func (s Straight) Meters(from, to geo.Point) float64 {
	chart := flatten(from, s.Plane)
	start, end := chart.Place(from), chart.Place(to)
	return start.MetersTo(&end)
}

func (s Straight) secondsPerMeter(vehicle courier.Vehicle) float64 {
	return 3.6 / vehicle.Speed(s.Speeds).SpeedKmh
}

func timeAt(kmh, meters float64) time.Duration {
	return time.Duration(meters / 1000 / kmh * float64(time.Hour))
}

// Leg is a ride in one direction.
type Leg struct {
	From, To geo.Point
	Vehicle  courier.Vehicle
}
