package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
	repeats "github.com/courierd/courierd/store/internal/ent/repeat"
	"github.com/courierd/courierd/store/internal/pack"
)

// On SQLite every other change waits for a transaction, so each packs few.
const packedAtOnce = 20

// Prune removes a batch of each kind of detail from before a time, and reports whether more may wait.
func (s *Shard) Prune(ctx context.Context, before time.Time) (more bool, err error) {
	before = Storable(before)
	moreOrders, ordersErr := s.packFinished(ctx, before)
	moreRepeats, repeatsErr := s.pruneRepeats(ctx, before)
	moreLetters, lettersErr := s.pruneDeadLetters(ctx, before)
	return moreOrders || moreRepeats || moreLetters, errors.Join(ordersErr, repeatsErr, lettersErr)
}

// packFinished packs the events of some orders, which drops their searches, and removes their couriers' commands.
func (s *Shard) packFinished(ctx context.Context, before time.Time) (more bool, err error) {
	reached, err := s.bookmark(ctx, packing)
	if err != nil {
		return false, err
	}
	rows, err := s.reader.Order.Query().
		Where(orders.FinishedAtLT(before), inOrderAfter(orders.FieldFinishedAt, reached.Time, reached.OrderID)).
		Where(throughIndex(orders.Table, ordersByFinish)).
		Limit(packedAtOnce).
		Select(orders.FieldFinishedAt).
		All(ctx)
	if len(rows) == 0 {
		return false, err
	}
	ids := lists.Map(rows, func(row *ent.Order) string { return row.ID })
	last := rows[len(rows)-1]
	return len(rows) == packedAtOnce, s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		packed, err := packedEvents(ctx, plainSQL(tx.db), s.cityID, ids...)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if packed[id] != nil {
				continue
			}
			if err := tx.packOrder(ctx, id); err != nil {
				return err
			}
		}
		return tx.moveBookmark(ctx, packing, bookmark{Time: last.FinishedAt, OrderID: last.ID})
	})
}

// packOrder removes the commands before it reads the events. So every command that goes has its events packed,
// even if one is stored meanwhile.
func (tx *transaction) packOrder(ctx context.Context, id string) error {
	ofOrder := commands.And(commands.TargetGTE(id), commands.TargetLT(afterTargetsOf(id)))
	if _, err := tx.db.Command.Delete().Where(ofOrder).Exec(ctx); err != nil {
		return err
	}
	rows, err := tx.db.OrderEvent.Query().
		Where(events.OrderID(id)).
		Order(events.ByVersion()).
		Select(eventColumnsButSearch...).
		All(ctx)
	if len(rows) == 0 {
		return err
	}
	packed, err := pack.Events(lists.Map(rows, eventOf))
	if err != nil {
		return err
	}
	const insert = "INSERT INTO packed_histories (city, order_id, packed) VALUES (?, ?, ?)"
	if _, err := tx.db.ExecContext(ctx, insert, tx.shard.cityID, id, packed); err != nil {
		return conflictIfDuplicate(err)
	}
	_, err = tx.db.OrderEvent.Delete().Where(events.OrderID(id), events.VersionLTE(rows[len(rows)-1].Version)).Exec(ctx)
	return err
}

var eventColumnsButSearch = slices.DeleteFunc(slices.Clone(events.Columns), func(name string) bool {
	return name == events.FieldSearch
})

// afterTargetsOf returns a text that sorts just after all that a command can name of an order. The IDs of its
// offers and listings are its own, a dot and more. A bundle's offer goes by its first order.
func afterTargetsOf(orderID string) string { return orderID + "/" }

// pruneRepeats removes records of repeated requests. It is the order that recognises a repeat.
func (s *Shard) pruneRepeats(ctx context.Context, before time.Time) (more bool, err error) {
	rows, err := s.reader.Repeat.Query().
		Where(repeats.CreatedAtLT(before)).
		Order(repeats.ByCreatedAt()).
		Limit(batchSize).
		Select(repeats.FieldCreatedAt).
		All(ctx)
	if len(rows) == 0 {
		return false, err
	}
	_, err = s.writer.Repeat.Delete().Where(repeats.CreatedAtLTE(rows[len(rows)-1].CreatedAt.UTC())).Exec(ctx)
	return len(rows) == batchSize, err
}

// pruneDeadLetters removes those that were last tried before a time.
func (s *Shard) pruneDeadLetters(ctx context.Context, before time.Time) (more bool, err error) {
	old := deliveries.And(deliveries.DueAtIsNil(), deliveries.Dead(true), deliveries.TriedAtLT(before))
	rows, err := s.reader.Delivery.Query().
		Where(old, throughIndex(deliveries.Table, "deliveries_due")).
		Limit(batchSize).
		Select(deliveries.FieldOrderID).
		All(ctx)
	if len(rows) == 0 {
		return false, err
	}
	ids := lists.Map(rows, func(row *ent.Delivery) int { return row.ID })
	orderIDs := lists.Map(rows, func(row *ent.Delivery) string { return row.OrderID })
	// With the city alone beside the IDs, SQLite would read the city's whole backlog.
	_, err = s.writer.Delivery.Delete().Where(old, deliveries.IDIn(ids...), deliveries.OrderIDIn(orderIDs...)).Exec(ctx)
	return len(rows) == batchSize, err
}
