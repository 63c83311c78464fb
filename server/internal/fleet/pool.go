package fleet

import (
	"slices"
	"time"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
)

// pool is a copy of the orders that can be grabbed, as the city's loop last saw them.
type pool struct {
	orders []*order.Order
	// pushed holds what each courier is shown, by courier.
	pushed map[string][]dispatch.Listing
}

// SetPool replaces the pool, and wakes the couriers for whom it has changed. The
// orders must not change afterwards.
func (c *City) SetPool(orders []*order.Order, now time.Time) {
	pushed := c.Snapshot(now).Push(orders)
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.pool.pushed
	c.pool = pool{orders: orders, pushed: pushed}
	for id, listings := range pushed {
		if !sameListings(listings, before[id]) {
			c.members[id].signal()
		}
	}
	for id := range before {
		if pushed[id] == nil {
			c.members[id].signal()
		}
	}
}

// sameListings leaves distances out, or every moving courier would be woken every time.
func sameListings(a, b []dispatch.Listing) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(x dispatch.Listing) bool {
		return !slices.ContainsFunc(b, func(y dispatch.Listing) bool { return x.Order.SameListing(y.Order) })
	})
}

// Pushed returns the listings pushed to a courier, nearest first.
func (c *City) Pushed(courierID string) []dispatch.Listing {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.pool.pushed[courierID]
}

// Browse returns the listings that a courier could grab, nearest first.
func (c *City) Browse(courierID string, limit int, now time.Time) []dispatch.Listing {
	who, known := c.Courier(courierID)
	if !known {
		return nil
	}
	c.mu.RLock()
	orders := c.pool.orders
	c.mu.RUnlock()
	return c.Snapshot(now).Browse(orders, who, limit)
}
