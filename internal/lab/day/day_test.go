package day

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

const (
	ordersCSV = "order_id,pick_up_lat,pick_up_lng,drop_off_lat,drop_off_lng," +
		`placement_time,ready_time,expected_drop_off_time
late,7.1,-73.1,7.2,-73.2,23:50:00,00:05:00,00:40:00
noon,7.3,-73.3,7.4,-73.4,12:00:30,12:00:00,12:30:00
`
	couriersCSV = `courier_id,vehicle,on_lat,on_lng,on_time,off_time
night,car,7.1,-73.1,22:00:00,02:00:00
blink,walking,7.1,-73.1,12:00:00,12:00:00
`
)

func readFiles(t *testing.T, files map[string]string) (Day, error) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "day")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read(folder)
}

func at(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

// dated puts a date before each time, the second for those after midnight.
func dated(today, tomorrow string) func(string) string {
	return func(text string) string {
		return regexp.MustCompile(`\d\d:\d\d:\d\d`).ReplaceAllStringFunc(text, func(clock string) string {
			if clock < "03" {
				return tomorrow + clock
			}
			return today + clock
		})
	}
}

func TestReadTakesADayHoweverItWasSaved(t *testing.T) {
	start := geo.Point{Lat: 7.1, Lng: -73.1}
	want := Day{
		Name: "day",
		Orders: []Order{{
			ID:       "noon",
			Pickup:   geo.Point{Lat: 7.3, Lng: -73.3},
			Dropoff:  geo.Point{Lat: 7.4, Lng: -73.4},
			Placed:   at("12h30s"),
			Ready:    at("12h"),
			Promised: at("12h30m"),
		}, {
			ID:       "late",
			Pickup:   start,
			Dropoff:  geo.Point{Lat: 7.2, Lng: -73.2},
			Placed:   at("23h50m"),
			Ready:    at("24h5m"),
			Promised: at("24h40m"),
		}},
		Shifts: []Shift{
			{"blink", courier.Walking, start, at("12h"), at("12h")},
			{"night", courier.Car, start, at("22h"), at("26h")},
		},
	}
	replacing := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, save := range map[string]func(string) string{
		"plain":          func(s string) string { return s },
		"Windows":        func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") + ",,,\r\n" },
		"decimal commas": func(s string) string { return "sep=;\n" + replacing(",", ";", ".", ",")(s) },
		"typed": replacing(",", " , ", "on_lat", "On Lat", "car", "Car",
			"22:00:00", "10:00 PM", "00:05:00", "12:05 am"),
		"a title": func(s string) string { return "Orders; \"final, of a day\n\nBy vehicle\n" + s },
		"other names": replacing("pick_up_lng", "Pickup Longitude", "drop_off_lng", "dropoff_lon",
			"on_lat", "latitude", "on_lng", "lon"),
		"ISO dates":       dated("2026-03-04T", "2026-03-05T"),
		"day first":       dated("04/03/2026 ", "05/03/2026 "),
		"month first":     dated("3/4/26 ", "3/5/26 "),
		"over New Year":   dated("31.12.2026 ", "01.01.2027 "),
		"in another zone": replacing("23:50:00", "2026-03-04 23:50-05:00", "00:05:00", "2026-03-05T05:05:00Z"),
		"GBK": func(s string) string {
			text := "外卖订单\n" + replacing("order_id", "订单号", "car", "汽车")(s)
			encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
			return encoded
		},
		"UTF-16 with tabs": func(s string) string {
			encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
			encoded, _ := encoder.String(strings.ReplaceAll(s, ",", "\t"))
			return encoded
		},
	} {
		got, err := readFiles(t, map[string]string{"orders.csv": save(ordersCSV), "couriers.csv": save(couriersCSV)})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	part := want.Between(at("12h"), at("13h"))
	onlyNoon := len(part.Orders) == 1 && part.Orders[0].ID == "noon"
	if !onlyNoon || len(part.Shifts) != 1 || part.Shifts[0].CourierID != "night" {
		t.Errorf("the noon hour is %+v", part)
	}
}

func TestReadNamesTheLineAndColumnAtFault(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"7.3", "NaN", "orders.csv, line 3: pick_up_lat"},
		{"7.3", "116.4", "line 3: pick_up_lat: lat 116.4"},
		{"23:50:00,00:05:00", "01/02/2026 23:50,20/02/2026 00:05",
			"line 2: ready_time: \"20/02/2026 00:05\" is more than a week"},
		{"23:50:00,00:05:00", "2026-02-01 23:50Z,2026-02-02 00:05",
			"line 2: ready_time: \"2026-02-02 00:05\" and the first date differ"},
		{"23:50:00", "2026-02-30 23:50", "no date that exists"},
		{"on_lng,", "lon,longitude,", "line 1: the columns \"lon\" and \"longitude\" could both be on_lng"},
		{"noon", "no\"on", "orders.csv, line 3, character 3"},
		{"7.3", "7,3", "line 3: it has 9 cells"},
		{"23:50:00", "noonish", "line 2: placement_time"},
		{",00:40:00", "", "line 2: expected_drop_off_time: is empty"},
		{"ready_time", "redy_time", "line 1: the header has no column ready_time"},
		{"7.3,-73.3", "0,0", "line 3: pick_up_lat: (0, 0)"},
		{"late,", "\"late\nlater\",", "line 2: order_id: runs on"},
		{"car", "horse", "couriers.csv, line 2: vehicle"},
	} {
		_, err := readFiles(t, map[string]string{
			"orders.csv":   strings.Replace(ordersCSV, c.from, c.to, 1),
			"couriers.csv": strings.Replace(couriersCSV, c.from, c.to, 1),
		})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %v, want %s", c.from, c.to, err, c.want)
		}
	}
}

func TestReadKeepsDistancesOnGrubhubsPlane(t *testing.T) {
	d, err := readFiles(t, map[string]string{
		"instance_parameters.txt": "meters_per_minute\tpickup service minutes\tdropoff service minutes\t" +
			"target click-to-door\tmaximum click-to-door\n300\t4\t2\t40\t90\n",
		"restaurants.txt": "restaurant\tx\ty\nr1\t9000\t5000\n",
		"orders.txt":      "order\tx\ty\tplacement_time\trestaurant\tready_time\no1\t12000\t9000\t10\tr1\t25\n",
		"couriers.txt":    "courier\tx\ty\ton_time\toff_time\nc1\t0\t0\t0\t90\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	o := d.Orders[0]
	metersOff := math.Abs(geo.Distance(o.Pickup, o.Dropoff) - 5000)
	if metersOff > 1 || o.Promised != at("50m") || d.Grubhub.SpeedKmh != 18 || d.Shifts[0].Off != at("90m") {
		t.Errorf("got %+v", d)
	}
}

func TestWhatMayBeAMistakeIsSaid(t *testing.T) {
	d, err := readFiles(t, map[string]string{
		"orders.csv": ordersCSV + "noon,7.3,-73.3,7.4,-73.4,13:00,1:10,14:00\n" +
			"early,7.3,-73.3,7.4,-73.4,00:01,23:59,00:30\n",
		"couriers.csv": couriersCSV + "typo,car,7.1,-73.1,15:00,14:00\n",
	})
	notes := strings.Join(d.Oddities(), "\n")
	for _, want := range []string{
		"1 shifts end as", "1 shifts last over", "1 orders have the ID",
		"1 orders are ready over", "3 orders have nobody",
	} {
		if err != nil || !strings.Contains(notes, want) {
			t.Errorf("%v, and no %q in:\n%s", err, want, notes)
		}
	}
}

func TestASmallerFleetIsPartOfALargerOne(t *testing.T) {
	d := Generate(Recipe{Center: geo.Point{Lat: 1, Lng: 1}, Length: time.Hour, Couriers: 100, OrdersPerHour: 10})
	small, large := d.WithFleet(0.15).Shifts, d.WithFleet(0.5).Shifts
	notInLarge := func(s Shift) bool { return !slices.Contains(large, s) }
	if len(small) != 15 || len(large) != 50 || slices.ContainsFunc(small, notInLarge) {
		t.Errorf("got %v and %v", small, large)
	}
}
