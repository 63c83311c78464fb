package fleet

import (
	"strconv"
	"sync"
	"testing"
	"time"
)

func fleetOf(couriers int) map[string]int {
	byCourier := make(map[string]int)
	for i := range couriers {
		byCourier[strconv.Itoa(i)] = i
	}
	return byCourier
}

func TestTakingTurnsVisitsEachCourierOnceWhileOthersJoin(t *testing.T) {
	const couriers = 20 * couriersPerTurn
	var lock sync.RWMutex
	byCourier := fleetOf(couriers)
	var joining sync.WaitGroup
	joining.Go(func() {
		for i := range 4 * couriers {
			lock.Lock()
			byCourier["new"+strconv.Itoa(i)] = -1
			lock.Unlock()
		}
	})
	visits := make(map[string]int)
	inTurns(lock.RLocker(), byCourier, func(id string, _ int) { visits[id]++ })
	joining.Wait()
	for id := range fleetOf(couriers) {
		if visits[id] != 1 {
			t.Fatalf("courier %s was visited %d times", id, visits[id])
		}
	}
}

// BenchmarkWaitBehindASweep reports how long a search waits, as a share of the time that the whole sweep takes.
func BenchmarkWaitBehindASweep(b *testing.B) {
	var lock sync.RWMutex
	byCourier := fleetOf(50_000)
	var waited, swept time.Duration
	for b.Loop() {
		started, copied := time.Now(), make(map[string]int)
		var searching sync.WaitGroup
		search := sync.OnceFunc(func() {
			searching.Go(func() {
				lock.RLock()
				defer lock.RUnlock()
				waited += time.Since(started)
			})
		})
		inTurns(&lock, byCourier, func(id string, value int) {
			search()
			copied[id] = value
		})
		swept += time.Since(started)
		searching.Wait()
	}
	b.ReportMetric(float64(waited)/float64(swept), "wait/sweep")
}
