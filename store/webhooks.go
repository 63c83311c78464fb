package store

import (
	"context"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/store/internal/ent"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	webhooks "github.com/courierd/courierd/store/internal/ent/webhook"
)

const maxWebhooksEach = 20

// CreateWebhook stores a webhook, or returns the one that has its ID.
func (s *Store) CreateWebhook(ctx context.Context, given webhook.Webhook) (w webhook.Webhook, err error) {
	err = s.update(ctx, given.City, func(tx *transaction) error {
		if _, err := tx.lockFeed(ctx); err != nil {
			return err
		}
		if w, err = readWebhook(ctx, tx.db, given.City, given.ID); refusal.ReasonOf(err) != refusal.NotFound {
			return err
		}
		count, err := tx.db.Webhook.Query().Where(webhooks.City(given.City), webhooks.MerchantID(given.MerchantID)).Count(ctx)
		if err != nil {
			return err
		}
		if count >= maxWebhooksEach {
			return refusal.New(refusal.LimitReached, "there are %d webhooks already, which is the limit; delete one", count)
		}
		w = given
		w.CreateTime = tx.now
		return tx.db.Webhook.Create().SetCity(w.City).SetWebhookID(w.ID).SetMerchantID(w.MerchantID).SetCreatedAt(w.CreateTime).
			SetURL(w.URL).SetTypes(w.Types).SetPaused(w.Paused).SetSecrets(w.Secrets).Exec(ctx)
	})
	return w, err
}

// UpdateWebhook applies edit, which may run more than once, and makes what waits due now.
func (s *Store) UpdateWebhook(ctx context.Context, city, id string, edit func(*webhook.Webhook) error) (w webhook.Webhook, err error) {
	err = s.withWebhook(ctx, city, id, func(tx *transaction, stored webhook.Webhook) error {
		w = stored
		if err := edit(&w); err != nil {
			return err
		}
		if stored.Paused && !w.Paused {
			// Their day of retries starts now.
			if err := tx.db.Delivery.Update().Where(waitingFor(city, id)).SetQueuedAt(tx.now).Exec(ctx); err != nil {
				return err
			}
		}
		err := tx.db.Delivery.Update().Where(waitingFor(city, id), deliveries.DueAtGT(tx.now)).SetDueAt(tx.now).Exec(ctx)
		if err != nil {
			return err
		}
		return tx.db.Webhook.Update().Where(webhooks.City(city), webhooks.WebhookID(id)).
			SetURL(w.URL).SetTypes(w.Types).SetPaused(w.Paused).SetSecrets(w.Secrets).Exec(ctx)
	})
	return w, err
}

// DeleteWebhook removes a webhook with its deliveries.
func (s *Store) DeleteWebhook(ctx context.Context, city, id string) error {
	return s.withWebhook(ctx, city, id, func(tx *transaction, _ webhook.Webhook) error {
		if _, err := tx.db.Delivery.Delete().Where(deliveries.City(city), deliveries.WebhookID(id)).Exec(ctx); err != nil {
			return err
		}
		_, err := tx.db.Webhook.Delete().Where(webhooks.City(city), webhooks.WebhookID(id)).Exec(ctx)
		return err
	})
}

func (s *Store) withWebhook(ctx context.Context, city, id string, body func(*transaction, webhook.Webhook) error) error {
	return s.update(ctx, city, func(tx *transaction) error {
		tx.change.Outgoing = true
		if _, err := tx.lockFeed(ctx); err != nil {
			return err
		}
		w, err := readWebhook(ctx, tx.db, city, id)
		if err != nil {
			return err
		}
		return body(tx, w)
	})
}

// Webhook returns one webhook.
func (s *Store) Webhook(ctx context.Context, city, id string) (webhook.Webhook, error) {
	return readWebhook(ctx, s.reader, city, id)
}

// Webhooks lists, by ID, one merchant's or with "" all.
func (s *Store) Webhooks(ctx context.Context, city, merchantID string, page Page) ([]webhook.Webhook, error) {
	query := s.reader.Webhook.Query().Where(webhooks.City(city), webhooks.WebhookIDGT(page.After))
	if merchantID != "" {
		query.Where(webhooks.MerchantID(merchantID))
	}
	rows, err := query.Order(webhooks.ByWebhookID()).Limit(page.Size).All(ctx)
	return lists.Map(rows, webhookOf), err
}

// WebhookNotFound is the refusal for one that does not exist, or is somebody else's.
func WebhookNotFound(id string) error {
	return refusal.New(refusal.NotFound, "webhook %.64q is not found", id)
}

func readWebhook(ctx context.Context, db *ent.Client, city, id string) (webhook.Webhook, error) {
	row, err := db.Webhook.Query().Where(webhooks.City(city), webhooks.WebhookID(id)).Only(ctx)
	if ent.IsNotFound(err) {
		return webhook.Webhook{}, WebhookNotFound(id)
	}
	if err != nil {
		return webhook.Webhook{}, err
	}
	return webhookOf(row), nil
}

func webhookOf(row *ent.Webhook) webhook.Webhook {
	return webhook.Webhook{
		City: row.City, ID: row.WebhookID, MerchantID: row.MerchantID, URL: row.URL, Types: row.Types, Paused: row.Paused,
		Secrets: row.Secrets, CreateTime: row.CreatedAt.UTC(),
	}
}
