package couriers

import (
	"context"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/board"
	"github.com/courierd/courierd/server/internal/fleet"
)

// Search asks for the couriers near a point.
type Search struct {
	Point        geo.Point
	RadiusMeters float64
	Limit        int
	// UnderLoadLimit leaves out those who can take no more.
	UnderLoadLimit bool
}

// Nearby gives found each online courier with a fresh position, nearest first.
// It asks memory alone, and holds the city's lock while found runs.
func (s Service) Nearby(
	ctx context.Context, who access.Principal, cityID string, search Search,
	found func(fleet.Found),
) error {
	live, err := s.watch(ctx, who, cityID)
	if err != nil {
		return err
	}
	record := live.Record()
	if err := record.CheckServed("point", search.Point); err != nil {
		return err
	}
	now := s.Store.Now()
	rules := record.Rules(search.Point, now)
	count := 0
	for c := range live.Nearby(search.Point, search.RadiusMeters, search.UnderLoadLimit) {
		tooBusy := search.UnderLoadLimit && c.Record.Route.Load() >= c.Record.Limit(rules.LoadLimit)
		if tooBusy || !c.Fix.Fresh(now, rules.FixFreshFor.Duration) {
			continue
		}
		count++
		found(c)
		if count == search.Limit {
			break
		}
	}
	return nil
}

// WatchBoard shows a city's board now and each time that it changes, until ctx or the caller's token ends.
func (s Service) WatchBoard(
	ctx context.Context, who access.Principal, cityID string, show func(*board.Board) error,
) error {
	if _, err := s.watch(ctx, who, cityID); err != nil {
		return err
	}
	expired := time.After(time.Until(who.ExpireTime))
	for {
		current, err := s.Cities.Board(ctx, cityID)
		if err != nil {
			return err
		}
		if err := show(current); err != nil {
			return err
		}
		select {
		case <-time.After(board.Every):
		case <-expired:
			return token.Expired(who.ExpireTime)
		case <-s.Stopping:
			return app.ErrStopping
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// watch returns a city's couriers in memory, to one who may see them all.
func (s Service) watch(ctx context.Context, who access.Principal, cityID string) (*fleet.City, error) {
	if err := access.Require(who, access.WatchFleet, access.Resource{City: cityID}); err != nil {
		return nil, err
	}
	return s.Cities.Couriers(ctx, cityID)
}
