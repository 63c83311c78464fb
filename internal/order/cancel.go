package order

import (
	"cmp"

	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
)

// Cancel calls the order off.
func (d *Draft) Cancel(by Canceller, reason string, s Scene) error {
	switch err := d.allow(Cancelled); {
	case err != nil:
		return err
	case by == CustomerCancels && d.CustomerID == "":
		return refusal.Invalid("on_behalf_of", "order %s has no customer", d.Number)
	case by == MerchantCancels && d.MerchantID == "":
		return refusal.Invalid("on_behalf_of", "order %s has no merchant", d.Number)
	}
	held, stage := d.State.Held(), d.State
	if d.Stage == StageAcknowledgement {
		stage = PendingAssign
	}
	when := pricing.Cancelling(string(stage), string(by))
	d.Bill.Cancellation = Cancellation{
		By:       by,
		FeeMinor: d.Bill.Fare.OnCancelling(when),
		PayMinor: d.Bill.Pay.OnCancelling(when),
	}
	d.CancelReason = reason
	event := d.enter(Cancelled, s.By, cmp.Or(reason, "cancelled with no reason given"))
	if held {
		d.free(event, s)
	}
	return nil
}
