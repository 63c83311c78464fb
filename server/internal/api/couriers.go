package api

import (
	"context"
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/couriers"
	"github.com/courierd/courierd/store"
)

type courierService struct {
	pb.UnsafeCourierServiceServer
	*API
}

func (s courierService) CreateCourier(
	ctx context.Context, request *pb.CreateCourierRequest,
) (*pb.CreateCourierResponse, error) {
	given := request.GetCourier()
	profile, err := parseCourierProfile("courier", given)
	if err != nil {
		return nil, err
	}
	c, err := s.couriers().Create(ctx, callerOf(ctx), request.GetCity(), given.GetId(), profile)
	return &pb.CreateCourierResponse{Courier: courierProto(c)}, err
}

func (s courierService) GetCourier(ctx context.Context, request *pb.GetCourierRequest) (*pb.GetCourierResponse, error) {
	c, err := s.couriers().Get(ctx, callerOf(ctx), request.GetCity(), request.GetId())
	return &pb.GetCourierResponse{Courier: courierProto(c)}, err
}

func (s courierService) ListCouriers(
	ctx context.Context, request *pb.ListCouriersRequest,
) (*pb.ListCouriersResponse, error) {
	filter := store.CourierFilter{
		Suspended:    request.Suspended,
		Vehicle:      enumName[courier.Vehicle](request.GetVehicle()),
		Availability: enumName[courier.Availability](request.GetAvailability()),
	}
	fetch := func(page store.Page) ([]couriers.View, error) {
		return s.couriers().List(ctx, callerOf(ctx), request.GetCity(), filter, page)
	}
	found, next, err := listPage(request, fetch, func(c couriers.View) string { return c.ID })
	return &pb.ListCouriersResponse{Couriers: lists.Map(found, courierProto), NextPageToken: next}, err
}

func (s courierService) UpdateCourier(
	ctx context.Context, request *pb.UpdateCourierRequest,
) (*pb.UpdateCourierResponse, error) {
	edit := func(record courier.Courier) (couriers.Profile, error) {
		suspends := request.GetChanges().GetSuspended()
		namesSuspended := suspends || slices.Contains(request.GetUpdateMask().GetPaths(), "suspended")
		if namesSuspended && suspends != record.Suspended {
			return couriers.Profile{}, refusal.Invalid("changes.suspended", "is changed by :suspend and :reinstate")
		}
		changed := courierRecordProto(&record)
		if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
			return couriers.Profile{}, err
		}
		return parseCourierProfile("changes", changed)
	}
	c, err := s.couriers().Update(ctx, callerOf(ctx), request.GetCity(), request.GetId(), edit)
	return &pb.UpdateCourierResponse{Courier: courierProto(c)}, err
}

func (s courierService) SuspendCourier(
	ctx context.Context, request *pb.SuspendCourierRequest,
) (*pb.SuspendCourierResponse, error) {
	c, err := s.couriers().Suspend(ctx, callerOf(ctx), request.GetCity(), request.GetId(), request.GetReason())
	return &pb.SuspendCourierResponse{Courier: courierProto(c)}, err
}

func (s courierService) ReinstateCourier(
	ctx context.Context, request *pb.ReinstateCourierRequest,
) (*pb.ReinstateCourierResponse, error) {
	c, err := s.couriers().Reinstate(ctx, callerOf(ctx), request.GetCity(), request.GetId())
	return &pb.ReinstateCourierResponse{Courier: courierProto(c)}, err
}

func parseCourierProfile(field string, given *pb.Courier) (couriers.Profile, error) {
	shiftEnd, err := parseTime(field+".shift_end_time", given.GetShiftEndTime())
	return couriers.Profile{
		Name:      given.GetDisplayName(),
		Phone:     given.GetPhone(),
		Vehicle:   enumName[courier.Vehicle](given.GetVehicle()),
		Rating:    given.Rating,
		LoadLimit: int(given.GetLoadLimit()),
		ZoneIDs:   given.GetZoneIds(),
		ShiftEnd:  shiftEnd,
	}, err
}

func courierProto(v couriers.View) *pb.Courier {
	shown := courierRecordProto(&v.Courier)
	shown.Position = fixProto(v.Fix)
	shown.Connected = v.Connected
	shown.PushSubscriptionCount = int32(len(v.Devices.Subscriptions))
	shown.IgnoredFixes = make(map[string]int32)
	for reason, count := range v.IgnoredFixes {
		shown.IgnoredFixes[string(reason)] = int32(count)
	}
	return shown
}

// courierRecordProto returns what is stored of a courier.
func courierRecordProto(record *courier.Courier) *pb.Courier {
	return &pb.Courier{
		Id:               record.ID,
		DisplayName:      record.Name,
		Phone:            record.Phone,
		Vehicle:          enumProto[pb.Vehicle](record.Vehicle),
		Rating:           new(record.Rating),
		RatingCount:      int32(record.RatingCount),
		ZoneIds:          record.ZoneIDs,
		Availability:     enumProto[pb.Availability](record.Availability),
		Suspended:        record.Suspended,
		SuspensionReason: record.SuspensionReason,
		Load:             int32(record.Route.Load()),
		LoadLimit:        int32(record.LoadLimit),
		CreateTime:       timeProto(record.CreateTime),
		ShiftEndTime:     timeProto(record.ShiftEnd),
		TokenRevocations: lists.Map(record.Revocations, revocationProto),
	}
}

func revocationProto(r courier.Revocation) *pb.TokenRevocation {
	return &pb.TokenRevocation{Time: timeProto(r.Time), ActorId: r.ActorID, Reason: r.Reason}
}

func (s courierService) ImportCouriers(
	ctx context.Context, request *pb.ImportCouriersRequest,
) (*pb.ImportCouriersResponse, error) {
	who, content := callerOf(ctx), request.GetContent()
	merged, err := s.couriers().Import(ctx, who, request.GetCity(), content, request.GetValidateOnly())
	show := func(c courier.Courier) *pb.Courier { return courierProto(couriers.View{Courier: c}) }
	return &pb.ImportCouriersResponse{
		Added:     lists.Map(merged.Added, show),
		Updated:   lists.Map(merged.Updated, show),
		Unchanged: int32(merged.Unchanged),
	}, err
}
