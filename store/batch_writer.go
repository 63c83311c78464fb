package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/commit"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// batchWriter is a shard as its committer needs it.
type batchWriter struct{ shard *Shard }

func (w batchWriter) Go(work func()) { w.shard.store.inBackground(work) }

func (w batchWriter) Outdated(p *proposal) bool { return w.shard.store.cache.Outdates(p.drafts) }

// Conflicts reads, once for a whole batch, what its proposals took on trust: that the city is as
// remembered, and that a new order's key is unused.
func (w batchWriter) Conflicts(proposals []*proposal) ([]bool, error) {
	ctx := w.shard.store.open
	var current city.City
	if slices.ContainsFunc(proposals, func(p *proposal) bool { return p.cityVersion != 0 }) {
		var err error
		if current, err = w.shard.City(ctx); err != nil {
			return nil, err
		}
	}
	used, err := w.usedKeys(ctx, proposals)
	if err != nil {
		return nil, err
	}
	return lists.Map(proposals, func(p *proposal) bool {
		if p.cityVersion != 0 && p.cityVersion < current.Version {
			return true
		}
		return p.placesOrder() && used[requestRow(p.drafts[0].Request.Caller, p.drafts[0].Request.Key)]
	}), nil
}

// usedKeys returns those of the new orders' idempotency keys that have placed an order before.
func (w batchWriter) usedKeys(ctx context.Context, proposals []*proposal) (map[commit.Row]bool, error) {
	var callers, keys []string
	for _, p := range proposals {
		if p.placesOrder() {
			callers = append(callers, p.drafts[0].Request.Caller)
			keys = append(keys, p.drafts[0].Request.Key)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	// Two lists may find a pair that nobody asked for. For an OR of pairs, SQLite reads all the city's orders.
	rows, err := w.shard.reader.Order.Query().
		Where(orders.CallerIn(callers...), orders.IdempotencyKeyIn(keys...)).
		Where(throughIndex(orders.Table, ordersByRequest)).
		Select(orders.FieldCaller, orders.FieldIdempotencyKey).
		All(ctx)
	used := make(map[commit.Row]bool, len(rows))
	for _, row := range rows {
		used[requestRow(row.Caller, row.IdempotencyKey)] = true
	}
	return used, err
}

// Write stores all the proposals or none, and tells the cache and the listeners.
func (w batchWriter) Write(proposals []*proposal) error {
	s, ctx := w.shard, w.shard.store.open
	began := time.Now()
	tx, err := s.transact(ctx, func(tx *transaction) error { return newBatch(tx, proposals).write(ctx) })
	if errors.Is(err, ErrConflict) && len(proposals) == 1 {
		// It may have been decided on an outdated copy, which the next attempt must not find.
		s.Forget(proposals[0].change())
	}
	if !mayHaveCommitted(err) {
		return err
	}
	for _, p := range proposals {
		change := p.change()
		change.Outgoing = tx.change.Outgoing
		if err == nil {
			s.store.cache.LearnCommit(s.cityID, change.Couriers, change.Drafts, began)
		}
		s.announce(change, err)
	}
	return err
}
