package store

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/store/internal/dialect"
)

func TestAnOrderComesBackAsItWasStored(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		text := "北京 🛵 '\"\\%_\x00 "
		placed := must(f.placeAs(order.Request{Caller: "me", Key: text, Fingerprint: "f"}, order.Order{
			Reference:  text,
			Dropoff:    order.Stop{Point: geo.Point{Lat: 0.1 + 0.2, Lng: -1e-9}, Address: text, Note: text},
			GoodsValue: pricing.Money{Currency: "KWD", Minor: 999_999_999_999_999},
			ReadyTime:  time.Date(2050, 1, 1, 0, 0, 0, 123_456_000, time.UTC),
		}))
		if got := must(f.Order(t.Context(), placed.ID)); !reflect.DeepEqual(got, placed) {
			t.Errorf("got  %+v\nwant %+v", got, placed)
		}
		if found := must(f.Orders(t.Context(), OrderFilter{Reference: text}, Page{Size: 9})); len(found) != 1 {
			t.Errorf("by reference: %v", found)
		}
	})
}

func TestKeysDifferByCaseSpaceAndCaller(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		ids := make(map[string]bool)
		requests := []order.Request{
			{Key: "key"}, {Key: "KEY"}, {Key: "key "}, {Key: "kéy"}, {Caller: "other", Key: "key"},
		}
		for _, request := range requests {
			ids[must(f.placeAs(request, order.Order{})).ID] = true
		}
		if len(ids) != 5 {
			t.Errorf("five keys made %d orders", len(ids))
		}
	})
}

func TestARepeatedCommandGetsItsFirstAnswer(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c, id := f.onlineCourier(), f.place()
		run := func(commandID string, kind order.CommandKind, target string) error {
			command := order.Command{CourierID: c, ID: commandID, Kind: kind, Target: target}
			return f.RunCommand(t.Context(), command, time.Time{})
		}
		offer := f.offer(id, c)[0]
		expect(t, "accept", run("1", order.Accept, offer), "OK")
		expect(t, "depart too soon", run("2", order.Depart, id), "ILLEGAL_TRANSITION")
		expect(t, "pick up", run("3", order.PickUp, id), "OK")
		expect(t, "the refused depart again", run("2", order.Depart, id), "ILLEGAL_TRANSITION")
		expect(t, "accept again", run("1", order.Accept, offer), "OK")
		expect(t, "accept anew", run("4", order.Accept, offer), "ALREADY_YOURS")
		expect(t, "an ID used again", run("3", order.Depart, id), "IDEMPOTENCY_KEY_REUSED")
		expect(t, "offline", run("5", order.GoOffline, ""), "OK")
		expect(t, "online", run("6", order.GoOnline, ""), "OK")
		expect(t, "the old offline again", run("5", order.GoOffline, ""), "OK")
		work := must(f.Work(t.Context(), c))
		if work.Courier.Availability != courier.Online || work.Orders[id].State != order.PickedUp {
			t.Errorf("got %+v", work)
		}
		f.requireCleanAudit()
	})
}

func TestACourierReachesOnlyTheirOwnWork(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		owner, other, id := f.onlineCourier(), f.onlineCourier(), f.place()
		offer := f.offer(id, owner)[0]
		expect(t, "accept", f.command(other, order.Accept, offer), "NOT_FOUND")
		expect(t, "decline", f.command(other, order.Decline, offer), "NOT_FOUND")
		expect(t, "the owner", f.command(owner, order.Accept, offer), "OK")
		expect(t, "pick up", f.command(other, order.PickUp, id), "NOT_FOUND")
	})
}

func TestAnOfferEndsAtItsTimeEvenBeforeTheScannerSeesIt(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.onlineCourier()
		offer := f.offer(f.place(), c)[0]
		f.ahead.Add(int64(time.Hour))
		expect(t, "accept", f.command(c, order.Accept, offer), "OFFER_EXPIRED")
		if work := must(f.Work(t.Context(), c)); len(work.Offers) != 0 {
			t.Errorf("still offered: %v", work.Offers)
		}
	})
}

func TestAnAnswerThatCameInTimeKeepsItsOffer(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.onlineCourier()
		offer := f.offer(f.place(), c)[0]
		// The offer runs out between the command's arrival and its transaction.
		clock := f.store.db.Clock
		f.store.db.Clock = func() time.Time {
			defer f.ahead.Store(int64(time.Hour))
			return clock()
		}
		expect(t, "accept", f.command(c, order.Accept, offer), "OK")
	})
}

func TestAClosedTransferSaysWhyItClosed(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		holder, colleague, id := f.onlineCourier(), f.onlineCourier(), f.place()
		expect(t, "assign", f.assign(id, holder), "OK")
		transfer := order.Command{
			CourierID: holder,
			ID:        "1",
			Kind:      order.Transfer,
			Target:    id,
			Colleague: colleague,
			Reason:    "tired",
		}
		expect(t, "transfer", f.RunCommand(t.Context(), transfer, time.Time{}), "OK")
		offer := must(f.Work(t.Context(), colleague)).Offers[0].ID
		expect(t, "the holder goes on", f.command(holder, order.PickUp, id), "OK")
		expect(t, "accept", f.command(colleague, order.Accept, offer), "OFFER_CLOSED")
		f.requireCleanAudit()
	})
}

func TestARetriedUnassignSparesTheNextCourier(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		for key, wantLater := range map[string]int{"": 0, "a key": 1} {
			next, id := f.onlineCourier(), f.place()
			expect(t, "assign", f.assign(id, f.onlineCourier()), "OK")
			unassign := order.Act{Kind: order.ActUnassign, OrderID: id, Reason: "flat tyre", Key: key}
			expect(t, "unassign", f.act(unassign), "OK")
			expect(t, "accept", f.command(next, order.Accept, f.offer(id, next)[0]), "OK")
			expect(t, "retry", f.act(unassign), "OK")
			soon := f.load(next)
			f.ahead.Add(int64(order.RetryWindow))
			expect(t, "much later", f.act(unassign), "OK")
			if later := f.load(next); soon != 1 || later != wantLater {
				t.Errorf("with the key %q, the next courier's load was %d and then %d", key, soon, later)
			}
		}
	})
}

func TestTheSlotKeyHoldsTheLimitWhenTheRouteIsWrong(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.onlineCourier()
		for range 3 {
			expect(t, "assign", f.assign(f.place(), c), "OK")
		}
		must(f.beneath().ExecContext(t.Context(), "UPDATE couriers SET route = '[]'"))
		fourth := f.place()
		if err := f.assign(fourth, c); !dialect.DuplicateKey(err) || f.draft(fourth).State != order.PendingAssign {
			t.Errorf("got %v, and the order is %s", err, f.draft(fourth).State)
		}
	})
}

func TestTheAgendaFindsWhatWaitsOrIsDueAfterAReopen(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		waiting, unpaid, cancelled := f.place(), f.placeUnpaid(), f.place()
		expect(t, "cancel", f.cancel(cancelled), "OK")
		expect(t, "close", f.store.Close(), "OK")
		f.open()
		agenda := f.Agenda()
		if got := must(agenda.Read(t.Context(), nil)); len(got) != 1 || got[0].ID != waiting {
			t.Fatalf("at first: %v", got)
		}
		f.offer(waiting, f.onlineCourier())
		f.ahead.Add(int64(30 * time.Minute))
		if got := must(agenda.Read(t.Context(), nil)); len(got) != 2 || !got[0].HasOpenOffers() || got[1].ID != unpaid {
			t.Fatalf("half an hour on: %v", got)
		}
	})
}

func TestPositionsKeepTheLastSaved(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		want := make(map[string]courier.Fix)
		for round := range 2 {
			for i := range batchSize + 1 {
				point := geo.Point{Lat: float64(round), Lng: 0.1 * float64(i)}
				want[string(rune('一'+i))] = courier.Fix{Point: point, Time: f.Now()}
			}
			expect(t, "save", f.SavePositions(t.Context(), want), "OK")
		}
		if got := must(f.Positions(t.Context())); !reflect.DeepEqual(got, want) {
			t.Errorf("got %d positions, which differ from the %d saved", len(got), len(want))
		}
	})
}

func TestASavedPositionNeverGoesBackInTime(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		random, start := rand.New(rand.NewPCG(1, 1)), f.Now().Truncate(time.Second)
		newest := make(map[string]courier.Fix)
		for range 30 {
			saved := make(map[string]courier.Fix)
			for _, id := range []string{"a", "b", "c"} {
				// Times with fractions of different lengths must compare rightly as text too.
				after := time.Duration(random.IntN(40)) * 250 * time.Millisecond
				point := geo.Point{Lat: random.Float64(), Lng: random.Float64()}
				saved[id] = courier.Fix{Point: point, Time: start.Add(after)}
				if saved[id].Time.After(newest[id].Time) {
					newest[id] = saved[id]
				}
			}
			expect(t, "save", f.SavePositions(t.Context(), saved), "OK")
			if got := must(f.Positions(t.Context())); !reflect.DeepEqual(got, newest) {
				t.Fatalf("got %v, and the newest are %v", got, newest)
			}
		}
	})
}
