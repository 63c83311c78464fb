package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	payments "github.com/courierd/courierd/store/internal/ent/payment"
)

// RecordPayment gives an order a payment event, once for each event ID. A zero OccurTime is now.
func (s *Shard) RecordPayment(
	ctx context.Context, orderID string, given order.Payment, by order.Actor,
) (order.Order, error) {
	current, err := s.City(ctx)
	if err != nil {
		return order.Order{}, err
	}
	return s.changeOrder(ctx, orderID, func(p *proposal, d *order.Draft) error {
		if repeated, err := s.repeatsPayment(ctx, d, given); repeated || err != nil {
			return err
		}
		payment := given
		payment.OccurTime = cmp.Or(payment.OccurTime, s.Now())
		if err := s.valueAtMarket(ctx, &payment, d.Bill.Rate, current.Currency); err != nil {
			return err
		}
		if err := d.RecordPayment(payment, p.scene(current, &d.Order, order.Cause{Actor: by})); err != nil {
			return err
		}
		p.also = func(ctx context.Context, tx *transaction) error { return tx.addPayment(ctx, d.ID, payment) }
		return nil
	})
}

// repeatsPayment reports whether the order has the event already, and refuses another under the same ID.
func (s *Shard) repeatsPayment(ctx context.Context, d *order.Draft, given order.Payment) (bool, error) {
	row, err := s.reader.Payment.Query().Where(payments.EventID(given.EventID)).Only(ctx)
	if ent.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if row.OrderID != d.ID || row.Kind != given.Kind || paymentOf(row).Amount != given.Amount {
		const reused = "payment event %q was recorded with another order, kind or amount"
		return false, refusal.New(refusal.IdempotencyKeyReused, reused, given.EventID)
	}
	if !slices.ContainsFunc(d.Bill.Payments, func(known order.Payment) bool { return known.EventID == given.EventID }) {
		// A twin of this event came in after the order was read.
		return false, ErrConflict
	}
	return true, nil
}

// valueAtMarket sets what a settlement in a foreign currency was worth when it was made.
// locked is the order's own rate, or nil.
func (s *Shard) valueAtMarket(ctx context.Context, payment *order.Payment, locked *pricing.Rate, home string) error {
	if payment.Kind != order.Settled || locked == nil || locked.Currency != payment.Amount.Currency {
		return nil
	}
	// A provider's clock may put it before the order's own rate, or any.
	at := payment.OccurTime
	if at.Before(locked.EffectiveTime) {
		at = locked.EffectiveTime
	}
	market, err := s.Rate(ctx, locked.Currency, at)
	if err != nil {
		return err
	}
	payment.MarketMinor = market.Home(payment.Amount, home).Minor
	return nil
}

func (tx *transaction) addPayment(ctx context.Context, orderID string, payment order.Payment) error {
	err := tx.db.Payment.Create().
		SetEventID(payment.EventID).
		SetOrderID(orderID).
		SetKind(payment.Kind).
		SetCurrency(payment.Amount.Currency).
		SetMinor(payment.Amount.Minor).
		SetOccurredAt(payment.OccurTime).
		SetCreatedAt(tx.now).
		Exec(ctx)
	return conflictIfDuplicate(err)
}

func paymentOf(row *ent.Payment) order.Payment {
	return order.Payment{
		EventID:   row.EventID,
		Kind:      row.Kind,
		Amount:    pricing.Money{Currency: row.Currency, Minor: row.Minor},
		OccurTime: row.OccurredAt.UTC(),
	}
}
