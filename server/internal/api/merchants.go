package api

import (
	"cmp"
	"context"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

type merchantService struct {
	pb.UnsafeMerchantServiceServer
	*API
}

func (s merchantService) CreateMerchant(ctx context.Context, request *pb.CreateMerchantRequest) (*pb.CreateMerchantResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	merchant := merchant.Merchant{City: city.ID, ID: request.GetMerchant().GetId()}
	if err := editMerchant(&merchant, city, "merchant", request.GetMerchant()); err != nil {
		return nil, err
	}
	if merchant, err = s.Store.Shard(city.ID).CreateMerchant(ctx, merchant); err != nil {
		return nil, err
	}
	return &pb.CreateMerchantResponse{Merchant: merchantProto(merchant)}, nil
}

func (s merchantService) GetMerchant(ctx context.Context, request *pb.GetMerchantRequest) (*pb.GetMerchantResponse, error) {
	if err := callerOf(ctx).checkSelf(request.GetId()); err != nil {
		return nil, err
	}
	merchant, err := s.Store.Shard(request.GetCity()).Merchant(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	return &pb.GetMerchantResponse{Merchant: merchantProto(merchant)}, nil
}

func (s merchantService) ListMerchants(ctx context.Context, request *pb.ListMerchantsRequest) (*pb.ListMerchantsResponse, error) {
	if err := s.requireCity(ctx, request.GetCity()); err != nil {
		return nil, err
	}
	merchants, next, err := listPage(request, func(page store.Page) ([]merchant.Merchant, error) {
		return s.Store.Shard(request.GetCity()).Merchants(ctx, request.GetNameContains(), page)
	}, func(m merchant.Merchant) string { return m.ID })
	if err != nil {
		return nil, err
	}
	return &pb.ListMerchantsResponse{Merchants: lists.Map(merchants, merchantProto), NextPageToken: next}, nil
}

func (s merchantService) UpdateMerchant(ctx context.Context, request *pb.UpdateMerchantRequest) (*pb.UpdateMerchantResponse, error) {
	if err := callerOf(ctx).checkSelf(request.GetId()); err != nil {
		return nil, err
	}
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	merchant, err := s.Store.Shard(city.ID).UpdateMerchant(ctx, request.GetId(), func(merchant *merchantRecord) error {
		changed := merchantProto(*merchant)
		if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
			return err
		}
		return editMerchant(merchant, city, "changes", changed)
	})
	if err != nil {
		return nil, err
	}
	return &pb.UpdateMerchantResponse{Merchant: merchantProto(merchant)}, nil
}

// editMerchant sets the fields that can change.
func editMerchant(merchant *merchant.Merchant, city city.City, field string, given *pb.Merchant) error {
	merchant.ConfirmsOrders = given.GetConfirmsOrders()
	merchant.Name, merchant.Pickup = cmp.Or(given.GetDisplayName(), merchant.ID), nil
	if given.GetPickup() == nil {
		return nil
	}
	pickup, err := parseStop(field+".pickup", given.GetPickup())
	if err != nil {
		return err
	}
	merchant.Pickup = &pickup
	return order.CheckServed(field+".pickup.point", pickup.Point, city.Center, city.Settings)
}

func merchantProto(merchant merchant.Merchant) *pb.Merchant {
	shown := &pb.Merchant{
		Id: merchant.ID, DisplayName: merchant.Name, ConfirmsOrders: merchant.ConfirmsOrders, CreateTime: timeProto(merchant.CreateTime),
	}
	if merchant.Pickup != nil {
		shown.Pickup = stopProto(*merchant.Pickup)
	}
	return shown
}

type merchantRecord = merchant.Merchant
