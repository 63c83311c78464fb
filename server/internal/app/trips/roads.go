package trips

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/store"
)

// After this long, the rest of a call's rides are timed by what was learned.
const routerPatience = 5 * time.Second

// routesFor returns the city's routes, with a router's times for some more rides. Those are not kept.
func (s Service) routesFor(ctx context.Context, shard *store.Shard, in city.City, rides []travel.Ride) travel.Routes {
	routes := shard.Routes()
	if s.Roads == nil {
		return routes
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer time.AfterFunc(routerPatience, giveUp).Stop()

	measure := func(legs []travel.Leg) {
		for measured := range s.Roads.Measure(ctx, routes.Missing(legs)) {
			routes = routes.With(measured)
		}
	}
	learned := shard.Travel(in, time.Time{})
	measure(travel.Checks(learned))
	routes = routes.CorrectedBy(learned)
	measure(lists.Map(rides, func(ride travel.Ride) travel.Leg { return ride.Leg }))
	return routes
}
