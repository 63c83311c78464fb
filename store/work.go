package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// Work is a courier with what they hold and are offered.
type Work struct {
	Courier courier.Courier
	// Route is the courier's, less any job that has ended since they were read.
	Route courier.Route
	// Offers holds those that can be accepted, oldest first.
	Offers []order.Offer
	// Orders holds the order of every offer and of every stop on the route, by ID.
	// The caller must not change them.
	Orders map[string]*order.Order
}

// KnownWork is Work from memory where it can be, so it may lack what another node has
// changed, until Forget.
func (s *Shard) KnownWork(ctx context.Context, courierID string) (Work, error) {
	if c, drafts, known := s.store.cache.Work(s.cityID, courierID); known {
		return workOf(c, drafts, s.Now()), nil
	}
	return s.Work(ctx, courierID)
}

func workOf(c courier.Courier, drafts []*order.Draft, now time.Time) Work {
	work := Work{Courier: c, Route: c.Route, Orders: make(map[string]*order.Order, len(drafts))}
	openParts := make(map[string]int)
	for _, d := range drafts {
		if work.Orders[d.ID] != nil {
			continue
		}
		work.Orders[d.ID] = &d.Order
		for _, offer := range d.Offers {
			open := offer.State == order.Open && offer.ExpireTime.After(now)
			if open && offer.CourierID == c.ID && c.Availability == courier.Online {
				work.Offers = append(work.Offers, offer)
				openParts[offer.ID]++
			}
		}
	}
	// A bundle is accepted whole, so one that has lost an order cannot be.
	work.Offers = slices.DeleteFunc(work.Offers, func(o order.Offer) bool { return openParts[o.ID] < o.Size })
	slices.SortFunc(work.Offers, func(a, b order.Offer) int {
		return cmp.Or(a.CreateTime.Compare(b.CreateTime), cmp.Compare(a.ID, b.ID), cmp.Compare(a.OrderID, b.OrderID))
	})
	for _, id := range c.Route.OrderIDs() {
		if o := work.Orders[id]; o == nil || !o.State.Held() || o.CourierID != c.ID {
			work.Route = work.Route.WithoutJob(id)
		}
	}
	return work
}

// OfferedSince returns the couriers who have been made an offer since the given time.
func (s *Shard) OfferedSince(ctx context.Context, since time.Time) ([]string, error) {
	return s.reader.Offer.Query().
		Where(offers.CreatedAtGTE(since), throughIndex(offers.Table, "offers_created")).
		Unique(true).
		Select(offers.FieldCourierID).
		Strings(ctx)
}
