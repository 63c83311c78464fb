package dispatch

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/travel"
)

// Forecast is when a waiting order is expected to be picked up and dropped off.
type Forecast struct{ Pickup, Dropoff time.Time }

// Forecasts returns, by ID, the estimates that rest on the outlook.
func (s Snapshot) Forecasts(orders []*order.Draft) map[string]Forecast {
	forecasts := make(map[string]Forecast)
	for _, d := range orders {
		prospect := s.Outlook.latest(d.ID)
		hasTrip := prospect != nil && prospect.Trip != nil
		if hasTrip || s.Outlook.offeredTo[d.ID] != "" {
			pickup, dropoff := s.Estimate(&d.Order)
			forecasts[d.ID] = Forecast{pickup, dropoff}
		}
	}
	return forecasts
}

// OutlookOf returns an outlook that gives another node's Forecasts as its estimates.
func OutlookOf(forecasts map[string]Forecast) Outlook { return Outlook{heard: forecasts} }

// Estimate says when an order will be picked up and dropped off: by its courier's route,
// else by the planner's outlook, else by a guess. A time is zero if it is past or will not come.
func (s Snapshot) Estimate(o *order.Order) (pickup, dropoff time.Time) {
	if o.State.Final() || o.State == order.Returning || o.Stage == order.StageHeld {
		return pickup, dropoff
	}
	if o.Run.IsPlanned() {
		return s.estimateOnRun(o)
	}
	if forecast, heard := s.Outlook.heard[o.ID]; heard && o.State == order.PendingAssign {
		return forecast.Pickup, forecast.Dropoff
	}
	return s.estimateByModel(o)
}

// estimateOnRun goes by the plan until the run starts, and then by where its courier is.
func (s Snapshot) estimateOnRun(o *order.Order) (pickup, dropoff time.Time) {
	c, _ := s.Fleet.Courier(o.CourierID)
	if s.Now.Before(o.Run.Shift.Start) && !o.OnBoard() || c.Fix.Time.IsZero() {
		if !o.OnBoard() {
			pickup = lists.Latest(o.Run.PickupTime, s.Now)
		}
		return pickup, lists.Latest(o.Run.DropoffTime, s.Now)
	}
	pickup, dropoff = s.estimateByModel(o)
	if dropoff.After(o.WindowStartTime) {
		dropoff = o.Run.Shift.Breaks.After(s.Now, dropoff.Sub(s.Now))
	}
	return pickup, dropoff
}

// byOwnRoad moves a planned drop-off by how much longer the order's own road takes than the city's model
// expects, for the part that is still to ride. That is needed only while the router gives no tables.
func (s Snapshot) byOwnRoad(o *order.Order, vehicle courier.Vehicle, pickup, dropoff time.Time) time.Time {
	if o.Road.Seconds == 0 || travel.IsRouted(s.Travel, vehicle) {
		return dropoff
	}
	shareLeft := 1.0
	if c, known := s.Fleet.Courier(o.CourierID); known && !o.PickupTime.IsZero() && !c.Fix.Time.IsZero() {
		shareLeft = min(1, geo.Distance(c.Fix.Point, o.Dropoff.Point)/max(1, o.StraightMeters()))
	}
	city := s.world().Travel
	delay := o.RideBy(city, vehicle) - city.Ride(o.Pickup.Point, o.Dropoff.Point, vehicle)
	return lists.Latest(dropoff.Add(time.Duration(shareLeft*float64(delay))), pickup, s.Now, o.WindowStartTime)
}

func (s Snapshot) estimateByModel(o *order.Order) (pickup, dropoff time.Time) {
	if prospect := s.Outlook.latest(o.ID); o.State == order.PendingAssign && prospect != nil && prospect.Trip != nil {
		return prospect.Pickup, s.byOwnRoad(o, prospect.Trip.Courier.Vehicle, prospect.Pickup, prospect.Dropoff)
	}
	courierID, route := o.CourierID, courier.Route(nil)
	if o.State == order.PendingAssign {
		courierID = s.Outlook.offeredTo[o.ID]
		route = s.Outlook.offered[courierID]
	}
	if c, known := s.Fleet.Courier(courierID); known && !c.Fix.Time.IsZero() {
		world := s.world()
		planned := plannedCourier(c, route, world)
		if last := planned.Stops.Index(o.ID, courier.Dropoff); last >= 0 {
			times := world.Timetable(&planned)
			if first := planned.Stops.Index(o.ID, courier.Pickup); first >= 0 {
				pickup = times[first]
			}
			return pickup, s.byOwnRoad(o, c.Vehicle, pickup, times[last])
		}
	}
	pickup, dropoff = s.guess(o)
	if !o.PickupTime.IsZero() {
		pickup = time.Time{}
	}
	return pickup, dropoff
}
