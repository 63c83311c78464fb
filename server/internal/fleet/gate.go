package fleet

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
)

// A crowd is over in seconds. A grab that comes after this just asks the database.
const gateLife = time.Minute

// gates keep a crowd of grabs from the database, by listing.
type gates struct {
	mu   sync.Mutex
	open map[string]*gate
}

type gate struct {
	// turn is held by the grab in flight, and guards the rest.
	turn  chan struct{}
	taken bool
	// excepted are those whose answer, once it is taken, may be another than "taken".
	excepted []string
}

// Grab runs a grab, or answers it from memory. Grabs of one listing take turns, so
// nobody hears that it is taken until the database has said so. That answer is not
// stored, and need not be: a listing that is taken stays taken.
func (f *Fleet) Grab(ctx context.Context, city string, command order.Command, claimed time.Time) error {
	g := f.gates.of(city + "/" + command.Target)
	select {
	case g.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-g.turn }()
	if g.taken && !slices.Contains(g.excepted, command.CourierID) {
		return order.ErrTaken
	}
	answer := f.store.Shard(city).RunCommand(ctx, command, claimed)
	if !g.taken && (answer == nil || refusal.ReasonOf(answer) == refusal.OrderTaken) {
		// If this fails, the next grab asks the database too.
		excepted, err := f.store.Shard(city).Grabbers(ctx, command.Target)
		g.taken, g.excepted = err == nil, excepted
	}
	return answer
}

func (gs *gates) of(key string) *gate {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if gs.open[key] == nil {
		gs.open[key] = &gate{turn: make(chan struct{}, 1)}
		time.AfterFunc(gateLife, func() {
			gs.mu.Lock()
			defer gs.mu.Unlock()
			delete(gs.open, key)
		})
	}
	return gs.open[key]
}
