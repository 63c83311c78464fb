package store

import (
	"strconv"
	"testing"

	"github.com/courierd/courierd/internal/experience"
)

func TestOnlyTheNewestTimingsAreKeptAndEachIsReadOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		ctx, added := t.Context(), 0
		add := func(count int) {
			timings := make([]experience.Timing, count)
			for i := range timings {
				added++
				timings[i].OrderID = strconv.Itoa(added)
			}
			expect(t, "adding", f.AddTimings(ctx, timings), "OK")
		}
		in := must(f.City(ctx))
		add(3)
		must(f.LearnHabits(ctx, in))
		add(2)
		if got := must(f.LearnHabits(ctx, in)); len(got) != 5 || got[4].OrderID != "5" {
			t.Errorf("got %v", got)
		}
		add(experience.MostTimings + 2*timingsPerBatch)
		got := must(f.LearnHabits(ctx, in))
		if len(got) != experience.MostTimings || got[len(got)-1].OrderID != strconv.Itoa(added) {
			t.Errorf("%d are read, up to %s", len(got), got[len(got)-1].OrderID)
		}
		if rows := must(f.reader.TimingBatch.Query().Count(ctx)); rows > experience.MostTimings/timingsPerBatch+1 {
			t.Errorf("%d batches are kept", rows)
		}
	})
}
