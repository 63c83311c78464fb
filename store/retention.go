package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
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
	moreOrders, ordersErr := s.packFinished(ctx, packing, before)
	moreErased, erasedErr := s.repackErased(ctx, before)
	moreRepeats, repeatsErr := s.pruneRepeats(ctx, before)
	moreLetters, lettersErr := s.pruneDeadLetters(ctx, before)
	more = moreOrders || moreErased || moreRepeats || moreLetters
	return more, errors.Join(ordersErr, erasedErr, repeatsErr, lettersErr)
}

// repackErased spares each old order a row for the event of its erasure, which mostly comes after it is packed.
func (s *Shard) repackErased(ctx context.Context, before time.Time) (more bool, err error) {
	feed, err := readFeed(ctx, s.reader)
	if err != nil {
		return false, err
	}
	if feed.ErasedThrough.Before(before) {
		before = feed.ErasedThrough.UTC()
	}
	return s.packFinished(ctx, repacking, before)
}

// packFinished packs some orders, which drops their searches, and removes their couriers' commands.
func (s *Shard) packFinished(ctx context.Context, pass chore, before time.Time) (more bool, err error) {
	reached, err := s.bookmark(ctx, pass)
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
		packed, err := packedHistories(ctx, plainSQL(tx.db), s.cityID, ids...)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := tx.packOrder(ctx, id, packed[id]); err != nil {
				return err
			}
		}
		return tx.moveBookmark(ctx, pass, bookmark{Time: last.FinishedAt, OrderID: last.ID})
	})
}

// packOrder removes the commands before it reads the events. So every command that goes has its events packed,
// even if one is stored meanwhile.
func (tx *transaction) packOrder(ctx context.Context, id string, earlier packedHistory) error {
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
	offered, err := tx.takeOffers(ctx, id)
	if err != nil {
		return err
	}
	history := pack.History{
		Events: slices.Concat(earlier.Events, lists.Map(rows, eventOf)),
		Offers: slices.Concat(earlier.Offers, offered),
	}
	if err := tx.replacePacked(ctx, id, earlier, history); err != nil {
		return err
	}
	_, err = tx.db.OrderEvent.Delete().Where(events.OrderID(id), events.VersionLTE(history.Through())).Exec(ctx)
	return err
}

// takeOffers removes an order's and returns them. What the report on couriers counts of each stays in past_offers.
func (tx *transaction) takeOffers(ctx context.Context, orderID string) ([]order.Offer, error) {
	rows, err := tx.db.Offer.Query().Where(offers.OrderID(orderID)).All(ctx)
	if len(rows) == 0 {
		return nil, err
	}
	taken := offersOldestFirst(rows)
	for some := range slices.Chunk(taken, rowsPerStatement) {
		var values []any
		for _, o := range some {
			values = append(values, tx.shard.cityID, o.CourierID, string(o.State), o.CreateTime)
		}
		const insert = "INSERT INTO past_offers (city, courier_id, state, created_at) VALUES (?, ?, ?, ?)"
		moreRows := strings.Repeat(", (?, ?, ?, ?)", len(some)-1)
		if _, err := tx.db.ExecContext(ctx, insert+moreRows, values...); err != nil {
			return nil, err
		}
	}
	_, err = tx.db.Offer.Delete().Where(offers.OrderID(orderID)).Exec(ctx)
	return taken, err
}

// replacePacked writes a new row, since one that grew in place would split a full page. If another node has
// packed the order since earlier was read, its row stays, and the unique key refuses this one.
func (tx *transaction) replacePacked(ctx context.Context, id string, earlier packedHistory, with pack.History) error {
	packed, err := with.Pack()
	if err != nil {
		return err
	}
	if earlier.rowID != 0 {
		const remove = "DELETE FROM packed_histories WHERE city = ? AND id = ?"
		if _, err := tx.db.ExecContext(ctx, remove, tx.shard.cityID, earlier.rowID); err != nil {
			return err
		}
	}
	const insert = "INSERT INTO packed_histories (city, order_id, packed) VALUES (?, ?, ?)"
	_, err = tx.db.ExecContext(ctx, insert, tx.shard.cityID, id, packed)
	return conflictIfDuplicate(err)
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
