package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/store/internal/ent"
	batches "github.com/courierd/courierd/store/internal/ent/timingbatch"
)

// These keep a row under 100 kB, and a read under 5 MB.
const (
	timingsPerBatch   = 200
	timingBatchesRead = 50
)

// habitCache is what this node has learned from a city's timings. Only the timings are stored.
type habitCache struct {
	current atomic.Pointer[experience.Habits]

	learning sync.Mutex
	memory   experience.Memory
	// through counts the city's timings up to the last that memory has.
	through int64
}

// Habits returns what is known of the city's kitchens, doors and estimates. It reads nothing.
func (s *Shard) Habits() experience.Habits {
	if known := s.habits.current.Load(); known != nil {
		return *known
	}
	return experience.Habits{}
}

// AddTimings stores some more, and forgets the oldest.
func (s *Shard) AddTimings(ctx context.Context, timings []experience.Timing) error {
	return s.update(ctx, func(tx *transaction) error {
		tx.unannounced = true
		count, err := countTimings(ctx, tx.db)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(timings, timingsPerBatch) {
			create := tx.db.TimingBatch.Create().SetTimings(batch).SetTimingsBefore(count)
			count += int64(len(batch))
			// Of two that follow the same batch, the unique key lets one in.
			if err := create.SetTimingsThrough(count).Exec(ctx); err != nil {
				return conflictIfDuplicate(err)
			}
		}
		tooOld := batches.TimingsBeforeLT(count - experience.MostTimings - timingsPerBatch)
		_, err = tx.db.TimingBatch.Delete().Where(tooOld).Exec(ctx)
		return err
	})
}

// countTimings counts all that the city has ever had.
func countTimings(ctx context.Context, db *ent.Client) (int64, error) {
	last, err := db.TimingBatch.Query().
		Order(ent.Desc(batches.FieldTimingsBefore)).
		Select(batches.FieldTimingsThrough).
		First(ctx)
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return last.TimingsThrough, nil
}

// LearnHabits brings Habits up to the stored timings, and returns those, oldest first. They must not be changed.
func (s *Shard) LearnHabits(ctx context.Context, in city.City) ([]experience.Timing, error) {
	cache := &s.habits
	cache.learning.Lock()
	defer cache.learning.Unlock()
	for more := true; more; {
		rows, err := s.reader.TimingBatch.Query().
			Where(batches.TimingsBeforeGTE(cache.through)).
			Order(batches.ByTimingsBefore()).
			Limit(timingBatchesRead).
			All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			cache.memory.Add(row.Timings...)
			cache.through = row.TimingsThrough
		}
		more = len(rows) == timingBatchesRead
	}
	cache.current.Store(new(cache.memory.Habits(&in.Settings)))
	return cache.memory.Timings(), nil
}
