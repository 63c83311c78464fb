package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

func (f *fixture) placeWithPhone(number string) string {
	return must(f.placeAs(order.Request{Key: f.unique()}, order.Order{Dropoff: order.Stop{ContactPhone: number}})).ID
}

func idsOf(some []order.Order) []string {
	return lists.Map(some, func(o order.Order) string { return o.ID })
}

func (f *fixture) requireFound(number string, want ...string) {
	f.t.Helper()
	got := idsOf(must(f.Orders(f.t.Context(), OrderFilter{Phone: number}, Page{Size: 9})))
	if !slices.Equal(got, want) {
		f.t.Errorf("%q finds %v, want %v", number, got, want)
	}
}

func (f *fixture) requirePhoneKeys(want int) {
	f.t.Helper()
	if got := must(f.reader.PhoneKey.Query().Count(f.t.Context())); got != want {
		f.t.Errorf("phone_keys has %d rows, want %d", got, want)
	}
}

func TestAnOrderIsFoundByItsNumberUntilItIsErased(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		plain := f.placeWithPhone("+1 555 010 4477")
		extended := f.placeWithPhone("555 010 4477 x12")
		arabic := f.placeWithPhone("٥٥٥٠١٠٤٤٧٧")
		f.placeWithPhone("555 010 4478")
		for _, number := range []string{"5550104477", "010-4477", "555 010 4477,,9", "555 010 4477 x12"} {
			f.requireFound(number, arabic, extended, plain)
		}
		f.requireFound("no digits")
		f.requirePhoneKeys(2)

		expect(t, "cancel", f.cancel(extended), "OK")
		expect(t, "erase", f.act(order.Act{Kind: order.ActErase, OrderID: extended}), "OK")
		f.requireFound("5550104477", arabic, plain)
		f.requirePhoneKeys(1)
	})
}

func TestTheBackfillFollowsWhatAnOlderNodeWrites(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		backfill := f.store.PhoneBackfill()
		live, finished := f.placeWithPhone("555 010 4477 x1"), f.placeWithPhone("555 010 4477 x2")
		expect(t, "cancel", f.cancel(finished), "OK")
		f.exec("DELETE FROM phone_keys")
		f.requireFound("555 010 4477")
		must(0, backfill.Pass(t.Context()))
		f.requireFound("555 010 4477", finished, live)

		f.ahead.Add(int64(time.Hour))
		must(0, backfill.Pass(t.Context()))
		const edit = "UPDATE orders SET dropoff = ?, dropoff_phone = ?, updated_at = ? WHERE id = ?"
		f.exec(edit, `{"contactPhone":"555 020 9999 x3"}`, "02099993", f.Now(), live)
		f.exec("UPDATE orders SET dropoff = '{}', dropoff_phone = NULL, erased_at = ? WHERE id = ?", f.Now(), finished)
		f.requireFound("555 010 4477")
		must(0, backfill.Pass(t.Context()))
		f.requireFound("555 020 9999", live)
		f.requirePhoneKeys(1)
	})
}

func TestTheBackfillFindsAnOrderThatWasCommittedLate(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		backfill := f.store.PhoneBackfill()
		late := f.placeWithPhone("555 010 4477 x1")
		expect(t, "cancel", f.cancel(late), "OK")
		f.ahead.Add(int64(time.Second))
		must(0, backfill.Pass(t.Context()))
		f.exec("DELETE FROM phone_keys")
		// A pass does not read the last minute's orders again.
		must(0, backfill.Pass(t.Context()))
		f.requirePhoneKeys(0)

		f.ahead.Add(int64(backfillOverlap))
		must(0, backfill.Pass(t.Context()))
		f.requireFound("555 010 4477", late)
	})
}

func TestABackfillThatIsCutShortGoesOnWhereItWas(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		const count = 2*batchSize + 10
		expect(t, "cancel", f.cancel(f.placeWithPhone("555 010 4477 x12")), "OK")
		f.copyRow("orders", count, func(n int) map[string]any {
			id := fmt.Sprint(n)
			return map[string]any{"id": id, "number": id, "idempotency_key": id, "finished_at": spread(n/3, 100)}
		})
		f.exec("DELETE FROM phone_keys")

		// A batch that cannot be read stops the pass, as a crash would.
		f.exec("UPDATE orders SET pickup = 'damaged' WHERE id = ?", fmt.Sprint(count-1))
		if f.store.PhoneBackfill().Pass(t.Context()) == nil {
			t.Fatal("the pass read a damaged order")
		}
		f.requirePhoneKeys(2 * batchSize)

		// The next pass would fail on this one, if it began again.
		f.exec("UPDATE orders SET pickup = CASE id WHEN '0' THEN 'damaged' ELSE '{}' END")
		f.exec("DELETE FROM phone_keys WHERE order_id = '0'")
		must(0, f.store.PhoneBackfill().Pass(t.Context()))
		f.requirePhoneKeys(count - 1)
	})
}
