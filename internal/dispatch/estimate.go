package dispatch

import (
	"slices"
	"time"

	"github.com/courierd/courierd/internal/order"
)

// Estimate says when an order placed now would be picked up and dropped off: by the
// nearest idle courier, or with none by one from the edge of the widest rung.
func (s Snapshot) Estimate(o *order.Order) (pickup, dropoff time.Time) {
	rules := s.Rules(o.Pickup.Point, s.Now)
	reach := float64(rules.Ladder.Top().RadiusMeters)
	speed := o.Vehicle.Speed(rules.Vehicles)
	approach := speed.RideTime(reach)
	for c, meters := range s.Fleet.Within(o.Pickup.Point, reach) {
		if len(c.Route) == 0 && o.Unfit(c.Courier, c.Fix, &rules, s.Now) == "" {
			speed = c.Vehicle.Speed(rules.Vehicles)
			approach = speed.RideTime(meters)
			break
		}
	}
	pickup = slices.MaxFunc([]time.Time{s.Now.Add(approach), o.ReadyFrom(rules.Vehicles, s.Now)}, time.Time.Compare)
	return pickup, pickup.Add(speed.RideTime(float64(o.DistanceMeters)))
}
