//go:build unix

package bench

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

// Figures holds what was measured, by name.
type Figures map[string]float64

// A target is the most that a figure should be, or if it is negative the least.
var targets = map[string]float64{
	"position_vs_redis":        0.9,
	"nearby_vs_redis_widening": 0.7,
	"nearby_p99_vs_redis":      1,
	"position_vs_tile38":       0.5,
	"nearby_vs_redis":          0.1,
	"nearby_vs_tile38":         0.6,
	"nearby_filtered_ratio":    2,
	"stream_kib":               52,
	"stream_tls_kib":           70,
	"paced_fix_share":          0.25,
	"paced_within_50m_share":   -0.99,
	"position_growth":          1.3,
	"soak_memory_growth":       1.1,
	"lives_vs_commits":         -0.04,
	"offer_p50_ms":             50,
	"offer_p99_ms":             250,
	"offer_lookahead_p99_ms":   1000,
	"refresh_speedup":          -3,
	"history_growth":           1.5,
	"reconnect_seconds":        15,
	"overload_vs_peak":         -0.8,
	"lives_vs_release":         -1.5,
	"offer_p50_vs_release":     0.5,
	"overload_p99_vs_release":  0.4,
}

func (b *bench) record(name string, value float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if math.IsNaN(value) || math.IsInf(value, 0) {
		b.unclear = append(b.unclear, name)
		b.say("  %s: too little happened to tell", name)
		return
	}
	b.figures[name] = math.Round(value*1e4) / 1e4
	b.say("  %s %.4g", name, value)
}

// ratio records one figure over another, if both were measured. It is unclear if either is, or was lost in noise.
func (b *bench) ratio(name, over, under string) {
	top, hasTop := b.measured(over)
	bottom, hasBottom := b.measured(under)
	switch {
	case !hasTop || !hasBottom:
	case top >= 0 && bottom >= 0:
		b.record(name, top/bottom)
	default:
		b.record(name, math.NaN())
	}
}

// measured returns NaN for a figure that was measured, but came out unclear.
func (b *bench) measured(name string) (value float64, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if slices.Contains(b.unclear, name) {
		return math.NaN(), true
	}
	value, found = b.figures[name]
	return value, found
}

func (f Figures) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "%-34s %10.4g", name, f[name])
		text.WriteString(verdict(name, f[name]))
		text.WriteByte('\n')
	}
	return text.String()
}

// verdict says how a figure stands against its target, if it has one.
func verdict(name string, value float64) string {
	// Some figures are the difference of two readings, which noise can reverse.
	if value < 0 {
		return "  lost in noise"
	}
	target, hasTarget := targets[name]
	if !hasTarget {
		return ""
	}
	bound, met := "at most", value <= target
	if target < 0 {
		bound, met = "at least", value >= -target
	}
	outcome := "MISSED"
	if met {
		outcome = "met"
	}
	return fmt.Sprintf("  %s: %s %g", outcome, bound, math.Abs(target))
}

// latencies is safe for concurrent use.
type latencies struct {
	mu     sync.Mutex
	millis []float64
}

func (l *latencies) since(due time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.millis = append(l.millis, time.Since(due).Seconds()*1000)
}

func (l *latencies) quantile(share float64) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return quantile(l.millis, share)
}

func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[max(0, int(math.Ceil(share*float64(len(values))))-1)]
}
