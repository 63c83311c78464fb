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
}

// Recent sums up the latest deliveries.
type Recent struct {
	Delivered, OnTime int
	MedianToAssign    time.Duration
}

// Boards holds every city's. The zero value needs only its Store.
type Boards struct {
	Store  *store.Store
	cities sync.Map
}

type source struct {
	mu         sync.Mutex
	agenda     *store.Agenda
	latest     *Board
	drafts     []*order.Draft
	recentTime time.Time
}

// Read returns a board that is less than Every old.
func (b *Boards) Read(ctx context.Context, city *fleet.City) *Board {
	id := city.Record().ID
	stored, _ := b.cities.LoadOrStore(id, &source{agenda: b.Store.Shard(id).Agenda(), latest: &Board{}})
	s, _ := stored.(*source)
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.Store.Now().Sub(s.latest.Time).Abs() >= Every*9/10 {
		// The others wait for this reading too, so one caller's leaving must not spoil it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		s.latest = s.read(ctx, b.Store, city)
	}
	return s.latest
}

func (s *source) read(ctx context.Context, db *store.Store, city *fleet.City) *Board {
	record := city.Record()
	b := &Board{Time: db.Now(), OrdersTime: s.latest.OrdersTime, Recent: s.latest.Recent}
	if drafts, err := s.agenda.Live(ctx); err == nil {
		s.drafts, b.OrdersTime = drafts, b.Time
	}
	if b.Time.Sub(s.recentTime).Abs() >= recentEvery {
		if finished, err := db.Shard(record.ID).LatestFinished(ctx, b.Time.Add(-recentWithin), recentOrders); err == nil {
			b.Recent, s.recentTime = sumUp(finished), b.Time
		}
	}
	snapshot := city.Snapshot(b.Time)
	for _, d := range s.drafts {
		_, dropoff := snapshot.Estimate(&d.Order)
		if b.Orders = append(b.Orders, Order{&d.Order, dropoff}); d.State == order.PendingAssign && !d.WaitTime.After(b.Time) {
			b.Waiting, b.OldestWait = b.Waiting+1, max(b.OldestWait, b.Time.Sub(d.WaitTime))
		}
	}
	limit := record.Settings.For(nil, b.Time.In(record.TimeZone)).LoadLimit
	for _, c := range city.AtWork() {
		shown := Courier{c, c.Limit(limit), c.Connected && c.Fix.Fresh(b.Time, record.Settings.FixFreshFor.Duration)}
		if b.Couriers = append(b.Couriers, shown); shown.Reachable && c.Availability == courier.Online && len(c.Route) == 0 {
			b.Free++
		}
	}
	return b
}

func sumUp(finished []order.Order) (r Recent) {
	var toAssign report.Durations
	for _, o := range finished {
		if o.State != order.Delivered {
			continue
		}
		if toAssign = append(toAssign, max(0, o.AssignTime.Sub(o.WaitTime))); !o.FinishTime.After(o.PromisedTime) {
			r.OnTime++
		}
	}
	r.Delivered, r.MedianToAssign = len(toAssign), time.Duration(toAssign.PercentileSeconds(50)*float64(time.Second))
	return r
}
