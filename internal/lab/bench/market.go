//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

const (
	marketCity = "market"
	merchants  = 20
)

// market is a city whose couriers take every step of a job the moment that they can.
type market struct {
	*node
	spots     []geo.Point
	merchants [merchants]string
	placed    atomic.Int64
	delivered atomic.Int64
	// tracked holds a *trackedOrder by its order's reference.
	tracked sync.Map
	trouble atomic.Pointer[error]
}

// trackedOrder is one order, from the time at which it was due to be placed.
type trackedOrder struct {
	due time.Time
	// delays, if set, gets the time to the first offer.
	delays           *latencies
	offered, claimed atomic.Bool
	// A held order is accepted, and then left as it is.
	held bool
	done chan struct{}
}

func (b *bench) marketCrowd() *crowd { return newCrowd(marketCity, b.Connections/5) }

// marketSeed returns what stores the market's city and couriers.
func (b *bench) marketSeed(ctx context.Context) func(*store.Store) error {
	rules := settings.Default()
	rules.Planner = settings.PlanScore
	return func(db *store.Store) error { return b.marketCrowd().seed(ctx, db, rules, nobody) }
}

// withMarket runs work while the market's couriers are connected and reporting.
func (n *node) withMarket(ctx context.Context, work func(*market) error) error {
	c := n.marketCrowd()
	m := &market{node: n, spots: c.spots()}
	for i := range m.merchants {
		m.merchants[i] = n.sign(access.Merchant, fmt.Sprint("merchant-", i), marketCity)
	}
	return n.withLinks(ctx, c, nil, m.ride, func(links []*client.Link) error {
		_, stop := c.move(ctx, len(links), 5*time.Second, func(i int, p geo.Point, _ float64) error {
			links[i].Report(&pb.Fix{Point: client.Point(p.Lat, p.Lng)})
			return nil
		})
		return errors.Join(work(m), stop(), m.err())
	})
}

func (m *market) err() error {
	if trouble := m.trouble.Load(); trouble != nil {
		return *trouble
	}
	return nil
}

func (m *market) orderOf(job *pb.Job) *trackedOrder {
	stored, _ := m.tracked.Load(job.GetReference())
	if l, known := stored.(*trackedOrder); known {
		return l
	}
	return &trackedOrder{done: make(chan struct{})}
}

// ride sends commands apart from watching, so that an offer is timed when it arrives.
func (m *market) ride(ctx context.Context, link *client.Link) {
	var acting sync.WaitGroup
	defer acting.Wait()
	acted := make(chan struct{}, 1)
	busy := false
	for {
		select {
		case <-link.Changed():
		case <-acted:
			busy = false
		case <-link.Done():
			return
		}
		state := link.State()
		for _, offer := range state.GetOffers() {
			for _, job := range offer.GetJobs() {
				if l := m.orderOf(job); l.offered.CompareAndSwap(false, true) && l.delays != nil {
					l.delays.since(l.due)
				}
			}
		}
		if busy {
			continue
		}
		if step := m.nextStep(link, state); step != nil {
			busy = true
			acting.Go(func() {
				if err := step(ctx); err != nil && ctx.Err() == nil {
					m.trouble.CompareAndSwap(nil, &err)
				}
				acted <- struct{}{}
			})
		}
	}
}

// nextStep has only the first who sees an offer accept it, as people seldom tap in the same instant.
func (m *market) nextStep(link *client.Link, state *pb.CourierState) func(context.Context) error {
	for _, job := range state.GetJobs() {
		l, id := m.orderOf(job), job.GetOrderId()
		switch {
		case l.held:
		case job.GetState() == pb.OrderState_ORDER_STATE_ASSIGNED:
			return func(ctx context.Context) error { return link.PickUp(ctx, id) }
		case job.GetState() == pb.OrderState_ORDER_STATE_PICKED_UP:
			return func(ctx context.Context) error { return link.Depart(ctx, id) }
		default:
			return func(ctx context.Context) error {
				err := link.Deliver(ctx, id)
				m.delivered.Add(1)
				m.tracked.Delete(job.GetReference())
				close(l.done)
				return err
			}
		}
	}
	for _, offer := range state.GetOffers() {
		if l := m.orderOf(offer.GetJobs()[0]); l.claimed.CompareAndSwap(false, true) {
			return func(ctx context.Context) error {
				if err := link.Accept(ctx, offer.GetId()); client.Reason(err) == "" {
					return err
				}
				// The planner may take an offer back.
				l.claimed.Store(false)
				return nil
			}
		}
	}
	return nil
}

// request returns the next order, which l tracks.
func (m *market) request(l *trackedOrder) (*pb.CreateOrderRequest, int) {
	i := int(m.placed.Add(1))
	reference, from := strconv.Itoa(i), m.spots[i%len(m.spots)]
	l.done = make(chan struct{})
	m.tracked.Store(reference, l)
	stop := func(p geo.Point, phone int) *pb.Stop {
		return &pb.Stop{
			Point: client.Point(p.Lat, p.Lng), Address: fmt.Sprintf("%d Jianguo Road, Chaoyang", i%500),
			Contact: &pb.Contact{Name: "Front desk", Phone: fmt.Sprintf("+86 138 %08d", phone)},
		}
	}
	return &pb.CreateOrderRequest{
		City:           marketCity,
		IdempotencyKey: reference,
		Reference:      reference,
		Pickup:         stop(from, i%merchants),
		Dropoff:        stop(geo.Destination(from, float64(i), 2000), i*7919%1e8),
	}, i
}

// placeAndAwait places an order as a merchant, and waits until it is delivered.
func (m *market) placeAndAwait(ctx context.Context, l *trackedOrder) error {
	request, i := m.request(l)
	if _, err := m.api.Orders.CreateOrder(client.WithToken(ctx, m.merchants[i%merchants]), request); err != nil {
		m.tracked.Delete(request.GetReference())
		return err
	}
	select {
	case <-l.done:
		return m.err()
	case <-time.After(patience):
		return errors.Join(fmt.Errorf("order %s was not delivered in %v", request.GetReference(), patience), m.err())
	case <-ctx.Done():
		return ctx.Err()
	}
}

// placeSteadily places orders at a rate, and returns the times to their offers.
func (m *market) placeSteadily(ctx context.Context, perSecond float64, length time.Duration) (*latencies, error) {
	delays := new(latencies)
	_, err := paceCalls(ctx, perSecond, length, func(ctx context.Context, _ int, due time.Time) error {
		return m.placeAndAwait(ctx, &trackedOrder{due: due, delays: delays})
	})
	return delays, err
}
