package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	feeds "github.com/courierd/courierd/store/internal/ent/feed"
	notices "github.com/courierd/courierd/store/internal/ent/notice"
)

// Cursor is a place in a city's feed. Row IDs do not commit in order, so the feed goes
// by batches, which are numbered after the commit. The zero Cursor is before the oldest kept.
type Cursor struct {
	Batch int64
	ID    int
}

func (tx *transaction) createFeed(ctx context.Context) error {
	return tx.db.Feed.Create().SetID(tx.city()).SetVersion(1).SetBatch(0).SetPrunedBatch(0).
		SetPublishedBatch(0).SetPublishedID(0).SetErasedThrough(time.Unix(0, 0).UTC()).
		SetBacklogged(false).SetAlertedThrough(tx.now).Exec(ctx)
}

// lockFeed comes first in whatever numbers notices or moves deliveries, so that those take
// turns even under two owners.
func (tx *transaction) lockFeed(ctx context.Context) (*ent.Feed, error) {
	if err := tx.db.Feed.Update().Where(feeds.ID(tx.city())).AddVersion(1).Exec(ctx); err != nil {
		return nil, err
	}
	return tx.db.Feed.Get(ctx, tx.city())
}

func (b *batch) saveNotices(ctx context.Context) error {
	var made []order.Notice
	for _, d := range b.drafts {
		made = append(made, d.Notices()...)
	}
	b.change.Outgoing = len(made) > 0
	return insertAll(ctx, made, b.db.Notice.MapCreateBulk, func(create *ent.NoticeCreate, n order.Notice) {
		create.SetCity(b.city()).SetBatch(0).SetMerchantID(n.MerchantID).SetBody(n).SetCreatedAt(b.now)
	})
}

// NumberNotices puts a batch of committed notices in the feed, and queues them for the
// webhooks that want them. It reports whether more may wait.
func (s *Store) NumberNotices(ctx context.Context, city string) (more bool, err error) {
	waiting, err := s.reader.Notice.Query().Where(notices.City(city), notices.Batch(0)).Exist(ctx)
	if !waiting {
		return false, err
	}
	err = s.update(ctx, city, func(tx *transaction) error {
		tx.quiet = true
		feed, err := tx.lockFeed(ctx)
		if err != nil {
			return err
		}
		// An order's next event is written only after its last has committed, so IDs order each order's.
		rows, err := tx.db.Notice.Query().Where(notices.City(city), notices.Batch(0)).Order(notices.ByBatch(), notices.ByID()).Limit(batchSize).
			Select(notices.FieldMerchantID).All(ctx)
		if more = len(rows) == batchSize; len(rows) == 0 {
			return err
		}
		ids := lists.Map(rows, func(row *ent.Notice) int { return row.ID })
		if err := tx.db.Notice.Update().Where(notices.IDIn(ids...)).SetBatch(feed.Batch + 1).Exec(ctx); err != nil {
			return err
		}
		if err := tx.db.Feed.Update().Where(feeds.ID(city)).AddBatch(1).Exec(ctx); err != nil {
			return err
		}
		return tx.fanOut(ctx, ids, lists.Map(rows, func(row *ent.Notice) string { return row.MerchantID }))
	})
	return more, err
}

// FeedEnd returns the cursor after the newest notice.
func (s *Store) FeedEnd(ctx context.Context, city string) (Cursor, error) {
	feed, err := s.reader.Feed.Get(ctx, city)
	if err != nil {
		return Cursor{}, err
	}
	return Cursor{Batch: feed.Batch + 1}, nil
}

// Notices returns up to limit after a cursor, of one merchant or with "" of all, and the cursor after them.
func (s *Store) Notices(ctx context.Context, city, merchantID string, after Cursor, limit int) ([]order.Notice, Cursor, error) {
	end, err := s.FeedEnd(ctx, city)
	if err != nil {
		return nil, after, err
	}
	query := s.reader.Notice.Query().Where(notices.City(city), notices.BatchGTE(max(after.Batch, 1)), notices.BatchLT(end.Batch),
		notices.Or(notices.BatchGT(after.Batch), notices.IDGT(after.ID)))
	if merchantID != "" {
		query.Where(notices.MerchantID(merchantID))
	}
	rows, err := query.Order(notices.ByBatch(), notices.ByID()).Limit(limit).All(ctx)
	if err != nil {
		return nil, after, err
	}
	// This is read last, so that rows pruned during the query cannot go unnoticed.
	feed, err := s.reader.Feed.Get(ctx, city)
	switch {
	case err != nil:
		return nil, after, err
	case after.Batch > end.Batch:
		return nil, after, refusal.New(refusal.CursorExpired, "the cursor is beyond the feed's end, as after a restore; start again without one")
	case after.Batch != 0 && after.Batch <= feed.PrunedBatch:
		return nil, after, refusal.New(refusal.CursorExpired, "events after this cursor are no longer kept; start again without one")
	case len(rows) == limit:
		end = Cursor{rows[limit-1].Batch, rows[limit-1].ID}
	}
	return lists.Map(rows, func(row *ent.Notice) order.Notice { return row.Body }), end, nil
}

// Published returns how far the broker has confirmed the feed.
func (s *Store) Published(ctx context.Context, city string) (Cursor, error) {
	feed, err := s.reader.Feed.Get(ctx, city)
	if err != nil || feed.PublishedBatch <= feed.PrunedBatch {
		return Cursor{}, err
	}
	return Cursor{feed.PublishedBatch, feed.PublishedID}, nil
}

// SetPublished stores that. A stale owner may turn it back, which only repeats events.
func (s *Store) SetPublished(ctx context.Context, city string, through Cursor) error {
	return s.writer.Feed.Update().Where(feeds.ID(city)).SetPublishedBatch(through.Batch).SetPublishedID(through.ID).Exec(ctx)
}

// PruneNotices removes some of those from before a time, and reports whether it did. With
// keepUnpublished, it leaves what the broker has yet to confirm.
func (s *Store) PruneNotices(ctx context.Context, city string, before time.Time, keepUnpublished bool) (pruned bool, err error) {
	feed, err := s.reader.Feed.Get(ctx, city)
	if err != nil {
		return false, err
	}
	rows, err := s.reader.Notice.Query().Where(notices.City(city), notices.BatchGT(0)).Order(notices.ByBatch(), notices.ByID()).
		Limit(2*batchSize).Select(notices.FieldBatch, notices.FieldCreatedAt).All(ctx)
	// Batches go whole, so that one number says what is gone.
	through := int64(0)
	for _, row := range rows {
		if !row.CreatedAt.Before(before) || keepUnpublished && row.Batch >= feed.PublishedBatch {
			through = min(through, row.Batch-1)
			break
		}
		through = row.Batch
	}
	if len(rows) == 0 || through < rows[0].Batch {
		return false, err
	}
	return true, s.update(ctx, city, func(tx *transaction) error {
		tx.quiet = true
		if err := tx.db.Feed.Update().Where(feeds.ID(city), feeds.PrunedBatchLT(through)).SetPrunedBatch(through).Exec(ctx); err != nil {
			return err
		}
		_, err := tx.db.Notice.Delete().Where(notices.City(city), notices.BatchGT(0), notices.BatchLTE(through)).Exec(ctx)
		return err
	})
}
