package api

import (
	"context"

	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func (s orderService) EraseOrder(ctx context.Context, request *pb.EraseOrderRequest) (*pb.EraseOrderResponse, error) {
	o, err := s.act(ctx, request, order.Act{Kind: order.ActErase})
	return &pb.EraseOrderResponse{Order: o}, err
}

func (s orderService) EraseCustomer(ctx context.Context, request *pb.EraseCustomerRequest) (*pb.EraseCustomerResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	response := &pb.EraseCustomerResponse{}
	for page := (store.Page{Size: maxPageSize}); ; {
		orders, err := s.Store.Shard(city.ID).Orders(ctx, store.OrderFilter{CustomerID: request.GetId()}, page)
		if err != nil || len(orders) == 0 {
			return response, err
		}
		for _, o := range orders {
			if page.After = o.ID; !o.State.Final() {
				response.UnfinishedCount++
				continue
			}
			if response.ErasedCount++; o.EraseTime.IsZero() {
				if _, err := s.Store.Shard(city.ID).Act(ctx, order.Act{Kind: order.ActErase, OrderID: o.ID}, callerOf(ctx).actor()); err != nil {
					return nil, err
				}
			}
		}
	}
}
