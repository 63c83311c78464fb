package day

import (
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
)

// The instances lie on a plane, with no place on Earth. Any would do.
var planeOrigin = geo.Point{Lat: 41.8, Lng: -87.7}

func readGrubhub(folder string) (Day, error) {
	var d Day
	var promise time.Duration
	restaurants := make(map[string]geo.Point)
	for _, file := range []struct {
		name    string
		columns []string
		each    func(*row)
	}{
		{"instance_parameters.txt", []string{"meters_per_minute", "pickup service minutes", "dropoff service minutes", "target click-to-door"}, func(r *row) {
			d.SpeedKmh, promise = r.number("meters_per_minute")*60/1000, r.minutes("target click-to-door")
			d.PickupService, d.DropoffService = r.minutes("pickup service minutes"), r.minutes("dropoff service minutes")
		}},
		{"restaurants.txt", []string{"restaurant", "x", "y"}, func(r *row) { restaurants[r.text("restaurant")] = r.onPlane() }},
		{"orders.txt", []string{"order", "x", "y", "placement_time", "restaurant", "ready_time"}, func(r *row) {
			pickup, known := restaurants[r.text("restaurant")]
			if !known {
				r.fail("restaurant", "%.40q is not in restaurants.txt", r.text("restaurant"))
			}
			placed := r.minutes("placement_time")
			d.Orders = append(d.Orders, Order{
				ID: r.text("order"), Pickup: pickup, Dropoff: r.onPlane(),
				Placed: placed, Ready: r.minutes("ready_time"), Promised: placed + promise,
			})
		}},
		{"couriers.txt", []string{"courier", "x", "y", "on_time", "off_time"}, func(r *row) {
			d.Shifts = append(d.Shifts, Shift{
				CourierID: r.text("courier"), Vehicle: courier.Motorcycle, Start: r.onPlane(),
				On: r.minutes("on_time"), Off: r.minutes("off_time"),
			})
		}},
	} {
		if err := readTable(filepath.Join(folder, file.name), file.columns, file.each); err != nil {
			return Day{}, err
		}
	}
	if d.SpeedKmh <= 0 {
		return Day{}, fmt.Errorf("%s needs a row with meters_per_minute above 0", filepath.Join(folder, "instance_parameters.txt"))
	}
	return d, nil
}

func (r *row) onPlane() geo.Point {
	east, north := r.number("x"), r.number("y")
	return geo.Destination(planeOrigin, math.Atan2(east, north)*180/math.Pi, math.Hypot(east, north))
}
