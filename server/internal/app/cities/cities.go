// Package cities holds the use cases of a city's set-up: its record, settings, zones and prices.
package cities

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/store"
)

// Service carries them out.
type Service struct{ *app.Env }

// Profile is what an operator may change of a city.
type Profile struct {
	// Name is "" to use the city's ID.
	Name            string
	TimeZone        *time.Location
	DispatcherPhone string
	// Center may be nil.
	Center *geo.Point
}

func (p Profile) applyTo(c *city.City) {
	c.Name = cmp.Or(p.Name, c.ID)
	c.TimeZone = p.TimeZone
	c.Center = p.Center
	c.DispatcherPhone = p.DispatcherPhone
}

// Create adds a city with the default settings and tariffs. It needs only its ID, currency and whether it is a sandbox.
func (s Service) Create(ctx context.Context, who access.Principal, c city.City, profile Profile) (city.City, error) {
	shard, err := s.Shard(who, access.ManageCities, c.ID)
	if err != nil {
		return c, err
	}
	if _, err := pricing.Decimals(c.Currency); err != nil {
		return c, refusal.Invalid("city.currency", "%v", err)
	}
	c.Settings = settings.Default()
	profile.applyTo(&c)
	return shard.CreateCity(ctx, c, who.Actor())
}

// Get returns a city.
func (s Service) Get(ctx context.Context, who access.Principal, id string) (city.City, error) {
	_, current, err := s.City(ctx, who, access.ReadCity, id)
	return current, err
}

// Require refuses an action in a city that does not exist. For a city in use it needs no database.
func (s Service) Require(ctx context.Context, who access.Principal, action access.Action, id string) error {
	_, _, err := s.Narrow(ctx, who, action, access.Resource{City: id})
	return err
}

// List returns, by ID, the cities that the caller may see. One whose shard is down is as this node last
// read it, or is left out if it never has.
func (s Service) List(ctx context.Context, who access.Principal, page store.Page) (found []city.City, err error) {
	ids := slices.DeleteFunc(who.Cities(), func(id string) bool { return id <= page.After })
	if who.City == "" {
		if ids, err = s.Store.Global().CityIDs(ctx, page.After, 0); err != nil {
			return nil, err
		}
	}
	for _, id := range ids {
		c, err := s.Get(ctx, who, id)
		if store.ShardDown(err) {
			c, err = s.Store.Shard(id).KnownCity(ctx)
		}
		// A token may name a city that does not exist yet.
		if refusal.ReasonOf(err) == refusal.NotFound || store.ShardDown(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		found = append(found, c)
		if len(found) == page.Size {
			break
		}
	}
	return found, nil
}

// Update gives a city the profile that edit makes of it. edit may run more than once.
func (s Service) Update(
	ctx context.Context, who access.Principal, id string, edit func(city.City) (Profile, error),
) (city.City, error) {
	shard, err := s.Shard(who, access.ManageCities, id)
	if err != nil {
		return city.City{}, err
	}
	return shard.UpdateCity(ctx, who.Actor(), func(c *city.City) error {
		profile, err := edit(*c)
		if err == nil {
			profile.applyTo(c)
		}
		return err
	})
}
