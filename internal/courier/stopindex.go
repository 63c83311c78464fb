package courier

import (
	"iter"

	"github.com/courierd/courierd/geo"
)

// StopIndex finds couriers by where their routes will take them: to each pickup, and to
// the last stop. K stands for a courier. The zero value is empty and ready.
type StopIndex[K comparable] struct {
	index  geo.Index[indexedStop[K]]
	counts map[K]int
}

type indexedStop[K comparable] struct {
	courier K
	nth     int
}

// Set replaces a courier's stops.
func (x *StopIndex[K]) Set(courier K, route Route) {
	count := 0
	for i, stop := range route {
		if stop.Kind != Pickup && i < len(route)-1 {
			continue
		}
		if err := x.index.Set(indexedStop[K]{courier, count}, stop.Point); err == nil {
			count++
		}
	}
	for nth := count; nth < x.counts[courier]; nth++ {
		x.index.Remove(indexedStop[K]{courier, nth})
	}
	if x.counts == nil {
		x.counts = make(map[K]int)
	}
	x.counts[courier] = count
	if count == 0 {
		delete(x.counts, courier)
	}
}

// Nearest yields a courier for each of their stops within the radius, nearest first.
func (x *StopIndex[K]) Nearest(center geo.Point, radiusMeters float64) iter.Seq2[K, float64] {
	return func(yield func(K, float64) bool) {
		for stop, meters := range x.index.Nearest(center, radiusMeters) {
			if !yield(stop.courier, meters) {
				return
			}
		}
	}
}
