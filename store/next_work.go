package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/store/internal/ent"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	messages "github.com/courierd/courierd/store/internal/ent/message"
	notices "github.com/courierd/courierd/store/internal/ent/notice"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	repeating "github.com/courierd/courierd/store/internal/ent/repeatingorder"
)

// NextWork returns when the city next has a deadline, an event or a message to send, or a repeating order
// to place a lead ahead of its time. That may be in the past, and is never after latest.
func (s *Shard) NextWork(ctx context.Context, latest time.Time, lead time.Duration) (time.Time, error) {
	// Numbering a notice makes its deliveries, so notices are read first.
	if anyWaits, err := s.reader.Notice.Query().Where(notices.Batch(unnumbered)).Exist(ctx); anyWaits || err != nil {
		return s.Now(), err
	}
	next := Storable(latest)
	delivery, err := s.reader.Delivery.Query().Where(deliveries.DueAtLT(next)).
		Order(deliveries.ByDueAt()).Select(deliveries.FieldDueAt).First(ctx)
	if err == nil {
		next = delivery.DueAt
	} else if !ent.IsNotFound(err) {
		return next, err
	}
	message, err := s.reader.Message.Query().Where(messages.DueAtLT(next)).
		Order(messages.ByDueAt()).Select(messages.FieldDueAt).First(ctx)
	if err == nil {
		next = message.DueAt
	} else if !ent.IsNotFound(err) {
		return next, err
	}
	due, err := s.reader.Order.Query().Where(orders.DueAtLT(next)).
		Order(orders.ByDueAt()).Select(orders.FieldDueAt).First(ctx)
	if err == nil {
		next = due.DueAt
	} else if !ent.IsNotFound(err) {
		return next, err
	}
	repeat, err := s.reader.RepeatingOrder.Query().Where(repeating.NextAtLT(next.Add(lead))).
		Order(repeating.ByNextAt()).Select(repeating.FieldNextAt).First(ctx)
	if err == nil {
		next = repeat.NextAt.Add(-lead)
	}
	return next, ent.MaskNotFound(err)
}
