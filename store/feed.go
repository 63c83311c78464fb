package store

import (
	"context"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	feeds "github.com/courierd/courierd/store/internal/ent/feed"
	notices "github.com/courierd/courierd/store/internal/ent/notice"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// A notice is in this batch until it is put in the feed.
const unnumbered = 0

// Cursor is a place in a city's feed. Row IDs do not commit in order, so the feed goes
// by batches, which get rising numbers after the commit. The zero Cursor is before the oldest
// kept, and one with no ID is after the batch whose number is one less.
type Cursor struct {
	Batch int64
	ID    int
}

func (tx *transaction) createFeed(ctx context.Context) error {
	return tx.db.Feed.Create().
		SetVersion(1).
		SetBatch(0).
		SetPrunedBatch(0).
		SetPublishedBatch(0).
		SetPublishedID(0).
		SetErasedThrough(time.Unix(0, 0).UTC()).
		SetBacklogged(false).
		SetAlertedThrough(tx.now).
		Exec(ctx)
}

func readFeed(ctx context.Context, db *ent.Client) (*ent.Feed, error) {
	return db.Feed.Query().Only(ctx)
}

// lockFeed comes first in whatever numbers notices or moves deliveries, so that those take
// turns even under two owners.
func (tx *transaction) lockFeed(ctx context.Context) (*ent.Feed, error) {
	if err := tx.db.Feed.Update().AddVersion(1).Exec(ctx); err != nil {
		return nil, err
	}
	return readFeed(ctx, tx.db)
}

func (b *batch) saveNotices(ctx context.Context) error {
	var made []order.Notice
	for _, d := range b.drafts {
		made = append(made, d.Notices()...)
	}
	made, err := b.withOfferNotices(ctx, made)
	if err != nil {
		return err
	}
	b.change.Outgoing = len(made) > 0
	return b.insertRows(ctx, notices.Table, lists.Map(made, b.noticeColumns))
}

func (b *batch) noticeColumns(n order.Notice) []column {
	return []column{
		{notices.FieldBatch, unnumbered},
		{notices.FieldMerchantID, ownerOf(n)},
		{notices.FieldBody, n},
		{notices.FieldCreatedAt, b.now},
	}
}

// inFeedOrder must be a query's last condition. Left to choose, MySQL may sort all of the city's notices.
func inFeedOrder(s *entsql.Selector) {
	s.OrderBy(notices.FieldBatch, notices.FieldID)
	throughIndex(notices.Table, "notices_batch")(s)
}

func noticeOf(row *ent.Notice) order.Notice { return row.Body }

// NumberNotices puts a batch of committed notices in the feed, and queues them for the
// webhooks that want them. It reports whether more may wait.
func (s *Shard) NumberNotices(ctx context.Context) (more bool, err error) {
	anyWaits, err := s.reader.Notice.Query().Where(notices.Batch(unnumbered)).Exist(ctx)
	if !anyWaits {
		return false, err
	}
	err = s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		numbered, err := tx.numberNotices(ctx)
		more = numbered == batchSize
		return err
	})
	return more, err
}

func (tx *transaction) numberNotices(ctx context.Context) (count int, err error) {
	feed, err := tx.lockFeed(ctx)
	if err != nil {
		return 0, err
	}
	// An order's next event is written only after its last has committed, so IDs order each order's.
	rows, err := tx.db.Notice.Query().
		Where(notices.Batch(unnumbered), inFeedOrder).
		Limit(batchSize).
		Select(notices.FieldMerchantID).
		All(ctx)
	if len(rows) == 0 {
		return 0, err
	}
	// Numbers follow the clock, so that those which a restore has lost are never used again.
	next := max(feed.Batch+1, tx.now.UnixMicro())
	ids := lists.Map(rows, func(row *ent.Notice) int { return row.ID })
	// With the city alone beside the IDs, SQLite would read all of the city's notices.
	err = tx.db.Notice.Update().Where(notices.Batch(unnumbered), notices.IDIn(ids...)).SetBatch(next).Exec(ctx)
	if err != nil {
		return 0, err
	}
	owners := lists.Map(rows, func(row *ent.Notice) string { return row.MerchantID })
	if err := tx.fanOut(ctx, next, owners); err != nil {
		return 0, err
	}
	dropped, err := tx.dropOfferNotices(ctx, next, owners)
	// A cursor after a batch with nothing in it would look like one from before a restore.
	if err != nil || dropped == len(rows) {
		return dropped, err
	}
	return len(rows), tx.db.Feed.Update().SetBatch(next).Exec(ctx)
}

// FeedEnd returns the cursor after the newest notice.
func (s *Shard) FeedEnd(ctx context.Context) (Cursor, error) {
	feed, err := readFeed(ctx, s.reader)
	if err != nil {
		return Cursor{}, err
	}
	return Cursor{Batch: feed.Batch + 1}, nil
}

// Notices returns up to limit after a cursor, of one merchant or with "" of all, and the cursor after them.
func (s *Shard) Notices(
	ctx context.Context, merchantID string, after Cursor, limit int,
) ([]order.Notice, Cursor, error) {
	end, err := s.FeedEnd(ctx)
	if err != nil {
		return nil, after, err
	}
	rows, err := s.reader.Notice.Query().
		Where(notices.BatchGTE(max(after.Batch, 1)), notices.BatchLT(end.Batch), pastCursor(after)).
		Where(equalsIfGiven(notices.FieldMerchantID, merchantID)).
		Order(notices.ByBatch(), notices.ByID()).
		Limit(limit).
		All(ctx)
	if err != nil {
		return nil, after, err
	}
	// This comes last, so that rows pruned during the query cannot go unnoticed.
	if err := s.checkCursor(ctx, after); err != nil {
		return nil, after, err
	}
	if len(rows) == limit {
		last := rows[limit-1]
		end = Cursor{Batch: last.Batch, ID: last.ID}
	}
	return lists.Map(rows, noticeOf), end, nil
}

// checkCursor refuses a cursor whose reader would miss events, or has seen some that are no more.
func (s *Shard) checkCursor(ctx context.Context, c Cursor) error {
	if c == (Cursor{}) {
		return nil
	}
	lastSeen := c.Batch
	if c.ID == 0 {
		lastSeen--
	}
	isKept, err := s.reader.Notice.Query().Where(notices.Batch(lastSeen)).Exist(ctx)
	if err != nil {
		return err
	}
	feed, err := readFeed(ctx, s.reader)
	switch {
	case err != nil:
		return err
	case c.Batch <= feed.PrunedBatch:
		return refusal.New(
			refusal.CursorExpired, "events after this cursor are no longer kept; start again without one",
		)
	case !isKept && lastSeen != feed.PrunedBatch:
		return refusal.New(refusal.CursorExpired,
			"the cursor is after events that the feed does not have, as after a restore; start again without one")
	}
	return nil
}

// pastCursor is for notices that are in the cursor's batch or a later one.
func pastCursor(c Cursor) predicate.Notice {
	return notices.Or(notices.BatchGT(c.Batch), notices.IDGT(c.ID))
}

// Published returns how far the broker has confirmed the feed.
func (s *Shard) Published(ctx context.Context) (Cursor, error) {
	feed, err := readFeed(ctx, s.reader)
	if err != nil || feed.PublishedBatch <= feed.PrunedBatch {
		return Cursor{}, err
	}
	return Cursor{Batch: feed.PublishedBatch, ID: feed.PublishedID}, nil
}

// SetPublished stores that. A stale owner may turn it back, which only repeats events.
func (s *Shard) SetPublished(ctx context.Context, through Cursor) error {
	return s.writer.Feed.Update().SetPublishedBatch(through.Batch).SetPublishedID(through.ID).Exec(ctx)
}

// PruneNotices removes some of those from before a time, and reports whether it did. With
// keepUnpublished, it leaves what the broker has yet to confirm.
func (s *Shard) PruneNotices(ctx context.Context, before time.Time, keepUnpublished bool) (pruned bool, err error) {
	feed, err := readFeed(ctx, s.reader)
	if err != nil {
		return false, err
	}
	oldest, err := s.reader.Notice.Query().
		Where(notices.BatchGT(unnumbered), inFeedOrder).
		Limit(2*batchSize).
		Select(notices.FieldBatch, notices.FieldCreatedAt).
		All(ctx)
	// Batches go whole, so that one number says what is gone.
	var through, batchBefore int64
	for _, row := range oldest {
		if row.Batch != through {
			batchBefore = through
		}
		awaitsBroker := keepUnpublished && row.Batch >= feed.PublishedBatch
		if awaitsBroker || !row.CreatedAt.Before(before) {
			through = batchBefore
			break
		}
		through = row.Batch
	}
	if len(oldest) == 0 || through < oldest[0].Batch {
		return false, err
	}
	return true, s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		err := tx.db.Feed.Update().Where(feeds.PrunedBatchLT(through)).SetPrunedBatch(through).Exec(ctx)
		if err != nil {
			return err
		}
		_, err = tx.db.Notice.Delete().Where(notices.BatchGT(unnumbered), notices.BatchLTE(through)).Exec(ctx)
		return err
	})
}
