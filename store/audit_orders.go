package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/dialect"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	lines "github.com/courierd/courierd/store/internal/ent/ledgerline"
	movements "github.com/courierd/courierd/store/internal/ent/movement"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// The audit goes through all IDs in order, a range at a time, and reads every table's rows that name one in the
// range. So it meets the rows of an order that is gone. The ledger keeps its other sources' IDs in the same column.

// A range ends at batchSize orders, or at about this many lines of the ledger.
const linesAtOnce = 10 * batchSize

// idRange is the IDs from one until just before another. With "" for before, it has no end.
type idRange struct{ from, before string }

// in is a condition on a column of any table.
func (r idRange) in(column string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.Where(entsql.GTE(column, r.from))
		if r.before != "" {
			s.Where(entsql.LT(column, r.before))
		}
	}
}

// where is the same in plain SQL, with the city.
func (r idRange) where(cityID, column string) (condition string, args []any) {
	condition = "city = ? AND " + column + " >= ?"
	if r.before == "" {
		return condition, []any{cityID, r.from}
	}
	return condition + " AND " + column + " < ?", []any{cityID, r.from, r.before}
}

func (a *cityAudit) checkIDs(ctx context.Context, rest idRange) error {
	for {
		some, err := a.firstRangeOf(ctx, rest)
		if err != nil {
			return err
		}
		if err := a.checkRange(ctx, some); err != nil || some == rest {
			return err
		}
		rest.from = some.before
	}
}

// firstRangeOf returns as much of a range as is read at once.
func (a *cityAudit) firstRangeOf(ctx context.Context, ids idRange) (idRange, error) {
	for _, most := range []struct {
		table, index, column string
		rows                 int
	}{
		{orders.Table, ordersByID, orders.FieldID, batchSize},
		{lines.Table, "ledger_lines_order", lines.FieldSourceID, linesAtOnce},
	} {
		from := dialect.ThroughIndex(a.shard.store.db.Name, most.table, most.index)
		condition, args := ids.where(a.shard.cityID, most.column)
		const format = "SELECT %[1]s FROM %s WHERE %s ORDER BY %[1]s LIMIT 1 OFFSET %[4]d"
		query := fmt.Sprintf(format, most.column, from, condition, most.rows-1)
		last, err := queryRows[string](ctx, plainSQL(a.db), query, args)
		if err != nil {
			return ids, err
		}
		if len(last) > 0 {
			ids.before = afterTargetsOf(last[0])
		}
	}
	return ids, nil
}

func (a *cityAudit) checkRange(ctx context.Context, ids idRange) error {
	records := make(recordsByOrder)
	otherLines, err := a.readMoney(ctx, ids, records)
	if err != nil {
		return err
	}
	for _, read := range []func(context.Context, idRange, recordsByOrder) error{
		a.readOrders, a.readEvents, a.readWork, a.readCommands, a.readSharedKeys,
	} {
		if err := read(ctx, ids, records); err != nil {
			return err
		}
	}
	if a.period == nil {
		if err := a.checkOtherSources(ctx, ids, otherLines); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(records)) {
		if r := records[id]; r.Order == nil || a.covers(r.Order) {
			a.checker.Order(*r)
		}
	}
	return nil
}

func (a *cityAudit) covers(o *order.Order) bool {
	if a.period == nil {
		return true
	}
	whole := a.period.Whole()
	return !o.CreateTime.Before(whole.Start) && o.CreateTime.Before(whole.End)
}

// checkOtherSources takes the range's lines that are not of orders.
func (a *cityAudit) checkOtherSources(ctx context.Context, ids idRange, booked []ledger.Line) error {
	a.checker.Entries(booked)
	bySource := make(map[source][]ledger.Line)
	for _, line := range booked {
		bySource[sourceOf(line.Entry)] = append(bySource[sourceOf(line.Entry)], line)
	}
	rows, err := a.db.Movement.Query().Where(ids.in(movements.FieldMovementID)).Order(movements.ByMovementID()).All(ctx)
	for _, row := range rows {
		a.checker.Movement(movementOf(row), bySource[source{kind: ledger.FromMovement, id: row.MovementID}])
	}
	return err
}

type recordsByOrder map[string]*audit.Records

func (records recordsByOrder) of(orderID string) *audit.Records {
	if records[orderID] == nil {
		records[orderID] = &audit.Records{OrderID: orderID}
	}
	return records[orderID]
}

func (a *cityAudit) readOrders(ctx context.Context, ids idRange, records recordsByOrder) error {
	rows, err := a.db.Order.Query().Where(ids.in(orders.FieldID), throughIndex(orders.Table, ordersByID)).All(ctx)
	for _, row := range rows {
		records.of(row.ID).Order = new(orderOf(row))
	}
	return err
}

// readEvents also reads the offers that are packed with them.
func (a *cityAudit) readEvents(ctx context.Context, ids idRange, records recordsByOrder) error {
	condition, args := ids.where(a.shard.cityID, events.FieldOrderID)
	packed, err := packedWhere(ctx, plainSQL(a.db), condition, args)
	if err != nil {
		return err
	}
	for id, history := range packed {
		r := records.of(id)
		r.Events, r.Offers, r.PackedThrough = history.Events, history.Offers, history.Through()
	}
	rows, err := a.db.OrderEvent.Query().
		Where(ids.in(events.FieldOrderID)).
		Order(events.ByOrderID(), events.ByVersion()).
		All(ctx)
	for _, row := range rows {
		r := records.of(row.OrderID)
		r.Events = append(r.Events, eventOf(row))
	}
	return err
}

// readWork reads offers and jobs.
func (a *cityAudit) readWork(ctx context.Context, ids idRange, records recordsByOrder) error {
	offerRows, offersErr := a.db.Offer.Query().Where(ids.in(events.FieldOrderID)).All(ctx)
	for _, offer := range offersOldestFirst(offerRows) {
		r := records.of(offer.OrderID)
		r.Offers = append(r.Offers, offer)
	}
	jobRows, jobsErr := a.db.Job.Query().Where(ids.in(events.FieldOrderID)).All(ctx)
	for _, row := range jobRows {
		r := records.of(row.OrderID)
		r.JobHolders = append(r.JobHolders, row.CourierID)
	}
	return errors.Join(offersErr, jobsErr)
}

// readMoney reads payments and the ledger, and returns the lines of sources other than orders.
func (a *cityAudit) readMoney(
	ctx context.Context, ids idRange, records recordsByOrder,
) (otherLines []ledger.Line, _ error) {
	paymentRows, paymentsErr := a.db.Payment.Query().Where(ids.in(events.FieldOrderID)).All(ctx)
	for _, row := range paymentRows {
		r := records.of(row.OrderID)
		r.Payments = append(r.Payments, paymentOf(row))
	}
	lineRows, linesErr := a.db.LedgerLine.Query().Where(ids.in(lines.FieldSourceID)).All(ctx)
	for _, line := range lists.Map(lineRows, lineOf) {
		if line.Entry.Source != ledger.FromOrder {
			otherLines = append(otherLines, line)
			continue
		}
		r := records.of(line.Entry.ID)
		r.Lines = append(r.Lines, line)
	}
	return otherLines, errors.Join(paymentsErr, linesErr)
}

func (a *cityAudit) readCommands(ctx context.Context, ids idRange, records recordsByOrder) error {
	rows, err := a.db.Command.Query().
		Where(commands.KindNotIn(order.GoOnline, order.GoOffline, order.TakeBreak)).
		Where(ids.in(commands.FieldTarget), throughIndex(commands.Table, "commands_target")).
		All(ctx)
	for _, row := range rows {
		// An offer's ID begins as a listing's does.
		r := records.of(order.IDOfListing(row.Target))
		r.Commands = append(r.Commands, commandOf(row))
	}
	return err
}

// readSharedKeys has the database look for other rows with the same keys, which spares remembering them all.
func (a *cityAudit) readSharedKeys(ctx context.Context, ids idRange, records recordsByOrder) error {
	const sameRequest = " AND EXISTS (SELECT 1 FROM orders b WHERE b.city = a.city AND b.id <> a.id" +
		" AND b.caller = a.caller AND b.idempotency_key = a.idempotency_key)"
	const samePayment = " AND EXISTS (SELECT 1 FROM payments b WHERE b.city = a.city AND b.id <> a.id" +
		" AND b.event_id = a.event_id)"
	db := plainSQL(a.db)
	inRange, args := ids.where(a.shard.cityID, orders.FieldID)
	orderIDs, ordersErr := queryRows[string](ctx, db, "SELECT id FROM orders a WHERE "+inRange+sameRequest, args)
	for _, id := range orderIDs {
		records.of(id).SharesRequest = true
	}
	inRange, args = ids.where(a.shard.cityID, events.FieldOrderID)
	query := "SELECT order_id FROM payments a WHERE " + inRange + samePayment
	orderIDs, paymentsErr := queryRows[string](ctx, db, query, args)
	for _, id := range orderIDs {
		records.of(id).SharesPayment = true
	}
	return errors.Join(ordersErr, paymentsErr)
}
