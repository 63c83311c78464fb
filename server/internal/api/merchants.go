package api

import (
	"context"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/merchant"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/merchants"
	"github.com/courierd/courierd/store"
)

type merchantService struct {
	pb.UnsafeMerchantServiceServer
	*API
}

func (s merchantService) CreateMerchant(
	ctx context.Context, request *pb.CreateMerchantRequest,
) (*pb.CreateMerchantResponse, error) {
	profile, err := parseMerchantProfile("merchant", request.GetMerchant())
	if err != nil {
		return nil, err
	}
	m, err := s.merchants().Create(ctx, callerOf(ctx), request.GetCity(), request.GetMerchant().GetId(), profile)
	return &pb.CreateMerchantResponse{Merchant: merchantProto(m)}, err
}

func (s merchantService) GetMerchant(
	ctx context.Context, request *pb.GetMerchantRequest,
) (*pb.GetMerchantResponse, error) {
	m, err := s.merchants().Get(ctx, callerOf(ctx), request.GetCity(), request.GetId())
	return &pb.GetMerchantResponse{Merchant: merchantProto(m)}, err
}

func (s merchantService) ListMerchants(
	ctx context.Context, request *pb.ListMerchantsRequest,
) (*pb.ListMerchantsResponse, error) {
	fetch := func(page store.Page) ([]merchant.Merchant, error) {
		return s.merchants().List(ctx, callerOf(ctx), request.GetCity(), request.GetNameContains(), page)
	}
	found, next, err := listPage(request, fetch, func(m merchant.Merchant) string { return m.ID })
	return &pb.ListMerchantsResponse{Merchants: lists.Map(found, merchantProto), NextPageToken: next}, err
}

func (s merchantService) UpdateMerchant(
	ctx context.Context, request *pb.UpdateMerchantRequest,
) (*pb.UpdateMerchantResponse, error) {
	edit := func(stored merchant.Merchant) (merchants.Profile, error) {
		changed := merchantProto(stored)
		if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
			return merchants.Profile{}, err
		}
		return parseMerchantProfile("changes", changed)
	}
	m, err := s.merchants().Update(ctx, callerOf(ctx), request.GetCity(), request.GetId(), edit)
	return &pb.UpdateMerchantResponse{Merchant: merchantProto(m)}, err
}

func (s merchantService) SuspendMerchant(
	ctx context.Context, request *pb.SuspendMerchantRequest,
) (*pb.SuspendMerchantResponse, error) {
	m, err := s.merchants().Suspend(ctx, callerOf(ctx), request.GetCity(), request.GetId(), request.GetReason())
	return &pb.SuspendMerchantResponse{Merchant: merchantProto(m)}, err
}

func (s merchantService) ReinstateMerchant(
	ctx context.Context, request *pb.ReinstateMerchantRequest,
) (*pb.ReinstateMerchantResponse, error) {
	m, err := s.merchants().Suspend(ctx, callerOf(ctx), request.GetCity(), request.GetId(), "")
	return &pb.ReinstateMerchantResponse{Merchant: merchantProto(m)}, err
}

func parseMerchantProfile(field string, given *pb.Merchant) (merchants.Profile, error) {
	profile := merchants.Profile{
		Name:                given.GetDisplayName(),
		ConfirmsOrders:      given.GetConfirmsOrders(),
		EstimatesReadyTimes: given.GetEstimatesReadyTimes(),
	}
	if given.GetPickup() == nil {
		return profile, nil
	}
	pickup, err := parseStop(field+".pickup", given.GetPickup())
	profile.Pickup = &pickup
	return profile, err
}

func merchantProto(m merchant.Merchant) *pb.Merchant {
	shown := &pb.Merchant{
		Id:               m.ID,
		DisplayName:      m.Name,
		ConfirmsOrders:   m.ConfirmsOrders,
		CreateTime:       timeProto(m.CreateTime),
		Suspended:        m.Suspension != "",
		SuspensionReason: m.Suspension,
		Branches:         lists.Map(m.Branches, branchProto),

		EstimatesReadyTimes: m.EstimatesReadyTimes,
	}
	if m.Pickup != nil {
		shown.Pickup = stopProto(*m.Pickup)
	}
	return shown
}
