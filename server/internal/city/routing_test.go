package city

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/roads"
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

func TestACityWhoseOrdersWaitForTheRouterIsNotIdle(t *testing.T) {
	router := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(router.Close)
	n := newTestNode(t, func(c *Config) { c.Roads = must(roads.New(router.URL, slog.New(slog.DiscardHandler))) })
	a := n.Add("a")
	must(n.Couriers(t.Context(), "a"))
	m := a.hold()
	terms := func(city.City) (order.Order, error) {
		stop := order.Stop{Point: geo.Point{Lat: 39.9, Lng: 116.4}}
		return order.Order{MerchantID: "shop", Pickup: stop, Dropoff: stop, ReadyTime: time.Now().Add(time.Hour)}, nil
	}
	placed := must(m.shard.PlaceOrder(t.Context(), order.Request{Key: "key"}, order.System, terms, nil))

	// To a new owner, every waiting order is new.
	l := &loop{Runtime: a, memory: m, agenda: m.shard.Agenda()}
	must(l.round(t.Context()))
	m.waitingRoom.mu.Lock()
	defer m.waitingRoom.mu.Unlock()
	if _, waits := m.waitingRoom.heldUntil[placed.ID]; !waits || l.idle {
		t.Errorf("the order is in the waiting room: %v; the city is idle: %v", waits, l.idle)
	}
}
