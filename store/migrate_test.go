package store

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"entgo.io/ent/dialect/sql/schema"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/testdb"
	generated "github.com/courierd/courierd/store/internal/ent/migrate"
	"github.com/courierd/courierd/store/migrations"
)

func TestMigrationsMakeTheColumnsThatEntKnows(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		for _, table := range generated.Tables {
			db := f.beneath()
			if slices.Contains(globalTables, table.Name) {
				db = f.store.db.Readers
			}
			rows := must(db.QueryContext(t.Context(), "SELECT * FROM "+table.Name))
			// The database works this one out, and only an index reads it.
			got := slices.DeleteFunc(must(rows.Columns()), func(name string) bool { return name == "reference_lower" })
			expect(t, table.Name, rows.Close(), "OK")
			want := lists.Map(table.Columns, func(c *schema.Column) string { return c.Name })
			if !slices.Equal(got, want) {
				t.Errorf("%s has %v, and ent expects %v", table.Name, got, want)
			}
		}
	})
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	config := Config{MySQL: testdb.MySQL(t)}
	got := race(4, func(int) error {
		s, err := Open(t.Context(), config)
		if err != nil {
			return err
		}
		return s.Close()
	})
	f := newFixture(t, config.MySQL)
	var applied int
	query := "SELECT COUNT(*) FROM schema_versions WHERE version_id = 1"
	err := f.store.db.Readers.QueryRowContext(t.Context(), query).Scan(&applied)
	if got["OK"] != 4 || applied != 1 {
		t.Errorf("starts: %v; applied %d times, %v", got, applied, err)
	}
}

func TestAMigrationCutShortIsFinishedOnTheNextStart(t *testing.T) {
	f := newFixture(t, testdb.MySQL(t))
	must(f.store.db.Writers.ExecContext(t.Context(), "DELETE FROM schema_versions WHERE version_id > 0"))
	must(f.store.db.Writers.ExecContext(t.Context(), "DROP TABLE payments"))
	expect(t, "close", must(Open(t.Context(), f.config)).Close(), "OK")
	expect(t, "pay", f.pay(f.placeUnpaid(), "event", fare), "OK")
}

func TestTheLastMonthsLowRatingsBecomeComplaints(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		rated := func(stars, daysAgo int) string {
			id := f.place()
			f.exec(
				"UPDATE orders SET stars = ?, finished_at = ? WHERE id = ?",
				stars,
				f.Now().AddDate(0, 0, -daysAgo),
				id,
			)
			return id
		}
		low := rated(2, 29)
		rated(1, 31)
		rated(3, 1)
		folder := strings.TrimSuffix(f.store.db.Name, "3")
		migration := must(migrations.Files.ReadFile(folder + "/00010_add_complaints_and_plans.sql"))
		f.exec(string(regexp.MustCompile(`UPDATE orders[^;]*`).Find(migration)))
		open := must(f.Orders(t.Context(), OrderFilter{ComplaintState: order.ComplaintOpen}, Page{Size: 10}))
		if len(open) != 1 || open[0].ID != low {
			t.Errorf("%d complaints are open", len(open))
		}
	})
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		fromTheFuture := "INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, TRUE)"
		must(f.store.db.Writers.ExecContext(t.Context(), fromTheFuture))
		expect(t, "close", f.store.Close(), "OK")
		if _, err := Migrate(t.Context(), f.config); err == nil || !strings.Contains(err.Error(), "upgrade courierd") {
			t.Errorf("migrating: got %v", err)
		}
		for _, f.config.ReadOnly = range []bool{false, true} {
			if _, err := Open(t.Context(), f.config); err == nil || !strings.Contains(err.Error(), "upgrade courierd") {
				t.Errorf("read-only %v: got %v", f.config.ReadOnly, err)
			}
		}
	})
}

func TestASQLiteFolderHasOneServerAndAnyNumberOfReaders(t *testing.T) {
	config := Config{DataDir: filepath.Join(t.TempDir(), "数据 100% #1?")}
	reader := config
	reader.ReadOnly = true
	if _, err := Open(t.Context(), reader); err == nil {
		t.Error("a reader opened a database that does not exist")
	}
	server := must(Open(t.Context(), config))
	if _, err := Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), "another courierd") {
		t.Errorf("a second server: %v", err)
	}
	expect(t, "a reader", must(Open(t.Context(), reader)).Close(), "OK")
	expect(t, "close", server.Close(), "OK")
	must(os.Stat(filepath.Join(config.DataDir, "courierd.db")))
}
