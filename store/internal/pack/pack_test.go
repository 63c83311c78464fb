package pack

import (
	"encoding/base64"
	"reflect"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
)

var (
	placedAt = time.Date(2026, 3, 1, 12, 0, 0, 1000, time.UTC)
	// The second has a gap before it, an earlier time, and a value in every field that is kept.
	history = []order.Event{
		{OrderID: "o", Version: 1, Kind: order.StateChanged, State: order.Created, Cause: order.Cause{Time: placedAt}},
		{
			Cause: order.Cause{
				Actor:       order.Actor{Role: order.CourierRole, ID: "c"},
				Time:        placedAt.Add(-time.Second),
				CommandID:   "command",
				ClaimedTime: placedAt.Add(-time.Second),
			},
			OrderID: "o", Version: 3, State: order.Assigned, Attempt: 2, Rung: 4, Kind: order.TakenOver,
			Reason: "面馆 <\"🍜\">\n", CourierID: "c", CourierVersion: 5, LoadLimit: 6, Way: order.ByTransfer,
		},
	}
	offer = order.Offer{
		ID: "o.1", OrderID: "o", CourierID: "c", Attempt: 2, State: order.Open, Size: 3, Transfer: true,
		Route:          courier.Route{{OrderID: "o", Kind: courier.Pickup}},
		DistanceMeters: 4, Explanation: "the nearest", OpenVersion: 5, CloseVersion: 6,
		CreateTime: placedAt.Add(time.Second), ExpireTime: placedAt.Add(time.Minute),
	}
)

func TestEveryFieldButTheSearchComesBack(t *testing.T) {
	for field, value := range reflect.ValueOf(history[1]).Fields() {
		if value.IsZero() && field.Name != "Search" {
			t.Errorf("the test's event needs a value for %s", field.Name)
		}
	}
	for field, value := range reflect.ValueOf(offer).Fields() {
		if value.IsZero() {
			t.Errorf("the test's offer needs a value for %s", field.Name)
		}
	}
	whole := History{Events: history, Offers: []order.Offer{offer}}
	packed, err := whole.Pack()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Open("o", packed); err != nil || !reflect.DeepEqual(got, whole) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range len(packed) {
		if _, err := Open("o", packed[:size]); err == nil {
			t.Errorf("its first %d bytes open", size)
		}
	}
}

func TestAPackThatWasStoredStillOpens(t *testing.T) {
	const stored = "ePmq5BUGIqN0xGEbcnlobmRsZmZiAAHI6SzE0dvVL94/DBz5pCSyZGSrXs5d9HJZm0JMqYGBcXKM0of5vXNilMC8" +
		"1Jg8ZK8awdK6CSzhgSMLPe0lY0l8piipzww59cFYcA/rGkJ8ipQYDXSUirMzCwpAbMPaWC5AAAAA//+v9W3H"
	packed, _ := base64.StdEncoding.DecodeString(stored)
	if got, err := Open("o", packed); err != nil || !reflect.DeepEqual(got.Events, history) || len(got.Offers) > 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
