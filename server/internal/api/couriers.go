package api

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/store"
)

type courierService struct {
	pb.UnsafeCourierServiceServer
	*API
}

func (s courierService) CreateCourier(ctx context.Context, request *pb.CreateCourierRequest) (*pb.CreateCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func(city city.City) (courier.Courier, error) {
		record := courier.Courier{City: request.GetCity(), ID: request.GetCourier().GetId(), Availability: courier.Offline}
		if err := editCourier(&record, city, "courier", request.GetCourier()); err != nil {
			return record, err
		}
		return s.Store.Shard(city.ID).CreateCourier(ctx, record)
	})
	return &pb.CreateCourierResponse{Courier: shown}, err
}

func (s courierService) GetCourier(ctx context.Context, request *pb.GetCourierRequest) (*pb.GetCourierResponse, error) {
	who := callerOf(ctx)
	if err := who.checkSelf(request.GetId()); err != nil {
		return nil, err
	}
	shown, err := s.showCourier(ctx, request.GetCity(), func(city city.City) (courier.Courier, error) {
		record, err := s.Store.Shard(city.ID).Courier(ctx, request.GetId())
		if !who.isStaff() {
			record.SuspensionReason, record.Revocations = "", nil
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
	filter := store.CourierFilter{
		Suspended: request.Suspended, Vehicle: enumName[courier.Vehicle](request.GetVehicle()),
		Availability: enumName[courier.Availability](request.GetAvailability()),
	}
	records, next, err := listPage(request, func(page store.Page) ([]courier.Courier, error) {
		return s.Store.Shard(request.GetCity()).Couriers(ctx, filter, page)
	}, func(c courier.Courier) string { return c.ID })
	if err != nil {
		return nil, err
	}
	shown := lists.Map(records, func(c courier.Courier) *pb.Courier { return courierProto(&c, city) })
	return &pb.ListCouriersResponse{Couriers: shown, NextPageToken: next}, nil
}

func (s courierService) UpdateCourier(ctx context.Context, request *pb.UpdateCourierRequest) (*pb.UpdateCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func(city city.City) (courier.Courier, error) {
		return s.Store.Shard(city.ID).UpdateCourier(ctx, request.GetId(), func(record *courier.Courier) error {
			wanted := request.GetChanges().GetSuspended()
			if wanted != record.Suspended && (wanted || slices.Contains(request.GetUpdateMask().GetPaths(), "suspended")) {
				return refusal.Invalid("changes.suspended", "is changed by :suspend and :reinstate")
			}
			changed := recordProto(record)
			if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
				return err
			}
			return editCourier(record, city, "changes", changed)
		})
	})
	return &pb.UpdateCourierResponse{Courier: shown}, err
}

func (s courierService) SuspendCourier(ctx context.Context, request *pb.SuspendCourierRequest) (*pb.SuspendCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func(city city.City) (courier.Courier, error) {
		return s.Store.Shard(city.ID).SuspendCourier(ctx, request.GetId(), request.GetReason(), callerOf(ctx).actor())
	})
	return &pb.SuspendCourierResponse{Courier: shown}, err
}

func (s courierService) ReinstateCourier(ctx context.Context, request *pb.ReinstateCourierRequest) (*pb.ReinstateCourierResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func(city city.City) (courier.Courier, error) {
		return s.Store.Shard(city.ID).UpdateCourier(ctx, request.GetId(), func(record *courier.Courier) error {
			record.Suspended, record.SuspensionReason = false, ""
			return nil
		})
	})
	return &pb.ReinstateCourierResponse{Courier: shown}, err
}

// showCourier shows the courier that get returns, in a city that exists.
func (s courierService) showCourier(ctx context.Context, cityID string, get func(city.City) (courier.Courier, error)) (*pb.Courier, error) {
	city, err := s.Fleet.City(ctx, cityID)
	if err != nil {
		return nil, err
	}
	current, err := s.Store.Shard(cityID).City(ctx)
	if err != nil {
		return nil, err
	}
	record, err := get(current)
	if err != nil {
		return nil, err
	}
	return courierProto(&record, city), nil
}

// editCourier sets the fields that an operator may change.
func editCourier(record *courier.Courier, city city.City, field string, given *pb.Courier) error {
	record.Name, record.Phone = cmp.Or(given.GetDisplayName(), record.ID), given.GetPhone()
	record.Vehicle = cmp.Or(enumName[courier.Vehicle](given.GetVehicle()), courier.Motorcycle)
	record.Rating, record.LoadLimit, record.ZoneIDs = courier.MaxRating, int(given.GetLoadLimit()), given.GetZoneIds()
	if given.Rating != nil {
		record.Rating = given.GetRating()
	}
	for _, id := range record.ZoneIDs {
		if _, err := city.Zones.Find(id); err != nil {
			return refusal.Invalid(field+".zone_ids", "%v", err)
		}
	}
	return nil
}

// recordProto shows what is stored of a courier.
func recordProto(record *courier.Courier) *pb.Courier { return new(courierMessage).show(record) }

// courierMessage is a courier and what it points to, in one allocation.
type courierMessage struct {
	courier pb.Courier
	rating  float64
	created timestamppb.Timestamp
}

func (m *courierMessage) show(record *courier.Courier) *pb.Courier {
	m.rating = record.Rating
	m.courier = pb.Courier{
		Id: record.ID, DisplayName: record.Name, Phone: record.Phone, Vehicle: enumProto[pb.Vehicle](record.Vehicle),
		Rating: &m.rating, RatingCount: int32(record.RatingCount), ZoneIds: record.ZoneIDs,
		Availability: enumProto[pb.Availability](record.Availability), Suspended: record.Suspended, SuspensionReason: record.SuspensionReason,
		Load: int32(record.Route.Load()), LoadLimit: int32(record.LoadLimit), CreateTime: showTime(&m.created, record.CreateTime),
		ShiftEndTime: timeProto(record.ShiftEnd), TokenRevocations: lists.Map(record.Revocations, revocationProto),
	}
	return &m.courier
}

// courierProto adds what the fleet knows.
func courierProto(record *courier.Courier, city *fleet.City) *pb.Courier {
	shown := recordProto(record)
	known, _ := city.Courier(record.ID)
	shown.Position, shown.Connected, shown.IgnoredFixes = fixProto(known.Fix), known.Connected, make(map[string]int32)
	for reason, count := range city.IgnoredFixes(record.ID) {
		shown.IgnoredFixes[string(reason)] = int32(count)
	}
	return shown
}
