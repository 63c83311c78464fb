package city

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/server/internal/wake"
)

// With a road router, each node keeps the times of the legs that its city is likely to need. A round only
// reads them. Whatever the router has not answered in time is timed by what the city has learned.

const (
	// Couriers move, so what is needed is worked out afresh this often, or less where that takes long.
	routeEvery = 2 * time.Second
	// In a city with no work, only the router's correction can change.
	routeIdleEvery = learnEvery
	// A city keeps at most this many legs, at 16 bytes each and about 100 for each stop.
	mostLegs = 250_000
	// A new order sits out the rounds for up to this long, so that its first offer can go by the roads.
	routerWait = 250 * time.Millisecond
	// If no round has said for this long which orders wait, the city has another owner.
	waitingLasts = 30 * time.Second
)

// waitingRoom is where the loop shows its waiting orders to the goroutine that asks the router.
type waitingRoom struct {
	arrived chan struct{}

	mu    sync.Mutex
	shown time.Time
	// orders is replaced and never edited. newcomers are those that the router has yet to be asked about.
	orders, newcomers []*order.Draft
	// heldUntil has every order, with zero for most.
	heldUntil map[string]time.Time
}

// admit takes a round's orders, and returns them without those that are still held for the router.
func (w *waitingRoom) admit(orders []*order.Draft, now time.Time) (admitted []*order.Draft, holdsNew bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	heldUntil := make(map[string]time.Time, len(orders))
	w.shown, w.orders = now, nil
	for _, d := range orders {
		if d.State != order.PendingAssign {
			admitted = append(admitted, d)
			continue
		}
		until, known := w.heldUntil[d.ID]
		if !known {
			w.newcomers = append(w.newcomers, d)
			wake.Nudge(w.arrived)
		}
		// One that an earlier owner has already offered must stay in the rounds.
		if !known && len(d.Offers) == 0 && d.PoolRadiusMeters == 0 {
			until, holdsNew = now.Add(routerWait), true
		}
		heldUntil[d.ID] = until
		w.orders = append(w.orders, d)
		if !now.Before(until) {
			admitted = append(admitted, d)
		}
	}
	w.heldUntil = heldUntil
	return admitted, holdsNew
}

func (w *waitingRoom) waiting(now time.Time) []*order.Draft {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now.Sub(w.shown) > waitingLasts {
		w.orders, w.heldUntil = nil, nil
	}
	return w.orders
}

func (w *waitingRoom) takeNewcomers() (newcomers []*order.Draft) {
	w.mu.Lock()
	defer w.mu.Unlock()
	newcomers, w.newcomers = w.newcomers, nil
	return newcomers
}

func (w *waitingRoom) release(orders []*order.Draft) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range orders {
		if _, waits := w.heldUntil[d.ID]; waits {
			w.heldUntil[d.ID] = time.Time{}
		}
	}
}

// withoutUnrouted returns a round's orders, less the new ones that the router is being asked about.
func (l *loop) withoutUnrouted(orders []*order.Draft) []*order.Draft {
	if l.node.Roads == nil {
		return orders
	}
	admitted, holdsNew := l.waitingRoom.admit(orders, time.Now())
	if holdsNew {
		time.AfterFunc(routerWait, func() { wake.Nudge(l.changed) })
	}
	return admitted
}

// keepRouting asks the router one thing at a time. Nothing else sets the city's routes.
func (r *Runtime) keepRouting(ctx context.Context, m *memory) {
	if r.node.Roads == nil {
		return
	}
	var idleUntil, next time.Time
	for wake.On(ctx, time.Until(next), m.waitingRoom.arrived) {
		r.routeNewcomers(ctx, m)
		started := time.Now()
		if started.Before(next) {
			continue
		}
		legs := r.legsInUse(m)
		if len(legs) > 0 {
			idleUntil = time.Time{}
		}
		if started.After(idleUntil) {
			if err := r.renewRoutes(ctx, m, legs); err != nil {
				r.log.Debug("renewing the router's times failed", "error", err)
			} else if len(legs) == 0 {
				idleUntil = started.Add(routeIdleEvery)
			}
		}
		// The router and this node get at least as much rest as work.
		next = time.Now().Add(max(routeEvery, time.Since(started)))
	}
}

// legsInUse returns those of couriers' routes, and then those of the waiting orders, oldest first.
func (r *Runtime) legsInUse(m *memory) (legs []travel.Leg) {
	// Orders are read first, so that one which a courier takes meanwhile is not missed in both places.
	waiting := m.waitingRoom.waiting(time.Now())
	for _, c := range m.couriers.AtWork() {
		legs = append(legs, dispatch.LegsOf(c)...)
	}
	return r.appendLegs(r.served(legs), m, waiting, waiting)
}

// appendLegs adds those of some of the waiting orders, up to mostLegs in all.
func (r *Runtime) appendLegs(legs []travel.Leg, m *memory, some, waiting []*order.Draft) []travel.Leg {
	if len(some) > 0 {
		finder := m.couriers.Snapshot(m.shard.Now()).LegFinder(waiting)
		for i := 0; i < len(some) && len(legs) < mostLegs; i++ {
			legs = append(legs, r.served(finder.Legs(some[i]))...)
		}
	}
	return legs[:min(len(legs), mostLegs)]
}

func (r *Runtime) served(legs []travel.Leg) []travel.Leg {
	return slices.DeleteFunc(legs, func(leg travel.Leg) bool { return !r.node.Roads.Serves(leg.Vehicle) })
}

// renewRoutes forgets the legs that are out of use, and asks for those that are missing.
func (r *Runtime) renewRoutes(ctx context.Context, m *memory, inUse []travel.Leg) error {
	current, err := m.shard.KnownCity(ctx)
	if err != nil {
		return err
	}
	learned := m.shard.Travel(current, time.Time{})
	wanted := append(r.served(travel.Checks(learned)), inUse...)
	m.shard.SetRoutes(m.shard.Routes().Only(wanted).CorrectedBy(learned))
	for measured := range r.node.Roads.Measure(ctx, m.shard.Routes().Missing(wanted)) {
		m.shard.SetRoutes(m.shard.Routes().With(measured).CorrectedBy(learned))
		r.routeNewcomers(ctx, m)
	}
	return nil
}

// routeNewcomers lets them into the rounds once the router has answered or failed.
func (r *Runtime) routeNewcomers(ctx context.Context, m *memory) {
	newcomers := m.waitingRoom.takeNewcomers()
	if len(newcomers) == 0 {
		return
	}
	legs := r.appendLegs(nil, m, newcomers, m.waitingRoom.waiting(time.Now()))
	for measured := range r.node.Roads.Measure(ctx, m.shard.Routes().Missing(legs)) {
		m.shard.SetRoutes(m.shard.Routes().With(measured))
	}
	m.waitingRoom.release(newcomers)
	wake.Nudge(m.changed)
}
