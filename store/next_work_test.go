package store

import (
	"testing"
	"time"

	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
)

func TestNextWorkIsTheFirstOfAllKinds(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		const lead = 10 * time.Minute
		ctx, now := t.Context(), f.Now()
		latest := now.Add(24 * time.Hour)
		expectNext := func(what string, want time.Time) {
			t.Helper()
			if got := must(f.NextWork(ctx, latest, lead)); !got.Equal(want) {
				t.Errorf("with %s, it is in %v and not %v", what, got.Sub(now), want.Sub(now))
			}
		}
		expectNext("nothing", latest)

		must(f.ChangeRepeatingOrder(ctx, "m", "r", order.System, func(r *merchant.RepeatingOrder) error {
			r.Version, r.NextTime = 1, now.Add(time.Hour)
			return nil
		}))
		expectNext("a repeating order", now.Add(time.Hour-lead))

		unpaid := must(f.placeAs(order.Request{Key: "k"}, order.Order{CustomerID: "customer"}))
		if got := must(f.NextWork(ctx, latest, lead)); got.After(f.Now()) {
			t.Errorf("with an event to number, it is in %v", got.Sub(now))
		}
		must(f.NumberNotices(ctx))
		expectNext("an unpaid order", unpaid.DueTime)

		soon := now.Add(2 * time.Minute)
		message := f.writer.Message.Create().SetOrderID("o").SetMessageKey("k").SetVersion(1)
		must(message.SetBody(contact.Message{}).SetDueAt(soon).Save(ctx))
		expectNext("a message", soon)

		delivery := f.writer.Delivery.Create().SetWebhookID("w").SetOrderID("o").SetEventID("e").SetBody(order.Notice{})
		delivery.SetDead(false).SetAttempts(1).SetRejections(0).SetLastError("").SetQueuedAt(now)
		must(delivery.SetDueAt(now.Add(time.Minute)).Save(ctx))
		expectNext("a webhook's retry", now.Add(time.Minute))
	})
}
