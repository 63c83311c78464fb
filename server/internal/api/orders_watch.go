package api

import (
	"context"
	"math"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

const (
	positionEvery = time.Second
	// A watch also rereads its order unasked, in case it missed a wake-up.
	rereadEvery = 5 * time.Second
)

func (s orderService) WatchOrder(request *pb.WatchOrderRequest, stream grpc.ServerStreamingServer[pb.WatchOrderResponse]) error {
	watch := orderWatch{orderService: s, stream: stream, sentVersion: request.GetAfterVersion()}
	read := func(ctx context.Context) (order.Order, error) {
		return s.visibleOrder(ctx, request.GetCity(), request.GetId())
	}
	return s.follow(stream.Context(), request.GetId(), read, func(o order.Order) error {
		if request.GetAfterVersion() > o.Version {
			return refusal.Invalid("after_version", "is %d, but the order is only at version %d", request.GetAfterVersion(), o.Version)
		}
		return watch.send(stream.Context(), o)
	})
}

// follow shows an order now, after each change and each time that its courier may have moved, until it is finished.
func (a *API) follow(ctx context.Context, orderID string, read func(context.Context) (order.Order, error), show func(order.Order) error) error {
	changed, stop := a.Watches.Follow(orderID)
	defer stop()
	o, err := read(ctx)
	if err != nil {
		return err
	}
	expiry := callerOf(ctx).ExpireTime
	expired, moved, reread := time.After(time.Until(expiry)), time.Tick(positionEvery), time.Tick(rereadEvery)
	for {
		if err := show(o); err != nil || o.State.Final() {
			return err
		}
		select {
		case <-moved:
			continue
		case <-changed:
		case <-reread:
		case <-expired:
			return token.Expired(expiry)
		case <-a.Stopping:
			return errStopping
		case <-ctx.Done():
			return ctx.Err()
		}
		// While the database is away, the order stays as it was and its courier moves on.
		if current, err := read(ctx); err == nil {
			o = current
		} else if !store.Unavailable(err) {
			return err
		}
	}
}

type orderWatch struct {
	orderService
	stream      grpc.ServerStreamingServer[pb.WatchOrderResponse]
	sent        *pb.Order
	sentVersion int64
	sentTime    time.Time
}

// send sends the order with its new events, if it has changed or a heartbeat is due.
func (w *orderWatch) send(ctx context.Context, o order.Order) (err error) {
	message := &pb.WatchOrderResponse{Order: w.showOrder(ctx, o)}
	if proto.Equal(message.GetOrder(), w.sent) && time.Since(w.sentTime) < heartbeatEvery {
		return nil
	}
	if o.Version > w.sentVersion {
		if message.Events, err = w.visibleEvents(ctx, o, w.sentVersion, math.MaxInt32); err != nil {
			return err
		}
	}
	w.sent, w.sentVersion, w.sentTime = message.GetOrder(), o.Version, time.Now()
	return w.stream.Send(message)
}
