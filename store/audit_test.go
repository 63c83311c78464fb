package store

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

// Each case gets a sound city of its own, and damages it with SQL. $done is a paid
// and delivered order, $held an assigned one, $moved a reassigned one, and $waiting
// one with an open offer.
func TestAuditCatchesEachKindOfViolation(t *testing.T) {
	cases := []struct {
		want   audit.Kind
		damage string
	}{
		{audit.TwoCouriers, "UPDATE offers SET state = 'ACCEPTED' WHERE order_id = $held"},
		{audit.TwoCouriers, "UPDATE orders SET courier_id = $loser WHERE id = $held"},
		{
			audit.TwoCouriers,
			"UPDATE order_events SET courier_id = $loser WHERE order_id = $done AND state = 'DELIVERED'",
		},
		{audit.OverLoadLimit, "UPDATE order_events SET load_limit = 1 WHERE order_id = $held"},
		{audit.JobMismatch, "DELETE FROM jobs WHERE order_id = $held"},
		{audit.JobMismatch, "INSERT INTO jobs VALUES (-1, $city, $done, $loser, 1)"},
		{audit.JobMismatch, "UPDATE couriers SET route = '[]' WHERE city = $city"},
		{audit.JobMismatch, "DELETE FROM couriers WHERE city = $city"},
		{audit.LostOrder, "DELETE FROM orders WHERE id = $done"},
		{audit.LostOrder, "DELETE FROM orders WHERE id = $waiting"},
		{audit.LostCommand, "UPDATE commands SET refusal_reason = '' WHERE city = $city"},
		{audit.LostCommand, "DELETE FROM commands WHERE city = $city AND kind = 'DELIVER'"},
		{audit.LostCommand, "UPDATE commands SET target = 'gone' WHERE city = $city AND kind = 'DELIVER'"},
		{audit.Repeated, "UPDATE order_events SET command_id = 'twice' WHERE order_id = $done AND command_id <> ''"},
		{audit.Repeated, "UPDATE commands SET refusal_reason = 'ORDER_TAKEN' WHERE city = $city"},
		{audit.Repeated, "UPDATE orders SET idempotency_key = 'same' WHERE city = $city"},
		{audit.Forgotten, "UPDATE orders SET due_at = NULL WHERE id = $waiting"},
		{audit.Forgotten, "UPDATE orders SET due_at = NULL WHERE id = $held"},
		{audit.StrayOffer, "UPDATE offers SET state = 'OPEN' WHERE order_id = $done AND state = 'WITHDRAWN'"},
		{audit.StrayOffer, "UPDATE orders SET pool_radius_meters = 3000 WHERE id = $held"},
		{
			audit.BrokenLadder,
			"UPDATE order_events SET kind = 'ESCALATED' WHERE order_id = $waiting AND kind = 'OFFERED'",
		},
		{
			audit.BrokenTimeout,
			"UPDATE order_events SET kind = 'OFFER_EXPIRED' WHERE order_id = $waiting AND kind = 'OFFERED'",
		},
		{audit.BrokenLadder, "UPDATE orders SET unconfirmed = TRUE WHERE id = $waiting"},
		{audit.BrokenLadder, "UPDATE orders SET release_at = due_at WHERE id = $waiting"},
		{audit.Unexplained, "UPDATE order_events SET way = 'ASSIGNMENT' WHERE order_id = $held AND way <> ''"},
		{audit.TwoCouriers, "UPDATE order_events SET kind = 'FLAGGED' WHERE order_id = $moved AND kind = 'HANDED_OFF'"},
		{audit.MoneyMismatch, "UPDATE orders SET tip_minor = pay_minor + 1 WHERE id = $held"},
		{audit.BrokenHistory, "DELETE FROM order_events WHERE order_id = $done AND kind = 'OFFERED'"},
		{audit.BrokenHistory, "UPDATE orders SET state = 'CANCELLED' WHERE id = $done"},
		{
			audit.IllegalTransition,
			"UPDATE order_events SET state = 'RETURNED' WHERE order_id = $done AND state = 'IN_TRANSIT'",
		},
		{audit.Unexplained, "UPDATE order_events SET reason = '' WHERE order_id = $waiting"},
		{audit.Unexplained, "UPDATE offers SET explanation = '' WHERE order_id = $held"},
		{audit.MoneyMismatch, "UPDATE payments SET minor = minor - 1 WHERE order_id = $done"},
		{audit.MoneyMismatch, "DELETE FROM payments WHERE order_id = $done"},
		{audit.MoneyMismatch, "UPDATE orders SET distance_meters = 9000 WHERE id = $held"},
		{
			audit.UnbalancedEntry,
			"UPDATE ledger_lines SET minor = minor + 1 WHERE order_id = $done AND account = 'FARES'",
		},
		{audit.BooksMismatch, "DELETE FROM ledger_lines WHERE order_id = $done AND kind = 'DELIVERY_PAY'"},
		{audit.BooksMismatch, "UPDATE ledger_lines SET minor = 2 * minor WHERE order_id = $held"},
		{audit.BooksMismatch, "UPDATE ledger_lines SET party = $loser WHERE order_id = $done AND account = 'COURIER'"},
		{audit.BooksMismatch, "UPDATE payments SET kind = 'SETTLED' WHERE order_id = $done"},
		{audit.MoneyMismatch, "UPDATE orders SET price_currency = 'USD' WHERE id = $held"},
	}
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		statements := make([]string, len(cases))
		for i, c := range cases {
			f.newCity(fmt.Sprint("city", i))
			statements[i] = f.soundCity().Replace(c.damage)
		}
		f.requireCleanAudit()
		for i, statement := range statements {
			db := f.beneathCity(fmt.Sprint("city", i))
			if strings.Contains(statement, "idempotency_key") {
				f.allowRepeatedKeys(db)
			}
			must(db.ExecContext(t.Context(), statement))
		}
		found := must(f.store.Audit(t.Context())).Violations
		for i, c := range cases {
			isWanted := func(v audit.Violation) bool { return v.City == fmt.Sprint("city", i) && v.Kind == c.want }
			if !slices.ContainsFunc(found, isWanted) {
				t.Errorf("no %s after %s", c.want, c.damage)
			}
		}
	})
}

func TestAuditCatchesAPaymentEventThatIsOnTwoOrders(t *testing.T) {
	f := newFixture(t, "")
	must(0, f.pay(f.placeUnpaid(), "first", fare))
	must(0, f.pay(f.placeUnpaid(), "second", fare))
	f.exec("DROP INDEX payments_key")
	f.exec("UPDATE payments SET event_id = 'first'")
	found := must(f.store.Audit(t.Context())).Violations
	if !slices.ContainsFunc(found, func(v audit.Violation) bool { return v.Kind == audit.Repeated }) {
		t.Errorf("got %+v", found)
	}
}

// allowRepeatedKeys drops the index that would refuse them.
func (f *fixture) allowRepeatedKeys(db *sql.DB) {
	if f.config.MySQL == "" {
		must(db.Exec("DROP INDEX orders_request"))
		return
	}
	must(db.Exec("DROP INDEX orders_request ON orders"))
	// On Vitess, the next test has the same tables.
	f.t.Cleanup(func() {
		must(db.Exec("DELETE FROM orders"))
		must(db.Exec("CREATE UNIQUE INDEX orders_request ON orders (city, caller, idempotency_key)"))
	})
}

func (f *fixture) soundCity() *strings.Replacer {
	winner, loser := f.onlineCourier(), f.onlineCourier()
	done, held, waiting := f.placeUnpaid(), f.place(), f.place()
	expect(f.t, "pay", f.pay(done, "event", fare), "OK")
	for _, id := range []string{done, held} {
		offers := f.offer(id, winner, loser)
		expect(f.t, "winner", f.command(winner, order.Accept, offers[0]), "OK")
		expect(f.t, "loser", f.command(loser, order.Accept, offers[1]), "ORDER_TAKEN")
	}
	for _, step := range []order.CommandKind{order.PickUp, order.Depart, order.Deliver} {
		expect(f.t, string(step), f.command(winner, step, done), "OK")
	}
	f.offer(waiting, loser)
	moved := f.place()
	expect(f.t, "assign", f.assign(moved, f.onlineCourier()), "OK")
	reassign := order.Act{Kind: order.ActReassign, OrderID: moved, CourierID: f.onlineCourier(), Reason: "nearer"}
	expect(f.t, "reassign", f.act(reassign), "OK")
	quote := func(text string) string { return "'" + text + "'" }
	return strings.NewReplacer(
		"$city", quote(f.city.ID), "$loser", quote(loser),
		"$done", quote(done), "$held", quote(held), "$moved", quote(moved), "$waiting", quote(waiting),
	)
}

func TestAnAuditOfManyRangesOrOfAPartFindsWhatIsInIt(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		// Loads are replayed, and forgotten, at the thousandth order.
		const perDay, copies = 240, 1100
		f.storeDeliveries(copies, historyStart, oneDay/perDay)
		f.newCity("shanghai")
		f.place()
		f.requireCleanAudit()

		copyID := func(n int) string { return fmt.Sprintf("%036d", n) }
		// These are the last order of a range, which is on the third day, and one of the first day.
		f.exec("DELETE FROM commands WHERE kind = 'ACCEPT' AND target LIKE ?", copyID(batchSize-1)+"%")
		f.exec("UPDATE order_events SET load_limit = 0 WHERE order_id = ?", copyID(7))
		for scope, want := range map[AuditScope]string{
			{}:                   "1102 [LOST_COMMAND OVER_LOAD_LIMIT]",
			{CityID: "shanghai"}: "1 []",
			{CityID: "beijing", StartDate: "2026-03-01"}:     "240 [OVER_LOAD_LIMIT]",
			{StartDate: "2026-03-02", EndDate: "2026-03-03"}: "480 [LOST_COMMAND]",
			{Month: "2026-02"}: "0 []",
		} {
			found := must(f.store.AuditPart(t.Context(), scope))
			kinds := lists.Map(found.Violations, func(v audit.Violation) audit.Kind { return v.Kind })
			if got := fmt.Sprint(found.Orders, " ", kinds); got != want {
				t.Errorf("%+v: got %s, want %s", scope, got, want)
			}
		}
		expect(t, "no such city", second(f.store.AuditPart(t.Context(), AuditScope{CityID: "atlantis"})), "NOT_FOUND")
	})
}

func TestAnAuditOfAPeriodAllowsForJobsAndCashFromOutsideIt(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.onlineCourier()
		f.deliverForCash("shop", c)
		must(0, f.assign(f.place(), c))
		f.nextDay()
		must(0, f.assign(f.place(), c))
		scope := AuditScope{StartDate: f.Now().Format(time.DateOnly)}
		if found := must(f.store.AuditPart(t.Context(), scope)); found.Orders != 1 || len(found.Violations) > 0 {
			t.Errorf("got %+v", found)
		}
		f.exec("UPDATE couriers SET route = '[]'")
		found := must(f.store.AuditPart(t.Context(), scope)).Violations
		if len(found) != 1 || found[0].Kind != audit.JobMismatch {
			t.Errorf("with its job off the route: %+v", found)
		}
	})
}
