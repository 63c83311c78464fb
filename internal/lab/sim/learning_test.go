package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/settings"
)

// riverTown writes and reads a street instance: a grid of slow streets, with a river that takes six minutes to cross.
func riverTown(t *testing.T) day.Day {
	const places = 201
	random := rand.New(rand.NewPCG(1, 1))
	var east, north [places]float64
	text := []string{"CAPACITY: 10", "NODES"}
	for i := range places {
		east[i], north[i] = 5000*random.Float64()-2500, 5000*random.Float64()-2500
		p := geo.Destination(geo.Destination(square, 90, east[i]), 0, north[i])
		pickup, delivery := 0, i+places/2
		if i > places/2 {
			pickup, delivery = i-places/2, 0
		}
		text = append(text, fmt.Sprintf("%d %f %f 0 0 480 0 %d %d", i, p.Lat, p.Lng, pickup, delivery))
	}
	text = append(text, "EDGES")
	for from := range places {
		for to := range places {
			minutes := (math.Abs(east[from]-east[to]) + math.Abs(north[from]-north[to])) / 450
			if east[from]*east[to] < 0 {
				minutes += 6
			}
			text = append(text, fmt.Sprint(math.Ceil(minutes)))
		}
	}
	path := filepath.Join(t.TempDir(), "river.txt")
	if err := os.WriteFile(path, []byte(strings.Join(text, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return must(day.Read(path))
}

func TestADayOnStreetsTeachesRidesKitchensAndRanges(t *testing.T) {
	town := riverTown(t)
	morning := func(seed uint64) day.Day { return town.Roads.Day(seed).Between(0, 15*time.Hour) }
	results := make(map[Knowledge]*Result)
	for _, knows := range []Knowledge{Straight, Learned} {
		var progress []float64
		results[knows] = must(Run(t.Context(), Config{
			OnProgress: func(done, total int) { progress = append(progress, float64(done)/float64(total)) },
			Day:        morning(0),
			DaysBefore: []day.Day{morning(1)},
			Settings:   settings.Default(),
			Kitchens:   day.Kitchens{Error: 2 * time.Minute, Bias: 4 * time.Minute},
			RideError:  0.15,
			Knows:      knows,
		}))
		if !slices.IsSorted(progress) || progress[len(progress)-1] != 1 {
			t.Error("progress does not rise to its end")
		}
	}
	straight, learned := results[Straight], results[Learned]
	if learned.ReadyToDoor > straight.ReadyToDoor-0.3 || learned.QuoteError > 0.7*straight.QuoteError {
		t.Errorf("learning gains too little:\n%v", Comparison{Runs: []*Result{straight, learned}})
	}
	for _, met := range []float64{learned.QuotesMet, learned.TrackingMet} {
		if met < 0.87 || met > 0.93 {
			t.Errorf("ranges do not hold:\n%v", Comparison{Runs: []*Result{learned}})
		}
	}
}

func TestSpareCouriersCatchEarlyKitchens(t *testing.T) {
	d := day.Generate(day.Recipe{Center: square, Length: 3 * time.Hour, Couriers: 60, OrdersPerHour: 50, Seed: 3})
	for i := range d.Orders {
		d.Orders[i].Ready += 20 * time.Minute
	}
	config := Config{Day: d, Settings: settings.Default(), Kitchens: day.Kitchens{Error: 5 * time.Minute}}
	planned := must(Run(t.Context(), config))
	config.Kitchens = day.Kitchens{}
	// Couriers who came at the announced time would lose two minutes on average.
	if punctual := must(Run(t.Context(), config)); planned.ReadyToDoor > punctual.ReadyToDoor+0.6 {
		t.Errorf("\n%v", Comparison{Runs: []*Result{planned, punctual}})
	}
}
