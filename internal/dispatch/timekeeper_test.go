package dispatch

import (
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
)

// timed plays a story from an order's acceptance, with a look at it after each line. The drop-off is at meters=-10000.
func timed(t *testing.T, lines string) []experience.Timing { return timedBy(t, &Timekeeper{}, lines) }

func timedBy(t *testing.T, keeper *Timekeeper, lines string) (timings []experience.Timing) {
	s := storyWith(t, []string{"courier", "a", "meters=1000"}, []string{"order", "ready=2m"})
	s.order.MerchantID = "shop"
	keeper.Greet(s.snapshot(), []*order.Draft{s.order})
	for line := range strings.SplitSeq("a accept;"+lines, ";") {
		s.run(strings.Fields(line))
		timings = append(timings, keeper.Watch(s.snapshot(), []*order.Draft{s.order})...)
	}
	if left := keeper.Timed(); len(left) > 0 {
		t.Errorf("%v is still timed after:\n%s", left, &s.out)
	}
	return timings
}

func TestATimingHoldsOnlyStaysThatWereSeen(t *testing.T) {
	const delivery = ";a depart;wait 20m;courier a meters=-10000;wait 90s;a deliver"
	for name, c := range map[string]struct {
		pickup               string
		atCounter, saidReady experience.Seconds
	}{
		"by a tap":      {"wait 3m;courier a meters=100;a arrive;wait 4m;a pick_up", 240, 0},
		"by a position": {"wait 3m;courier a meters=20;wait 1m;wait 3m;a pick_up", 240, 0},
		"not seen":      {"wait 7m;a pick_up", 0, 0},
		"a late tap":    {"wait 3m;courier a meters=20;a arrive;wait 1m;courier a meters=-900;wait 3m;a pick_up", 0, 0},
		"said ready":    {"wait 3m;courier a meters=20;wait 2m;ready at=5m;wait 2m;a pick_up", 240, 300},
	} {
		timings := timed(t, c.pickup+delivery)
		if len(timings) != 1 {
			t.Fatalf("%s: got %d timings", name, len(timings))
		}
		got, quote := timings[0], timings[0].Estimates[experience.Quoted]
		pickupIsRight := got.Foretold && got.Ready == 120 && got.PickedUp == 420 && got.SaidReady == c.saidReady
		if !pickupIsRight || got.AtCounter != c.atCounter || got.AtDoor != 90 || quote.Ahead+quote.Missed != 1710 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAPickupIsKeptOnlyFromItsSecondOrder(t *testing.T) {
	var keeper Timekeeper
	for _, wantsPlace := range []bool{false, true} {
		got := timedBy(t, &keeper, "a pick_up;a depart;a deliver")[0].Kitchen
		if hasPlace := got != (experience.Place{}); hasPlace != wantsPlace {
			t.Errorf("the kitchen is %v", got)
		}
	}
}

func TestOnlyAPlainDeliveryIsTimed(t *testing.T) {
	for _, lines := range []string{"staff cancel", "a pick_up;a depart;a fail_attempt;a deliver"} {
		if timings := timed(t, lines); len(timings) > 0 {
			t.Errorf("%s: got %+v", lines, timings)
		}
	}
}

func TestAnOrderIsAtRiskBeforeItIsLate(t *testing.T) {
	// The ride takes 24 minutes, and the promise is for 45.
	s := storyWith(t, []string{"courier", "a", "meters=0"}, []string{"order"}, []string{"a", "accept"})
	for _, want := range []Risk{InTime, InTime, MayBeLate, WillBeLate} {
		_, dropoff := s.snapshot().Estimate(&s.order.Order)
		if got := s.snapshot().Risk(&s.order.Order, dropoff); got != want {
			t.Errorf("at %v: got %v, want %v", s.now.Sub(storyStart), got, want)
		}
		s.run([]string{"wait", "7m"})
	}
}

func TestARangeNeverBeginsBeforeTheGoodsAreReady(t *testing.T) {
	s := storyWith(t, []string{"order", "ready=3h"})
	ready := s.order.ReadyTime
	if got := s.snapshot().Range(&s.order.Order, ready.Add(5*time.Minute)); !got.Earliest.Equal(ready) {
		t.Errorf("it begins %v after them", got.Earliest.Sub(ready))
	}
}

func TestAnOrderForAnotherDayIsNoLessSureThanOneForToday(t *testing.T) {
	s := storyWith(t, []string{"order"})
	for name, putOff := range map[string]func(*order.Order, time.Time){
		"a ready time": func(o *order.Order, start time.Time) { o.ReadyTime = start },
		"a window":     func(o *order.Order, start time.Time) { o.WindowStartTime = start },
		"a run":        func(o *order.Order, start time.Time) { o.Run.Shift.Start = start },
	} {
		for _, wait := range []time.Duration{2 * time.Hour, 72 * time.Hour} {
			o, start := s.order.Order, s.now.Add(wait)
			putOff(&o, start)
			o.PromisedTime = start.Add(30 * time.Minute)
			if got := s.snapshot().Risk(&o, start.Add(10*time.Minute)); got != InTime {
				t.Errorf("%s in %v, with 20 minutes to spare: got risk %v", name, wait, got)
			}
		}
	}
}
