package api

import (
	"cmp"
	"context"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

type orderService struct {
	pb.UnsafeOrderServiceServer
	*API
}

func (s orderService) GetOrder(ctx context.Context, request *pb.GetOrderRequest) (*pb.GetOrderResponse, error) {
	o, err := s.Store.Shard(request.GetCity()).RecentOrder(ctx, request.GetId(), request.GetMinVersion())
	if err != nil {
		return nil, err
	}
	if !callerOf(ctx).sees(o) {
		return nil, order.NotFound(o.ID)
	}
	return &pb.GetOrderResponse{Order: s.showOrder(ctx, o)}, nil
}

func (s orderService) ListOrders(ctx context.Context, request *pb.ListOrdersRequest) (*pb.ListOrdersResponse, error) {
	who := callerOf(ctx)
	merchantID, merchantErr := who.own(access.Merchant, request.GetMerchantId())
	customerID, customerErr := who.own(access.Customer, request.GetCustomerId())
	start, startErr := parseTime("start_time", request.GetStartTime())
	end, endErr := parseTime("end_time", request.GetEndTime())
	if err := cmp.Or(merchantErr, customerErr, startErr, endErr, s.requireCity(ctx, request.GetCity())); err != nil {
		return nil, err
	}
	filter := store.OrderFilter{
		States:     lists.Map(request.GetStates(), func(state pb.OrderState) order.State { return enumName[order.State](state) }),
		MerchantID: merchantID, CustomerID: customerID, CourierID: request.GetCourierId(),
		Reference: request.GetReference(), Number: request.GetNumber(), NeedsAttention: request.GetNeedsAttention(),
		Phone: request.GetPhone(), Start: start, End: end,
	}
	orders, next, err := listPage(request, func(page store.Page) ([]order.Order, error) {
		return s.Store.Shard(request.GetCity()).Orders(ctx, filter, page)
	}, func(o order.Order) string { return o.ID })
	if err != nil {
		return nil, err
	}
	shown := lists.Map(orders, func(o order.Order) *pb.Order { return s.showOrder(ctx, o) })
	return &pb.ListOrdersResponse{Orders: shown, NextPageToken: next}, nil
}

func (s orderService) ListOrderEvents(ctx context.Context, request *pb.ListOrderEventsRequest) (*pb.ListOrderEventsResponse, error) {
	o, err := s.visibleOrder(ctx, request.GetCity(), request.GetId())
	if err != nil {
		return nil, err
	}
	events, next, err := listNumbered(request, 0, func(after, limit int) ([]*pb.OrderEvent, error) {
		return s.visibleEvents(ctx, o, int64(after), limit)
	}, func(event *pb.OrderEvent) int { return int(event.GetVersion()) })
	return &pb.ListOrderEventsResponse{Events: events, NextPageToken: next}, err
}
