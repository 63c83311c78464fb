package api

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	defaultSearchMeters = 3000
	defaultSearchLimit  = 20
	usualNearbyBytes    = 128
)

func (s courierService) SearchNearbyCouriers(ctx context.Context, request *pb.SearchNearbyCouriersRequest) (*pb.SearchNearbyCouriersResponse, error) {
	point, pointErr := parsePoint("point", request.GetPoint())
	system, err := wantedSystem(ctx)
	if err := cmp.Or(pointErr, err); err != nil {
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
	now, left := s.Store.Now(), int(cmp.Or(request.GetLimit(), defaultSearchLimit))
	rules, found := record.Rules(point, now), newNearbyList(left, system)
	within := city.Within
	if request.GetUnderLoadLimit() {
		within = city.WithRoom
	}
	for c, meters := range within(point, cmp.Or(request.GetRadiusMeters(), defaultSearchMeters)) {
		if !c.Fix.Fresh(now, rules.FixFreshFor.Duration) || request.GetUnderLoadLimit() && c.Route.Load() >= c.Limit(rules.LoadLimit) {
			continue
		}
		if err := found.add(c, meters); err != nil {
			return nil, err
		}
		if left--; left == 0 {
			break
		}
	}
	return found.response(), nil
}

// nearbyList encodes each courier as they are found, through one message that it fills again.
// A message for each would cost more than the search. Encoded lists join by being concatenated.
type nearbyList struct {
	system  pb.CoordinateSystem
	encoded []byte

	one    pb.SearchNearbyCouriersResponse
	near   pb.NearbyCourier
	record courierMessage
	fix    fixMessage
}

func newNearbyList(limit int, system pb.CoordinateSystem) *nearbyList {
	l := &nearbyList{system: system, encoded: make([]byte, 0, limit*usualNearbyBytes)}
	l.one.Couriers = []*pb.NearbyCourier{&l.near}
	return l
}

// add runs under the city's lock, so it moves the one point itself: inSystem would take ten times as long.
func (l *nearbyList) add(c dispatch.Courier, meters float64) (err error) {
	l.near.Courier, l.near.DistanceMeters = l.record.show(c.Courier), meters
	l.near.Courier.Position, l.near.Courier.Connected = l.fix.show(c.Fix), c.Connected
	if l.system != pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED {
		moved := c.Fix.Point.In(systems[l.system])
		l.fix.lat, l.fix.lng, l.fix.point.System = moved.Lat, moved.Lng, &l.system
	}
	l.encoded, err = proto.MarshalOptions{}.MarshalAppend(l.encoded, &l.one)
	return err
}

// response is right once it has been sent: until then its couriers are unknown fields.
func (l *nearbyList) response() *pb.SearchNearbyCouriersResponse {
	response := &pb.SearchNearbyCouriersResponse{}
	response.ProtoReflect().SetUnknown(l.encoded)
	return response
}
