// Package repeating holds the use cases of repeating orders, and the duty that places them. Each day's order has
// a key of its own, so two owners, or a crash between placing it and noting that, still make one.
package repeating

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/address"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/app/addresses"
	"github.com/courierd/courierd/server/internal/app/orders"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const pollEvery = 2 * time.Second

// Service carries them out.
type Service struct{ *app.Env }

func (s Service) shardOf(who access.Principal, cityID, merchantID string) (*store.Shard, error) {
	err := access.Require(who, access.PlaceOrder, access.Resource{City: cityID, MerchantID: merchantID})
	return s.Store.Shard(cityID), err
}

// Save adds one, or replaces the one with its ID. It refuses one whose next order would be refused.
func (s Service) Save(
	ctx context.Context, who access.Principal, cityID string, asked merchant.RepeatingOrder,
) (merchant.RepeatingOrder, error) {
	shard, err := s.shardOf(who, cityID, asked.MerchantID)
	if err != nil {
		return asked, err
	}
	current, err := shard.City(ctx)
	if err != nil {
		return asked, err
	}
	if _, err := shard.Merchant(ctx, asked.MerchantID); err != nil {
		return asked, err
	}
	finder := addresses.NewFinder(s.Env, current, address.OwnerOf(asked.MerchantID, ""))
	if asked.Dropoff, err = finder.LocateServed(ctx, "repeating_order.dropoff", asked.Dropoff); err != nil {
		return asked, err
	}
	now := s.Store.Now().In(current.TimeZone)
	asked.Schedule(now)
	if !asked.Paused {
		if _, err := s.orders().Price(ctx, who, current, termsOf(cityID, &asked)); err != nil {
			return asked, err
		}
	}
	replace := func(r *merchant.RepeatingOrder) error { return r.Replace(asked, now) }
	return shard.ChangeRepeatingOrder(ctx, asked.MerchantID, asked.ID, who.Actor(), replace)
}

// List returns all of a merchant's, by ID.
func (s Service) List(
	ctx context.Context, who access.Principal, cityID, merchantID string,
) ([]merchant.RepeatingOrder, error) {
	shard, err := s.shardOf(who, cityID, merchantID)
	if err != nil {
		return nil, err
	}
	return shard.RepeatingOrders(ctx, merchantID)
}

// Delete removes one, if it is there.
func (s Service) Delete(ctx context.Context, who access.Principal, cityID, merchantID, id string) error {
	shard, err := s.shardOf(who, cityID, merchantID)
	if err != nil {
		return err
	}
	return shard.DeleteRepeatingOrder(ctx, merchantID, id, who.Actor())
}

func (s Service) orders() orders.Service { return orders.Service{Env: s.Env} }

func termsOf(cityID string, r *merchant.RepeatingOrder) orders.Terms {
	terms := orders.Terms{Order: order.Order{
		City:        cityID,
		MerchantID:  r.MerchantID,
		Reference:   r.Reference,
		Pickup:      order.Stop{OnRecord: true, BranchID: r.BranchID},
		Dropoff:     r.Dropoff,
		WeightGrams: r.WeightGrams,
		Vehicle:     r.Vehicle,
		Proof:       r.Proof,
		ReadyTime:   r.NextTime,
	}}
	terms.CashToCollect = r.CashToCollect
	return terms
}

// Run places a city's orders as they fall due, until ctx ends.
func (s Service) Run(ctx context.Context, cityID string, rest *wake.Rest, log *slog.Logger) {
	pacer := wake.Pacer{Rest: rest}
	for pacer.After(ctx, pollEvery) {
		if err := s.placeDue(ctx, cityID); err != nil && ctx.Err() == nil && !store.Unavailable(err) {
			log.Error("placing a repeating order failed, and will be tried again", "city", cityID, "error", err)
		}
	}
}

func (s Service) placeDue(ctx context.Context, cityID string) error {
	shard := s.Store.Shard(cityID)
	known, err := shard.KnownCity(ctx)
	if err != nil {
		return err
	}
	due, err := shard.DueRepeatingOrders(ctx, s.Store.Now().Add(known.Settings.ScheduleLead.Duration))
	for _, r := range due {
		err = errors.Join(err, s.placeNext(ctx, known, r))
	}
	return err
}

func (s Service) placeNext(ctx context.Context, in city.City, due merchant.RepeatingOrder) error {
	now := s.Store.Now().In(in.TimeZone)
	terms := termsOf(in.ID, &due)
	terms.Malformed = due.CheckNotMissed(now)
	request := order.Request{
		Caller: "repeating:" + due.MerchantID,
		Key:    due.ID + "/" + due.NextTime.In(in.TimeZone).Format(time.DateOnly),
	}
	asMerchant := access.Principal{Role: access.Merchant, Subject: due.MerchantID, City: in.ID}
	placed, err := s.orders().PlaceUnder(ctx, asMerchant, terms, request)
	outcome := merchant.Repeat{OrderID: placed.ID, Reason: refusal.ReasonOf(err)}
	if outcome.Reason != "" {
		outcome.Message = err.Error()
	} else if err != nil {
		return err
	}
	_, err = s.Store.Shard(in.ID).ChangeRepeatingOrder(ctx, due.MerchantID, due.ID, order.System,
		func(r *merchant.RepeatingOrder) error {
			// Otherwise another node, or an edit, has moved it on.
			if r.NextTime.Equal(due.NextTime) {
				r.Advance(outcome, now)
			}
			return nil
		})
	return err
}
