package fleet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/store"
)

func TestSilentJobsAreFoundWhateverWasHeardAssignedOrSet(t *testing.T) {
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	db, err := store.Open(t.Context(), store.Config{DataDir: t.TempDir(), Clock: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	found := 0
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		couriers := New("city", db.Shard("city"), Config{})
		heard, busy, tooLong := map[string]time.Time{}, map[string]bool{}, time.Duration(0)
		for step := range int64(300) {
			now = now.Add(time.Duration(random.IntN(50)-20) * time.Second)
			id := fmt.Sprint(random.IntN(4))
			switch _, known := heard[id]; {
			case step%40 == 0:
				tooLong = time.Duration(1+random.IntN(5)) * time.Minute
				record := city.City{Version: step + 1}
				record.Settings.SilentAfter.Duration = tooLong
				couriers.LearnCity(record)
			case known && random.IntN(2) == 0:
				heard[id] = now
				couriers.Reporter(id).Hear(now)
			default:
				record := courier.Courier{ID: id, Version: step + 1}
				busy[id] = random.IntN(2) == 0
				if busy[id] {
					record.Route = courier.Route{{OrderID: id, Kind: courier.Dropoff}}
				}
				couriers.Learn(record)
				if !known {
					heard[id] = now
				}
			}
			var want []string
			for id, at := range heard {
				if busy[id] && now.Sub(at) >= tooLong {
					want = append(want, id)
				}
			}
			got := couriers.SilentJobs(now)
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: silent jobs are %v, want %v", seed, step, got, want)
			}
			found += len(got)
		}
	}
	if found == 0 {
		t.Error("nobody was ever silent")
	}
}
