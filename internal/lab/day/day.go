// Package day reads or generates a day of orders and courier shifts. A file that
// cannot be read whole is an error that names its line; no row is skipped.
package day

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lab/stops"
	"github.com/courierd/courierd/internal/settings"
)

// Day is a city's demand and fleet. Its times count from its first midnight.
type Day struct {
	Name string
	// Orders are sorted by placement, and Shifts by start.
	Orders []Order
	Shifts []Shift
	// Grubhub is nil unless the day is one of its instances.
	Grubhub *Grubhub
	// Roads is nil unless the day is generated on a street instance.
	Roads *Roads
}

// Order is one delivery.
type Order struct {
	ID                      string
	Pickup, Dropoff         geo.Point
	Placed, Ready, Promised time.Duration
	// The rest may be zero.
	Grams      int
	Vehicle    courier.Vehicle
	Restaurant string
	// Late is how long after Ready the goods are really there. Nobody is told.
	Late time.Duration
}

// Shift is one courier's stretch of work.
type Shift struct {
	CourierID string
	Vehicle   courier.Vehicle
	Start     geo.Point
	On, Off   time.Duration
}

// Read reads the day in a folder, in either of the formats in docs/run/days.md, or generates one on the
// street instance in a file.
func Read(folder string) (Day, error) {
	read := readRappi
	switch content, _ := os.ReadFile(folder); {
	case stops.IsInstance(content):
		read = readOnStreets
	case exists(filepath.Join(folder, ordersFile)):
	case exists(filepath.Join(folder, "orders.txt")):
		read = readGrubhub
	default:
		const want = "a folder with orders.csv and couriers.csv, or with orders.txt and its companions, " +
			"or a street instance"
		return Day{}, fmt.Errorf("%s is not a day: that is %s", folder, want)
	}
	d, err := read(folder)
	if err != nil {
		return Day{}, err
	}
	if absolute, err := filepath.Abs(folder); err == nil {
		d.Name = strings.TrimSuffix(filepath.Base(absolute), ".txt")
	}
	slices.SortStableFunc(d.Orders, func(a, b Order) int { return cmp.Compare(a.Placed, b.Placed) })
	slices.SortStableFunc(d.Shifts, func(a, b Shift) int { return cmp.Compare(a.On, b.On) })
	return d, nil
}

// Apply gives the settings the speeds and service times that the day lays down, if it does.
func (d Day) Apply(s *settings.Settings) {
	if rules := d.Grubhub; rules != nil {
		s.PickupService.Duration, s.DropoffService.Duration = rules.PickupService, rules.DropoffService
		vehicle := &s.Vehicles.Motorcycle
		vehicle.SpeedKmh, vehicle.LimitKmh = rules.SpeedKmh, max(vehicle.LimitKmh, 2*rules.SpeedKmh)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Between keeps the orders placed at or after from and before to, and the shifts
// that have some time left at from. Later shifts stay, to finish those orders.
func (d Day) Between(from, to time.Duration) Day {
	outside := func(o Order) bool { return o.Placed < from || o.Placed >= to }
	d.Orders = slices.DeleteFunc(slices.Clone(d.Orders), outside)
	d.Shifts = slices.DeleteFunc(slices.Clone(d.Shifts), func(s Shift) bool { return s.Off <= max(from, s.On) })
	return d
}

// WithFleet keeps a share of the shifts: the same ones on every run, and those of
// any smaller share among them. Above 1, shifts are there more than once.
func (d Day) WithFleet(share float64) Day {
	all, order := d.Shifts, rand.New(rand.NewPCG(1, 1)).Perm(len(d.Shifts))
	kept := make([]int, int(math.Round(share*float64(len(all)))))
	for i := range kept {
		kept[i] = order[i%len(all)]
	}
	slices.Sort(kept)
	d.Shifts = make([]Shift, len(kept))
	for i, index := range kept {
		d.Shifts[i] = all[index]
	}
	return d
}
