// Package geo measures on the Earth's surface and finds what is near a point.
// It treats the Earth as a sphere, which is within 0.6% of the truth.
package geo

import (
	"errors"
	"fmt"
	"math"
)

const earthRadiusMeters = 6371008.8

// Point is a place in WGS-84 degrees.
type Point struct {
	Lat float64 `json:"lat"`
	Lng float64 `json:"lng"`
}

// Validate reports why p is not a place on Earth, or nil if it is one.
func (p Point) Validate() error {
	switch {
	case math.IsNaN(p.Lat) || math.IsNaN(p.Lng):
		return errors.New("lat and lng must be numbers, not NaN")
	case math.Abs(p.Lat) > 90:
		return fmt.Errorf("lat %v is outside -90 to 90", p.Lat)
	case math.Abs(p.Lng) > 180:
		return fmt.Errorf("lng %v is outside -180 to 180", p.Lng)
	}
	return nil
}

// Distance returns the great-circle distance from a to b in meters.
func Distance(a, b Point) float64 {
	across := math.Cos(radians(a.Lat)) * math.Cos(radians(b.Lat))
	return arcMeters(haversine(b.Lat-a.Lat) + across*haversine(b.Lng-a.Lng))
}

// Bearing returns the direction in which to leave from to reach to, in degrees
// clockwise from north, from 0 up to 360.
func Bearing(from, to Point) float64 {
	sinFrom, cosFrom := math.Sincos(radians(from.Lat))
	sinTo, cosTo := math.Sincos(radians(to.Lat))
	sinLng, cosLng := math.Sincos(radians(to.Lng - from.Lng))
	angle := math.Atan2(sinLng*cosTo, cosFrom*sinTo-sinFrom*cosTo*cosLng)
	return math.Mod(degrees(angle)+360, 360)
}

// Destination returns where a trip of the given length ends that leaves from
// on the given bearing and follows a great circle.
func Destination(from Point, bearingDegrees, meters float64) Point {
	sinFrom, cosFrom := math.Sincos(radians(from.Lat))
	sinArc, cosArc := math.Sincos(meters / earthRadiusMeters)
	sinBearing, cosBearing := math.Sincos(radians(bearingDegrees))
	sinTo := max(-1, min(1, sinFrom*cosArc+cosFrom*sinArc*cosBearing))
	east := math.Atan2(sinBearing*sinArc*cosFrom, cosArc-sinFrom*sinTo)
	return Point{Lat: degrees(math.Asin(sinTo)), Lng: math.Remainder(from.Lng+degrees(east), 360)}
}

func haversine(degrees float64) float64 {
	half := degrees * (math.Pi / 360)
	square := half * half
	// Within a city, three terms of the series are exact to the last digit.
	if square < 1e-5 {
		return square * (1 - square*(1.0/3-square*(2.0/45)))
	}
	sine := math.Sin(half)
	return sine * sine
}

func arcMeters(haversine float64) float64 {
	return 2 * earthRadiusMeters * math.Asin(math.Sqrt(max(0, min(1, haversine))))
}

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }

func degrees(radians float64) float64 { return radians * 180 / math.Pi }
