package store

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lab/day"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	positions "github.com/courierd/courierd/store/internal/ent/position"
	shifts "github.com/courierd/courierd/store/internal/ent/shift"
)

func (b *batch) saveShifts(ctx context.Context) error {
	for _, p := range b.proposals {
		for id, c := range p.couriers {
			if before, existed := p.unedited[id]; existed {
				if err := b.saveShift(ctx, &before, c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// saveShift records that a courier has come online, or has stopped being.
func (tx *transaction) saveShift(ctx context.Context, before, after *courier.Courier) error {
	if (before.Availability == courier.Online) == (after.Availability == courier.Online) {
		return nil
	}
	if after.Availability != courier.Online {
		return tx.db.Shift.Update().Where(shifts.City(after.City), shifts.CourierID(after.ID), shifts.EndedAtIsNil()).SetEndedAt(tx.now).Exec(ctx)
	}
	at := tx.store.locate(after.City, after.ID).Point
	return tx.db.Shift.Create().SetCity(after.City).SetCourierID(after.ID).SetVehicle(after.Vehicle).
		SetLat(at.Lat).SetLng(at.Lng).SetStartedAt(tx.now).Exec(ctx)
}

// LeftOut counts what a simulation of a day has no use for.
type LeftOut struct {
	// Orders were never dispatched, were called off by their sender, or were for a later day.
	Orders int `json:"orders_left_out"`
	// Shifts are of couriers who never sent a position.
	Shifts int `json:"shifts_left_out"`
}

// Day returns a day as the simulator takes it.
func (r Reports) Day(ctx context.Context, date report.Day) (d day.Day, leftOut LeftOut, err error) {
	end := date.End.Add(overtime).Sub(date.Start)
	err = r.scanOrders(ctx, date, orders.Columns, orders.City(r.city), func(batch []order.Order) error {
		for _, o := range batch {
			placed, ready, by := o.CreateTime.Sub(date.Start), o.ReadyTime.Sub(date.Start), o.Bill.Cancellation.By
			if o.Attempt == 0 || by == order.CustomerCancels || by == order.MerchantCancels || ready > end {
				leftOut.Orders++
				continue
			}
			d.Orders = append(d.Orders, day.Order{
				ID: o.Number, Pickup: o.Pickup.Point, Dropoff: o.Dropoff.Point, Grams: o.WeightGrams, Vehicle: o.Vehicle,
				Placed: placed, Ready: max(ready, placed), Promised: min(max(o.PromisedTime.Sub(date.Start), placed), 2*end),
			})
		}
		return nil
	})
	if err == nil {
		d.Shifts, leftOut.Shifts, err = r.shifts(ctx, date)
	}
	return d, leftOut, err
}

// The orders of a day's last minutes are delivered by the shifts of the next.
const overtime = 3 * time.Hour

func (r Reports) shifts(ctx context.Context, date report.Day) (found []day.Shift, unplaced int, err error) {
	end := date.End.Add(overtime)
	rows, err := r.db.Shift.Query().
		Where(shifts.City(r.city), shifts.StartedAtLT(end), shifts.Or(shifts.EndedAtIsNil(), shifts.EndedAtGT(date.Start))).
		Order(shifts.ByStartedAt(), shifts.ByID()).All(ctx)
	if err != nil {
		return nil, 0, err
	}
	saved, err := r.db.Position.Query().Where(positions.City(r.city)).All(ctx)
	last := make(map[string]courier.Fix, len(saved))
	for _, row := range saved {
		last[row.CourierID] = courier.Fix{Point: geo.Point{Lat: row.Lat, Lng: row.Lng}, Time: row.FixedAt}
	}
	for _, row := range rows {
		// One who never went offline has worked until their last position.
		on, off := max(0, row.StartedAt.Sub(date.Start)), min(cmp.Or(row.EndedAt, last[row.CourierID].Time, end).Sub(date.Start), end.Sub(date.Start))
		switch start := cmp.Or(geo.Point{Lat: row.Lat, Lng: row.Lng}, last[row.CourierID].Point); {
		case start == geo.Point{}:
			unplaced++
		case off > on:
			found = append(found, day.Shift{CourierID: row.CourierID, Vehicle: row.Vehicle, Start: start, On: on, Off: off})
		}
	}
	return found, unplaced, err
}
