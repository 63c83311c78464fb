//go:build unix

package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lab/vtcombo"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/store/internal/ent"
	"github.com/courierd/courierd/store/internal/vitess"
)

// onTwoShards returns a fixture with a city on each shard, and those cities by shard.
func onTwoShards(t *testing.T) (*fixture, *vtcombo.Vitess, map[string]string) {
	cluster := testdb.Vitess(t)
	f := newFixture(t, cluster.DSN())
	cities := map[string]string{must(cluster.ShardOf(t.Context(), f.city.ID)): f.city.ID}
	for i := 0; len(cities) < 2; i++ {
		id := fmt.Sprint("city", i)
		if shard := must(cluster.ShardOf(t.Context(), id)); cities[shard] == "" {
			f.newCity(id)
			cities[shard] = id
		}
	}
	return f, cluster, cities
}

func (f *fixture) goTo(cityID string) {
	f.Shard = f.store.Shard(cityID)
	f.city = must(f.City(f.t.Context()))
}

func (f *fixture) tryToPlace() error {
	return second(f.placeAs(order.Request{Key: f.unique()}, order.Order{}))
}

func (f *fixture) requireCities(want ...string) {
	f.t.Helper()
	slices.Sort(want)
	if got := must(f.store.Global().CityIDs(f.t.Context(), "", 0)); !slices.Equal(got, want) {
		f.t.Errorf("the cities are %v, want %v", got, want)
	}
}

func (f *fixture) await(what string, holds func() bool) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), 2*time.Minute)
	defer cancel()
	for tick := time.Tick(20 * time.Millisecond); !holds(); <-tick {
		if ctx.Err() != nil {
			f.t.Fatalf("it never happened that %s", what)
		}
	}
}

// Every other test relies on this.
func TestOnVitessAStatementThatSpansShardsIsRefused(t *testing.T) {
	_, cluster, cities := onTwoShards(t)
	db := must(sql.Open("mysql", cluster.DSN()))
	defer func() { _ = db.Close() }()
	if _, err := db.Exec("SELECT id FROM orders"); !strings.Contains(fmt.Sprint(err), "scatter") {
		t.Errorf("a read of all shards: %v", err)
	}
	tx := must(db.Begin())
	defer func() { _ = tx.Rollback() }()
	must(tx.Exec("UPDATE cities SET epoch = 1 WHERE id = '" + cities["-80"] + "'"))
	_, err := tx.Exec("UPDATE cities SET epoch = 1 WHERE id = '" + cities["80-"] + "'")
	if !strings.Contains(fmt.Sprint(err), "multi-db") {
		t.Errorf("a transaction on two shards: %v", err)
	}
}

func TestOnVitessAShardThatIsDownStopsOnlyItsCities(t *testing.T) {
	// vtgate sends what names no table to the first shard, so that one's loss differs.
	for down, up := range map[string]string{"-80": "80-", "80-": "-80"} {
		t.Run(down, func(t *testing.T) {
			f, cluster, cities := onTwoShards(t)
			ctx := t.Context()
			f.goTo(cities[down])
			must(0, cluster.StopServing(ctx, down))
			defer func() { must(0, cluster.Serve(ctx, down)) }()

			// These are more than the connections that a node has for a shard.
			stranded := f.Shard
			failures := race(100, func(int) error {
				err := second(stranded.RaiseEpoch(ctx))
				return fmt.Errorf("unavailable: %v, %s", Unavailable(err), f.store.Diagnose(err))
			})
			const want = "unavailable: true, the database's shard that holds this city is not serving"
			if failures[want] != 100 {
				t.Errorf("its calls got %v", failures)
			}
			if got := f.store.ShardsUp(); f.store.Down() || !maps.Equal(got, map[string]bool{down: false, up: true}) {
				t.Errorf("down is %v, and the shards are %v", f.store.Down(), got)
			}

			// A node that starts now has no connection yet, and knows no city.
			must(0, f.store.Close())
			f.open()
			f.requireCities(cities[down], cities[up])
			f.goTo(cities[up])
			expect(t, "assigning in the other city", f.assign(f.place(), f.onlineCourier()), "OK")

			must(0, cluster.Serve(ctx, down))
			isBack := func() bool { return second(f.store.Shard(cities[down]).RaiseEpoch(ctx)) == nil }
			f.await("the shard is back", isBack)
			f.requireCleanAudit()
		})
	}
}

func TestOnVitessCallsRideOutACutOver(t *testing.T) {
	const shard = "-80"
	begin := func(t *testing.T) (*fixture, *vtcombo.Vitess) {
		f, cluster, cities := onTwoShards(t)
		// However slow the machine, the cut-over then takes no time.
		must(0, f.store.Close())
		stopped := time.Now()
		f.config.Clock = func() time.Time { return stopped }
		f.open()
		f.goTo(cities[shard])
		return f, cluster
	}
	requireOneOrder := func(f *fixture, placed error) {
		expect(f.t, "placing", placed, "OK")
		if stored := must(f.Orders(f.t.Context(), OrderFilter{}, Page{Size: 10})); len(stored) != 1 {
			f.t.Errorf("%d orders are stored", len(stored))
		}
		f.requireCleanAudit()
	}

	t.Run("the shard stops serving", func(t *testing.T) {
		f, cluster := begin(t)
		must(0, cluster.StopServing(t.Context(), shard))
		placed, sent := make(chan error), f.statements.next("SELECT")
		go func() { placed <- f.tryToPlace() }()
		<-sent
		select {
		case err := <-placed:
			t.Errorf("while the shard did not serve, the caller got %v", err)
			close(placed)
		case <-time.After(time.Second):
		}
		must(0, cluster.Serve(t.Context(), shard))
		requireOneOrder(f, <-placed)
	})

	// vtgate holds back no statement of a transaction that has begun.
	t.Run("a table is denied in mid-transaction", func(t *testing.T) {
		f, cluster := begin(t)
		must(0, cluster.DenyTable(t.Context(), shard, "order_events"))
		placed, refused := make(chan error), f.statements.next("INSERT INTO order_events")
		go func() { placed <- f.tryToPlace() }()
		<-refused
		select {
		case <-f.statements.next("INSERT INTO orders"):
		case err := <-placed:
			t.Errorf("the caller got %v", err)
			close(placed)
		}
		must(0, cluster.AllowTable(t.Context(), shard, "order_events"))
		requireOneOrder(f, <-placed)
	})
}

func TestOnVitessOverTenThousandRowsAreReadAndChanged(t *testing.T) {
	const count = 10_001
	f := newFixture(t, testdb.Vitess(t).DSN())
	ctx := t.Context()
	fixes := make(map[string]courier.Fix)
	for i := range count {
		fixes[fmt.Sprint(i)] = courier.Fix{Time: f.Now()}
	}
	must(0, f.SavePositions(ctx, fixes))
	if got := len(must(f.Positions(ctx))); got != count {
		t.Errorf("%d positions were read", got)
	}

	must(f.CreateWebhook(ctx, webhook.Webhook{ID: "hook"}, admin))
	f.place()
	must(f.NumberNotices(ctx))
	f.copyRow("deliveries", count, func(int) map[string]any { return nil })
	expect(t, "deleting the webhook", f.DeleteWebhook(ctx, "hook", admin), "OK")
	if left := must(f.Backlog(ctx, "hook")).Waiting; left != 0 {
		t.Errorf("%d deliveries are left", left)
	}
}

func TestOnVitessOnlyASnapshotMissesLaterCommits(t *testing.T) {
	f := newFixture(t, testdb.Vitess(t).DSN())
	ctx := t.Context()
	for name, test := range map[string]struct {
		begin     func() (*ent.Tx, error)
		seesLater bool
	}{
		"a snapshot": {func() (*ent.Tx, error) { return f.beginSnapshot(ctx) }, false},
		"a change":   {func() (*ent.Tx, error) { return f.writer.Tx(ctx) }, true},
	} {
		tx := must(test.begin())
		before := must(readEpoch(ctx, tx.Client()))
		must(f.RaiseEpoch(ctx))
		if seesLater := must(readEpoch(ctx, tx.Client())) > before; seesLater != test.seesLater {
			t.Errorf("%s sees a later commit: %v", name, seesLater)
		}
		must(0, tx.Rollback())
	}
}

func TestOnVitessNoReadSharesTheAnswerOfAnEarlierOne(t *testing.T) {
	f := newFixture(t, testdb.Vitess(t).DSN())
	const query = "SELECT CONCAT(SLEEP(0.5), UUID()) FROM cities WHERE id = ?"
	answers := race(4, func(int) error {
		return fmt.Errorf("%v", must(vitess.Column[string](f.reader.QueryContext(t.Context(), query, f.city.ID))))
	})
	if len(answers) != 4 {
		t.Errorf("four reads got %v", answers)
	}
}

func TestOnVitessACityIsListedOnceItsShardHasIt(t *testing.T) {
	f := newFixture(t, testdb.Vitess(t).DSN())
	// One node died before it stored its city, and another just after.
	must(f.store.db.Writers.Exec(vitess.EnterCity, "abandoned"))
	must(f.store.db.Writers.Exec("UPDATE city_directory SET confirmed = FALSE"))
	f.requireCities("beijing")
	if got := must(f.store.Global().CityIDs(t.Context(), "", 1)); !slices.Equal(got, []string{"beijing"}) {
		t.Errorf("the first page is %v", got)
	}
	expect(t, "a repeat", second(f.CreateCity(t.Context(), city.City{TimeZone: time.UTC}, admin)), "ALREADY_EXISTS")
	f.newCity("abandoned")
	f.requireCities("abandoned", "beijing")
}

func TestOnVitessMigratingAgainMendsWhatACrashOrARestoreLeft(t *testing.T) {
	f, _, cities := onTwoShards(t)
	ctx, global := t.Context(), f.store.db.Writers
	f.place()
	const imported = 5_000_000
	f.exec("UPDATE order_events SET id = id + ?", imported)
	f.exec("ALTER TABLE orders DROP COLUMN claims")
	must(global.Exec("DELETE FROM schema_versions WHERE version_id > 5"))
	must(global.Exec("DELETE FROM city_directory"))
	must(global.Exec(vitess.ConfirmCity, "gone"))
	must(global.Exec("ALTER VSCHEMA ON courierd.jobs DROP AUTO_INCREMENT"))
	if _, err := Open(ctx, f.config); !strings.Contains(fmt.Sprint(err), "courierd migrate") {
		t.Errorf("a node that starts first: %v", err)
	}

	if got := race(2, func(int) error { return second(Migrate(ctx, f.config)) }); got["OK"] != 2 {
		t.Fatalf("two migrations at once: %v", got)
	}
	expect(t, "close", must(Open(ctx, f.config)).Close(), "OK")
	f.requireCities(slices.Collect(maps.Values(cities))...)
	expect(t, "assign", f.assign(f.place(), f.onlineCourier()), "OK")
	if lowest := must(vitess.Column[int](f.beneath().Query("SELECT MIN(id) FROM order_events"))); lowest[0] < imported {
		t.Errorf("an event got the ID %d", lowest[0])
	}
	// The next test wants the column where it was.
	f.exec("ALTER TABLE orders MODIFY claims MEDIUMTEXT AFTER dropoff_phone")
}

func TestOnVitessAWrongSetUpIsNamed(t *testing.T) {
	dsn := testdb.Vitess(t).DSN()
	for want, config := range map[string]Config{
		"serves no keyspace courierd2":            {MySQL: dsn + "2"},
		"needs a keyspace courierd_global_global": {MySQL: dsn + "_global"},
		"--mysql-replica cannot":                  {MySQL: dsn, Replica: dsn},
	} {
		if _, err := Open(t.Context(), config); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
