package store

import (
	"context"
	"math"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
	"github.com/courierd/courierd/store/internal/ent/predicate"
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

// OrderFilter narrows a list of orders. Its zero value passes all.
type OrderFilter struct {
	States         []order.State
	MerchantID     string
	CustomerID     string
	CourierID      string
	Reference      string
	Number         string
	NeedsAttention bool
	// The order was placed at or after Start, and before End.
	Start, End time.Time
}

// Orders lists orders, newest first. The page's key is an order's ID.
func (s *Store) Orders(ctx context.Context, city string, filter OrderFilter, page Page) ([]order.Order, error) {
	query := s.reader.Order.Query().Where(orders.City(city))
	for _, condition := range []struct {
		given bool
		holds predicate.Order
	}{
		{page.After != "", orders.IDLT(page.After)},
		{len(filter.States) > 0, orders.StateIn(filter.States...)},
		{filter.MerchantID != "", orders.MerchantID(filter.MerchantID)},
		{filter.CustomerID != "", orders.CustomerID(filter.CustomerID)},
		{filter.CourierID != "", orders.CourierID(filter.CourierID)},
		{filter.Reference != "", orders.Reference(filter.Reference)},
		{filter.Number != "", orders.Number(order.CanonicalNumber(filter.Number))},
		{filter.NeedsAttention, orders.AttentionGT("")},
		{!filter.Start.IsZero(), orders.CreatedAtGTE(Storable(filter.Start))},
		{!filter.End.IsZero(), orders.CreatedAtLT(Storable(filter.End))},
	} {
		if condition.given {
			query.Where(condition.holds)
		}
	}
	rows, err := query.Order(ent.Desc(orders.FieldID)).Limit(page.Size).All(ctx)
	return mapAll(rows, orderOf), err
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
	return mapAll(rows, eventOf), err
}

// History is an order with all that has happened to it.
type History struct {
	Draft  *order.Draft
	Offers []order.Offer
	Events []order.Event
}

// History reads an order's history.
func (s *Store) History(ctx context.Context, city, id string) (h History, err error) {
	if h.Draft, err = readDraft(ctx, s.reader, city, id); err != nil {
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
