package report

import (
	"slices"
	"time"

	"github.com/courierd/courierd/internal/order"
)

// Dispatch says how some orders fared. report.proto describes each figure. Its JSON is stored for past hours, so
// a new figure needs a migration that has them summed again.
type Dispatch struct {
	Orders       int `json:"orders"`
	Released     int `json:"released"`
	Assigned     int `json:"assigned"`
	NeededPerson int `json:"neededPerson"`
	OnTime       int `json:"onTime"`
	// Ways counts the assigned orders by how their first courier came by them.
	Ways   map[order.Way]int   `json:"ways"`
	States map[order.State]int `json:"states"`
	// Timeouts counts by the state that the order was in.
	Timeouts map[order.State]int `json:"timeouts"`
	// These leave out the orders kept for runs, which wait on purpose and are then assigned in no time.
	ToAssign  Durations `json:"toAssign"`
	ToDeliver Durations `json:"toDeliver"`
}

// DispatchEvents are the kinds that Add needs.
var DispatchEvents = []order.EventKind{order.StateChanged, order.Released, order.Acknowledged, order.TakenOver}

// NewDispatch returns a report on no orders.
func NewDispatch() *Dispatch {
	return &Dispatch{
		Ways:     make(map[order.Way]int),
		States:   make(map[order.State]int),
		Timeouts: make(map[order.State]int),
	}
}

// Add counts an order, given its events in order.
func (r *Dispatch) Add(o *order.Order, events []order.Event) {
	r.Orders++
	r.States[o.State]++
	if o.State == order.Delivered {
		if !o.Run.Wanted {
			r.ToDeliver = append(r.ToDeliver, max(0, o.TrueFinishTime().Sub(o.CreateTime)))
		}
		if o.OnTime() {
			r.OnTime++
		}
	}
	if o.Alerted || slices.ContainsFunc(events, func(e order.Event) bool { return e.Way == order.ByHand }) {
		r.NeededPerson++
	}
	for i, event := range events {
		if i > 0 && event.Actor == order.System && event.Kind == order.StateChanged &&
			(event.State == order.Cancelled || events[i-1].State == order.Assigned) {
			r.Timeouts[events[i-1].State]++
		}
	}
	// A dispatcher can assign an order that the planner still holds.
	released := slices.IndexFunc(events, func(e order.Event) bool { return e.Rung > 0 || e.Way != "" })
	if released < 0 {
		return
	}
	r.Released++
	if taken, found := firstFirmTaking(events); found {
		r.Ways[taken.Way]++
		r.Assigned++
		if !o.Run.Wanted {
			r.ToAssign = append(r.ToAssign, taken.Time.Sub(events[released].Time))
		}
	}
}

// ChangesFinished reports whether an event finishes its order, or can change what a finished one adds.
func ChangesFinished(event order.Event) bool {
	return event.State.Final() && (event.Kind == order.StateChanged || event.Kind == order.Flagged)
}

// Merge counts the orders of another report.
func (r *Dispatch) Merge(other *Dispatch) {
	r.Orders += other.Orders
	r.Released += other.Released
	r.Assigned += other.Assigned
	r.NeededPerson += other.NeededPerson
	r.OnTime += other.OnTime
	addCounts(r.Ways, other.Ways)
	addCounts(r.States, other.States)
	addCounts(r.Timeouts, other.Timeouts)
	r.ToAssign = append(r.ToAssign, other.ToAssign...)
	r.ToDeliver = append(r.ToDeliver, other.ToDeliver...)
}

func addCounts[Key comparable](to, from map[Key]int) {
	for key, count := range from {
		to[key] += count
	}
}

// firstFirmTaking returns the event in which a courier first took the job. It passes over
// the assignments that their courier never acted on.
func firstFirmTaking(events []order.Event) (order.Event, bool) {
	for i, event := range events {
		if event.Way == "" {
			continue
		}
		actedOn := i+1 < len(events) && events[i+1].State.Held() && events[i+1].Way != order.ByHand
		if event.Way != order.ByAssignment || actedOn {
			return event, true
		}
	}
	return order.Event{}, false
}

// Durations is a sample. Each figure of an empty one is zero.
type Durations []time.Duration

// MeanSeconds returns the mean.
func (d Durations) MeanSeconds() float64 {
	var sum float64
	for _, one := range d {
		sum += one.Seconds()
	}
	return sum / float64(max(len(d), 1))
}

// PercentileSeconds returns the least value that the given share, from 1 to 100, does not exceed.
func (d Durations) PercentileSeconds(percent int) float64 {
	if len(d) == 0 {
		return 0
	}
	slices.Sort(d)
	return d[(len(d)*percent+99)/100-1].Seconds()
}
