package store

import (
	"context"
	"slices"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/store/internal/ent"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

func deadFor(city, webhookID string) predicate.Delivery {
	return deliveries.And(deliveries.City(city), deliveries.WebhookID(webhookID), deliveries.Dead(true), deliveries.DueAtIsNil())
}

// DeadLetters lists up to limit of a webhook's with IDs above the given one, oldest first.
func (s *Store) DeadLetters(ctx context.Context, city, webhookID string, after, limit int) ([]webhook.Delivery, error) {
	rows, err := s.reader.Delivery.Query().Where(deadFor(city, webhookID), deliveries.IDGT(after)).Order(deliveries.ByID()).Limit(limit).All(ctx)
	return lists.Map(rows, deliveryOf), err
}

// ReplayDeadLetters queues again those with the given event IDs, or with none all, and counts them.
func (s *Store) ReplayDeadLetters(ctx context.Context, city, webhookID string, eventIDs []string) (count int, err error) {
	query := s.reader.Delivery.Query().Where(deadFor(city, webhookID))
	if len(eventIDs) > 0 {
		query.Where(deliveries.EventIDIn(eventIDs...))
	}
	ids, err := query.IDs(ctx)
	if err != nil {
		return 0, err
	}
	slices.Sort(ids)
	for batch := range slices.Chunk(ids, batchSize) {
		var rows []*ent.Delivery
		err := s.withWebhook(ctx, city, webhookID, func(tx *transaction, w webhook.Webhook) (err error) {
			if rows, err = tx.db.Delivery.Query().Where(deliveries.IDIn(batch...), deadFor(city, webhookID)).Order(deliveries.ByID()).All(ctx); err != nil {
				return err
			}
			if _, err := tx.db.Delivery.Delete().Where(deliveries.IDIn(batch...), deadFor(city, webhookID)).Exec(ctx); err != nil {
				return err
			}
			always := func(webhook.Webhook, order.Notice) bool { return true }
			return tx.enqueue(ctx, []webhook.Webhook{w}, lists.Map(rows, func(row *ent.Delivery) order.Notice { return row.Body }), always)
		})
		if err != nil {
			return count, err
		}
		count += len(rows)
	}
	return count, nil
}
