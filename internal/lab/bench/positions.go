//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// A query's cost is the median of this many rounds, each beside a stretch of positions alone.
const nearbyRounds = 3

// subject is a server under the load of positions.
type subject struct {
	// suffix ends the names of its figures.
	suffix     string
	cpuSeconds func(context.Context) (float64, error)
	report     reporter
	searches   []search
	// profile may be nil.
	profile func(context.Context, string, time.Duration)
}

// search is one way to ask for the nearest couriers.
type search struct {
	name string
	// perSecond is set so that the queries take about a third of a core.
	perSecond float64
	ask       func(context.Context, geo.Point) ([]int, error)
	passes    func(int) bool
}

func (b *bench) positions(ctx context.Context) error {
	if err := b.paced(ctx); err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(ctx)
	held := make(chan struct{}, 2)
	if b.MemoryBeside && b.wants("memory") {
		for _, secure := range []bool{false, true} {
			parts.Go(func() error { return b.streamMemory(ctx, secure, 5*time.Second, held) })
		}
		for range 2 {
			select {
			case <-held:
			case <-ctx.Done():
			}
		}
	}
	parts.Go(func() error {
		if err := b.ownPositions(ctx); err != nil {
			return err
		}
		return b.peersPositions(ctx)
	})
	err := parts.Wait()
	b.ratio("nearby_filtered_ratio", "nearby_filtered_us", "nearby_us")
	b.ratio("nearby_vs_redis_widening", "nearby_us", "nearby_widening_redis_us")
	b.ratio("nearby_p99_vs_redis", "nearby_p99_ms", "nearby_widening_redis_p99_ms")
	for _, peer := range []string{"redis", "tile38"} {
		b.ratio("position_vs_"+peer, "position_us", "position_"+peer+"_us")
		b.ratio("nearby_vs_"+peer, "nearby_us", "nearby_"+peer+"_us")
	}
	return err
}

// idleSettings keep the couriers who do not report from going stale, and leave room for one job.
func idleSettings() settings.Settings {
	rules := settings.Default()
	rules.FixFreshFor.Duration, rules.SilentAfter.Duration, rules.LoadLimit = time.Hour, time.Hour, 1
	return rules
}

func (b *bench) ownPositions(ctx context.Context) error {
	c := newCrowd("city", b.Couriers)
	free := func(i int) bool { return i%100 == 0 }
	seed := func(db *store.Store) error {
		return c.seed(ctx, db, idleSettings(), func(i int) bool { return !free(i) })
	}
	return b.withNode(ctx, "positions", false, seed, func(n *node) error {
		return n.withStreams(ctx, c.city, b.Connections, 1, func(s *streams) error {
			return b.measure(ctx, c, subject{
				cpuSeconds: n.cpuSeconds,
				report:     s.report,
				profile:    n.profile,
				searches: []search{
					{"nearby", 2000, n.nearest(c.city, false), everybody},
					{"nearby_filtered", 2000, n.nearest(c.city, true), free},
					{"nearby_empty", 2000, n.nearestToNobody(c.city), nobody},
				},
			})
		})
	})
}

func (n *node) nearest(city string, freeOnly bool) func(context.Context, geo.Point) ([]int, error) {
	return func(ctx context.Context, from geo.Point) (found []int, err error) {
		answer, err := n.api.Couriers.SearchNearbyCouriers(ctx, &pb.SearchNearbyCouriersRequest{
			City:           city,
			Point:          client.Point(from.Lat, from.Lng),
			RadiusMeters:   nearbyMeters,
			Limit:          nearbyCount,
			UnderLoadLimit: freeOnly,
		})
		for _, near := range answer.GetCouriers() {
			i, indexErr := courierIndex(near.GetCourier().GetId())
			found, err = append(found, i), errors.Join(err, indexErr)
		}
		return found, err
	}
}

// nearestToNobody asks where no courier is, and so shows what a call costs before it finds anything.
func (n *node) nearestToNobody(city string) func(context.Context, geo.Point) ([]int, error) {
	ask, outskirts := n.nearest(city, false), geo.Destination(center, 0, 2*cityMeters)
	return func(ctx context.Context, _ geo.Point) ([]int, error) { return ask(ctx, outskirts) }
}

func (b *bench) measure(ctx context.Context, c *crowd, s subject) error {
	spots := c.spots()
	sent, stop := c.move(ctx, b.Connections, time.Second, s.report)
	// Connecting has left garbage to collect.
	sleep(ctx, b.Window/2)
	if s.profile != nil {
		s.profile(ctx, "position", 2*b.Window)
	}
	micros, err := positionCost(ctx, s.cpuSeconds, sent, 2*b.Window)
	b.record("position"+s.suffix+"_us", micros)
	for i := 0; i < len(s.searches) && err == nil; i++ {
		err = b.measureSearch(ctx, s, s.searches[i], spots)
	}
	if err := errors.Join(err, stop()); err != nil {
		return err
	}
	for _, way := range s.searches {
		if err := checkSearch(ctx, c, way, spots[:min(len(spots), 50)]); err != nil {
			return fmt.Errorf("%s%s: %w", way.name, s.suffix, err)
		}
	}
	return nil
}

func (b *bench) measureSearch(ctx context.Context, s subject, way search, spots []geo.Point) error {
	var costs []float64
	var delays latencies
	// A collection in this process would count as the server's delay.
	runtime.GC()
	length, perSecond := b.Window/(2*nearbyRounds), way.perSecond*float64(b.Connections)/float64(Full.Connections)
	if s.profile != nil {
		s.profile(ctx, way.name, b.Window)
	}
	for range nearbyRounds {
		started, count := time.Now(), 0
		with, withErr := cpuDuring(ctx, s.cpuSeconds, func() (err error) {
			count, err = paceCalls(ctx, perSecond, length, func(ctx context.Context, i int, due time.Time) error {
				defer delays.since(due)
				_, err := way.ask(ctx, spots[i%len(spots)])
				return err
			})
			return err
		})
		took := time.Since(started)
		started = time.Now()
		without, withoutErr := cpuDuring(ctx, s.cpuSeconds, func() error { sleep(ctx, length); return nil })
		if err := errors.Join(withErr, withoutErr); err != nil {
			return err
		}
		costs = append(costs, 1e6*(with-without*took.Seconds()/time.Since(started).Seconds())/float64(count))
	}
	b.record(way.name+s.suffix+"_us", quantile(costs, 0.5))
	b.record(way.name+s.suffix+"_p99_ms", delays.quantile(0.99))
	return nil
}

// checkSearch allows for the last positions, which may still be on their way.
func checkSearch(ctx context.Context, c *crowd, way search, spots []geo.Point) (err error) {
	for range 10 {
		err = each(ctx, len(spots), 1, func(i int) error {
			found, err := way.ask(ctx, spots[i])
			return errors.Join(err, c.checkNearest(spots[i], found, way.passes))
		})
		if err == nil {
			break
		}
		sleep(ctx, 500*time.Millisecond)
	}
	return err
}
