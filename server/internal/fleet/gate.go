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

// gates keep a crowd of grabs from the database. Each listing has its own.
type gates struct {
	mu        sync.Mutex
	byListing map[string]*gate
}

type gate struct {
	// turn is held by the grab in flight, and guards the rest.
	turn  chan struct{}
	taken bool
	// excepted are the couriers who may have an answer stored, and so must still ask the database.
	excepted []string
}

// Grab runs a grab, or answers it from memory. Grabs of one listing take turns, so
// nobody hears that it is taken until the database has said so. That answer is not
// stored, and need not be: a listing that is taken stays taken.
func (c *City) Grab(ctx context.Context, command order.Command, claimed time.Time) error {
	g := c.gates.of(command.Target)
	select {
	case g.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-g.turn }()
	if g.taken && !slices.Contains(g.excepted, command.CourierID) {
		return order.ErrTaken
	}
	answer := c.shard.RunCommand(ctx, command, claimed)
	if !g.taken && (answer == nil || refusal.ReasonOf(answer) == refusal.OrderTaken) {
		// If this fails, the next grab asks the database too.
		excepted, err := c.shard.Grabbers(ctx, command.Target)
		g.taken, g.excepted = err == nil, excepted
	}
	return answer
}

func (gs *gates) of(listing string) *gate {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	if gs.byListing == nil {
		gs.byListing = make(map[string]*gate)
	}
	if gs.byListing[listing] == nil {
		gs.byListing[listing] = &gate{turn: make(chan struct{}, 1)}
		time.AfterFunc(gateLife, func() {
			gs.mu.Lock()
			defer gs.mu.Unlock()
			delete(gs.byListing, listing)
		})
	}
	return gs.byListing[listing]
}
