package city

import (
	"context"
	"database/sql"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/store"
)

func quietConfig(db *store.Store) Config {
	return Config{
		Store:      db,
		Fleet:      fleet.Config{OnIgnored: func(refusal.Reason) {}},
		HearsAll:   func() bool { return true },
		OnDigest:   func(Digest) {},
		OnDeadline: func(string, time.Duration) {},
		OnFailure:  func(context.Context, string) {},
		OnGone:     func(string) {},
		Log:        slog.New(slog.DiscardHandler),
	}
}

// testNode has the cities "a" and "b" on SQLite, each with the courier "c".
type testNode struct {
	*Runtimes
	t   *testing.T
	sql *sql.DB
}

func newTestNode(t *testing.T, edit func(*Config)) testNode {
	t.Parallel()
	dir := t.TempDir()
	db := must(store.Open(t.Context(), store.Config{DataDir: dir}))
	raw := must(sql.Open("sqlite", filepath.Join(dir, "courierd.db")+"?_pragma=busy_timeout(10000)"))
	t.Cleanup(func() { _, _ = raw.Close(), db.Close() })
	for _, id := range []string{"a", "b"} {
		record := city.City{Currency: "CNY", TimeZone: time.UTC, Settings: settings.Default()}
		must(db.Shard(id).CreateCity(t.Context(), record, order.System))
		c := courier.Courier{City: id, ID: "c", Vehicle: courier.Bicycle, Availability: courier.Offline}
		must(db.Shard(id).CreateCourier(t.Context(), c, order.System))
	}
	config := quietConfig(db)
	edit(&config)
	cities := NewRuntimes(config)
	t.Cleanup(cities.Close)
	return testNode{cities, t, raw}
}

// connect opens the courier's session, and returns a context that ends with it.
func (n testNode) connect(cityID string) context.Context {
	stream, end := context.WithCancelCause(n.t.Context())
	must(must(n.Couriers(stream, cityID)).Connect("c", time.Now(), end))
	return stream
}

func (n testNode) await(what string, holds func() bool) {
	n.t.Helper()
	giveUp := time.Now().Add(time.Minute)
	for tick := time.Tick(10 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(giveUp) {
			n.t.Fatalf("it never came about that %s", what)
		}
	}
}

func (n testNode) awaitFreed(couriers weak.Pointer[fleet.City], shard weak.Pointer[store.Shard]) {
	n.t.Helper()
	n.await("the memory was freed", func() bool {
		runtime.GC()
		return couriers.Value() == nil && shard.Value() == nil
	})
}

func TestUnloadingFreesOneCityAndEndsItsStreams(t *testing.T) {
	n := newTestNode(t, func(c *Config) { c.Fleet.Clustered = true })
	stream, otherStream := n.connect("a"), n.connect("b")
	a := n.Find("a")
	a.BeginTerm()
	must(n.Board(t.Context(), "a"))
	a.TakeUnsent()
	old := must(n.Couriers(t.Context(), "a"))
	oldCouriers, oldShard := weak.Make(old), weak.Make(n.Store.Shard("a"))
	must(n.sql.Exec("UPDATE couriers SET name = 'renamed' WHERE city = 'a'"))

	a.Unload()
	if got := context.Cause(stream); refusal.ReasonOf(got) != refusal.ServerStopping || otherStream.Err() != nil {
		t.Errorf("the city's stream ended with %v, and the other's with %v", got, otherStream.Err())
	}
	if _, err := old.Connect("c", time.Now(), func(error) {}); err == nil {
		t.Error("a stream that came too late was left open on the unloaded city")
	}
	if told := a.TakeUnsent(); len(told) != 1 || !told[0].Opened.IsZero() {
		t.Errorf("the other nodes hear %+v, and not that the stream has ended", told)
	}
	n.awaitFreed(oldCouriers, oldShard)
	if c, _ := must(n.Couriers(t.Context(), "a")).Courier("c"); c.Name != "renamed" {
		t.Errorf("the next use found %+v", c.Courier)
	}
	if _, owned := a.Term(); !owned || a.Failing() {
		t.Errorf("owned: %v, failing: %v", owned, a.Failing())
	}
}

func TestACityThatIsGoneFromTheDatabaseIsDropped(t *testing.T) {
	var gone []string
	n := newTestNode(t, func(c *Config) { c.OnGone = func(id string) { gone = append(gone, id) } })
	stream := n.connect("a")
	n.Find("a").BeginTerm()
	couriers, shard := weak.Make(must(n.Couriers(t.Context(), "a"))), weak.Make(n.Store.Shard("a"))
	must(n.sql.Exec("DELETE FROM cities WHERE id = 'a'"))

	must(0, n.list(t.Context()))
	_, err := n.Couriers(t.Context(), "a")
	if refusal.ReasonOf(err) != refusal.NotFound || stream.Err() == nil || !slices.Equal(gone, []string{"a"}) {
		t.Errorf("a use gets %v, the stream %v, and %v are gone", err, stream.Err(), gone)
	}
	n.awaitFreed(couriers, shard)
}

func TestAPanicInADutysGoroutineRestartsOnlyItsCityAndAlertsOnce(t *testing.T) {
	starts := map[string]chan time.Time{"a": make(chan time.Time, 10), "b": make(chan time.Time, 10)}
	alerts := make(chan string, 10)
	n := newTestNode(t, func(c *Config) {
		c.OnFailure = func(_ context.Context, id string) { alerts <- id }
		c.Duties = []Duty{func(ctx context.Context, owned Owned) {
			starts[owned.ID] <- time.Now()
			var work guard.Group
			work.Go(ctx, func() { <-ctx.Done() })
			if owned.ID == "a" {
				work.Go(ctx, func() { panic("a bug") })
			}
			work.Wait()
		}}
	})
	stream, otherStream := n.connect("a"), n.connect("b")
	n.Find("b").BeginTerm()
	n.Find("a").BeginTerm()
	n.await("the duty started three times", func() bool { return len(starts["a"]) >= 3 })

	first, second, third := <-starts["a"], <-starts["a"], <-starts["a"]
	if second.Sub(first) < firstPause || third.Sub(second) < 2*firstPause {
		t.Errorf("the pauses were %v and %v", second.Sub(first), third.Sub(second))
	}
	if stream.Err() == nil || !n.Find("a").Failing() || len(alerts) != 1 || <-alerts != "a" {
		t.Errorf("its stream has %v, and failing is %v; want one alert too", stream.Err(), n.Find("a").Failing())
	}
	if otherStream.Err() != nil || n.Find("b").Failing() || len(starts["b"]) != 1 {
		t.Errorf("the other city's stream has %v, and its duty started %d times", otherStream.Err(), len(starts["b"]))
	}
}

func TestAnUnreadableCityKeepsNoOtherFromLoading(t *testing.T) {
	n := newTestNode(t, func(*Config) {})
	must(n.sql.Exec("UPDATE cities SET version = version + 1, settings = '{' WHERE id = 'a'"))
	if err := n.list(t.Context()); err != nil || !slices.Equal(n.Listed(), []string{"a", "b"}) {
		t.Fatalf("the listing gave %v and %v", n.Listed(), err)
	}
	n.await("the damaged city failed", n.Find("a").Failing)
	n.await("the other loaded with no call for it", func() bool {
		_, known := n.Find("b").hold().couriers.Courier("c")
		return known
	})
}

func TestACityThatBecomesUnreadableKeepsItsStreamsAndIsRefreshedOnceMended(t *testing.T) {
	n := newTestNode(t, func(*Config) {})
	stream := n.connect("a")
	couriers := must(n.Couriers(t.Context(), "a"))
	must(n.sql.Exec("UPDATE cities SET version = version + 1, name = 'new', time_zone = 'Mars/Base' WHERE id = 'a'"))
	n.Find("a").Resync()
	n.await("the city failed", n.Find("a").Failing)

	must(n.sql.Exec("UPDATE cities SET time_zone = 'UTC'"))
	n.await("the city was read again", func() bool { return couriers.Record().Name == "new" })
	if stream.Err() != nil {
		t.Errorf("the stream ended with %v", context.Cause(stream))
	}
}

func TestThePauseDoublesToALimitAndStartsOverAfterARecovery(t *testing.T) {
	r := retry{}.afterFailure(time.Now())
	var seconds []float64
	for range 8 {
		seconds = append(seconds, r.pause.Seconds())
		duringPause := r.at.Add(-time.Millisecond)
		r = r.afterFailure(duringPause).afterFailure(r.at)
	}
	if want := []float64{1, 2, 4, 8, 16, 32, 60, 60}; !slices.Equal(seconds, want) {
		t.Errorf("the pauses were %v, want %v", seconds, want)
	}
	later := r.at.Add(recoveredAfter)
	if r.failing(later) || r.afterFailure(later).pause != firstPause {
		t.Errorf("after a recovery: %+v", r.afterFailure(later))
	}
}
