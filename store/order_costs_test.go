package store

import (
	"fmt"
	"testing"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/testdb"
)

func TestARepeatIsNotPricedAgain(t *testing.T) {
	f := newFixture(t, "")
	request := order.Request{Caller: "shop", Key: "key"}
	placed := must(f.placeAs(request, order.Order{}))
	terms := func(city.City) (order.Order, error) {
		t.Error("it was priced")
		return placed, nil
	}
	if again := must(f.PlaceOrder(t.Context(), request, admin, terms, nil)); again.ID != placed.ID {
		t.Errorf("the repeat got order %s, and not %s", again.ID, placed.ID)
	}
}

func TestLookingForOldNoticesCostsNoMoreInALongFeed(t *testing.T) {
	onUnshardedDatabases(t, func(t *testing.T, f *fixture) {
		f.place()
		f.copyRow("notices", 8*batchSize, func(n int) map[string]any { return map[string]any{"batch": 1 + n/100} })
		f.countRows()
		examined := examinedBy(func() { must(f.PruneNotices(t.Context(), historyStart, false)) })
		requireAtMost(t, "pruning", examined, 3*batchSize)
	})
}

// BenchmarkAnOrdersLife gives what the store allocates for an order, from its placing to its door.
func BenchmarkAnOrdersLife(b *testing.B) {
	const together = 50
	f := newFixture(b, testdb.MySQL(b))
	must(0, f.store.Close())
	f.config.wrapDriver = nil
	f.open()
	couriers := make([]string, together)
	for i := range couriers {
		couriers[i] = f.onlineCourier()
		must(f.Work(b.Context(), couriers[i]))
	}
	b.ReportAllocs()
	b.ResetTimer()
	for left := b.N; left > 0; left -= together {
		race(min(left, together), func(i int) error {
			id := f.place()
			must(0, f.command(couriers[i], order.Accept, f.offer(id, couriers[i])[0]))
			for _, step := range []order.CommandKind{order.PickUp, order.Depart, order.Deliver} {
				must(0, f.command(couriers[i], step, id))
			}
			return nil
		})
	}
}

func TestFindingWhoWasOfferedWorkReadsOnlyRecentOffers(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		const count, recent = 2000, 300
		f.offer(f.place(), f.onlineCourier())
		f.copyRow("offers", count, func(n int) map[string]any {
			return map[string]any{
				"offer_id":   fmt.Sprint("offer-", n),
				"courier_id": fmt.Sprint("courier-", n%50),
				"created_at": spread(n, 100),
			}
		})
		f.countRows()
		var found []string
		examined := examinedBy(func() { found = must(f.OfferedSince(t.Context(), spread(count-recent, 100))) })
		requireAtMost(t, "the search", examined, 3*recent)
		if len(found) != 50 {
			t.Errorf("it found %d couriers", len(found))
		}
	})
}
