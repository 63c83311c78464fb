package courier

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/refusal"
)

const (
	// How far a phone's GPS can wander while it lies still.
	gpsNoiseMeters = 100
	// This many ignored fixes in a row that agree with each other show that the
	// accepted one was the error.
	fixesToRecover = 3
)

// Fix is where a courier was at one moment. The zero Fix is no position.
type Fix struct {
	Point geo.Point
	// Time is never in the future. Ahead is by how much the device's time was.
	Time  time.Time
	Ahead time.Duration
	// Heading is in degrees clockwise from north, if HasHeading.
	Heading    float64
	HasHeading bool
	// ErrorMeters is how wrong the device says that it may be, or 0.
	ErrorMeters float64
}

// Fresh reports whether there is a fix, and it is at most maxAge old.
func (f Fix) Fresh(now time.Time, maxAge time.Duration) bool {
	return !f.Time.IsZero() && now.Sub(f.Time) <= maxAge
}

// DeviceTime returns the time that the device gave.
func (f Fix) DeviceTime() time.Time { return f.Time.Add(f.Ahead) }

// elapsed returns the time between two fixes. A fast clock still orders and spaces
// its own, but is believed only briefly, so that one wild date freezes nothing.
func elapsed(from, to Fix) time.Duration {
	byServer, byDevice := to.Time.Sub(from.Time), to.DeviceTime().Sub(from.DeviceTime())
	if to.Ahead > 0 && byDevice.Abs() < time.Hour && byServer < 30*time.Second {
		return byDevice
	}
	return byServer
}

// Track follows one courier's fixes and keeps GPS errors out.
type Track struct {
	// Last is the newest fix that was accepted.
	Last Fix

	// ignored is the last implausible fix, and ignoredInARow counts those that led up to it plausibly.
	ignored       Fix
	ignoredInARow int
}

// Add accepts a fix, or refuses one that is older than the last or further from
// it than the speed limit allows.
func (t *Track) Add(fix Fix, limitKmh float64) error {
	if elapsed(t.Last, fix) < 0 {
		return refusal.New(refusal.FixOutdated, "the fix is %v older than the last one", -elapsed(t.Last, fix))
	}
	if !t.Last.Time.IsZero() && !reachable(t.Last, fix, limitKmh) {
		if !reachable(t.ignored, fix, limitKmh) {
			t.ignoredInARow = 0
		}
		t.ignored = fix
		t.ignoredInARow++
		if t.ignoredInARow < fixesToRecover {
			return refusal.New(refusal.FixImplausible, "%.0f m in %v is faster than the limit of %v km/h",
				geo.Distance(t.Last.Point, fix.Point), elapsed(t.Last, fix).Round(time.Millisecond), limitKmh)
		}
	}
	*t = Track{Last: fix}
	return nil
}

func reachable(from, to Fix, limitKmh float64) bool {
	return geo.Distance(from.Point, to.Point) <= gpsNoiseMeters+limitKmh*1000*elapsed(from, to).Hours()
}
