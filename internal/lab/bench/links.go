//go:build unix

package bench

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/conns"
	"github.com/courierd/courierd/store"
)

// Orders are placed at this rate while others reconnect: two million a day.
const ordersWhileReconnecting = 25

// withLinks runs work while each of a crowd has package client's link, on a connection of their own.
func (n *node) withLinks(
	ctx context.Context,
	c *crowd,
	dialled *conns.Set,
	ride func(context.Context, *client.Link),
	work func([]*client.Link) error,
) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dial := grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil && dialled != nil {
			dialled.Add(conn)
		}
		return conn, err
	})
	links := make([]*client.Link, len(c.points))
	if err := each(ctx, len(links), 256, func(i int) error {
		phone, err := client.New(n.grpcAddr, client.Config{
			Token:       n.sign(access.Courier, courierID(i), c.city),
			DialOptions: []grpc.DialOption{dial},
		})
		if err != nil {
			return err
		}
		links[i] = phone.OpenLink(ctx, client.LinkConfig{})
		running.Go(func() {
			ride(ctx, links[i])
			<-links[i].Done()
			_ = phone.Close() // It fails only if already closed.
		})
		return await(ctx, "a courier to connect", links[i].Connected)
	}); err != nil {
		return err
	}
	return work(links)
}

func (b *bench) reconnect(ctx context.Context) error {
	c := newCrowd("city", b.Connections)
	seed := func(db *store.Store) error {
		return errors.Join(b.marketSeed(ctx)(db), c.seed(ctx, db, idleSettings(), nobody))
	}
	return b.withNode(ctx, "reconnect", false, seed, func(n *node) error {
		return n.withMarket(ctx, func(m *market) error {
			var dialled conns.Set
			doNothing := func(context.Context, *client.Link) {}
			return n.withLinks(ctx, c, &dialled, doNothing, func(links []*client.Link) error {
				return errors.Join(m.cutOff(ctx, &dialled, links), n.audit(ctx))
			})
		})
	})
}

// cutOff closes every connection, and waits until each link has had a state on a new one.
func (m *market) cutOff(ctx context.Context, dialled *conns.Set, links []*client.Link) error {
	var delays latencies
	stop := background(ctx, func(placing context.Context) error {
		place := func(_ context.Context, _ int, due time.Time) error {
			return m.placeAndAwait(ctx, &trackedOrder{due: due, delays: &delays})
		}
		_, err := paceCalls(placing, ordersWhileReconnecting, patience, place)
		return err
	})
	m.profile(ctx, "reconnect", 5*time.Second)
	cut, before, away := time.Now(), m.delivered.Load(), slices.Clone(links)
	spent, err := cpuDuring(ctx, m.cpuSeconds, func() error {
		for _, conn := range dialled.All() {
			_ = conn.Close() // Some have closed already.
		}
		return await(ctx, "the couriers to reconnect", func() bool {
			away = slices.DeleteFunc(away, func(link *client.Link) bool {
				return link.State().GetServerTime().AsTime().After(cut)
			})
			return len(away) == 0
		})
	})
	m.record("reconnect_cpu_seconds", spent)
	m.record("reconnect_seconds", time.Since(cut).Seconds())
	m.record("reconnect_lives_per_second", float64(m.delivered.Load()-before)/time.Since(cut).Seconds())
	err = errors.Join(err, stop())
	m.record("reconnect_offer_p99_ms", delays.quantile(0.99))
	return err
}
