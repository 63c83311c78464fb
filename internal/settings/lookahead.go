package settings

import (
	"cmp"
	"strings"
	"time"
)

// Planner says how couriers are chosen.
type Planner string

// The planners.
const (
	PlanNearest   Planner = "PLANNER_NEAREST"
	PlanScore     Planner = "PLANNER_SCORE"
	PlanLookahead Planner = "PLANNER_LOOKAHEAD"
)

// PlansAhead reports whether the planner plans all waiting orders together. An order that
// is not ready is then held for it, and its searches list only the couriers that it weighed.
func (p Planner) PlansAhead() bool { return p == PlanLookahead }

// Name returns such as "lookahead".
func (p Planner) Name() string { return strings.ToLower(strings.TrimPrefix(string(p), "PLANNER_")) }

// Bundling says which orders a courier may carry together.
type Bundling string

// The ways to bundle.
const (
	BundleAny        Bundling = "BUNDLING_ANY"
	BundleSamePickup Bundling = "BUNDLING_SAME_PICKUP"
	BundleNone       Bundling = "BUNDLING_NONE"
)

// Lookahead tunes the planner of that name. Every length of time that it uses comes
// from here, so that a replay can scale them all.
type Lookahead struct {
	OfferLead      Duration `json:"offerLead"`
	Horizon        Duration `json:"horizon"`
	LongestHold    Duration `json:"longestHold"`
	MaxDetour      Duration `json:"maxDetour"`
	MaxLateness    Duration `json:"maxLateness"`
	Patience       Duration `json:"patience"`
	RideWeight     float64  `json:"rideWeight"`
	LateWeight     float64  `json:"lateWeight"`
	PositionWeight float64  `json:"positionWeight"`
	Bundling       Bundling `json:"bundling"`
	AddToRoutes    bool     `json:"addToRoutes"`
	QueueJobs      bool     `json:"queueJobs"`
	Reposition     bool     `json:"reposition"`
	Budget         int      `json:"budget"`
}

func defaultLookahead() Lookahead {
	return Lookahead{
		OfferLead:      Duration{45 * time.Second},
		Horizon:        Duration{30 * time.Minute},
		LongestHold:    Duration{45 * time.Minute},
		MaxDetour:      Duration{15 * time.Minute},
		Patience:       Duration{4 * time.Hour},
		RideWeight:     0.1,
		LateWeight:     0.1,
		PositionWeight: 0.3,
		Bundling:       BundleAny,
		AddToRoutes:    true,
		QueueJobs:      true,
		Budget:         80_000,
	}
}

// Minute is one by default. It is the unit of the lengths of time that have no setting of their own.
func (l Lookahead) Minute() time.Duration { return l.Horizon.Duration / 30 }

func (l Lookahead) validate() error {
	return cmp.Or(
		within("lookahead.offer_lead", l.OfferLead.Duration, 0, maxDuration),
		l.Horizon.validate("lookahead.horizon"),
		within("lookahead.longest_hold", l.LongestHold.Duration, 0, maxDuration),
		within("lookahead.max_detour", l.MaxDetour.Duration, 0, maxDuration),
		within("lookahead.max_lateness", l.MaxLateness.Duration, 0, maxDuration),
		l.Patience.validate("lookahead.patience"),
		within("lookahead.ride_weight", l.RideWeight, 0, 10),
		within("lookahead.late_weight", l.LateWeight, 0, 10),
		within("lookahead.position_weight", l.PositionWeight, 0, 10),
		within("lookahead.budget", l.Budget, 0, 1_000_000_000),
	)
}
