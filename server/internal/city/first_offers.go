package city

import (
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
)

// OfferAtOnce is a store.FirstOffers. It does nothing unless the city's loop runs well on this node.
// With a road router it leaves the order to the loop, which waits for the router.
func (rs *Runtimes) OfferAtOnce(in city.City, d *order.Draft) {
	r := rs.Find(in.ID)
	if r == nil || rs.Roads != nil {
		return
	}
	m := r.current.Load()
	if m == nil || !m.dispatching.Load() {
		return
	}
	snapshot := m.couriers.Snapshot(d.CreateTime)
	// The commit checks that these rules still stand.
	snapshot.Rules = in.Rules
	snapshot.OfferAtOnce(d)
}
