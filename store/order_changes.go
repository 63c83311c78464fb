package store

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/google/uuid"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
	payments "github.com/courierd/courierd/store/internal/ent/payment"
)

// PlaceOrder returns the order that the request placed before, or else places
// the one that terms returns. A repeat never reaches terms, so it gets its order
// even if the city's rules would now refuse it.
func (s *Store) PlaceOrder(
	ctx context.Context, city City, request order.Request, by order.Actor, terms func() (order.Order, error),
) (placed order.Order, err error) {
	for range maxAttempts {
		if placed, err = s.placeOnce(ctx, city, request, by, terms); !lostRace(err) {
			break
		}
	}
	return placed, err
}

// placeOnce fails with ErrConflict if the key or the random number is taken.
func (s *Store) placeOnce(
	ctx context.Context, city City, request order.Request, by order.Actor, terms func() (order.Order, error),
) (order.Order, error) {
	row, err := s.reader.Order.Query().
		Where(orders.City(city.ID), orders.Caller(request.Caller), orders.IdempotencyKey(request.Key)).Only(ctx)
	switch {
	case err == nil && row.Fingerprint == request.Fingerprint:
		return orderOf(row), nil
	case err == nil:
		return order.Order{}, refusal.New(refusal.IdempotencyKeyReused,
			"this idempotency key placed order %s, with a different body; a new order needs a new key", row.ID)
	case !ent.IsNotFound(err):
		return order.Order{}, err
	}
	o, err := terms()
	if err != nil {
		return order.Order{}, err
	}
	// Version 7 sorts by time, so lists and the primary key follow placement.
	id, err := uuid.NewV7()
	if err != nil {
		return order.Order{}, fmt.Errorf("making an order's ID: %w", err)
	}
	o.City, o.ID, o.Number, o.Request = city.ID, id.String(), order.NewNumber(rand.Uint64()), request
	err = s.attempt(ctx, city.ID, func(tx *transaction) error {
		d := order.Place(o, tx.cause(by), city.Settings)
		o = d.Order
		return tx.saveOrder(ctx, d)
	})
	return o, err
}

// CancelOrder cancels an order. The same actor repeating the same reason gets
// the order again.
func (s *Store) CancelOrder(ctx context.Context, city, id, reason string, by order.Actor) (order.Order, error) {
	return s.withOrder(ctx, city, id, func(tx *transaction, d *order.Draft) error {
		if d.State == order.Cancelled && d.CancelReason == reason {
			repeated, err := tx.db.OrderEvent.Query().Where(events.City(city), events.OrderID(id),
				events.State(order.Cancelled), events.ActorRole(by.Role), events.ActorID(by.ID)).Exist(ctx)
			if repeated || err != nil {
				return err
			}
		}
		if !d.State.Held() {
			return d.Cancel(reason, nil, tx.cause(by))
		}
		_, err := tx.changeCourier(ctx, d.CourierID, func(holder *courier.Courier) error {
			return d.Cancel(reason, holder, tx.cause(by))
		})
		return err
	})
}

// AssignOrder gives a waiting order to a courier. If it is already theirs,
// nothing changes.
func (s *Store) AssignOrder(ctx context.Context, city City, id, courierID, reason string, by order.Actor) (order.Order, error) {
	var assigned order.Order
	_, err := s.withCourier(ctx, city.ID, courierID, func(tx *transaction, c *courier.Courier) error {
		d, err := tx.readDraft(ctx, id)
		if err != nil {
			return err
		}
		if repeated := d.CourierID == courierID && d.State != order.Cancelled; !repeated {
			if err := d.Assign(c, reason, tx.cause(by), city.Settings); err != nil {
				return err
			}
		}
		assigned = d.Order
		return tx.saveOrder(ctx, d)
	})
	return assigned, err
}

// RecordPayment pays an order, once for each event ID. A zero OccurTime is now.
func (s *Store) RecordPayment(ctx context.Context, city City, payment order.Payment, by order.Actor) (order.Order, error) {
	return s.withOrder(ctx, city.ID, payment.OrderID, func(tx *transaction, d *order.Draft) error {
		// The order was read first: if a twin of this event has paid it, this finds the twin.
		row, err := tx.db.Payment.Query().Where(payments.City(city.ID), payments.EventID(payment.EventID)).Only(ctx)
		switch {
		case err == nil && (row.OrderID != payment.OrderID || paymentOf(row).Amount != payment.Amount):
			return refusal.New(refusal.IdempotencyKeyReused, "payment event %q was recorded with another order or amount", payment.EventID)
		case err == nil && d.State == order.Created:
			return ErrConflict
		case !ent.IsNotFound(err):
			return err
		}
		if err := d.Pay(payment, tx.cause(by), city.Settings); err != nil {
			return err
		}
		create := tx.db.Payment.Create().SetCity(city.ID).SetEventID(payment.EventID).SetOrderID(d.ID).SetKind("CAPTURED").
			SetCurrency(payment.Amount.Currency).SetMinor(payment.Amount.Minor).SetCreatedAt(tx.now).SetOccurredAt(tx.now)
		if !payment.OccurTime.IsZero() {
			create.SetOccurredAt(Storable(payment.OccurTime))
		}
		return conflictIfDuplicate(create.Exec(ctx))
	})
}

// withOrder runs body on an order in a transaction, and saves the order.
func (s *Store) withOrder(ctx context.Context, city, id string, body func(*transaction, *order.Draft) error) (o order.Order, err error) {
	err = s.update(ctx, city, func(tx *transaction) error {
		d, err := tx.readDraft(ctx, id)
		if err != nil {
			return err
		}
		if err := body(tx, d); err != nil {
			return err
		}
		o = d.Order
		return tx.saveOrder(ctx, d)
	})
	return o, err
}
