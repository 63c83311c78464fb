// Package settings holds a city's settings. It is pure. Their JSON is both the
// API's and the stored form; settings.proto describes each field.
package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Settings says how one city dispatches.
type Settings struct {
	MaxTripMeters       int      `json:"maxTripMeters"`
	ServiceRadiusMeters int      `json:"serviceRadiusMeters"`
	FlatFare            string   `json:"flatFare"`
	LoadLimit           int      `json:"loadLimit"`
	FixFreshFor         Duration `json:"fixFreshFor"`
	OfferFanout         int      `json:"offerFanout"`
	OfferTimeout        Duration `json:"offerTimeout"`
	ReofferAfter        Duration `json:"reofferAfter"`
	Score               Score    `json:"score"`
	Ladder              Ladder   `json:"ladder"`
	PaymentTimeout      Duration `json:"paymentTimeout"`
	OverdueAfter        Duration `json:"overdueAfter"`
	DefaultPromise      Duration `json:"defaultPromise"`
	Vehicles            Vehicles `json:"vehicles"`
}

// Score holds the weights that rank candidates.
type Score struct {
	DistanceWeight          float64 `json:"distanceWeight"`
	RatingWeight            float64 `json:"ratingWeight"`
	LoadWeight              float64 `json:"loadWeight"`
	HeadingBonus            float64 `json:"headingBonus"`
	MinDistanceMeters       int     `json:"minDistanceMeters"`
	HeadingToleranceDegrees float64 `json:"headingToleranceDegrees"`
}

// Vehicles holds the speeds of each kind of vehicle.
type Vehicles struct {
	Walking    Speed `json:"walking"`
	Bicycle    Speed `json:"bicycle"`
	Motorcycle Speed `json:"motorcycle"`
	Car        Speed `json:"car"`
}

// Speed says how fast a vehicle goes along the straight line.
type Speed struct {
	SpeedKmh float64 `json:"speedKmh"`
	LimitKmh float64 `json:"limitKmh"`
}

// RideTime returns how long the distance usually takes.
func (s Speed) RideTime(meters float64) time.Duration {
	return time.Duration(meters / 1000 / s.SpeedKmh * float64(time.Hour))
}

// Default returns the settings of a new city.
func Default() Settings {
	return Settings{
		MaxTripMeters:       30_000,
		ServiceRadiusMeters: 100_000,
		FlatFare:            "10",
		LoadLimit:           3,
		FixFreshFor:         Duration{time.Minute},
		OfferFanout:         3,
		OfferTimeout:        Duration{30 * time.Second},
		ReofferAfter:        Duration{2 * time.Minute},
		Score: Score{
			DistanceWeight: 0.5, RatingWeight: 0.3, LoadWeight: 0.2, HeadingBonus: 0.1,
			MinDistanceMeters: 100, HeadingToleranceDegrees: 45,
		},
		Ladder: Ladder{
			{Mode: ModeOffer, RadiusMeters: 2000, Duration: Duration{time.Minute}},
			{Mode: ModeOffer, RadiusMeters: 3000, Duration: Duration{time.Minute}},
			{Mode: ModeOffer, RadiusMeters: 5000, Duration: Duration{time.Minute}},
			{Mode: ModeOffer, RadiusMeters: 5000, Duration: Duration{30 * time.Second}},
			{Mode: ModeOffer, RadiusMeters: 5000},
		},
		PaymentTimeout: Duration{30 * time.Minute},
		OverdueAfter:   Duration{30 * time.Minute},
		DefaultPromise: Duration{45 * time.Minute},
		Vehicles: Vehicles{
			Walking:    Speed{SpeedKmh: 5, LimitKmh: 30},
			Bicycle:    Speed{SpeedKmh: 15, LimitKmh: 70},
			Motorcycle: Speed{SpeedKmh: 25, LimitKmh: 150},
			Car:        Speed{SpeedKmh: 22, LimitKmh: 180},
		},
	}
}

// Patch returns s with the fields that the JSON object names replaced. A ladder
// is replaced whole. The result still needs Validate.
func (s Settings) Patch(object []byte) (Settings, error) {
	// Decoding into the old rungs would mix them with the new ones.
	ladder := s.Ladder
	s.Ladder = nil
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&s); err != nil {
		return Settings{}, fmt.Errorf("reading settings: %w", err)
	}
	if s.Ladder == nil {
		s.Ladder = slices.Clone(ladder)
	}
	for i := range s.Ladder {
		if s.Ladder[i].Mode == "" {
			s.Ladder[i].Mode = ModeOffer
		}
	}
	return s, nil
}

// Mode says how a rung looks for a courier.
type Mode string

// ModeOffer offers the order to the best candidates.
const ModeOffer Mode = "DISPATCH_MODE_OFFER"

// Ladder lists the rungs that a waiting order climbs. The last one is the
// dispatchers' queue, and has no duration.
type Ladder []Rung

// Rung is one step of a Ladder.
type Rung struct {
	Mode         Mode     `json:"mode"`
	RadiusMeters int      `json:"radiusMeters"`
	Duration     Duration `json:"duration,omitzero"`
}
