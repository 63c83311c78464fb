package city

import (
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
)

func TestANewOrderWaitsForTheRouterOnlyBriefly(t *testing.T) {
	waiting := func(id string) *order.Draft {
		return &order.Draft{Order: order.Order{ID: id, State: order.PendingAssign}}
	}
	answered, unanswered := waiting("answered"), waiting("unanswered")
	offered, overdue := waiting("offered"), waiting("due")
	offered.Offers, overdue.State = []order.Offer{{}}, order.Assigned
	var room waitingRoom
	start := time.Now()
	expect := func(after time.Duration, want ...string) {
		t.Helper()
		admitted, _ := room.admit([]*order.Draft{answered, unanswered, offered, overdue}, start.Add(after))
		if got := lists.Map(admitted, func(d *order.Draft) string { return d.ID }); !slices.Equal(got, want) {
			t.Errorf("after %v the round has %v, and not %v", after, got, want)
		}
	}
	expect(0, "offered", "due")
	expect(time.Millisecond, "offered", "due")
	if newcomers := room.takeNewcomers(); len(newcomers) != 3 {
		t.Errorf("the router is asked about %d orders", len(newcomers))
	}
	room.release([]*order.Draft{answered})
	expect(2*time.Millisecond, "answered", "offered", "due")
	expect(routerWait, "answered", "unanswered", "offered", "due")
	if len(room.waiting(start.Add(time.Second))) != 3 || len(room.waiting(start.Add(2*waitingLasts))) != 0 {
		t.Error("orders are not kept for just as long as rounds show them")
	}
}
