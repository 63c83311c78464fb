package store

import (
	"errors"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/order"
)

func TestACommandSentManyTimesAtOnceActsOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c, id := f.onlineCourier(), f.place()
		accept := order.Command{CourierID: c, ID: "same", Kind: order.Accept, Target: f.offer(id, c)[0]}
		if got := race(10, func(int) error { return f.RunCommand(t.Context(), f.city.ID, accept) }); got["OK"] != 10 || f.load(c) != 1 {
			t.Errorf("got %v and a load of %d", got, f.load(c))
		}
		f.requireCleanAudit()
	})
}

func TestAPaymentSentManyTimesAtOncePaysOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		id := f.placeUnpaid()
		if got := race(10, func(int) error { return f.pay(id, "event", fare) }); got["OK"] != 10 {
			t.Errorf("one event: %v", got)
		}
		id = f.placeUnpaid()
		if got := race(10, func(int) error { return f.pay(id, f.unique(), fare) }); !maps.Equal(got, map[string]int{"OK": 1, "ILLEGAL_TRANSITION": 9}) {
			t.Errorf("ten events: %v", got)
		}
		f.requireCleanAudit()
	})
}

func TestAStaleDecisionIsRefused(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		id := f.place()
		stale := f.draft(id)
		expect(t, "cancel", f.cancel(id), "OK")
		stale.MakeOffers([]order.Offer{{CourierID: f.onlineCourier()}}, time.Minute, order.Cause{Actor: order.System, Time: f.Now()}, "late")
		if err := f.Commit(t.Context(), stale); !errors.Is(err, ErrConflict) {
			t.Errorf("got %v, want a conflict", err)
		}
		f.requireCleanAudit()
	})
}

func TestRandomConcurrentWorkKeepsTheGuarantees(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		couriers := []string{f.onlineCourier(), f.onlineCourier(), f.onlineCourier()}
		orders, offers := make([]string, 30), make([][]string, 30)
		for i := range orders {
			orders[i] = f.place()
			offers[i] = f.offer(orders[i], couriers...)
		}
		got := race(6, func(worker int) error {
			random := rand.New(rand.NewPCG(uint64(worker), 7))
			for step := range 120 {
				// The workers move through the orders together, to collide.
				o, who := min(step/4+random.IntN(2), len(orders)-1), random.IntN(len(couriers))
				var err error
				switch c := couriers[who]; random.IntN(16) {
				case 0:
					err = f.cancel(orders[o])
				case 1:
					_, err = f.AssignOrder(t.Context(), f.city, orders[o], c, "", admin)
				case 2:
					err = f.command(c, order.Decline, offers[o][who])
				case 3:
					if report := must(f.Audit(t.Context())); len(report.Violations) > 0 {
						t.Errorf("audit in mid-run: %+v", report)
					}
				case 4, 5, 6, 7, 8, 9:
					err = f.command(c, order.Accept, offers[o][who])
				default:
					if work := must(f.Work(t.Context(), f.city.ID, c)); len(work.Route) > 0 {
						next := work.Orders[work.Route[0].OrderID]
						err = f.command(c, map[order.State]order.CommandKind{
							order.Assigned: order.PickUp, order.PickedUp: order.Depart, order.InTransit: order.Deliver,
						}[next.State], next.ID)
					}
				}
				if result := outcome(err); result != strings.ToUpper(result) {
					return err
				}
			}
			return nil
		})
		delivered := must(f.Orders(t.Context(), f.city.ID, OrderFilter{States: []order.State{order.Delivered}}, Page{Size: 100}))
		if got["OK"] != 6 || len(delivered) == 0 {
			t.Errorf("workers: %v, with %d delivered", got, len(delivered))
		}
		f.requireCleanAudit()
	})
}
