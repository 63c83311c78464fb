package api

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/orders"
)

// Estimates are rounded up to this, or a watch would have news every second.
const estimatePrecision = 10 * time.Second

func orderProto(v orders.View) *pb.Order {
	shown := &pb.Order{
		Id:      v.ID,
		City:    v.City,
		Number:  v.Number,
		Version: v.Version,
		State:   enumProto[pb.OrderState](v.State),

		MerchantId:      v.MerchantID,
		CustomerId:      v.CustomerID,
		Reference:       v.Reference,
		BranchId:        v.Pickup.BranchID,
		Pickup:          stopProto(v.Pickup),
		Dropoff:         stopProto(v.Dropoff),
		WeightGrams:     int32(v.WeightGrams),
		GoodsValue:      moneyProto(v.GoodsValue),
		Vehicle:         enumProto[pb.Vehicle](v.Vehicle),
		DistanceMeters:  int32(v.DistanceMeters),
		DistanceSource:  distanceSourceProto(v.Road),
		Proof:           proofProto(v.Proof),
		SandboxOutcome:  enumProto[pb.SandboxOutcome](v.Outcome),
		ReadyTime:       timeProto(v.ReadyTime),
		PromisedTime:    timeProto(v.PromisedTime),
		WindowStartTime: timeProto(v.WindowStartTime),
		ReleaseTime:     timeProto(v.ReleaseTime),

		Run:            orderRunProto(&v.Order),
		Stage:          enumProto[pb.DispatchStage](v.Stage),
		Attempt:        int32(v.Attempt),
		Rung:           int32(v.Rung),
		HighestRung:    int32(v.HighestRung),
		Attention:      attentionProto(v.Attention),
		CancelReason:   v.CancelReason,
		FailedAttempts: int32(v.FailedAttempts),
		FailureReason:  v.FailureReason,
		Stars:          int32(v.Stars),
		RatingComment:  v.RatingComment,
		Claims:         lists.Map(v.Claims.Open, claimProto),
		Complaint:      complaintProto(v.Complaint),
		Warnings:       lists.Map(v.Warnings, warningProto),

		CreateTime:            timeProto(v.CreateTime),
		UpdateTime:            timeProto(v.UpdateTime),
		AssignTime:            timeProto(v.AssignTime),
		PickupTime:            timeProto(v.PickupTime),
		FinishTime:            timeProto(v.FinishTime),
		ClaimedPickupTime:     timeProto(v.ClaimedPickupTime),
		ClaimedFinishTime:     timeProto(v.ClaimedFinishTime),
		EraseTime:             timeProto(v.EraseTime),
		EstimatedPickupTime:   estimateProto(v.EstimatedPickup),
		EstimatedDropoffTime:  estimateProto(v.EstimatedDropoff),
		EstimatedDropoffRange: rangeProto(v.Arrival, estimatePrecision),
	}
	addBill(shown, &v)
	if v.CourierID != "" {
		shown.Courier = &pb.OrderCourier{
			Id:          v.CourierID,
			DisplayName: v.CourierName,
			Vehicle:     enumProto[pb.Vehicle](v.CourierVehicle),
			Position:    fixProto(v.CourierFix),
		}
	}
	return shown
}

func orderEventProto(event order.Event) *pb.OrderEvent {
	return &pb.OrderEvent{
		Version:     event.Version,
		Kind:        enumProto[pb.OrderEventKind](event.Kind),
		State:       enumProto[pb.OrderState](event.State),
		Time:        timeProto(event.Time),
		ClaimedTime: timeProto(event.ClaimedTime),
		ActorRole:   event.Actor.Role,
		ActorId:     event.Actor.ID,
		Reason:      event.Reason,
		CourierId:   event.CourierID,
	}
}

func claimProto(claim order.Claim) *pb.Claim {
	steps := lists.Map(claim.Steps, func(step order.ClaimedStep) *pb.ClaimedStep {
		return &pb.ClaimedStep{
			State:         enumProto[pb.OrderState](step.State),
			Time:          timeProto(step.Time),
			Reason:        step.Reason,
			RightPin:      step.RightPIN,
			CashCollected: moneyProto(step.Cash.Amount),
		}
	})
	return &pb.Claim{CourierId: claim.CourierID, Steps: steps}
}

func warningProto(w order.Warning) *pb.Warning {
	return &pb.Warning{Reason: string(w.Reason), Message: w.Message}
}

func attentionProto(set []order.Attention) []pb.Attention {
	return lists.Map(set, enumProto[pb.Attention, order.Attention])
}

func estimateProto(at time.Time) *timestamppb.Timestamp {
	if at.IsZero() {
		return nil
	}
	return timestamppb.New(at.Add(estimatePrecision - 1).Truncate(estimatePrecision))
}

// rangeProto widens a range to multiples of a precision, unless that is 0.
func rangeProto(around experience.Range, precision time.Duration) *pb.ArrivalRange {
	if around.Latest.IsZero() {
		return nil
	}
	return &pb.ArrivalRange{
		EarliestTime: timestamppb.New(around.Earliest.Truncate(precision)),
		LatestTime:   timestamppb.New(around.Latest.Add(max(0, precision-1)).Truncate(precision)),
	}
}

func distanceSourceProto(road order.Road) pb.DistanceSource {
	return cmp.Or(enumProto[pb.DistanceSource](road.Source), pb.DistanceSource_DISTANCE_SOURCE_STRAIGHT_LINE)
}

func parseRequirements(given *pb.ProofRequirements) order.Proof {
	return order.Proof{NeedsPIN: given.GetPin(), NeedsPhoto: given.GetPhoto(), NeedsSignature: given.GetSignature()}
}

func requirementsProto(p order.Proof) *pb.ProofRequirements {
	if !p.NeedsPIN && !p.NeedsPhoto && !p.NeedsSignature {
		return nil
	}
	return &pb.ProofRequirements{Pin: p.NeedsPIN, Photo: p.NeedsPhoto, Signature: p.NeedsSignature}
}

func proofProto(p order.Proof) *pb.Proof {
	required := requirementsProto(p)
	if required == nil && len(p.Files) == 0 {
		return nil
	}
	shown := &pb.Proof{
		Required:     required,
		Pin:          p.PIN,
		PinConfirmed: p.PINConfirmed,
		Files:        lists.Map(p.Files, fileProto),
		Complete:     p.Complete(),
	}
	if p.NeedsPIN {
		shown.PinAttemptsLeft = int32(order.PINAttempts - p.WrongPINs)
	}
	return shown
}
