package api

import (
	"context"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/orders"
)

type trackingService struct {
	pb.UnsafeTrackingServiceServer
	*API
}

func (s trackingService) CreateTrackingLink(
	ctx context.Context, request *pb.CreateTrackingLinkRequest,
) (*pb.CreateTrackingLinkResponse, error) {
	lifetime := optionalDuration(request.GetTtl())
	signed, expiry, err := s.orders().NewTrackingLink(ctx, callerOf(ctx), request.GetCity(), request.GetId(), lifetime)
	return &pb.CreateTrackingLinkResponse{Path: "/track/#" + signed, Token: signed, ExpireTime: timeProto(expiry)}, err
}

func (s trackingService) GetTracking(ctx context.Context, _ *pb.GetTrackingRequest) (*pb.GetTrackingResponse, error) {
	t, err := s.orders().Track(ctx, callerOf(ctx))
	return &pb.GetTrackingResponse{Tracking: trackingProto(t)}, err
}

func (s trackingService) WatchTracking(
	_ *pb.WatchTrackingRequest, stream grpc.ServerStreamingServer[pb.WatchTrackingResponse],
) error {
	ctx := stream.Context()
	var last lastSent
	return s.orders().WatchTracking(ctx, callerOf(ctx), func(t orders.Tracking) error {
		shown := trackingProto(t)
		if !last.isNews(shown) {
			return nil
		}
		return stream.Send(&pb.WatchTrackingResponse{Tracking: shown})
	})
}

func (s trackingService) RateDelivery(
	ctx context.Context, request *pb.RateDeliveryRequest,
) (*pb.RateDeliveryResponse, error) {
	t, err := s.orders().RateTracked(ctx, callerOf(ctx), int(request.GetStars()), request.GetComment())
	return &pb.RateDeliveryResponse{Tracking: trackingProto(t)}, err
}

func (s trackingService) CorrectDropoff(
	ctx context.Context, request *pb.CorrectDropoffRequest,
) (_ *pb.CorrectDropoffResponse, err error) {
	asked := order.DoorCorrection{Note: request.DoorNote}
	if request.GetPoint() != nil {
		if asked.Point, err = parsePoint("point", request.GetPoint()); err != nil {
			return nil, err
		}
	}
	t, err := s.orders().CorrectTracked(ctx, callerOf(ctx), asked)
	return &pb.CorrectDropoffResponse{Tracking: trackingProto(t)}, err
}

func trackingProto(t orders.Tracking) *pb.Tracking {
	shown := &pb.Tracking{
		Number:                t.Number,
		State:                 enumProto[pb.OrderState](t.State),
		Pickup:                pointProto(t.Pickup),
		Dropoff:               pointProto(t.Dropoff),
		CreateTime:            timeProto(t.CreateTime),
		AssignTime:            timeProto(t.AssignTime),
		PickupTime:            timeProto(t.PickupTime),
		FinishTime:            timeProto(t.FinishTime),
		Stars:                 int32(t.Stars),
		CourierName:           t.CourierName,
		CourierVehicle:        enumProto[pb.Vehicle](t.CourierVehicle),
		Pin:                   t.PIN,
		EstimatedDropoffTime:  estimateProto(t.EstimatedDropoff),
		EstimatedDropoffRange: rangeProto(t.Arrival, estimatePrecision),
		CourierPosition:       fixProto(t.CourierFix),
		StopsBefore:           int32(t.StopsBefore),
		Correctable:           t.Correctable,
		PinMoveMeters:         int32(t.PinMoveMeters),
		DoorNote:              t.DoorNote,
		CashDue:               amountIfAny(t.CashDue),
	}
	if t.Correctable {
		shown.SenderDropoff = pointProto(t.SenderDropoff)
	}
	return shown
}
