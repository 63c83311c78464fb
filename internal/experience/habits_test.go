package experience_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/settings"
)

var city = new(settings.Default())

func shop(n int) geo.Point { return geo.Point{Lat: 40 + float64(n)/100, Lng: 116} }

// visit is the truth about one pickup, in minutes from the announced ready time.
type visit struct{ ready, arrived, handover float64 }

const announced = 20

func (v visit) timing(at geo.Point) experience.Timing {
	pickedUp := max(v.ready, v.arrived+v.handover)
	return experience.Timing{
		Kitchen:   experience.KitchenAt(at),
		Ready:     announced * 60,
		Foretold:  true,
		PickedUp:  experience.Seconds((announced + pickedUp) * 60),
		AtCounter: experience.Seconds((pickedUp - v.arrived) * 60),
	}
}

// learn has each of some shops visited so many times.
func learn(shops, visits int, visitOf func(shop int) visit) experience.Habits {
	var memory experience.Memory
	for range visits {
		for n := range shops {
			memory.Add(visitOf(n).timing(shop(n)))
		}
	}
	return memory.Habits(city)
}

func handover(random *rand.Rand) float64 { return math.Exp(0.4 * random.NormFloat64()) }

func TestEachKitchensLatenessAndSpreadAreFound(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		biases := []float64{-4, -1, 0, 0, 2, 5, 9, 15}
		spread := 1 + 3*random.Float64()
		habits := learn(len(biases), 100, func(n int) visit {
			// Couriers come from six minutes before the goods to six after, so about half of them do not wait.
			arrived := biases[n] - 6 + 12*random.Float64()
			return visit{biases[n] + spread*random.NormFloat64(), arrived, handover(random)}
		})
		for n, bias := range biases {
			got := habits.Kitchen(shop(n), city)
			if math.Abs(got.Late.Minutes()-bias) > 0.5*spread || math.Abs(got.Spread.Minutes()/spread-1) > 0.35 {
				t.Errorf("seed %d: %v ± %.1f min is learned as %v ± %v", seed, bias, spread, got.Late, got.Spread)
			}
		}
	}
}

func TestCouriersOwnLatenessIsNotTheKitchens(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		// The plain mean of the pickups is about 13 minutes after the ready time.
		habits := learn(5, 60, func(int) visit { return visit{0, 2 + 20*random.Float64(), handover(random)} })
		for n := range 5 {
			if got := habits.Kitchen(shop(n), city); got.Late > time.Minute {
				t.Errorf("seed %d: a punctual kitchen is taken to be %v late", seed, got.Late)
			}
		}
	}
}

// Were either taken for the other, couriers would be sent ever later, or would stand about for good.
func TestASlowCounterIsToldFromALateKitchen(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		habits := learn(6, 60, func(n int) visit {
			if n%2 == 0 {
				return visit{random.NormFloat64(), 10*random.Float64() - 3, 6 * handover(random)}
			}
			return visit{9 + 2*random.NormFloat64(), 10*random.Float64() - 3, handover(random)}
		})
		slow, late := habits.Kitchen(shop(0), city), habits.Kitchen(shop(1), city)
		if slow.Handover < 4*time.Minute || slow.Late > 4*time.Minute || late.Late < 7*time.Minute ||
			(late.Preparation-29*time.Minute).Abs() > 2*time.Minute {
			t.Errorf("seed %d: the slow counter is %+v, and the late kitchen %+v", seed, slow, late)
		}
	}
}

func TestAFewLateTapsAreShruggedOff(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	habits := learn(10, 100, func(int) visit {
		v := visit{2 + random.NormFloat64(), -4 * random.Float64(), handover(random)}
		if random.IntN(30) == 0 {
			v.handover = 20 + 30*random.Float64()
		}
		return v
	})
	for n := range 10 {
		if got := habits.Kitchen(shop(n), city); math.Abs(got.Late.Minutes()-2) > 0.5 || got.Spread > 2*time.Minute {
			t.Errorf("late by 2 ± 1 min, and learned as %v ± %v", got.Late, got.Spread)
		}
	}
}

func TestAKitchenThatKeepsItsWordIsTakenAtIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	got := learn(3, 5, func(int) visit { return visit{0, float64(random.IntN(6) - 3), 1} }).Kitchen(shop(0), city)
	if got.Late.Abs() > 2*time.Second || got.Spread > 3*time.Second || got.Handover != time.Minute {
		t.Errorf("got %+v", got)
	}
	if got := (experience.Habits{}).Kitchen(shop(0), city); got != (experience.Kitchen{Handover: time.Minute}) {
		t.Errorf("with no visits: got %+v", got)
	}
}

func TestSayingReadyShowsTheTrueTime(t *testing.T) {
	var memory experience.Memory
	for range 40 {
		timing := visit{6, 15, 1}.timing(shop(0))
		timing.SaidReady = (announced + 6) * 60
		memory.Add(timing)
	}
	got := memory.Habits(city).Kitchen(shop(0), city)
	if math.Abs(got.Late.Minutes()-6) > 0.2 || math.Abs(got.Preparation.Minutes()-26) > 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestStaysAreLearnedByPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var memory experience.Memory
	for i := range 400 {
		// The first place is a mall, and its neighbours live in towers.
		slowness := []float64{4, 1, 1, 1}[i%4]
		timing := visit{0, 8 * random.Float64(), slowness * handover(random)}.timing(shop(i % 4))
		timing.District = experience.DistrictAt(shop(i % 4))
		timing.AtDoor = experience.Seconds(90 * slowness * handover(random))
		memory.Add(timing)
	}
	habits := memory.Habits(city)
	for n, slowness := range map[int]float64{0: 4, 1: 1} {
		atCounter, atDoor := habits.Kitchen(shop(n), city).Handover, habits.AtDoor(shop(n), city)
		if math.Abs(atCounter.Minutes()/slowness-1) > 0.25 || math.Abs(atDoor.Minutes()/1.5/slowness-1) > 0.25 {
			t.Errorf("place %d: %v at the counter, and %v at the door", n, atCounter, atDoor)
		}
	}
}

func TestNineInTenComeByTheEndOfTheirRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var memory experience.Memory
	var habits experience.Habits
	var sum experience.Errors
	now := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	for i := range 3000 {
		ahead := time.Duration(5+random.IntN(40)) * time.Minute
		// Errors are skewed, and a storm doubles them half way through.
		missed := time.Duration(float64(ahead) * float64(1+i/1500) * (0.2*random.ExpFloat64() - 0.1))
		around := habits.Range(experience.Quoted, now.Add(ahead), now, city)
		var timing experience.Timing
		timing.Estimates[experience.Quoted] = experience.Estimate{
			Ahead:  experience.SecondsOf(ahead),
			Missed: experience.SecondsOf(missed),
			InTime: !now.Add(ahead + missed).After(around.Latest),
		}
		sum.Add(timing.Estimates[experience.Quoted])
		memory.Add(timing)
		if i%20 == 0 {
			habits = memory.Habits(city)
		}
	}
	if share := float64(sum.InTime) / float64(sum.Count); share < 0.87 || share > 0.93 {
		t.Errorf("%.3f came in time", share)
	}
}

func TestWildTimingsGiveSoundHabits(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		wild := func() experience.Seconds {
			return []experience.Seconds{0, 0, 0.01, 1, 60, 600, 20_000}[random.IntN(7)]
		}
		own := settings.Default()
		own.PickupService.Duration *= time.Duration(random.IntN(2))
		var memory experience.Memory
		for range random.IntN(30) {
			memory.Add(experience.Timing{
				Kitchen: experience.KitchenAt(shop(random.IntN(3))), Foretold: random.IntN(4) > 0,
				Ready: wild(), PickedUp: wild(), SaidReady: wild(), AtCounter: wild(),
			})
		}
		for n := range 4 {
			got := memory.Habits(&own).Kitchen(shop(n), &own)
			lengths := []time.Duration{got.Late.Abs(), got.Spread, got.Preparation, got.Handover}
			if slices.Min(lengths) < 0 || slices.Max(lengths) > 6*time.Hour {
				t.Fatalf("seed %d: got %+v", seed, got)
			}
		}
	}
}

func TestOnlyTheLatestTimingsAreKept(t *testing.T) {
	var memory experience.Memory
	memory.Add(experience.Timing{OrderID: "first"}, experience.Timing{OrderID: "second"})
	memory.Add(make([]experience.Timing, experience.MostTimings-1)...)
	if kept := memory.Timings(); len(kept) != experience.MostTimings || kept[0].OrderID != "second" {
		t.Errorf("%d are kept, from %q", len(kept), kept[0].OrderID)
	}
}

func TestAStoredTimingStaysReadable(t *testing.T) {
	const stored = `{"id":"o","placed":"2026-06-01T12:00:00Z","kitchen":[1,2],"district":[3,4],"ready":5,` +
		`"saidReady":6,"pickedUp":7,"foretold":true,"atCounter":8,"atDoor":9.5,` +
		`"estimates":[{"ahead":1,"missed":-2,"width":3,"inTime":true},{},{},{}]}`
	var timing experience.Timing
	if err := json.Unmarshal([]byte(stored), &timing); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(timing); string(again) != stored {
		t.Errorf("it reads as %s", again)
	}
}

// GRUBHUB names a folder of Grubhub's days. Each order is estimated from those that were ready before it was placed.
func TestGrubhubsKitchensAreEstimatedBetterOneByOne(t *testing.T) {
	folders, _ := filepath.Glob(filepath.Join(os.Getenv("GRUBHUB"), "*t100s1p100"))
	if len(folders) == 0 {
		t.Skip("GRUBHUB names no folder of days")
	}
	for _, folder := range folders {
		d, err := day.Read(folder)
		if err != nil {
			t.Fatal(err)
		}
		soonerReady := func(a, b day.Order) int { return int(a.Ready - b.Ready) }
		byReady := slices.SortedFunc(slices.Values(d.Orders), soonerReady)
		var memory experience.Memory
		var own, cityWide float64
		for _, o := range d.Orders {
			for ; len(byReady) > 0 && byReady[0].Ready < o.Placed; byReady = byReady[1:] {
				took := experience.SecondsOf(byReady[0].Ready - byReady[0].Placed)
				place := experience.KitchenAt(byReady[0].Pickup)
				memory.Add(experience.Timing{Kitchen: place, SaidReady: took, PickedUp: took})
			}
			habits, took := memory.Habits(city), o.Ready-o.Placed
			own += (habits.Kitchen(o.Pickup, city).Preparation - took).Abs().Minutes() / float64(len(d.Orders))
			cityWide += (habits.Kitchen(shop(0), city).Preparation - took).Abs().Minutes() / float64(len(d.Orders))
		}
		t.Logf("%s: each kitchen's own errs by %.1f min, and the city's by %.1f", d.Name, own, cityWide)
		if own >= cityWide {
			t.Error("that is no better")
		}
	}
}

func BenchmarkLearningHabits(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	timings := make([]experience.Timing, experience.MostTimings)
	for i := range timings {
		timings[i] = visit{3 * random.NormFloat64(), 3 * random.NormFloat64(), 1}.timing(shop(random.IntN(2000)))
	}
	for b.Loop() {
		var memory experience.Memory
		memory.Add(timings...)
		memory.Habits(city)
	}
}
