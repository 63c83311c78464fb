package city

import (
	"database/sql"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/store"
)

var stored = flag.Int("stored", 5_000_000, "finished orders in BenchmarkTimeouts' larger database")

func TestMain(m *testing.M) {
	defer testdb.Stop()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// town is a city on MySQL, with a history of finished orders.
type town struct {
	*store.Store
	b      *testing.B
	sql    *sql.DB
	city   city.City
	cities *Runtimes
	keys   int
}

func newTown(b *testing.B, finished int) *town {
	dsn, t := testdb.MySQL(b), &town{b: b}
	notice := func(change store.Change) { t.cities.Notice(change) }
	t.Store = must(store.Open(b.Context(), store.Config{MySQL: dsn, OnChange: notice}))
	t.cities = NewRuntimes(quietConfig(t.Store))
	t.sql = must(sql.Open("mysql", dsn))
	b.Cleanup(func() { _, _ = t.Close(), t.sql.Close() })
	city := city.City{ID: "town", Currency: "CNY", TimeZone: time.UTC, Settings: settings.Default()}
	t.city = must(t.Shard("town").CreateCity(b.Context(), city, order.System))
	model := t.place("customer", time.Hour)
	must(t.Shard("town").Act(b.Context(), order.Act{Kind: order.ActCancel, OrderID: model.ID}, order.System))
	t.multiply(model.ID, finished)
	return t
}

// multiply copies a finished order's row, under IDs that sort before any real one.
func (t *town) multiply(id string, count int) {
	t.sql.SetMaxOpenConns(1)
	var names string
	for _, statement := range []string{
		"SET GLOBAL innodb_buffer_pool_size = 4294967296, innodb_redo_log_capacity = 2147483648",
		"SET SESSION cte_max_recursion_depth = 50000",
		"CREATE TEMPORARY TABLE model SELECT * FROM orders WHERE id = '" + id + "'",
	} {
		must(t.sql.Exec(statement))
	}
	row := t.sql.QueryRow(`SELECT GROUP_CONCAT(column_name ORDER BY ordinal_position)
		FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'orders'`)
	columns := strings.Split(*must(&names, row.Scan(&names)), ",")
	for i, name := range columns {
		if name == "id" || name == "number" || name == "idempotency_key" {
			columns[i] = "LPAD(n, 16, '0')"
		}
	}
	for from := 0; from < count; from += 50_000 {
		const insert = `INSERT INTO orders
			WITH RECURSIVE copies (n) AS (SELECT %d UNION ALL SELECT n + 1 FROM copies WHERE n < %d)
			SELECT %s FROM copies, model`
		must(t.sql.Exec(fmt.Sprintf(insert, from, min(from+50_000, count)-1, strings.Join(columns, ","))))
	}
}

func (t *town) place(customerID string, timeToPay time.Duration) order.Order {
	t.keys++
	o := order.Order{CustomerID: customerID, Pickup: order.Stop{Point: geo.Point{Lat: 39.9, Lng: 116.4}}}
	o.ChooseBasis(t.city.Tariffs, settings.Rules{Settings: t.city.Settings}, t.city.Currency, t.Now())
	must(o, o.ApplyTariffs(t.city.Tariffs, t.city.Currency))
	request := order.Request{Key: fmt.Sprint("key", t.keys)}
	terms := func(city.City) (order.Order, error) { return o, nil }
	placed := must(t.Shard("town").PlaceOrder(t.b.Context(), request, order.System, terms, nil))
	if placed.State != order.Created {
		return placed
	}
	// No setting gives each order a deadline of its own.
	placed.DueTime = store.Storable(placed.CreateTime.Add(timeToPay))
	const setDeadline = "UPDATE orders SET due_at = ?, step_ends_at = ? WHERE id = ?"
	must(t.sql.Exec(setDeadline, placed.DueTime, placed.DueTime, placed.ID))
	t.Shard("town").Forget(store.Change{OrderIDs: []string{placed.ID}})
	return placed
}

func (t *town) dispatch() (stop func()) {
	t.cities = NewRuntimes(quietConfig(t.Store))
	t.cities.Add(t.city.ID).BeginTerm()
	return t.cities.Close
}

// await polls until an order passes a check, and returns when a reader first saw that.
func (t *town) await(id string, passes func(order.Order) bool) (order.Order, time.Time) {
	for tick := time.Tick(10 * time.Millisecond); ; <-tick {
		if o := must(t.Shard("town").Order(t.b.Context(), id)); passes(o) {
			return o, time.Now()
		}
	}
}

func cancelled(o order.Order) bool { return o.State == order.Cancelled }

// Run it once, with -benchtime 1x. It needs about 2 KB of disk for each stored order.
func BenchmarkTimeouts(b *testing.B) {
	const falling, within, scans = 2000, time.Minute, 2000
	small, large := newTown(b, 50_000), newTown(b, *stored)
	// Commits must cost what they do in production.
	must(large.sql.Exec("SET GLOBAL innodb_flush_log_at_trx_commit = 1"))
	for b.Loop() {
		var spent [2]time.Duration
		agendas := [2]*store.Agenda{small.Shard("town").Agenda(), large.Shard("town").Agenda()}
		for range falling {
			small.place("customer", time.Hour)
		}
		start := time.Now().Add(90 * time.Second)
		orders := make([]order.Order, falling)
		for i := range orders {
			orders[i] = large.place("customer", time.Until(start.Add(within*time.Duration(i)/falling)))
		}
		for i := range 2 * scans {
			before := time.Now()
			must(agendas[i%2].Read(b.Context(), nil))
			spent[i%2] += time.Since(before)
		}
		if time.Now().After(start) {
			b.Fatal("setting up ran into the first deadline")
		}
		stop := large.dispatch()
		var late []time.Duration
		early := 0
		for _, o := range orders {
			// The measured thing is the deadline itself, so there is nothing to look for before it.
			<-time.After(time.Until(o.DueTime))
			after, seen := large.await(o.ID, cancelled)
			late = append(late, seen.Sub(o.DueTime))
			if after.FinishTime.Before(o.DueTime) {
				early++
			}
		}
		stop()
		slices.Sort(late)
		b.ReportMetric(float64(spent[1])/float64(spent[0]), "scan-ratio")
		b.ReportMetric(float64(spent[1].Microseconds())/scans, "scan-µs")
		b.ReportMetric(late[falling*99/100-1].Seconds(), "late-p99-s")
		b.ReportMetric(late[falling-1].Seconds(), "late-max-s")
		b.ReportMetric(float64(early), "early")
		large.drainBacklog(5000)
	}
}

// drainBacklog starts dispatch on orders that fell due over the last hour, and places new ones meanwhile.
func (t *town) drainBacklog(count int) {
	var last order.Order
	for i := range count {
		last = t.place("customer", -time.Hour*time.Duration(count-i)/time.Duration(count))
	}
	start, slowest := time.Now(), time.Duration(0)
	defer t.dispatch()()
	for !cancelled(must(t.Shard("town").Order(t.b.Context(), last.ID))) {
		fresh := t.place("", 0)
		_, seen := t.await(fresh.ID, func(o order.Order) bool { return o.Version > fresh.Version })
		slowest = max(slowest, seen.Sub(fresh.CreateTime))
	}
	t.b.ReportMetric(time.Since(start).Seconds(), "backlog-s")
	t.b.ReportMetric(slowest.Seconds(), "new-order-max-s")
}
