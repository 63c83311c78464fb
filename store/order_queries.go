package store

import (
	"context"
	"math"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// Order returns one order.
func (s *Store) Order(ctx context.Context, city, id string) (order.Order, error) {
	row, err := s.reader.Order.Query().Where(orders.ID(id), orders.City(city)).Only(ctx)
	if ent.IsNotFound(err) {
		return order.Order{}, order.NotFound(id)
	}
	if err != nil {
		return order.Order{}, err
	}
	return orderOf(row), nil
}

// With the time that an answer takes to arrive, it is under half a second.
const orderRecentFor = 400 * time.Millisecond

// RecentOrder is Order from memory, if the copy there is recent and at least at the given
// version. It is never behind a change that this node has acknowledged.
func (s *Store) RecentOrder(ctx context.Context, city, id string, minVersion int64) (order.Order, error) {
	if d, asOf := s.cache.order(city, id); d != nil && d.Version >= minVersion && time.Since(asOf) < orderRecentFor {
		return d.Order, nil
	}
	d, err := s.readDraft(ctx, city, id)
	if err != nil {
		return order.Order{}, err
	}
	return d.Order, nil
}

// EventFilter picks some of an order's events.
type EventFilter struct {
	// The versions are above After, and no higher than Through.
	After, Through   int64
	StateChangesOnly bool
	Limit            int
}

// Events lists an order's events, oldest first.
func (s *Store) Events(ctx context.Context, city, orderID string, filter EventFilter) ([]order.Event, error) {
	query := s.reader.OrderEvent.Query().
		Where(events.City(city), events.OrderID(orderID), events.VersionGT(filter.After), events.VersionLTE(filter.Through))
	if filter.StateChangesOnly {
		query.Where(events.Kind(order.StateChanged))
	}
	rows, err := query.Order(events.ByVersion()).Limit(filter.Limit).All(ctx)
	return lists.Map(rows, eventOf), err
}

// History is an order with all that has happened to it.
type History struct {
	Draft  *order.Draft
	Offers []order.Offer
	Events []order.Event
}

// History reads an order's history.
func (s *Store) History(ctx context.Context, city, id string) (h History, err error) {
	if h.Draft, err = s.readDraft(ctx, city, id); err != nil {
		return h, err
	}
	rows, err := s.reader.Offer.Query().Where(offers.City(city), offers.OrderID(id), offers.OpenVersionLTE(h.Draft.Version)).All(ctx)
	if err != nil {
		return h, err
	}
	h.Offers = oldestFirst(rows)
	h.Events, err = s.Events(ctx, city, id, EventFilter{Through: h.Draft.Version, Limit: math.MaxInt32})
	return h, err
}
