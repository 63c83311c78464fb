package outbox

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/webhook"
)

const (
	lanesPerRound = 32
	parallelPosts = 8
	// A receiver that fails this many orders and takes none is down. It then gets a few
	// requests now and then, however much waits.
	failuresToRest = parallelPosts
	longestRest    = 30 * time.Second
	// What has arrived is noted even as the node stops, so that a restart repeats little.
	settleTimeout = 300 * time.Millisecond
)

// deliver works for one webhook until nothing is due.
func (s *Sender) deliver(ctx context.Context, city, id string) error {
	for pause := time.Duration(0); wait(ctx, pause, nil); {
		w, err := s.Store.Webhook(ctx, city, id)
		if refusal.ReasonOf(err) == refusal.NotFound || err == nil && w.Paused {
			return nil
		}
		if err != nil {
			return err
		}
		lanes, err := s.Store.DueLanes(ctx, city, id, lanesPerRound)
		if err != nil || len(lanes) == 0 {
			return err
		}
		r := &round{Sender: s, webhook: w}
		r.run(ctx, lanes)
		if err := r.settle(ctx); err != nil {
			return err
		}
		if pause = min(max(2*pause, time.Second), longestRest); !r.down() {
			pause = 0
		}
	}
	return nil
}

// round is one turn at some of a webhook's orders.
type round struct {
	*Sender
	webhook webhook.Webhook

	mu              sync.Mutex
	arrived, failed []webhook.Delivery
	// faults counts the failures that are the receiver's, and not an event's.
	faults int
}

func (r *round) down() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.arrived) == 0 && r.faults >= failuresToRest
}

func (r *round) run(ctx context.Context, lanes [][]webhook.Delivery) {
	var posts errgroup.Group
	posts.SetLimit(parallelPosts)
	for _, lane := range lanes {
		posts.Go(func() error {
			for i := 0; i < len(lane) && !r.down() && r.try(ctx, lane[i]); {
				i++
			}
			return nil
		})
	}
	_ = posts.Wait() // None returns an error.
}

// try reports whether the delivery arrived, and so whether the order's next may follow.
func (r *round) try(ctx context.Context, d webhook.Delivery) bool {
	failure := r.post(ctx, r.webhook, d.Notice)
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure == nil {
		r.arrived = append(r.arrived, d)
		return true
	}
	if ctx.Err() != nil {
		return false
	}
	if d.Fail(*failure, rand.Float64(), r.Store.Now()); d.Dead {
		// The URL may hold a secret, and the answer anything.
		r.Log.Warn("an event is a dead letter", "city", r.webhook.City, "webhook", r.webhook.ID, "event", d.Notice.ID(), "status", failure.Status)
	}
	if r.failed = append(r.failed, d); !failure.Rejected() {
		r.faults++
	}
	return false
}

func (r *round) settle(ctx context.Context) error {
	if len(r.arrived)+len(r.failed) == 0 {
		return nil
	}
	settling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(settleTimeout, cancel) })()
	return r.Store.SettleDeliveries(settling, r.webhook.City, r.webhook.ID, r.arrived, r.failed)
}
