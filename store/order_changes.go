package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/google/uuid"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/cache"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// Terms returns the order that a request asks for in a city as it stands, or refuses it.
type Terms func(city.City) (order.Order, error)

// FirstOffers may add offers to an order that is about to be stored. Most orders then need no commit of the loop's.
type FirstOffers func(city.City, *order.Draft)

// placing is a call of PlaceOrder.
type placing struct {
	request order.Request
	by      order.Actor
	terms   Terms
	offer   FirstOffers
}

// PlaceOrder returns the order that the request placed before, or else places the one that
// terms returns. A repeat gets its order even if the city's rules would now refuse it.
// terms and offer may be asked more than once, and offer may be nil.
func (s *Shard) PlaceOrder(
	ctx context.Context, request order.Request, by order.Actor, terms Terms, offer FirstOffers,
) (order.Order, error) {
	call := placing{request: request, by: by, terms: terms, offer: offer}
	// Most requests are new, in a city that has not changed, so the first attempt reads nothing.
	// A known repeat skips it, since its terms may cost calls to a geocoder and a router.
	if !s.store.cache.HasPlaced(s.cityID, request) {
		remembered, err := s.KnownCity(ctx)
		if err != nil {
			return order.Order{}, err
		}
		placed, err := s.placeOnce(ctx, remembered, call)
		if err == nil || Lost(err) {
			return placed, err
		}
	}
	var placed order.Order
	err := dialect.RetryLostRaces(func() (err error) {
		placed, err = s.repeatOrPlace(ctx, call)
		return err
	})
	return placed, err
}

func (s *Shard) repeatOrPlace(ctx context.Context, call placing) (order.Order, error) {
	earlier, err := s.reader.Order.Query().Where(placedBy(call.request)).Only(ctx)
	if err == nil {
		return s.answerRepeat(ctx, orderOf(earlier), call.request)
	}
	if !ent.IsNotFound(err) {
		return order.Order{}, err
	}
	current, err := s.City(ctx)
	if err != nil {
		return order.Order{}, err
	}
	return s.placeOnce(ctx, current, call)
}

func placedBy(request order.Request) predicate.Order {
	return orders.And(orders.Caller(request.Caller), orders.IdempotencyKey(request.Key))
}

// placeOnce fails with ErrConflict if the city has changed, or the key or the random number is taken.
func (s *Shard) placeOnce(ctx context.Context, in city.City, call placing) (order.Order, error) {
	o, err := call.terms(in)
	if err != nil {
		return order.Order{}, err
	}
	// Version 7 sorts by time, so lists and the primary key follow placement.
	id, err := uuid.NewV7()
	if err != nil {
		return order.Order{}, fmt.Errorf("making an order's ID: %w", err)
	}
	o.City = s.cityID
	o.ID = id.String()
	o.Number = order.NewNumber(rand.Uint64())
	o.Request = call.request

	var d *order.Draft
	err = s.proposeOnce(ctx, func(p *proposal) error {
		p.cityVersion = in.Version
		d = order.Place(o, p.scene(in, &o, order.Cause{Actor: call.by}))
		if call.offer != nil {
			call.offer(in, d)
		}
		p.save(d)
		return nil
	})
	if err != nil {
		return order.Order{}, err
	}
	// A repeat must get the same, to the microsecond.
	return cache.AsStored(d).Order, nil
}

// Act carries out what a dispatcher, merchant or customer does to an order. A
// repeat by the same actor changes nothing, and gets the order as it stands.
func (s *Shard) Act(ctx context.Context, act order.Act, by order.Actor) (order.Order, error) {
	current, err := s.City(ctx)
	if err != nil {
		return order.Order{}, err
	}
	encoded, err := json.Marshal(act)
	if err != nil {
		return order.Order{}, err
	}
	cause := order.Cause{Actor: by, CommandID: fmt.Sprintf("%x", sha256.Sum256(encoded))}
	return s.changeOrder(ctx, act.OrderID, func(p *proposal, d *order.Draft) error {
		earlier, err := s.earlierActs(ctx, d)
		if err != nil || act.Repeats(cause, earlier, &d.Order, s.Now()) {
			return err
		}
		involved := []string{d.CourierID, act.CourierID}
		if act.CashAt != "" {
			involved = append(involved, d.CashCollectors()...)
		}
		if err := p.readCouriers(ctx, involved...); err != nil {
			return err
		}
		// An act may rely on finding the order in its courier's route.
		if err := p.checkUnchanged(ctx, d); err != nil {
			return err
		}
		scene := p.scene(current, &d.Order, cause)
		if act.Kind == order.ActAssign || act.Kind == order.ActReassign || act.Kind == order.ActUphold {
			if scene.Shift, err = s.runInHand(ctx, p.couriers[act.CourierID]); err != nil {
				return err
			}
		}
		return d.ApplyAct(act, scene)
	})
}

// earlierActs returns the events that acts have left on an order, newest first.
func (s *Shard) earlierActs(ctx context.Context, d *order.Draft) ([]order.Event, error) {
	all, err := s.Events(ctx, d.ID, EventFilter{Through: d.Version, Limit: math.MaxInt32})
	slices.Reverse(all)
	isOther := func(e order.Event) bool { return e.CommandID == "" || e.Actor.Role == order.CourierRole }
	return slices.DeleteFunc(all, isOther), err
}

// changeOrder has edit change an order, and stores it. edit may run more than once.
func (s *Shard) changeOrder(
	ctx context.Context, id string, edit func(*proposal, *order.Draft) error,
) (changed order.Order, err error) {
	err = s.propose(ctx, func(p *proposal) error {
		d, err := s.readDraft(ctx, id)
		if err != nil {
			return err
		}
		if err := edit(p, d); err != nil {
			return err
		}
		changed = d.Order
		p.save(d)
		return nil
	})
	return changed, err
}
