package messenger

import (
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// storeWithAMessage has the city "a", in which a text about the order that it returns is due.
func storeWithAMessage(t *testing.T) (db *store.Store, orderID string) {
	ctx, dir := t.Context(), t.TempDir()
	db = must(store.Open(ctx, store.Config{DataDir: dir}))
	raw := must(sql.Open("sqlite", filepath.Join(dir, "courierd.db")+"?_time_format=sqlite"))
	t.Cleanup(func() { _, _ = raw.Close(), db.Close() })
	shard, record := db.Shard("a"), city.City{Currency: "CNY", TimeZone: time.UTC, Settings: settings.Default()}
	must(shard.CreateCity(ctx, record, order.System))
	must(shard.UpdateCity(ctx, order.System, func(c *city.City) error {
		c.Name = "Town"
		c.Contact.Channels = []contact.Channel{contact.SMS}
		return nil
	}))
	terms := func(city.City) (order.Order, error) {
		return order.Order{Dropoff: order.Stop{ContactPhone: "+8613800138000"}}, nil
	}
	orderID = must(shard.PlaceOrder(ctx, order.Request{Key: "key"}, order.System, terms, nil)).ID
	now := db.Now().UTC()
	due := contact.Message{OrderID: orderID, Key: "k", Kind: contact.Delivered, CreateTime: now, DueTime: now}
	const insert = "INSERT INTO messages (city, order_id, message_key, version, body, due_at) " +
		"VALUES ('a', ?, 'k', 0, ?, ?)"
	must(raw.Exec(insert, orderID, must(json.Marshal(due)), now))
	return db, orderID
}

func TestATryThatFailsWakesACityWhichBeganToRestDuringIt(t *testing.T) {
	db, orderID := storeWithAMessage(t)
	var rest wake.Rest
	rests := make(chan (<-chan struct{}), 1)
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		rests <- rest.Begin(time.Now())
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer busy.Close()
	senders := must(NewSenders(Config{Twilio: Twilio{Account: "AC1", Token: "t", From: "+15005550006", URL: busy.URL}}))
	key, _, err := token.LoadKey(filepath.Join(t.TempDir(), "key"))
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	m := &Messenger{Senders: senders, Store: db, Key: must(key, err), Log: log}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	running.Go(func() { m.Run(ctx, "a", &rest, func(*order.Order) time.Time { return time.Time{} }) })
	var ended <-chan struct{}
	select {
	case ended = <-rests:
	case <-ctx.Done():
		t.Fatalf("it was never tried: %+v", must(db.Shard("a").Messages(t.Context(), orderID)))
	}
	select {
	case <-ended:
	case <-ctx.Done():
		t.Fatal("the city rests on, past the time of the retry")
	}
	if got := must(db.Shard("a").Messages(ctx, orderID))[0]; got.State != contact.Waiting || got.Tries != 1 {
		t.Errorf("the city woke to find %+v, and not the retry", got)
	}
}
