package store

import (
	"strconv"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/testdb"
)

// BenchmarkSavingPositions reports the time to save 500 together, as a share of that with a commit for each 50.
// This MySQL does not sync its commits, and one that does gains more.
func BenchmarkSavingPositions(b *testing.B) {
	f := newFixture(b, testdb.MySQL(b))
	timeInParts := func(size int) time.Duration {
		started := time.Now()
		fixes := make(map[string]courier.Fix)
		for i := range batchSize {
			fixes[strconv.Itoa(i)] = courier.Fix{Time: f.Now()}
			if len(fixes) == size {
				must(0, f.SavePositions(b.Context(), fixes))
				clear(fixes)
			}
		}
		return time.Since(started)
	}
	var together, apart time.Duration
	for b.Loop() {
		together += timeInParts(batchSize)
		apart += timeInParts(rowsPerStatement)
	}
	b.ReportMetric(float64(together)/float64(apart), "together/apart")
}
