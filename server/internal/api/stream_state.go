package api

import (
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func stateProto(work store.Work) *pb.CourierState {
	state := &pb.CourierState{
		Availability: availabilityProto(work.Courier.Online),
		Jobs:         mapAll(work.Route.OrderIDs(), func(id string) *pb.Job { return jobProto(work.Orders[id]) }),
		Route: mapAll(work.Route, func(stop courier.Stop) *pb.RouteStop {
			return &pb.RouteStop{OrderId: stop.OrderID, Kind: enumProto[pb.StopKind](stop.Kind)}
		}),
	}
	offers := make(map[string]*pb.Offer, len(work.Offers))
	for _, part := range work.Offers {
		offer := offers[part.ID]
		if offer == nil {
			offer = &pb.Offer{Id: part.ID, ExpireTime: timeProto(part.ExpireTime), PickupDistanceMeters: int32(part.DistanceMeters)}
			offers[part.ID], state.Offers = offer, append(state.Offers, offer)
		}
		// Most who are offered an order never deliver it, and need not know whose it is.
		o := work.Orders[part.OrderID]
		o.Pickup = order.Stop{Point: o.Pickup.Point, Address: o.Pickup.Address}
		o.Dropoff = order.Stop{Point: o.Dropoff.Point, Address: o.Dropoff.Address}
		offer.Jobs = append(offer.Jobs, jobProto(o))
	}
	return state
}

func jobProto(o order.Order) *pb.Job {
	return &pb.Job{
		OrderId: o.ID, Number: o.Number, Reference: o.Reference, State: enumProto[pb.OrderState](o.State),
		Pickup: stopProto(o.Pickup), Dropoff: stopProto(o.Dropoff),
		WeightGrams: int32(o.WeightGrams), DistanceMeters: int32(o.DistanceMeters),
		ReadyTime: timeProto(o.ReadyTime), PromisedTime: timeProto(o.PromisedTime),
	}
}
