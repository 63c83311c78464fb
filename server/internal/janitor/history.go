package janitor

import (
	"context"
	"errors"
	"time"

	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	// Nothing waits for this work, so it is done seldom, and costs an idle city a few queries an hour.
	tendEvery = time.Hour
	// A new installation keeps the details of its history this long.
	defaultRetentionDays = 30
)

// tendHistory adds up a city's past hours for reports, and removes old details, until ctx ends.
func (j *Janitor) tendHistory(ctx context.Context, city string) {
	for pause := sweepEvery; wake.After(ctx, pause); {
		started := time.Now()
		moreHours, hoursErr := j.Store.Shard(city).SumHour(ctx)
		moreDetails, detailsErr := j.prune(ctx, city)
		err := errors.Join(hoursErr, detailsErr)
		switch {
		case err != nil:
			pause = retryAfter
			if ctx.Err() == nil && !store.Unavailable(err) {
				j.Log.Warn("tending old orders failed, and will be tried again", "city", city, "error", err)
			}
		case moreHours || moreDetails:
			// A backlog gets a third of the time, and leaves the rest to orders.
			pause = 2 * time.Since(started)
		default:
			pause = tendEvery
		}
	}
}

func (j *Janitor) prune(ctx context.Context, city string) (more bool, err error) {
	days, err := j.retentionDays(ctx)
	if err != nil || days == 0 {
		return false, err
	}
	return j.Store.Shard(city).Prune(ctx, j.Store.Now().AddDate(0, 0, -days))
}

// retentionDays returns 0 if old details are kept for ever.
func (j *Janitor) retentionDays(ctx context.Context) (int, error) {
	if j.RetentionDays != nil {
		return *j.RetentionDays, nil
	}
	prunes, err := j.Store.Global().PrunesByDefault(ctx)
	if !prunes {
		return 0, err
	}
	return defaultRetentionDays, err
}
