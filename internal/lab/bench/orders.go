//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const overloadFactor = 3

func (b *bench) orders(ctx context.Context) error {
	return b.withNode(ctx, "orders", false, b.marketSeed(ctx), func(n *node) error {
		if b.MySQL != "" {
			if err := n.commits(ctx); err != nil {
				return err
			}
		}
		return n.withMarket(ctx, func(m *market) error {
			peak, err := m.peak(ctx)
			for _, step := range []func() error{
				func() error { return m.offers(ctx, "offer", pb.Planner_PLANNER_SCORE, peak/2) },
				func() error { return m.overload(ctx, peak) },
				func() error { return m.refresh(ctx) },
				func() error { return m.offers(ctx, "offer_lookahead", pb.Planner_PLANNER_LOOKAHEAD, peak/2) },
				func() error { return n.audit(ctx) },
			} {
				if err == nil {
					err = step()
				}
			}
			return err
		})
	})
}

// peak finds the most lives a second, which only a closed loop can.
func (m *market) peak(ctx context.Context) (float64, error) {
	m.profile(ctx, "lives", m.Window)
	perSecond, cpuMillis, err := m.saturate(ctx, m.Window)
	m.record("lives_per_second", perSecond)
	m.record("life_cpu_ms", cpuMillis)
	m.ratio("lives_vs_commits", "lives_per_second", "commits_per_second")
	return perSecond, err
}

// saturate returns how many lives end each second, and the server's CPU time for each.
func (m *market) saturate(ctx context.Context, length time.Duration) (perSecond, cpuMillis float64, err error) {
	before := m.delivered.Load()
	spent, err := cpuDuring(ctx, m.cpuSeconds, func() (err error) {
		perSecond, err = saturate(ctx, len(m.spots)/8, length/3, length, func(ctx context.Context, _ int) error {
			for {
				if err := m.placeAndAwait(withoutRetry(ctx), &trackedOrder{}); !wasShed(err) {
					return err
				}
			}
		})
		return err
	})
	return perSecond, 1000 * spent / float64(m.delivered.Load()-before), err
}

func (n *node) setPlanner(ctx context.Context, planner pb.Planner) error {
	update := &pb.UpdateSettingsRequest{City: marketCity, Settings: &pb.Settings{Planner: planner}}
	_, err := n.api.Cities.UpdateSettings(ctx, update)
	return err
}

func (m *market) offers(ctx context.Context, name string, planner pb.Planner, perSecond float64) error {
	if err := m.setPlanner(ctx, planner); err != nil {
		return err
	}
	m.profile(ctx, name, m.Window)
	delays, err := m.placeSteadily(ctx, perSecond, m.Window)
	m.record(name+"_p50_ms", delays.quantile(0.5))
	m.record(name+"_p99_ms", delays.quantile(0.99))
	return err
}

// overload counts deliveries once the queues have had time to fill.
func (m *market) overload(ctx context.Context, peak float64) error {
	length := m.Window * 3 / 2
	m.profile(ctx, "overload", length)
	stop := background(ctx, func(context.Context) error {
		sleep(ctx, length/3)
		started, before := time.Now(), m.delivered.Load()
		sleep(ctx, length*2/3)
		m.record("overload_vs_peak", float64(m.delivered.Load()-before)/time.Since(started).Seconds()/peak)
		kib, err := m.residentKiB(ctx)
		m.record("overload_mib", kib/1024)
		return err
	})
	delays, shedShare, err := m.flood(ctx, overloadFactor*peak, length)
	m.record("overload_shed_share", shedShare)
	m.record("overload_offer_p99_ms", delays.quantile(0.99))
	return errors.Join(err, stop())
}

// flood places orders at a rate, and returns the times to the offers of those that were let in.
// Any refusal but a shed one with a hint is a failure.
func (m *market) flood(
	ctx context.Context, perSecond float64, length time.Duration,
) (delays *latencies, shedShare float64, err error) {
	var shed atomic.Int64
	delays = new(latencies)
	count, err := paceCalls(ctx, perSecond, length, func(ctx context.Context, _ int, due time.Time) error {
		if err := m.placeAndAwait(withoutRetry(ctx), &trackedOrder{due: due, delays: delays}); !wasShed(err) {
			return err
		}
		shed.Add(1)
		return nil
	})
	return delays, float64(shed.Load()) / float64(count), err
}

// refresh has customers read their orders, each of which has a courier on the way.
func (m *market) refresh(ctx context.Context) error {
	ids, tokens := make([]string, len(m.spots)/8), make([]string, len(m.spots)/8)
	if err := each(ctx, len(ids), 16, func(i int) (err error) {
		customer := fmt.Sprint("customer-", i)
		tokens[i] = m.sign(access.Customer, customer, marketCity)
		ids[i], err = m.placeHeld(ctx, customer)
		return err
	}); err != nil {
		return err
	}
	const rounds = 2
	rates := make(map[string]float64)
	for range rounds {
		for name, minVersion := range map[string]int64{"refresh": 0, "refresh_uncached": math.MaxInt64} {
			m.profile(ctx, name, m.Window/rounds)
			rate, err := saturate(ctx, 32, 0, m.Window/rounds, func(ctx context.Context, i int) error {
				i %= len(ids)
				request := &pb.GetOrderRequest{City: marketCity, Id: ids[i], MinVersion: minVersion}
				answer, err := m.api.Orders.GetOrder(client.WithToken(ctx, tokens[i]), request)
				o := answer.GetOrder()
				if err == nil && (o.GetId() != ids[i] || o.GetCourier().GetPosition() == nil) {
					err = fmt.Errorf("asked for order %s, and got %v", ids[i], o)
				}
				return err
			})
			rates[name] += rate / rounds
			if err != nil {
				return err
			}
		}
	}
	m.record("refresh_per_second", rates["refresh"])
	m.record("refresh_uncached_per_second", rates["refresh_uncached"])
	m.ratio("refresh_speedup", "refresh_per_second", "refresh_uncached_per_second")
	return each(ctx, len(ids), 16, func(i int) error {
		cancellation := &pb.CancelOrderRequest{City: marketCity, Id: ids[i], Reason: "measured"}
		_, err := m.api.Orders.CancelOrder(ctx, cancellation)
		return err
	})
}

func (m *market) placeHeld(ctx context.Context, customer string) (id string, err error) {
	request, _ := m.request(&trackedOrder{held: true})
	request.CustomerId = customer
	placed, err := m.api.Orders.CreateOrder(ctx, request)
	id = placed.GetOrder().GetId()
	if err == nil {
		_, err = m.api.Orders.RecordPayment(ctx, &pb.RecordPaymentRequest{
			City:    marketCity,
			Id:      id,
			EventId: id,
			Kind:    pb.PaymentKind_PAYMENT_KIND_CAPTURED,
			Amount:  placed.GetOrder().GetPrice(),
		})
	}
	if err != nil {
		return "", err
	}
	return id, await(ctx, "an order to be accepted", func() bool {
		answer, err := m.api.Orders.GetOrder(ctx, &pb.GetOrderRequest{City: marketCity, Id: id})
		return err == nil && answer.GetOrder().GetCourier() != nil
	})
}
