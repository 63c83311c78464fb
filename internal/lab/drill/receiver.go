//go:build unix

package drill

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/client"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// receiver is a webhook's far end, which fails one request in twenty.
type receiver struct {
	// ids holds each city's webhook.
	ids map[string]string

	mu sync.Mutex
	// versions holds, by order, those of its events, in the order in which each first came.
	versions map[string][]int64
}

func (d *drill) startReceiver(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It ends when it is closed.
	d.closers = append(d.closers, func() { _ = server.Close() })
	d.receiver.ids, d.receiver.versions = make(map[string]string), make(map[string][]int64)
	for _, city := range cities {
		created, err := d.nodes[0].direct.Webhooks.CreateWebhook(ctx, &pb.CreateWebhookRequest{
			City: city, Webhook: &pb.Webhook{Url: "http://" + listener.Addr().String() + "/" + city},
		})
		if err != nil {
			return err
		}
		verifier, err := standardwebhooks.NewWebhook(created.GetWebhook().GetSecret())
		if err != nil {
			return err
		}
		d.receiver.ids[city] = created.GetWebhook().GetId()
		routes.HandleFunc("/"+city, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(d.receive(verifier, r))
		})
	}
	return nil
}

func (d *drill) receive(verifier *standardwebhooks.Webhook, r *http.Request) (status int) {
	body, err := io.ReadAll(r.Body)
	if err != nil || rand.IntN(20) == 0 {
		return http.StatusServiceUnavailable
	}
	var event pb.Event
	if verifier.Verify(body, r.Header) != nil || protojson.Unmarshal(body, &event) != nil {
		d.violate("the webhook got a request that does not verify: %s", body)
	}
	d.receiver.mu.Lock()
	defer d.receiver.mu.Unlock()
	id, version := event.GetData().GetOrderId(), event.GetData().GetVersion()
	if !slices.Contains(d.receiver.versions[id], version) {
		d.receiver.versions[id] = append(d.receiver.versions[id], version)
	}
	return http.StatusNoContent
}

func (d *drill) allSent(ctx context.Context) bool {
	// The last events may not have been queued yet.
	sleep(ctx, calmBetween)
	for city, id := range d.receiver.ids {
		var waiting int32
		attempt, stop := context.WithTimeout(ctx, callTimeout)
		err := retry(attempt, d.merchants, func(ctx context.Context, c *client.Client) error {
			shown, err := c.Webhooks.GetWebhook(ctx, &pb.GetWebhookRequest{City: city, Id: id})
			waiting = shown.GetWebhook().GetWaitingCount()
			return err
		})
		stop()
		if err != nil || waiting > 0 {
			return false
		}
	}
	return true
}

func (d *drill) checkReceipts(stored store.History) {
	d.receiver.mu.Lock()
	defer d.receiver.mu.Unlock()
	got := d.receiver.versions[stored.Draft.ID]
	d.result.Events += len(got)
	if !slices.IsSorted(got) {
		d.violate("order %s: the webhook got its events out of order: %v", stored.Draft.ID, got)
	}
	for _, event := range stored.Events {
		if event.NoticeType() != "" && !slices.Contains(got, event.Version) {
			d.result.Lost++
			d.violate("order %s: the webhook never got %s, its event %d",
				event.OrderID, event.NoticeType(), event.Version)
		}
	}
}
