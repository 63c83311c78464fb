//go:build unix

package drill

import (
	"context"
	"crypto/rand"
	"fmt"
	random "math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const reportEvery = 3 * time.Second

// rider is a courier with a connection of their own through the balancer. They do not travel.
type rider struct {
	*drill
	city, id string
	link     *client.Link
	draw     *random.Rand
	// dialled is the near end of their newest connection.
	dialled atomic.Pointer[string]
	// due holds when to answer each offer or listing, or make a job's next move. It is zero once done.
	due map[string]time.Time
}

// move is something that a rider may do.
type move struct {
	key      string
	deed     deed
	command  *pb.Command
	jobs     []*pb.Job
	thinking time.Duration
}

func (d *drill) startRiders(ctx context.Context, running *sync.WaitGroup) error {
	starting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	var online errgroup.Group
	online.SetLimit(16)
	for i := range d.Couriers {
		r := &rider{drill: d, city: cities[i%len(cities)], id: fmt.Sprint("courier-", i), draw: random.New(random.NewPCG(d.Seed, uint64(2+i)))}
		signed, err := d.sign(token.Courier, r.id, r.city)
		if err != nil {
			return err
		}
		conn, err := d.dial(d.balancer.Addr(), client.Config{Token: signed, DialOptions: []grpc.DialOption{grpc.WithContextDialer(r.dial)}})
		if err != nil {
			return err
		}
		online.Go(func() error {
			if err := persist(starting, d.merchants, func(ctx context.Context, c *client.Client) error {
				_, err := c.Couriers.CreateCourier(ctx, &pb.CreateCourierRequest{City: r.city, Courier: &pb.Courier{Id: r.id}})
				return unlessExists(err)
			}); err != nil {
				return err
			}
			r.link = conn.OpenLink(ctx, client.LinkConfig{})
			running.Go(func() { r.work(ctx) })
			return r.link.GoOnline(starting)
		})
	}
	return online.Wait()
}

func (r *rider) dial(ctx context.Context, address string) (net.Conn, error) {
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err == nil {
		r.dialled.Store(new(conn.LocalAddr().String()))
	}
	return conn, err
}

func (r *rider) work(ctx context.Context) {
	fix := &pb.Fix{Point: pointWithin(1800, r.draw)}
	r.link.Report(fix)
	for report := time.After(time.Duration(r.draw.Int64N(int64(reportEvery)))); ; {
		state := r.link.State()
		for _, offer := range state.GetOffers() {
			r.probe.see(r.city, offer, r.balancer.TargetOf(*r.dialled.Load()))
		}
		var ready <-chan time.Time
		next := r.nextMove(state)
		if next != nil {
			ready = time.After(time.Until(r.due[next.key]))
		}
		select {
		case <-ready:
			r.make(ctx, next)
		case <-report:
			r.link.Report(fix)
			report = time.After(reportEvery)
		case <-r.link.Changed():
		case <-r.link.Done():
			if ctx.Err() == nil {
				r.violate("%s was turned away for good: %v", r.id, r.link.Err())
			}
			return
		}
	}
}

// nextMove returns the one that is due first, or nil.
func (r *rider) nextMove(state *pb.CourierState) (next *move) {
	known := r.due
	r.due = make(map[string]time.Time)
	for _, m := range movesOf(state) {
		due, seen := known[m.key]
		if !seen {
			due = time.Now().Add(time.Duration(r.draw.Int64N(int64(m.thinking))))
		}
		if r.due[m.key] = due; !due.IsZero() && (next == nil || due.Before(r.due[next.key])) {
			next = &m
		}
	}
	return next
}

// movesOf includes accepts and grabs beyond the rider's limit, for the server to refuse.
func movesOf(state *pb.CourierState) (moves []move) {
	const toAnswer, toRide, toRelent = 300 * time.Millisecond, 3 * time.Second, time.Minute
	for _, offer := range state.GetOffers() {
		if !slices.ContainsFunc(offer.GetJobs(), func(job *pb.Job) bool { return job.GetReference() == unpopular || job.GetReference() == shunned }) {
			moves = append(moves, move{offer.GetId(), take, &pb.Command{Action: &pb.Command_Accept{Accept: &pb.Accept{OfferId: offer.GetId()}}}, offer.GetJobs(), toAnswer})
		}
	}
	for _, listing := range state.GetPool() {
		if job := listing.GetJob(); job.GetReference() != unpopular || strings.Trim(job.GetTip().GetAmount(), "0.") != "" {
			moves = append(moves, move{listing.GetId(), take, &pb.Command{Action: &pb.Command_Grab{Grab: &pb.Grab{ListingId: listing.GetId()}}}, []*pb.Job{job}, toAnswer})
			if job.GetReference() == shunned {
				moves[len(moves)-1].thinking = toRelent
			}
		}
	}
	for _, job := range state.GetJobs() {
		id := job.GetOrderId()
		m := move{id + job.GetState().String(), deliver, &pb.Command{Action: &pb.Command_Deliver{Deliver: &pb.Deliver{OrderId: id}}}, []*pb.Job{job}, toRide}
		switch {
		case job.GetAcknowledgeDeadline() != nil:
			// Some come after the deadline, and some race it.
			m.key, m.deed, m.command.Action = id, acknowledge, &pb.Command_Acknowledge{Acknowledge: &pb.Acknowledge{OrderId: id}}
		case job.GetState() == pb.OrderState_ORDER_STATE_ASSIGNED:
			m.deed, m.command.Action = pickUp, &pb.Command_PickUp{PickUp: &pb.PickUp{OrderId: id}}
		case job.GetState() == pb.OrderState_ORDER_STATE_PICKED_UP:
			m.deed, m.command.Action = depart, &pb.Command_Depart{Depart: &pb.Depart{OrderId: id}}
		}
		moves = append(moves, m)
	}
	return moves
}

func (r *rider) make(ctx context.Context, m *move) {
	if r.due[m.key] = (time.Time{}); m.command.GetAccept() != nil && r.draw.IntN(10) == 0 {
		m.deed, m.command.Action = decline, &pb.Command_Decline{Decline: &pb.Decline{OfferId: m.key}}
	}
	m.command.Id = rand.Text()
	r.notes.pending.Add(1)
	defer r.notes.pending.Add(-1)
	sent := time.Now()
	err := r.link.Do(ctx, m.command)
	// A refusal of a bundle does not say which order it is about.
	if r.link.Err() != nil || ctx.Err() != nil || err != nil && len(m.jobs) > 1 {
		return
	}
	for _, job := range m.jobs {
		r.notes.add(note{deed: m.deed, city: r.city, orderID: job.GetOrderId(), id: m.command.GetId(), courierID: r.id, refused: client.Reason(err), sent: sent})
	}
}
