// Package cache holds unfinished orders and couriers as this node last wrote or read them. No
// guarantee rests on it: what is decided on an outdated copy loses its race, and is decided again.
// Its times are the host's, for their monotonic clock.
package cache

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
)

// An order takes about 3 KB. One that does not fit costs a read.
const maxOrders = 20_000

// Cache is one node's. Its cities share the room for orders. It is safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	orders *simplelru.LRU[string, orderEntry]
	cities map[string]*cityEntry
	// requests holds those that have lately placed an order.
	requests *simplelru.LRU[request, struct{}]
}

type request struct{ cityID, caller, key string }

func requestOf(cityID string, r order.Request) request { return request{cityID, r.Caller, r.Key} }

type orderEntry struct {
	// draft is nil once forgotten, and is never edited.
	draft *order.Draft
	// asOf is when the draft was last known to be the latest.
	asOf time.Time
	// touched is when the entry last changed. A read that began before then may be older.
	touched time.Time
}

type cityEntry struct {
	couriers map[string]*courierEntry
	// cleared is when the city was last forgotten. Nothing from before then counts.
	cleared time.Time
}

type courierEntry struct {
	record courier.Courier
	// offered holds the orders of which they have an open offer.
	offered []string
	// complete is true if both were read, and every change since has been this node's.
	complete bool
	touched  time.Time
}

// New returns an empty cache.
func New() *Cache {
	// They refuse only a size below 1.
	recent, _ := simplelru.NewLRU[string, orderEntry](maxOrders, nil)
	requests, _ := simplelru.NewLRU[request, struct{}](maxOrders, nil)
	return &Cache{orders: recent, cities: make(map[string]*cityEntry), requests: requests}
}

// HasPlaced reports whether this node has lately placed an order under a request's key.
func (c *Cache) HasPlaced(cityID string, r order.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.requests.Contains(requestOf(cityID, r))
}

// Order returns a city's order and when it was last known to be the latest, or nil.
// The caller must not change it.
func (c *Cache) Order(cityID, id string) (*order.Draft, time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.orderEntry(cityID, id)
	return entry.draft, entry.asOf
}

// Work returns a courier with the orders that they hold or are offered, if all of it is known.
func (c *Cache) Work(cityID, courierID string) (record courier.Courier, drafts []*order.Draft, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cities[cityID] == nil {
		return record, nil, false
	}
	entry := c.cities[cityID].couriers[courierID]
	if entry == nil || !entry.complete {
		return record, nil, false
	}
	for _, id := range append(entry.record.Route.OrderIDs(), entry.offered...) {
		d := c.orderEntry(cityID, id).draft
		if d == nil {
			return record, nil, false
		}
		drafts = append(drafts, d)
	}
	return entry.record, drafts, true
}

// Outdates reports whether any of the drafts was read at a version that has since been passed.
func (c *Cache) Outdates(drafts []*order.Draft) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(drafts, func(d *order.Draft) bool {
		known := c.orderEntry(d.City, d.ID).draft
		return known != nil && known.Version > d.BaseVersion()
	})
}

// Forget makes the next reads of some orders and couriers go to the database.
func (c *Cache) Forget(cityID string, orderIDs, courierIDs []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range orderIDs {
		c.orders.Add(id, orderEntry{touched: time.Now()})
	}
	for _, id := range courierIDs {
		c.city(cityID).couriers[id] = &courierEntry{touched: time.Now()}
	}
}

// ForgetCity forgets all of one city, and nothing of any other.
func (c *Cache) ForgetCity(cityID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cities[cityID] = &cityEntry{couriers: make(map[string]*courierEntry), cleared: time.Now()}
}

func (c *Cache) city(id string) *cityEntry {
	if c.cities[id] == nil {
		c.cities[id] = &cityEntry{couriers: make(map[string]*courierEntry)}
	}
	return c.cities[id]
}

// orderEntry leaves out a draft that is another city's, or is from before its city was forgotten.
func (c *Cache) orderEntry(cityID, id string) orderEntry {
	entry, _ := c.orders.Get(id)
	if entry.draft == nil {
		return entry
	}
	if entry.draft.City != cityID || !entry.touched.After(c.city(cityID).cleared) {
		return orderEntry{touched: entry.touched}
	}
	return entry
}
