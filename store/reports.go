package store

import (
	"context"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/store/internal/ent"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// Reports reads one city's rows for reports, and is the only reader of the replica.
// It reads in batches, and holds no connection while its caller has one.
type Reports struct {
	db   *ent.Client
	city string
}

// Reports returns the reader of a city's reports.
func (s *Store) Reports(city string) Reports { return Reports{db: s.reporter, city: city} }

// Dispatch reports on the orders placed in a day.
func (r Reports) Dispatch(ctx context.Context, day report.Day) (*report.Dispatch, error) {
	sum := report.NewDispatch()
	columns := []string{orders.FieldVersion, orders.FieldState, orders.FieldAlerted, orders.FieldCreatedAt, orders.FieldPromisedAt, orders.FieldFinishedAt}
	return sum, r.scanOrders(ctx, day, columns, orders.City(r.city), func(batch []order.Order) error {
		rows, err := r.db.OrderEvent.Query().Where(
			events.City(r.city), events.OrderIDIn(lists.Map(batch, func(o order.Order) string { return o.ID })...), events.KindIn(report.DispatchEvents...),
		).Order(events.ByOrderID(), events.ByVersion()).Select(
			events.FieldOrderID, events.FieldVersion, events.FieldKind, events.FieldState, events.FieldWay, events.FieldRung,
			events.FieldActorRole, events.FieldActorID, events.FieldCreatedAt,
		).All(ctx)
		history := make(map[string][]order.Event, len(batch))
		for _, row := range rows {
			history[row.OrderID] = append(history[row.OrderID], eventOf(row))
		}
		for _, o := range batch {
			sum.Add(&o, history[o.ID])
		}
		return err
	})
}

// Orders gives the orders placed in a day, oldest first, without their bills.
func (r Reports) Orders(ctx context.Context, day report.Day, take func([]order.Order) error) error {
	return r.scanOrders(ctx, day, []string{
		orders.FieldNumber, orders.FieldState, orders.FieldCaller, orders.FieldIdempotencyKey, orders.FieldMerchantID,
		orders.FieldCustomerID, orders.FieldReference, orders.FieldPickup, orders.FieldDropoff, orders.FieldCreatedAt,
	}, orders.City(r.city), take)
}

// Unreconciled gives those of a day's orders that may have a mismatch, oldest first.
func (r Reports) Unreconciled(ctx context.Context, day report.Day, take func([]order.Order) error) error {
	return r.scanOrders(ctx, day, orders.Columns, orders.And(orders.City(r.city), unreconciled), take)
}

func (r Reports) scanOrders(ctx context.Context, day report.Day, columns []string, where predicate.Order, take func([]order.Order) error) error {
	for at, id := day.Start, ""; ; {
		rows, err := r.db.Order.Query().Where(where, createdAfter(at, id, day.End)).Limit(batchSize).Select(columns...).All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := take(lists.Map(rows, orderOf)); err != nil {
			return err
		}
		at, id = rows[len(rows)-1].CreatedAt, rows[len(rows)-1].ID
	}
}

// BookedLine is a line of the ledger, with how people know its order.
type BookedLine struct {
	ledger.Line
	OrderNumber, Reference string
}

// Lines gives the lines booked in a day, oldest first: those of one account, or if it is nil all.
func (r Reports) Lines(ctx context.Context, day report.Day, account *ledger.Account, take func([]BookedLine) error) error {
	for at, id := day.Start, 0; ; {
		query := r.db.LedgerLine.Query().Where(lines.City(r.city), createdAfter(at, id, day.End))
		if account != nil {
			query.Where(lines.Account(account.Name), lines.Party(account.Party))
		}
		rows, err := query.Limit(batchSize).All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		named, err := r.db.Order.Query().Where(orders.IDIn(lists.Map(rows, func(row *ent.LedgerLine) string { return row.OrderID })...)).
			Select(orders.FieldNumber, orders.FieldReference).All(ctx)
		if err != nil {
			return err
		}
		names := make(map[string]BookedLine, len(named))
		for _, row := range named {
			names[row.ID] = BookedLine{OrderNumber: row.Number, Reference: row.Reference}
		}
		err = take(lists.Map(rows, func(row *ent.LedgerLine) BookedLine {
			line := names[row.OrderID]
			line.Line = lineOf(row)
			return line
		}))
		if err != nil {
			return err
		}
		at, id = rows[len(rows)-1].CreatedAt, rows[len(rows)-1].ID
	}
}

// createdAfter pages through any table with an index that ends in created_at and id.
func createdAfter(at time.Time, id any, end time.Time) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		at = Storable(at)
		s.Where(entsql.And(
			entsql.GTE(orders.FieldCreatedAt, at), entsql.LT(orders.FieldCreatedAt, end),
			entsql.Or(entsql.GT(orders.FieldCreatedAt, at), entsql.GT(orders.FieldID, id)),
		)).OrderBy(orders.FieldCreatedAt, orders.FieldID)
	}
}

// ent would write the bare column, for which neither database uses the index.
func unreconciled(s *entsql.Selector) { s.Where(entsql.EQ(orders.FieldUnreconciled, 1)) }
