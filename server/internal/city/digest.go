package city

import (
	"context"
	"sync"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/wake"
)

// A deposed owner's last digests are ignored for this long. It is no longer, because
// restoring the database can turn epochs back.
const epochRemembered = 5 * time.Second

// Digest is what an owner tells the other nodes, every second and when the pool changes.
// Each replaces the one before.
type Digest struct {
	City  string
	Epoch int64
	// Pool holds the versions of the orders that can be grabbed, by ID.
	Pool        map[string]int64
	Suggestions map[string]geo.Point
	Forecasts   map[string]dispatch.Forecast
}

func (l *loop) makeDigest(orders []*order.Draft, spots dispatch.Spots) Digest {
	d := Digest{
		City:        l.id,
		Epoch:       l.epoch,
		Pool:        make(map[string]int64, len(l.pool)),
		Suggestions: spots,
		Forecasts:   l.snapshot().Forecasts(orders),
	}
	for _, o := range l.pool {
		d.Pool[o.ID] = o.Version
	}
	return d
}

// latestDigest holds the last digest that another node sent, until it is put into effect.
type latestDigest struct {
	mu      sync.Mutex
	digest  Digest
	arrived chan struct{}
}

func (l *latestDigest) put(d Digest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if d.Epoch >= l.digest.Epoch {
		l.digest = d
		wake.Nudge(l.arrived)
	}
}

func (l *latestDigest) take() (d Digest, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	d = l.digest
	l.digest = Digest{}
	return d, d.City != ""
}

// followOwner puts the digests of the city's owner into effect, until ctx ends.
func (r *Runtime) followOwner(ctx context.Context, m *memory) {
	agenda := m.shard.Agenda()
	var epoch int64
	var heard time.Time
	for wake.After(ctx, minRest) && wake.On(ctx, time.Hour, m.digest.arrived) {
		d, found := m.digest.take()
		ownEpoch, _ := r.Term()
		fromDeposedOwner := d.Epoch < epoch && time.Since(heard) < epochRemembered
		if !found || ownEpoch > 0 || fromDeposedOwner {
			continue
		}
		epoch = d.Epoch
		heard = time.Now()
		m.couriers.SetOutlook(dispatch.OutlookOf(d.Forecasts))
		m.couriers.SetSuggestions(d.Suggestions)
		orders, err := agenda.Recall(ctx, d.Pool)
		if err != nil {
			// The next digest is a second away at most.
			r.log.Debug("reading the pool failed", "error", err)
			continue
		}
		m.couriers.SetPool(poolOf(orders), m.shard.Now())
	}
}

func poolOf(orders []*order.Draft) (pool []*order.Order) {
	for _, d := range orders {
		if d.PoolRadiusMeters > 0 {
			pool = append(pool, &d.Order)
		}
	}
	return pool
}
