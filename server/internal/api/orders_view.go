package api

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// visibleOrder returns an order if the caller may see it.
func (a *API) visibleOrder(ctx context.Context, city, id string) (order.Order, error) {
	o, err := a.Store.Shard(city).Order(ctx, id)
	if err == nil && !callerOf(ctx).sees(o) {
		return order.Order{}, order.NotFound(id)
	}
	return o, err
}

// visibleEvents returns what the caller may see of the events that led to o.
// Only staff see who else was asked and why, which tells where couriers are.
func (s orderService) visibleEvents(ctx context.Context, o order.Order, after int64, limit int) ([]*pb.OrderEvent, error) {
	whole := callerOf(ctx).isStaff()
	events, err := s.Store.Shard(o.City).Events(ctx, o.ID,
		store.EventFilter{After: after, Through: o.Version, StateChangesOnly: !whole, Limit: limit})
	return lists.Map(events, func(event order.Event) *pb.OrderEvent {
		shown := &pb.OrderEvent{
			Version: event.Version, Kind: enumProto[pb.OrderEventKind](event.Kind), State: enumProto[pb.OrderState](event.State),
			Time: timeProto(event.Time), ClaimedTime: timeProto(event.ClaimedTime), ActorRole: event.Actor.Role,
		}
		if whole {
			shown.ActorId, shown.Reason, shown.CourierId = event.Actor.ID, event.Reason, event.CourierID
		}
		return shown
	}), err
}

func (a *API) showOrder(ctx context.Context, o order.Order) *pb.Order {
	switch role := callerOf(ctx).Role; {
	case role == access.Payments:
		o.Pickup, o.Dropoff, o.Proof = order.Stop{Point: o.Pickup.Point}, order.Stop{Point: o.Dropoff.Point}, order.Proof{}
	case role == access.Customer && o.Pickup.OnRecord:
		// A merchant's contact and note, such as a door code, are for couriers.
		o.Pickup = order.Stop{Point: o.Pickup.Point, Address: o.Pickup.Address}
	}
	shown := &pb.Order{
		Id: o.ID, City: o.City, Number: o.Number, Version: o.Version, State: enumProto[pb.OrderState](o.State),
		MerchantId: o.MerchantID, CustomerId: o.CustomerID, Reference: o.Reference,
		Pickup: stopProto(o.Pickup), Dropoff: stopProto(o.Dropoff),
		WeightGrams: int32(o.WeightGrams), GoodsValue: moneyProto(o.GoodsValue), Vehicle: enumProto[pb.Vehicle](o.Vehicle),
		DistanceMeters: int32(o.DistanceMeters), Price: moneyProto(o.Price),
		ReadyTime: timeProto(o.ReadyTime), PromisedTime: timeProto(o.PromisedTime),
		WindowStartTime: timeProto(o.WindowStartTime), ReleaseTime: timeProto(o.ReleaseTime),
		Stage: enumProto[pb.DispatchStage](o.Stage), Attempt: int32(o.Attempt), Rung: int32(o.Rung), HighestRung: int32(o.HighestRung),
		Attention: lists.Map(o.Attention, enumProto[pb.Attention, order.Attention]), CancelReason: o.CancelReason,
		FailedAttempts: int32(o.FailedAttempts), FailureReason: o.FailureReason, Stars: int32(o.Stars), RatingComment: o.RatingComment,
		ClaimedPickupTime: timeProto(o.ClaimedPickupTime), ClaimedFinishTime: timeProto(o.ClaimedFinishTime),
		CreateTime: timeProto(o.CreateTime), UpdateTime: timeProto(o.UpdateTime),
		AssignTime: timeProto(o.AssignTime), PickupTime: timeProto(o.PickupTime), FinishTime: timeProto(o.FinishTime),
		DistanceSource: sourceProto(o.Road), Proof: proofProto(o.Proof), SandboxOutcome: enumProto[pb.SandboxOutcome](o.Outcome), EraseTime: timeProto(o.EraseTime),
	}
	showBill(shown, &o, callerOf(ctx))
	if o.CourierID != "" {
		shown.Courier = &pb.OrderCourier{Id: o.CourierID, DisplayName: o.CourierName, Vehicle: enumProto[pb.Vehicle](o.CourierVehicle)}
	}
	if o.State.Final() {
		return shown
	}
	// An order is worth showing even if its position and estimates cannot be had.
	if city, err := a.Fleet.City(ctx, o.City); err == nil {
		pickup, dropoff := city.Snapshot(a.Store.Now()).Estimate(&o)
		shown.EstimatedPickupTime, shown.EstimatedDropoffTime = estimateProto(pickup), estimateProto(dropoff)
		if o.State.Held() {
			shown.Courier.Position = fixProto(city.Fix(o.CourierID))
		}
	}
	return shown
}

// estimateProto rounds up, or a watch would have news every second.
func estimateProto(at time.Time) *timestamppb.Timestamp {
	const precision = 10 * time.Second
	if at.IsZero() {
		return nil
	}
	return timestamppb.New(at.Add(precision - 1).Truncate(precision))
}
