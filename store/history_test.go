package store

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/internal/webhook"
)

const oneDay = 24 * time.Hour

func (f *fixture) sumHours() {
	for more := true; more; {
		more = must(f.SumHour(f.t.Context()))
	}
}

// pruneOlderThan removes all that it can.
func (f *fixture) pruneOlderThan(age time.Duration) {
	for more := true; more; {
		more = must(f.Prune(f.t.Context(), f.Now().Add(-age)))
	}
}

func (f *fixture) count(table string) (rows int) {
	must(0, f.beneath().QueryRow("SELECT COUNT(*) FROM "+table+" WHERE city = ?", f.city.ID).Scan(&rows))
	return rows
}

// lastDays returns a period whose days begin in the middle of an hour.
func (f *fixture) lastDays() report.Period {
	now := f.Now().In(must(time.LoadLocation("Asia/Kolkata")))
	return must(report.NewPeriod("", now.AddDate(0, 0, -12).Format(time.DateOnly), now.Format(time.DateOnly), now))
}

// daysByOrder is the report on dispatch with no help from a sum.
func (f *fixture) daysByOrder() *report.Dispatch {
	sum, whole := report.NewDispatch(), f.lastDays().Whole()
	must(0, f.Reports().addPlaced(f.t.Context(), sum, whole.Start, whole.End))
	return sum
}

func (f *fixture) requireDays(when string, want *report.Dispatch) {
	f.t.Helper()
	got := must(f.Reports().Dispatch(f.t.Context(), f.lastDays()))
	for _, sample := range []report.Durations{got.ToAssign, got.ToDeliver, want.ToAssign, want.ToDeliver} {
		slices.Sort(sample)
	}
	if !reflect.DeepEqual(got, want) || got.Orders == 0 {
		f.t.Errorf("%s, the days report is %+v, want %+v", when, got, want)
	}
}

// histories returns what can be read of each order's events, whole and in pages, with no searches.
func (c *chaos) histories() (all [][]order.Event) {
	for _, id := range c.orders {
		history := must(c.History(c.t.Context(), id))
		page := EventFilter{After: 3, Through: history.Draft.Version - 1, StateChangesOnly: true, Limit: 2}
		all = append(all, history.Events, append([]order.Event{}, must(c.Events(c.t.Context(), id, page))...))
	}
	for _, events := range all {
		for i := range events {
			events[i].Search = nil
		}
	}
	return all
}

// offers returns each order's, and the report that counts them.
func (c *chaos) offers() (all []any) {
	for _, id := range c.orders {
		all = append(all, append([]order.Offer{}, must(c.History(c.t.Context(), id)).Offers...))
	}
	return append(all, must(c.Reports().Couriers(c.t.Context(), c.lastDays(), "")))
}

func TestSummingAndPruningChangeNoReportOrHistoryAndLetNoCommandActTwice(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		for _, seed := range []int{1, 3} {
			c := f.newChaos(seed)
			random, agenda := rand.New(rand.NewPCG(uint64(seed), 0)), f.Agenda()
			// In the second round, orders change that have been summed or packed.
			for range 2 {
				for range 220 {
					if err := c.step(random, agenda); err != nil && refusal.ReasonOf(err) == "" {
						t.Fatal(err)
					}
				}
				days, histories, offers := f.daysByOrder(), c.histories(), c.offers()
				f.requireDays("before summing", days)
				f.ahead.Add(int64(2 * oneDay))
				f.sumHours()
				f.requireDays("after summing", days)
				f.pruneOlderThan(oneDay)
				f.requireDays("after pruning", f.daysByOrder())
				f.requireDays("after pruning", days)

				for _, earlier := range c.answered {
					again := f.RunCommand(t.Context(), earlier.command, f.Now())
					if fmt.Sprint(again) != earlier.answer && refusal.ReasonOf(again) != refusal.IllegalTransition {
						t.Errorf("%+v was answered %s, and then %v", earlier.command, earlier.answer, again)
					}
				}
				c.answered = nil
				if !reflect.DeepEqual(c.histories(), histories) {
					t.Errorf("seed %d: pruning, or a repeat after it, has changed a history", seed)
				}
				if !reflect.DeepEqual(c.offers(), offers) {
					t.Errorf("seed %d: pruning has changed an offer, or the report on couriers", seed)
				}
			}
			if f.count("past_offers") == 0 || f.count("hour_sums") == 0 || f.count("stale_hours") > 0 {
				t.Errorf("seed %d: nothing was packed or summed, or an hour is still stale", seed)
			}
		}
		f.requireCleanAudit()
	})
}

func TestTheDaysReportFollowsChangesToAnHourThatIsSummed(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c, cancelled, waiting := f.onlineCourier(), f.place(), f.place()
		must(0, f.assign(cancelled, c))
		must(0, f.cancel(cancelled))
		f.nextDay()
		f.sumHours()

		must(0, f.assign(waiting, c))
		f.requireDays("after an unfinished order has changed", f.daysByOrder())
		expect(t, "a claim", f.command(c, order.PickUp, cancelled), "ORDER_CANCELLED")
		f.requireDays("after a finished order is flagged", f.daysByOrder())
		must(0, f.cancel(waiting))
		want := f.daysByOrder()
		f.nextDay()
		f.sumHours()
		// A report that read these would now differ.
		f.exec("DELETE FROM order_events")
		f.requireDays("after summing again", want)

		placedAt := f.draft(waiting).CreateTime
		f.exec("UPDATE orders SET created_at = ? WHERE id = ?", placedAt, f.place())
		f.requireDays("after a clock was set back", f.daysByOrder())
	})
}

func TestPruningTakesOnlyWhatIsOld(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		ctx, c := t.Context(), f.onlineCourier()
		must(f.CreateWebhook(ctx, webhook.Webhook{ID: "w"}, admin))
		online := order.Command{CourierID: c, ID: "online", Kind: order.GoOnline}
		must(0, f.RunCommand(ctx, online, time.Time{}))
		live := func(key string) string {
			must(f.placeAs(order.Request{Key: key}, order.Order{}))
			id := must(f.placeAs(order.Request{Key: key}, order.Order{})).ID
			must(0, f.command(c, order.Accept, f.offer(id, c)[0]))
			must(f.NumberNotices(ctx))
			f.exec("UPDATE deliveries SET dead = TRUE, due_at = NULL, tried_at = ? WHERE order_id = ?", f.Now(), id)
			return id
		}
		old, unfinished := live("old"), live("unfinished")
		must(0, f.cancel(old))
		claim := order.Command{CourierID: c, ID: "claim", Kind: order.PickUp, Target: old}
		expect(t, "a claim", f.RunCommand(ctx, claim, time.Time{}), "ORDER_CANCELLED")
		must(f.NumberNotices(ctx))
		f.ahead.Add(int64(2 * oneDay))
		recent := live("recent")
		must(0, f.cancel(recent))
		waiting := must(f.Backlog(ctx, "w")).Waiting
		f.pruneOlderThan(oneDay)

		for id, kept := range map[string]bool{old: false, unfinished: true, recent: true} {
			isSearch := func(e order.Event) bool { return e.Search != nil }
			hasSearch := slices.ContainsFunc(must(f.History(ctx, id)).Events, isSearch)
			if repeats := must(f.Repeats(ctx, id, 0, 9)); hasSearch != kept || (len(repeats) == 1) != (id == recent) {
				t.Errorf("order %s has a search: %v, and %d repeats", id, hasSearch, len(repeats))
			}
		}
		letters := must(f.DeadLetters(ctx, "w", 0, 99))
		isOld := func(d webhook.Delivery) bool { return d.Notice.OrderID != recent }
		if len(letters) == 0 || slices.ContainsFunc(letters, isOld) || must(f.Backlog(ctx, "w")).Waiting != waiting {
			t.Errorf("the dead letters are %+v, or one of the %d that waited has gone", letters, waiting)
		}
		if commands := f.count("commands"); commands != 3 {
			t.Errorf("%d commands are kept, want going online and two accepts", commands)
		}

		version := f.draft(old).Version
		expect(t, "the claim again", f.RunCommand(ctx, claim, time.Time{}), "ILLEGAL_TRANSITION")
		expect(t, "cancelling again", f.cancel(old), "OK")
		again := must(f.placeAs(order.Request{Key: "old"}, order.Order{}))
		if again.ID != old || again.Version != version {
			t.Errorf("placing it again gave %s at version %d", again.ID, again.Version)
		}
		f.ahead.Add(int64(oneDay))
		must(f.EraseFinished(ctx, f.Now()))
		if events := must(f.History(ctx, old)).Events; len(events) != int(version)+1 {
			t.Errorf("after erasing it has %d events, and had %d", len(events), version)
		}
		f.requireCleanAudit()

		f.exec("DELETE FROM orders WHERE id = ?", old)
		f.exec("DELETE FROM commands WHERE target LIKE ?", recent+"%")
		kinds := lists.Map(must(f.store.Audit(ctx)).Violations, func(v audit.Violation) audit.Kind { return v.Kind })
		if !slices.Equal(kinds, []audit.Kind{audit.LostOrder, audit.LostCommand}) {
			t.Errorf("after damage the audit finds %v", kinds)
		}
	})
}

func TestAnOrderThatIsErasedAfterItIsPackedIsPackedAgain(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		ctx, c, id := t.Context(), f.onlineCourier(), f.place()
		must(0, f.command(c, order.Accept, f.offer(id, c, f.onlineCourier())[0]))
		must(0, f.cancel(id))
		// The last order to be erased waits for the next.
		must(0, f.cancel(f.place()))
		f.ahead.Add(int64(2 * oneDay))
		f.pruneOlderThan(oneDay)
		must(f.EraseFinished(ctx, f.Now()))
		want, stale := must(f.History(ctx, id)), must(f.packedHistory(ctx, id))

		f.pruneOlderThan(oneDay)
		if got := must(f.History(ctx, id)); !reflect.DeepEqual(got, want) || len(got.Offers) != 2 {
			t.Errorf("its history is %+v, want %+v", got, want)
		}
		if events, offers := f.count("order_events"), f.count("offers"); events != 1 || offers != 0 {
			t.Errorf("%d events and %d offers are still rows", events, offers)
		}
		erasure := slices.Clone(want.Events[len(stale.Events):])
		if got := must(f.packedHistory(ctx, id)).followedBy(erasure); !reflect.DeepEqual(got, want.Events) {
			t.Errorf("one who read the rows just before gets %+v", got)
		}
		f.requireCleanAudit()
	})
}

// offerTrip returns the ID of one offer of several orders.
func (f *fixture) offerTrip(courierID string, orderIDs ...string) string {
	drafts := lists.Map(orderIDs, f.draft)
	searchFor := func(*order.Draft) *order.Search {
		return &order.Search{Candidates: []order.Candidate{{CourierID: courierID, Standing: "the only one"}}}
	}
	scene := order.Scene{By: order.Cause{Actor: order.System, Time: f.Now()}}
	scene.Rules.OfferTimeout.Duration = time.Hour
	order.OfferTrip(drafts, lists.Map(drafts, searchFor), nil, scene)
	must(0, f.Commit(f.t.Context(), dispatch.Decision{Drafts: drafts}))
	return drafts[0].Offers[0].ID
}

func TestAnOfferOfTwoOrdersTakesNoCommandOnceTheFirstIsPacked(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		c, first, second := f.onlineCourier(), f.place(), f.place()
		offerID := f.offerTrip(c, first, second)
		accept := order.Command{CourierID: c, ID: "accept", Kind: order.Accept, Target: offerID}
		must(0, f.RunCommand(t.Context(), accept, time.Time{}))
		for _, id := range []string{first, second} {
			must(0, f.cancel(id))
			f.ahead.Add(int64(2 * oneDay))
			f.pruneOlderThan(oneDay)
			expect(t, "accepting again", f.RunCommand(t.Context(), accept, time.Time{}), "ILLEGAL_TRANSITION")
			expect(t, "another courier", f.command(f.onlineCourier(), order.Accept, offerID), "NOT_FOUND")
			f.requireCleanAudit()
		}
	})
}

func TestOnlyANewInstallationPrunesByDefault(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		if !must(f.store.Global().PrunesByDefault(t.Context())) {
			t.Error("a new one does not")
		}
		// So the migration leaves a database that has cities.
		must(f.store.db.Writers.Exec("DELETE FROM installation"))
		f.newCity("shanghai")
		if must(f.store.Global().PrunesByDefault(t.Context())) {
			t.Error("an upgraded one does, once it gets another city")
		}
	})
}
