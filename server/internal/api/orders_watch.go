package api

import (
	"math"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/orders"
)

// Proxies commonly cut a response that is silent for 30 or 60 seconds.
const heartbeatEvery = 25 * time.Second

// lastSent spares a watcher a message that says nothing new.
type lastSent struct {
	message proto.Message
	time    time.Time
}

// isNews reports whether a message has changed or a heartbeat is due. If so, it counts as sent.
func (last *lastSent) isNews(message proto.Message) bool {
	if proto.Equal(message, last.message) && time.Since(last.time) < heartbeatEvery {
		return false
	}
	*last = lastSent{message: message, time: time.Now()}
	return true
}

func (s orderService) WatchOrder(
	request *pb.WatchOrderRequest, stream grpc.ServerStreamingServer[pb.WatchOrderResponse],
) error {
	ctx := stream.Context()
	var last lastSent
	sentVersion := request.GetAfterVersion()
	return s.orders().Watch(ctx, callerOf(ctx), request.GetCity(), request.GetId(), func(v orders.View) error {
		if after := request.GetAfterVersion(); after > v.Version {
			return refusal.Invalid("after_version", "is %d, but the order is only at version %d", after, v.Version)
		}
		message := &pb.WatchOrderResponse{Order: orderProto(v)}
		if !last.isNews(message.GetOrder()) {
			return nil
		}
		if v.Version > sentVersion {
			unsent, err := s.orders().EventsOf(ctx, callerOf(ctx), &v.Order, sentVersion, math.MaxInt32)
			if err != nil {
				return err
			}
			message.Events = lists.Map(unsent, orderEventProto)
		}
		sentVersion = v.Version
		return stream.Send(message)
	})
}
