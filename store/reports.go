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
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// The indexes of the ledger that reports name.
const (
	linesByCreation = "ledger_lines_created"
	linesByParty    = "ledger_lines_party"
)

// Reports reads one city's rows for reports, and is the only reader of the replica.
// It reads in batches, and holds no connection while its caller has one.
type Reports struct {
	cityID string
	driver *reportSource
	db     *ent.Client
}

// Reports returns a reader for one report. It sees all that was committed before its first read.
func (s *Shard) Reports() Reports {
	driver := &reportSource{Driver: s.route.Reporters, store: s.store}
	return Reports{cityID: s.cityID, driver: driver, db: newCityClient(driver, s.cityID)}
}

// Orders gives the orders placed in a day, oldest first.
func (r Reports) Orders(ctx context.Context, day report.Day, take func([]order.Order) error) error {
	return r.scanOrders(ctx, day, ordersByCreation, orders.Columns, take)
}

// OrdersAsRequested is Orders with only their number and state, and who asked for which trip.
func (r Reports) OrdersAsRequested(ctx context.Context, day report.Day, take func([]order.Order) error) error {
	columns := []string{
		orders.FieldNumber, orders.FieldState, orders.FieldCaller, orders.FieldIdempotencyKey, orders.FieldMerchantID,
		orders.FieldCustomerID, orders.FieldReference, orders.FieldPickup, orders.FieldDropoff, orders.FieldCreatedAt,
	}
	return r.scanOrders(ctx, day, ordersByCreation, columns, take)
}

// Unreconciled gives those of a day's orders that may have a mismatch, oldest first.
func (r Reports) Unreconciled(ctx context.Context, day report.Day, take func([]order.Order) error) error {
	// ent would write the bare column, for which neither database uses the index.
	unreconciled := func(s *entsql.Selector) { s.Where(entsql.EQ(orders.FieldUnreconciled, 1)) }
	return r.scanOrders(ctx, day, "orders_unreconciled", orders.Columns, take, unreconciled)
}

func (r Reports) scanOrders(
	ctx context.Context, day report.Day, index string, columns []string,
	take func([]order.Order) error, where ...predicate.Order,
) error {
	last := &ent.Order{CreatedAt: day.Start}
	for {
		rows, err := r.db.Order.Query().
			Where(where...).
			Where(orders.CreatedAtLT(day.End), inOrderAfter(orders.FieldCreatedAt, last.CreatedAt, last.ID)).
			Where(throughIndex(orders.Table, index)).
			Limit(batchSize).
			Select(columns...).
			All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := take(lists.Map(rows, orderOf)); err != nil {
			return err
		}
		last = rows[len(rows)-1]
	}
}

// BookedLine is a line of the ledger, with how people know its order if it has one.
type BookedLine struct {
	ledger.Line
	OrderNumber, Reference string
}

// Lines gives the lines booked in a day, oldest first: those of one account, or if it is nil all.
func (r Reports) Lines(
	ctx context.Context, day report.Day, account *ledger.Account, take func([]BookedLine) error,
) error {
	last := &ent.LedgerLine{CreatedAt: day.Start}
	for {
		query := r.db.LedgerLine.Query().
			Where(lines.CreatedAtLT(day.End), inOrderAfter(lines.FieldCreatedAt, last.CreatedAt, last.ID))
		index := linesByCreation
		if account != nil {
			index = linesByParty
			query.Where(lines.Account(account.Name), lines.Party(account.Party))
		}
		rows, err := query.Where(throughIndex(lines.Table, index)).Limit(batchSize).All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		booked, err := r.nameOrders(ctx, lists.Map(rows, lineOf))
		if err != nil {
			return err
		}
		if err := take(booked); err != nil {
			return err
		}
		last = rows[len(rows)-1]
	}
}

// nameOrders adds their orders' numbers and references to some lines.
func (r Reports) nameOrders(ctx context.Context, some []ledger.Line) ([]BookedLine, error) {
	orderIDs := lists.Map(some, func(line ledger.Line) string { return line.Entry.OrderID() })
	rows, err := r.db.Order.Query().
		Where(orders.IDIn(lists.SortedSet(orderIDs)...), throughIndex(orders.Table, ordersByID)).
		Select(orders.FieldNumber, orders.FieldReference).
		All(ctx)
	names := make(map[string]BookedLine, len(rows))
	for _, row := range rows {
		names[row.ID] = BookedLine{OrderNumber: row.Number, Reference: row.Reference}
	}
	return lists.Map(some, func(line ledger.Line) BookedLine {
		booked := names[line.Entry.OrderID()]
		booked.Line = line
		return booked
	}), err
}

// inOrderAfter pages through any table by a time and the ID, oldest first.
func inOrderAfter(timeColumn string, at time.Time, id any) func(*entsql.Selector) {
	at = Storable(at)
	return func(s *entsql.Selector) {
		s.Where(entsql.GTE(timeColumn, at))
		s.Where(entsql.Or(entsql.GT(timeColumn, at), entsql.GT(orders.FieldID, id)))
		s.OrderBy(timeColumn, orders.FieldID)
	}
}
