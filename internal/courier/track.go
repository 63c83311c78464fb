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
	Time  time.Time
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

// Track follows one courier's fixes and keeps GPS errors out.
type Track struct {
	// Last is the newest fix that was accepted.
	Last Fix

	doubted      Fix
	doubtedCount int
}

// Add accepts a fix, or refuses one that is older than the last or further from
// it than the speed limit allows.
func (t *Track) Add(fix Fix, limitKmh float64) error {
	if fix.Time.Before(t.Last.Time) {
		return refusal.New(refusal.FixOutdated, "the fix is %v older than the last one", t.Last.Time.Sub(fix.Time))
	}
	if !t.Last.Time.IsZero() && !reachable(t.Last, fix, limitKmh) {
		if !reachable(t.doubted, fix, limitKmh) {
			t.doubtedCount = 0
		}
		t.doubted = fix
		if t.doubtedCount++; t.doubtedCount < fixesToRecover {
			return refusal.New(refusal.FixImplausible, "%.0f m in %v is faster than the limit of %v km/h",
				geo.Distance(t.Last.Point, fix.Point), fix.Time.Sub(t.Last.Time).Round(time.Millisecond), limitKmh)
		}
	}
	*t = Track{Last: fix}
	return nil
}

func reachable(from, to Fix, limitKmh float64) bool {
	return geo.Distance(from.Point, to.Point) <= gpsNoiseMeters+limitKmh*1000*to.Time.Sub(from.Time).Hours()
}
