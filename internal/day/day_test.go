package day

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

const (
	ordersCSV = `order_id,pick_up_lat,pick_up_lng,drop_off_lat,drop_off_lng,placement_time,ready_time,expected_drop_off_time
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

func TestReadTakesADayHoweverItWasSaved(t *testing.T) {
	start := geo.Point{Lat: 7.1, Lng: -73.1}
	want := Day{
		Name: "day", PickupService: rappiService, DropoffService: rappiService,
		Orders: []Order{
			{"noon", geo.Point{Lat: 7.3, Lng: -73.3}, geo.Point{Lat: 7.4, Lng: -73.4}, at("12h30s"), at("12h"), at("12h30m")},
			{"late", start, geo.Point{Lat: 7.2, Lng: -73.2}, at("23h50m"), at("24h5m"), at("24h40m")},
		},
		Shifts: []Shift{{"blink", courier.Walking, start, at("12h"), at("12h")}, {"night", courier.Car, start, at("22h"), at("26h")}},
	}
	for name, save := range map[string]func(string) string{
		"plain":          func(s string) string { return s },
		"Windows":        func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") + ",,,\r\n" },
		"decimal commas": func(s string) string { return "sep=;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(s) },
		"typed":          strings.NewReplacer(",", " , ", "on_lat", "On Lat", "car", "Car", "22:00:00", "10:00 PM", "00:05:00", "12:05 am").Replace,
		"UTF-16 with tabs": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, ",", "\t"))
			return encoded
		},
	} {
		got, err := readFiles(t, map[string]string{"orders.csv": save(ordersCSV), "couriers.csv": save(couriersCSV)})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	part := want.Between(at("12h"), at("13h"))
	if len(part.Orders) != 1 || part.Orders[0].ID != "noon" || len(part.Shifts) != 1 || part.Shifts[0].CourierID != "night" {
		t.Errorf("the noon hour is %+v", part)
	}
}

func TestReadNamesTheLineAndColumnAtFault(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"7.3", "NaN", "orders.csv, line 3: pick_up_lat"},
		{"7.3", "116.4", "line 3: pick_up_lat and pick_up_lng: lat 116.4"},
		{"7.3", "7,3", "line 3: it has 9 cells"},
		{"23:50:00", "noonish", "line 2: placement_time"},
		{",00:40:00", "", "line 2: expected_drop_off_time: is empty"},
		{"ready_time", "redy_time", "line 1: the header has no column ready_time"},
		{"car", "horse", "couriers.csv, line 2: vehicle"},
	} {
		_, err := readFiles(t, map[string]string{
			"orders.csv": strings.Replace(ordersCSV, c.from, c.to, 1), "couriers.csv": strings.Replace(couriersCSV, c.from, c.to, 1),
		})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %v, want %s", c.from, c.to, err, c.want)
		}
	}
}

func TestReadKeepsDistancesOnGrubhubsPlane(t *testing.T) {
	d, err := readFiles(t, map[string]string{
		"instance_parameters.txt": "meters_per_minute\tpickup service minutes\tdropoff service minutes\ttarget click-to-door\n300\t4\t2\t40\n",
		"restaurants.txt":         "restaurant\tx\ty\nr1\t9000\t5000\n",
		"orders.txt":              "order\tx\ty\tplacement_time\trestaurant\tready_time\no1\t12000\t9000\t10\tr1\t25\n",
		"couriers.txt":            "courier\tx\ty\ton_time\toff_time\nc1\t0\t0\t0\t90\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	o := d.Orders[0]
	if math.Abs(geo.Distance(o.Pickup, o.Dropoff)-5000) > 1 || o.Promised != at("50m") || d.SpeedKmh != 18 || d.Shifts[0].Off != at("90m") {
		t.Errorf("got %+v", d)
	}
}

func TestASmallerFleetIsPartOfALargerOne(t *testing.T) {
	d := Generate(Recipe{Center: geo.Point{Lat: 1, Lng: 1}, Length: time.Hour, Couriers: 100, OrdersPerHour: 10})
	small, large := d.WithFleet(0.15).Shifts, d.WithFleet(0.5).Shifts
	if len(small) != 15 || len(large) != 50 || slices.ContainsFunc(small, func(s Shift) bool { return !slices.Contains(large, s) }) {
		t.Errorf("got %v and %v", small, large)
	}
}
