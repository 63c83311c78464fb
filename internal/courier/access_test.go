package courier

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

func TestALinkLastsUntilTheNextRevocationWhateverTheClocks(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Unix(1e9, 0)
	var all Revocations
	for i := range 1000 {
		now = now.Add(time.Duration(random.IntN(2)) * time.Minute)
		skewed := func() time.Time { return now.Add(time.Duration(random.Int64N(10e9) - 5e9)) }
		earlier, request := all.NextTime(now.Add(-5*time.Second)), strconv.Itoa(i)
		all = all.With(Revocation{Time: skewed(), Request: request})
		link := all.NextTime(skewed())
		all = all.With(Revocation{Time: now.Add(time.Hour), Request: request})
		if all.Check(earlier) == nil || all.Check(link) != nil || len(all) != min(i+1, revocationsKept) {
			t.Fatalf("round %d: links of %v and %v, after %+v", i, earlier, link, all)
		}
	}
}
