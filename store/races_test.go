package store

import (
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/order"
)

func TestACommandSentManyTimesAtOnceActsOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c, id := f.onlineCourier(), f.place()
		accept := order.Command{CourierID: c, ID: "same", Kind: order.Accept, Target: f.offer(id, c)[0]}
		got := race(10, func(int) error { return f.RunCommand(t.Context(), accept, time.Time{}) })
		if got["OK"] != 10 || f.load(c) != 1 {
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
		got := race(10, func(int) error { return f.pay(id, f.unique(), fare) })
		if !maps.Equal(got, map[string]int{"OK": 10}) ||
			len(f.draft(id).Bill.Accepted) != 1 || len(f.draft(id).Standing().Mismatches) != 9 {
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
		if err := f.Commit(t.Context(), f.offering(stale, f.onlineCourier())); !errors.Is(err, ErrConflict) {
			t.Errorf("got %v, want a conflict", err)
		}
		f.requireCleanAudit()
	})
}

func TestTwoCouriersSwapJobsAtOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		pair, jobs := []string{f.onlineCourier(), f.onlineCourier()}, []string{f.place(), f.place()}
		for i := range pair {
			expect(t, "assign", f.assign(jobs[i], pair[i]), "OK")
		}
		for round := range 10 {
			got := race(2, func(i int) error {
				other := pair[(i+round+1)%2]
				return f.act(order.Act{Kind: order.ActReassign, OrderID: jobs[i], CourierID: other, Reason: "swap"})
			})
			if got["OK"] != 2 || f.load(pair[0]) != 1 {
				t.Fatalf("round %d: %v", round, got)
			}
		}
		f.requireCleanAudit()
	})
}

func TestActsOnACouriersJobRaceItsReassignmentCleanly(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		for round := range 30 {
			from, to, id := f.onlineCourier(), f.onlineCourier(), f.place()
			expect(t, "assign", f.assign(id, from), "OK")
			got := race(3, func(i int) (err error) {
				switch i {
				case 0:
					// Each round starts it a little later, so that it lands at another point of the reassignment.
					time.Sleep(time.Duration(round) * 100 * time.Microsecond)
					_, err = f.SuspendCourier(t.Context(), from, "", admin)
				case 1:
					err = f.act(order.Act{Kind: order.ActReassign, OrderID: id, CourierID: to, Reason: "nearer"})
				default:
					nextDoor := order.Stop{Point: f.draft(id).Dropoff.Point, Address: "next door"}
					err = f.act(order.Act{Kind: order.ActRedirect, OrderID: id, Dropoff: nextDoor})
				}
				return err
			})
			if got["OK"]+got["ILLEGAL_TRANSITION"] != 3 || f.load(from) != 0 {
				t.Fatalf("round %d: %v", round, got)
			}
		}
		f.requireCleanAudit()
	})
}
