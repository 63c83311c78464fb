package replay

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// After the last order is placed, the replay ends when all are finished, when no
// courier has held a job for idleDrain, or at longestDrain. Both are in the day's
// time, with floors in real time.
const (
	idleDrain       = 30 * time.Minute
	longestDrain    = 3 * time.Hour
	minIdleDrain    = 20 * time.Second
	minLongestDrain = time.Minute
	drainPoll       = 250 * time.Millisecond
)

func (r *run) placeOrders(ctx context.Context) error {
	placing, ctx := errgroup.WithContext(ctx)
	placing.SetLimit(parallelOrders)
	for i, o := range r.Day.Orders {
		if r.clock.waitUntil(ctx, o.Placed) != nil {
			break
		}
		placing.Go(func() error { return r.place(ctx, i) })
	}
	return placing.Wait()
}

func (r *run) place(ctx context.Context, index int) error {
	o := r.Day.Orders[index]
	request := &pb.CreateOrderRequest{
		City:           r.city,
		IdempotencyKey: fmt.Sprintf("%s-%d", r.id, index),
		Reference:      fmt.Sprintf("%.100s", o.ID),
		Pickup:         r.stop(o.Pickup),
		Dropoff:        r.stop(o.Dropoff),
		WeightGrams:    int32(o.Grams),
		Vehicle:        vehicleProto(o.Vehicle),
		ReadyTime:      timestamppb.New(r.clock.when(o.Ready)),
		PromisedTime:   timestamppb.New(r.clock.when(o.Promised)),
	}
	if r.teaches() {
		// Only a merchant's kitchens are told apart.
		request.MerchantId = "kitchens"
	}
	if r.AddTerms != nil {
		r.AddTerms(index, request)
	}
	quote := r.quote(ctx, request)
	placed, err := call(ctx, outagePatience, r.admin().Orders.CreateOrder, request)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch status.Code(err) {
	case codes.OK:
		r.placed[placed.GetOrder().GetId()] = o
		r.quotes[placed.GetOrder().GetId()] = quote
	case codes.InvalidArgument, codes.FailedPrecondition:
		r.refused = append(r.refused, Refused{Order: o.ID, Message: status.Convert(err).Message()})
	default:
		return failed("placing order "+o.ID, err)
	}
	return nil
}

func (r *run) stop(at geo.Point) *pb.Stop {
	if r.Streets == nil {
		return &pb.Stop{Point: pointProto(at)}
	}
	return &pb.Stop{Point: pointProto(at), Address: r.Streets.Address(at)}
}

// lateness returns, in real time, how long after its ready time an order's goods are there.
func (r *run) lateness(orderID string) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clock.real(r.placed[orderID].Late)
}

// drain waits for the orders under way.
func (r *run) drain(ctx context.Context) error {
	unfinished := &pb.ListOrdersRequest{City: r.city, PageSize: 1, States: []pb.OrderState{
		pb.OrderState_ORDER_STATE_PENDING_ASSIGN,
		pb.OrderState_ORDER_STATE_ASSIGNED,
		pb.OrderState_ORDER_STATE_PICKED_UP,
		pb.OrderState_ORDER_STATE_IN_TRANSIT,
		pb.OrderState_ORDER_STATE_RETURNING,
	}}
	// Counting polls, not reading the clock, leaves an outage out of both limits.
	var waited, idle time.Duration
	longestWait := max(r.clock.real(longestDrain), minLongestDrain)
	longestIdle := max(r.clock.real(idleDrain), minIdleDrain)
	for r.shiftsLeft.Load() > 0 && waited < longestWait && idle < longestIdle {
		listed, err := call(ctx, outagePatience, r.admin().Orders.ListOrders, unfinished)
		if err != nil || len(listed.GetOrders()) == 0 {
			return failed("listing orders", err)
		}
		if err := sleep(ctx, drainPoll); err != nil {
			return err
		}
		waited += drainPoll
		idle += drainPoll
		if r.jobsHeld.Load() > 0 {
			idle = 0
		}
	}
	return nil
}

func vehicleProto(v courier.Vehicle) pb.Vehicle {
	return pb.Vehicle(pb.Vehicle_value["VEHICLE_"+string(v)])
}

func pointProto(p geo.Point) *pb.Point { return client.Point(p.Lat, p.Lng) }
