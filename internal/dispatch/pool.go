package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/order"
)

// A phone's screen, and its data plan, hold only so much.
const listingsPushed = 20

// Listing is an order in the pool, as one courier sees it.
type Listing struct {
	Order  *order.Order
	Meters int
}

// Push returns, by courier, the orders in the pool to which they are among the
// nearest who could grab, nearest first.
func (s Snapshot) Push(pool []*order.Order) map[string][]Listing {
	pushed := make(map[string][]Listing)
	for _, o := range pool {
		rules := s.Rules(o.Pickup.Point, s.Now)
		left := rules.PoolFanout
		for c, meters := range s.Fleet.Within(o.Pickup.Point, float64(o.PoolRadiusMeters)) {
			if o.WhyIneligible(c.Courier, c.Fix, &rules, s.Now) != "" {
				continue
			}
			pushed[c.ID] = append(pushed[c.ID], Listing{o, int(math.Round(meters))})
			left--
			if left == 0 {
				break
			}
		}
	}
	for id, listings := range pushed {
		pushed[id] = nearest(listings, listingsPushed)
	}
	return pushed
}

// Browse returns the orders in the pool that a courier could grab, nearest first.
func (s Snapshot) Browse(pool []*order.Order, c Courier, limit int) []Listing {
	var listings []Listing
	for _, o := range pool {
		meters := geo.Distance(c.Fix.Point, o.Pickup.Point)
		if meters > float64(o.PoolRadiusMeters) {
			continue
		}
		rules := s.Rules(o.Pickup.Point, s.Now)
		if o.WhyIneligible(c.Courier, c.Fix, &rules, s.Now) == "" {
			listings = append(listings, Listing{o, int(math.Round(meters))})
		}
	}
	return nearest(listings, limit)
}

// nearest keeps the nearest listings. Of two orders from one place, the older comes first.
func nearest(listings []Listing, limit int) []Listing {
	slices.SortFunc(listings, func(a, b Listing) int {
		return cmp.Or(cmp.Compare(a.Meters, b.Meters), cmp.Compare(a.Order.ID, b.Order.ID))
	})
	return listings[:min(limit, len(listings))]
}
