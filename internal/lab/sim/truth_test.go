package sim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

// Each test here plays two days that a server could not tell apart up to some moment.
// If dispatch does anything differently before that moment, it has seen the truth.

// play returns a day's events.
func play(t *testing.T, config Config) (events []order.Event) {
	config.OnEvent = func(e order.Event) { events = append(events, e) }
	must(Run(t.Context(), config))
	return events
}

// between describes the events of a span of the day, with all their reasons.
func between(events []order.Event, from, until time.Duration) (lines []string) {
	for _, e := range events {
		if at := e.Time.Sub(midnight); at >= from && at < until {
			lines = append(lines, fmt.Sprintln(at, e.OrderID, e.Kind, e.State, e.CourierID, e.Reason))
		}
	}
	return lines
}

// firstTime returns when any order first entered a state.
func firstTime(events []order.Event, state order.State) time.Duration {
	var times []time.Duration
	for _, e := range events {
		if e.State == state {
			times = append(times, e.Time.Sub(midnight))
		}
	}
	return slices.Min(times)
}

func TestDispatchKnowsNoLaterOrderOrShift(t *testing.T) {
	const cut = 45 * time.Minute
	config := Config{Day: busyLunch(), Settings: settings.Default(), Decline: 0.2}
	config.Kitchens.Error = 3 * time.Minute
	config.Settings.Lookahead.Reposition = true
	config.Day.Shifts = append(config.Day.Shifts, day.Shift{Start: square, On: cut + time.Minute, Off: 3 * time.Hour})
	whole := between(play(t, config), 0, cut)
	config.Day = config.Day.Between(0, cut)
	config.Day.Shifts = config.Day.Shifts[:14]
	if shortened := between(play(t, config), 0, cut); !slices.Equal(whole, shortened) || len(whole) < 200 {
		t.Errorf("%d events with the whole day, and %d others with the rest cut off", len(whole), len(shortened))
	}
}

// A fast courier and a slow one, on their way to the same pickup, pass the same corner just as
// a second order is placed. That order must be planned alike for both.
func TestDispatchDoesNotKnowWhenARideWillEnd(t *testing.T) {
	const (
		corner   = -3000
		passTime = 2 * time.Minute
	)
	playAt := func(kmh, start float64) []order.Event {
		roads := travel.Straight{Speeds: settings.Default().Vehicles}
		roads.Speeds.Motorcycle.SpeedKmh = kmh
		orders := []day.Order{orderAt(0, 2000, 0, 0), orderAt(0, 2100, 2, 2)}
		d := day.Day{Orders: orders, Shifts: []day.Shift{shiftAt(start, 99)}}
		return play(t, Config{Day: d, Settings: settings.Default(), TrueTravel: roads})
	}
	// The courier takes the same few seconds to accept in every run.
	riding := passTime - firstTime(playAt(25, corner), order.Assigned)
	fast := playAt(40, corner-40_000*riding.Hours())
	slow := playAt(10, corner-10_000*riding.Hours())
	if firstTime(slow, order.PickedUp) < firstTime(fast, order.PickedUp)+10*time.Minute {
		t.Fatal("the couriers do not ride at their true speeds")
	}
	forFast, forSlow := between(fast, passTime, passTime+time.Second), between(slow, passTime, passTime+time.Second)
	if !slices.Equal(forFast, forSlow) || !strings.Contains(fmt.Sprint(forFast), "to pick up in 8m12s") {
		t.Errorf("for the fast courier:\n%v\nfor the slow one:\n%v", forFast, forSlow)
	}
}

func TestDispatchDoesNotKnowWhenAKitchenWillFinish(t *testing.T) {
	d := day.Day{}
	for i := range 6 {
		d.Orders = append(d.Orders, orderAt(float64(100*i), 3000, 0, 30))
		d.Shifts = append(d.Shifts, shiftAt(-4000, 99))
	}
	punctual := play(t, Config{Day: d, Settings: settings.Default()})
	erratic := play(t, Config{Day: d, Settings: settings.Default(), Kitchens: day.Kitchens{Error: 5 * time.Minute}})
	if slices.Equal(between(punctual, 0, 2*time.Hour), between(erratic, 0, 2*time.Hour)) {
		t.Fatal("the kitchens keep to their announced times")
	}
	// The first that a server learns of a kitchen is a pickup.
	cut := min(firstTime(punctual, order.PickedUp), firstTime(erratic, order.PickedUp))
	want, got := between(punctual, 0, cut), between(erratic, 0, cut)
	if !slices.Equal(got, want) || firstTime(punctual, order.Assigned) >= cut {
		t.Errorf("with punctual kitchens:\n%v\nwith erratic ones:\n%v", want, got)
	}
}
