package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestAReplayWithTooFewCouriersRaisesTheBacklogOnceAndClearsIt(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var said string
	raised, cleared := make(chan struct{}, 100), make(chan struct{}, 100)
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := string(must(io.ReadAll(r.Body)))
		mu.Lock()
		defer mu.Unlock()
		said += body + "\n"
		if strings.Contains(body, "BACKLOG") {
			raised <- struct{}{}
		} else if strings.Contains(body, "has cleared") {
			cleared <- struct{}{}
		}
		_, _ = io.WriteString(w, `{"errcode":0}`)
	}))
	defer chat.Close()
	await := func(alert <-chan struct{}) {
		select {
		case <-alert:
		case <-time.After(2 * time.Minute):
			mu.Lock()
			defer mu.Unlock()
			t.Fatalf("the chat has only:\n%s", said)
		}
	}

	// One courier meets forty orders, and help comes after a quarter of an hour.
	day, orders := t.TempDir(), ordersHeader
	couriers := "courier_id,vehicle,on_lat,on_lng,on_time,off_time\nfirst,car,7.1,-73.1,00:00:00,03:00:00\n"
	for i := range 40 {
		id := string(rune('a'+i/8)) + string(rune('a'+i%8))
		orders += "<@" + id + ">,7.1,-73.1,7.105,-73.1,00:01:00,00:01:00,00:45:00\n"
		couriers += id + ",car,7.1,-73.1,00:16:00,03:00:00\n"
	}
	must(0, os.WriteFile(filepath.Join(day, "orders.csv"), []byte(orders), 0o600))
	must(0, os.WriteFile(filepath.Join(day, "couriers.csv"), []byte(couriers), 0o600))
	env := []string{"COURIERD_DATA=" + t.TempDir(), "COURIERD_ALERT_URL=" + chat.URL, "COURIERD_ALERT_KIND=wecom"}
	server, address := serve(t, env, "127.0.0.1:0")
	replaying := launch(t, env, "replay", day, "--server", address, "--speed", "40")
	await(raised)
	replaying.finish(0)
	await(cleared)
	must(0, server.Process.Signal(syscall.SIGTERM))
	server.finish(0)
	mu.Lock()
	defer mu.Unlock()
	if len(raised)+len(cleared) > 0 || strings.Contains(said, "@") {
		t.Errorf("the chat has:\n%s", said)
	}
}
