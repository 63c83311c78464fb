package cache

import (
	"reflect"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/dialect"
)

// LearnOrders takes in what a read that began at the given time found.
func (c *Cache) LearnOrders(drafts []*order.Draft, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range drafts {
		known := c.orderEntry(d.City, d.ID)
		switch {
		case !c.isNewest(d, known, began):
		case !d.State.Final():
			c.orders.Add(d.ID, orderEntry{draft: d.Clone(), asOf: began, touched: time.Now()})
		case known.draft != nil:
			c.orders.Add(d.ID, orderEntry{touched: time.Now()})
		}
	}
}

// isNewest reports whether nothing later is known of an order than what a read or a commit found.
// One that began after the last news wins even with a lower version, as after a restore.
func (c *Cache) isNewest(found *order.Draft, known orderEntry, began time.Time) bool {
	if !began.After(c.city(found.City).cleared) {
		return false
	}
	return began.After(known.touched) || known.draft != nil && known.draft.Version <= found.Version
}

// LearnCourier takes in a courier and the orders offered to them, from a read that began at the given time.
func (c *Cache) LearnCourier(record courier.Courier, offered []string, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	home := c.city(record.City)
	known := home.couriers[record.ID]
	if began.After(home.cleared) && (known == nil || began.After(known.touched)) {
		home.couriers[record.ID] = &courierEntry{record: record, offered: offered, complete: true, touched: time.Now()}
	}
}

// LearnCommit takes in what a transaction that began at the given time has stored.
func (c *Cache) LearnCommit(cityID string, records []courier.Courier, drafts []*order.Draft, began time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	home := c.city(cityID)
	for _, record := range records {
		known := home.touch(record.ID)
		if record.Version > known.record.Version {
			known.record = record
		}
	}
	for _, d := range drafts {
		if d.BaseVersion() == 0 {
			c.requests.Add(requestOf(cityID, d.Request), struct{}{})
		}
		home.learnOffers(d)
		c.learnDraft(d, began)
	}
}

func (e *cityEntry) touch(courierID string) *courierEntry {
	if e.couriers[courierID] == nil {
		e.couriers[courierID] = &courierEntry{}
	}
	e.couriers[courierID].touched = time.Now()
	return e.couriers[courierID]
}

// learnOffers relies on a courier's newest offer coming last.
func (e *cityEntry) learnOffers(d *order.Draft) {
	for _, offer := range d.Offers {
		changed := max(offer.OpenVersion, offer.CloseVersion) > d.BaseVersion()
		if !changed {
			continue
		}
		known := e.touch(offer.CourierID)
		known.offered = slices.DeleteFunc(known.offered, func(id string) bool { return id == d.ID })
		if offer.State == order.Open {
			known.offered = append(known.offered, d.ID)
		}
	}
}

func (c *Cache) learnDraft(d *order.Draft, began time.Time) {
	before := c.orderEntry(d.City, d.ID)
	after := orderEntry{asOf: began, touched: time.Now()}
	// Another node's later change may have been heard of already.
	if c.isNewest(d, before, began) && hasAllOffers(d, before.draft) && !d.State.Final() {
		after.draft = AsStored(d)
	}
	c.orders.Add(d.ID, after)
}

// hasAllOffers reports whether a changed draft holds every offer that a fresh read would.
// One that was read with no need of its offers lacks those of the past.
func hasAllOffers(d, before *order.Draft) bool {
	if !d.CanHaveOpenOffers() || d.BaseVersion() == 0 {
		return true
	}
	if before == nil || before.Version != d.BaseVersion() {
		return false
	}
	return before.CanHaveOpenOffers() || before.Attempt < d.Attempt
}

// AsStored returns a draft as a read would, once it is saved.
func AsStored(d *order.Draft) *order.Draft {
	stored := &order.Draft{Order: d.Order}
	stored.Tip.Currency = d.Price.Currency
	stored.CourierPay.Currency = d.Price.Currency
	fields := reflect.ValueOf(&stored.Order).Elem()
	for _, i := range timeFields {
		t, _ := reflect.TypeAssert[*time.Time](fields.Field(i).Addr())
		*t = dialect.Storable(*t)
	}
	if !d.CanHaveOpenOffers() {
		return stored
	}
	for _, offer := range d.Offers {
		if offer.Attempt == d.Attempt {
			offer.ExpireTime = dialect.Storable(offer.ExpireTime)
			stored.Offers = append(stored.Offers, offer)
		}
	}
	return stored
}

// timeFields holds the places of an order's times among its fields, so that a new one needs no line here.
var timeFields = func() (places []int) {
	for field := range reflect.TypeFor[order.Order]().Fields() {
		if field.Type == reflect.TypeFor[time.Time]() {
			places = append(places, field.Index[0])
		}
	}
	return places
}()
