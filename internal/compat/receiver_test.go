//go:build unix && !race

package compat

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// waitingWebhook is a paused webhook with events waiting, and some dead letters. It is paused so
// that no test ever calls the address that it had when it was recorded.
type waitingWebhook struct {
	Path, Token string
	// Secrets all sign, since the secret has just been rotated.
	Secrets []string
}

// deliver points the webhook at a new receiver, and returns by ID the events that come.
func (w waitingWebhook) deliver(t *testing.T, n *node) map[string]any {
	var mu sync.Mutex
	events := make(map[string]any)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		event, err := w.verify(r)
		if err != nil {
			t.Errorf("the webhook got a request that does not verify: %v", err)
		}
		mu.Lock()
		defer mu.Unlock()
		events[r.Header.Get("Webhook-Id")] = event
	}))
	defer receiver.Close()

	resume := encode(t, map[string]any{"url": receiver.URL, "paused": false})
	n.succeed(request{Method: http.MethodPatch, Path: w.Path, Token: w.Token, Body: resume})
	n.succeed(request{Method: http.MethodPost, Path: w.Path + "/deadLetters:replay", Token: w.Token})
	await(t, "the webhook's events to be delivered", func() bool {
		shown := n.succeed(request{Method: http.MethodGet, Path: w.Path, Token: w.Token})
		return at(shown, "waitingCount") == 0.0 && at(shown, "deadLetterCount") == 0.0
	})
	n.succeed(request{Method: http.MethodPatch, Path: w.Path, Token: w.Token, Body: []byte(`{"paused":true}`)})
	return events
}

func (w waitingWebhook) verify(r *http.Request) (event any, err error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	for _, secret := range w.Secrets {
		verifier, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		// The server's clock is not this one.
		if err := verifier.VerifyIgnoringTimestamp(body, r.Header); err != nil {
			return nil, err
		}
	}
	err = json.Unmarshal(body, &event)
	return event, err
}
