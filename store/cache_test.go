package store

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/testdb"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// compareCache fails if memory holds anything that the database does not.
func (c *chaos) compareCache() {
	for _, id := range c.orders[max(0, len(c.orders)-2):] {
		if cached, _ := c.store.cache.Order(c.city.ID, id); cached != nil {
			if got, want := shown(cached), shown(c.draft(id)); got != want {
				c.t.Errorf("memory has\n%s\nand the database\n%s", got, want)
			}
		}
	}
	id := c.couriers[int(c.counter.Load())%len(c.couriers)]
	if record, drafts, known := c.store.cache.Work(c.city.ID, id); known {
		stored := must(c.Courier(c.t.Context(), id))
		open := c.reader.Offer.Query().Where(offers.CourierID(id), offers.State(order.Open))
		want := must(open.Select(offers.FieldOrderID).Strings(c.t.Context()))
		got := lists.Map(drafts, func(d *order.Draft) string { return d.ID })
		want = append(want, stored.Route.OrderIDs()...)
		sameOrders := slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		if shown(record) != shown(stored) || !sameOrders {
			c.t.Errorf("memory has %s with %v, and the database %s with %v", shown(record), got, shown(stored), want)
		}
	}
}

// shown follows pointers, and makes no difference between an empty list and none.
func shown(value any) string {
	return strings.ReplaceAll(string(must(json.Marshal(value))), "[]", "null")
}

func TestARecentOrderIsNeverBehindItsOwnNodeAndNotLongBehindAnother(t *testing.T) {
	f := newFixture(t, testdb.MySQL(t))
	other := must(Open(t.Context(), f.config))
	defer func() { must(0, other.Close()) }()
	recent := func(id string, minVersion int64) order.State {
		return must(f.RecentOrder(t.Context(), id, minVersion)).State
	}
	own := f.place()
	expect(t, "assign", f.assign(own, f.onlineCourier()), "OK")
	if got := recent(own, 0); got != order.Assigned {
		t.Errorf("after its own change the node has %s", got)
	}
	_, err := f.store.Shard("elsewhere").RecentOrder(t.Context(), own, 0)
	expect(t, "another city's order", err, "NOT_FOUND")
	for how, catchUp := range map[string]func(order.Order) int64{
		"naming the version": func(o order.Order) int64 { return o.Version },
		"hearing of it":      func(o order.Order) int64 { f.Forget(Change{OrderIDs: []string{o.ID}}); return 0 },
		"half a second":      func(order.Order) int64 { time.Sleep(500 * time.Millisecond); return 0 },
	} {
		cancel := order.Act{Kind: order.ActCancel, OrderID: f.place()}
		changed := must(other.Shard(f.city.ID).Act(t.Context(), cancel, admin))
		if got := recent(changed.ID, catchUp(changed)); got != order.Cancelled {
			t.Errorf("after %s the node has %s", how, got)
		}
	}
}

func TestACommandDecidedOnOutdatedMemoryIsDecidedAgain(t *testing.T) {
	f := newFixture(t, testdb.MySQL(t))
	other := must(Open(t.Context(), f.config))
	defer func() { must(0, other.Close()) }()
	for want, meanwhile := range map[string]func(orderID, courierID string){
		"ORDER_CANCELLED": func(id, _ string) {
			must(other.Shard(f.city.ID).Act(t.Context(), order.Act{Kind: order.ActCancel, OrderID: id}, admin))
		},
		"COURIER_SUSPENDED": func(_, id string) {
			must(other.Shard(f.city.ID).SuspendCourier(t.Context(), id, "", admin))
		},
		"OK": func(_, id string) {
			rename := func(c *courier.Courier) error { c.Name = "renamed"; return nil }
			must(other.Shard(f.city.ID).UpdateCourier(t.Context(), id, admin, rename))
		},
		"COURIER_FULL": func(string, string) {
			must(other.Shard(f.city.ID).UpdateSettings(t.Context(), []byte(`{"loadLimit":1}`), admin, "", anyChange))
		},
	} {
		must(f.UpdateSettings(t.Context(), []byte(`{"loadLimit":3}`), admin, "", anyChange))
		must(f.City(t.Context()))
		c, id := f.onlineCourier(), f.place()
		expect(t, "assign", f.assign(f.place(), c), "OK")
		offer := f.offer(id, c)[0]
		must(f.Work(t.Context(), c))
		meanwhile(id, c)
		expect(t, "accept", f.command(c, order.Accept, offer), want)
		if stored := must(f.Courier(t.Context(), c)); want == "OK" && stored.Name != "renamed" {
			t.Errorf("the other node's change is lost: %+v", stored)
		}
	}
	f.requireCleanAudit()
}

func TestALockedOrderHoldsUpNoOther(t *testing.T) {
	f := newFixture(t, testdb.MySQL(t))
	locked, free := f.place(), f.place()
	holder := must(f.store.db.Writers.BeginTx(t.Context(), nil))
	must(holder.ExecContext(t.Context(), "SELECT 1 FROM orders WHERE id = ? FOR UPDATE", locked))
	waited := make(chan error)
	updating := f.statements.next("UPDATE orders")
	go func() { waited <- f.cancel(locked) }()
	<-updating
	expect(t, "cancelling another", f.cancel(free), "OK")
	if f.store.Conflicts() > 0 {
		t.Error("the other went through only once the first had given up on its lock")
	}
	must(0, holder.Rollback())
	expect(t, "cancelling the locked one", <-waited, "OK")
}

func TestABatchWaitsForNoLockedOrderOrCourier(t *testing.T) {
	testdb.Each(t, func(t *testing.T, dsn string) {
		if dsn == "" {
			t.Skip("SQLite locks no row")
		}
		f := newFixture(t, dsn)
		var batch []*proposal
		for range 2 {
			p, d := &proposal{shard: f.Shard}, f.draft(f.place())
			c := p.involve(must(f.Courier(t.Context(), f.onlineCourier())))
			p.save(f.offering(d, c.ID).Drafts...)
			batch = append(batch, p)
		}
		locked := batch[0].drafts[0]
		for lock, key := range map[string]string{
			"SELECT 1 FROM orders WHERE city = ? AND id = ? FOR UPDATE":           locked.ID,
			"SELECT 1 FROM couriers WHERE city = ? AND courier_id = ? FOR UPDATE": locked.Offers[0].CourierID,
		} {
			holder := must(f.beneath().BeginTx(t.Context(), nil))
			must(holder.ExecContext(t.Context(), lock, f.city.ID, key))
			// A wait would end in MySQL's own timeout, which is no ErrConflict.
			if err := (batchWriter{f.Shard}).Write(batch); !errors.Is(err, ErrConflict) {
				t.Errorf("behind %q the batch ended with %v", lock, err)
			}
			must(0, holder.Rollback())
		}
		expect(t, "the batch, with no lock held", batchWriter{f.Shard}.Write(batch), "OK")
	})
}

func TestAHundredCommandsOfOneCourierAtOnceAllGoThrough(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c := f.onlineCourier()
		kinds := []order.CommandKind{order.GoOnline, order.TakeBreak}
		got := race(100, func(i int) error { return f.command(c, kinds[i%2], "") })
		if !maps.Equal(got, map[string]int{"OK": 100}) {
			t.Error(got)
		}
	})
}

func TestEveryListPagesThroughExactlyItsOrders(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		random, phones := rand.New(rand.NewPCG(1, 2)), []string{"", "+86 138-0013-8000", "13800138000", "１３９００１３９０００"}
		for i := range 40 {
			o := order.Order{MerchantID: pick(random, "a", "b"), CustomerID: pick(random, "", "c")}
			o.Pickup.ContactPhone, o.Dropoff.ContactPhone = pick(random, phones...), pick(random, phones...)
			placed := must(f.placeAs(order.Request{Key: f.unique()}, o))
			if i%3 == 0 {
				expect(t, "cancel", f.cancel(placed.ID), "OK")
			}
		}
		all := must(f.Orders(t.Context(), OrderFilter{}, Page{Size: math.MaxInt32}))
		for range 60 {
			filter := OrderFilter{
				States: pick(
					random,
					nil,
					[]order.State{order.Created, order.PendingAssign},
					[]order.State{order.Cancelled, order.Created, order.Cancelled},
				),
				MerchantID: pick(random, "", "a"),
				CustomerID: pick(random, "", "", "", "c"),
				Phone:      pick(random, "", "", "0013 8000", "13900139000"),
				Start:      pick(random, time.Time{}, all[30].CreateTime),
				End:        pick(random, time.Time{}, all[5].CreateTime),
			}
			var got, want []string
			for _, o := range all {
				numbers := map[string][]string{"": phones, "0013 8000": phones[1:3], "13900139000": phones[3:]}
				number := numbers[filter.Phone]
				inState := filter.States == nil || slices.Contains(filter.States, o.State)
				hasPhone := slices.Contains(number, o.Pickup.ContactPhone) ||
					slices.Contains(number, o.Dropoff.ContactPhone)
				if inState && hasPhone &&
					strings.HasPrefix(o.MerchantID, filter.MerchantID) &&
					strings.HasPrefix(o.CustomerID, filter.CustomerID) &&
					!o.CreateTime.Before(filter.Start) && (filter.End.IsZero() || o.CreateTime.Before(filter.End)) {
					want = append(want, o.ID)
				}
			}
			for page, more := (Page{Size: 4}), true; more; {
				listed := must(f.Orders(t.Context(), filter, page))
				for _, o := range listed {
					got, page.After = append(got, o.ID), o.ID
				}
				more = len(listed) == page.Size
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", filter, got, want)
			}
		}
	})
}
