// Package trips holds the use cases of a city's ride times: to teach it, and to ask it.
package trips

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/server/internal/app"
)

const longestRide = 24 * time.Hour

// Service carries them out.
type Service struct{ *app.Env }

// Import stores rides to learn from, and returns how many are of use.
func (s Service) Import(ctx context.Context, who access.Principal, cityID string, rides []travel.Ride) (int, error) {
	shard, current, err := s.City(ctx, who, access.EditSetup, cityID)
	if err != nil {
		return 0, err
	}
	for i, ride := range rides {
		if ride.Took <= 0 || ride.Took > longestRide {
			const want = `is required, above zero and at most a day, as "540s"`
			return 0, refusal.Invalid(fmt.Sprintf("trips[%d].duration", i), want)
		}
	}
	trips := travel.Straight{Speeds: current.Settings.Vehicles}.Trips(rides, current.TimeZone)
	if err := shard.AddTrips(ctx, trips, who.Actor()); err != nil {
		return 0, err
	}
	used := 0
	for _, ofVehicle := range trips {
		used += len(ofVehicle)
	}
	// They are stored, so a failure to learn now must not make the caller send them again.
	_ = shard.Learn(ctx, current, false)
	return used, nil
}

// Estimate sets how long each ride takes, by every trip that is stored.
func (s Service) Estimate(ctx context.Context, who access.Principal, cityID string, rides []travel.Ride) error {
	shard, current, err := s.City(ctx, who, access.ReadSetup, cityID)
	if err != nil {
		return err
	}
	if err := shard.Learn(ctx, current, true); err != nil {
		return err
	}
	now, routes := s.Store.Now(), s.routesFor(ctx, shard, current, rides)
	for i, ride := range rides {
		model := routes.Over(shard.Travel(current, cmp.Or(ride.Start, now)))
		rides[i].Took = model.Ride(ride.From, ride.To, ride.Vehicle)
	}
	return nil
}
