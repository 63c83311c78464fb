package orders

import (
	"context"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/app"
)

const maxTrackingDays = 90

// Tracking is an order as its link shows it. It leaves out all that a sender has typed, since any of
// that may hold a phone number.
type Tracking struct {
	Number                                         string
	State                                          order.State
	Pickup, Dropoff                                geo.Point
	CreateTime, AssignTime, PickupTime, FinishTime time.Time
	Stars                                          int
	CourierName                                    string
	CourierVehicle                                 courier.Vehicle

	// The rest is zero once the order has finished.
	PIN              string
	EstimatedDropoff time.Time
	Arrival          experience.Range
	CourierFix       courier.Fix
	StopsBefore      int
	Correctable      bool
	SenderDropoff    geo.Point
	PinMoveMeters    int
	DoorNote         string
	CashDue          pricing.Money
}

// NewTrackingLink returns the token of a link to one order. lifetime is nil for the usual.
func (s Service) NewTrackingLink(
	ctx context.Context, who access.Principal, cityID, id string, lifetime *time.Duration,
) (signed string, expiry time.Time, err error) {
	o, err := s.Read(ctx, who, access.ShareTracking, cityID, id)
	if err != nil {
		return "", expiry, err
	}
	usual := max(time.Until(o.PromisedTime), 0) + token.TrackingLasts
	ttl, err := app.Lifetime(lifetime, min(usual, maxTrackingDays*24*time.Hour), maxTrackingDays)
	if err != nil {
		return "", expiry, err
	}
	expiry = token.ExpiryAfter(ttl)
	signed, err = s.Key.SignTracking(o.City, o.ID, expiry)
	return signed, expiry, err
}

// Track returns the order of the caller's link.
func (s Service) Track(ctx context.Context, who access.Principal) (Tracking, error) {
	o, err := s.readTracked(ctx, who)
	if err != nil {
		return Tracking{}, err
	}
	return s.tracking(ctx, o), nil
}

// WatchTracking is Watch for the order of the caller's link.
func (s Service) WatchTracking(ctx context.Context, who access.Principal, show func(Tracking) error) error {
	read := func() (order.Order, error) { return s.readTracked(ctx, who) }
	return s.follow(ctx, who, who.Own().OrderID, read, func(o order.Order) error { return show(s.tracking(ctx, o)) })
}

// RateTracked rates the order of the caller's link.
func (s Service) RateTracked(ctx context.Context, who access.Principal, stars int, comment string) (Tracking, error) {
	o, err := s.readTracked(ctx, who)
	if err != nil {
		return Tracking{}, err
	}
	act := order.Act{Kind: order.ActRate, OrderID: o.ID, Stars: stars, Reason: comment}
	if o, err = s.Store.Shard(o.City).Act(ctx, act, who.Actor()); err != nil {
		return Tracking{}, err
	}
	return s.tracking(ctx, o), nil
}

// CorrectTracked moves the pin of the caller's link's order, or leaves a note for its door.
func (s Service) CorrectTracked(
	ctx context.Context,
	who access.Principal,
	asked order.DoorCorrection,
) (Tracking, error) {
	o, err := s.readTracked(ctx, who)
	if err != nil {
		return Tracking{}, err
	}
	shard := s.Store.Shard(o.City)
	current, err := shard.City(ctx)
	if err != nil {
		return Tracking{}, err
	}
	asked.LimitMeters = current.Contact.PinMoveMeters
	if o, err = shard.Act(ctx, order.Act{Kind: order.ActDoor, OrderID: o.ID, Door: asked}, who.Actor()); err != nil {
		return Tracking{}, err
	}
	return s.tracking(ctx, o), nil
}

// readTracked finds no order that has been erased, which is the one way to end a link early.
func (s Service) readTracked(ctx context.Context, who access.Principal) (order.Order, error) {
	own := who.Own()
	if err := access.Require(who, access.Track, own); err != nil {
		return order.Order{}, err
	}
	o, err := s.Store.Shard(own.City).RecentOrder(ctx, own.OrderID, 0)
	if err == nil && !o.EraseTime.IsZero() {
		return order.Order{}, order.NotFound(o.ID)
	}
	return o, err
}

func (s Service) tracking(ctx context.Context, o order.Order) Tracking {
	t := Tracking{
		Number:         o.Number,
		State:          o.State,
		Pickup:         o.Pickup.Point,
		Dropoff:        o.Dropoff.Point,
		CreateTime:     o.CreateTime,
		AssignTime:     o.AssignTime,
		PickupTime:     o.TruePickupTime(),
		FinishTime:     o.TrueFinishTime(),
		Stars:          o.Stars,
		CourierName:    o.PublicCourierName(),
		CourierVehicle: o.CourierVehicle,
	}
	live, err := s.Cities.Couriers(ctx, o.City)
	if err != nil || o.State.Final() {
		return t
	}
	t.PIN = o.Proof.PIN
	if o.State != order.Returning {
		t.CashDue = o.CashDue(courier.Dropoff)
	}
	t.Correctable, t.PinMoveMeters = o.TakesDoorCorrection(), live.Record().Contact.PinMoveMeters
	t.SenderDropoff, t.DoorNote = o.Dropoff.SenderPoint(), o.Dropoff.Door.Note
	snapshot := live.Snapshot(s.Store.Now())
	_, t.EstimatedDropoff = snapshot.Estimate(&o)
	t.Arrival = snapshot.Range(&o, t.EstimatedDropoff)
	if o.State.Held() && o.State != order.Returning {
		t.CourierFix, t.StopsBefore = live.Approach(o.CourierID, o.ID)
	}
	if !t.CourierFix.Time.IsZero() {
		live.Watch(o.CourierID)
	}
	return t
}
