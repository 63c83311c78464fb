package store

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/testdb"
)

var (
	playedFolder = flag.String("data", "", "a stopped server's folder, for BenchmarkTheSpaceOfAnOrder")
	playedCopies = flag.Int("copies", 100, "how many times over MySQL is given that folder's orders; up to 900")
)

// These grow with the number of orders. The others grow with the couriers and merchants, or have a limit.
const tablesOfOrders = "('orders', 'order_events', 'packed_histories', 'offers', 'commands', 'ledger_lines', " +
	"'payments', 'repeats', 'notices', 'phone_keys', 'messages', 'past_offers', 'hour_sums', 'stale_hours')"

// It ages a copy of a folder by a year, with and without retention. Give it -benchtime 1x.
// Pages count however empty they are. MySQL takes space a megabyte at a time for each index, which would swamp
// a few orders, so its figure is that of many copies of the aged database.
func BenchmarkTheSpaceOfAnOrder(b *testing.B) {
	if *playedFolder == "" {
		b.Skip("give it -data")
	}
	ctx := b.Context()
	for _, name := range []string{"new", "aged", "aged-and-pruned"} {
		b.Run(name, func(b *testing.B) {
			var ahead atomic.Int64
			config := Config{DataDir: b.TempDir()}
			config.Clock = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
			must(0, os.CopyFS(config.DataDir, os.DirFS(*playedFolder)))
			f := &fixture{t: b, store: must(Open(ctx, config))}
			for _, id := range must(f.store.global.CityIDs(ctx, "", 0)) {
				f.Shard = f.store.Shard(id)
				if name != "new" {
					ahead.Add(int64(365 * oneDay))
					f.age(name == "aged-and-pruned")
				}
			}
			const pages = "SELECT tbl_name, SUM(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name IN "
			onSQLite := f.sumByTable(pages + tablesOfOrders)
			must(0, f.store.Close())

			config.MySQL = testdb.MySQL(b)
			copied := must(Copy(ctx, config, func(CopiedTable) {}))
			f.store = must(Open(ctx, config))
			defer func() { _ = f.store.Close() }()
			for _, table := range copied.Tables {
				if strings.Contains(tablesOfOrders, "'"+table.Name+"'") {
					f.copyToOtherCities(table.Name, *playedCopies-1)
				}
			}
			const lengths = "SELECT table_name, SUM(data_length + index_length) FROM information_schema.tables " +
				"WHERE table_schema = DATABASE() AND table_name IN "
			onMySQL := f.sumByTable(lengths + tablesOfOrders)
			if len(copied.Audit.Violations) > 0 {
				b.Fatalf("audit: %+v", copied.Audit.Violations[0])
			}
			reportPerOrder(b, "sqlite", onSQLite, copied.Audit.Orders)
			reportPerOrder(b, "mysql", onMySQL, *playedCopies*copied.Audit.Orders)
		})
	}
}

// copyToOtherCities repeats a table's rows on MySQL, with a number in place of the start of their city's ID.
func (f *fixture) copyToOtherCities(table string, count int) {
	columns := f.columnsToCopy(table)
	values := lists.Map(columns, func(name string) string {
		if name == cityColumn || name == "id" {
			return "CONCAT(copies.number, SUBSTRING(" + name + ", 4))"
		}
		return "model.`" + name + "`"
	})
	const format = "INSERT INTO %s (`%s`) SELECT %s FROM model, (SELECT '%03d' AS number) copies ORDER BY model.id"
	f.exec("CREATE TABLE model AS SELECT * FROM " + table)
	for n := range count {
		f.exec(fmt.Sprintf(format, table, strings.Join(columns, "`, `"), strings.Join(values, ", "), 100+n))
	}
	f.exec("DROP TABLE model")
	f.exec("ANALYZE TABLE " + table)
}

// sumByTable takes a query for a table's name and a sum, which it groups.
func (f *fixture) sumByTable(query string) map[string]int {
	rows := must(f.beneath().Query(query + " GROUP BY 1"))
	defer func() { _ = rows.Close() }()
	sums := make(map[string]int)
	for rows.Next() {
		var table string
		var sum int
		must(0, rows.Scan(&table, &sum))
		sums[table] = sum
	}
	return must(sums, rows.Err())
}

func reportPerOrder(b *testing.B, name string, bytesByTable map[string]int, orders int) {
	total, each := 0, make(map[string]int)
	for table, bytes := range bytesByTable {
		total += bytes
		each[table] = bytes / orders
	}
	b.Log(name, each)
	b.ReportMetric(float64(total/orders), "B/order-"+name)
}

// age does all that the janitor would, in its order.
func (f *fixture) age(withRetention bool) {
	ctx, monthAgo := f.t.Context(), f.Now().Add(-30*oneDay)
	f.sumHours()
	if withRetention {
		f.pruneOlderThan(30 * oneDay)
	}
	for more := true; more; {
		more = must(f.EraseFinished(ctx, monthAgo))
	}
	if withRetention {
		f.pruneOlderThan(30 * oneDay)
	}
	for more := true; more; {
		more = must(f.NumberNotices(ctx))
		more = must(f.PruneNotices(ctx, f.Now(), false)) || more
	}
}
