package city

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/server/internal/wake"
)

// A node that stops loses the rides of this long, which no estimate would notice.
const learnEvery = 30 * time.Second

// keepLearning has the owner store the city's rides, and every node learn from what is stored.
// A city in which nobody works is read only once.
func (r *Runtime) keepLearning(ctx context.Context, m *memory) {
	var learned time.Time
	for {
		if learned.IsZero() || m.couriers.IsAtWork() && !r.maySkip(m, learned) {
			learned = time.Now()
			if err := r.learn(ctx, m); err != nil {
				learned = time.Time{}
				r.log.Debug("learning from rides failed", "error", err)
			}
		}
		if !wake.After(ctx, learnEvery) {
			return
		}
	}
}

func (r *Runtime) learn(ctx context.Context, m *memory) error {
	current, err := m.shard.KnownCity(ctx)
	if err != nil {
		return err
	}
	rides := m.couriers.TakeRides()
	if _, owned := r.Term(); owned && len(rides) > 0 {
		trips := travel.Straight{Speeds: current.Settings.Vehicles}.Trips(rides, current.TimeZone)
		if err := m.shard.AddTrips(ctx, trips, order.System); err != nil {
			return err
		}
	}
	if _, err := m.shard.LearnHabits(ctx, current); err != nil {
		return err
	}
	return m.shard.Learn(ctx, current, false)
}
