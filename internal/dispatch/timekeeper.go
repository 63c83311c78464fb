package dispatch

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

const (
	// So many orders are timed at once, at most.
	mostCards = 20_000
	// An order is timed if it is ready within so many minutes of now, and for so many at most.
	readyWithinMinutes, longestTimedMinutes = 120, 360
	// A courier has come to a stop once they are this near, and has left it again beyond this.
	cameMeters, leftMeters = 75, 300
)

// Timekeeper follows orders from their release to their door, and notes what a city can learn from them.
// It leaves out those with a window or on a run. What it forgets is only not learned, so its zero value can
// start at any time. It is safe for concurrent use.
type Timekeeper struct {
	mu    sync.Mutex
	cards map[string]*card
	// orders counts those that merchants have sent from each place.
	orders map[experience.Place]int
	luck   rand.PCG
}

// card is what has been seen of one order.
type card struct {
	started time.Time
	// ready is the time by which its courier is sent. It stays when the sender says that the goods are there.
	ready    time.Time
	foretold bool
	// estimates has one of those given in each stage, and looks counts them.
	estimates [len(experience.Timing{}.Estimates)]estimate
	looks     [len(experience.Timing{}.Estimates)]uint64

	// The rest is about the order's present courier.
	courierID         string
	atCounter, atDoor time.Time
	// withLater is true if they were to collect an order with a later ready time at the same counter.
	withLater bool
}

type estimate struct {
	given, dropoff time.Time
	experience.Range
}

func isTimed(o *order.Order) bool { return o.WindowStartTime.IsZero() && !o.Run.Wanted }

// Greet starts timing those of a round's orders that are new, with what a quote would say of each.
func (k *Timekeeper) Greet(s Snapshot, orders []*order.Draft) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.cards == nil {
		k.cards = make(map[string]*card)
	}
	within := readyWithinMinutes * s.world().Settings.Lookahead.Minute()
	for _, d := range orders {
		isNew := k.cards[d.ID] == nil && d.State == order.PendingAssign && isTimed(&d.Order)
		if !isNew || d.WaitTime.Sub(s.Now).Abs() > within || len(k.cards) >= mostCards {
			continue
		}
		quoted := d.Order
		quoted.State, quoted.ID = "", ""
		c := &card{started: s.Now, ready: d.ReadyTime, foretold: d.ReadyIsForetold()}
		c.estimates[experience.Quoted] = s.estimateOf(&quoted)
		k.cards[d.ID] = c
		k.countPickup(&d.Order)
	}
}

func (k *Timekeeper) countPickup(o *order.Order) {
	if k.orders == nil || len(k.orders) >= mostCards {
		k.orders = make(map[experience.Place]int)
	}
	if o.MerchantID != "" {
		k.orders[experience.KitchenAt(o.Pickup.Point)]++
	}
}

// kitchenOf returns the zero Place for a pickup that may be somebody's home: one that is no merchant's,
// or that has had only one order.
func (k *Timekeeper) kitchenOf(o *order.Order) experience.Place {
	if place := experience.KitchenAt(o.Pickup.Point); o.MerchantID != "" && k.orders[place] > 1 {
		return place
	}
	return experience.Place{}
}

func (s Snapshot) estimateOf(o *order.Order) estimate {
	_, dropoff := s.Estimate(o)
	return estimate{given: s.Now, dropoff: dropoff, Range: s.Range(o, dropoff)}
}

// Timed returns the IDs of the orders that Watch wants, in order.
func (k *Timekeeper) Timed() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Sorted(maps.Keys(k.cards))
}

// Watch takes a look at the timed orders, and returns the timings of those that have been delivered.
// It should be called several times in each of the settings' minutes.
func (k *Timekeeper) Watch(s Snapshot, orders []*order.Draft) (timings []experience.Timing) {
	longest := longestTimedMinutes * s.world().Settings.Lookahead.Minute()
	for _, d := range orders {
		// A round may be waiting to greet its orders, so the lock is not held for long.
		if timing, delivered := k.watch(s, &d.Order, longest); delivered {
			timings = append(timings, timing)
		}
	}
	return timings
}

func (k *Timekeeper) watch(s Snapshot, o *order.Order, longest time.Duration) (_ experience.Timing, delivered bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.cards[o.ID]
	if c == nil {
		return experience.Timing{}, false
	}
	stage := stageOf(o)
	wentAstray := !isTimed(o) || o.FailedAttempts > 0 || o.Handover != nil || s.Now.Sub(c.started) > longest
	if wentAstray || o.State.Final() || o.State == order.Returning {
		delete(k.cards, o.ID)
		return c.timing(o, k.kitchenOf(o)), o.State == order.Delivered && !wentAstray
	}
	if o.State == order.PendingAssign && o.ReadyIsForetold() {
		c.ready, c.foretold = o.ReadyTime, true
	}
	c.follow(s, o)
	// Each look is equally likely to be the one that is kept, as a customer may look at any time.
	c.looks[stage]++
	if stage != experience.Quoted && k.luck.Uint64()%c.looks[stage] == 0 {
		c.estimates[stage] = s.estimateOf(o)
	}
	return experience.Timing{}, false
}

// follow notes when the order's courier comes to its stops.
func (c *card) follow(s Snapshot, o *order.Order) {
	if o.CourierID != c.courierID {
		c.courierID, c.atCounter, c.atDoor = o.CourierID, time.Time{}, time.Time{}
	}
	who, known := s.Fleet.Courier(o.CourierID)
	if !known {
		return
	}
	if at := who.Route.Index(o.ID, courier.Pickup); at >= 0 {
		c.atCounter = s.arrival(who, who.Route[at], c.atCounter)
		c.withLater = collectsLaterToo(who.Route, o)
	} else if at := who.Route.Index(o.ID, courier.Dropoff); at >= 0 {
		c.atDoor = s.arrival(who, who.Route[at], c.atDoor)
	}
}

// arrival returns since when a courier has been at one of their stops, or zero. before is its last answer.
func (s Snapshot) arrival(who Courier, stop courier.Stop, before time.Time) time.Time {
	meters := geo.Distance(who.Fix.Point, stop.Point)
	switch {
	case !who.Fix.Fresh(s.Now, s.world().Settings.FixFreshFor.Duration):
		return cmp.Or(stop.Arrived, before)
	case meters > leftMeters:
		// If they have gone on without a word, their tap will say nothing of how long they stayed.
		return time.Time{}
	case !stop.Arrived.IsZero():
		return stop.Arrived
	case before.IsZero() && meters < cameMeters && who.Route[0].Point == stop.Point:
		return lists.Latest(who.Fix.Time, who.StillSince)
	}
	return before
}

func collectsLaterToo(route courier.Route, o *order.Order) bool {
	own := route.Index(o.ID, courier.Dropoff)
	for i, other := range route {
		pickup := route.Index(other.OrderID, courier.Pickup)
		if other.Kind != courier.Dropoff || pickup < 0 || route[pickup].Point != o.Pickup.Point || own < 0 {
			continue
		}
		// Of two that are ready at one time, the one that is delivered last stands for both.
		if cmp.Or(other.Ready.Compare(route[own].Ready), cmp.Compare(i, own)) > 0 {
			return true
		}
	}
	return false
}

func (c *card) timing(o *order.Order, kitchen experience.Place) experience.Timing {
	pickup, dropoff := o.TruePickupTime(), o.TrueFinishTime()
	t := experience.Timing{
		OrderID:  o.ID,
		Placed:   o.CreateTime.Truncate(time.Second),
		Kitchen:  kitchen,
		District: experience.DistrictAt(o.Dropoff.Point),
		Ready:    experience.SecondsOf(max(0, c.ready.Sub(o.CreateTime))),
		PickedUp: experience.SecondsOf(max(0, pickup.Sub(o.CreateTime))),
		Foretold: c.foretold,
	}
	if o.Pickup.SaidReady {
		t.SaidReady = min(t.PickedUp, experience.SecondsOf(o.ReadyTime.Sub(o.CreateTime)))
	}
	stay := func(from, until time.Time) experience.Seconds {
		if from.IsZero() || c.courierID != o.CourierID {
			return 0
		}
		return experience.SecondsOf(max(0, until.Sub(from)))
	}
	t.AtDoor = stay(c.atDoor, dropoff)
	if !c.withLater {
		t.AtCounter = stay(c.atCounter, pickup)
	}
	for stage, e := range c.estimates {
		if !e.dropoff.IsZero() && e.given.Before(dropoff) {
			t.Estimates[stage] = experience.Estimate{
				Ahead:  experience.SecondsOf(e.dropoff.Sub(e.given)),
				Missed: experience.SecondsOf(dropoff.Sub(e.dropoff)),
				Width:  experience.SecondsOf(e.Latest.Sub(e.Earliest)),
				InTime: !dropoff.After(e.Latest),
			}
		}
	}
	return t
}
