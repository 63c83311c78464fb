package experience

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/settings"
)

// Errors adds up how good some estimates were.
type Errors struct {
	Count, InTime int
	// These are sums, in seconds.
	Absolute, Late, Width float64
}

// Add counts an estimate, unless none was given.
func (sum *Errors) Add(e Estimate) {
	if e == (Estimate{}) {
		return
	}
	sum.Count++
	sum.Absolute += math.Abs(float64(e.Missed))
	sum.Late += float64(e.Missed)
	sum.Width += float64(e.Width)
	if e.InTime {
		sum.InTime++
	}
}

// ErrorsByHour adds up the quotes of timings by the hour, in a time zone, at which their orders were placed.
func ErrorsByHour(timings []Timing, zone *time.Location) (hours [24]Errors) {
	for i := range timings {
		hours[timings[i].Placed.In(zone).Hour()].Add(timings[i].Estimates[Quoted])
	}
	return hours
}

// Waits adds up how long one kitchen kept couriers waiting.
type Waits struct {
	Kitchen
	LatestOrderID string
	Visits        int
	Waited        time.Duration
}

// Waits returns those of the merchants' kitchens in some timings, longest first. A courier who came
// before the ready time was not kept waiting until then.
func (h Habits) Waits(timings []Timing, city *settings.Settings) []*Waits {
	var all []*Waits
	byPlace := make(map[Place]*Waits)
	for _, t := range timings {
		if t.Kitchen == (Place{}) || t.AtCounter == 0 {
			continue
		}
		w := byPlace[t.Kitchen]
		if w == nil {
			w = &Waits{Kitchen: h.kitchen(t.Kitchen, city)}
			byPlace[t.Kitchen] = w
			all = append(all, w)
		}
		w.LatestOrderID = t.OrderID
		w.Visits++
		// Against the city's handover, a slow counter shows too.
		beyondHandover := duration(float64(t.AtCounter)) - h.usualHandover(city)
		afterReady := duration(float64(t.PickedUp - t.Ready))
		w.Waited += max(0, min(beyondHandover, afterReady))
	}
	slices.SortStableFunc(all, func(a, b *Waits) int { return cmp.Compare(b.Waited, a.Waited) })
	return all
}

func (h Habits) usualHandover(city *settings.Settings) time.Duration {
	if h.kitchens == nil {
		return city.PickupService.Duration / 2
	}
	return h.kitchens.usual.Handover
}
