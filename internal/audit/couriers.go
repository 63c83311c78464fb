package audit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
)

const (
	// Orders come by ID, which is by the clock of the node that placed each. No change to a load can be much older
	// than its order, so those from this long before the order in hand have all been seen.
	clocksDifferBy = 24 * time.Hour
	// Those are replayed, and forgotten, after each so many orders.
	replayEvery = 1000
)

// workload is what the orders' events say of one courier.
type workload struct {
	// load is as of the courier's version through. changes have yet to be replayed.
	load    int
	through int64
	changes []loadChange
	held    []string
}

type loadChange struct {
	courierVersion int64
	by, limit      int
	orderID        string
	time           time.Time
}

func (c *Checker) workloadOf(courierID string) *workload {
	if c.couriers[courierID] == nil {
		c.couriers[courierID] = &workload{}
	}
	return c.couriers[courierID]
}

func (w *workload) add(event order.Event, by int) {
	w.changes = append(w.changes, loadChange{event.CourierVersion, by, event.LoadLimit, event.OrderID, event.Time})
}

// replayOldLoads keeps memory to about a day's changes. latest is the order that has just been checked.
func (c *Checker) replayOldLoads(latest *order.Order) {
	if c.report.Orders%replayEvery != 0 {
		return
	}
	complete := latest.CreateTime.Add(-clocksDifferBy)
	for _, id := range slices.Sorted(maps.Keys(c.couriers)) {
		c.replayLoad(id, func(change loadChange) bool { return change.time.Before(complete) })
	}
}

// replayLoad goes through a courier's changes by version, as long as they are due. An order that has not been
// seen can only make the load too low, so no violation is ever made up.
func (c *Checker) replayLoad(courierID string, isDue func(loadChange) bool) {
	work := c.workloadOf(courierID)
	// One change may both free and take jobs, and it frees them first.
	byVersion := func(a, b loadChange) int {
		return cmp.Or(cmp.Compare(a.courierVersion, b.courierVersion), cmp.Compare(a.by, b.by))
	}
	slices.SortStableFunc(work.changes, byVersion)
	done := 0
	for ; done < len(work.changes) && isDue(work.changes[done]); done++ {
		change := work.changes[done]
		work.load += change.by
		// The load is no longer known for the time of a change that comes late.
		if change.by > 0 && work.load > change.limit && change.courierVersion >= work.through {
			c.flag(OverLoadLimit, "courier "+courierID, "order %s made %d jobs, with a limit of %d",
				change.orderID, work.load, change.limit)
		}
		work.through = max(work.through, change.courierVersion)
	}
	if done > 0 {
		work.changes = slices.Clone(work.changes[done:])
	}
}

// Courier checks a courier's load through all their history, and their route now.
func (c *Checker) Courier(stored courier.Courier) {
	subject := "courier " + stored.ID
	c.replayLoad(stored.ID, func(loadChange) bool { return true })
	held := c.workloadOf(stored.ID).held
	delete(c.couriers, stored.ID)
	routed := stored.Route.OrderIDs()
	if c.Partial {
		routed = slices.DeleteFunc(routed, func(id string) bool { return !slices.Contains(held, id) })
	} else {
		c.checkCash(subject, stored)
	}
	slices.Sort(routed)
	slices.Sort(held)
	if !slices.Equal(routed, held) {
		c.flag(JobMismatch, subject, "their route has orders %v, but they hold %v", stored.Route.OrderIDs(), held)
	}
}

// Finish reports the couriers and sources that rows name but that never came.
func (c *Checker) Finish() {
	c.finishClosing()
	for _, id := range slices.Sorted(maps.Keys(c.couriers)) {
		c.flag(JobMismatch, "courier "+id, "they were given orders, but are not stored")
	}
}
