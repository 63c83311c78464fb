// Package experience learns from a city's delivered orders: how late each kitchen is, how long stops
// take, and how wrong the estimates are. It is pure. With nothing to go by, it takes everybody at their word.
package experience

import (
	"cmp"
	"math"
	"time"

	"github.com/courierd/courierd/geo"
)

// MostTimings are learned from. Older ones are forgotten.
const MostTimings = 50_000

// Timing is what one delivered order showed. It names no courier, and no door. Its JSON is stored.
type Timing struct {
	OrderID string    `json:"id"`
	Placed  time.Time `json:"placed"`
	// Kitchen is zero unless the pickup is a merchant's.
	Kitchen  Place `json:"kitchen,omitzero"`
	District Place `json:"district"`

	// These three count from Placed. Ready is the ready time by which its courier was sent. SaidReady is when
	// the sender said that the goods were there, or zero.
	Ready     Seconds `json:"ready,omitzero"`
	SaidReady Seconds `json:"saidReady,omitzero"`
	PickedUp  Seconds `json:"pickedUp"`
	// Foretold is true if Ready was still to come when they said it.
	Foretold bool `json:"foretold,omitzero"`
	// AtCounter and AtDoor are from the courier's arrival until the goods changed hands. Each is zero if
	// the arrival was not seen, and AtCounter also if they may have been waiting for another order.
	AtCounter Seconds `json:"atCounter,omitzero"`
	AtDoor    Seconds `json:"atDoor,omitzero"`

	// Estimates has one for each Stage, or zero where the order was not seen in it.
	Estimates [stages]Estimate `json:"estimates"`
}

// readyBy returns the latest that the goods can have been there.
func (t *Timing) readyBy() Seconds { return cmp.Or(t.SaidReady, t.PickedUp) }

// Stage is how far an order has come. The further it is, the better its estimates are.
type Stage int

// The stages.
const (
	Quoted Stage = iota
	Waiting
	Assigned
	Carried
	stages
)

// Estimate is a time of arrival that was given, against the true one.
type Estimate struct {
	// Ahead is how far off it was when it was given.
	Ahead Seconds `json:"ahead,omitzero"`
	// Missed is how much later than that the order came.
	Missed Seconds `json:"missed,omitzero"`
	// Width is that of its range, and InTime says whether the order came by the end of it.
	Width  Seconds `json:"width,omitzero"`
	InTime bool    `json:"inTime,omitzero"`
}

// Seconds is a length of time that takes little room.
type Seconds float32

// SecondsOf keeps hundredths, which a fast replay needs.
func SecondsOf(d time.Duration) Seconds { return Seconds(d.Round(10 * time.Millisecond).Seconds()) }

func duration(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(10 * time.Millisecond)
}

// Place is a square of the map.
type Place [2]int32

const (
	// These are about 10 m and 450 m.
	kitchenDegrees  = 0.0001
	districtDegrees = 0.004
)

// KitchenAt returns the place under which a pickup is known.
func KitchenAt(p geo.Point) Place { return placeOf(p, kitchenDegrees) }

// DistrictAt returns the place under which a door is known, with all its neighbours.
func DistrictAt(p geo.Point) Place { return placeOf(p, districtDegrees) }

func placeOf(p geo.Point, degrees float64) Place {
	return Place{int32(math.Round(p.Lat / degrees)), int32(math.Round(p.Lng / degrees))}
}
