package api

import (
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func (r rider) stateProto(work store.Work, tokenExpiry time.Time) *pb.CourierState {
	now, c := r.Store.Now(), &work.Courier
	limit := c.Limit(r.city.Record().Rules(r.city.Fix(r.id).Point, now).LoadLimit)
	state := &pb.CourierState{
		Availability: enumProto[pb.Availability](c.Availability), LoadLimit: int32(limit),
		ServerTime: timeProto(now), TokenExpireTime: timeProto(tokenExpiry),
		Offers: r.offersProto(work),
		Jobs:   lists.Map(work.Route.OrderIDs(), func(id string) *pb.Job { return jobProto(work.Orders[id]) }),
		Route:  routeProto(work.Route),
	}
	if spot, told := r.city.Suggestion(r.id); told && c.Availability == courier.Online && len(work.Route) == 0 {
		state.SuggestedWait = pointProto(spot)
	}
	// The pool in memory trails the database by a round, so the courier's own
	// change, such as a grab, must be taken off it here.
	for _, listing := range r.city.Pushed(r.id) {
		if own := work.Orders[listing.Order.ID]; c.Availability == courier.Online && (own == nil || !own.State.Held()) {
			state.Pool = append(state.Pool, listingProto(listing))
		}
	}
	return state
}

func routeProto(route courier.Route) []*pb.RouteStop {
	return lists.Map(route, func(stop courier.Stop) *pb.RouteStop {
		return &pb.RouteStop{OrderId: stop.OrderID, Kind: enumProto[pb.StopKind](stop.Kind)}
	})
}

func (r rider) offersProto(work store.Work) (shown []*pb.Offer) {
	byID := make(map[string]*pb.Offer, len(work.Offers))
	for _, part := range work.Offers {
		offer := byID[part.ID]
		if offer == nil {
			offer = &pb.Offer{
				Id: part.ID, ExpireTime: timeProto(part.ExpireTime), PickupDistanceMeters: int32(part.DistanceMeters), Transfer: part.Transfer,
				Route: routeProto(part.Route),
			}
			byID[part.ID], shown = offer, append(shown, offer)
		}
		o := work.Orders[part.OrderID]
		job := previewProto(o, r.id)
		if holder, known := r.city.Courier(o.CourierID); known && o.State != order.Assigned {
			job.Handover = &pb.Stop{Point: fixProto(holder.Fix).GetPoint(), Contact: &pb.Contact{Name: holder.Name, Phone: holder.Phone}}
		}
		offer.Jobs = append(offer.Jobs, job)
	}
	return shown
}

func listingProto(listing dispatch.Listing) *pb.Listing {
	return &pb.Listing{Id: listing.Order.ListingID(), Job: previewProto(listing.Order, ""), PickupDistanceMeters: int32(listing.Meters)}
}

// previewProto is a job as it is offered. Most who see it never deliver it, and
// need not know whose it is.
func previewProto(o *order.Order, courierID string) *pb.Job {
	pay, tips := o.PayFor(courierID)
	return &pb.Job{
		OrderId: o.ID, Number: o.Number, Reference: o.Reference, State: enumProto[pb.OrderState](o.State),
		Pickup:      &pb.Stop{Point: pointProto(o.Pickup.Point), Address: o.Pickup.Address},
		Dropoff:     &pb.Stop{Point: pointProto(o.Dropoff.Point), Address: o.Dropoff.Address},
		WeightGrams: int32(o.WeightGrams), DistanceMeters: int32(o.DistanceMeters), FailedAttempts: int32(o.FailedAttempts),
		ReadyTime: timeProto(o.ReadyTime), PromisedTime: timeProto(o.PromisedTime), WindowStartTime: timeProto(o.WindowStartTime),
		Pay: moneyProto(pay), Tip: moneyProto(tips), RequiredProof: requirementsProto(o.Proof),
	}
}

func jobProto(o *order.Order) *pb.Job {
	job := previewProto(o, o.CourierID)
	job.Pickup, job.Dropoff, job.Urgent, job.TransferTo = stopProto(o.Pickup), stopProto(o.Dropoff), o.Urgent, o.TransferTo
	if o.Handover != nil {
		job.Handover = stopProto(*o.Handover)
	}
	if o.Stage == order.StageAcknowledgement {
		job.AcknowledgeDeadline = timeProto(o.StepEndTime)
	} else if o.State == order.Assigned {
		job.PickupDeadline = timeProto(o.StepEndTime)
	}
	return job
}
