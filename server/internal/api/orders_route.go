package api

import (
	"cmp"
	"context"
	"math"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/roads"
)

func (s orderService) GetOrderRoute(ctx context.Context, request *pb.GetOrderRouteRequest) (*pb.GetOrderRouteResponse, error) {
	o, err := s.Store.Shard(request.GetCity()).Order(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	if who := callerOf(ctx); !who.sees(o) && (who.Role != access.Courier || who.Subject != o.CourierID || !o.State.Held()) {
		return nil, order.NotFound(o.ID)
	}
	city, err := s.Store.Shard(o.City).City(ctx)
	if err != nil {
		return nil, err
	}
	route := s.findRoute(ctx, city, &o, o.Dropoff.Point)
	meters := cmp.Or(route.Road.Meters, int(math.Round(geo.Distance(o.Pickup.Point, o.Dropoff.Point))))
	return &pb.GetOrderRouteResponse{Route: &pb.Route{
		Points: lists.Map(route.Points, pointProto), DistanceMeters: int32(meters), Source: sourceProto(route.Road),
	}}, nil
}

// findRoute leads from an order's pickup. With no router, its Road is zero.
func (a *API) findRoute(ctx context.Context, city city.City, o *order.Order, to geo.Point) roads.Route {
	if a.Roads == nil {
		return roads.Route{Points: []geo.Point{o.Pickup.Point, to}}
	}
	return a.Roads.Find(ctx, o.Pickup.Point, to, o.Vehicle, city.Settings.DetourFactor)
}

func sourceProto(road order.Road) pb.DistanceSource {
	return cmp.Or(enumProto[pb.DistanceSource](road.Source), pb.DistanceSource_DISTANCE_SOURCE_STRAIGHT_LINE)
}
