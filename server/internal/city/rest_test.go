package city

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

func TestACityRestsOnlyWhileItsOwnerHearsAllNodes(t *testing.T) {
	var cutOff atomic.Bool
	n := newTestNode(t, func(c *Config) { c.HearsAll = func() bool { return !cutOff.Load() } })
	a := n.Add("a")
	a.BeginTerm()
	rest := &a.hold().rest
	n.await("it rests", rest.Resting)

	cutOff.Store(true)
	n.await("it wakes", func() bool { return !rest.Resting() })
	cutOff.Store(false)
	n.await("it rests again", rest.Resting)

	ended := rest.Begin(time.Now())
	a.Resync()
	select {
	case <-ended:
	default:
		t.Error("it rests on, though it may have missed a change")
	}
}

// A position is stored nowhere at once, so nothing else tells the loop of it.
func TestTheFirstPositionWakesACityThatRepositionsCouriers(t *testing.T) {
	n := newTestNode(t, func(*Config) {})
	ctx, shard := t.Context(), n.Store.Shard("a")
	const reposition = `{"lookahead":{"reposition":true}}`
	must(shard.UpdateSettings(ctx, []byte(reposition), order.System, "", func(settings.Change) error { return nil }))
	must(0, shard.RunCommand(ctx, order.Command{CourierID: "c", ID: "online", Kind: order.GoOnline}, time.Time{}))
	a := n.Add("a")
	a.BeginTerm()
	rest := &a.hold().rest
	n.await("it rests", rest.Resting)

	must(n.Couriers(ctx, "a")).Put("c", courier.Fix{Point: geo.Point{Lat: 39.9, Lng: 116.4}, Time: time.Now()})
	n.await("it wakes", func() bool { return !rest.Resting() })
}
