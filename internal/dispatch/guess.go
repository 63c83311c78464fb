package dispatch

import (
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

const (
	// Beyond this many couriers with none idle, the nearest idle one is hardly the one who will come.
	lookedForEstimate = 30
	// So many idle ones are compared.
	weighedForEstimate = 4
	// However wide the ladder, a busy courier will be free before one has come from further than this.
	farthestGuessMeters = 8000
)

// guess supposes that an idle courier nearby comes, or else one from the edge of the widest rung.
func (s Snapshot) guess(o *order.Order) (pickup, dropoff time.Time) {
	rules := s.Rules(o.Pickup.Point, s.Now)
	reach := float64(rules.Ladder.Top().RadiusMeters)
	// Only a planner that plans ahead would pass over a walker for a motorcycle further off.
	wanted := 1
	if rules.Planner.PlansAhead() {
		wanted = weighedForEstimate
	}
	var idle []approach
	looked := 0
	for c, meters := range s.Fleet.Within(o.Pickup.Point, reach) {
		if len(c.Route) == 0 && o.WhyIneligible(c.Courier, c.Fix, &rules, s.Now) == "" {
			idle = append(idle, approach{c.Vehicle, meters})
		}
		looked++
		if len(idle) == wanted || looked == lookedForEstimate {
			break
		}
	}
	if len(idle) == 0 {
		idle = append(idle, approach{o.Vehicle, min(reach, farthestGuessMeters)})
	}
	for _, comer := range idle {
		collected, delivered := s.guessWith(o, comer, &rules.Settings)
		if dropoff.IsZero() || delivered.Before(dropoff) {
			pickup, dropoff = collected, delivered
		}
	}
	return pickup, dropoff
}

// likelyReady allows for how late or early the order's kitchen usually is.
func (s Snapshot) likelyReady(o *order.Order, city *settings.Settings) time.Time {
	if !o.ReadyIsForetold() {
		return o.ReadyTime
	}
	return o.ReadyTime.Add(s.Habits.Kitchen(o.Pickup.Point, city).Late)
}

// approach is a courier who might come for an order.
type approach struct {
	vehicle courier.Vehicle
	meters  float64
}

func (s Snapshot) guessWith(o *order.Order, comer approach, city *settings.Settings) (pickup, dropoff time.Time) {
	model, kitchen := s.travel(city), s.Habits.Kitchen(o.Pickup.Point, city)
	ready := o.ReadyFrom(city.Vehicles, s.Now)
	if o.ReadyIsForetold() {
		ready = s.likelyReady(o, city)
	}
	pickup = lists.Latest(s.Now.Add(model.Typical(comer.meters, comer.vehicle)+kitchen.Handover), ready)
	stays := city.PickupService.Duration/2 + s.Habits.AtDoor(o.Dropoff.Point, city)
	ride := o.RideBy(model, comer.vehicle)
	return pickup, lists.Latest(pickup.Add(ride+stays), o.WindowStartTime)
}
