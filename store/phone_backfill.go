package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	phonekeys "github.com/courierd/courierd/store/internal/ent/phonekey"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// A pass looks this far behind the one before, for changes that were timed but not yet committed.
const backfillOverlap = time.Minute

var phoneColumns = []string{orders.FieldPickup, orders.FieldDropoff, orders.FieldCreatedAt, orders.FieldFinishedAt}

// PhoneBackfill mends phone_keys for the orders that release 1 has written, which knows nothing of that table.
// It can be stopped at any moment, and several nodes can run it together. It is not safe for concurrent use.
type PhoneBackfill struct {
	store  *Store
	cities map[string]*cityBackfill
}

// cityBackfill is one city's progress. The long part, through the finished orders, is also stored.
type cityBackfill struct {
	*Shard
	// lastPass is when the last whole pass began, or zero.
	lastPass time.Time
	// checkedOrderID is how far the stored keys have been compared with their orders.
	checkedOrderID string
}

// PhoneBackfill returns one that has yet to make a pass.
func (s *Store) PhoneBackfill() *PhoneBackfill {
	return &PhoneBackfill{store: s, cities: make(map[string]*cityBackfill)}
}

// Pass goes through what may have changed in every city since the last. One city's failure stops no other.
func (b *PhoneBackfill) Pass(ctx context.Context) error {
	cityIDs, failure := b.store.global.CityIDs(ctx, "", 0)
	for _, id := range cityIDs {
		if b.cities[id] == nil {
			b.cities[id] = &cityBackfill{}
		}
		b.cities[id].Shard = b.store.Shard(id)
		if err := b.cities[id].pass(ctx); err != nil {
			failure = errors.Join(failure, fmt.Errorf("city %s: %w", id, err))
		}
	}
	return failure
}

// pass takes the unfinished orders first, since those are the ones that people ring about.
func (c *cityBackfill) pass(ctx context.Context) error {
	began := c.Now()
	for _, state := range order.States {
		if state.Final() {
			continue
		}
		if err := c.mendUnfinished(ctx, state); err != nil {
			return err
		}
	}
	settled := began.Add(-backfillOverlap)
	if err := c.mendJustFinished(ctx, lists.Latest(c.lastPass, settled)); err != nil {
		return err
	}
	if err := c.mendSettled(ctx, settled); err != nil {
		return err
	}
	c.lastPass = began
	return c.mendErased(ctx)
}

func (c *cityBackfill) mendUnfinished(ctx context.Context, state order.State) error {
	where := []predicate.Order{orders.State(state)}
	if !c.lastPass.IsZero() {
		where = append(where, orders.UpdatedAtGTE(c.lastPass.Add(-backfillOverlap)))
	}
	for last := (place{CreatedAt: time.Unix(0, 0)}); ; {
		rows, err := c.lister.Order.Query().
			Where(where...).
			Where(inOrderAfter(orders.FieldCreatedAt, last.CreatedAt, last.ID)).
			Where(throughIndex(orders.Table, ordersByState)).
			Limit(batchSize).
			Select(phoneColumns...).
			All(ctx)
		if err != nil {
			return err
		}
		if err := c.mend(ctx, rows); err != nil || len(rows) < batchSize {
			return err
		}
		last = placeOf(rows[batchSize-1])
	}
}

// mendJustFinished misses an order whose finish is timed but not yet committed, which mendSettled finds later.
func (c *cityBackfill) mendJustFinished(ctx context.Context, since time.Time) error {
	for last := (&ent.Order{FinishedAt: since}); ; {
		rows, err := c.finishedAfter(last).All(ctx)
		if err != nil {
			return err
		}
		if err := c.mend(ctx, rows); err != nil || len(rows) < batchSize {
			return err
		}
		last = rows[batchSize-1]
	}
}

// finishedAfter is a query for the next batch of finished orders.
func (c *cityBackfill) finishedAfter(last *ent.Order, where ...predicate.Order) *ent.OrderSelect {
	return c.lister.Order.Query().
		Where(where...).
		Where(inOrderAfter(orders.FieldFinishedAt, last.FinishedAt, last.ID)).
		Where(throughIndex(orders.Table, ordersByFinish)).
		Limit(batchSize).
		Select(phoneColumns...)
}

// mendSettled stores its progress, and stops at settled: orders may yet be stored as finished after that.
func (c *cityBackfill) mendSettled(ctx context.Context, settled time.Time) error {
	feed, err := readFeed(ctx, c.lister)
	if err != nil {
		return err
	}
	last := &ent.Order{FinishedAt: time.Unix(0, 0)}
	if !feed.PhonesKeyedThrough.IsZero() {
		last.FinishedAt = feed.PhonesKeyedThrough
	}
	for {
		rows, err := c.finishedAfter(last, orders.FinishedAtLTE(settled)).All(ctx)
		if len(rows) == 0 {
			return err
		}
		if err := c.mend(ctx, rows); err != nil {
			return err
		}
		last = rows[len(rows)-1]
		through := settled
		if len(rows) == batchSize {
			through = last.FinishedAt.UTC()
		}
		err = c.writer.Feed.Update().SetPhonesKeyedThrough(through).Exec(ctx)
		if err != nil || len(rows) < batchSize {
			return err
		}
	}
}

// mendErased checks the next batch of stored keys, and so goes round them all. No index finds the erased orders.
func (c *cityBackfill) mendErased(ctx context.Context) error {
	ids, err := c.lister.PhoneKey.Query().
		Where(phonekeys.OrderIDGT(c.checkedOrderID)).
		Order(phonekeys.ByOrderID()).
		Limit(batchSize).
		Select(phonekeys.FieldOrderID).
		Strings(ctx)
	if err != nil {
		return err
	}
	c.checkedOrderID = ""
	if len(ids) == batchSize {
		c.checkedOrderID = ids[batchSize-1]
	}
	if len(ids) == 0 {
		return nil
	}
	erasedIDs, err := c.lister.Order.Query().Where(orders.IDIn(ids...), orders.ErasedAtNotNil()).IDs(ctx)
	if err != nil {
		return err
	}
	return c.rekey(ctx, erasedIDs)
}

// mend writes only for those of some orders whose stored keys are wrong.
func (c *cityBackfill) mend(ctx context.Context, rows []*ent.Order) error {
	if len(rows) == 0 {
		return nil
	}
	ids := lists.Map(rows, func(row *ent.Order) string { return row.ID })
	keyRows, err := c.lister.PhoneKey.Query().
		Where(phonekeys.OrderIDIn(ids...), throughIndex(phonekeys.Table, "phone_keys_order")).
		All(ctx)
	if err != nil {
		return err
	}
	stored := make(map[string][]string)
	for _, row := range keyRows {
		stored[row.OrderID] = append(stored[row.OrderID], row.Digits)
	}
	var wrongIDs []string
	for _, row := range rows {
		if !slices.Equal(lists.SortedSet(stored[row.ID]), furtherKeys(row.Pickup, row.Dropoff)) {
			wrongIDs = append(wrongIDs, row.ID)
		}
	}
	return c.rekey(ctx, wrongIDs)
}

// rekey takes a few orders in each transaction, so that none waits long for it.
func (c *cityBackfill) rekey(ctx context.Context, orderIDs []string) error {
	for ids := range slices.Chunk(lists.SortedSet(orderIDs), rowsPerStatement) {
		if err := c.update(ctx, func(tx *transaction) error { return tx.rekey(ctx, ids) }); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) rekey(ctx context.Context, ids []string) error {
	tx.unannounced = true
	// This changes nothing but locks the orders, so that no key is written for a number that has just been erased.
	if err := tx.db.Order.Update().Where(orders.IDIn(ids...)).AddVersion(0).Exec(ctx); err != nil {
		return err
	}
	locked, err := tx.db.Order.Query().Where(orders.IDIn(ids...)).Select(phoneColumns...).All(ctx)
	if err != nil {
		return err
	}
	var rows []phoneKeyRow
	for _, row := range locked {
		rows = append(rows, phoneKeyRows(orderOf(row))...)
	}
	return tx.replacePhoneKeys(ctx, ids, rows)
}
