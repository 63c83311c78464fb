package store

import (
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// Work is a courier with what they hold and are offered.
type Work struct {
	Courier courier.Courier
	// Route is the courier's, less any job that has ended since they were read.
	Route courier.Route
	// Offers holds those that can be accepted, oldest first.
	Offers []order.Offer
	// Orders holds the order of every offer and of every stop on the route, by ID.
	Orders map[string]order.Order
}

// Work reads a courier's work. A change that commits meanwhile may show only in
// part, but never as an offer or job that its order contradicts.
func (s *Store) Work(ctx context.Context, city, courierID string) (Work, error) {
	c, err := s.Courier(ctx, city, courierID)
	if err != nil {
		return Work{}, err
	}
	work := Work{Courier: c, Route: c.Route, Orders: make(map[string]order.Order)}
	ids := c.Route.OrderIDs()
	if c.Availability == courier.Online {
		rows, err := s.reader.Offer.Query().Where(
			offers.City(city), offers.CourierID(courierID), offers.State(order.Open), offers.ExpiresAtGT(s.Now()),
		).All(ctx)
		if err != nil {
			return Work{}, err
		}
		work.Offers = oldestFirst(rows)
		ids = append(ids, mapAll(work.Offers, func(o order.Offer) string { return o.OrderID })...)
	}
	for batch := range slices.Chunk(ids, batchSize) {
		rows, err := s.reader.Order.Query().Where(orders.IDIn(batch...)).All(ctx)
		if err != nil {
			return Work{}, err
		}
		for _, row := range rows {
			work.Orders[row.ID] = orderOf(row)
		}
	}
	work.Offers = slices.DeleteFunc(work.Offers, func(o order.Offer) bool {
		if o.Transfer {
			return work.Orders[o.OrderID].TransferTo != courierID
		}
		return work.Orders[o.OrderID].State != order.PendingAssign
	})
	// A bundle is accepted whole, so one that has lost an order cannot be.
	parts := make(map[string]int)
	for _, offer := range work.Offers {
		parts[offer.ID]++
	}
	work.Offers = slices.DeleteFunc(work.Offers, func(o order.Offer) bool { return parts[o.ID] < o.Size })
	for _, id := range c.Route.OrderIDs() {
		if o := work.Orders[id]; !o.State.Held() || o.CourierID != courierID {
			work.Route = work.Route.WithoutJob(id)
		}
	}
	return work, nil
}

// OfferedSince returns the couriers who have been made an offer since the given time.
func (s *Store) OfferedSince(ctx context.Context, city string, since time.Time) ([]string, error) {
	return s.reader.Offer.Query().Where(offers.City(city), offers.CreatedAtGTE(since)).Unique(true).Select(offers.FieldCourierID).Strings(ctx)
}
