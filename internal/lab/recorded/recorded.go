// Package recorded turns what a city really did on a date into a day for the simulator.
package recorded

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/store"
)

// The orders of a day's last minutes are delivered by the shifts of the next.
const overtime = 3 * time.Hour

// LeftOut counts what a simulation of a day has no use for.
type LeftOut struct {
	// Orders were never dispatched, were called off by their sender, or were for a later day.
	Orders int `json:"orders_left_out"`
	// Shifts are of couriers who never sent a position.
	Shifts int `json:"shifts_left_out"`
}

// Day reads a date's orders and shifts.
func Day(ctx context.Context, rows store.Reports, date report.Day) (d day.Day, leftOut LeftOut, err error) {
	end := date.End.Add(overtime)
	err = rows.Orders(ctx, date, func(some []order.Order) error {
		for _, o := range some {
			if wasWork(&o, end) {
				d.Orders = append(d.Orders, orderOf(&o, date.Start, end))
			} else {
				leftOut.Orders++
			}
		}
		return nil
	})
	if err != nil {
		return d, leftOut, err
	}
	worked, err := rows.Shifts(ctx, date.Start, end)
	for _, stored := range worked {
		shift := shiftOf(stored, date.Start, end)
		switch {
		case shift.Start == geo.Point{}:
			leftOut.Shifts++
		case shift.Off > shift.On:
			d.Shifts = append(d.Shifts, shift)
		}
	}
	return d, leftOut, err
}

// wasWork reports whether couriers had to deliver an order before the day's end.
func wasWork(o *order.Order, end time.Time) bool {
	by := o.Bill.Cancellation.By
	calledOff := by == order.CustomerCancels || by == order.MerchantCancels
	return o.Attempt > 0 && !calledOff && !o.ReadyTime.After(end)
}

func orderOf(o *order.Order, start, end time.Time) day.Order {
	placed := o.CreateTime.Sub(start)
	latestPromise := 2 * end.Sub(start)
	return day.Order{
		ID:       o.Number,
		Pickup:   o.Pickup.Point,
		Dropoff:  o.Dropoff.Point,
		Grams:    o.WeightGrams,
		Vehicle:  o.Vehicle,
		Placed:   placed,
		Ready:    max(o.ReadyTime.Sub(start), placed),
		Promised: min(max(o.PromisedTime.Sub(start), placed), latestPromise),
	}
}

func shiftOf(stored store.Shift, start, end time.Time) day.Shift {
	// One who never went offline has worked until their last position.
	off := cmp.Or(stored.EndTime, stored.LastFix.Time, end)
	return day.Shift{
		CourierID: stored.CourierID,
		Vehicle:   stored.Vehicle,
		Start:     cmp.Or(stored.Start, stored.LastFix.Point),
		On:        max(0, stored.StartTime.Sub(start)),
		Off:       min(off.Sub(start), end.Sub(start)),
	}
}
