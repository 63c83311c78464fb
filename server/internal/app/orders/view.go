package orders

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
)

// View is an order as one caller may see it.
type View struct {
	// Order lacks the details of its stops that are not for the caller.
	order.Order
	// These say which parts of its bill are for the caller.
	ShowsPayments, ShowsExchangeLoss, ShowsCourierPay bool
	// These are zero if they are not known, or the order has finished.
	EstimatedPickup, EstimatedDropoff time.Time
	Arrival                           experience.Range
	CourierFix                        courier.Fix
	// FeeToCancel is what the caller would pay, if they are a party to the order and can still cancel it.
	FeeToCancel *pricing.Money
	// Warnings are about the act that returned this view.
	Warnings []order.Warning
}

// ViewOf returns an order as a caller may see it, with no estimate or position.
func ViewOf(who access.Principal, o order.Order) View {
	resource := access.OrderResource(&o)
	can := func(action access.Action) bool { return access.Can(who, action, resource) }
	switch {
	case !can(access.ReadContacts):
		o.Pickup = order.Stop{Point: o.Pickup.Point}
		o.Dropoff = order.Stop{Point: o.Dropoff.Point}
		o.Proof = order.Proof{}
	case o.Pickup.OnRecord && !can(access.ReadMerchantContact):
		o.Pickup = order.Stop{Point: o.Pickup.Point, Address: o.Pickup.Address}
	}
	if !can(access.InspectOrder) {
		o.Claims, o.Proof = order.Claims{}, o.Proof.WithoutClaims()
		o.Complaint, o.Run.Shift.CourierID = order.Complaint{}, ""
	}
	v := View{
		Order:             o,
		ShowsPayments:     can(access.ReadPayments),
		ShowsExchangeLoss: can(access.ReadExchangeLoss),
		ShowsCourierPay:   can(access.ReadCourierPay),
	}
	return v
}

func (s Service) view(ctx context.Context, who access.Principal, o order.Order) View {
	v := ViewOf(who, o)
	if o.State.Final() {
		return v
	}
	for _, cost := range o.CancellationCosts() {
		if cost.By == ownCanceller(who) {
			v.FeeToCancel = new(o.Price.With(cost.FeeMinor))
		}
	}
	// An order is worth showing even if its position and estimates cannot be had.
	live, err := s.Cities.Couriers(ctx, o.City)
	if err != nil {
		return v
	}
	snapshot := live.Snapshot(s.Store.Now())
	v.EstimatedPickup, v.EstimatedDropoff = snapshot.Estimate(&o)
	v.Arrival = snapshot.Range(&o, v.EstimatedDropoff)
	if o.State.Held() {
		v.CourierFix = live.Fix(o.CourierID)
	}
	return v
}
