package alerts

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func newRobot(t *testing.T, address, kind, secret string) *Robot {
	r, err := NewRobot(address, kind, secret, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEachServiceGetsItsOwnPayloadAndItsRefusalsCount(t *testing.T) {
	const chinese = `{"msgtype":"text","text":{"content":"hi"}}`
	for _, c := range []struct {
		kind, payload, answer string
		status                int
		taken                 bool
	}{
		{dingTalk, chinese, `{"errcode":0,"errmsg":"ok"}`, 200, true},
		{dingTalk, chinese, `{"errcode":310000,"errmsg":"sign not match"}`, 200, false},
		{weCom, chinese, `{"errcode":0,"errmsg":"ok"}`, 200, true},
		{weCom, chinese, `{"errcode":45009,"errmsg":"api freq out of limit"}`, 200, false},
		{weCom, chinese, `<html>a proxy's page`, 200, false},
		{slack, `{"mrkdwn":false,"text":"hi","unfurl_links":false,"unfurl_media":false}`, "ok", 200, true},
		{slack, "", "rate_limited", 429, false},
		{slack, "", "", 302, false},
	} {
		chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); c.payload != "" && string(body) != c.payload {
				t.Errorf("%s got %s", c.kind, body)
			}
			w.Header().Set("Retry-After", "30")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.answer)
		}))
		wait, err := newRobot(t, chat.URL, c.kind, "").post(t.Context(), "hi")
		chat.Close()
		if (err == nil) != c.taken || c.status == 429 && wait != 30*time.Second {
			t.Errorf("%+v: %v, and a wait of %v", c, err, wait)
		}
	}
}

// The signature is what openssl gives:
// printf '1700000000000\nSECret' | openssl dgst -sha256 -hmac SECret -binary | base64
func TestDingTalksSignature(t *testing.T) {
	const address = "http://127.0.0.1/robot/send?access_token=t"
	const want = address + "&sign=F55vlsAdc0a3mVDx%2F8L2Nr6l%2Bp28jgN7eSHFXdvW9I4%3D&timestamp=1700000000000"
	if got := newRobot(t, address, dingTalk, "SECret").signedAddress(time.UnixMilli(1700000000000)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestUsersTextMakesNoMentionLinkOrLine(t *testing.T) {
	long := strings.Repeat("长", 100)
	for _, text := range []string{"<!channel>", "<@admin> @all", "a\nb\u2028c\u202e", `<a href="http://x">`, long} {
		got := plain(text)
		if strings.ContainsAny(got, "<>@&\n\u2028\u202e") || strings.Contains(got, "://") || len(got) > 120 {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAnErrorPageDoesNotPutTheTokenInTheLog(t *testing.T) {
	r := newRobot(t, "http://127.0.0.1/services/T/B/SECRETTOKEN?key=ANOTHER-SECRET", slack, "")
	got := r.redact("Cannot POST /services/T/B/SECRETTOKEN?key=ANOTHER-SECRET")
	if strings.Contains(got, "SECRET") || !strings.Contains(got, "Cannot POST") {
		t.Errorf("the log would have %q", got)
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// It runs on a virtual clock.
func TestManyAlertsOnThreeNodesStayWithinTheLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var mu sync.Mutex
		var times []time.Time
		var all string
		var saying sync.WaitGroup
		for node := range 3 {
			r := newRobot(t, "http://127.0.0.1", slack, "")
			r.client.Transport = transport(func(request *http.Request) (*http.Response, error) {
				var payload struct{ Text string }
				if err := json.NewDecoder(request.Body).Decode(&payload); err != nil || len(payload.Text) > 2048 {
					t.Errorf("a message of %d bytes: %v", len(payload.Text), err)
				}
				mu.Lock()
				defer mu.Unlock()
				times, all = append(times, time.Now()), all+payload.Text
				return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
			})
			go r.Run(ctx, func() int { return 3 }, func() { t.Error("a message failed") })
			for city := range 100 {
				saying.Go(func() {
					for r.Say(ctx, fmt.Sprintf("[%d.%d]%200s", node, city, "")) != nil {
						time.Sleep(lookEvery)
					}
				})
			}
		}
		saying.Wait()
		for i := 20; i < len(times); i++ {
			if times[i].Sub(times[i-20]) <= time.Minute {
				t.Fatalf("21 messages went in %v", times[i].Sub(times[i-20]))
			}
		}
		if strings.Count(all, "[") != 300 || len(times) <= 20 || len(times) > 60 {
			t.Errorf("%d alerts went in %d messages", strings.Count(all, "["), len(times))
		}
	})
}
