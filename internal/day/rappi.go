package day

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/courier"
)

const (
	fullDay = 24 * time.Hour
	// The format has no service times.
	rappiService = 2 * time.Minute
)

var vehicles = []courier.Vehicle{courier.Walking, courier.Bicycle, courier.Motorcycle, courier.Car}

func readRappi(folder string) (Day, error) {
	d := Day{PickupService: rappiService, DropoffService: rappiService}
	err := readTable(filepath.Join(folder, "orders.csv"), []string{
		"order_id", "pick_up_lat", "pick_up_lng", "drop_off_lat", "drop_off_lng",
		"placement_time", "ready_time", "expected_drop_off_time",
	}, func(r *row) {
		placed := r.timeOfDay("placement_time")
		d.Orders = append(d.Orders, Order{
			ID:     r.text("order_id"),
			Pickup: r.point("pick_up_lat", "pick_up_lng"), Dropoff: r.point("drop_off_lat", "drop_off_lng"),
			Placed: placed, Ready: near(placed, r.timeOfDay("ready_time")), Promised: near(placed, r.timeOfDay("expected_drop_off_time")),
		})
	})
	if err != nil {
		return Day{}, err
	}
	err = readTable(filepath.Join(folder, "couriers.csv"), []string{
		"courier_id", "vehicle", "on_lat", "on_lng", "on_time", "off_time",
	}, func(r *row) {
		shift := Shift{
			CourierID: r.text("courier_id"), Vehicle: courier.Vehicle(strings.ToUpper(r.text("vehicle"))),
			Start: r.point("on_lat", "on_lng"), On: r.timeOfDay("on_time"), Off: r.timeOfDay("off_time"),
		}
		if !slices.Contains(vehicles, shift.Vehicle) {
			r.fail("vehicle", "%.40q is not walking, bicycle, motorcycle or car", r.text("vehicle"))
		}
		if shift.Off < shift.On {
			shift.Off += fullDay
		}
		d.Shifts = append(d.Shifts, shift)
	})
	return d, err
}

// near moves a time to the next day if it has wrapped past midnight. One only a
// little before the placement is as it was exported.
func near(placed, at time.Duration) time.Duration {
	if at < placed-fullDay/2 {
		return at + fullDay
	}
	return at
}
