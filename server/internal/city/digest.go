package city

import (
	"context"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

// A deposed owner's last digests are ignored for this long. It is no longer, because
// restoring the database can turn epochs back.
const epochRemembered = 5 * time.Second

// Digest is what an owner tells the other nodes, every second and when the pool changes.
// Each replaces the one before. Its fields' names are sent.
type Digest struct {
	City  string
	Epoch int64
	// Pool holds the versions of the orders that can be grabbed, by ID.
	Pool        map[string]int64
	Suggestions map[string]geo.Point
	Forecasts   map[string]dispatch.Forecast
}

func (l *loop) digest(couriers *fleet.City, orders []*order.Draft, spots dispatch.Spots) Digest {
	d := Digest{
		City:        l.city,
		Epoch:       l.epoch,
		Pool:        make(map[string]int64, len(l.pool)),
		Suggestions: spots,
		Forecasts:   l.snapshot(couriers).Forecasts(orders),
	}
	for _, o := range l.pool {
		d.Pool[o.ID] = o.Version
	}
	return d
}

// Hear leaves another node's digest for Follow.
func (l *Loops) Hear(d Digest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if d.Epoch >= l.heard[d.City].Epoch {
		l.heard[d.City] = d
	}
	wake.Nudge(l.arrived)
}

// follower is one city that another node runs.
type follower struct {
	agenda *store.Agenda
	epoch  int64
	heard  time.Time
}

// Follow puts digests into effect until ctx ends.
func (l *Loops) Follow(ctx context.Context) {
	followers := make(map[string]*follower)
	for wake.After(ctx, minRest) && wake.On(ctx, time.Hour, l.arrived) {
		l.mu.Lock()
		digests := l.heard
		l.heard = make(map[string]Digest)
		l.mu.Unlock()
		for city, d := range digests {
			if followers[city] == nil {
				followers[city] = &follower{agenda: l.store.Shard(city).Agenda()}
			}
			f := followers[city]
			if l.nudgeOf(city) != nil || d.Epoch < f.epoch && time.Since(f.heard) < epochRemembered {
				continue
			}
			f.epoch, f.heard = d.Epoch, time.Now()
			// The next digest is a second away at most.
			if err := l.show(ctx, f.agenda, d); err != nil {
				l.log.Debug("reading the pool failed", "city", city, "error", err)
			}
		}
	}
}

func (l *Loops) show(ctx context.Context, agenda *store.Agenda, d Digest) error {
	couriers, err := l.fleet.City(ctx, d.City)
	if err != nil {
		return err
	}
	couriers.SetOutlook(dispatch.OutlookOf(d.Forecasts))
	couriers.SetSuggestions(d.Suggestions)
	orders, err := agenda.Recall(ctx, d.Pool)
	if err == nil {
		couriers.SetPool(poolOf(orders), l.store.Now())
	}
	return err
}

func poolOf(orders []*order.Draft) (pool []*order.Order) {
	for _, d := range orders {
		if d.PoolRadiusMeters > 0 {
			pool = append(pool, &d.Order)
		}
	}
	return pool
}
