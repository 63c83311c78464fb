//go:build unix

package bench

import (
	"slices"
	"strings"
	"testing"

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
	for name, wrong := range map[string][]int{"short": right[:19], "empty": nil, "skipping": append(slices.Clone(right[1:]), 20), "unsorted": append([]int{1, 0}, right[2:]...)} {
		if c.checkNearest(center, wrong, everybody) == nil {
			t.Errorf("a %s answer passed", name)
		}
	}
}

func TestAFigureLostInNoiseMeetsNoTarget(t *testing.T) {
	b := &bench{Config: Config{Progress: t.Output()}, figures: Figures{"nearby_us": 200, "nearby_tile38_us": -227, "nearby_redis_us": 2500, "stream_kib": -1}}
	b.ratio("nearby_vs_tile38", "nearby_us", "nearby_tile38_us")
	b.ratio("nearby_vs_redis", "nearby_us", "nearby_redis_us")
	text := b.figures.String()
	if strings.Contains(text, "nearby_vs_tile38") || strings.Count(text, "met:") != 1 || strings.Count(text, "lost in noise") != 2 {
		t.Errorf("got\n%s", text)
	}
}

func TestAPeerElsewhereThanLoopbackIsRefused(t *testing.T) {
	if err := checkPeer(t.Context(), "--redis", "redis.invalid:6379"); err == nil || !strings.Contains(err.Error(), "loopback") {
		t.Errorf("got %v", err)
	}
}
