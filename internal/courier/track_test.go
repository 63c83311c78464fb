package courier

import (
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/refusal"
)

func TestTrackKeepsErrorsOutAndRecovers(t *testing.T) {
	start, origin := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC), geo.Point{Lat: 40, Lng: 116}
	var track Track
	for i, step := range []struct {
		second int
		meters float64
		want   refusal.Reason
	}{
		{10, 0, ""},
		{10, 60, ""},
		{9, 60, refusal.FixOutdated},
		{11, 5000, refusal.FixImplausible},
		{12, 80, ""},
		// Wild fixes that disagree with each other never win.
		{13, 5000, refusal.FixImplausible},
		{14, 9000, refusal.FixImplausible},
		{15, 5000, refusal.FixImplausible},
		{16, 5010, refusal.FixImplausible},
		{17, 5020, ""},
		// A long silence allows a long way.
		{617, 15_000, ""},
	} {
		before := track.Last
		at := start.Add(time.Duration(step.second) * time.Second)
		fix := Fix{Point: geo.Destination(origin, 0, step.meters), Time: at}
		got := refusal.ReasonOf(track.Add(fix, 70))
		if got != step.want || got == "" && track.Last != fix || got != "" && track.Last != before {
			t.Fatalf("step %d: got %q with the last fix %v, want %q", i, got, track.Last, step.want)
		}
	}
}

func TestAFastClockStillOrdersItsOwnFixes(t *testing.T) {
	now, origin := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC), geo.Point{Lat: 40, Lng: 116}
	var track Track
	for i, step := range []struct {
		ahead  time.Duration
		meters float64
		want   refusal.Reason
	}{
		{5 * time.Minute, 0, ""},
		{6 * time.Minute, 500, ""},
		{4 * time.Minute, 450, refusal.FixOutdated},
		{9000 * time.Hour, 510, ""},
		{7 * time.Minute, 520, ""},
		{0, 530, ""},
	} {
		fix := Fix{Point: geo.Destination(origin, 0, step.meters), Time: now, Ahead: step.ahead}
		if got := track.Add(fix, 70); refusal.ReasonOf(got) != step.want {
			t.Fatalf("step %d: got %v, want %q", i, got, step.want)
		}
	}
}
