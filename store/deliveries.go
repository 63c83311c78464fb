package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/store/internal/ent"
	deliveries "github.com/courierd/courierd/store/internal/ent/delivery"
	notices "github.com/courierd/courierd/store/internal/ent/notice"
	"github.com/courierd/courierd/store/internal/ent/predicate"
	webhooks "github.com/courierd/courierd/store/internal/ent/webhook"
)

// A lane is the deliveries that wait for one webhook and one order, by ID. Only its first
// has a due time, so a long backlog adds nothing to the search for what is due.
type lane struct{ webhookID, orderID string }

func waitingFor(city, webhookID string) predicate.Delivery {
	return deliveries.And(deliveries.City(city), deliveries.WebhookID(webhookID), deliveries.Dead(false))
}

// fanOut reads the notices' bodies only if one of their merchants, or the city, has a webhook.
func (tx *transaction) fanOut(ctx context.Context, noticeIDs []int, merchantIDs []string) error {
	merchants := slices.Compact(slices.Sorted(slices.Values(append(merchantIDs, ""))))
	hooks, err := tx.db.Webhook.Query().Where(webhooks.City(tx.city()), webhooks.MerchantIDIn(merchants...)).All(ctx)
	if len(hooks) == 0 {
		return err
	}
	rows, err := tx.db.Notice.Query().Where(notices.IDIn(noticeIDs...)).Order(notices.ByID()).All(ctx)
	if err != nil {
		return err
	}
	return tx.enqueue(ctx, lists.Map(hooks, webhookOf), lists.Map(rows, func(row *ent.Notice) order.Notice { return row.Body }), webhook.Webhook.Wants)
}

// enqueue puts up to batchSize notices at the ends of their lanes.
func (tx *transaction) enqueue(ctx context.Context, to []webhook.Webhook, notices []order.Notice, wants func(webhook.Webhook, order.Notice) bool) error {
	waiting, err := readLanes(ctx, tx.db, tx.city(), lists.Map(notices, func(n order.Notice) string { return n.OrderID }))
	if err != nil {
		return err
	}
	begun := make(map[lane]bool)
	for _, row := range waiting {
		begun[lane{row.WebhookID, row.OrderID}] = true
	}
	var creates []*ent.DeliveryCreate
	for _, n := range notices {
		for _, w := range to {
			if !wants(w, n) {
				continue
			}
			create := tx.db.Delivery.Create().SetCity(w.City).SetWebhookID(w.ID).SetOrderID(n.OrderID).SetEventID(n.ID()).SetBody(n).
				SetDead(false).SetAttempts(0).SetRejections(0).SetLastError("").SetQueuedAt(tx.now)
			if key := (lane{w.ID, n.OrderID}); !begun[key] {
				begun[key] = true
				create.SetDueAt(tx.now)
			}
			creates = append(creates, create)
		}
	}
	for batch := range slices.Chunk(creates, batchSize) {
		if err := tx.db.Delivery.CreateBulk(batch...).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// readLanes returns, by ID, all that waits for some orders. It names no webhook, which
// could tempt the database onto the index of that webhook's whole backlog.
func readLanes(ctx context.Context, db *ent.Client, city string, orderIDs []string) ([]*ent.Delivery, error) {
	rows, err := db.Delivery.Query().Where(deliveries.City(city), deliveries.OrderIDIn(orderIDs...)).All(ctx)
	slices.SortFunc(rows, func(a, b *ent.Delivery) int { return a.ID - b.ID })
	return slices.DeleteFunc(rows, func(row *ent.Delivery) bool { return row.Dead }), err
}

// DueWebhooks returns the IDs of those with a delivery that is due.
func (s *Store) DueWebhooks(ctx context.Context, city string) ([]string, error) {
	return s.reader.Delivery.Query().Where(deliveries.City(city), deliveries.DueAtLTE(s.Now())).Unique(true).Select(deliveries.FieldWebhookID).Strings(ctx)
}

// DueLanes returns what waits for a webhook, for up to limit orders whose first is due.
func (s *Store) DueLanes(ctx context.Context, city, webhookID string, limit int, untriedOnly bool) (lanes [][]webhook.Delivery, err error) {
	query := s.reader.Delivery.Query().Where(waitingFor(city, webhookID), deliveries.DueAtLTE(s.Now()))
	if untriedOnly {
		query.Where(deliveries.Attempts(0))
	}
	orderIDs, err := query.Order(deliveries.ByDueAt()).Limit(limit).Select(deliveries.FieldOrderID).Strings(ctx)
	if len(orderIDs) == 0 {
		return nil, err
	}
	rows, err := readLanes(ctx, s.reader, city, orderIDs)
	lanes = make([][]webhook.Delivery, len(orderIDs))
	for _, row := range rows {
		if i := slices.Index(orderIDs, row.OrderID); row.WebhookID == webhookID {
			lanes[i] = append(lanes[i], deliveryOf(row))
		}
	}
	return lanes, err
}

// SettleDeliveries removes those that arrived, stores those that failed, and moves their lanes on.
func (s *Store) SettleDeliveries(ctx context.Context, city, webhookID string, arrived, failed []webhook.Delivery) error {
	return s.update(ctx, city, func(tx *transaction) error {
		tx.quiet = true
		if _, err := tx.lockFeed(ctx); err != nil {
			return err
		}
		for batch := range slices.Chunk(lists.Map(arrived, func(d webhook.Delivery) int { return d.ID }), batchSize) {
			if _, err := tx.db.Delivery.Delete().Where(deliveries.IDIn(batch...), deliveries.Dead(false)).Exec(ctx); err != nil {
				return err
			}
		}
		for _, d := range failed {
			update := tx.db.Delivery.Update().Where(deliveries.ID(d.ID), deliveries.Dead(false)).
				SetDead(d.Dead).SetAttempts(d.Attempts).SetRejections(d.Rejections).SetLastError(d.LastError).SetTriedAt(d.TryTime)
			setOrClear(d.DueTime, update.Mutation().SetDueAt, update.Mutation().ClearDueAt)
			if err := update.Exec(ctx); err != nil {
				return err
			}
		}
		orderIDs := lists.Map(slices.Concat(arrived, failed), func(d webhook.Delivery) string { return d.Notice.OrderID })
		return tx.promote(ctx, webhookID, slices.Compact(orderIDs))
	})
}

func (tx *transaction) promote(ctx context.Context, webhookID string, orderIDs []string) error {
	rows, err := readLanes(ctx, tx.db, tx.city(), orderIDs)
	var firsts []int
	seen := make(map[string]bool)
	for _, row := range rows {
		if row.WebhookID == webhookID && !seen[row.OrderID] {
			if seen[row.OrderID] = true; row.DueAt.IsZero() {
				firsts = append(firsts, row.ID)
			}
		}
	}
	if len(firsts) == 0 {
		return err
	}
	return tx.db.Delivery.Update().Where(deliveries.IDIn(firsts...)).SetDueAt(tx.now).Exec(ctx)
}

// Backlog says how a webhook's deliveries stand.
type Backlog struct {
	Waiting, Dead int
	LastError     string
}

// Backlog counts a webhook's deliveries.
func (s *Store) Backlog(ctx context.Context, city, webhookID string) (b Backlog, err error) {
	var waitingErr, deadErr error
	b.Waiting, waitingErr = s.reader.Delivery.Query().Where(waitingFor(city, webhookID)).Count(ctx)
	b.Dead, deadErr = s.reader.Delivery.Query().Where(deadFor(city, webhookID)).Count(ctx)
	failed, err := s.reader.Delivery.Query().Where(waitingFor(city, webhookID), deliveries.DueAtNotNil(), deliveries.AttemptsGT(0)).
		Order(deliveries.ByDueAt()).Limit(1).Select(deliveries.FieldLastError).Strings(ctx)
	b.LastError = cmp.Or(failed...)
	return b, cmp.Or(waitingErr, deadErr, err)
}

func deliveryOf(row *ent.Delivery) webhook.Delivery {
	return webhook.Delivery{
		ID: row.ID, Notice: row.Body, Attempts: row.Attempts, Rejections: row.Rejections, LastError: row.LastError,
		QueueTime: row.QueuedAt.UTC(), TryTime: row.TriedAt.UTC(), DueTime: row.DueAt.UTC(), Dead: row.Dead,
	}
}
