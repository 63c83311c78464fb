package store

import (
	"flag"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testdb"
)

var playedFolder = flag.String("data", "", "a stopped server's folder, for BenchmarkTheSpaceOfAnOrder")

// These grow with the number of orders. The others grow with the couriers and merchants, or have a limit.
const tablesOfOrders = "('orders', 'order_events', 'packed_histories', 'offers', 'commands', 'ledger_lines', " +
	"'payments', 'repeats', 'notices', 'phone_keys', 'messages', 'hour_sums', 'stale_hours')"

// It ages a copy of a folder by a year, with and without retention. Give it -benchtime 1x.
// SQLite's pages count however empty they are. MySQL's figure is that of a copy of the aged database.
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
			var onSQLite, onMySQL float64
			const pages = "SELECT SUM(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name IN "
			must(0, f.beneath().QueryRow(pages+tablesOfOrders).Scan(&onSQLite))
			must(0, f.store.Close())

			config.MySQL = testdb.MySQL(b)
			copied := must(Copy(ctx, config, func(CopiedTable) {}))
			f.store = must(Open(ctx, config))
			defer func() { _ = f.store.Close() }()
			for _, table := range copied.Tables {
				f.exec("ANALYZE TABLE `" + table.Name + "`")
			}
			const lengths = "SELECT SUM(data_length + index_length) FROM information_schema.tables " +
				"WHERE table_schema = DATABASE() AND table_name IN "
			must(0, f.beneath().QueryRow(lengths+tablesOfOrders).Scan(&onMySQL))
			if len(copied.Audit.Violations) > 0 {
				b.Fatalf("audit: %+v", copied.Audit.Violations[0])
			}
			b.ReportMetric(onSQLite/float64(copied.Audit.Orders), "B/order-sqlite")
			b.ReportMetric(onMySQL/float64(copied.Audit.Orders), "B/order-mysql")
		})
	}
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
	for more := true; more; {
		more = must(f.NumberNotices(ctx))
		more = must(f.PruneNotices(ctx, f.Now(), false)) || more
	}
}
