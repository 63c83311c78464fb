// Package janitor erases what a city need keep no longer: old orders' contacts, erased
// files' bytes, files that no row names, and old events. Whatever fails is found again in the next sweep.
package janitor

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	sweepEvery = 5 * time.Second
	// After a failure, so that an outage does not fill the log.
	retryAfter = time.Minute
	eventsKept = 30 * 24 * time.Hour
)

// Janitor sweeps the cities that this node owns.
type Janitor struct {
	Store *store.Store
	Blobs blob.Store
	// Published is true if events must reach a broker before they go.
	Published bool
	// RetentionDays is nil unless the operator has chosen it. With 0, old details are kept for ever.
	RetentionDays *int
	// SoleWriterSince is when this process began, if no other can be storing the database's files.
	SoleWriterSince time.Time
	Log             *slog.Logger
}

// Run sweeps a city until ctx ends. Files have loops of their own, since their store may hang.
func (j *Janitor) Run(ctx context.Context, city string, rest *wake.Rest) {
	var sweeps guard.Group
	sweeps.Go(ctx, func() { j.repeat(ctx, city, rest, j.sweepFiles) })
	sweeps.Go(ctx, func() { j.repeat(ctx, city, rest, j.sweepRows) })
	sweeps.Go(ctx, func() { j.removeStrays(ctx, city) })
	sweeps.Go(ctx, func() { j.tendHistory(ctx, city) })
	sweeps.Wait()
}

// sweep erases one batch, and reports whether more may be waiting.
type sweep func(ctx context.Context, city string) (more bool, err error)

func (j *Janitor) repeat(ctx context.Context, city string, rest *wake.Rest, sweep sweep) {
	pause, pacer := sweepEvery, wake.Pacer{Rest: rest}
	for wait := pacer.After; wait(ctx, pause); {
		started := time.Now()
		more, err := sweep(ctx, city)
		unexpected := err != nil && ctx.Err() == nil && !store.Unavailable(err)
		switch {
		case unexpected || errors.Is(err, blob.ErrUnavailable):
			pause = retryAfter
			j.Log.Warn("erasing old data failed, and will be tried again", "city", city, "error", err)
		case more:
			// A backlog gets a third of the time, and leaves the rest to orders.
			pause = 2 * time.Since(started)
		default:
			pause = sweepEvery
		}
		// Only a sweep that is done waits out the city's rest.
		wait = pacer.After
		if more || err != nil {
			wait = wake.After
		}
	}
}

func (j *Janitor) sweepRows(ctx context.Context, id string) (more bool, err error) {
	city, err := j.Store.Shard(id).City(ctx)
	if err != nil {
		return false, err
	}
	now := j.Store.Now()
	moreOrders, ordersErr := j.Store.Shard(id).EraseFinished(ctx, now.Add(-city.Settings.ContactRetention.Duration))
	moreEvents, eventsErr := j.Store.Shard(id).PruneNotices(ctx, now.Add(-eventsKept), j.Published)
	return moreOrders || moreEvents, errors.Join(ordersErr, eventsErr)
}

func (j *Janitor) sweepFiles(ctx context.Context, city string) (more bool, err error) {
	paths, failure := j.Store.Shard(city).Discarded(ctx)
	for i := 0; i < len(paths) && ctx.Err() == nil; i++ {
		err := j.Blobs.Delete(ctx, paths[i])
		if err == nil {
			err = j.Store.Shard(city).Removed(ctx, paths[i])
		}
		failure = cmp.Or(failure, err)
	}
	return len(paths) > 0 && failure == nil, failure
}
