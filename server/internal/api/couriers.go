package api

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/store"
)

const (
	defaultSearchMeters = 3000
	defaultSearchLimit  = 20
)

type courierService struct {
	pb.UnsafeCourierServiceServer
	*API
}

func (s courierService) CreateCourier(ctx context.Context, request *pb.CreateCourierRequest) (*pb.CreateCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func() (courier.Courier, error) {
		record := courier.Courier{City: request.GetCity(), ID: request.GetCourier().GetId()}
		editCourier(&record, request.GetCourier())
		return s.Store.CreateCourier(ctx, record)
	})
	return &pb.CreateCourierResponse{Courier: shown}, err
}

func (s courierService) GetCourier(ctx context.Context, request *pb.GetCourierRequest) (*pb.GetCourierResponse, error) {
	who := callerOf(ctx)
	if err := who.checkSelf(request.GetId()); err != nil {
		return nil, err
	}
	shown, err := s.showCourier(ctx, request.GetCity(), func() (courier.Courier, error) {
		record, err := s.Store.Courier(ctx, request.GetCity(), request.GetId())
		if !who.isStaff() {
			record.SuspensionReason = ""
		}
		return record, err
	})
	return &pb.GetCourierResponse{Courier: shown}, err
}

func (s courierService) ListCouriers(ctx context.Context, request *pb.ListCouriersRequest) (*pb.ListCouriersResponse, error) {
	city, err := s.Fleet.City(ctx, request.GetCity())
	if err != nil {
		return nil, err
	}
	filter := store.CourierFilter{Suspended: request.Suspended, Vehicle: enumName[courier.Vehicle](request.GetVehicle())}
	if request.GetAvailability() != pb.Availability_AVAILABILITY_UNSPECIFIED {
		filter.Online = new(request.GetAvailability() == pb.Availability_AVAILABILITY_ONLINE)
	}
	records, next, err := listPage(request, func(page store.Page) ([]courier.Courier, error) {
		return s.Store.Couriers(ctx, request.GetCity(), filter, page)
	}, func(c courier.Courier) string { return c.ID })
	if err != nil {
		return nil, err
	}
	shown := mapAll(records, func(c courier.Courier) *pb.Courier { return courierProto(c, city.Presence(c.ID)) })
	return &pb.ListCouriersResponse{Couriers: shown, NextPageToken: next}, nil
}

func (s courierService) UpdateCourier(ctx context.Context, request *pb.UpdateCourierRequest) (*pb.UpdateCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func() (courier.Courier, error) {
		return s.Store.UpdateCourier(ctx, request.GetCity(), request.GetId(), func(record *courier.Courier) error {
			changed := courierProto(*record, fleet.Presence{})
			if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
				return err
			}
			editCourier(record, changed)
			return nil
		})
	})
	return &pb.UpdateCourierResponse{Courier: shown}, err
}

func (s courierService) SuspendCourier(ctx context.Context, request *pb.SuspendCourierRequest) (*pb.SuspendCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func() (courier.Courier, error) {
		return s.Store.SuspendCourier(ctx, request.GetCity(), request.GetId(), request.GetReason(), callerOf(ctx).actor())
	})
	return &pb.SuspendCourierResponse{Courier: shown}, err
}

func (s courierService) ReinstateCourier(ctx context.Context, request *pb.ReinstateCourierRequest) (*pb.ReinstateCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func() (courier.Courier, error) {
		return s.Store.UpdateCourier(ctx, request.GetCity(), request.GetId(), func(record *courier.Courier) error {
			record.Suspended, record.SuspensionReason = false, ""
			return nil
		})
	})
	return &pb.ReinstateCourierResponse{Courier: shown}, err
}

func (s courierService) SearchNearbyCouriers(ctx context.Context, request *pb.SearchNearbyCouriersRequest) (*pb.SearchNearbyCouriersResponse, error) {
	point, err := parsePoint("point", request.GetPoint())
	if err != nil {
		return nil, err
	}
	city, err := s.Fleet.City(ctx, request.GetCity())
	if err != nil {
		return nil, err
	}
	record := city.Record()
	if err := order.CheckServed("point", point, record.Center, record.Settings); err != nil {
		return nil, err
	}
	found := city.Nearest(fleet.Search{
		Point:          point,
		RadiusMeters:   cmp.Or(request.GetRadiusMeters(), defaultSearchMeters),
		Limit:          int(cmp.Or(request.GetLimit(), defaultSearchLimit)),
		UnderLoadLimit: request.GetUnderLoadLimit(),
	}, time.Now())
	return &pb.SearchNearbyCouriersResponse{Couriers: mapAll(found, func(f fleet.Found) *pb.NearbyCourier {
		return &pb.NearbyCourier{Courier: courierProto(f.Courier, f.Presence), DistanceMeters: f.Meters}
	})}, nil
}

// showCourier checks that the city exists, then shows the courier that get returns.
func (s courierService) showCourier(ctx context.Context, cityID string, get func() (courier.Courier, error)) (*pb.Courier, error) {
	city, err := s.Fleet.City(ctx, cityID)
	if err != nil {
		return nil, err
	}
	record, err := get()
	if err != nil {
		return nil, err
	}
	return courierProto(record, city.Presence(record.ID)), nil
}

// editCourier sets the fields that an operator may change.
func editCourier(record *courier.Courier, given *pb.Courier) {
	record.Name, record.Phone = cmp.Or(given.GetDisplayName(), record.ID), given.GetPhone()
	record.Vehicle = cmp.Or(enumName[courier.Vehicle](given.GetVehicle()), courier.Motorcycle)
	record.Rating = courier.MaxRating
	if given.Rating != nil {
		record.Rating = given.GetRating()
	}
}

func courierProto(record courier.Courier, presence fleet.Presence) *pb.Courier {
	return &pb.Courier{
		Id: record.ID, DisplayName: record.Name, Phone: record.Phone,
		Vehicle: enumProto[pb.Vehicle](record.Vehicle), Rating: new(record.Rating),
		Availability: availabilityProto(record.Online), Suspended: record.Suspended, SuspensionReason: record.SuspensionReason,
		Load: int32(record.Route.Load()), Position: fixProto(presence.Fix), Connected: presence.Connected,
		CreateTime: timeProto(record.CreateTime),
	}
}

func availabilityProto(online bool) pb.Availability {
	if online {
		return pb.Availability_AVAILABILITY_ONLINE
	}
	return pb.Availability_AVAILABILITY_OFFLINE
}
