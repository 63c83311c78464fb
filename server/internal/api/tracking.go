package api

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	// By default a link outlasts the promised time by this, for the rating.
	trackingAfterPromise = 48 * time.Hour
	maxTrackingTTL       = 90 * 24 * time.Hour
)

type trackingService struct {
	pb.UnsafeTrackingServiceServer
	*API
}

func (s trackingService) CreateTrackingLink(ctx context.Context, request *pb.CreateTrackingLinkRequest) (*pb.CreateTrackingLinkResponse, error) {
	o, err := s.visibleOrder(ctx, request.GetCity(), request.GetId())
	if err != nil {
		return nil, err
	}
	ttl := min(max(time.Until(o.PromisedTime), 0)+trackingAfterPromise, maxTrackingTTL)
	if request.GetTtl() != nil {
		if ttl = request.GetTtl().AsDuration(); ttl <= 0 || ttl > maxTrackingTTL {
			return nil, refusal.Invalid("ttl", "must be more than zero and at most 90 days")
		}
	}
	expiry := token.ExpiryAfter(ttl)
	signed, err := s.Key.SignTracking(o.City, o.ID, expiry)
	return &pb.CreateTrackingLinkResponse{Path: "/track/#" + signed, Token: signed, ExpireTime: timeProto(expiry)}, err
}

func (s trackingService) GetTracking(ctx context.Context, _ *pb.GetTrackingRequest) (*pb.GetTrackingResponse, error) {
	o, err := s.trackedOrder(ctx)
	if err != nil {
		return nil, err
	}
	return &pb.GetTrackingResponse{Tracking: s.showTracking(ctx, o)}, nil
}

func (s trackingService) WatchTracking(_ *pb.WatchTrackingRequest, stream grpc.ServerStreamingServer[pb.WatchTrackingResponse]) error {
	ctx := stream.Context()
	var sent *pb.Tracking
	var sentTime time.Time
	return s.follow(ctx, callerOf(ctx).Subject, s.trackedOrder, func(o order.Order) error {
		shown := s.showTracking(ctx, o)
		if proto.Equal(shown, sent) && time.Since(sentTime) < heartbeatEvery {
			return nil
		}
		sent, sentTime = shown, time.Now()
		return stream.Send(&pb.WatchTrackingResponse{Tracking: shown})
	})
}

func (s trackingService) RateDelivery(ctx context.Context, request *pb.RateDeliveryRequest) (*pb.RateDeliveryResponse, error) {
	o, err := s.trackedOrder(ctx)
	if err != nil {
		return nil, err
	}
	city, err := s.Store.Shard(o.City).City(ctx)
	if err != nil {
		return nil, err
	}
	act := order.Act{Kind: order.ActRate, OrderID: o.ID, Stars: int(request.GetStars()), Reason: request.GetComment()}
	if o, err = s.Store.Shard(city.ID).Act(ctx, act, callerOf(ctx).actor()); err != nil {
		return nil, err
	}
	return &pb.RateDeliveryResponse{Tracking: s.showTracking(ctx, o)}, nil
}

func (s trackingService) trackedOrder(ctx context.Context) (order.Order, error) {
	who := callerOf(ctx)
	o, err := s.Store.Shard(who.City).RecentOrder(ctx, who.Subject, 0)
	if err == nil && !o.EraseTime.IsZero() {
		return order.Order{}, order.NotFound(o.ID)
	}
	return o, err
}

// showTracking leaves out all that a sender has typed, since any of it may hold a phone number.
func (s trackingService) showTracking(ctx context.Context, o order.Order) *pb.Tracking {
	shown := &pb.Tracking{
		Number: o.Number, State: enumProto[pb.OrderState](o.State), Pickup: pointProto(o.Pickup.Point), Dropoff: pointProto(o.Dropoff.Point),
		CreateTime: timeProto(o.CreateTime), AssignTime: timeProto(o.AssignTime), PickupTime: timeProto(o.PickupTime), FinishTime: timeProto(o.FinishTime),
		Stars: int32(o.Stars), CourierVehicle: enumProto[pb.Vehicle](o.CourierVehicle),
	}
	// A courier with no name has their ID for one, which is often their number.
	if o.CourierName != o.CourierID {
		shown.CourierName = o.CourierName
	}
	city, err := s.Fleet.City(ctx, o.City)
	if err != nil || o.State.Final() {
		return shown
	}
	_, dropoff := city.Snapshot(s.Store.Now()).Estimate(&o)
	shown.Pin, shown.EstimatedDropoffTime = o.Proof.PIN, estimateProto(dropoff)
	if o.State.Held() && o.State != order.Returning {
		fix, stopsBefore := city.Approach(o.CourierID, o.ID)
		shown.CourierPosition, shown.StopsBefore = fixProto(fix), int32(stopsBefore)
	}
	return shown
}
