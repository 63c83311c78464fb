package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	discards "github.com/courierd/courierd/store/internal/ent/discard"
	feeds "github.com/courierd/courierd/store/internal/ent/feed"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

const (
	erasedAtOnce = 50
	// An order's finish time is taken before its commit, by up to this much.
	commitLag = 10 * time.Minute
)

// EraseFinished erases some of the orders that finished before a time, and reports whether
// more may wait. It remembers how far it has come, which spares orders an index.
func (s *Store) EraseFinished(ctx context.Context, city string, before time.Time) (more bool, err error) {
	feed, err := s.reader.Feed.Get(ctx, city)
	if err != nil {
		return false, err
	}
	rows, err := s.reader.Order.Query().Where(
		orders.City(city), orders.FinishedAtGTE(feed.ErasedThrough.UTC().Add(-commitLag)), orders.FinishedAtLT(Storable(before)), orders.ErasedAtIsNil(),
	).Order(orders.ByFinishedAt()).Limit(erasedAtOnce).Select(orders.FieldFinishedAt).All(ctx)
	if len(rows) == 0 {
		return false, err
	}
	for _, row := range rows {
		_, err := s.withOrder(ctx, city, row.ID, func(_ *proposal, d *order.Draft) error {
			return d.Erase("its time of retention has ended", order.Cause{Actor: order.System, Time: s.Now()})
		})
		if err != nil {
			return false, err
		}
	}
	return len(rows) == erasedAtOnce, s.writer.Feed.Update().Where(feeds.ID(city)).SetErasedThrough(rows[len(rows)-1].FinishedAt.UTC()).Exec(ctx)
}

func (tx *transaction) forgetPINs(ctx context.Context, d *order.Draft) error {
	if !d.Proof.NeedsPIN || !erases(d) {
		return nil
	}
	return tx.db.Command.Update().Where(commands.City(d.City), commands.Target(d.ID), commands.Kind(order.Deliver)).SetReason("").Exec(ctx)
}

// discard notes, with the change, the bytes to remove. The file store may be down just then.
func (tx *transaction) discard(ctx context.Context, paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	return tx.db.Discard.MapCreateBulk(paths, func(create *ent.DiscardCreate, i int) { create.SetCity(tx.city()).SetPath(paths[i]) }).Exec(ctx)
}

// Discarded returns the paths of some files whose bytes are still to be removed.
func (s *Store) Discarded(ctx context.Context, city string) ([]string, error) {
	return s.reader.Discard.Query().Where(discards.City(city)).Limit(batchSize).Select(discards.FieldPath).Strings(ctx)
}

// Removed notes that a discarded file's bytes are gone.
func (s *Store) Removed(ctx context.Context, city, path string) error {
	_, err := s.writer.Discard.Delete().Where(discards.City(city), discards.Path(path)).Exec(ctx)
	return err
}
