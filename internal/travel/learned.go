package travel

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// learned is the Model of a city that has learned from trips.
type learned struct {
	// Straight answers for a vehicle of which nothing is known.
	Straight Straight
	// Hour is that of the rides, on the city's clock, or AnyHour.
	Hour    int
	Lessons Lessons
	// routes is nil unless the city has a road router.
	routes *Routes
}

// Lessons is what has been learned of each vehicle. It is never changed, and its zero value knows nothing.
type Lessons struct {
	streets [len(Vehicles)]*streets
}

// Vehicles lists those that are learned apart.
var Vehicles = [...]courier.Vehicle{courier.Motorcycle, courier.Walking, courier.Bicycle, courier.Car}

// indexOf takes no vehicle for a motorcycle, as a city's speeds do.
func indexOf(vehicle courier.Vehicle) int {
	for i, v := range Vehicles {
		if v == vehicle {
			return i
		}
	}
	return 0
}

// Model returns the one for rides at an hour.
func (l Lessons) Model(straight Straight, hour int) Model {
	if l == (Lessons{}) {
		return straight
	}
	return learned{Straight: straight, Hour: hour, Lessons: l}
}

func (s *streets) paceAt(hour int) float32 { return s.secondsPerKm * s.factorAt(hour) }

func (s *streets) factorAt(hour int) float32 {
	if hour == AnyHour {
		return 1
	}
	return s.hours[hour]
}

// Ride implements Model.
func (l learned) Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration {
	if routing := l.routingOf(vehicle); routing.table != nil {
		if took, routed := routing.ride(from, to); routed {
			return took
		}
	}
	s := l.Lessons.streets[indexOf(vehicle)]
	if s == nil {
		return l.Straight.Ride(from, to, vehicle)
	}
	a, b := s.spotOf(from), s.spotOf(to)
	return time.Duration(float64(s.length(&a, &b)*s.paceAt(l.Hour)) * float64(time.Second))
}

// Typical implements Model.
func (l learned) Typical(straightMeters float64, vehicle courier.Vehicle) time.Duration {
	s := l.Lessons.streets[indexOf(vehicle)]
	if s == nil {
		return l.Straight.Typical(straightMeters, vehicle)
	}
	length := s.typical.at(float32(straightMeters/1000), 0)
	return time.Duration(float64(length*s.paceAt(l.Hour)) * float64(time.Second))
}
