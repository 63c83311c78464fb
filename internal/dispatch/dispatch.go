// Package dispatch decides what happens next to an order: timeouts, the ladder, and whom to
// offer or assign it to. It is pure. A server and the simulator both call Engine.Round, and
// store what it returns. Its decisions rest on a snapshot, so the store may refuse one; the
// next round then decides again.
package dispatch

import (
	"iter"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// Courier is what dispatch knows of a courier.
type Courier struct {
	// Courier is never changed once it is shown here.
	*courier.Courier
	Fix       courier.Fix
	Connected bool
	// HeardTime is when they last sent anything.
	HeardTime time.Time
	// StillSince is when they last moved or their record changed, or zero if that is not known.
	StillSince time.Time
	// LeaveTime is when they should be done at the last stop that they made, or zero.
	LeaveTime time.Time
}

// Reachable reports whether the courier would hear of new work: on a stream, or by their phone ringing.
func (c Courier) Reachable() bool { return c.Connected || len(c.Devices.Subscriptions) > 0 }

// Fleet shows a city's couriers. A round may run two searches at once.
type Fleet interface {
	// Within yields the online couriers whose last fix is within the radius, with
	// their distance, nearest first. The caller must not use the fleet meanwhile.
	Within(center geo.Point, radiusMeters float64) iter.Seq2[Courier, float64]
	// Stopping is Within for the stops in a courier.StopIndex, so it may yield a courier twice.
	Stopping(center geo.Point, radiusMeters float64) iter.Seq2[Courier, float64]
	// Courier returns one courier, if they are known.
	Courier(id string) (Courier, bool)
}

// Snapshot is a city at one moment.
type Snapshot struct {
	Now time.Time
	// Rules returns the rules now, for an order with the given pickup.
	Rules func(pickup geo.Point, now time.Time) settings.Rules
	Fleet Fleet
	// Travel times rides. If it is nil, they are straight lines at the city's speeds.
	Travel travel.Model
	// Habits says how late kitchens are, and how long stops take.
	Habits experience.Habits
	// Outlook is that of the latest Round, for estimates and explanations. An Engine keeps its own.
	Outlook Outlook
	// Settling is true while couriers may still be reconnecting after a start or an outage,
	// so that finding nobody near, or hearing no answer, means little.
	Settling bool
	// Resumed is when dispatch last began again. An offer from before it may have been
	// impossible to answer, so running out does not count against its courier.
	Resumed time.Time

	// answers is an Engine's, during its round.
	answers *lookahead.Answers
	// boundFor holds the places that idle couriers must reach before they can go anywhere else.
	boundFor Spots
}

// Decision is a change to one order, or to all of a bundle's at once.
type Decision struct {
	// Drafts are in the order in which the Round was given them.
	Drafts []*order.Draft
	// Finish, if set, makes the last part of the change, which takes or frees a job
	// of the courier with CourierID. It needs them locked, and may refuse.
	Finish    func(*courier.Courier) error
	CourierID string
}

func (s Snapshot) reached(deadline time.Time) bool {
	return !deadline.IsZero() && !s.Now.Before(deadline)
}

// travel returns the model that times rides in a city with these settings.
func (s Snapshot) travel(city *settings.Settings) travel.Model {
	if s.Travel != nil {
		return s.Travel
	}
	return travel.Straight{Speeds: city.Vehicles}
}
