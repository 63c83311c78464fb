package settings

import (
	"cmp"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
)

const (
	maxMeters   = 1_000_000
	maxWeight   = 1000.0
	minDuration = 100 * time.Millisecond
	maxDuration = 30 * 24 * time.Hour
	maxRungs    = 20
	// Far beyond any vehicle, because a replay multiplies speeds.
	maxKmh = 1e6
)

// Validate refuses settings that make no sense in a city with this currency,
// and names the first field at fault.
func (s Settings) Validate(currency string) error {
	_, fareErr := s.Fare(currency)
	return cmp.Or(
		within("max_trip_meters", s.MaxTripMeters, 1, maxMeters),
		within("service_radius_meters", s.ServiceRadiusMeters, 1, maxMeters),
		fareErr,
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
		s.PaymentTimeout.validate("payment_timeout"),
		s.OverdueAfter.validate("overdue_after"),
		s.DefaultPromise.validate("default_promise"),
		s.Vehicles.Walking.validate("vehicles.walking"),
		s.Vehicles.Bicycle.validate("vehicles.bicycle"),
		s.Vehicles.Motorcycle.validate("vehicles.motorcycle"),
		s.Vehicles.Car.validate("vehicles.car"),
	)
}

// Fare returns the price of an order.
func (s Settings) Fare(currency string) (pricing.Money, error) {
	fare, err := pricing.Parse(currency, s.FlatFare)
	if err != nil {
		return pricing.Money{}, refusal.Invalid("settings.flat_fare", "%v", err)
	}
	return fare, nil
}

func (l Ladder) validate() error {
	if len(l) == 0 || len(l) > maxRungs {
		return refusal.Invalid("settings.ladder", "has %d rungs; it needs from 1 to %d", len(l), maxRungs)
	}
	for i, rung := range l {
		field := fmt.Sprintf("ladder[%d]", i)
		if rung.Mode != ModeOffer {
			return refusal.Invalid("settings."+field+".mode", "%q is not a mode", rung.Mode)
		}
		if err := within(field+".radius_meters", rung.RadiusMeters, 1, maxMeters); err != nil {
			return err
		}
		if i > 0 && rung.RadiusMeters < l[i-1].RadiusMeters {
			return refusal.Invalid("settings."+field+".radius_meters",
				"%d is smaller than the %d of the rung before", rung.RadiusMeters, l[i-1].RadiusMeters)
		}
		if i < len(l)-1 {
			if err := rung.Duration.validate(field + ".duration"); err != nil {
				return err
			}
		} else if rung.Duration.Duration != 0 {
			return refusal.Invalid("settings."+field+".duration",
				"the last rung is the dispatchers' queue and has no end; leave its duration out")
		}
	}
	return nil
}

func (d Duration) validate(field string) error {
	return within(field, d.Duration, minDuration, maxDuration)
}

func (s Speed) validate(field string) error {
	return cmp.Or(
		within(field+".speed_kmh", s.SpeedKmh, 0.1, maxKmh),
		within(field+".limit_kmh", s.LimitKmh, s.SpeedKmh, maxKmh),
	)
}

func within[T cmp.Ordered](field string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return refusal.Invalid("settings."+field, "%v is outside %v to %v", value, low, high)
}
