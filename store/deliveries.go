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

// wholeCity is the merchant of a webhook that gets every order's notices.
const wholeCity = ""

// A lane is the deliveries that wait for one webhook and one order, by ID. Only its first
// has a due time, so a long backlog adds nothing to the search for what is due.
type lane struct{ webhookID, orderID string }

func waitingFor(webhookID string) predicate.Delivery {
	return deliveries.And(deliveries.WebhookID(webhookID), deliveries.Dead(false))
}

// fanOut queues a batch of the feed for the webhooks that want it. It reads the notices' bodies only
// if one of their merchants, or the city, has a webhook.
func (tx *transaction) fanOut(ctx context.Context, feedBatch int64, merchantIDs []string) error {
	owners := lists.SortedSet(append(merchantIDs, wholeCity))
	hookRows, err := tx.db.Webhook.Query().Where(webhooks.MerchantIDIn(owners...)).All(ctx)
	if len(hookRows) == 0 {
		return err
	}
	noticeRows, err := tx.db.Notice.Query().Where(notices.Batch(feedBatch)).Order(notices.ByID()).All(ctx)
	if err != nil {
		return err
	}
	return tx.enqueue(ctx, lists.Map(hookRows, webhookOf), lists.Map(noticeRows, noticeOf), webhook.Webhook.Wants)
}

// enqueue puts up to batchSize notices at the ends of their lanes.
func (tx *transaction) enqueue(
	ctx context.Context, hooks []webhook.Webhook, news []order.Notice, wants func(webhook.Webhook, order.Notice) bool,
) error {
	waiting, err := readLanes(ctx, tx.db, lists.Map(news, func(n order.Notice) string { return n.OrderID }))
	if err != nil {
		return err
	}
	hasFirst := make(map[lane]bool)
	for _, row := range waiting {
		hasFirst[lane{row.WebhookID, row.OrderID}] = true
	}
	var creates []*ent.DeliveryCreate
	for _, n := range news {
		for _, w := range hooks {
			if !wants(w, n) {
				continue
			}
			create := tx.newDelivery(w.ID, n)
			if key := (lane{w.ID, n.OrderID}); !hasFirst[key] {
				hasFirst[key] = true
				create.SetDueAt(tx.now)
			}
			creates = append(creates, create)
		}
	}
	for some := range slices.Chunk(creates, batchSize) {
		if err := tx.db.Delivery.CreateBulk(some...).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) newDelivery(webhookID string, n order.Notice) *ent.DeliveryCreate {
	return tx.db.Delivery.Create().
		SetWebhookID(webhookID).
		SetOrderID(n.OrderID).
		SetEventID(n.ID()).
		SetBody(n).
		SetDead(false).
		SetAttempts(0).
		SetRejections(0).
		SetLastError("").
		SetQueuedAt(tx.now)
}

// readLanes returns, by ID, all that waits for some orders. It names no webhook, which
// could tempt the database onto the index of that webhook's whole backlog.
func readLanes(ctx context.Context, db *ent.Client, orderIDs []string) ([]*ent.Delivery, error) {
	rows, err := db.Delivery.Query().Where(deliveries.OrderIDIn(orderIDs...)).All(ctx)
	slices.SortFunc(rows, func(a, b *ent.Delivery) int { return a.ID - b.ID })
	return slices.DeleteFunc(rows, func(row *ent.Delivery) bool { return row.Dead }), err
}

// DueWebhooks returns the IDs of those with a delivery that is due.
func (s *Shard) DueWebhooks(ctx context.Context) ([]string, error) {
	return s.reader.Delivery.Query().
		Where(deliveries.DueAtLTE(s.Now()), throughIndex(deliveries.Table, "deliveries_due")).
		Unique(true).
		Select(deliveries.FieldWebhookID).
		Strings(ctx)
}

// DueLanes returns what waits for a webhook, for up to limit orders whose first is due.
func (s *Shard) DueLanes(
	ctx context.Context, webhookID string, limit int, untriedOnly bool,
) ([][]webhook.Delivery, error) {
	query := s.reader.Delivery.Query().Where(waitingFor(webhookID), deliveries.DueAtLTE(s.Now()))
	if untriedOnly {
		query.Where(deliveries.Attempts(0))
	}
	orderIDs, err := query.Order(deliveries.ByDueAt()).Limit(limit).Select(deliveries.FieldOrderID).Strings(ctx)
	if len(orderIDs) == 0 {
		return nil, err
	}
	rows, err := readLanes(ctx, s.reader, orderIDs)
	lanes := make([][]webhook.Delivery, len(orderIDs))
	for _, row := range rows {
		if row.WebhookID == webhookID {
			i := slices.Index(orderIDs, row.OrderID)
			lanes[i] = append(lanes[i], deliveryOf(row))
		}
	}
	return lanes, err
}

// SettleDeliveries removes those that arrived, stores those that failed, and moves their lanes on.
func (s *Shard) SettleDeliveries(ctx context.Context, webhookID string, arrived, failed []webhook.Delivery) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		if _, err := tx.lockFeed(ctx); err != nil {
			return err
		}
		for some := range slices.Chunk(arrived, batchSize) {
			if _, err := tx.db.Delivery.Delete().Where(stillWaiting(some...)).Exec(ctx); err != nil {
				return err
			}
		}
		for _, d := range failed {
			if err := tx.saveFailure(ctx, d); err != nil {
				return err
			}
		}
		return tx.moveLanesOn(ctx, webhookID, orderIDsOf(slices.Concat(arrived, failed)))
	})
}

// stillWaiting names the deliveries' orders too. With the city alone beside their IDs, SQLite
// would read the city's whole backlog.
func stillWaiting(some ...webhook.Delivery) predicate.Delivery {
	ids := lists.Map(some, func(d webhook.Delivery) int { return d.ID })
	return deliveries.And(deliveries.IDIn(ids...), deliveries.OrderIDIn(orderIDsOf(some)...), deliveries.Dead(false))
}

func orderIDsOf(some []webhook.Delivery) []string {
	return lists.SortedSet(lists.Map(some, func(d webhook.Delivery) string { return d.Notice.OrderID }))
}

func (tx *transaction) saveFailure(ctx context.Context, d webhook.Delivery) error {
	update := tx.db.Delivery.Update().
		Where(stillWaiting(d)).
		SetDead(d.Dead).
		SetAttempts(d.Attempts).
		SetRejections(d.Rejections).
		SetLastError(d.LastError).
		SetTriedAt(d.TryTime)
	setOrClear(d.DueTime, update.Mutation().SetDueAt, update.Mutation().ClearDueAt)
	return update.Exec(ctx)
}

// moveLanesOn makes the first of each lane due now, unless it has a due time.
func (tx *transaction) moveLanesOn(ctx context.Context, webhookID string, orderIDs []string) error {
	rows, err := readLanes(ctx, tx.db, orderIDs)
	var firsts []webhook.Delivery
	seen := make(map[string]bool)
	for _, row := range rows {
		if row.WebhookID != webhookID || seen[row.OrderID] {
			continue
		}
		seen[row.OrderID] = true
		if row.DueAt.IsZero() {
			firsts = append(firsts, deliveryOf(row))
		}
	}
	if len(firsts) == 0 {
		return err
	}
	return tx.db.Delivery.Update().Where(stillWaiting(firsts...)).SetDueAt(tx.now).Exec(ctx)
}

// Backlog says how a webhook's deliveries stand.
type Backlog struct {
	Waiting, Dead int
	LastError     string
}

// Backlog counts a webhook's deliveries.
func (s *Shard) Backlog(ctx context.Context, webhookID string) (b Backlog, err error) {
	if b.Waiting, err = s.reader.Delivery.Query().Where(waitingFor(webhookID)).Count(ctx); err != nil {
		return b, err
	}
	if b.Dead, err = s.reader.Delivery.Query().Where(deadFor(webhookID)).Count(ctx); err != nil {
		return b, err
	}
	failures, err := s.reader.Delivery.Query().
		Where(waitingFor(webhookID), deliveries.DueAtNotNil(), deliveries.AttemptsGT(0)).
		Order(deliveries.ByDueAt()).
		Limit(1).
		Select(deliveries.FieldLastError).
		Strings(ctx)
	b.LastError = cmp.Or(failures...)
	return b, err
}

func deliveryOf(row *ent.Delivery) webhook.Delivery {
	return webhook.Delivery{
		ID:         row.ID,
		Notice:     row.Body,
		Attempts:   row.Attempts,
		Rejections: row.Rejections,
		LastError:  row.LastError,
		QueueTime:  row.QueuedAt.UTC(),
		TryTime:    row.TriedAt.UTC(),
		DueTime:    row.DueAt.UTC(),
		Dead:       row.Dead,
	}
}
