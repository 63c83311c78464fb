package geo

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tidwall/rtree"
)

// The tree files each entry up to a centimeter from its point, by an amount that
// differs each time. Thousands of identical points, such as a fleet parked at a depot,
// would make the tree search them all on every move.
const (
	spreadDegrees = 1e-7
	spreadSteps   = 1 << 10
)

// An entry stays filed where it was until it is this far from there, in degrees of either kind:
// about 50 m. Most fixes then leave the tree alone, and a search looks that much wider.
const slackDegrees = 4.5e-4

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
	cosLat float64
	// corner is where the tree files the entry.
	corner [2]float64
}

// Set adds key at p or moves it there. An invalid point changes nothing.
func (x *Index[K]) Set(key K, p Point) error {
	if err := p.Validate(); err != nil {
		return err
	}
	e, known := x.entries[key]
	switch {
	case known && math.Abs(p.Lng-e.corner[0]) < slackDegrees && math.Abs(p.Lat-e.corner[1]) < slackDegrees:
		e.point, e.cosLat = p, math.Cos(radians(p.Lat))
		return nil
	case known:
		x.tree.Delete(e.corner, e.corner, e)
	default:
		if x.entries == nil {
			x.entries = make(map[K]*entry[K])
		}
		e = &entry[K]{key: key}
		x.entries[key] = e
	}
	x.added++
	const step = spreadDegrees / spreadSteps
	e.point, e.cosLat = p, math.Cos(radians(p.Lat))
	east := float64(x.added%spreadSteps) * step
	north := float64(x.added/spreadSteps%spreadSteps) * step
	e.corner = [2]float64{p.Lng + east, p.Lat + north}
	x.tree.Insert(e.corner, e.corner, e)
	return nil
}

// Remove forgets key, if it is there.
func (x *Index[K]) Remove(key K) {
	if e, known := x.entries[key]; known {
		x.tree.Delete(e.corner, e.corner, e)
		delete(x.entries, key)
	}
}

// Len returns the number of keys.
func (x *Index[K]) Len() int { return len(x.entries) }

// The first ring of a search reaches this far, and each further one twice as far.
const firstRingMeters = 200

// found is an entry with the haversine of its distance, which rises with the distance and costs far less.
type found[K comparable] struct {
	apart float64
	entry *entry[K]
}

// Nearest yields the keys within radiusMeters of from, each with its Distance,
// nearest first. It looks no further than twice as far as the caller reads. An
// invalid point has nothing near it.
func (x *Index[K]) Nearest(from Point, radiusMeters float64) iter.Seq2[K, float64] {
	return func(yield func(K, float64) bool) {
		if from.Validate() != nil || !(radiusMeters >= 0) {
			return
		}
		// The tree's own search by distance ranks every entry of every node that it opens.
		// Searching ever wider boxes is faster.
		var room [64]found[K]
		ring := room[:0]
		cosLat := math.Cos(radians(from.Lat))
		// Each ring holds the entries whose haversine is above inner, and at most outer.
		inner := -1.0
		left := len(x.entries)
		for reach := float64(firstRingMeters); left > 0; reach *= 2 {
			// A little more than the radius keeps an entry that is exactly on it.
			angle := min(degrees(min(reach, radiusMeters+1)/earthRadiusMeters), 180)
			outer := haversine(angle)
			if angle == 180 {
				outer = math.Inf(1)
			}
			low, high := boxAround(from, angle)
			x.tree.Search(low, high, func(_, _ [2]float64, e *entry[K]) bool {
				apart := haversine(e.point.Lat-from.Lat) + cosLat*e.cosLat*haversine(e.point.Lng-from.Lng)
				if apart > inner && apart <= outer {
					ring = append(ring, found[K]{apart, e})
				}
				return true
			})
			slices.SortFunc(ring, func(a, b found[K]) int { return cmp.Compare(a.apart, b.apart) })
			for _, next := range ring {
				if meters := arcMeters(next.apart); meters > radiusMeters || !yield(next.entry.key, meters) {
					return
				}
			}
			if reach > radiusMeters {
				return
			}
			left -= len(ring)
			ring = ring[:0]
			inner = outer
		}
	}
}

// boxAround holds every entry within an angle of a point. Near a pole or the
// antimeridian it takes in all longitudes.
func boxAround(p Point, angle float64) (low, high [2]float64) {
	angle = angle*(1+1e-9) + spreadDegrees
	low, high = [2]float64{-181, p.Lat - angle}, [2]float64{181, p.Lat + angle}
	if poleward := math.Abs(p.Lat) + angle; poleward < 90 {
		if across := angle / math.Cos(radians(poleward)); math.Abs(p.Lng)+across < 180 {
			low[0], high[0] = p.Lng-across, p.Lng+across
		}
	}
	low = [2]float64{low[0] - slackDegrees, low[1] - slackDegrees}
	high = [2]float64{high[0] + slackDegrees, high[1] + slackDegrees}
	return low, high
}
