package store

import (
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	discards "github.com/courierd/courierd/store/internal/ent/discard"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

const (
	erasedAtOnce = 50
	// An order's finish time is taken before its commit, by up to this much.
	commitLag = 10 * time.Minute
)

// EraseFinished erases some of the orders that finished before a time, and reports whether
// more may wait. It remembers how far it has come, which spares orders an index.
func (s *Shard) EraseFinished(ctx context.Context, before time.Time) (more bool, err error) {
	feed, err := readFeed(ctx, s.reader)
	if err != nil {
		return false, err
	}
	since := feed.ErasedThrough.UTC().Add(-commitLag)
	rows, err := s.reader.Order.Query().
		Where(orders.FinishedAtGTE(since), orders.FinishedAtLT(Storable(before)), orders.ErasedAtIsNil()).
		Order(orders.ByFinishedAt()).
		Limit(erasedAtOnce).
		Select(orders.FieldFinishedAt).
		All(ctx)
	if len(rows) == 0 {
		return false, err
	}
	for _, row := range rows {
		_, err := s.changeOrder(ctx, row.ID, func(_ *proposal, d *order.Draft) error {
			return d.Erase("its time of retention has ended", order.Cause{Actor: order.System, Time: s.Now()})
		})
		if err != nil {
			return false, err
		}
	}
	through := rows[len(rows)-1].FinishedAt.UTC()
	return len(rows) == erasedAtOnce, s.writer.Feed.Update().SetErasedThrough(through).Exec(ctx)
}

// saveErasures removes what other tables hold of the orders' erased details.
func (b *batch) saveErasures(ctx context.Context) error {
	for _, d := range b.drafts {
		if err := discard(ctx, b.db, d.Discarded...); err != nil {
			return err
		}
		if !d.Proof.NeedsPIN || !erases(d) {
			continue
		}
		// A courier's command to deliver holds the PIN that they typed.
		typedPIN := commands.And(commands.Target(d.ID), commands.Kind(order.Deliver))
		if err := b.db.Command.Update().Where(typedPIN).SetReason("").Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

func erases(d *order.Draft) bool {
	return slices.ContainsFunc(d.Events, func(e order.Event) bool { return e.Kind == order.Erased })
}

// discard notes the files whose bytes are to be removed. The file store may be down just then.
func discard(ctx context.Context, db *ent.Client, paths ...string) error {
	return insertAll(ctx, paths, db.Discard.MapCreateBulk, func(create *ent.DiscardCreate, path string) {
		create.SetPath(path)
	})
}

// Discarded returns the paths of some files whose bytes are still to be removed.
func (s *Shard) Discarded(ctx context.Context) ([]string, error) {
	return s.reader.Discard.Query().Limit(batchSize).Select(discards.FieldPath).Strings(ctx)
}

// Removed notes that a discarded file's bytes are gone.
func (s *Shard) Removed(ctx context.Context, path string) error {
	_, err := s.writer.Discard.Delete().Where(discards.Path(path)).Exec(ctx)
	return err
}
