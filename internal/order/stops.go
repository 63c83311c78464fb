package order

import (
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
)

// insertStops puts the order's stops where they cost least. On a run, they become a part of it.
func (d *Draft) insertStops(c *courier.Courier, s Scene, kinds ...courier.StopKind) {
	model := s.travel()
	pace := courier.Pace{
		From:     s.Fixes[c.ID].Point,
		Start:    s.By.Time,
		MaxGrams: c.Vehicle.Speed(s.Rules.Vehicles).MaxGrams,
		Ride:     func(from, to geo.Point) time.Duration { return model.Ride(from, to, c.Vehicle) },
		Stay: func(stop courier.Stop) time.Duration {
			if stop.Kind == courier.Pickup {
				return LoadingTime
			}
			return s.Rules.DropoffService.Duration
		},
	}
	if s.Shift != nil {
		pace.Breaks = s.Shift.Breaks
	}
	stops := lists.Map(kinds, d.Stop)
	if s.Shift != nil && d.AwaitsPlan() {
		stops[len(stops)-1].Promised = s.Shift.End
	}
	c.Route = c.Route.WithBest(pace, stops...)
	if s.Shift != nil {
		d.joinRun(c, pace, s)
	}
}

// addStops puts some of the order's stops after those that its courier has. But it goes ahead of one
// that they would wait for during half of its own ride, since that saves more time than it costs.
func (d *Draft) addStops(c *courier.Courier, s Scene, kinds ...courier.StopKind) {
	stops := lists.Map(kinds, d.Stop)
	start := s.By.Time
	if d.State == Assigned {
		start = later(start, d.ReadyTime)
	}
	ride := s.travel().Ride(d.Pickup.Point, d.Dropoff.Point, c.Vehicle)
	until := later(start.Add(ride/2), stops[len(stops)-1].Opens)
	c.Route = c.Route.WithBeforeWait(until, c.Vehicle.Speed(s.Rules.Vehicles).MaxGrams, stops...)
}

// replaceLastStop ends the job with another stop, which takes its turn as a new one would.
func (d *Draft) replaceLastStop(kind courier.StopKind, s Scene) {
	c := s.Couriers[d.CourierID]
	c.Route = c.Route.WithoutLastStop(d.ID)
	if d.Run.IsPlanned() {
		// It goes last, so that the run's other recipients keep their times.
		if len(c.Route) > 0 {
			d.Run.DropoffTime = later(d.Run.DropoffTime, c.Route[len(c.Route)-1].Planned)
		}
		c.Route = c.Route.With(d.Stop(kind))
		return
	}
	d.addStops(c, s, kind)
}

var stopsLeft = map[State][]courier.StopKind{
	Assigned:  {courier.Pickup, courier.Dropoff},
	PickedUp:  {courier.Dropoff},
	InTransit: {courier.Dropoff},
	Returning: {courier.Return},
}

// IsOn reports whether a route has all the stops that the order has left.
func (o *Order) IsOn(route courier.Route) bool {
	isMissing := func(kind courier.StopKind) bool { return route.Index(o.ID, kind) < 0 }
	return !slices.ContainsFunc(stopsLeft[o.State], isMissing)
}

// Stop returns one of the order's stops, for a route.
func (o *Order) Stop(kind courier.StopKind) courier.Stop {
	stop := courier.Stop{OrderID: o.ID, Kind: kind, Point: o.Pickup.Point, CashMinor: o.cashAt(kind)}
	stop.Planned = o.Run.timeAt(kind)
	if kind != courier.Pickup {
		// Nobody has been waiting since before the order was placed, and no run collects before it starts.
		stop.Ready = lists.Latest(o.ReadyTime, o.CreateTime, o.Run.Shift.Start)
		stop.Promised, stop.Grams = o.PromisedTime, o.WeightGrams
	}
	if kind == courier.Dropoff {
		stop.Point, stop.Opens = o.Dropoff.Point, o.WindowStartTime
		stop.Foretold = o.ReadyIsForetold()
	}
	return stop
}
