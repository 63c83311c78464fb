package store

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// With the time that an answer takes to arrive, it is under half a second.
const orderRecentFor = 400 * time.Millisecond

// Order returns one order.
func (s *Shard) Order(ctx context.Context, id string) (order.Order, error) {
	row, err := s.reader.Order.Get(ctx, id)
	if ent.IsNotFound(err) {
		return order.Order{}, order.NotFound(id)
	}
	if err != nil {
		return order.Order{}, err
	}
	return orderOf(row), nil
}

// RecentOrder is Order from memory, if the copy there is recent and at least at the given
// version. It is never behind a change that this node has acknowledged.
func (s *Shard) RecentOrder(ctx context.Context, id string, minVersion int64) (order.Order, error) {
	known, asOf := s.store.cache.Order(s.cityID, id)
	if known != nil && known.Version >= minVersion && time.Since(asOf) < orderRecentFor {
		return known.Order, nil
	}
	d, err := s.readDraft(ctx, id)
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
func (s *Shard) Events(ctx context.Context, orderID string, filter EventFilter) ([]order.Event, error) {
	if filter.After >= filter.Through {
		return nil, nil
	}
	query := s.reader.OrderEvent.Query().
		Where(events.OrderID(orderID), events.VersionGT(filter.After), events.VersionLTE(filter.Through))
	// The first event is read whatever its kind. If it is still a row, then so are the rest.
	first := filter.After + 1
	if filter.StateChangesOnly {
		query.Where(events.Or(events.Kind(order.StateChanged), events.Version(first)))
	}
	rows, err := query.Order(events.ByVersion()).Limit(min(filter.Limit, math.MaxInt32-1) + 1).All(ctx)
	if err != nil {
		return nil, err
	}
	found := lists.Map(rows, eventOf)
	if len(found) == 0 || found[0].Version != first {
		packed, err := s.packedHistory(ctx, orderID)
		if err != nil {
			return nil, err
		}
		found = packed.followedBy(found)
	}
	found = slices.DeleteFunc(found, filter.leavesOut)
	return found[:min(len(found), filter.Limit)], nil
}

func (f EventFilter) leavesOut(e order.Event) bool {
	return e.Version <= f.After || e.Version > f.Through || f.StateChangesOnly && e.Kind != order.StateChanged
}

// History is an order with all that has happened to it.
type History struct {
	Draft  *order.Draft
	Offers []order.Offer
	Events []order.Event
}

// History reads an order's history.
func (s *Shard) History(ctx context.Context, id string) (History, error) {
	d, err := s.readDraft(ctx, id)
	if err != nil {
		return History{}, err
	}
	offered, err := s.offersOf(ctx, d)
	if err != nil {
		return History{}, err
	}
	happened, err := s.Events(ctx, id, EventFilter{Through: d.Version, Limit: math.MaxInt32})
	return History{Draft: d, Offers: offered, Events: happened}, err
}

// LastOrderUnder returns the order with the highest of a caller's idempotency keys that begin with a prefix.
// The keys must go on in ASCII. It returns nil if there is none.
func (s *Shard) LastOrderUnder(ctx context.Context, caller, keyPrefix string) (*order.Order, error) {
	row, err := s.reader.Order.Query().
		Where(orders.Caller(caller), orders.IdempotencyKeyGT(keyPrefix), orders.IdempotencyKeyLT(keyPrefix+"~")).
		Order(ent.Desc(orders.FieldIdempotencyKey)).
		First(ctx)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	return new(orderOf(row)), nil
}
