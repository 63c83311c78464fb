package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	payments "github.com/courierd/courierd/store/internal/ent/payment"
)

// RecordPayment gives an order a payment event, once for each event ID. A zero
// OccurTime is now.
func (s *Store) RecordPayment(ctx context.Context, city City, orderID string, given order.Payment, by order.Actor) (order.Order, error) {
	return s.withOrder(ctx, city.ID, orderID, func(change *proposal, d *order.Draft) error {
		p := given
		row, err := s.reader.Payment.Query().Where(payments.City(city.ID), payments.EventID(p.EventID)).Only(ctx)
		switch {
		case err == nil && (row.OrderID != d.ID || row.Kind != p.Kind || paymentOf(row).Amount != p.Amount):
			return refusal.New(refusal.IdempotencyKeyReused, "payment event %q was recorded with another order, kind or amount", p.EventID)
		case err == nil && !slices.ContainsFunc(d.Bill.Payments, func(known order.Payment) bool { return known.EventID == p.EventID }):
			// A twin of this event came in after the order was read.
			return ErrConflict
		case !ent.IsNotFound(err):
			return err
		}
		p.OccurTime = cmp.Or(p.OccurTime, s.Now())
		if locked := d.Bill.Rate; p.Kind == order.Settled && locked != nil && locked.Currency == p.Amount.Currency {
			// A provider's clock may put it before the order's own rate, or any.
			at := slices.MaxFunc([]time.Time{p.OccurTime, locked.EffectiveTime}, time.Time.Compare)
			market, err := readRate(ctx, s.reader, city.ID, locked.Currency, at)
			if err != nil {
				return err
			}
			p.MarketMinor = market.Home(p.Amount, city.Currency).Minor
		}
		if err := d.RecordPayment(p, change.scene(city, &d.Order, order.Cause{Actor: by})); err != nil {
			return err
		}
		change.also = func(ctx context.Context, tx *transaction) error {
			return conflictIfDuplicate(tx.db.Payment.Create().SetCity(city.ID).SetEventID(p.EventID).SetOrderID(d.ID).SetKind(p.Kind).
				SetCurrency(p.Amount.Currency).SetMinor(p.Amount.Minor).SetOccurredAt(p.OccurTime).SetCreatedAt(tx.now).Exec(ctx))
		}
		return nil
	})
}

func paymentOf(row *ent.Payment) order.Payment {
	return order.Payment{
		EventID: row.EventID, Kind: row.Kind, Amount: pricing.Money{Currency: row.Currency, Minor: row.Minor}, OccurTime: row.OccurredAt.UTC(),
	}
}
