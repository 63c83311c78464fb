package geo

import (
	"iter"
	"math"

	"github.com/tidwall/rtree"
)

// The tree files each entry up to a centimeter from its point, by an amount of
// its own. Thousands of identical points, such as a fleet parked at a depot,
// would make the tree search them all on every move.
const (
	spreadDegrees = 1e-7
	spreadSteps   = 1 << 10
)

// Index holds one point a key and lists them by distance. The zero value is
// empty and ready. Any number of readers may run at once, but not beside a writer.
type Index[K comparable] struct {
	tree    rtree.RTreeG[*entry[K]]
	entries map[K]*entry[K]
	added   uint32
}

type entry[K comparable] struct {
	key    K
	point  Point
	offset [2]float64
}

// corner is where the tree files the entry.
func (e *entry[K]) corner() [2]float64 {
	return [2]float64{e.point.Lng + e.offset[0], e.point.Lat + e.offset[1]}
}

// Set adds key at p or moves it there. An invalid point changes nothing.
func (x *Index[K]) Set(key K, p Point) error {
	if err := p.Validate(); err != nil {
		return err
	}
	e, known := x.entries[key]
	switch {
	case known && e.point == p:
		return nil
	case known:
		x.tree.Delete(e.corner(), e.corner(), e)
	default:
		if x.entries == nil {
			x.entries = make(map[K]*entry[K])
		}
		x.added++
		const step = spreadDegrees / spreadSteps
		e = &entry[K]{key: key, offset: [2]float64{
			float64(x.added%spreadSteps) * step,
			float64(x.added/spreadSteps%spreadSteps) * step,
		}}
		x.entries[key] = e
	}
	e.point = p
	x.tree.Insert(e.corner(), e.corner(), e)
	return nil
}

// Remove forgets key, if it is there.
func (x *Index[K]) Remove(key K) {
	if e, known := x.entries[key]; known {
		x.tree.Delete(e.corner(), e.corner(), e)
		delete(x.entries, key)
	}
}

// Len returns the number of keys.
func (x *Index[K]) Len() int { return len(x.entries) }

// Nearest yields the keys within radiusMeters of from, each with its Distance,
// nearest first. It does no more work than the caller reads. An invalid point
// has nothing near it.
func (x *Index[K]) Nearest(from Point, radiusMeters float64) iter.Seq2[K, float64] {
	return func(yield func(K, float64) bool) {
		if from.Validate() != nil {
			return
		}
		x.tree.Nearby(
			func(low, high [2]float64, e *entry[K], isEntry bool) float64 {
				if isEntry {
					return Distance(from, e.point)
				}
				return distanceToBox(from, low, high)
			},
			func(_, _ [2]float64, e *entry[K], meters float64) bool {
				return meters <= radiusMeters && yield(e.key, meters)
			},
		)
	}
}

// distanceToBox never exceeds the distance to any point filed in the box: it
// takes the least gap in each axis, at the latitude where meridians are closest.
func distanceToBox(p Point, low, high [2]float64) float64 {
	west, east := low[0]-2*spreadDegrees, high[0]+spreadDegrees
	south, north := low[1]-2*spreadDegrees, high[1]+spreadDegrees
	latGap := max(0, south-p.Lat, p.Lat-north)
	var lngGap float64
	if p.Lng < west || p.Lng > east {
		lngGap = min(math.Abs(math.Remainder(west-p.Lng, 360)), math.Abs(math.Remainder(p.Lng-east, 360)))
	}
	poleward := min(90, max(math.Abs(south), math.Abs(north)))
	across := math.Cos(radians(p.Lat)) * math.Cos(radians(poleward))
	return arcMeters(haversine(latGap) + across*haversine(lngGap))
}
