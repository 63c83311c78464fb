package store

import (
	"database/sql"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/testdb"
)

func TestMain(m *testing.M) {
	defer testdb.Stop()
	m.Run()
}

var (
	admin = order.Actor{Role: "admin", ID: "root"}
	fare  = pricing.Money{Currency: "CNY", Minor: 1000}
)

// fixture is a store with one city, and a clock that a test can move on.
type fixture struct {
	*Shard
	store      *Store
	t          testing.TB
	config     Config
	city       city.City
	ahead      atomic.Int64
	counter    atomic.Int64
	statements statementLog
	// shardDatabases holds connections to the MySQL beneath Vitess, by city.
	shardDatabases map[string]*sql.DB
}

func onEachDatabase(t *testing.T, test func(*testing.T, *fixture)) {
	testdb.Each(t, func(t *testing.T, dsn string) { test(t, newFixture(t, dsn)) })
}

// onUnshardedDatabases is for tests of how a database runs a statement, which Vitess leaves to MySQL.
func onUnshardedDatabases(t *testing.T, test func(*testing.T, *fixture)) {
	t.Run("sqlite", func(t *testing.T) { test(t, newFixture(t, "")) })
	t.Run("mysql", func(t *testing.T) { test(t, newFixture(t, testdb.MySQL(t))) })
}

func newFixture(t testing.TB, dsn string) *fixture {
	f := &fixture{t: t, shardDatabases: make(map[string]*sql.DB)}
	clock := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	f.config = Config{MySQL: dsn, DataDir: t.TempDir(), Clock: clock}
	f.config.wrapDriver = f.statements.watch
	f.store = must(Open(t.Context(), f.config))
	t.Cleanup(func() { f.statements.requireCityInEach(t) })
	t.Cleanup(func() { _ = f.store.Close() })
	f.newCity("beijing")
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open takes the place of a store that has been closed.
func (f *fixture) open() {
	f.store = must(Open(f.t.Context(), f.config))
	f.Shard = f.store.Shard(f.city.ID)
}

func (f *fixture) newCity(id string) {
	f.Shard = f.store.Shard(id)
	fresh := city.City{ID: id, Currency: "CNY", TimeZone: time.UTC, Settings: settings.Default()}
	f.city = must(f.CreateCity(f.t.Context(), fresh, admin))
}

// beneath reaches the city's rows past the store, and past Vitess.
func (f *fixture) beneath() *sql.DB { return f.beneathCity(f.city.ID) }

func (f *fixture) beneathCity(id string) *sql.DB {
	if !f.store.db.OnVitess() {
		return f.store.db.Writers
	}
	if f.shardDatabases[id] == nil {
		f.shardDatabases[id] = testdb.BeneathVitess(f.t, id)
	}
	return f.shardDatabases[id]
}

func (f *fixture) unique() string { return fmt.Sprint("u", f.counter.Add(1)) }

func (f *fixture) onlineCourier() string {
	id := f.unique()
	record := courier.Courier{ID: id, Vehicle: courier.Bicycle, Availability: courier.Online}
	must(f.CreateCourier(f.t.Context(), record, admin))
	return id
}

func (f *fixture) placeAs(request order.Request, o order.Order) (order.Order, error) {
	o.Pickup.Point, o.Bill.FareVersion, o.Bill.PayVersion = geo.Point{Lat: 39.9, Lng: 116.4}, 1, 2
	o.Dropoff.Point = geo.Point{Lat: 39.91, Lng: 116.41}
	must(o, o.ApplyTariffs(f.city.Tariffs, f.city.Currency))
	terms := func(city.City) (order.Order, error) { return o, nil }
	return f.PlaceOrder(f.t.Context(), request, admin, terms, nil)
}

func (f *fixture) place() string {
	return must(f.placeAs(order.Request{Key: f.unique()}, order.Order{})).ID
}

func (f *fixture) placeUnpaid() string {
	return must(f.placeAs(order.Request{Key: f.unique()}, order.Order{CustomerID: "customer"})).ID
}

func (f *fixture) draft(id string) *order.Draft {
	return must(f.queryDrafts(f.t.Context(), []string{id}))[0]
}

// offer returns the IDs of the offers, in the couriers' order.
func (f *fixture) offer(orderID string, courierIDs ...string) []string {
	d := f.draft(orderID)
	if err := f.Commit(f.t.Context(), f.offering(d, courierIDs...)); err != nil {
		panic(err)
	}
	return lists.Map(d.Offers[len(d.Offers)-len(courierIDs):], func(o order.Offer) string { return o.ID })
}

func (f *fixture) command(courierID string, kind order.CommandKind, target string) error {
	command := order.Command{CourierID: courierID, ID: f.unique(), Kind: kind, Target: target}
	return f.RunCommand(f.t.Context(), command, time.Time{})
}

func (f *fixture) pay(orderID, eventID string, amount pricing.Money) error {
	return f.record(orderID, eventID, order.Captured, amount)
}

func (f *fixture) cancel(orderID string) error {
	return f.act(order.Act{Kind: order.ActCancel, OrderID: orderID, Reason: "changed my mind"})
}

func (f *fixture) assign(orderID, courierID string) error {
	return f.act(order.Act{Kind: order.ActAssign, OrderID: orderID, CourierID: courierID})
}

func (f *fixture) act(act order.Act) error {
	_, err := f.Act(f.t.Context(), act, admin)
	return err
}

func (f *fixture) load(courierID string) int {
	return must(f.Courier(f.t.Context(), courierID)).Route.Load()
}

func (f *fixture) requireCleanAudit() {
	f.t.Helper()
	if report := must(f.store.Audit(f.t.Context())); len(report.Violations) > 0 || report.Orders == 0 {
		f.t.Errorf("audit: %+v", report)
	}
}

// outcome is "OK", a refusal's reason, or a failure's text.
func outcome(err error) string {
	switch {
	case err == nil:
		return "OK"
	case refusal.ReasonOf(err) != "":
		return string(refusal.ReasonOf(err))
	}
	return err.Error()
}

func expect(t testing.TB, what string, err error, want string) {
	t.Helper()
	if outcome(err) != want {
		t.Errorf("%s: got %v, want %s", what, err, want)
	}
}

// race starts n calls together and counts their outcomes.
func race(n int, call func(i int) error) map[string]int {
	start, results := make(chan struct{}), make([]error, n)
	var racing sync.WaitGroup
	for i := range n {
		racing.Go(func() {
			<-start
			results[i] = call(i)
		})
	}
	close(start)
	racing.Wait()
	counts := make(map[string]int)
	for _, err := range results {
		counts[outcome(err)]++
	}
	return counts
}

func (f *fixture) offering(d *order.Draft, courierIDs ...string) dispatch.Decision {
	scene := order.Scene{By: order.Cause{Actor: order.System, Time: f.Now()}}
	scene.Rules.OfferTimeout.Duration = time.Hour
	d.MakeOffers(&order.Search{Candidates: lists.Map(courierIDs, func(id string) order.Candidate {
		return order.Candidate{CourierID: id, Chosen: true, Standing: "the only one"}
	})}, scene)
	return dispatch.Decision{Drafts: []*order.Draft{d}}
}

func anyChange(settings.Change) error { return nil }
