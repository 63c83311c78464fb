package city

import (
	"cmp"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
)

// PointRequired is the refusal of a point that was left out.
func PointRequired(field string) error {
	return refusal.Invalid(field, `is required, as {"lat": 39.9, "lng": 116.4}`)
}

// Admit refuses a new order that the city does not take, and otherwise gives it its distance,
// its tip and, in a sandbox, its outcome. tip is the zero Money for none.
func (c City) Admit(o *order.Order, tip pricing.Money, now time.Time) (err error) {
	if err := c.CheckNotSuspended(o.MerchantID); err != nil {
		return err
	}
	if o.Outcome != "" && !c.Sandbox {
		return refusal.Invalid("sandbox_outcome", "is only for a sandbox, and real couriers work in %s", c.ID)
	}
	if !o.Run.Wanted && !o.Run.PlanBy.IsZero() {
		return refusal.Invalid("plan_by_time", "needs hold_for_run")
	}
	if c.Sandbox {
		o.Outcome = cmp.Or(o.Outcome, order.OutcomeDeliver)
	}
	switch (geo.Point{}) {
	case o.Pickup.Point:
		return PointRequired("pickup.point")
	case o.Dropoff.Point:
		return PointRequired("dropoff.point")
	}
	rules := c.Rules(o.Pickup.Point, now)
	o.DistanceMeters, err = order.MeasureTrip(o.Pickup.Point, o.Dropoff.Point, c.Center, rules.Settings)
	if err != nil {
		return err
	}
	if err := c.Zones.CheckOpen("pickup.point", o.Pickup.Point); err != nil {
		return err
	}
	if err := c.Zones.CheckOpen("dropoff.point", o.Dropoff.Point); err != nil {
		return err
	}
	if o.Bill.TipMinor, err = c.OwnAmount("tip", tip); err != nil {
		return err
	}
	return o.CheckWindow(rules.Settings, now)
}

// EstimateReady gives a new order with no ready time its kitchen's usual one, if its merchant has asked for that.
// It comes after pricing, so that no price rests on it.
func (c City) EstimateReady(o *order.Order, habits experience.Habits, now time.Time) {
	_, asked := slices.BinarySearch(c.EstimatingMerchants, o.MerchantID)
	if !asked || !o.ReadyTime.IsZero() || !o.WindowStartTime.IsZero() || o.Run.Wanted {
		return
	}
	if usual := habits.Kitchen(o.Pickup.Point, &c.Settings).Preparation.Round(time.Second); usual > 0 {
		o.ReadyTime = now.Add(usual)
	}
}

// CheckNotSuspended refuses a merchant whose new orders the company has stopped.
func (c City) CheckNotSuspended(merchantID string) error {
	if why, suspended := c.SuspendedMerchants[merchantID]; suspended {
		return refusal.New(refusal.MerchantSuspended, "merchant %.128q is suspended: %s", merchantID, why)
	}
	return nil
}

// AdmitPrivate refuses what one of the public may not ask for. Nobody has vouched for them, so they only
// send a parcel of their own, and pay for it in one of the city's ways.
func (c City) AdmitPrivate(o *order.Order) error {
	inCash := o.Bill.Cash.FareFrom != ""
	switch {
	case !c.Contact.CustomersOrder:
		return contact.ErrNoCustomers
	case o.MerchantID != "":
		return refusal.Invalid("merchant_id", "is not for a private customer's order")
	case o.Run.Wanted:
		return refusal.Invalid("hold_for_run", "is not for a private customer's order")
	case o.Bill.Cash.GoodsMinor != 0:
		return refusal.Invalid("cash_to_collect", "is not for a private customer's order")
	case inCash && !c.Contact.CustomersPayCash:
		return refusal.Invalid("fare_in_cash", "this city takes no cash from private customers")
	}
	return nil
}

// CheckNewDropoff refuses a place to which an order cannot be sent instead.
func (c City) CheckNewDropoff(o *order.Order, to geo.Point, now time.Time) error {
	if _, err := order.MeasureTrip(o.Pickup.Point, to, c.Center, c.Rules(o.Pickup.Point, now).Settings); err != nil {
		return err
	}
	return c.Zones.CheckOpen("dropoff.point", to)
}

// ForeignCurrency returns the currency in which an order asks to be paid, or "" if that is the city's own.
func (c City) ForeignCurrency(o *order.Order, asked string) (string, error) {
	if asked == "" || asked == c.Currency {
		return "", nil
	}
	if _, err := pricing.Decimals(asked); err != nil {
		return "", refusal.Invalid("payment_currency", "%v", err)
	}
	if o.CustomerID == "" {
		const needsCustomer = "needs a customer_id; an order on account is charged in %s"
		return "", refusal.Invalid("payment_currency", needsCustomer, c.Currency)
	}
	if o.Bill.Cash.FareFrom != "" {
		return "", refusal.Invalid("payment_currency", "does not apply to a fare in cash, which is in %s", c.Currency)
	}
	return asked, nil
}
