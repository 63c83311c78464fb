package settings

import (
	"cmp"
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

const (
	maxMeters           = 1_000_000
	maxWeight           = 1000.0
	minDuration         = 100 * time.Millisecond
	maxDuration         = 30 * 24 * time.Hour
	maxRetentionSeconds = 3650 * 24 * 60 * 60
	// Far beyond any vehicle, because a replay multiplies speeds.
	maxKmh = 1e6
)

// Validate refuses settings that make no sense in a city with this currency,
// and names the first field at fault.
func (s Settings) Validate(currency string) error {
	_, capErr := money("tip_cap", currency, s.TipCap)
	return cmp.Or(
		within("max_trip_meters", s.MaxTripMeters, 1, maxMeters),
		within("service_radius_meters", s.ServiceRadiusMeters, 1, maxMeters),
		s.PaymentTimeouts.validate(currency),
		capErr,
		s.validateBilling(currency),
		within("load_limit", s.LoadLimit, 1, 100),
		s.FixFreshFor.validate("fix_fresh_for"),
		within("offer_fanout", s.OfferFanout, 1, 200),
		s.OfferTimeout.validate("offer_timeout"),
		s.ReofferAfter.validate("reoffer_after"),
		within("score.distance_weight", s.Score.DistanceWeight, 0, maxWeight),
		within("score.rating_weight", s.Score.RatingWeight, 0, maxWeight),
		within("score.load_weight", s.Score.LoadWeight, 0, maxWeight),
		within("score.heading_bonus", s.Score.HeadingBonus, 0, maxWeight),
		within("score.min_distance_meters", s.Score.MinDistanceMeters, 1, maxMeters),
		within("score.heading_tolerance_degrees", s.Score.HeadingToleranceDegrees, 0, 180),
		s.Ladder.validate(),
		within("backlog_orders", s.BacklogOrders, 1, 1_000_000),
		s.BacklogAfter.validate("backlog_after"),
		within("ready_within", s.ReadyWithin.Duration, 0, 366*24*time.Hour),
		within("detour_factor", s.DetourFactor, 1, 5),
		within("contact_retention", int(s.ContactRetention.Seconds()), 1, maxRetentionSeconds),
		s.PaymentTimeout.validate("payment_timeout"),
		s.OverdueAfter.validate("overdue_after"),
		s.DefaultPromise.validate("default_promise"),
		s.Vehicles.Walking.validate("vehicles.walking"),
		s.Vehicles.Bicycle.validate("vehicles.bicycle"),
		s.Vehicles.Motorcycle.validate("vehicles.motorcycle"),
		s.Vehicles.Car.validate("vehicles.car"),
		within("pool_fanout", s.PoolFanout, 1, 200),
		s.AcknowledgeTimeout.validate("acknowledge_timeout"),
		s.PickupTimeout.validate("pickup_timeout"),
		// A courier who is fresh enough to be given a job must not lose it for silence.
		within("silent_after", s.SilentAfter.Duration, s.FixFreshFor.Duration, maxDuration),
		s.TransferTimeout.validate("transfer_timeout"),
		within("delivery_attempts", s.DeliveryAttempts, 1, 10),
		s.ConfirmTimeout.validate("confirm_timeout"),
		s.ScheduleLead.validate("schedule_lead"),
		within("max_fix_error_meters", s.MaxFixErrorMeters, 1, maxMeters),
		s.RateFreshFor.validate("rate_fresh_for"),
		within("settle_within", s.SettleWithin.Duration, 0, 12*maxDuration),
		s.Lookahead.validate(),
		within("pickup_service", s.PickupService.Duration, 0, time.Hour),
		within("dropoff_service", s.DropoffService.Duration, 0, time.Hour),
		s.validateOverrides(currency),
	)
}

func (d Duration) validate(field string) error {
	return within(field, d.Duration, minDuration, maxDuration)
}

func (s Speed) validate(field string) error {
	return cmp.Or(
		within(field+".speed_kmh", s.SpeedKmh, 0.1, maxKmh),
		within(field+".limit_kmh", s.LimitKmh, s.SpeedKmh, maxKmh),
		within(field+".max_grams", s.MaxGrams, 1, 100_000_000),
	)
}

func within[T cmp.Ordered](field string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return refusal.Invalid("settings."+field, "%v is outside %v to %v", value, low, high)
}
