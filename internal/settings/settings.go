// Package settings holds a city's settings. It is pure. Their JSON is both the
// API's and the stored form; settings.proto describes each field.
package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/pricing"
)

// Settings says how one city dispatches.
type Settings struct {
	Version             int             `json:"version"`
	MaxTripMeters       int             `json:"maxTripMeters"`
	ServiceRadiusMeters int             `json:"serviceRadiusMeters"`
	BadWeather          bool            `json:"badWeather"`
	LoadLimit           int             `json:"loadLimit"`
	FixFreshFor         Duration        `json:"fixFreshFor"`
	OfferFanout         int             `json:"offerFanout"`
	OfferTimeout        Duration        `json:"offerTimeout"`
	ReofferAfter        Duration        `json:"reofferAfter"`
	Score               Score           `json:"score"`
	Ladder              Ladder          `json:"ladder"`
	PaymentTimeout      Duration        `json:"paymentTimeout"`
	OverdueAfter        Duration        `json:"overdueAfter"`
	DefaultPromise      Duration        `json:"defaultPromise"`
	Vehicles            Vehicles        `json:"vehicles"`
	PaymentTimeouts     PaymentTimeouts `json:"paymentTimeouts"`
	TipCap              string          `json:"tipCap"`
	PoolFanout          int             `json:"poolFanout"`
	AcknowledgeTimeout  Duration        `json:"acknowledgeTimeout"`
	PickupTimeout       Duration        `json:"pickupTimeout"`
	LostJobAction       TimeoutAction   `json:"lostJobAction"`
	SilentAfter         Duration        `json:"silentAfter"`
	TransferTimeout     Duration        `json:"transferTimeout"`
	DeliveryAttempts    int             `json:"deliveryAttempts"`
	ConfirmTimeout      Duration        `json:"confirmTimeout"`
	UnconfirmedAction   TimeoutAction   `json:"unconfirmedAction"`
	ScheduleLead        Duration        `json:"scheduleLead"`
	MaxFixErrorMeters   int             `json:"maxFixErrorMeters"`
	Overrides           Overrides       `json:"overrides"`
	RateFreshFor        Duration        `json:"rateFreshFor"`
	SettleWithin        Duration        `json:"settleWithin"`
	Planner             Planner         `json:"planner"`
	Lookahead           Lookahead       `json:"lookahead"`
	PickupService       Duration        `json:"pickupService"`
	DropoffService      Duration        `json:"dropoffService"`
	DetourFactor        float64         `json:"detourFactor"`
	ContactRetention    Duration        `json:"contactRetention"`
	BacklogOrders       int             `json:"backlogOrders"`
	BacklogAfter        Duration        `json:"backlogAfter"`

	// A node of release 1 refuses a setting that it does not know, so a newer one is stored only once it is used.
	KnownMerchantsOnly bool     `json:"knownMerchantsOnly,omitzero"`
	ReadyWithin        Duration `json:"readyWithin,omitzero"`

	CashLimit      string          `json:"cashLimit,omitzero"`
	PriceStep      string          `json:"priceStep,omitzero"`
	TaxPercent     pricing.Percent `json:"taxPercent,omitzero"`
	TaxIncluded    bool            `json:"taxIncluded,omitzero"`
	InvoiceDueDays int             `json:"invoiceDueDays,omitzero"`
	InvoiceIssuer  string          `json:"invoiceIssuer,omitzero"`
}

// TimeoutAction says what becomes of an order when time runs out.
type TimeoutAction string

// The actions.
const (
	ThenDispatch TimeoutAction = "TIMEOUT_ACTION_DISPATCH"
	ThenCancel   TimeoutAction = "TIMEOUT_ACTION_CANCEL"
)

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

// MostGrams returns the most that any vehicle can carry.
func (v Vehicles) MostGrams() int {
	return max(v.Walking.MaxGrams, v.Bicycle.MaxGrams, v.Motorcycle.MaxGrams, v.Car.MaxGrams)
}

// Speed says how fast a vehicle goes along the straight line, and what it can carry.
type Speed struct {
	SpeedKmh float64 `json:"speedKmh"`
	LimitKmh float64 `json:"limitKmh"`
	MaxGrams int     `json:"maxGrams"`
}

// Default returns the settings of a new city.
func Default() Settings {
	return Settings{
		Version:             1,
		MaxTripMeters:       30_000,
		ServiceRadiusMeters: 100_000,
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
			{Mode: ModeGrab, RadiusMeters: 3000, Duration: Duration{time.Minute}, TipPercent: 10},
			{Mode: ModeGrab, RadiusMeters: 5000, Duration: Duration{time.Minute}, TipPercent: 20},
			{Mode: ModeAssign, RadiusMeters: 5000, Duration: Duration{30 * time.Second}, TipPercent: 20, Urgent: true},
			{Mode: ModeGrab, RadiusMeters: 5000, TipPercent: 20},
		},
		PaymentTimeout: Duration{30 * time.Minute},
		OverdueAfter:   Duration{30 * time.Minute},
		DefaultPromise: Duration{45 * time.Minute},
		Vehicles: Vehicles{
			Walking:    Speed{SpeedKmh: 5, LimitKmh: 30, MaxGrams: 10_000},
			Bicycle:    Speed{SpeedKmh: 15, LimitKmh: 70, MaxGrams: 20_000},
			Motorcycle: Speed{SpeedKmh: 25, LimitKmh: 150, MaxGrams: 40_000},
			Car:        Speed{SpeedKmh: 22, LimitKmh: 180, MaxGrams: 1_000_000},
		},
		TipCap:             "5",
		PoolFanout:         50,
		AcknowledgeTimeout: Duration{30 * time.Second},
		PickupTimeout:      Duration{30 * time.Minute},
		LostJobAction:      ThenDispatch,
		SilentAfter:        Duration{5 * time.Minute},
		TransferTimeout:    Duration{15 * time.Minute},
		DeliveryAttempts:   2,
		ConfirmTimeout:     Duration{5 * time.Minute},
		UnconfirmedAction:  ThenCancel,
		ScheduleLead:       Duration{20 * time.Minute},
		MaxFixErrorMeters:  200,
		RateFreshFor:       Duration{24 * time.Hour},
		SettleWithin:       Duration{7 * 24 * time.Hour},
		Planner:            PlanLookahead,
		Lookahead:          defaultLookahead(),
		PickupService:      Duration{2 * time.Minute},
		DropoffService:     Duration{2 * time.Minute},
		BacklogOrders:      10,
		BacklogAfter:       Duration{5 * time.Minute},
		DetourFactor:       1.3,
		ContactRetention:   Duration{90 * 24 * time.Hour},
	}
}

// Patch returns s with the fields that the JSON object names replaced. Lists are
// replaced whole. The result still needs Validate.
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

// UnmarshalJSON replaces all overrides, so that an empty object removes them.
func (o *Overrides) UnmarshalJSON(object []byte) error {
	type plain Overrides
	*o = Overrides{}
	return json.Unmarshal(object, (*plain)(o))
}
