package outbox

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/server/internal/wake"
)

const (
	lanesInFlight = 64
	parallelPosts = 16
	// A receiver that fails this often in a row is down. It then gets one order a
	// second, however much waits.
	failuresToBeDown = 8
	probeEvery       = time.Second
	// What has arrived is noted even as the node stops, so that a restart repeats little.
	settleTimeout = 300 * time.Millisecond
)

// worker works through one webhook's lanes, each of which is what waits for one order.
// Lanes start and end by themselves, so one that hangs holds up no other.
type worker struct {
	*Sender
	city, id string
	posting  chan struct{}
	lanes    sync.WaitGroup
	// flying holds the orders whose lanes have started and are not yet settled.
	flying map[string]bool
	probed time.Time

	mu              sync.Mutex
	landed          []string
	arrived, failed []webhook.Delivery
	// faults counts the failures in a row that are the receiver's, and not an event's.
	faults int
}

// deliver works for one webhook until nothing is due or under way.
func (s *Sender) deliver(ctx context.Context, city, id string) (err error) {
	c := &worker{Sender: s, city: city, id: id, posting: make(chan struct{}, parallelPosts), flying: make(map[string]bool)}
	settling, stopSettling := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSettling()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(settleTimeout, stopSettling) })()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for busy := true; busy && err == nil; {
		if busy, err = c.start(ctx); busy && err == nil {
			busy = wake.After(ctx, rest)
			err = c.settle(settling)
		}
	}
	stop()
	if c.lanes.Wait(); err != nil {
		return err
	}
	return c.settle(settling)
}

// start begins the lanes that are due and have room, and reports whether there is still work.
func (c *worker) start(ctx context.Context) (busy bool, err error) {
	down := c.down()
	if len(c.flying) >= lanesInFlight || down && time.Since(c.probed) < probeEvery {
		return true, nil
	}
	w, err := c.Store.Shard(c.city).Webhook(ctx, c.id)
	if refusal.ReasonOf(err) == refusal.NotFound || err == nil && w.Paused {
		return len(c.flying) > 0, nil
	}
	if err != nil {
		return false, err
	}
	limit := lanesInFlight
	if down {
		limit, c.probed = len(c.flying)+1, time.Now()
	}
	// A probe prefers an untried event, since the receiver may be failing only certain orders.
	lanes, err := c.Store.Shard(c.city).DueLanes(ctx, c.id, limit, down)
	if down && err == nil && len(lanes) == 0 {
		lanes, err = c.Store.Shard(c.city).DueLanes(ctx, c.id, limit, false)
	}
	for _, lane := range lanes {
		if len(lane) > 0 && len(c.flying) < limit && !c.flying[lane[0].Notice.OrderID] {
			c.flying[lane[0].Notice.OrderID] = true
			c.lanes.Go(func() { c.run(ctx, w, lane, down) })
		}
	}
	return len(c.flying) > 0, err
}

func (c *worker) down() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.faults >= failuresToBeDown
}

func (c *worker) run(ctx context.Context, w webhook.Webhook, lane []webhook.Delivery, probe bool) {
	c.posting <- struct{}{}
	defer func() { <-c.posting }()
	var arrived, failed []webhook.Delivery
	for _, d := range lane {
		if !probe && c.down() {
			break
		}
		failure := c.post(ctx, w, d.Notice)
		if c.count(failure); failure == nil {
			arrived = append(arrived, d)
			continue
		}
		if ctx.Err() == nil {
			if d.Fail(*failure, rand.Float64(), c.Store.Now()); d.Dead {
				// The URL may hold a secret, and the answer anything.
				c.Log.Warn("an event is a dead letter", "city", c.city, "webhook", c.id, "event", d.Notice.ID(), "status", failure.Status)
			}
			failed = append(failed, d)
		}
		break
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.landed, c.arrived, c.failed = append(c.landed, lane[0].Notice.OrderID), append(c.arrived, arrived...), append(c.failed, failed...)
}

func (c *worker) count(failure *webhook.Failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.faults++; failure == nil || failure.Rejected() {
		c.faults = 0
	}
}

// settle stores, in one transaction, what became of the lanes that have ended.
func (c *worker) settle(ctx context.Context) error {
	c.mu.Lock()
	landed, arrived, failed := c.landed, c.arrived, c.failed
	c.landed, c.arrived, c.failed = nil, nil, nil
	c.mu.Unlock()
	for _, orderID := range landed {
		delete(c.flying, orderID)
	}
	if len(arrived)+len(failed) == 0 {
		return nil
	}
	return c.Store.Shard(c.city).SettleDeliveries(ctx, c.id, arrived, failed)
}
