package store

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

// An order takes about 3 KB. One that does not fit costs a read.
const ordersCached = 20_000

// cache holds unfinished orders and couriers as this node last wrote or read them. No guarantee
// rests on it: what is decided on an outdated copy loses its race, and is decided again.
// Its times are the host's, for their monotonic clock.
type cache struct {
	mu       sync.Mutex
	orders   *simplelru.LRU[string, cachedOrder]
	couriers map[courierKey]*cachedCourier
	cleared  time.Time
}

type cachedOrder struct {
	// draft is nil once forgotten, and is never edited.
	draft *order.Draft
	// It was the latest at asOf. A read that began before touched may be older.
	asOf, touched time.Time
}

type courierKey struct{ city, id string }

type cachedCourier struct {
	record courier.Courier
	// offered holds the orders of which they have an open offer.
	offered []string
	// whole is true if both were read, and every change since has been this node's.
	whole   bool
	touched time.Time
}

func newCache() *cache {
	orders, _ := simplelru.NewLRU[string, cachedOrder](ordersCached, nil) // It refuses only a size below 1.
	return &cache{orders: orders, couriers: make(map[courierKey]*cachedCourier)}
}

// Forget makes the next reads go to the database for what another node has changed.
func (s *Store) Forget(change Change) {
	c := s.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range change.OrderIDs {
		c.orders.Add(id, cachedOrder{touched: time.Now()})
	}
	for _, id := range slices.Concat(change.CourierIDs, lists.Map(change.Couriers, func(c courier.Courier) string { return c.ID })) {
		c.couriers[courierKey{change.CityID, id}] = &cachedCourier{touched: time.Now()}
	}
}

// ForgetAll is for when a change may have gone unheard.
func (s *Store) ForgetAll() {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	s.cache.orders.Purge()
	clear(s.cache.couriers)
	s.cache.cleared = time.Now()
}

// order returns a city's order and when it was last known to be the latest, or nil.
func (c *cache) order(city, id string) (*order.Draft, time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, _ := c.orders.Get(id); known.draft != nil && known.draft.City == city {
		return known.draft, known.asOf
	}
	return nil, time.Time{}
}

// work returns a courier with the orders that they hold or are offered, if all is known.
func (c *cache) work(city, courierID string) (record courier.Courier, drafts []*order.Draft, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	held := c.couriers[courierKey{city, courierID}]
	if held == nil || !held.whole {
		return record, nil, false
	}
	for _, id := range append(held.record.Route.OrderIDs(), held.offered...) {
		cached, _ := c.orders.Get(id)
		if drafts = append(drafts, cached.draft); cached.draft == nil {
			return record, nil, false
		}
	}
	return held.record, drafts, true
}

// outdates reports whether a proposal is sure to lose its race.
func (c *cache) outdates(p *proposal) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(p.drafts, func(d *order.Draft) bool {
		known, _ := c.orders.Peek(d.ID)
		return known.draft != nil && known.draft.Version > d.BaseVersion()
	})
}

// learnOrders takes in what a read that began at the given time found. A read that began after
// the last news wins even with a lower version, as after a restore.
func (c *cache) learnOrders(drafts []*order.Draft, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range drafts {
		known, _ := c.orders.Peek(d.ID)
		newest := began.After(known.touched) || known.draft != nil && known.draft.Version <= d.Version
		switch {
		case !newest || !began.After(c.cleared):
		case !d.State.Final():
			c.orders.Add(d.ID, cachedOrder{d.Clone(), began, time.Now()})
		case known.draft != nil:
			c.orders.Add(d.ID, cachedOrder{touched: time.Now()})
		}
	}
}

func (c *cache) learnCourier(record courier.Courier, offered []string, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := courierKey{record.City, record.ID}
	if known := c.couriers[key]; began.After(c.cleared) && (known == nil || began.After(known.touched)) {
		c.couriers[key] = &cachedCourier{record: record, offered: offered, whole: true, touched: time.Now()}
	}
}

// learnCommit takes in a proposal whose transaction began at the given time.
func (c *cache) learnCommit(p *proposal, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	touch := func(id string) *cachedCourier {
		key := courierKey{p.city, id}
		if c.couriers[key] == nil {
			c.couriers[key] = &cachedCourier{}
		}
		c.couriers[key].touched = time.Now()
		return c.couriers[key]
	}
	for id, record := range p.couriers {
		if known := touch(id); record.Version > known.record.Version {
			known.record = *record
		}
	}
	for _, d := range p.drafts {
		// A courier's newest offer comes last.
		for _, offer := range d.Offers {
			if max(offer.OpenVersion, offer.CloseVersion) > d.BaseVersion() {
				known := touch(offer.CourierID)
				if known.offered = slices.DeleteFunc(known.offered, func(id string) bool { return id == d.ID }); offer.State == order.Open {
					known.offered = append(known.offered, d.ID)
				}
			}
		}
		c.learnDraft(d, began)
	}
}

func (c *cache) learnDraft(d *order.Draft, began time.Time) {
	before, _ := c.orders.Peek(d.ID)
	// Another node's later change may have been heard of already.
	undisturbed := began.After(c.cleared) && (began.After(before.touched) || before.draft != nil && before.draft.Version <= d.Version)
	// A draft that was read with no need of its offers lacks those of the past.
	hasOffers := !d.CanHaveOpenOffers() || d.BaseVersion() == 0 ||
		before.draft != nil && before.draft.Version == d.BaseVersion() && (before.draft.CanHaveOpenOffers() || before.draft.Attempt < d.Attempt)
	after := cachedOrder{asOf: began, touched: time.Now()}
	if undisturbed && hasOffers && !d.State.Final() {
		after.draft = asStored(d)
	}
	c.orders.Add(d.ID, after)
}
