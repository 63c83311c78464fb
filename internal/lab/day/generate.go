package day

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// Recipe describes a day to generate: a compact district with short trips, so
// that deliveries show within seconds of a replay's start.
type Recipe struct {
	Center        geo.Point
	Length        time.Duration
	Couriers      int
	OrdersPerHour float64
	Seed          uint64
}

const (
	districtMeters = 2000
	kitchens       = 15
	minTripMeters  = 300
	maxTripMeters  = 1500
	// Couriers stay on past the last order, to finish.
	overtime = 3 * time.Hour
)

// Generate returns the recipe's day, the same one every time.
func Generate(recipe Recipe) Day {
	random := rand.New(rand.NewPCG(recipe.Seed, 0))
	inDistrict := func() geo.Point {
		return geo.Destination(recipe.Center, 360*random.Float64(), districtMeters*math.Sqrt(random.Float64()))
	}
	d := Day{Name: "generated"}
	for i := range recipe.Couriers {
		vehicle := courier.Motorcycle
		if i%4 == 3 {
			vehicle = courier.Bicycle
		}
		d.Shifts = append(d.Shifts, Shift{
			CourierID: strconv.Itoa(i + 1), Vehicle: vehicle, Start: inDistrict(), Off: recipe.Length + overtime,
		})
	}
	var pickups [kitchens]geo.Point
	for i := range pickups {
		pickups[i] = inDistrict()
	}
	for at := time.Duration(0); at < recipe.Length; {
		pickup := pickups[random.IntN(kitchens)]
		ready := at + time.Duration(random.Int64N(int64(3*time.Minute)))
		bearing := 360 * random.Float64()
		meters := minTripMeters + (maxTripMeters-minTripMeters)*random.Float64()
		d.Orders = append(d.Orders, Order{
			ID:       strconv.Itoa(len(d.Orders) + 1),
			Pickup:   pickup,
			Dropoff:  geo.Destination(pickup, bearing, meters),
			Placed:   at,
			Ready:    ready,
			Promised: ready + 30*time.Minute,
		})
		hoursToNext := random.ExpFloat64() / recipe.OrdersPerHour
		at += time.Duration(hoursToNext * float64(time.Hour))
	}
	return d
}
