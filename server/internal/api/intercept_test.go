package api

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"google.golang.org/grpc/codes"
	grpcpeer "google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/internal/refusal"
)

const healthCheck = "/grpc.health.v1.Health/Check"

func newOpenAPI() *API {
	return &API{Limits: NewLimits(Rates{}, 0), Log: slog.New(slog.DiscardHandler)}
}

func from(ctx context.Context, host string) context.Context {
	return grpcpeer.NewContext(ctx, &grpcpeer.Peer{Addr: &net.TCPAddr{IP: net.ParseIP(host), Port: rand.IntN(60_000)}})
}

func TestAPanicInACallWithNoTokenEndsOnlyThatCall(t *testing.T) {
	for _, c := range []call{{method: healthCheck}, {method: "/courierd.peer.v1.PeerService/Follow", isStream: true}} {
		handle := func(context.Context, call, *admitted) error { panic("secret") }
		err := newOpenAPI().intercept(t.Context(), c, handle)
		if status.Code(err) != codes.Internal || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", c.method, err)
		}
	}
}

func TestCallsWithNoTokenAreLimitedByAddress(t *testing.T) {
	// No time passes in here, so no allowance is refilled.
	synctest.Test(t, func(t *testing.T) {
		a := newOpenAPI()
		check := func(host string) error {
			answer := func(context.Context, call, *admitted) error { return nil }
			return a.intercept(from(t.Context(), host), call{method: healthCheck}, answer)
		}
		var refused error
		for range 10 * openCallsPerSecond {
			refused = cmp.Or(refused, check("127.0.0.1"))
		}
		if ReasonOf(refused) != refusal.RateLimited {
			t.Errorf("a flood got %v", refused)
		}
		if err := check("127.0.0.2"); err != nil {
			t.Errorf("another address got %v", err)
		}
	})
}
