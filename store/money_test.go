package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/internal/testdb"
)

func (f *fixture) record(orderID, eventID string, kind order.PaymentKind, amount pricing.Money) error {
	payment := order.Payment{EventID: eventID, Kind: kind, Amount: amount}
	_, err := f.RecordPayment(f.t.Context(), orderID, payment, admin)
	return err
}

// decide returns all the decisions of one round of dispatch.
func decide(snapshot dispatch.Snapshot, orders []*order.Draft) []dispatch.Decision {
	engine := dispatch.Engine{InstantCommits: true}
	batches := engine.Round(snapshot, orders).Decisions(func() dispatch.Snapshot { return snapshot })
	return slices.Concat(slices.Collect(batches)...)
}

// timeOut runs one round of dispatch with no couriers, and returns the orders that it read.
func (f *fixture) timeOut(agenda *Agenda) []*order.Draft {
	due := must(agenda.Read(f.t.Context(), nil))
	snapshot := dispatch.Snapshot{Now: f.Now(), Rules: f.city.Rules, Fleet: fleetAtThePickup{}}
	for _, decision := range decide(snapshot, due) {
		if err := f.Commit(f.t.Context(), decision); err != nil && !errors.Is(err, ErrConflict) {
			f.t.Error(err)
		}
	}
	return due
}

func (f *fixture) period(month string) report.Period {
	now := f.Now().In(f.city.TimeZone)
	if month == "" {
		return must(report.NewPeriod("", now.AddDate(0, 0, -1).Format(time.DateOnly), now.Format(time.DateOnly), now))
	}
	return must(report.NewPeriod(month, "", "", now))
}

func (f *fixture) lines(month string) (all []BookedLine) {
	err := f.Reports().Lines(f.t.Context(), f.period(month).Whole(), nil, func(some []BookedLine) error {
		all = append(all, some...)
		return nil
	})
	return must(all, err)
}

func TestEveryOrderingOfStoredEventsEndsTheSame(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		for ordering := range 24 {
			id := f.placeUnpaid()
			left := []order.PaymentKind{order.Captured, order.PaymentFailed, order.Settled, order.Refunded}
			for code := ordering; len(left) > 0; {
				i := code % len(left)
				kind, amount := left[i], fare
				if kind == order.Refunded {
					amount = fare.Percent(30)
				}
				got := race(2, func(int) error { return f.record(id, id+string(kind), kind, amount) })
				if got["OK"] != 2 {
					t.Fatal(got)
				}
				code, left = code/len(left), slices.Delete(left, i, i+1)
			}
			d := f.draft(id)
			if d.State != order.PendingAssign || d.Standing().Status != order.PartlyRefunded || len(d.Attention) > 0 {
				t.Errorf("ordering %d: %s, %+v, %v", ordering, d.State, d.Standing(), d.Attention)
			}
		}
		got := make(map[ledger.AccountName]int64)
		for key, minor := range must(f.Reports().Accounts(t.Context(), f.period(""))) {
			got[key.Account.Name] = minor / 24
		}
		want := map[ledger.AccountName]int64{
			"BANK": 1000, "FARES": -1000, "GOODWILL": 300, "PROVIDER": -300, "CUSTOMER": 0, "UNMATCHED": 0,
		}
		if !maps.Equal(got, want) {
			t.Errorf("an order's balances: %v", got)
		}
		f.requireCleanAudit()
	})
}

func TestEventsSentToTwoNodesAtOnceCountOnce(t *testing.T) {
	dsn := testdb.MySQL(t)
	f := newFixture(t, dsn)
	nodes := []*Store{f.store, must(Open(t.Context(), f.config))}
	defer func() { _ = nodes[1].Close() }()
	for range 10 {
		ids := []string{f.placeUnpaid(), f.placeUnpaid()}
		got := race(8, func(i int) error {
			kind := []order.PaymentKind{order.Captured, order.Settled}[i/4]
			payment := order.Payment{EventID: ids[0] + string(kind), Kind: kind, Amount: fare}
			_, err := nodes[i%2].Shard(f.city.ID).RecordPayment(t.Context(), ids[i/2%2], payment, admin)
			return err
		})
		recorded := len(f.draft(ids[0]).Bill.Payments) + len(f.draft(ids[1]).Bill.Payments)
		if !maps.Equal(got, map[string]int{"OK": 4, "IDEMPOTENCY_KEY_REUSED": 4}) || recorded != 2 {
			t.Fatal(got)
		}
	}
	f.requireCleanAudit()
}

func TestAPaymentRacingItsTimeoutHasOneOutcome(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		seen := make(map[string]bool)
		for round := range 20 {
			id := f.placeUnpaid()
			f.ahead.Add(int64(30 * time.Minute))
			timeout := decide(dispatch.Snapshot{Now: f.Now(), Rules: f.city.Rules}, []*order.Draft{f.draft(id)})[0]
			steps := []func() error{
				func() error { return f.pay(id, id, fare) },
				func() error { return f.Commit(t.Context(), timeout) },
			}
			// The first two rounds make sure of each winner.
			if round < 2 {
				_, _ = steps[round](), steps[1-round]()
			} else {
				race(2, func(i int) error { return steps[i]() })
			}
			d := f.draft(id)
			seen[fmt.Sprint(d.State, " ", d.Standing().Status, " ", d.Standing().RefundDue)] = true
		}
		outcomes := map[string]bool{"PENDING_ASSIGN CAPTURED 0.00 CNY": true, "CANCELLED REFUND_DUE 10.00 CNY": true}
		if !maps.Equal(seen, outcomes) {
			t.Error(seen)
		}
		f.requireCleanAudit()
	})
}

func TestTimeoutsFollowThePriceAndDrainInBatchesBesideNewOrders(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		tiers := `{"paymentTimeouts":{"tiers":[{"fromAmount":"12","timeout":"7200s"}]}}`
		must(f.UpdateSettings(t.Context(), []byte(tiers), admin, "", anyChange))
		f.city = must(f.City(t.Context()))
		dear := must(f.placeAs(order.Request{Key: "dear"}, order.Order{CustomerID: "customer", DistanceMeters: 3001}))
		for range DueBatch + 20 {
			f.placeUnpaid()
		}
		agenda := f.Agenda()
		f.ahead.Store(int64(25 * time.Minute))
		if early := f.timeOut(agenda); len(early) > 0 || !agenda.NextDue.After(f.Now().Add(-time.Minute)) {
			t.Errorf("%d are due early", len(early))
		}
		f.ahead.Store(int64(90 * time.Minute))
		for round, want := range []int{DueBatch, 20, 0} {
			fresh := f.place()
			read := f.timeOut(agenda)
			backlog := agenda.NextDue.Before(f.Now().Add(-time.Minute))
			if len(read) != want+round+1 || f.draft(fresh).Trigger != "" || backlog != (round == 0) {
				t.Errorf("round %d read %d orders, with the next due at %v; the new one is %+v",
					round, len(read), agenda.NextDue, f.draft(fresh))
			}
		}
		if d := f.draft(dear.ID); d.State != order.Created || d.DueTime.Sub(d.CreateTime) != 2*time.Hour {
			t.Errorf("the dear order: %+v", d)
		}
		day := must(f.Reports().Dispatch(t.Context(), f.period("")))
		if day.Timeouts[order.Created] != DueBatch+20 {
			t.Errorf("the report: %+v", day)
		}
	})
}

func TestAMonthEndsAtMidnightInTheCityAndNeverChanges(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		f.city.TimeZone = must(time.LoadLocation("Asia/Shanghai"))
		now := time.Date(2026, 12, 31, 23, 59, 59, 700e6, f.city.TimeZone)
		f.store.db.Clock = func() time.Time { return now }
		// More than a batch, all in one microsecond.
		var id string
		for range batchSize/2 + 1 {
			id = must(f.placeAs(order.Request{Key: f.unique()}, order.Order{MerchantID: "shop"})).ID
		}
		december := f.lines("2026-12")
		now = now.Add(300 * time.Millisecond)
		correct := order.Act{Kind: order.ActCorrect, OrderID: id, Minor: -300, Key: "k", Reason: "late"}
		expect(t, "correct", f.act(correct), "OK")
		expect(t, "cancel", f.cancel(id), "OK")
		if len(december) != batchSize+2 || !reflect.DeepEqual(december, f.lines("2026-12")) {
			t.Errorf("December had %d lines, and now has %d", len(december), len(f.lines("2026-12")))
		}
		now = now.Add(24 * time.Hour)
		expect(t, "another time zone", second(f.UpdateCity(t.Context(), admin, func(c *city.City) error {
			c.TimeZone = must(time.LoadLocation("Asia/Tokyo"))
			return nil
		})), "INVALID_ARGUMENT")
		reports := f.Reports()
		got := *must(reports.Merchants(t.Context(), f.period("2027-01"), ""))["shop"]
		if got != (report.Merchant{Reversals: -1000, Total: -1000}) {
			t.Errorf("January: %+v", got)
		}
		if got := must(reports.Dispatch(t.Context(), f.period("2026-12")[30:])); got.Orders != batchSize/2+1 {
			t.Errorf("the 31st: %+v", got)
		}
	})
}

func TestAReportIsWholeWhateverItsReplicaHolds(t *testing.T) {
	stranger, f := newFixture(t, testdb.MySQL(t)), newFixture(t, testdb.MySQL(t))
	nowhere := fmt.Sprintf("root@tcp(%s)/gone", must(testdb.FreeAddress()))
	placed := 0
	for replica, wantUsed := range map[string]bool{f.config.MySQL: true, stranger.config.MySQL: false, nowhere: false} {
		_ = f.store.Close()
		f.config.Replica = replica
		f.open()
		expect(t, "assign", f.assign(f.place(), f.onlineCourier()), "OK")
		placed++
		f.requireCleanAudit()
		reports := f.Reports()
		got := must(reports.Merchants(t.Context(), f.period(""), ""))[""]
		if got.Orders != placed || reports.FromReplica() != wantUsed {
			t.Errorf("with %s: %+v, and from the replica is %v", replica, got, reports.FromReplica())
		}
	}
}

// trade takes one order through a random life, and returns what the provider took less what it gave back.
func (f *fixture) trade(random *rand.Rand, couriers []string, yen pricing.Rate) (cash int64, err error) {
	o := order.Order{
		MerchantID:     pick(random, "shop", "cafe"),
		CustomerID:     pick(random, "", "li", "wu"),
		DistanceMeters: random.IntN(9000),
	}
	o.Bill.TipMinor = pick(random, 0, random.Int64N(500))
	if o.CustomerID != "" {
		o.Bill.Rate = pick(random, nil, nil, &yen)
	}
	request := order.Request{Key: f.unique()}
	if o, err = f.placeAs(request, o); err != nil {
		return 0, err
	}
	act := func(a order.Act) func() error {
		a.OrderID, a.Key, a.Reason = o.ID, f.unique(), "because"
		return func() error { return f.act(a) }
	}
	advance := func(state order.State) func() error { return act(order.Act{Kind: order.ActAdvance, State: state}) }
	event := func(kind order.PaymentKind, amount pricing.Money) func() error {
		if o.Bill.Rate == nil {
			cash += map[order.PaymentKind]int64{order.Captured: 1, order.Refunded: -1}[kind] * amount.Minor
		}
		id := f.unique()
		return func() error { return f.record(o.ID, id, kind, amount) }
	}
	due := o.InPaymentCurrency(o.Price.Minor)
	steps := []func() error{act(order.Act{Kind: order.ActAssign, CourierID: couriers[0]})}
	steps = append(steps, pick(random, nil, nil, []func() error{advance(order.PickedUp), advance(order.Failed)},
		[]func() error{advance(order.PickedUp), advance(order.Returning), advance(order.Returned)},
		[]func() error{advance(order.PickedUp), advance(order.InTransit), advance(order.Delivered)})...)
	extras := []func() error{pick(random,
		act(order.Act{Kind: order.ActReassign, CourierID: couriers[1]}),
		act(order.Act{Kind: order.ActReassign, CourierID: couriers[1]}),
		act(order.Act{
			Kind:      order.ActCorrect,
			CourierID: pick(random, "", couriers[0]),
			Minor:     random.Int64N(900) - 450,
		}),
		act(order.Act{
			Kind:    order.ActRedirect,
			Dropoff: order.Stop{Point: geo.Destination(o.Pickup.Point, 0, 9000*random.Float64())},
		}),
		func() error { return second(f.placeAs(request, order.Order{})) },
	)}
	if o.CustomerID != "" {
		// Whatever else is late, most orders are paid in time to go somewhere.
		steps = slices.Insert(steps, pick(random, 0, 0, 0, len(steps)), event(order.Captured, due))
		for range random.IntN(3) {
			kind := pick(random, order.Captured, order.Settled, order.Refunded, order.PaymentFailed)
			extras = append(extras, event(kind, pick(random, due, due, due.Percent(40))))
		}
	}
	for _, extra := range extras {
		steps = slices.Insert(steps, random.IntN(len(steps)+1), extra)
	}
	steps = slices.Insert(steps, len(steps), pick(random, steps...),
		act(order.Act{Kind: order.ActCancel,
			Canceller: pick(random, "", order.MerchantCancels, order.CustomerCancels)}),
		act(order.Act{Kind: order.ActCancel}))
	for _, step := range steps {
		if err := step(); err != nil && refusal.ReasonOf(err) == "" {
			return 0, err
		}
	}
	return cash, nil
}

func second[T any](_ T, err error) error { return err }

func TestAThousandRandomOrdersLeaveBalancedBooks(t *testing.T) {
	t.Parallel()
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		const workers, orders = 4, randomOrders
		earlier := pricing.Rate{Currency: "JPY", Units: 100, Value: "4.7", EffectiveTime: f.Now().Add(-time.Hour)}
		yen := must(f.CreateRate(t.Context(), earlier, admin))
		must(f.CreateRate(t.Context(), pricing.Rate{Currency: "JPY", Units: 100, Value: "4.55"}, admin))
		cash := make([]int64, workers)
		got := race(workers, func(worker int) (err error) {
			random, couriers := rand.New(rand.NewPCG(4, uint64(worker))), []string{f.onlineCourier(), f.onlineCourier()}
			for range orders / workers {
				taken, tradeErr := f.trade(random, couriers, yen)
				cash[worker], err = cash[worker]+taken, cmp.Or(err, tradeErr)
			}
			return err
		})
		report := must(f.store.Audit(t.Context()))
		if got["OK"] != workers || report.Orders != orders || len(report.Violations) > 0 {
			t.Fatalf("%v; audit: %+v", got, report)
		}
		inYen := make(map[string]bool)
		for _, o := range must(f.Orders(t.Context(), OrderFilter{}, Page{Size: orders})) {
			inYen[o.ID] = o.Bill.Rate != nil
		}
		sums, kinds := make(map[string]int64), make(map[ledger.Kind]bool)
		for _, line := range f.lines("") {
			sums[line.Currency] += line.Minor
			kinds[line.Kind] = true
			if name := line.Account.Name; name == ledger.Tips {
				sums["tips still held"] += line.Minor
			} else if !inYen[line.Entry.OrderID()] && (name == ledger.Provider || name == ledger.Bank) {
				sums["cash unaccounted for"] += line.Minor
			}
		}
		for _, taken := range cash {
			sums["cash unaccounted for"] -= taken
		}
		balanced := map[string]int64{"CNY": 0, "JPY": 0, "tips still held": 0, "cash unaccounted for": 0}
		if !maps.Equal(sums, balanced) || len(kinds) < min(15, orders/10) {
			t.Errorf("%v, with entries of %v", sums, kinds)
		}
	})
}
