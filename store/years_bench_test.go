package store

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/internal/testdb"
)

var historyOrders = flag.Int("history-orders", 20_000, "how many orders BenchmarkAMonthOfHistory stores")

// It reports on, audits and prunes 30 days of delivered orders. Give it -benchtime 1x.
func BenchmarkAMonthOfHistory(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) { benchmarkHistory(b, "") })
	b.Run("mysql", func(b *testing.B) { benchmarkHistory(b, testdb.MySQL(b)) })
}

func benchmarkHistory(b *testing.B, dsn string) {
	ctx := b.Context()
	f := &fixture{t: b, config: Config{MySQL: dsn, DataDir: b.TempDir()}}
	f.store = must(Open(ctx, f.config))
	defer func() { _ = f.store.Close() }()
	f.newCity("beijing")
	start := f.Now().Add(-30 * oneDay)
	f.storeDeliveries(*historyOrders, start, 30*oneDay/time.Duration(*historyOrders))
	month := must(report.NewPeriod("", start.Format(time.DateOnly), f.Now().Format(time.DateOnly), f.Now()))

	measure := func(unit string, work func()) {
		began := time.Now()
		work()
		b.ReportMetric(time.Since(began).Seconds(), unit)
	}
	reportDays := func() {
		delivered := 0
		for _, day := range month.Split(false) {
			sum := must(f.Reports().Dispatch(ctx, day))
			sum.ToAssign.PercentileSeconds(90)
			sum.ToDeliver.PercentileSeconds(90)
			delivered += sum.States[order.Delivered]
		}
		if delivered != *historyOrders+1 {
			b.Fatalf("the report has %d orders", delivered)
		}
	}
	measure("s/days-unsummed", reportDays)
	measure("s/summing", f.sumHours)
	measure("s/days", reportDays)

	auditUpTo := func(name string, scope AuditScope) {
		heap := startWatchingHeap()
		measure("s/audit-"+name, func() {
			if found := must(f.store.AuditPart(ctx, scope)); len(found.Violations) > 0 || found.Orders == 0 {
				b.Fatalf("%d orders, and %+v", found.Orders, found.Violations[:min(len(found.Violations), 5)])
			}
		})
		b.ReportMetric(heap()/1e6, "heap-MB/audit-"+name)
		runtime.GC()
	}
	auditUpTo("3-days", AuditScope{StartDate: month[1].Date, EndDate: month[3].Date})
	auditUpTo("all", AuditScope{})
	measure("s/pruning-a-day", func() { f.pruneOlderThan(29 * oneDay) })
}

// storeDeliveries delivers an order, and then stores copies of all its rows, placed at even steps from a time.
func (f *fixture) storeDeliveries(count int, start time.Time, step time.Duration) {
	c, model := f.onlineCourier(), f.place()
	must(0, f.command(c, order.Accept, f.offer(model, c, f.onlineCourier(), f.onlineCourier())[0]))
	for _, kind := range []order.CommandKind{order.PickUp, order.Depart, order.Deliver} {
		must(0, f.command(c, kind, model))
	}

	timeType := "DATETIME"
	if f.config.MySQL != "" {
		timeType += "(6)"
	}
	f.exec("CREATE TABLE copies (n INT PRIMARY KEY, own_id CHAR(36), placed " + timeType + ", ended " + timeType + ")")
	for first := 0; first < count; first += rowsPerStatement {
		var values []any
		for n := first; n < min(count, first+rowsPerStatement); n++ {
			placed := Storable(start.Add(time.Duration(n) * step))
			ended := Storable(placed.Add(time.Duration(n%997) * 1234567 * time.Microsecond))
			values = append(values, n+1, fmt.Sprintf("%036d", n), placed, ended)
		}
		f.exec("INSERT INTO copies VALUES "+strings.Repeat(", (?, ?, ?, ?)", len(values)/4)[2:], values...)
	}
	for _, table := range []string{"orders", "order_events", "offers", "ledger_lines", "commands"} {
		f.copyOrdersRows(table, model, count)
	}
	f.exec("DROP TABLE copies")
}

// copyOrdersRows gives each row of the table copies its own of a table's rows, which are all of one order.
func (f *fixture) copyOrdersRows(table, modelID string, count int) {
	ownID := func(column string) string { return "REPLACE(m." + column + ", '" + modelID + "', own_id)" }
	own := map[string]string{
		"id": "own_id", "order_id": "own_id", "offer_id": ownID("offer_id"), "target": ownID("target"),
		"number": "n", "idempotency_key": "own_id", "created_at": "placed", "finished_at": "ended",
		"command_id":      "CASE command_id WHEN '' THEN '' ELSE CONCAT(n, command_id) END",
		"courier_version": "CASE courier_version WHEN 0 THEN 0 ELSE courier_version + 10 * n END",
	}
	if table == "order_events" {
		own["created_at"] = "CASE actor_role WHEN 'courier' THEN ended ELSE placed END"
	}
	columns := f.columnsToCopy(table)
	values := lists.Map(columns, func(name string) string {
		if own[name] != "" {
			return own[name]
		}
		return "m.`" + name + "`"
	})
	insert := fmt.Sprintf("INSERT INTO %s (`%s`) SELECT %s FROM copies CROSS JOIN model m",
		table, strings.Join(columns, "`, `"), strings.Join(values, ", "))
	// A statement for them all would run out of time.
	const copiesAtOnce = 2000
	f.exec("CREATE TABLE model AS SELECT * FROM " + table)
	for done := 0; done < count; done += copiesAtOnce {
		f.exec(insert+" WHERE n > ? AND n <= ? ORDER BY n, m.id", done, done+copiesAtOnce)
	}
	f.exec("DROP TABLE model")
}

// columnsToCopy leaves out those that the database fills in.
func (f *fixture) columnsToCopy(table string) []string {
	rows := must(f.beneath().Query("SELECT * FROM " + table + " LIMIT 0"))
	defer func() { _ = rows.Close() }()
	return slices.DeleteFunc(must(rows.Columns()), func(name string) bool {
		return name == "reference_lower" || name == "id" && table != "orders"
	})
}
