package store

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/account"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/testdb"
	generated "github.com/courierd/courierd/store/internal/ent/migrate"
)

func intoEachDatabase(t *testing.T, test func(t *testing.T, source *fixture, config Config)) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		if dsn == "" {
			return
		}
		source := newFixture(t, "")
		test(t, source, Config{DataDir: source.config.DataDir, MySQL: dsn, Clock: source.config.Clock})
	})
}

// copyAway stops the fixture's store, copies it, and starts it again.
func (f *fixture) copyAway(ctx context.Context, config Config, onTable func(CopiedTable)) (Copied, error) {
	must(0, f.store.Close())
	defer f.open()
	return Copy(ctx, config, onTable)
}

// moveTo has the fixture go on in another database.
func (f *fixture) moveTo(config Config) {
	must(0, f.store.Close())
	f.config.MySQL = config.MySQL
	f.open()
}

func requireFailure(t *testing.T, what string, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func TestACopyHasEveryRowAndWorkGoesOnInIt(t *testing.T) {
	intoEachDatabase(t, func(t *testing.T, f *fixture, config Config) {
		ctx := t.Context()
		f.useEveryTable()
		f.newCity("shanghai")
		f.useEveryTable()
		must(f.store.Global().CreateAccount(ctx, account.Account{ID: "a", Email: "a@b.example"}, admin))
		must(0, f.store.Global().CountGuess(ctx, "a@b.example"))
		must(f.CreateMerchant(ctx, merchant.Merchant{ID: "odd", Name: "面馆 🍜 'a' \\ \"b\" ? "}, admin))
		packed := f.place()
		must(0, f.cancel(packed))
		f.ahead.Add(int64(4 * time.Hour))
		f.sumHours()
		f.pruneOlderThan(time.Hour)
		must(f.placeAs(order.Request{Key: "same"}, order.Order{CustomerID: "customer"}))
		c, waiting := f.onlineCourier(), f.place()
		offer := f.offer(waiting, c)[0]
		must(f.NumberNotices(ctx))
		_, cursor, _ := f.Notices(ctx, "", Cursor{}, 3)
		readAll := func() []any {
			notices, _, err := f.Notices(ctx, "", cursor, 100)
			return []any{
				must(f.History(ctx, waiting)), must(f.History(ctx, packed)), must(f.Merchant(ctx, "odd")),
				must(notices, err), must(f.Reports().Dispatch(ctx, f.lastDays())),
			}
		}
		before := readAll()

		copied := must(f.copyAway(ctx, config, func(CopiedTable) {}))
		counted := make(map[string]int)
		for _, table := range copied.Tables {
			counted[table.Name] = table.Target
		}
		for _, table := range generated.Tables {
			var want int
			must(0, f.beneath().QueryRow("SELECT COUNT(*) FROM "+table.Name).Scan(&want))
			if table.Name != "nodes" && (want == 0 || counted[table.Name] != want) {
				t.Errorf("%s has %d rows, and its copy %d", table.Name, want, counted[table.Name])
			}
		}

		f.moveTo(config)
		if after := readAll(); !reflect.DeepEqual(before, after) {
			t.Errorf("it read %+v, and now reads %+v", before, after)
		}
		expect(t, "accepting an offer from before", f.command(c, order.Accept, offer), "OK")
		f.place()
		f.requireCleanAudit()
		_, err := Copy(ctx, config, func(CopiedTable) {})
		requireFailure(t, "copying over it", err, "already has cities")
	})
}

func TestACopyThatWasCutShortIsFinishedThoughTheFolderHasChanged(t *testing.T) {
	intoEachDatabase(t, func(t *testing.T, f *fixture, config Config) {
		c := f.onlineCourier()
		cancelled := f.place()
		expect(t, "assign", f.assign(cancelled, c), "OK")
		must(0, f.writer.Discard.Create().SetPath("p").Exec(t.Context()))
		const manyPages = 2500
		f.copyRow("discards", manyPages, func(n int) map[string]any { return map[string]any{"path": fmt.Sprint(n)} })

		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err := f.copyAway(ctx, config, func(table CopiedTable) {
			if table.Name == "discards" {
				interrupt()
			}
		})
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("the first run: %v", err)
		}
		_, err = Open(t.Context(), config)
		requireFailure(t, "serving half a copy", err, "courierd copy")

		other := newFixture(t, "")
		other.exec("UPDATE cities SET id = 'elsewhere'")
		_, err = other.copyAway(t.Context(), Config{DataDir: other.config.DataDir, MySQL: config.MySQL}, nil)
		requireFailure(t, "copying another folder into it", err, "another folder")

		expect(t, "cancel", f.cancel(cancelled), "OK")
		f.place()
		f.exec("DELETE FROM discards WHERE id > ?", manyPages-100)
		for _, table := range must(f.copyAway(t.Context(), config, func(CopiedTable) {})).Tables {
			// Only its last page has changed.
			if table.Name == "discards" && (table.Target != manyPages-100 || table.Written != 400) {
				t.Errorf("got %+v", table)
			}
		}
		f.moveTo(config)
		if load := f.load(c); load != 0 {
			t.Errorf("the courier holds %d orders", load)
		}
		f.requireCleanAudit()
	})
}

func TestACopyNamesWhatStopsIt(t *testing.T) {
	f := newFixture(t, "")
	config := Config{DataDir: f.config.DataDir, MySQL: testdb.MySQL(t)}
	_, err := Copy(t.Context(), config, nil)
	requireFailure(t, "beside a server", err, "another courierd is serving")
	_, err = Copy(t.Context(), Config{DataDir: t.TempDir(), MySQL: config.MySQL}, nil)
	requireFailure(t, "an empty folder", err, "no database")

	// SQLite holds text of any length.
	f.exec("UPDATE cities SET name = ?", strings.Repeat("x", 101))
	_, err = f.copyAway(t.Context(), config, func(CopiedTable) {})
	requireFailure(t, "a value that does not fit", err, "table cities, city beijing")
}

func TestOrdersThatAreLeftInAFolderAreNoticed(t *testing.T) {
	f := newFixture(t, "")
	config := Config{DataDir: f.config.DataDir, MySQL: testdb.MySQL(t)}
	target := must(Open(t.Context(), config))
	defer func() { _ = target.Close() }()
	requireLeft := func(when, folder string, want bool) {
		t.Helper()
		if got := must(target.LeavesOrdersIn(t.Context(), folder)); got != want {
			t.Errorf("%s: got %v", when, got)
		}
	}
	requireLeft("with no database", t.TempDir(), false)
	requireLeft("with no order", config.DataDir, false)
	f.place()
	requireLeft("before a copy", config.DataDir, true)
	must(f.copyAway(t.Context(), config, func(CopiedTable) {}))
	requireLeft("after it", config.DataDir, false)
	f.place()
	requireLeft("once the folder has been served again", config.DataDir, true)
}
