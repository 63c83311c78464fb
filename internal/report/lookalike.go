package report

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/order"
)

// LookAlikes finds orders that may be one order, placed twice under different keys.
// It remembers only those placed Within the latest.
type LookAlikes struct {
	Within time.Duration
	recent []*order.Order
	latest map[look]*order.Order
}

type look struct {
	merchantID, customerID string
	pickup, dropoff        geo.Point
}

func lookOf(o *order.Order) look {
	return look{o.MerchantID, o.CustomerID, o.Pickup.Point, o.Dropoff.Point}
}

// Add takes orders as they were placed, and returns the last one that looks like o, or nil.
func (l *LookAlikes) Add(o *order.Order) *order.Order {
	if l.latest == nil {
		l.latest = make(map[look]*order.Order)
	}
	for len(l.recent) > 0 && o.CreateTime.Sub(l.recent[0].CreateTime) > l.Within {
		if old := l.recent[0]; l.latest[lookOf(old)] == old {
			delete(l.latest, lookOf(old))
		}
		l.recent = l.recent[1:]
	}
	earlier := l.latest[lookOf(o)]
	l.latest[lookOf(o)], l.recent = o, append(l.recent, o)
	return earlier
}
