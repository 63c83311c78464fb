package city

import (
	"testing"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

func TestOnlyTheOwnerStoresAnOrderWithItsFirstOffer(t *testing.T) {
	n := newTestNode(t, func(*Config) {})
	a, shard, stop := n.Add("a"), n.Store.Shard("a"), order.Stop{Point: geo.Point{Lat: 39.9, Lng: 116.4}}
	record := must(shard.City(t.Context()))
	record.Settings.Planner = settings.PlanScore
	online := courier.Courier{City: "a", ID: "near", Vehicle: courier.Bicycle, Availability: courier.Online}
	live := must(n.Couriers(t.Context(), "a"))
	live.Learn(must(shard.CreateCourier(t.Context(), online, order.System)))
	must(0, live.Reporter("near").Report(courier.Fix{Point: stop.Point, Time: shard.Now()}, nil, shard.Now()))

	offersStored := func(key string) int {
		terms := func(city.City) (order.Order, error) { return order.Order{Pickup: stop, Dropoff: stop}, nil }
		underScore := func(_ city.City, d *order.Draft) { n.OfferAtOnce(record, d) }
		placed := must(shard.PlaceOrder(t.Context(), order.Request{Key: key}, order.System, terms, underScore))
		var count int
		const query = "SELECT COUNT(*) FROM offers WHERE order_id = ? AND open_version <= ?"
		must(0, n.sql.QueryRowContext(t.Context(), query, placed.ID, placed.Version).Scan(&count))
		return count
	}
	before := offersStored("before")
	a.BeginTerm()
	n.await("the loop ran", a.hold().dispatching.Load)
	during := offersStored("during")
	a.EndTerm()
	if after := offersStored("after"); before != 0 || during != 1 || after != 0 {
		t.Errorf("an order came with %d offers before the term, %d during it and %d after", before, during, after)
	}
}
