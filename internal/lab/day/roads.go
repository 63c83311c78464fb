package day

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lab/stops"
	"github.com/courierd/courierd/internal/runs"
	"github.com/courierd/courierd/internal/table"
)

// A day on real streets is one of meals, by car, in the middle of an instance's city.
const (
	townMeters     = 5000
	townKitchens   = 40
	shortestMeters = 500
	longestMeters  = 5000
	firstHour      = 10
	townPromise    = 50 * time.Minute
	// The fleet has so many hours for each hour of the orders' own rides, and for their stops.
	hoursForRides, hoursForStops = 2.0, 1.3
	stopsOfOrder                 = 4 * time.Minute
)

// townOrders has the orders of each hour.
var townOrders = []float64{40, 110, 200, 170, 80, 60, 60, 110, 200, 220, 160, 90}

// Roads is the travel.Model of a street instance. Any point is taken to be at the nearest of its places.
type Roads struct {
	places  []geo.Point
	numbers map[geo.Point]runs.Place
	index   geo.Index[runs.Place]
	ride    func(from, to runs.Place, _ courier.Vehicle) time.Duration

	// town holds the places of the day, and kitchens some of them.
	town, kitchens []geo.Point
	// perMeter is the mean pace of the town's trips, along the straight line.
	perMeter float64
}

func readOnStreets(path string) (Day, error) {
	content, err := table.ReadText(path)
	if err != nil {
		return Day{}, err
	}
	roads, err := readRoads(content)
	if err != nil {
		return Day{}, fmt.Errorf("%s: %w", path, err)
	}
	return roads.Day(0), nil
}

func readRoads(content string) (*Roads, error) {
	problem, places, err := stops.ReadStreets(content)
	if err != nil {
		return nil, err
	}
	r := &Roads{places: places, numbers: make(map[geo.Point]runs.Place), ride: problem.Ride}
	for i, p := range places {
		r.numbers[p] = runs.Place(i)
		if err := r.index.Set(runs.Place(i), p); err != nil {
			return nil, err
		}
	}
	r.chooseTown()
	var seconds, meters float64
	for _, kitchen := range r.kitchens {
		for _, door := range r.doorsOf(kitchen) {
			seconds += r.Ride(kitchen, door, courier.Car).Seconds()
			meters += geo.Distance(kitchen, door)
		}
	}
	if seconds == 0 {
		return nil, errors.New("it has no rides of 0.5 to 5 km to make a day of")
	}
	r.perMeter = seconds / meters
	return r, nil
}

// chooseTown takes the circle that holds the most places.
func (r *Roads) chooseTown() {
	for _, center := range r.places {
		var around []geo.Point
		for place := range r.index.Nearest(center, townMeters) {
			around = append(around, r.places[place])
		}
		if len(around) > len(r.town) {
			r.town = around
		}
	}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(r.town)) {
		if len(r.kitchens) < townKitchens && len(r.doorsOf(r.town[i])) > 0 {
			r.kitchens = append(r.kitchens, r.town[i])
		}
	}
}

func (r *Roads) doorsOf(kitchen geo.Point) []geo.Point {
	return slices.DeleteFunc(slices.Clone(r.town), func(door geo.Point) bool {
		meters := geo.Distance(kitchen, door)
		return meters < shortestMeters || meters > longestMeters
	})
}

// Ride implements travel.Model.
func (r *Roads) Ride(from, to geo.Point, vehicle courier.Vehicle) time.Duration {
	return r.ride(r.nearest(from), r.nearest(to), vehicle)
}

// Typical implements travel.Model.
func (r *Roads) Typical(straightMeters float64, _ courier.Vehicle) time.Duration {
	return time.Duration(straightMeters * r.perMeter * float64(time.Second))
}

func (r *Roads) nearest(p geo.Point) runs.Place {
	if place, known := r.numbers[p]; known {
		return place
	}
	for place := range r.index.Nearest(p, math.MaxFloat32) {
		return place
	}
	return 0
}

// Day generates one. Every seed has the same kitchens, and other orders.
func (r *Roads) Day(seed uint64) Day {
	random := rand.New(rand.NewPCG(seed, 3))
	d := Day{Roads: r}
	for i, count := range townOrders {
		start := time.Duration(firstHour+i) * time.Hour
		for range int(count) {
			placed := start + time.Duration(random.Int64N(3600))*time.Second
			d.Orders = append(d.Orders, r.order(strconv.Itoa(len(d.Orders)+1), placed, random))
		}
	}
	slices.SortStableFunc(d.Orders, func(a, b Order) int { return cmp.Compare(a.Placed, b.Placed) })
	d.Shifts = r.shiftsFor(d.Orders, random)
	return d
}

func (r *Roads) order(id string, placed time.Duration, random *rand.Rand) Order {
	// Some kitchens are far busier than others, and each has its own time to cook.
	kitchen := int(float64(len(r.kitchens)) * random.Float64() * random.Float64())
	cooking := time.Duration(8+kitchen%10+random.IntN(6)) * time.Minute
	doors := r.doorsOf(r.kitchens[kitchen])
	return Order{
		ID:       id,
		Pickup:   r.kitchens[kitchen],
		Dropoff:  doors[random.IntN(len(doors))],
		Placed:   placed,
		Ready:    placed + cooking,
		Promised: placed + townPromise,
	}
}

// shiftsFor starts shifts whenever an hour's orders need more couriers than there are.
func (r *Roads) shiftsFor(orders []Order, random *rand.Rand) (shifts []Shift) {
	const length = 3*time.Hour + 30*time.Minute
	needed := make([]float64, len(townOrders))
	for _, o := range orders {
		ride := r.Ride(o.Pickup, o.Dropoff, courier.Car)
		needed[int(o.Placed.Hours())-firstHour] += hoursForRides*ride.Hours() + hoursForStops*stopsOfOrder.Hours()
	}
	for i, couriers := range needed {
		start := time.Duration(firstHour+i) * time.Hour
		working := 0.0
		for _, s := range shifts {
			if s.Off > start+time.Hour {
				working++
			}
		}
		for ; working < couriers; working++ {
			shifts = append(shifts, Shift{
				CourierID: strconv.Itoa(len(shifts) + 1),
				Vehicle:   courier.Car,
				Start:     r.town[random.IntN(len(r.town))],
				On:        start,
				Off:       start + length,
			})
		}
	}
	return shifts
}
