//go:build unix

package bench

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/geo"
)

func TestAWrongNearbyAnswerIsCaught(t *testing.T) {
	c := &crowd{}
	var right []int
	for i := range 30 {
		c.points, right = append(c.points, geo.Destination(center, 0, float64(10*i))), append(right, i)
	}
	right = right[:nearbyCount]
	if err := c.checkNearest(center, right, everybody); err != nil {
		t.Error(err)
	}
	for name, wrong := range map[string][]int{
		"short":    right[:19],
		"empty":    nil,
		"skipping": append(slices.Clone(right[1:]), 20),
		"unsorted": append([]int{1, 0}, right[2:]...),
	} {
		if c.checkNearest(center, wrong, everybody) == nil {
			t.Errorf("a %s answer passed", name)
		}
	}
}

func TestAFigureLostInNoiseMeetsNoTarget(t *testing.T) {
	b := &bench{Config: Config{Progress: t.Output()}, figures: Figures{
		"nearby_us":        200,
		"nearby_tile38_us": -227,
		"nearby_redis_us":  2500,
		"stream_kib":       -1,
	}}
	b.ratio("nearby_vs_tile38", "nearby_us", "nearby_tile38_us")
	b.ratio("nearby_vs_redis", "nearby_us", "nearby_redis_us")
	text := b.figures.String()
	met, noisy := strings.Count(text, "met:"), strings.Count(text, "lost in noise")
	if strings.Contains(text, "nearby_vs_tile38") || met != 1 || noisy != 2 {
		t.Errorf("got\n%s", text)
	}
}

func TestAPeerElsewhereThanLoopbackIsRefused(t *testing.T) {
	err := checkPeer(t.Context(), "--redis", "redis.invalid:6379")
	if err == nil || !strings.Contains(err.Error(), "loopback") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatIsNoCourierdIsRefusedAtOnce(t *testing.T) {
	for _, content := range []string{"plain text", "#!/bin/sh\nexit 1", "#!/bin/sh\necho other 1.0"} {
		path := filepath.Join(t.TempDir(), "program")
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
		for flag, config := range map[string]Config{"--courierd": {Courierd: path}, "--against": {Against: path}} {
			_, err := Run(t.Context(), config)
			if err == nil || !strings.HasPrefix(err.Error(), flag+" must be a courierd, and "+path) {
				t.Errorf("%s with %q: %v", flag, content, err)
			}
		}
	}
}

func TestOnlyAShedCallIsRepeated(t *testing.T) {
	refused := func(reason string) error {
		s, _ := status.New(codes.ResourceExhausted, "later").WithDetails(
			&errdetails.ErrorInfo{Reason: reason},
			&errdetails.RetryInfo{RetryDelay: durationpb.New(time.Microsecond)},
		)
		return s.Err()
	}
	for name, c := range map[string]struct {
		ctx    context.Context
		reason string
		calls  int
	}{
		"shed":                 {t.Context(), "OVERLOADED", 3},
		"shed in the overload": {withoutRetry(t.Context()), "OVERLOADED", 1},
		// Waiting for it would measure the limit, and not the server.
		"over its rate": {t.Context(), "RATE_LIMITED", 1},
	} {
		calls := 0
		err := retryIfShed(c.ctx, func() error {
			calls++
			if calls < 3 {
				return refused(c.reason)
			}
			return nil
		})
		if calls != c.calls || (err == nil) != (c.calls == 3) {
			t.Errorf("%s: %d calls, and %v", name, calls, err)
		}
	}
}

func TestCallsThatOutlastTheWindowStillGiveARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rate, err := saturate(t.Context(), 10, time.Second, time.Second, func(context.Context, int) error {
			time.Sleep(5 * time.Second) // The clock is synctest's, so this takes no time.
			return nil
		})
		if rate != 2 || err != nil {
			t.Errorf("got %v a second, and %v", rate, err)
		}
	})
}
