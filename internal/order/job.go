package order

import (
	"cmp"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

// Assign gives a waiting order to the courier whom a dispatcher chose.
func (d *Draft) Assign(c *courier.Courier, reason string, by Cause, city settings.Settings) error {
	if err := d.allow(Assigned); err != nil {
		return err
	}
	if c.Suspended {
		return refusal.New(refusal.CourierSuspended, "courier %s is suspended", c.ID)
	}
	if err := checkRoom(c, city); err != nil {
		return err
	}
	d.take(c, by, city, "assigned by hand: "+cmp.Or(reason, "no reason given"))
	return nil
}

// PickUp records that the courier has the goods.
func (d *Draft) PickUp(c *courier.Courier, by Cause, city settings.Settings) error {
	event, err := d.advance(PickedUp, c, by, "picked up")
	if err != nil {
		return err
	}
	d.PickupTime = event.Time
	c.Route = c.Route.WithoutPickup(d.ID)
	d.scheduleDropoff(city)
	return nil
}

// Depart records that the courier has left the pickup.
func (d *Draft) Depart(c *courier.Courier, by Cause, city settings.Settings) error {
	if _, err := d.advance(InTransit, c, by, "left the pickup"); err != nil {
		return err
	}
	d.scheduleDropoff(city)
	return nil
}

// Deliver records that the courier has handed the goods over.
func (d *Draft) Deliver(c *courier.Courier, by Cause) error {
	event, err := d.advance(Delivered, c, by, "handed over")
	if err != nil {
		return err
	}
	d.free(c, event)
	return nil
}

// NotFound is the refusal for an order that does not exist, and equally for one
// that the caller may not see.
func NotFound(id string) error {
	return refusal.New(refusal.NotFound, "order %.64q is not found", id)
}

func (d *Draft) advance(next State, c *courier.Courier, by Cause, reason string) (*Event, error) {
	if d.CourierID != c.ID {
		return nil, NotFound(d.ID)
	}
	if err := d.allow(next); err != nil {
		return nil, err
	}
	event := d.enter(next, by, reason)
	event.CourierID = c.ID
	return event, nil
}

func checkRoom(c *courier.Courier, city settings.Settings) error {
	if load := c.Route.Load(); load >= city.LoadLimit {
		return refusal.New(refusal.CourierFull, "courier %s holds %d jobs, and the limit is %d", c.ID, load, city.LoadLimit)
	}
	return nil
}

func (d *Draft) take(c *courier.Courier, by Cause, city settings.Settings, reason string) {
	event := d.enter(Assigned, by, reason)
	event.CourierID, event.CourierVersion, event.LoadLimit = c.ID, c.Version, city.LoadLimit
	d.CourierID, d.CourierName, d.CourierVehicle = c.ID, c.Name, c.Vehicle
	d.AssignTime = event.Time
	d.DueTime = later(d.AssignTime, d.ReadyTime).Add(city.OverdueAfter.Duration)
	c.Route = c.Route.WithJob(d.ID)
}

func (d *Draft) free(c *courier.Courier, event *Event) {
	event.CourierID, event.CourierVersion = c.ID, c.Version
	c.Route = c.Route.WithoutJob(d.ID)
}

func (d *Draft) scheduleDropoff(city settings.Settings) {
	ride := d.CourierVehicle.Speed(city.Vehicles).RideTime(float64(d.DistanceMeters))
	d.DueTime = d.PickupTime.Add(ride + city.OverdueAfter.Duration)
}
