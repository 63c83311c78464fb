package store

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	feeds "github.com/courierd/courierd/store/internal/ent/feed"
	notices "github.com/courierd/courierd/store/internal/ent/notice"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// Waits returns how long each ready order has waited for a courier, in no order. It asks the
// database and not the city's loop, so that it tells the truth when the loop is stuck.
func (s *Store) Waits(ctx context.Context, city string) ([]time.Duration, error) {
	now := s.Now()
	rows, err := s.reader.Order.Query().Where(orders.City(city), orders.State(order.PendingAssign), orders.WaitsFromLTE(now)).Select(orders.FieldWaitsFrom).All(ctx)
	return lists.Map(rows, func(row *ent.Order) time.Duration { return now.Sub(row.WaitsFrom) }), err
}

// LatestFinished returns some of those that have finished since a time, with only their state and times.
func (s *Store) LatestFinished(ctx context.Context, city string, since time.Time, limit int) ([]order.Order, error) {
	rows, err := s.reader.Order.Query().Where(orders.City(city), orders.FinishedAtGTE(since)).Order(ent.Desc(orders.FieldFinishedAt)).Limit(limit).
		Select(orders.FieldState, orders.FieldWaitsFrom, orders.FieldAssignedAt, orders.FieldPromisedAt, orders.FieldFinishedAt).All(ctx)
	return lists.Map(rows, orderOf), err
}

// Piles counts what awaits a person or an outside service.
type Piles struct{ Attention, Deliveries, DeadLetters, Unpublished int }

// Piles counts a city's. Unpublished is 0 unless there is a broker.
func (s *Store) Piles(ctx context.Context, city string, broker bool) (p Piles, err error) {
	var attentionErr, allErr, deadErr error
	p.Attention, attentionErr = s.reader.Order.Query().Where(orders.City(city), orders.AttentionGT("")).Count(ctx)
	p.Deliveries, allErr = s.reader.Delivery.Query().Where(deliveries.City(city), deliveries.Dead(false)).Count(ctx)
	p.DeadLetters, deadErr = s.reader.Delivery.Query().Where(deliveries.City(city), deliveries.Dead(true)).Count(ctx)
	if err := cmp.Or(attentionErr, allErr, deadErr); err != nil || !broker {
		return p, err
	}
	published, err := s.Published(ctx, city)
	if err == nil {
		p.Unpublished, err = s.reader.Notice.Query().Where(notices.City(city), notices.BatchGTE(published.Batch),
			notices.Or(notices.BatchGT(published.Batch), notices.IDGT(published.ID))).Count(ctx)
	}
	return p, err
}

// Announced is what a chat robot has been told of a city, so that a new owner does not say it again.
type Announced struct {
	Backlog bool
	// Through is the time up to which orders that need a person have been named.
	Through time.Time
}

// Announced returns a city's.
func (s *Store) Announced(ctx context.Context, city string) (Announced, error) {
	feed, err := s.reader.Feed.Get(ctx, city)
	if err != nil {
		return Announced{}, err
	}
	return Announced{feed.Backlogged, feed.AlertedThrough.UTC()}, nil
}

// SetAnnounced stores a city's.
func (s *Store) SetAnnounced(ctx context.Context, city string, a Announced) error {
	return s.writer.Feed.Update().Where(feeds.ID(city)).SetBacklogged(a.Backlog).SetAlertedThrough(a.Through).Exec(ctx)
}

// Queue returns the dispatchers' queue. Its orders have only their ID, number, reference, attention and update time.
func (s *Store) Queue(ctx context.Context, city string) ([]order.Order, error) {
	rows, err := s.reader.Order.Query().Where(orders.City(city), orders.AttentionGT("")).
		Select(orders.FieldNumber, orders.FieldReference, orders.FieldAttention, orders.FieldUpdatedAt).All(ctx)
	return lists.Map(rows, orderOf), err
}
