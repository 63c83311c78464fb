package order

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

// OfferState says what became of an offer.
type OfferState string

// The states of an offer. All but Open are final.
const (
	Open      OfferState = "OPEN"
	Accepted  OfferState = "ACCEPTED"
	Declined  OfferState = "DECLINED"
	Expired   OfferState = "EXPIRED"
	Withdrawn OfferState = "WITHDRAWN"
)

// Offer is one order's part in an offer to a courier. The orders of one offer
// share its ID.
type Offer struct {
	ID        string
	OrderID   string
	CourierID string
	Attempt   int
	State     OfferState
	// DistanceMeters is from the courier to the pickup.
	DistanceMeters int
	// Explanation says why this courier.
	Explanation string
	CreateTime  time.Time
	ExpireTime  time.Time
	// OpenVersion and CloseVersion are those of the order's events that made and
	// closed the offer.
	OpenVersion  int64
	CloseVersion int64
}

// HasOpenOffers reports whether some courier may still accept.
func (d *Draft) HasOpenOffers() bool {
	return slices.ContainsFunc(d.Offers, func(o Offer) bool { return o.State == Open })
}

// MakeOffers offers a waiting order to couriers. Each of offers needs only its
// courier, distance and explanation.
func (d *Draft) MakeOffers(offers []Offer, timeout time.Duration, by Cause, reason string) {
	d.record(Offered, by, reason)
	for i, offer := range offers {
		// An order commits each version once, which makes the ID unique.
		offer.ID = fmt.Sprintf("%s.%d.%d", d.ID, d.Version, i+1)
		offer.OrderID, offer.Attempt, offer.State, offer.OpenVersion = d.ID, d.Attempt, Open, d.Version
		offer.CreateTime, offer.ExpireTime = by.Time, by.Time.Add(timeout)
		d.Offers = append(d.Offers, offer)
	}
	d.scheduleWait()
}

// ExpireOffers closes the offers that have run out.
func (d *Draft) ExpireOffers(by Cause) {
	d.endOffers(Expired, OfferExpired, by, "no answer from ", func(o Offer) bool { return !by.Time.Before(o.ExpireTime) })
}

// WithdrawOffers takes back the offers of couriers who can no longer accept.
func (d *Draft) WithdrawOffers(by Cause, unable func(courierID string) bool) {
	d.endOffers(Withdrawn, OfferWithdrawn, by, "now full or offline: ", func(o Offer) bool { return unable(o.CourierID) })
}

// Decline closes an offer for its courier. One that has closed meanwhile is
// refused with the reason.
func (d *Draft) Decline(offerID string, c *courier.Courier, by Cause) error {
	if err := d.checkOpen(offerID, c, by.Time); err != nil {
		return err
	}
	d.endOffers(Declined, OfferDeclined, by, "declined by ", func(o Offer) bool { return o.ID == offerID })
	return nil
}

// Accept gives the order to the offer's courier, and withdraws the other offers.
func (d *Draft) Accept(offerID string, c *courier.Courier, by Cause, city settings.Settings) error {
	// Filling up withdraws a courier's offers; they should hear the cause.
	if err := checkRoom(c, city); err != nil && d.State == PendingAssign {
		return err
	}
	if err := d.checkOpen(offerID, c, by.Time); err != nil {
		return err
	}
	if !c.Online {
		return refusal.New(refusal.OfferClosed, "the offer closed when you went offline")
	}
	offer := &d.Offers[d.offerIndex(offerID)]
	d.take(c, by, city, "accepted an offer: "+offer.Explanation)
	// Leaving PendingAssign has just withdrawn this offer with the rest.
	offer.State = Accepted
	return nil
}

func (d *Draft) checkOpen(offerID string, c *courier.Courier, now time.Time) error {
	switch {
	case d.State == Cancelled:
		return refusal.New(refusal.OrderCancelled, "order %s was cancelled", d.Number)
	case d.State != PendingAssign && d.CourierID == c.ID:
		return refusal.New(refusal.OfferClosed, "order %s is already yours", d.Number)
	case d.State != PendingAssign:
		return refusal.New(refusal.OrderTaken, "order %s went to another courier", d.Number)
	}
	i := d.offerIndex(offerID)
	if i < 0 || d.Offers[i].CourierID != c.ID {
		return refusal.New(refusal.OfferClosed, "the offer was withdrawn")
	}
	switch offer := d.Offers[i]; {
	case offer.State == Expired || offer.State == Open && !now.Before(offer.ExpireTime):
		return refusal.New(refusal.OfferExpired, "the offer ran out at %s", offer.ExpireTime.Format(time.RFC3339))
	case offer.State != Open:
		return refusal.New(refusal.OfferClosed, "the offer was %s", strings.ToLower(string(offer.State)))
	}
	return nil
}

func (d *Draft) offerIndex(id string) int {
	return slices.IndexFunc(d.Offers, func(o Offer) bool { return o.ID == id })
}

// endOffers closes the open offers that match, with one event, if there are any.
func (d *Draft) endOffers(state OfferState, kind EventKind, by Cause, reason string, match func(Offer) bool) {
	var couriers []string
	for _, offer := range d.Offers {
		if offer.State == Open && match(offer) {
			couriers = append(couriers, offer.CourierID)
		}
	}
	if len(couriers) == 0 {
		return
	}
	event := d.record(kind, by, reason+strings.Join(couriers, ", "))
	if len(couriers) == 1 {
		event.CourierID = couriers[0]
	}
	d.closeOffers(state, func(o Offer) bool { return slices.Contains(couriers, o.CourierID) })
	d.scheduleWait()
}

func (d *Draft) closeOffers(state OfferState, match func(Offer) bool) {
	for i, offer := range d.Offers {
		if offer.State == Open && match(offer) {
			d.Offers[i].State, d.Offers[i].CloseVersion = state, d.Version
		}
	}
}
