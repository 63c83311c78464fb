// Package sandbox plays the couriers of a sandbox city. Robots send the commands that
// people do, so orders get the same events, prices and books. They remember nothing: each
// step follows from the stored order, so another node can take over at any point.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	lookEvery = 250 * time.Millisecond
	stepTakes = 2 * time.Second
	prefix    = "robot-"
	maxRobots = 100
	pageSize  = 500
)

var foreman = order.Actor{Role: "sandbox", ID: "courierd"}

// Robots work in the sandbox cities that this node owns. They stay offline, so that
// the planner leaves them alone, and are assigned orders wherever those are.
type Robots struct {
	Store *store.Store
	Blobs blob.Store
	Log   *slog.Logger
}

// Run works until ctx ends. In a real city it returns at once.
func (r *Robots) Run(ctx context.Context, couriers *fleet.City, rest *wake.Rest) {
	city := couriers.Record()
	if !city.Sandbox {
		return
	}
	pacer := wake.Pacer{Rest: rest}
	for pacer.After(ctx, lookEvery) {
		if err := r.work(ctx, city.ID, couriers); err != nil {
			r.Log.Debug("a robot's step failed", "city", city.ID, "error", err)
		}
	}
}

func (r *Robots) work(ctx context.Context, cityID string, couriers *fleet.City) (failure error) {
	orders, err := r.liveOrders(ctx, cityID)
	if err != nil {
		return err
	}
	for _, o := range slices.Backward(orders) {
		switch {
		case o.State == order.PendingAssign && o.Outcome != order.OutcomeNoCourier:
			failure = cmp.Or(r.assign(ctx, couriers, o), failure)
		case strings.HasPrefix(o.CourierID, prefix):
			failure = cmp.Or(r.move(ctx, couriers, o), failure)
		}
	}
	return failure
}

// liveOrders returns those that wait for a courier or have one, newest first.
func (r *Robots) liveOrders(ctx context.Context, cityID string) (orders []order.Order, err error) {
	filter := store.OrderFilter{
		States: []order.State{order.PendingAssign, order.Assigned, order.PickedUp, order.InTransit, order.Returning},
	}
	page := store.Page{Size: pageSize}
	for {
		listed, err := r.Store.Shard(cityID).Orders(ctx, filter, page)
		orders = append(orders, listed...)
		if err != nil || len(listed) < pageSize {
			return orders, err
		}
		page.After = listed[len(listed)-1].ID
	}
}

// move puts an order's robot on its way, and takes the next step once it has arrived.
func (r *Robots) move(ctx context.Context, couriers *fleet.City, o order.Order) error {
	now := r.Store.Now()
	done := float64(now.Sub(o.UpdateTime)) / float64(stepTakes)
	couriers.Put(o.CourierID, courier.Fix{Point: position(o, min(done, 1)), Time: now})
	if done < 1 {
		return nil
	}
	return r.step(ctx, o)
}

// assign leaves the order waiting if every robot is busy.
func (r *Robots) assign(ctx context.Context, couriers *fleet.City, o order.Order) error {
	shard := r.Store.Shard(o.City)
	for n := 1; n <= maxRobots; n++ {
		id := fmt.Sprint(prefix, n)
		robot, known := couriers.Courier(id)
		if known && (robot.Suspended || len(robot.Route) > 0 || slices.Contains(o.PastCouriers, id)) {
			continue
		}
		if !known {
			_, err := shard.CreateCourier(ctx, courier.Courier{
				City:         o.City,
				ID:           id,
				Name:         fmt.Sprint("Robot ", n),
				Vehicle:      courier.Motorcycle,
				Rating:       courier.MaxRating,
				Availability: courier.Offline,
			}, order.System)
			if err != nil && refusal.ReasonOf(err) != refusal.AlreadyExists {
				return err
			}
		}
		act := order.Act{
			Kind:            order.ActAssign,
			OrderID:         o.ID,
			CourierID:       id,
			Reason:          "robots carry a sandbox's orders",
			ExpectedVersion: o.Version,
		}
		_, err := shard.Act(ctx, act, foreman)
		return err
	}
	return nil
}

func position(o order.Order, done float64) geo.Point {
	from, to := o.Pickup.Point, o.Dropoff.Point
	switch {
	case o.State == order.Assigned:
		return geo.Destination(from, 0, 300*(1-done))
	case o.State == order.PickedUp:
		return from
	case o.State == order.Returning:
		from, to = to, from
	case o.FailedAttempts > 0 || len(o.Proof.Files) > 0:
		return to
	}
	return geo.Destination(from, geo.Bearing(from, to), done*geo.Distance(from, to))
}

func (r *Robots) step(ctx context.Context, o order.Order) error {
	command := order.Command{CourierID: o.CourierID, ID: fmt.Sprint(o.ID, ".", o.Version), Target: o.ID}
	switch {
	case o.State == order.Assigned:
		command.Kind = order.PickUp
	case o.State == order.PickedUp:
		command.Kind = order.Depart
	case o.State == order.Returning:
		command.Kind = order.FinishReturn
	case o.Outcome == order.OutcomeFail:
		command.Kind, command.Reason = order.ReportLoss, "the sandbox was asked to lose it"
	case o.Outcome == order.OutcomeReturn:
		command.Kind, command.Reason = order.FailAttempt, "the sandbox was asked to find nobody there"
	default:
		command.Kind, command.Reason = order.Deliver, o.Proof.PIN
		// As with people, a file store that is down does not hold up the delivery.
		if err := r.prove(ctx, o); err != nil {
			r.Log.Debug("a robot's proof failed", "city", o.City, "error", err)
		}
	}
	return r.Store.Shard(o.City).RunCommand(ctx, command, time.Time{})
}

func (r *Robots) prove(ctx context.Context, o order.Order) error {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 320, 240))); err != nil {
		return err
	}
	needed := map[order.FileKind]bool{order.Photo: o.Proof.NeedsPhoto, order.Signature: o.Proof.NeedsSignature}
	for kind, wanted := range needed {
		if !wanted {
			continue
		}
		f, err := blob.Describe(o.City, kind, "a blank from the sandbox", picture.Bytes())
		if err == nil {
			err = r.Blobs.Put(ctx, f, picture.Bytes())
		}
		if err == nil {
			_, err = r.Store.Shard(o.City).AddProof(ctx, o.ID, f, order.Actor{Role: order.CourierRole, ID: o.CourierID})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
