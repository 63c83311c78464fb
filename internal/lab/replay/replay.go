// Package replay plays a day against a live server, through package client alone.
// It rides out an outage of the server, and gives up on one that lasts.
package replay

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	// Streams share connections, so that a large fleet needs few file descriptors.
	connections = 16
	// Couriers who sign on, and orders being placed, at one time.
	parallelSignOns = 16
	parallelOrders  = 64
)

// Config says what to replay, and where.
type Config struct {
	// Server is the gRPC address, and Client must have an admin's token.
	Server string
	Client client.Config
	Day    day.Day
	// Kitchens and Seed say when the goods are really ready.
	Kitchens day.Kitchens
	Seed     uint64
	// From is the time of day at which the replay starts.
	From  time.Duration
	Speed float64
	// Decline is the chance that a courier declines or ignores work.
	Decline float64
	// Flaky is the share of couriers whose link drops.
	Flaky float64
	// Settings are the city's in the day's own time. The replay scales them.
	Settings settings.Settings
	// City is made unless it exists. If it is nil, the replay makes a new one.
	City *pb.City
	// Streets, if set, give stops their addresses, and couriers keep to them in the time of a straight line.
	Streets *day.Streets
	// Linger keeps the fleet working after the last order, until the context ends.
	Linger bool
	// Progress gets lines for people.
	Progress io.Writer
	// OnStart, if set, is called when the fleet is online, before the first order.
	OnStart func()
	// AddTerms, if set, adds to the request for each of the day's orders.
	AddTerms func(index int, request *pb.CreateOrderRequest)
	// OnDeliver, if set, hears of each delivery, from the courier's goroutine.
	OnDeliver func(courierName string, job *pb.Job)
}

type run struct {
	Config
	// id keeps this run's city and idempotency keys apart from another's.
	id      string
	city    string
	clients []*client.Client
	clock   *clock
	signOns *semaphore.Weighted

	onShift, shiftsLeft, jobsHeld, delivered, drops, changedAnswers atomic.Int64

	mu sync.Mutex
	// placed holds the acknowledged orders by the server's ID.
	placed  map[string]day.Order
	quotes  map[string]*pb.Quote
	refused []Refused
}

// Run replays the day. If ctx ends first, it stops and sums up what it has done.
func Run(ctx context.Context, config Config) (summary Summary, err error) {
	r := &run{
		Config:  config,
		id:      strings.ToLower(rand.Text()[:6]),
		clock:   newClock(config.From, config.Speed),
		signOns: semaphore.NewWeighted(parallelSignOns),
		placed:  make(map[string]day.Order),
		quotes:  make(map[string]*pb.Quote),
	}
	if r.teaches() {
		r.Day = r.Day.WithKitchens(r.Kitchens, r.Seed)
	}
	for range connections {
		c, dialErr := client.New(config.Server, config.Client)
		if dialErr != nil {
			return Summary{}, dialErr
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		r.clients = append(r.clients, c)
	}
	if err := r.makeCity(ctx); err != nil {
		return Summary{}, err
	}
	if err := ignoreEnd(ctx, r.play(ctx)); err != nil {
		return Summary{}, err
	}
	return r.summarize(ctx)
}

func (r *run) play(ctx context.Context) error {
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	group, ctx := errgroup.WithContext(ctx)
	// Those already on shift sign on before the clock starts, as they had in the real day.
	var signingOn sync.WaitGroup
	r.shiftsLeft.Store(int64(len(r.Day.Shifts)))
	for i, shift := range r.Day.Shifts {
		signedOn := func() {}
		if shift.On <= r.From {
			signingOn.Add(1)
			signedOn = sync.OnceFunc(signingOn.Done)
		}
		group.Go(func() error {
			defer r.shiftsLeft.Add(-1)
			defer signedOn()
			return ignoreEnd(ctx, r.workShift(ctx, i, signedOn))
		})
	}
	group.Go(func() error {
		signingOn.Wait()
		if r.OnStart != nil && ctx.Err() == nil {
			r.OnStart()
		}
		r.clock.start()
		group.Go(func() error { r.showProgress(ctx); return nil })
		if err := r.placeOrders(ctx); err != nil || r.Linger {
			return ignoreEnd(ctx, err)
		}
		if err := r.drain(ctx); err != nil {
			return ignoreEnd(ctx, err)
		}
		finish()
		return nil
	})
	return group.Wait()
}

// ignoreEnd drops the errors that the end of the replay itself causes.
func ignoreEnd(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

func (r *run) admin() *client.Client { return r.clients[0] }

// teaches reports whether the day's streets or kitchens are not what a new city expects.
func (c Config) teaches() bool { return c.Day.Roads != nil || c.Kitchens != day.Kitchens{} }
