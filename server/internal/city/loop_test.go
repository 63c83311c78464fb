package city

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

func TestOnlyAChangeThatLeavesNoOrderInNeedIsProgress(t *testing.T) {
	picked := &order.Draft{Order: order.Order{State: order.PickedUp}}
	waiting := &order.Draft{Order: order.Order{State: order.PendingAssign}}
	offered := &order.Draft{Order: waiting.Order, Offers: []order.Offer{{State: order.Open}}}
	escalated := offered.Clone()
	escalated.Trigger = order.OnEscalation
	if !isProgress(store.Change{Drafts: []*order.Draft{picked, offered}}) {
		t.Error("a pickup and an offer hurry the loop")
	}
	for name, drafts := range map[string][]*order.Draft{
		"a change of a courier, or by another node": nil,
		"an order with no offer":                    {picked, waiting},
		"an order that needs a new search":          {escalated},
	} {
		if isProgress(store.Change{Drafts: drafts}) {
			t.Errorf("%s does not hurry the loop", name)
		}
	}
}

func TestProgressStartsARoundOnlyAfterACalmRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &memory{changed: make(chan struct{}, 1), progressed: make(chan struct{}, 1)}
		expect := func(cause string, poll, want time.Duration) {
			started := time.Now()
			if !m.awaitCause(t.Context(), poll) || time.Since(started) != want {
				t.Errorf("after %s the round began in %v, and not %v", cause, time.Since(started), want)
			}
		}
		expect("nothing", time.Second, time.Second)
		wake.Nudge(m.progressed)
		wake.Nudge(m.changed)
		expect("a change", time.Second, 0)
		expect("a deadline", time.Millisecond, time.Millisecond)
		expect("progress", time.Second, calmRest)
	})
}
