package api

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/dispatch"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/couriers"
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

// nearbyList encodes each courier as they are found, through one message that it fills again.
// Encoded lists join by being concatenated. BenchmarkNearbyAnswer shows what that saves.
type nearbyList struct {
	system  pb.CoordinateSystem
	encoded []byte

	listOfOne pb.SearchNearbyCouriersResponse
	near      pb.NearbyCourier
	record    courierMessage
	fix       fixMessage
}

func newNearbyList(limit int, system pb.CoordinateSystem) *nearbyList {
	l := &nearbyList{system: system, encoded: make([]byte, 0, limit*usualNearbyBytes)}
	l.listOfOne.Couriers = []*pb.NearbyCourier{&l.near}
	return l
}

// add runs under the city's lock, so it moves the one point itself: inSystem would take ten times as long.
func (l *nearbyList) add(c dispatch.Courier, meters float64) (err error) {
	l.near.DistanceMeters = meters
	l.near.Courier = l.record.show(c.Courier)
	l.near.Courier.Position = l.fix.show(c.Fix)
	l.near.Courier.Connected = c.Connected
	if l.system != pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED {
		moved := c.Fix.Point.In(systems[l.system])
		l.fix.lat, l.fix.lng = moved.Lat, moved.Lng
		l.fix.point.System = &l.system
	}
	l.encoded, err = proto.MarshalOptions{}.MarshalAppend(l.encoded, &l.listOfOne)
	return err
}

// response is right once it has been sent: until then its couriers are unknown fields.
func (l *nearbyList) response() *pb.SearchNearbyCouriersResponse {
	response := &pb.SearchNearbyCouriersResponse{}
	response.ProtoReflect().SetUnknown(l.encoded)
	return response
}
