package sim

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var square = geo.Point{Lat: 39.9, Lng: 116.4}

func busyLunch() day.Day {
	d := day.Generate(day.Recipe{Center: square, Length: 90 * time.Minute, Couriers: 14, OrdersPerHour: 70, Seed: 3})
	for i := range d.Orders {
		d.Orders[i].Ready += time.Duration(i%15) * time.Minute
	}
	return d
}

func TestLookaheadBeatsTheOthersAndRunsRepeat(t *testing.T) {
	var results []*Result
	planners := []settings.Planner{
		settings.PlanLookahead, settings.PlanLookahead, settings.PlanScore, settings.PlanNearest,
	}
	for _, planner := range planners {
		config := Config{Day: busyLunch(), Settings: settings.Default(), Decline: 0.1}
		config.Settings.Planner = planner
		results = append(results, must(Run(t.Context(), config)))
	}
	if first, again := must(json.Marshal(results[0])), must(json.Marshal(results[1])); !slices.Equal(first, again) {
		t.Errorf("one run gave %s, and the next %s", first, again)
	}
	for _, other := range results[2:] {
		best := results[0]
		if best.Unfinished > 0 || best.BundledShare == 0 || best.ReadyToDoor > 0.9*other.ReadyToDoor {
			t.Errorf("\n%v", Comparison{Runs: results})
		}
	}
}

func north(meters float64) geo.Point { return geo.Destination(square, 0, meters) }

// orderAt takes places in meters north of the square, and times in minutes.
func orderAt(pickup, dropoff float64, placed, ready int) day.Order {
	return day.Order{
		Pickup:   north(pickup),
		Dropoff:  north(dropoff),
		Placed:   time.Duration(placed) * time.Minute,
		Ready:    time.Duration(ready) * time.Minute,
		Promised: 2 * time.Hour,
	}
}

// shiftAt is on a motorcycle, which takes 2.4 minutes a km.
func shiftAt(start float64, offMinutes int) day.Shift {
	return day.Shift{Vehicle: courier.Motorcycle, Start: north(start), Off: time.Duration(offMinutes) * time.Minute}
}

func TestSmallStories(t *testing.T) {
	for name, c := range map[string]struct {
		orders []day.Order
		shifts []day.Shift
		// want lists the offers, each as order>courier@time.
		want string
	}{
		"the offer waits until the courier must leave": {
			orders: []day.Order{orderAt(0, 1000, 0, 20)},
			shifts: []day.Shift{shiftAt(-2500, 99)},
			want:   "0>0@12m30s",
		},
		"an order that is ready goes out at once": {
			orders: []day.Order{orderAt(0, 1000, 0, 0)},
			shifts: []day.Shift{shiftAt(-2500, 99)},
			want:   "0>0@0s",
		},
		"the nearest courier is left for the order that has no other": {
			orders: []day.Order{orderAt(0, 500, 0, 0), orderAt(2000, 2500, 0, 0)},
			shifts: []day.Shift{shiftAt(900, 99), shiftAt(-1000, 99)},
			want:   "0>1@0s 1>0@0s",
		},
		"one who will soon be free there beats one who is idle far off": {
			orders: []day.Order{orderAt(0, 3000, 0, 0), orderAt(3000, 3500, 1, 14)},
			shifts: []day.Shift{shiftAt(0, 99), shiftAt(-1500, 99)},
			want:   "0>0@0s 1>0@12m30s",
		},
		"neighbours share a trip": {
			orders: []day.Order{orderAt(0, 3000, 0, 5), orderAt(0, 3100, 1, 6)},
			shifts: []day.Shift{shiftAt(-500, 99)},
			want:   "0>0@3m30s 1>0@3m30s",
		},
		"a stop is added on the way": {
			orders: []day.Order{orderAt(0, 4000, 0, 0), orderAt(1000, 3900, 1, 1)},
			shifts: []day.Shift{shiftAt(-1000, 99)},
			want:   "0>0@0s 1>0@1m0s",
		},
		"a shift ends before the food": {
			orders: []day.Order{orderAt(0, 1000, 0, 10)},
			shifts: []day.Shift{shiftAt(0, 9), shiftAt(-2000, 99)},
			want:   "0>1@3m30s",
		},
	} {
		var offers []string
		config := Config{Day: day.Day{Orders: c.orders, Shifts: c.shifts}, Settings: settings.Default()}
		config.OnEvent = func(e order.Event) {
			if e.Kind == order.Offered {
				courierID := e.Search.Candidates[0].CourierID
				offers = append(offers, fmt.Sprintf("%s>%s@%v", e.OrderID[7:], courierID[6:], e.Time.Sub(midnight)))
			}
		}
		result := must(Run(t.Context(), config))
		if got := strings.Join(offers, " "); got != c.want || result.Unfinished > 0 || result.ReadyToDoor > 20 {
			t.Errorf("%s: the offers were %s, want %s; %+v", name, got, c.want, result)
		}
	}
}

func TestAnOrderThatIsNotDeliveredIsNotOnTime(t *testing.T) {
	orders := []day.Order{
		{Pickup: square, Dropoff: north(500), Promised: time.Hour},
		{Pickup: square, Dropoff: north(500), Promised: time.Hour, Grams: 80_000},
		{Pickup: square, Dropoff: geo.Point{Lat: 39.9, Lng: -116.4}},
	}
	d := day.Day{Orders: orders, Shifts: []day.Shift{{Start: square, Off: time.Hour}}}
	result := must(Run(t.Context(), Config{Day: d, Settings: settings.Default()}))
	if result.Orders != 3 || result.Refused != 1 || result.Unfinished != 1 || result.OnTimeShare != 0.5 {
		t.Errorf("%+v", result)
	}
}

func TestRepositioningBringsCouriersBackToTheKitchens(t *testing.T) {
	d := day.Day{Shifts: []day.Shift{{Start: square, Off: 9 * time.Hour}}}
	for at := time.Duration(0); at < 3*time.Hour; at += 30 * time.Minute {
		o := day.Order{Pickup: square, Dropoff: north(3000), Placed: at, Ready: at, Promised: at + time.Hour}
		d.Orders = append(d.Orders, o)
	}
	config := Config{Day: d, Settings: settings.Default()}
	staying := must(Run(t.Context(), config))
	config.Settings.Lookahead.Reposition = true
	moving := must(Run(t.Context(), config))
	if staying.ReadyToDoor-moving.ReadyToDoor < 5.9 || moving.KmPerOrder > staying.KmPerOrder+0.1 {
		t.Errorf("\n%v", Comparison{Runs: []*Result{staying, moving}})
	}
}

// solve writes a Grubhub instance with one courier, and its solution beside it.
func solve(t *testing.T, planner settings.Planner, restaurants, orders string) (result *Result, folder string) {
	folder = t.TempDir()
	for name, text := range map[string]string{
		"instance_parameters": "meters_per_minute\tpickup service minutes\tdropoff service minutes\t" +
			"target click-to-door\tmaximum click-to-door\n" +
			"300\t4\t4\t40\t90\n",
		"restaurants": "restaurant\tx\ty\n" + restaurants,
		"couriers":    "courier\tx\ty\ton_time\toff_time\nc1\t1000\t99\t0\t50\n",
		"orders":      "order\tx\ty\tplacement_time\trestaurant\tready_time\n" + orders,
	} {
		if err := os.WriteFile(filepath.Join(folder, name+".txt"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config := Config{Day: must(day.Read(folder)), Settings: settings.Default()}
	config.Settings.Planner = planner
	result = must(Run(t.Context(), config))
	if err := result.WriteSolution(folder); err != nil {
		t.Fatal(err)
	}
	return result, folder
}

func TestUnderGrubhubsRulesNobodyIsTurnedForAQuickerJob(t *testing.T) {
	_, folder := solve(t, settings.PlanNearest, "slow\t1000\t1000\nquick\t1000\t400\n",
		"a\t1000\t1300\t0\tslow\t30\n"+"b\t1000\t700\t1\tquick\t2\n")
	const want = "c1 0 0 slow\nc1 32 slow a\nc1 37 a quick\nc1 44 quick b\n"
	got := string(must(os.ReadFile(filepath.Join(folder, "solution_info_couriers.txt"))))
	if !strings.HasSuffix(got, want) {
		t.Errorf("the moves are\n%s", got)
	}
}

func TestASolutionFollowsGrubhubsRules(t *testing.T) {
	result, folder := solve(t, settings.PlanLookahead, "r1\t1000\t1000\ntwin\t1000\t1000\n",
		"far\t1000\t4300\t1\tr1\t11\n"+
			"near\t1000\t4000\t0\tr1\t10\n"+
			"other\t1000\t4000\t0\ttwin\t30\n"+
			"late\t0\t0\t45\tr1\t60\n")
	for name, want := range map[string]string{
		"assignments": "5 11 c1 near far\n32 45 c1 other\n",
		"orders":      "near 0 10 11 25 c1\nother 0 30 45 59 c1\nfar 1 11 11 30 c1\n",
		"couriers":    "c1 5 0 r1\nc1 13 r1 near\nc1 27 near far\nc1 32 far twin\nc1 47 twin other\n",
	} {
		written := must(os.ReadFile(filepath.Join(folder, "solution_info_"+name+".txt")))
		if _, got, _ := strings.Cut(string(written), "\n"); got != want {
			t.Errorf("%s:\n%swant\n%s", name, got, want)
		}
	}
	if result.Unfinished != 1 || result.ClickToDoorAll != (25+59+29+90)/4.0 {
		t.Errorf("%+v", result)
	}
}

func TestTheFiguresInTheManualForThePapersInstances(t *testing.T) {
	instances, _ := filepath.Glob(filepath.Join(os.Getenv("MDRPLIB"), "0[or]50t*s[12]p*"))
	if os.Getenv("MDRPLIB") == "" || len(instances) != 16 {
		t.Skip("set MDRPLIB to a folder with the 16 half-size instances of day 0 from grubhub/mdrplib")
	}
	manual := string(must(os.ReadFile("../../../docs/run/planner.md")))
	for _, reposition := range []bool{false, true} {
		var sum float64
		for _, folder := range instances {
			config := Config{Day: must(day.Read(folder)), Settings: settings.Default()}
			config.Settings.Lookahead.Reposition = reposition
			sum += must(Run(t.Context(), config)).ClickToDoorAll
		}
		if figure := fmt.Sprintf("| **%.2f** |", math.Round(sum/16*100)/100); !strings.Contains(manual, figure) {
			t.Errorf("the manual does not have %s", figure)
		}
	}
}

func TestThePageKeepsNamesAsText(t *testing.T) {
	oneOrder := day.Day{Orders: busyLunch().Orders[:1]}
	result := must(Run(t.Context(), Config{Day: oneOrder, Settings: settings.Default()}))
	result.Name = `<script>alert("x")</script>`
	page := string(must(Comparison{Day: "</title><b>", Runs: []*Result{result}}.Page()))
	unescaped := strings.Contains(page, "<script") || strings.Contains(page, "<b>")
	if unescaped || strings.Contains(page, "NaN") || !strings.Contains(page, "&lt;script&gt;") {
		t.Error(page)
	}
}
