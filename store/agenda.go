package store

import (
	"context"
	"maps"
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// Agenda reads, round after round, the orders of a city that dispatch must look
// at. It remembers them, so that a long backlog costs one narrow query a round.
// It is not safe for concurrent use.
type Agenda struct {
	store *Store
	city  string
	known map[string]*order.Draft
}

// Agenda returns a new agenda for a city.
func (s *Store) Agenda(city string) *Agenda { return &Agenda{store: s, city: city} }

// Read returns the orders that wait for a courier or are past their deadline, and
// those with the given IDs, oldest first. The caller must not change them.
func (a *Agenda) Read(ctx context.Context, also []string) ([]*order.Draft, error) {
	db := a.store.reader
	waiting, err := db.Order.Query().Where(orders.City(a.city), orders.State(order.PendingAssign)).
		Select(orders.FieldVersion).All(ctx)
	if err != nil {
		return nil, err
	}
	due, err := db.Order.Query().Where(orders.City(a.city), orders.DueAtLTE(a.store.Now())).
		Order(orders.ByDueAt()).Limit(batchSize).Select(orders.FieldVersion).All(ctx)
	if err != nil {
		return nil, err
	}
	rows := slices.Concat(waiting, due)
	for ids := range slices.Chunk(also, batchSize) {
		named, err := db.Order.Query().Where(orders.IDIn(ids...)).Select(orders.FieldVersion).All(ctx)
		if err != nil {
			return nil, err
		}
		rows = append(rows, named...)
	}
	current, err := a.refresh(ctx, rows)
	if err != nil {
		return nil, err
	}
	a.known = current
	return mapAll(slices.Sorted(maps.Keys(current)), func(id string) *order.Draft { return current[id] }), nil
}

// refresh returns the orders of the rows, reading only those that have changed.
func (a *Agenda) refresh(ctx context.Context, rows []*ent.Order) (map[string]*order.Draft, error) {
	current := make(map[string]*order.Draft, len(rows))
	var changed []string
	for _, row := range rows {
		if d := a.known[row.ID]; d != nil && d.Version == row.Version {
			current[row.ID] = d
		} else {
			changed = append(changed, row.ID)
		}
	}
	for ids := range slices.Chunk(changed, batchSize) {
		drafts, err := readDrafts(ctx, a.store.reader, a.city, ids)
		if err != nil {
			return nil, err
		}
		for _, d := range drafts {
			current[d.ID] = d
		}
	}
	return current, nil
}

// Commit stores a decision of dispatch. It fails with ErrConflict if the order has
// changed since it was read, and with a refusal if the courier has.
func (s *Store) Commit(ctx context.Context, decision dispatch.Decision) error {
	return s.attempt(ctx, decision.Draft.City, func(tx *transaction) error {
		if decision.Finish != nil {
			if err := tx.lockCouriers(ctx, decision.CourierID); err != nil {
				return err
			}
			if tx.couriers[decision.CourierID] == nil {
				return courier.NotFound(decision.CourierID)
			}
			if err := decision.Finish(tx.couriers[decision.CourierID]); err != nil {
				return err
			}
		}
		return tx.saveOrder(ctx, decision.Draft)
	})
}
