package experience

import (
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/settings"
)

// An estimate's error grows about as the root of how far ahead it looks. Errors are divided by that, so
// that near and far estimates can be counted together.

const (
	// A range leaves out this share of orders at each end.
	shareOutside = 0.1
	// Ranges rest on so many of the latest estimates, and so follow a rush or a storm.
	estimatesKept = 300
	// The margin of a new city counts as so many of them.
	estimatesInFirstMargin = 10
	// Even at the door, an estimate is as unsure as one for so many minutes.
	minutesAtLeast = 2
)

// firstMargin makes "in 30 minutes" a range from 27 to 37.
var firstMargin = margin{early: -0.5, late: 1.2}

// margin holds the ends of a range, as multiples of its estimate's unsureness.
type margin struct{ early, late float64 }

// Range is when an order will probably arrive: nine in ten do by Latest, and one before Earliest.
type Range struct{ Earliest, Latest time.Time }

func unsureness(aheadSeconds, minute float64) float64 {
	return minute * math.Sqrt(max(0, aheadSeconds)/minute+minutesAtLeast)
}

// Range returns the one around an estimate. That of a zero estimate is zero.
func (h Habits) Range(stage Stage, estimate, now time.Time, city *settings.Settings) Range {
	if estimate.IsZero() {
		return Range{}
	}
	m := firstMargin
	if h.margins != nil {
		m = h.margins[stage]
	}
	ahead := max(0, estimate.Sub(now))
	scale := unsureness(ahead.Seconds(), city.Lookahead.Minute().Seconds())
	early := max(duration(min(0, m.early)*scale), -ahead)
	late := duration(max(0, m.late) * scale)
	return Range{Earliest: estimate.Add(early), Latest: estimate.Add(late)}
}

func learnMargins(timings []Timing, minute float64) *[stages]margin {
	var margins [stages]margin
	for stage := range stages {
		var misses []float64
		for i := len(timings) - 1; i >= 0 && len(misses) < estimatesKept; i-- {
			if e := timings[i].Estimates[stage]; e != (Estimate{}) {
				misses = append(misses, float64(e.Missed)/unsureness(float64(e.Ahead), minute))
			}
		}
		margins[stage] = marginOf(misses)
	}
	return &margins
}

func marginOf(misses []float64) margin {
	if len(misses) == 0 {
		return firstMargin
	}
	slices.Sort(misses)
	outside := int(shareOutside * float64(len(misses)))
	early, late := misses[outside], misses[len(misses)-1-outside]
	share := float64(len(misses)) / float64(len(misses)+estimatesInFirstMargin)
	return margin{
		early: share*early + (1-share)*firstMargin.early,
		late:  share*late + (1-share)*firstMargin.late,
	}
}
