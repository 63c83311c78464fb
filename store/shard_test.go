package store

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	entdialect "entgo.io/ent/dialect"

	"github.com/courierd/courierd/internal/address"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/payout"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/internal/zone"
	generated "github.com/courierd/courierd/store/internal/ent/migrate"
)

// statementLog keeps the text of all that a store sends. Every fixture has one, so every test in
// this package fails on a statement for a city's table that does not name the city.
type statementLog struct {
	mu      sync.Mutex
	seen    map[string]bool
	awaited map[string]chan struct{}
}

var (
	namedTable      = regexp.MustCompile(`^(?:SELECT .*? FROM|UPDATE|DELETE FROM|INSERT(?: IGNORE)? INTO) (\w+)`)
	insertedColumns = regexp.MustCompile(`^INSERT INTO \w+ \((.*?)\)`)
	brackets        = regexp.MustCompile(`\([^()]*\)`)
)

// listOfCities is the one read that must span cities.
const listOfCities = "SELECT id, TRUE AS confirmed FROM cities WHERE id > ? ORDER BY id LIMIT ?"

func (l *statementLog) watch(driver entdialect.Driver) entdialect.Driver {
	return entdialect.Debug(driver, func(parts ...any) {
		if _, logged, isStatement := strings.Cut(fmt.Sprint(parts...), "query="); isStatement {
			statement, _, _ := strings.Cut(logged, " args=")
			l.add(strings.ReplaceAll(statement, "`", ""))
		}
	})
}

func (l *statementLog) add(statement string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen == nil {
		l.seen = make(map[string]bool)
	}
	l.seen[statement] = true
	for prefix, sent := range l.awaited {
		if strings.HasPrefix(statement, prefix) {
			close(sent)
			delete(l.awaited, prefix)
		}
	}
}

// next returns a channel that is closed when a statement with the prefix is next sent.
func (l *statementLog) next(prefix string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaited = map[string]chan struct{}{prefix: make(chan struct{})}
	return l.awaited[prefix]
}

func (l *statementLog) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.seen))
}

func (l *statementLog) requireCityInEach(t testing.TB) {
	for _, statement := range l.all() {
		if !namesItsCity(statement) {
			t.Errorf("this would go to every shard: %.300s", statement)
		}
	}
}

func tableOf(statement string) string {
	if found := namedTable.FindStringSubmatch(statement); found != nil {
		return found[1]
	}
	return ""
}

var globalTables = []string{"nodes", "accounts", "account_changes", "guesses", "city_directory", "installation"}

func namesItsCity(statement string) bool {
	table, key := tableOf(statement), "city"
	if slices.Contains(globalTables, table) || strings.HasPrefix(statement, listOfCities) {
		return true
	}
	if table == "cities" || table == "feeds" {
		key = "id"
	}
	if inserted := insertedColumns.FindStringSubmatch(statement); inserted != nil {
		return slices.Contains(strings.Split(inserted[1], ", "), key)
	}
	// The city must hold for every row, so it does not count inside brackets or beside an OR.
	_, where, _ := strings.Cut(statement, " WHERE ")
	for brackets.MatchString(where) {
		where = brackets.ReplaceAllString(where, "")
	}
	hasCity := strings.Contains(" "+where, " "+key+" = ?")
	return hasCity && !strings.Contains(where, " OR ")
}

func TestAStatementWithoutItsCityIsCaught(t *testing.T) {
	for statement, want := range map[string]bool{
		"SELECT orders.id FROM orders WHERE (a = ? OR b = ?) AND city = ? LIMIT 2": true,
		"UPDATE feeds SET batch = ? WHERE id = ?":                                  true,
		"INSERT INTO jobs (city, slot) VALUES (?, ?)":                              true,
		"SELECT orders.city FROM orders WHERE id = ?":                              false,
		"SELECT id FROM orders WHERE (city = ? OR id = ?) AND state = ?":           false,
		"SELECT id FROM orders WHERE city = ? OR id = ?":                           false,
		"UPDATE orders SET city = ? WHERE id IN (?)":                               false,
		"DELETE FROM notices":                                                      false,
		"INSERT INTO jobs (slot) VALUES (?)":                                       false,
	} {
		if namesItsCity(statement) != want {
			t.Errorf("%s: want %v", statement, want)
		}
	}
}

// useEveryTable stores something in each of a city's tables, under the same keys in every city.
func (f *fixture) useEveryTable() {
	ctx := f.t.Context()
	square := zone.Import{DefaultName: "centre"}
	const shape = `{"type":"Polygon","coordinates":[[[116,39],[117,39],[117,40],[116,40],[116,39]]]}`
	must(f.ImportZones(ctx, must(square.Read([]byte(shape))), admin))
	must(f.CreateMerchant(ctx, merchant.Merchant{ID: "shop"}, admin))
	must(f.UpdateMerchant(ctx, "shop", admin, func(m *merchant.Merchant) error { m.Name = f.city.ID; return nil }))
	must(f.CreateWebhook(ctx, webhook.Webhook{ID: "hook"}, admin))
	must(f.CreateAPIKey(ctx, APIKey{ID: "key", MerchantID: "shop"}, admin))
	must(f.RotateAPIKey(ctx, Rotation{OldID: "key", Successor: APIKey{ID: "next"}, OnlyOnce: true}, admin))
	must(f.CreateRate(ctx, pricing.Rate{Currency: "JPY", Units: 100, Value: "4.7"}, admin))
	must(f.CreateCourier(ctx, courier.Courier{ID: "c", Vehicle: courier.Bicycle, Availability: courier.Offline}, admin))
	must(f.AddDocument(ctx, "c", order.File{ID: "licence", Path: "licence"}, admin))
	must(f.AddDocument(ctx, "c", order.File{ID: "permit", Path: "permit"}, admin))
	must(0, f.DeleteDocument(ctx, "c", "permit", admin))
	shift := courier.PlannedShift{CourierID: "c", Start: f.Now(), End: f.Now().Add(time.Hour)}
	must(0, f.PlanShifts(ctx, courier.Plan{shift}, nil, admin))
	must(0, f.AddTrips(ctx, map[courier.Vehicle][]travel.Trip{courier.Car: {{Millis: 1}}}, admin))
	must(0, f.AddTimings(ctx, []experience.Timing{{OrderID: "o"}}))
	must(0, f.SavePositions(ctx, map[string]courier.Fix{"c": {Time: f.Now()}}))
	must(0, f.command("c", order.GoOnline, ""))

	placed := must(f.placeAs(order.Request{Key: "same"}, order.Order{CustomerID: "customer"}))
	must(f.placeAs(order.Request{Key: "same"}, order.Order{CustomerID: "customer"}))
	must(0, f.pay(placed.ID, "event", fare))
	must(0, f.command("c", order.Accept, f.offer(placed.ID, "c")[0]))
	f.placeWithPhone("555 010 4477 x12")
	must(0, f.SetBankAccount(ctx, "c", "1234", admin))
	must(f.placeAs(order.Request{Key: "invoiced"}, order.Order{MerchantID: "shop"}))
	float := payout.Movement{ID: "float", Account: ledger.CourierCash.Of("c"), Kind: ledger.CashHandedOut, Minor: 500}
	must(f.Move(ctx, float, admin))
	f.closeDay()
	must(f.NumberNotices(ctx))
	f.useSendersTables()
}

func (f *fixture) useSendersTables() {
	ctx := f.t.Context()
	must(f.SaveBookEntry(ctx, address.OwnerOf("shop", ""), "", "", order.Stop{Address: "1 Market Street"}))
	must(f.ReplaceAddressList(ctx, []address.Street{{Name: "Market Street", Houses: []address.House{{}}}}, admin))
	must(f.ChangeRepeatingOrder(ctx, "shop", "bread", admin, func(r *merchant.RepeatingOrder) error {
		return r.Replace(*r, f.Now())
	}))
	must(0, f.IssueCode(ctx, "login", "hash", contact.DefaultSettings().CodeAllowances("login", "caller", f.Now())))
	must(
		0,
		f.writer.Message.Create().SetOrderID("o").SetMessageKey("k").SetVersion(0).SetBody(contact.Message{}).Exec(ctx),
	)
	must(0, f.SaveMessage(ctx, &contact.Message{OrderID: "o", Key: "k"}))
}

func TestCitiesWithTheSameKeysShareNoRow(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		first := f.Shard
		f.useEveryTable()
		f.newCity("shanghai")
		f.useEveryTable()
		for _, table := range generated.Tables {
			if slices.Contains(globalTables, table.Name) {
				continue
			}
			key := cityColumn
			if table.Name == "cities" || table.Name == "feeds" {
				key = "id"
			}
			count := func(cityID string) (rows int) {
				query := fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s = ?", table.Name, key)
				must(0, f.beneathCity(cityID).QueryRowContext(t.Context(), query, cityID).Scan(&rows))
				return rows
			}
			inFirst, inSecond := count("beijing"), count("shanghai")
			if inFirst == 0 || inFirst != inSecond {
				t.Errorf("%s has %d rows of one city and %d of the other", table.Name, inFirst, inSecond)
			}
			if !slices.Contains(lists.Map(f.statements.all(), tableOf), table.Name) {
				t.Errorf("no statement for %s was watched", table.Name)
			}
		}
		if got := must(first.Merchant(t.Context(), "shop")).Name; got != "beijing" {
			t.Errorf("the first city's merchant is now called %s", got)
		}
		f.requireCleanAudit()
	})
}

func TestForgettingOneCityKeepsTheOthers(t *testing.T) {
	f := newFixture(t, "")
	first, firstOrder := f.Shard, f.place()
	f.newCity("shanghai")
	secondOrder := f.place()
	first.ForgetAll()
	forgotten, _ := f.store.cache.Order("beijing", firstOrder)
	kept, _ := f.store.cache.Order("shanghai", secondOrder)
	if forgotten != nil || kept == nil {
		t.Errorf("memory has %v of the forgotten city, and %v of the other", forgotten, kept)
	}
}

func TestNamesOfCitiesThatDoNotExistAreNotKept(t *testing.T) {
	f := newFixture(t, "")
	f.place()
	for i := range 3 * sweepShardsEvery {
		f.store.Shard(fmt.Sprint("nowhere", i))
	}
	kept := 0
	for range f.store.shards.Range {
		kept++
	}
	if kept > sweepShardsEvery+1 || f.store.Shard("beijing") != f.Shard {
		t.Errorf("%d shards are kept, or the real city's is not", kept)
	}
}
