package api

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/courier"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/couriers"
	"github.com/courierd/courierd/server/internal/fleet"
)

const (
	defaultSearchMeters = 3000
	defaultSearchLimit  = 20
	usualNearbyBytes    = 128
)

func (s courierService) SearchNearbyCouriers(
	ctx context.Context, request *pb.SearchNearbyCouriersRequest,
) (*pb.SearchNearbyCouriersResponse, error) {
	point, err := parsePoint("point", request.GetPoint())
	if err != nil {
		return nil, err
	}
	system, err := wantedSystem(ctx)
	if err != nil {
		return nil, err
	}
	search := couriers.Search{
		Point:          point,
		RadiusMeters:   cmp.Or(request.GetRadiusMeters(), defaultSearchMeters),
		Limit:          int(cmp.Or(request.GetLimit(), defaultSearchLimit)),
		UnderLoadLimit: request.GetUnderLoadLimit(),
	}
	found := newNearbyList(search.Limit, system)
	err = s.couriers().Nearby(ctx, callerOf(ctx), request.GetCity(), search, found.add)
	return found.response(), err
}

// EncodeCourier returns a record as a search shows it, for fleet.Config.
func EncodeCourier(record *courier.Courier) []byte {
	encoded, _ := proto.Marshal(courierRecordProto(record)) // Stored text is valid UTF-8, so it cannot fail.
	return encoded
}

// nearbyList writes the answer's bytes as couriers are found: a record that is encoded already, and then
// what moves. BenchmarkNearbyAnswer shows what that saves, and a test holds it to protobuf's own encoding.
type nearbyList struct {
	system  pb.CoordinateSystem
	encoded wire
}

func newNearbyList(limit int, system pb.CoordinateSystem) *nearbyList {
	return &nearbyList{system: system, encoded: make(wire, 0, limit*usualNearbyBytes)}
}

func (l *nearbyList) add(c fleet.Found) {
	shown := append(make(wire, 0, 256), c.Encoded...)
	shown = shown.message(courierPosition, l.appendFix(make(wire, 0, 96), c.Fix))
	if c.Connected {
		shown = shown.integer(courierConnected, 1)
	}
	near := make(wire, 0, 256).message(nearbyCourier, shown)
	if c.Meters != 0 {
		near = near.double(nearbyDistance, c.Meters)
	}
	l.encoded = l.encoded.message(responseCouriers, near)
}

// appendFix moves the point itself, since inSystem does not look into encoded bytes.
func (l *nearbyList) appendFix(to wire, fix courier.Fix) wire {
	at := fix.Point
	if l.system != pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED {
		at = at.In(systems[l.system])
	}
	point := make(wire, 0, 32).double(pointLat, at.Lat).double(pointLng, at.Lng).integer(pointSystem, int64(l.system))
	taken := make(wire, 0, 32).integer(timeSeconds, fix.Time.Unix()).integer(timeNanos, int64(fix.Time.Nanosecond()))
	to = to.message(fixPoint, point).message(fixTime, taken)
	if fix.HasHeading {
		to = to.double(fixHeading, fix.Heading)
	}
	if fix.ErrorMeters != 0 {
		to = to.double(fixAccuracy, fix.ErrorMeters)
	}
	return to
}

// response is right once it has been sent: until then its couriers are unknown fields.
func (l *nearbyList) response() *pb.SearchNearbyCouriersResponse {
	response := &pb.SearchNearbyCouriersResponse{}
	response.ProtoReflect().SetUnknown([]byte(l.encoded))
	return response
}
