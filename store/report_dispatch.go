package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// dispatchColumns are as much of an order as the report on dispatch needs.
var dispatchColumns = []string{
	orders.FieldVersion, orders.FieldState, orders.FieldAlerted,
	orders.FieldCreatedAt, orders.FieldPromisedAt, orders.FieldFinishedAt, orders.FieldClaimedFinishAt,
	orders.FieldRun,
}

// Dispatch reports on the orders placed in a period.
func (r Reports) Dispatch(ctx context.Context, period report.Period) (*report.Dispatch, error) {
	total := report.NewDispatch()
	for _, day := range period {
		sum, reached, err := r.summedPart(ctx, day)
		if err != nil {
			return nil, err
		}
		total.Merge(sum)
		if err := r.addPlaced(ctx, total, reached, day.End); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// summedPart reports on a day up to the end of its last hour that has a good sum, and returns that time.
func (r Reports) summedPart(ctx context.Context, day report.Day) (_ *report.Dispatch, reached time.Time, _ error) {
	stale, sums, err := r.hourRows(ctx, day)
	if err != nil {
		return nil, reached, err
	}
	total, reached := report.NewDispatch(), day.Start
	var unfinished []string
	for _, row := range sums {
		start := row.Start.UTC()
		if slices.ContainsFunc(stale, func(note hourRow) bool { return note.Start.Equal(start) }) {
			continue
		}
		var sum hourSum
		if err := json.Unmarshal(row.Body, &sum); err != nil {
			return nil, reached, fmt.Errorf("reading the sum of the hour from %v: %w", start, err)
		}
		if err := r.addPlaced(ctx, total, reached, start); err != nil {
			return nil, reached, err
		}
		total.Merge(sum.Finished)
		unfinished = append(unfinished, sum.Unfinished...)
		reached = start.Add(time.Hour)
	}
	if reached.Equal(day.Start) {
		return total, reached, nil
	}
	if err := r.addByID(ctx, total, unfinished); err != nil {
		return nil, reached, err
	}

	// A clock that was set back can place an order in an hour that has been summed. Counting reads an index alone.
	counted, err := r.groups(ctx, report.Day{Start: day.Start, End: reached},
		grouping{table: orders.Table, index: ordersByCreation, timeColumn: orders.FieldCreatedAt})
	if err != nil || counted[0].Count != total.Orders {
		return report.NewDispatch(), day.Start, err
	}
	return total, reached, nil
}

// addPlaced adds the orders placed from one time until just before another.
func (r Reports) addPlaced(ctx context.Context, sum *report.Dispatch, start, end time.Time) error {
	if !start.Before(end) {
		return nil
	}
	add := func(some []order.Order) error { return r.addOrders(ctx, sum, some) }
	return r.scanOrders(ctx, report.Day{Start: start, End: end}, ordersByCreation, dispatchColumns, add)
}

func (r Reports) addByID(ctx context.Context, sum *report.Dispatch, orderIDs []string) error {
	for ids := range slices.Chunk(orderIDs, batchSize) {
		rows, err := r.db.Order.Query().
			Where(orders.IDIn(ids...), throughIndex(orders.Table, ordersByID)).
			Select(dispatchColumns...).
			All(ctx)
		if err != nil {
			return err
		}
		if err := r.addOrders(ctx, sum, lists.Map(rows, orderOf)); err != nil {
			return err
		}
	}
	return nil
}

func (r Reports) addOrders(ctx context.Context, sum *report.Dispatch, some []order.Order) error {
	if len(some) == 0 {
		return nil
	}
	histories, err := r.dispatchEvents(ctx, lists.Map(some, func(o order.Order) string { return o.ID }))
	for _, o := range some {
		sum.Add(&o, histories[o.ID])
	}
	return err
}

// dispatchEvents returns, by order, as much of the events as the report on dispatch needs.
func (r Reports) dispatchEvents(ctx context.Context, orderIDs []string) (map[string][]order.Event, error) {
	inVersionOrder := func(s *entsql.Selector) { s.OrderBy(events.FieldOrderID, events.FieldVersion) }
	rows, err := r.db.OrderEvent.Query().
		Where(events.OrderIDIn(orderIDs...), events.KindIn(report.DispatchEvents...)).
		Where(inVersionOrder, throughIndex(events.Table, "order_events_key")).
		Select(
			events.FieldOrderID, events.FieldVersion, events.FieldKind, events.FieldState, events.FieldWay,
			events.FieldRung, events.FieldActorRole, events.FieldActorID, events.FieldCreatedAt,
		).
		All(ctx)
	if err != nil {
		return nil, err
	}
	histories := make(map[string][]order.Event, len(orderIDs))
	for _, row := range rows {
		histories[row.OrderID] = append(histories[row.OrderID], eventOf(row))
	}

	// Every order has such events, and none after it has finished. So one with no row has them all packed.
	hasRows := func(id string) bool { return histories[id] != nil }
	packed, err := packedHistories(ctx, r.driver, r.cityID, slices.DeleteFunc(orderIDs, hasRows)...)
	isOther := func(e order.Event) bool { return !slices.Contains(report.DispatchEvents, e.Kind) }
	for id, history := range packed {
		histories[id] = slices.DeleteFunc(history.Events, isOther)
	}
	return histories, err
}
