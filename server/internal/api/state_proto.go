package api

import (
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pacing"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/work"
)

func stateProto(state work.State, tokenExpiry time.Time) *pb.CourierState {
	jobOf := func(orderID string) *pb.Job {
		job := jobProto(state.Orders[orderID])
		job.DeliveryAttempts = int32(state.DeliveryAttempts(state.Orders[orderID]))
		return job
	}
	shown := &pb.CourierState{
		Availability:    enumProto[pb.Availability](state.Courier.Availability),
		Suspended:       state.Courier.Suspended,
		LoadLimit:       int32(state.LoadLimit),
		ServerTime:      timeProto(state.Time),
		TokenExpireTime: timeProto(tokenExpiry),
		Offers:          offersProto(&state),
		Jobs:            lists.Map(state.Route.OrderIDs(), jobOf),
		Route:           routeProto(state.Route),
		Pool:            lists.Map(state.Pool, listingProto),
		FixPace:         paceProto(state.Pace),
	}
	inHand, limit := state.Cash()
	shown.CashInHand, shown.CashLimit = moneyProto(inHand), moneyProto(limit)
	if state.SuggestedWait != nil {
		shown.SuggestedWait = pointProto(*state.SuggestedWait)
	}
	return shown
}

func paceProto(pace pacing.Pace) *pb.FixPace {
	return &pb.FixPace{
		MoveMeters:      pace.MoveMeters,
		Heartbeat:       durationpb.New(pace.Heartbeat),
		CloseMoveMeters: pace.CloseMoveMeters,
		NearStopMeters:  pace.NearStopMeters,
		WatchEndTime:    timeProto(pace.WatchedUntil),
	}
}

func routeProto(route courier.Route) []*pb.RouteStop {
	return lists.Map(route, func(stop courier.Stop) *pb.RouteStop {
		return &pb.RouteStop{
			OrderId:    stop.OrderID,
			Kind:       enumProto[pb.StopKind](stop.Kind),
			ArriveTime: timeProto(stop.Arrived),
		}
	})
}

// offersProto puts the parts of a bundle together as one offer.
func offersProto(state *work.State) (shown []*pb.Offer) {
	byID := make(map[string]*pb.Offer, len(state.Offers))
	for _, part := range state.Offers {
		if byID[part.ID] == nil {
			byID[part.ID] = &pb.Offer{
				Id:                   part.ID,
				ExpireTime:           timeProto(part.ExpireTime),
				PickupDistanceMeters: int32(part.DistanceMeters),
				Transfer:             part.Transfer,
				Route:                routeProto(part.Route),
			}
			shown = append(shown, byID[part.ID])
		}
		job := previewProto(state.Orders[part.OrderID], state.Courier.ID)
		if holder, hasGoods := state.Holders[part.OrderID]; hasGoods {
			contact := &pb.Contact{Name: holder.Name, Phone: holder.Phone}
			job.Handover = &pb.Stop{Point: fixProto(holder.Fix).GetPoint(), Contact: contact}
		}
		byID[part.ID].Jobs = append(byID[part.ID].Jobs, job)
	}
	return shown
}

func listingProto(listing dispatch.Listing) *pb.Listing {
	return &pb.Listing{
		Id:                   listing.Order.ListingID(),
		Job:                  previewProto(listing.Order, ""),
		PickupDistanceMeters: int32(listing.Meters),
	}
}

// previewProto is a job as it is offered. Most who see it never deliver it, and
// need not know whose it is.
func previewProto(o *order.Order, courierID string) *pb.Job {
	pay, tips := o.PayFor(courierID)
	return &pb.Job{
		OrderId:         o.ID,
		Number:          o.Number,
		Reference:       o.Reference,
		State:           enumProto[pb.OrderState](o.State),
		Pickup:          &pb.Stop{Point: pointProto(o.Pickup.Point), Address: o.Pickup.Address},
		Dropoff:         &pb.Stop{Point: pointProto(o.Dropoff.Point), Address: o.Dropoff.Address},
		WeightGrams:     int32(o.WeightGrams),
		DistanceMeters:  int32(o.DistanceMeters),
		FailedAttempts:  int32(o.FailedAttempts),
		ReadyTime:       timeProto(o.ReadyTime),
		PromisedTime:    timeProto(o.PromisedTime),
		WindowStartTime: timeProto(o.WindowStartTime),
		Pay:             moneyProto(pay),
		Tip:             moneyProto(tips),
		RequiredProof:   requirementsProto(o.Proof),
		CashToCollect:   amountIfAny(o.CashDue(courier.Dropoff)),
		CashFromSender:  amountIfAny(o.CashDue(courier.Pickup)),
		PayAtPickup:     amountIfAny(o.Price.With(o.Bill.Cash.AdvanceMinor)),
	}
}

// jobStopProto has the recipient's note within the sender's, which is the one that every app shows.
func jobStopProto(s order.Stop) *pb.Stop {
	if s.Door.Note != "" {
		s.Note = strings.TrimSpace(s.Note + "\n" + s.Door.Note)
	}
	s.Door, s.ContactEmail = order.Door{}, ""
	return stopProto(s)
}

func jobProto(o *order.Order) *pb.Job {
	job := previewProto(o, o.CourierID)
	job.Pickup = jobStopProto(o.Pickup)
	job.Dropoff = jobStopProto(o.Dropoff)
	job.Urgent = o.Urgent
	job.TransferTo = o.TransferTo
	if o.Handover != nil {
		job.Handover = stopProto(*o.Handover)
	}
	if o.Stage == order.StageAcknowledgement {
		job.AcknowledgeDeadline = timeProto(o.StepEndTime)
	} else if o.MayLapse() {
		job.PickupDeadline = timeProto(o.StepEndTime)
	}
	job.RunStartTime = timeProto(o.Run.Shift.Start)
	job.PlannedDropoffTime = timeProto(o.Run.DropoffTime)
	return job
}
