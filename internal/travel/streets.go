package travel

import (
	"math"

	"github.com/courierd/courierd/geo"
)

// Streets are learned as a map that is stretched to fit them. Each place has a mark on each of several
// rulers, and the length of a ride is how far its two ends differ on all of them together. On the plain
// map the rulers point in all directions, and that sum is the straight line. Learning moves the marks: apart
// across a river, and together along a fast road. So a ride costs a few additions, however much is known.

const rulers = 8

// spot is what is known of a place, in kilometers at the usual pace.
type spot struct {
	marks [rulers]float32
	// leave and reach are what it adds to set out from it, and to arrive.
	leave, reach float32
	// slow is the share that it adds to any ride that starts or ends there.
	slow float32
}

// A ride shorter than this has only a part of what setting out and arriving add.
const shortRideKm = 0.3

// streets is what has been learned of one vehicle.
type streets struct {
	chart Chart
	// secondsPerKm is the usual pace, on which the rest improves.
	secondsPerKm float32
	// bearings has each ruler's length for a kilometer east and north.
	bearings [rulers][2]float32
	curve    curve
	// shifts moves each place from where the bearings put it.
	shifts grid
	// hours has a factor for each hour of the city's day.
	hours [24]float32
	// typical gives a ride's length from its straight line alone.
	typical curve
	// checks are the trips against which a road router is corrected.
	checks []Trip
}

// curve lets long rides be quicker for their length than short ones.
type curve struct{ fixed, perRoot, perKm float32 }

func (c curve) at(km, ends float32) float32 {
	length := c.fixed + ends
	if km < shortRideKm {
		length *= km / shortRideKm
	}
	length += c.perRoot*sqrt(km) + c.perKm*km
	// No ride is free, whatever strange corner of the map it is in.
	if length < km/4 {
		return km / 4
	}
	return length
}

func (s *streets) spotOf(p geo.Point) spot {
	place := s.chart.Place(p)
	return s.spotAt(float32(place.east/1000), float32(place.north/1000))
}

func (s *streets) spotAt(east, north float32) (at spot) {
	for i, bearing := range s.bearings {
		at.marks[i] = bearing[0]*east + bearing[1]*north
	}
	s.shifts.addTo(&at, east, north)
	return at
}

// length returns that of a ride, in kilometers at the usual pace.
func (s *streets) length(from, to *spot) float32 {
	return s.curve.at(from.apart(to), from.leave+to.reach) * from.slowness(to)
}

func (a *spot) slowness(b *spot) float32 {
	if factor := 1 + a.slow + b.slow; factor > 0.25 {
		return factor
	}
	return 0.25
}

func (a *spot) apart(b *spot) (km float32) {
	for i := range a.marks {
		km += abs(a.marks[i] - b.marks[i])
	}
	return km
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func (a *spot) add(b *spot, weight float32) {
	for i := range a.marks {
		a.marks[i] += weight * b.marks[i]
	}
	a.leave += weight * b.leave
	a.reach += weight * b.reach
	a.slow += weight * b.slow
}

// grid has a spot at each corner of its square cells, and blends them in between. It adds nothing outside.
type grid struct {
	west, south, cellKm float32
	columns, rows       int
	corners             []spot
}

// corner is one of the four around a place, with its share.
type corner struct {
	index  int
	weight float32
}

func (g *grid) around(east, north float32) (corners [4]corner, inside bool) {
	x, y := (east-g.west)/g.cellKm, (north-g.south)/g.cellKm
	if !(x >= 0 && y >= 0 && x < float32(g.columns-1) && y < float32(g.rows-1)) {
		return corners, false
	}
	column, row := int(x), int(y)
	x, y = x-float32(column), y-float32(row)
	first := row*g.columns + column
	return [4]corner{
		{first, (1 - x) * (1 - y)},
		{first + 1, x * (1 - y)},
		{first + g.columns, (1 - x) * y},
		{first + g.columns + 1, x * y},
	}, true
}

func (g *grid) addTo(at *spot, east, north float32) {
	if corners, inside := g.around(east, north); inside {
		for _, c := range corners {
			at.add(&g.corners[c.index], c.weight)
		}
	}
}
