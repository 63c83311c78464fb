package geo

import "math"

// System is a way of giving a place in degrees. Maps of mainland China must use
// GCJ-02, which shifts places by some hundreds of meters, or BD-09, which shifts
// them again.
type System int

// The systems.
const (
	WGS84 System = iota
	GCJ02
	BD09
)

// In returns the degrees that system s gives for the WGS-84 point p. Outside a box
// around China, every system gives p itself.
func (p Point) In(s System) Point {
	if s == WGS84 || !nearChina(p) {
		return p
	}
	return shift(p, s)
}

// From returns the WGS-84 point for which system s gives the degrees in p.
func (p Point) From(s System) Point {
	if s == WGS84 || !nearChina(p) {
		return p
	}
	// The shift has no inverse formula, but changes so slowly from place to place
	// that correcting a guess by its error converges in a few steps.
	guess := p
	for range 6 {
		shifted := shift(guess, s)
		guess = Point{Lat: guess.Lat + p.Lat - shifted.Lat, Lng: guess.Lng + p.Lng - shifted.Lng}
	}
	return guess
}

func nearChina(p Point) bool {
	return p.Lat >= 0.8293 && p.Lat <= 55.8271 && p.Lng >= 72.004 && p.Lng <= 137.8347
}

func shift(p Point, s System) Point {
	p = toGCJ02(p)
	if s == BD09 {
		return toBD09(p)
	}
	return p
}

// wave is amplitude × sin(π × degrees / halfPeriod).
type wave struct{ amplitude, halfPeriod float64 }

var (
	ripples    = []wave{{20, 1.0 / 6}, {20, 1.0 / 2}}
	northWaves = []wave{{20, 1}, {40, 3}, {160, 12}, {320, 30}}
	eastWaves  = []wave{{20, 1}, {40, 3}, {150, 12}, {300, 30}}
)

func sum(waves []wave, degrees float64) (meters float64) {
	for _, w := range waves {
		meters += w.amplitude * math.Sin(math.Pi*degrees/w.halfPeriod)
	}
	return meters * 2 / 3
}

// toGCJ02 finds a shift in meters from the distance to (35° N, 105° E), and turns it
// into degrees on the Krasovsky ellipsoid.
func toGCJ02(p Point) Point {
	const semiMajorMeters, eccentricitySquared = 6378245, 0.00669342162296594323
	x, y := p.Lng-105, p.Lat-35
	shared, root := 0.1*x*y+sum(ripples, x), math.Sqrt(math.Abs(x))
	north := -100 + 2*x + 3*y + 0.2*y*y + 0.2*root + shared + sum(northWaves, y)
	east := 300 + x + 2*y + 0.1*x*x + 0.1*root + shared + sum(eastWaves, x)
	sin, cos := math.Sincos(radians(p.Lat))
	flattening := 1 - eccentricitySquared*sin*sin
	meridianRadius := semiMajorMeters * (1 - eccentricitySquared) / math.Pow(flattening, 1.5)
	parallelRadius := semiMajorMeters / math.Sqrt(flattening) * cos
	return Point{Lat: p.Lat + degrees(north/meridianRadius), Lng: p.Lng + degrees(east/parallelRadius)}
}

// toBD09 wobbles a GCJ-02 point's polar coordinates, and then moves it.
func toBD09(p Point) Point {
	radius := math.Hypot(p.Lng, p.Lat) + 0.00002*math.Sin(radians(3000*p.Lat))
	sin, cos := math.Sincos(math.Atan2(p.Lat, p.Lng) + 0.000003*math.Cos(radians(3000*p.Lng)))
	return Point{Lat: radius*sin + 0.006, Lng: radius*cos + 0.0065}
}
