// Package board gathers what a dispatcher watches: a city's couriers, its live orders and a few
// figures. All who watch a city share one reading a second. If the database fails, couriers still
// move, and the orders stay as they were and are marked so.
package board

import (
	"context"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/store"
)

// Every is how often a board changes.
const Every = time.Second

const (
	readTimeout = 2 * time.Second
	recentEvery = 5 * time.Second
	// The figures about delivered orders are of so many, from within this time.
	recentOrders = 500
	recentWithin = time.Hour
)

// Board is a city at one moment. It is shared, and must not be changed.
type Board struct {
	Time     time.Time
	Couriers []Courier
	Orders   []Order
	// OrdersTime is when they were last read.
	OrdersTime time.Time
	Waiting    int
	// OldestWait is 0 if none waits.
	OldestWait time.Duration
	Free       int
	Recent     Recent
}

// Courier is one who is not offline, or still has a job.
type Courier struct {
	dispatch.Courier
	LoadLimit int
	// Reachable is true if they are connected, and their position is fresh.
	Reachable bool
}

// Order is one that is unfinished or needs a person.
type Order struct {
	*order.Order
	// Dropoff is the estimate, or zero.
	Dropoff time.Time
	Risk    dispatch.Risk
}

// Recent sums up the latest deliveries.
type Recent struct {
	Delivered, OnTime int
	MedianToAssign    time.Duration
}

// Reader reads one city's board. It is safe for concurrent use.
type Reader struct {
	shard    *store.Shard
	couriers *fleet.City

	mu     sync.Mutex
	agenda *store.Agenda
	latest *Board
	drafts []*order.Draft
	// recentTime is when the figures about delivered orders were last read.
	recentTime time.Time
}

// NewReader returns a reader that has read nothing yet.
func NewReader(shard *store.Shard, couriers *fleet.City) *Reader {
	return &Reader{shard: shard, couriers: couriers, agenda: shard.Agenda(), latest: &Board{}}
}

// Read returns a board that is less than Every old.
func (r *Reader) Read(ctx context.Context) *Board {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shard.Now().Sub(r.latest.Time).Abs() >= Every*9/10 {
		// The others wait for this reading too, so one caller's leaving must not spoil it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		r.latest = r.read(ctx)
	}
	return r.latest
}

func (r *Reader) read(ctx context.Context) *Board {
	b := &Board{Time: r.shard.Now(), OrdersTime: r.latest.OrdersTime, Recent: r.latest.Recent}
	if drafts, err := r.agenda.Live(ctx); err == nil {
		r.drafts = drafts
		b.OrdersTime = b.Time
	}
	if b.Time.Sub(r.recentTime).Abs() >= recentEvery {
		if finished, err := r.shard.LatestFinished(ctx, b.Time.Add(-recentWithin), recentOrders); err == nil {
			b.Recent = sumUp(finished)
			r.recentTime = b.Time
		}
	}
	b.addOrders(r.drafts, r.couriers.Snapshot(b.Time))
	b.addCouriers(r.couriers)
	return b
}

func (b *Board) addOrders(drafts []*order.Draft, snapshot dispatch.Snapshot) {
	for _, d := range drafts {
		_, dropoff := snapshot.Estimate(&d.Order)
		b.Orders = append(b.Orders, Order{&d.Order, dropoff, snapshot.Risk(&d.Order, dropoff)})
		if d.State == order.PendingAssign && !d.WaitTime.After(b.Time) {
			b.Waiting++
			b.OldestWait = max(b.OldestWait, b.Time.Sub(d.WaitTime))
		}
	}
}

func (b *Board) addCouriers(couriers *fleet.City) {
	record := couriers.Record()
	cityLimit := record.Settings.For(nil, b.Time.In(record.TimeZone)).LoadLimit
	for _, c := range couriers.AtWork() {
		reachable := c.Reachable() && c.Fix.Fresh(b.Time, record.Settings.FixFreshFor.Duration)
		b.Couriers = append(b.Couriers, Courier{Courier: c, LoadLimit: c.Limit(cityLimit), Reachable: reachable})
		if reachable && c.Availability == courier.Online && len(c.Route) == 0 {
			b.Free++
		}
	}
}

func sumUp(finished []order.Order) (recent Recent) {
	var toAssign report.Durations
	for _, o := range finished {
		if o.State != order.Delivered {
			continue
		}
		recent.Delivered++
		if !o.Run.Wanted {
			toAssign = append(toAssign, max(0, o.AssignTime.Sub(o.WaitTime)))
		}
		if o.OnTime() {
			recent.OnTime++
		}
	}
	recent.MedianToAssign = time.Duration(toAssign.PercentileSeconds(50) * float64(time.Second))
	return recent
}
