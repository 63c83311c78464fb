package pack

import (
	"encoding/base64"
	"reflect"
	"testing"
	"time"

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
)

func TestEveryFieldButTheSearchComesBack(t *testing.T) {
	for field, value := range reflect.ValueOf(history[1]).Fields() {
		if value.IsZero() && field.Name != "Search" {
			t.Errorf("the test's event needs a value for %s", field.Name)
		}
	}
	packed, err := Events(history)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Open("o", packed); err != nil || !reflect.DeepEqual(got, history) {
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
	if got, err := Open("o", packed); err != nil || !reflect.DeepEqual(got, history) {
		t.Errorf("got %+v, %v", got, err)
	}
}
