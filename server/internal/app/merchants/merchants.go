// Package merchants holds the use cases of merchants' records.
package merchants

import (
	"cmp"
	"context"
	"reflect"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/address"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/app/addresses"
	"github.com/courierd/courierd/store"
)

// Service carries them out.
type Service struct{ *app.Env }

// Profile is what may change of a merchant.
type Profile struct {
	// Name is "" to use their ID.
	Name string
	// Pickup may be nil.
	Pickup              *order.Stop
	ConfirmsOrders      bool
	EstimatesReadyTimes bool
}

func (p Profile) applyTo(m *merchant.Merchant) {
	m.Name = cmp.Or(p.Name, m.ID)
	m.Pickup = p.Pickup
	m.ConfirmsOrders = p.ConfirmsOrders
	m.EstimatesReadyTimes = p.EstimatesReadyTimes
}

// locate names a field at fault under the given one.
func (p *Profile) locate(ctx context.Context, finder *addresses.Finder, field string) error {
	if p.Pickup == nil {
		return nil
	}
	pickup, err := finder.LocateServed(ctx, field+".pickup", *p.Pickup)
	p.Pickup = &pickup
	return err
}

// finderFor returns one to somebody who may edit the merchant.
func (s Service) finderFor(ctx context.Context, who access.Principal, cityID, id string) (*addresses.Finder, error) {
	if err := access.Require(who, access.EditMerchant, access.Resource{City: cityID, MerchantID: id}); err != nil {
		return nil, err
	}
	current, err := s.Store.Shard(cityID).City(ctx)
	return addresses.NewFinder(s.Env, current, address.OwnerOf(id, "")), err
}

// Create adds a merchant.
func (s Service) Create(
	ctx context.Context, who access.Principal, cityID, id string, profile Profile,
) (merchant.Merchant, error) {
	m := merchant.Merchant{ID: id}
	shard, current, err := s.City(ctx, who, access.AddMerchants, cityID)
	if err != nil {
		return m, err
	}
	if err := profile.locate(ctx, addresses.NewFinder(s.Env, current, ""), "merchant"); err != nil {
		return m, err
	}
	profile.applyTo(&m)
	return shard.CreateMerchant(ctx, m, who.Actor())
}

// Get returns one merchant.
func (s Service) Get(ctx context.Context, who access.Principal, cityID, id string) (merchant.Merchant, error) {
	if err := access.Require(who, access.ReadMerchant, access.Resource{City: cityID, MerchantID: id}); err != nil {
		return merchant.Merchant{}, err
	}
	return s.Store.Shard(cityID).Merchant(ctx, id)
}

// List returns, by ID, those whose name contains the text.
func (s Service) List(
	ctx context.Context, who access.Principal, cityID, nameContains string, page store.Page,
) ([]merchant.Merchant, error) {
	shard, _, err := s.City(ctx, who, access.ListMerchants, cityID)
	if err != nil {
		return nil, err
	}
	return shard.Merchants(ctx, nameContains, page)
}

// Update gives a merchant the profile that edit makes of them. edit may run more than once.
func (s Service) Update(
	ctx context.Context, who access.Principal, cityID, id string, edit func(merchant.Merchant) (Profile, error),
) (merchant.Merchant, error) {
	finder, err := s.finderFor(ctx, who, cityID, id)
	if err != nil {
		return merchant.Merchant{}, err
	}
	shard := s.Store.Shard(cityID)
	seen, err := shard.Merchant(ctx, id)
	if err != nil {
		return seen, err
	}
	// The pickup is found first, since a transaction must not wait for a geocoder.
	located, err := edit(seen)
	if err != nil {
		return seen, err
	}
	if err := located.locate(ctx, finder, "changes"); err != nil {
		return seen, err
	}
	return shard.UpdateMerchant(ctx, id, who.Actor(), func(m *merchant.Merchant) error {
		if !reflect.DeepEqual(m.Pickup, seen.Pickup) {
			return refusal.New(refusal.VersionConflict, "somebody else has just changed this pickup; read it again")
		}
		profile, err := edit(*m)
		profile.Pickup = located.Pickup
		profile.applyTo(m)
		return err
	})
}

// Suspend stops a merchant's new orders for a reason, or with "" lets them order again.
func (s Service) Suspend(
	ctx context.Context,
	who access.Principal,
	cityID, id, reason string,
) (merchant.Merchant, error) {
	shard, err := s.Shard(who, access.AddMerchants, cityID)
	if err != nil {
		return merchant.Merchant{}, err
	}
	return shard.SetSuspension(ctx, id, reason, who.Actor())
}
