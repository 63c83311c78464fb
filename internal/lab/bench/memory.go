//go:build unix

package bench

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/courierd/courierd/store"
)

const (
	soakEvery = 5 * time.Second
	// A process may have too few files for a connection each.
	soakStreamsPerConnection = 10
	soakSamples              = 10
)

func (b *bench) memory(ctx context.Context) error {
	if err := b.streamMemory(ctx, false, time.Second, make(chan struct{}, 1)); err != nil {
		return err
	}
	return b.streamMemory(ctx, true, time.Second, make(chan struct{}, 1))
}

// streamMemory reads how far the resident set grows. It tells held once the streams are open.
func (b *bench) streamMemory(ctx context.Context, secure bool, every time.Duration, held chan<- struct{}) error {
	c := newCrowd("city", b.MemoryStreams)
	name := "stream"
	if secure {
		name = "stream_tls"
	}
	seed := func(db *store.Store) error { return c.seed(ctx, db, idleSettings(), nobody) }
	return b.withNode(ctx, name, secure, seed, func(n *node) error {
		_, loadErr := n.nearest(c.city, false)(ctx, center)
		before, err := n.residentKiB(ctx)
		if err := cmp.Or(loadErr, err); err != nil {
			return err
		}
		return n.withStreams(ctx, c.city, b.MemoryStreams, 1, func(s *streams) error {
			held <- struct{}{}
			_, stop := c.move(ctx, b.MemoryStreams, every, s.report)
			sleep(ctx, b.MemoryAfter)
			after, err := n.residentKiB(ctx)
			b.record(name+"_kib", (after-before)/float64(b.MemoryStreams))
			return errors.Join(err, stop())
		})
	})
}

func (b *bench) soak(ctx context.Context) error {
	err := b.hold(ctx, "soak_small", b.Couriers/10, 2*b.Window)
	if err == nil {
		err = b.hold(ctx, "soak", b.Couriers, b.Soak)
	}
	b.ratio("position_growth", "soak_position_us", "soak_small_position_us")
	return err
}

func (b *bench) hold(ctx context.Context, name string, couriers int, length time.Duration) error {
	c := newCrowd("city", couriers)
	seed := func(db *store.Store) error { return c.seed(ctx, db, idleSettings(), nobody) }
	return b.withNode(ctx, name, false, seed, func(n *node) error {
		return n.withStreams(ctx, c.city, couriers, soakStreamsPerConnection, func(s *streams) error {
			sent, stop := c.move(ctx, couriers, soakEvery, s.report)
			var costs, resident [soakSamples]float64
			var err error
			for i := 0; i < soakSamples && err == nil; i++ {
				if costs[i], err = positionCost(ctx, n.cpuSeconds, sent, length/soakSamples); err == nil {
					resident[i], err = n.residentKiB(ctx)
				}
			}
			if err := errors.Join(err, stop()); err != nil {
				return err
			}
			var sum float64
			for _, cost := range costs {
				sum += cost
			}
			b.record(name+"_position_us", sum/soakSamples)
			if name == "soak" {
				// The heap reaches its size in the first minutes, and then rises and falls with each collection.
				b.record("soak_mib", quantile(resident[:], 1)/1024)
				b.record("soak_memory_growth", quantile(resident[7:], 1)/quantile(resident[1:4], 1))
			}
			return checkSearch(ctx, c, search{ask: n.nearest(c.city, false), passes: everybody}, c.spots()[:20])
		})
	})
}
