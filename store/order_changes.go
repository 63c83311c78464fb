package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	events "github.com/courierd/courierd/store/internal/ent/orderevent"
)

// PlaceOrder returns the order that the request placed before, or else places the one that
// terms returns. A repeat gets its order even if the city's rules would now refuse it. If the
// city given is outdated, terms is asked again with the current one.
func (s *Store) PlaceOrder(
	ctx context.Context, city City, request order.Request, by order.Actor, terms func(City) (order.Order, error),
) (placed order.Order, err error) {
	if placed, err = s.placeOnce(ctx, city, request, by, terms); err == nil || Lost(err) {
		return placed, err
	}
	err = untilWon(func() error {
		row, err := s.reader.Order.Query().Where(orders.City(city.ID), orders.Caller(request.Caller), orders.IdempotencyKey(request.Key)).Only(ctx)
		if err == nil {
			placed, err = s.answerRepeat(ctx, orderOf(row), request)
		}
		if !ent.IsNotFound(err) {
			return err
		}
		if city, err = s.City(ctx, city.ID); err == nil {
			placed, err = s.placeOnce(ctx, city, request, by, terms)
		}
		return err
	})
	return placed, err
}

// placeOnce fails with ErrConflict if the city has changed, or the key or the random number is taken.
func (s *Store) placeOnce(
	ctx context.Context, city City, request order.Request, by order.Actor, terms func(City) (order.Order, error),
) (order.Order, error) {
	o, err := terms(city)
	if err != nil {
		return order.Order{}, err
	}
	// Version 7 sorts by time, so lists and the primary key follow placement.
	id, err := uuid.NewV7()
	if err != nil {
		return order.Order{}, fmt.Errorf("making an order's ID: %w", err)
	}
	o.City, o.ID, o.Number, o.Request = city.ID, id.String(), order.NewNumber(rand.Uint64()), request
	var d *order.Draft
	if err := s.proposeOnce(ctx, city.ID, func(p *proposal) error {
		d, p.cityVersion = order.Place(o, p.scene(city, &o, order.Cause{Actor: by})), city.Version
		p.save(d)
		return nil
	}); err != nil {
		return order.Order{}, err
	}
	// A repeat must get the same, to the microsecond.
	return asStored(d).Order, nil
}

// Act carries out what a dispatcher, merchant or customer does to an order. A
// repeat by the same actor changes nothing, and gets the order as it stands.
func (s *Store) Act(ctx context.Context, city City, act order.Act, by order.Actor) (order.Order, error) {
	encoded, err := json.Marshal(act)
	if err != nil {
		return order.Order{}, err
	}
	cause := order.Cause{Actor: by, CommandID: fmt.Sprintf("%x", sha256.Sum256(encoded))}
	return s.withOrder(ctx, city.ID, act.OrderID, func(p *proposal, d *order.Draft) error {
		if repeated, err := s.repeats(ctx, act, cause, d); repeated || err != nil {
			return err
		}
		if err := p.readCouriers(ctx, d.CourierID, act.CourierID); err != nil {
			return err
		}
		// An act may rely on finding the order in its courier's route.
		if err := p.unlessStale(ctx, d, nil); err != nil {
			return err
		}
		return d.Undergo(act, p.scene(city, &d.Order, cause))
	})
}

// Within this time, the same act with nothing to tell it apart is taken for a retry.
const retryWindow = time.Minute

// repeats reports whether an act has been carried out. A key or an expected version
// makes it unique. With neither, one that can be meant anew is a repeat only while
// nobody has acted since, and it is recent or the order has not moved on.
func (s *Store) repeats(ctx context.Context, act order.Act, cause order.Cause, d *order.Draft) (bool, error) {
	past, err := s.reader.OrderEvent.Query().Where(
		events.City(d.City), events.OrderID(d.ID), events.VersionLTE(d.Version),
		events.CommandIDNEQ(""), events.ActorRoleNEQ(order.CourierRole),
	).Order(ent.Desc(events.FieldVersion)).All(ctx)
	i := slices.IndexFunc(past, func(row *ent.OrderEvent) bool {
		return row.CommandID == cause.CommandID && eventOf(row).Actor == cause.Actor
	})
	switch {
	case i < 0:
		return false, err
	case act.Key != "" || act.ExpectedVersion != 0 || act.Kind == order.ActCancel || act.Kind == order.ActConfirm || act.Kind == order.ActRate || act.Kind == order.ActErase:
		return true, nil
	}
	// Dismissing a new alert is never a retry.
	recent := s.Now().Sub(past[i].CreatedAt) < retryWindow && act.Kind != order.ActDismiss
	return i == 0 && (recent || past[i].Version >= d.EditVersion), nil
}

// withOrder has body change an order, and stores it.
func (s *Store) withOrder(ctx context.Context, city, id string, body func(*proposal, *order.Draft) error) (o order.Order, err error) {
	err = s.propose(ctx, city, func(p *proposal) error {
		d, err := s.readDraft(ctx, city, id)
		if err != nil {
			return err
		}
		if err := body(p, d); err != nil {
			return err
		}
		o = d.Order
		p.save(d)
		return nil
	})
	return o, err
}
