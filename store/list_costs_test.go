package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/store/internal/commit"
)

const (
	historyDays  = 10
	rowsPerDay   = 120
	historyRows  = historyDays * rowsPerDay
	smallPage    = 3
	rareEvery    = 200
	commonNumber = "555 010 4477"
	rareNumber   = "555 020 9999"
)

// rareOr gives a few rows one value, and all the others another.
func rareOr(n int, rare, common string) string {
	if n%rareEvery == 7 {
		return rare
	}
	return common
}

// storeOrderHistory makes orders whose IDs do not follow their times, as when nodes' clocks differ.
func (f *fixture) storeOrderHistory() {
	f.place()
	f.copyRow("orders", historyRows, func(n int) map[string]any {
		phone := rareOr(n, rareNumber, commonNumber)
		return map[string]any{
			"id":              fmt.Sprintf("%08d", n^1),
			"number":          order.NewNumber(uint64(n)),
			"idempotency_key": fmt.Sprint(n),
			"merchant_id":     rareOr(n, "rare", "common"),
			"customer_id":     rareOr(n, "rare", "common"),
			"courier_id":      rareOr(n, "rare", "common"),
			"reference":       rareOr(n, "rare", "common"),
			"state":           rareOr(n, string(order.Cancelled), string(order.Delivered)),
			"attention":       rareOr(n, "A,B", "A"),
			"dropoff":         fmt.Sprintf(`{"contactPhone":%q}`, phone),
			"dropoff_phone":   rareOr(n, "50209999", "50104477"),
			"unreconciled":    true,
			"created_at":      spread(n, rowsPerDay),
			"finished_at":     spread(n, rowsPerDay),
		}
	})
}

// narrowings are the filters that can be combined, each with a value that few orders have and one that most do.
func narrowings() map[string]func(*OrderFilter) {
	all := map[string]func(*OrderFilter){
		"queue":  func(f *OrderFilter) { f.NeedsAttention = true },
		"number": func(f *OrderFilter) { f.Number = order.NewNumber(407) },
	}
	states := map[string]order.State{"rare": order.Cancelled, "common": order.Delivered}
	phones := map[string]string{"rare": rareNumber, "common": commonNumber}
	for _, value := range []string{"rare", "common"} {
		all["merchant "+value] = func(f *OrderFilter) { f.MerchantID = value }
		all["customer "+value] = func(f *OrderFilter) { f.CustomerID = value }
		all["courier "+value] = func(f *OrderFilter) { f.CourierID = value }
		all["reference "+value] = func(f *OrderFilter) { f.Reference = value }
		all["state "+value] = func(f *OrderFilter) { f.States = []order.State{order.Assigned, states[value]} }
		all["phone "+value] = func(f *OrderFilter) { f.Phone = phones[value] }
	}
	return all
}

func TestEveryPairOfFiltersCostsAboutWhatItReturns(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		f.storeOrderHistory()
		f.countRows()
		periods := []OrderFilter{
			{},
			{Start: historyStart},
			{Start: spread(3*rowsPerDay, rowsPerDay), End: spread(6*rowsPerDay, rowsPerDay)},
		}
		total, all := 0, narrowings()
		all["nothing"] = func(*OrderFilter) {}
		for firstName, first := range all {
			for secondName, second := range all {
				if firstName > secondName {
					continue
				}
				for i, filter := range periods {
					first(&filter)
					second(&filter)
					// The last period is also read from its middle, as a later page would be.
					page := Page{Size: smallPage, After: []string{"", "", "00000500"}[i]}
					examined := examinedBy(func() { must(f.Orders(t.Context(), filter, page)) })
					what := fmt.Sprintf("%s with %s in period %d", firstName, secondName, i)
					requireAtMost(t, what, examined, historyRows/6)
					total += examined
				}
			}
		}
		if total == 0 {
			t.Error("no row was counted")
		}
	})
}

func TestADaysAccountsExamineOnlyThatDayOfALargeLedger(t *testing.T) {
	// With fewer lines than this, MySQL chooses the right index by itself.
	const copies = 32
	f := newFixture(t, testdb.MySQL(t))
	f.place()
	f.copyRow("ledger_lines", historyRows, func(n int) map[string]any {
		return map[string]any{"created_at": spread(n, rowsPerDay)}
	})
	const columns = "city, order_id, order_version, kind, account, party, currency, minor, memo, created_at"
	for have := 1; have < copies; have *= 2 {
		f.exec("INSERT INTO ledger_lines (" + columns + ") SELECT " + columns + " FROM ledger_lines")
	}
	f.exec("ANALYZE TABLE ledger_lines")
	f.countRows()
	period := must(report.NewPeriod("", "2026-03-05", "", time.Now().UTC()))
	examined := examinedBy(func() { must(f.Reports().Accounts(t.Context(), period)) })
	requireAtMost(t, "accounts", examined, 3*copies*rowsPerDay)
}

func TestEveryReportExaminesOnlyItsDay(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		f.useEveryTable()
		f.storeOrderHistory()
		f.copyRow("ledger_lines", historyRows, func(n int) map[string]any {
			return map[string]any{
				"account":    string([]ledger.AccountName{ledger.Merchant, ledger.Courier}[n%2]),
				"party":      "common",
				"created_at": spread(n, rowsPerDay),
			}
		})
		f.copyRow("offers", historyRows, func(n int) map[string]any {
			made := spread(n, rowsPerDay)
			return map[string]any{"offer_id": fmt.Sprint(n), "courier_id": "common", "created_at": made}
		})
		f.copyRow("repeats", historyRows, func(n int) map[string]any {
			return map[string]any{"created_at": spread(n, rowsPerDay)}
		})
		f.copyRow("shifts", historyRows, func(n int) map[string]any {
			return map[string]any{"started_at": spread(n, rowsPerDay), "ended_at": spread(n+5, rowsPerDay)}
		})
		f.countRows()

		ctx, rows := t.Context(), f.Reports()
		period := must(report.NewPeriod("", "2026-03-05", "", time.Now().UTC()))
		day := period.Whole()
		account := ledger.Merchant.Of("common")
		takeOrders := func([]order.Order) error { return nil }
		takeLines := func([]BookedLine) error { return nil }
		lastDay := spread(historyRows-rowsPerDay, rowsPerDay)
		for name, read := range map[string]func() error{
			"accounts":     func() error { return second(rows.Accounts(ctx, period)) },
			"merchants":    func() error { return second(rows.Merchants(ctx, period, "")) },
			"one merchant": func() error { return second(rows.Merchants(ctx, period, "common")) },
			"couriers":     func() error { return second(rows.Couriers(ctx, period, "")) },
			"one courier":  func() error { return second(rows.Couriers(ctx, period, "common")) },
			"repeats":      func() error { return second(rows.Requests(ctx, period)) },
			"days":         func() error { return second(rows.Dispatch(ctx, period)) },
			"ledger":       func() error { return rows.Lines(ctx, day, nil, takeLines) },
			"statement":    func() error { return rows.Lines(ctx, day, &account, takeLines) },
			"mismatches":   func() error { return rows.Unreconciled(ctx, day, takeOrders) },
			"look-alikes":  func() error { return rows.OrdersAsRequested(ctx, day, takeOrders) },
			"export":       func() error { return rows.Orders(ctx, day, takeOrders) },
			"shifts":       func() error { return second(rows.Shifts(ctx, lastDay, lastDay.Add(24*time.Hour))) },
		} {
			// A report may read three tables, and MySQL looks at a row again to group it.
			requireAtMost(t, name, examinedBy(func() { must(0, read()) }), 7*rowsPerDay)
		}
	})
}

func TestTheOtherListsCostAboutWhatTheyReturn(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		f.useEveryTable()
		f.copyRow("couriers", historyRows, func(n int) map[string]any {
			return map[string]any{
				"courier_id":   fmt.Sprint(n),
				"availability": rareOr(n, string(courier.Online), string(courier.Offline)),
				"vehicle":      rareOr(n, string(courier.Car), string(courier.Bicycle)),
				"suspended":    rareOr(n, "yes", "") != "",
			}
		})
		f.copyRow("exchange_rates", historyRows, func(n int) map[string]any {
			return map[string]any{"currency": rareOr(n, "USD", "JPY"), "effective_at": spread(n, rowsPerDay)}
		})
		f.copyRow("notices", historyRows, func(n int) map[string]any {
			return map[string]any{"batch": n + 1, "merchant_id": rareOr(n, "rare", "common")}
		})
		f.exec("UPDATE feeds SET batch = ?", historyRows)
		f.copyRow("merchants", historyRows, func(n int) map[string]any {
			return map[string]any{"merchant_id": fmt.Sprint(n)}
		})
		f.copyRow("credentials", historyRows, func(n int) map[string]any {
			return map[string]any{"key_id": fmt.Sprint(n), "merchant_id": rareOr(n, "rare", "common")}
		})
		f.countRows()

		ctx, page := t.Context(), Page{Size: smallPage}
		couriers := func(filter CourierFilter) func() { return func() { must(f.Couriers(ctx, filter, page)) } }
		rates := func(currency string) func() {
			return func() { must(f.Rates(ctx, currency, math.MaxInt32, smallPage)) }
		}
		feed := func(merchantID string) func() {
			return func() {
				_, _, err := f.Notices(ctx, merchantID, Cursor{Batch: 300}, smallPage)
				must(0, err)
			}
		}
		for name, read := range map[string]func(){
			"couriers":           couriers(CourierFilter{}),
			"online couriers":    couriers(CourierFilter{Availability: courier.Online}),
			"couriers with cars": couriers(CourierFilter{Vehicle: courier.Car}),
			"suspended couriers": couriers(CourierFilter{Suspended: new(true)}),
			"rates":              rates(""),
			"a common currency":  rates("JPY"),
			"a rare currency":    rates("USD"),
			"the feed":           feed(""),
			"a merchant's feed":  feed("rare"),
			"merchants":          func() { must(f.Merchants(ctx, "", page)) },
			"a merchant's keys":  func() { must(f.APIKeys(ctx, "rare", page)) },
		} {
			requireAtMost(t, name, examinedBy(read), 10*smallPage)
		}
	})
}

func TestAPageThatTriesTooManyOrdersGoesOnFromWhereItStopped(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		const count, maxTried = 600, 20
		var want []string
		f.place()
		// Each filter passes half of the orders, and few pass both. Ten orders share each time.
		f.copyRow("orders", count, func(n int) map[string]any {
			id := fmt.Sprintf("%03d", n)
			courierID := fmt.Sprint(n % 2)
			if n%200 == 0 {
				courierID = "1"
				want = append([]string{id}, want...)
			}
			return map[string]any{
				"id":              id,
				"number":          id,
				"idempotency_key": id,
				"merchant_id":     fmt.Sprint(n % 2),
				"courier_id":      courierID,
				"created_at":      spread(n/10, rowsPerDay),
			}
		})
		f.countRows()
		var got []string
		for page, more := (Page{Size: 5}), true; more; more = page.After != "" {
			examined := examinedBy(func() {
				filter := OrderFilter{MerchantID: "0", CourierID: "1"}
				found, resumeAfter, err := f.listOrders(t.Context(), filter, page, maxTried)
				got = append(got, idsOf(must(found, err))...)
				page.After = resumeAfter
			})
			requireAtMost(t, "a page", examined, count/2)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAnOrderIsPlacedWhileListsAndReportsHoldAllTheirConnections(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		for _, pool := range []*sql.DB{f.store.db.Listers, f.store.db.Reporters} {
			for range pool.Stats().MaxOpenConnections {
				reading := must(pool.QueryContext(t.Context(), "SELECT id FROM cities"))
				t.Cleanup(func() { _ = reading.Close() })
			}
		}
		ctx, stopList := context.WithCancel(t.Context())
		listed := make(chan error)
		sent := f.statements.next("SELECT created_at, id")
		go func() { listed <- second(f.Orders(ctx, OrderFilter{}, Page{Size: 1})) }()
		<-sent
		expect(t, "assign", f.assign(f.place(), f.onlineCourier()), "OK")
		stopList()
		expect(t, "a list with no connection", <-listed, context.Canceled.Error())
	})
}

func TestNewOrdersLookOnlyAtTheirOwnKeys(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		f.storeOrderHistory()
		f.countRows()
		stored := must(f.Order(t.Context(), "00000000")).Request
		var batch []*proposal
		for _, key := range []string{stored.Key, "new", "newer"} {
			var draft order.Draft
			draft.Request = order.Request{Caller: stored.Caller, Key: key}
			batch = append(batch, &proposal{drafts: []*order.Draft{&draft}})
		}
		var used map[commit.Row]bool
		examined := examinedBy(func() { used = must(batchWriter{f.Shard}.usedKeys(t.Context(), batch)) })
		if len(used) != 1 || !used[requestRow(stored.Caller, stored.Key)] {
			t.Errorf("the keys in use are %v", used)
		}
		requireAtMost(t, "a batch of three", examined, 10)
	})
}
