package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	shortestBackfillPause = 2 * time.Second
	longestBackfillPause  = 10 * time.Second
	// Between those limits, the backfill rests this many times as long as it works.
	backfillRestRatio = 50
	// A pass asks each city ten questions, even an idle one, so it also rests this long for each.
	backfillPausePerCity = 2 * time.Second
	// After a failure, so that a damaged order does not fill the log.
	backfillRetryAfter = time.Minute
)

// backfillPhones makes the orders that release 1 wrote findable by phone. It goes on until ctx ends,
// since a node of that release may still be writing, and nothing shows when the last has stopped.
func backfillPhones(ctx context.Context, db *store.Store, cities *city.Runtimes, log *slog.Logger) {
	backfill := db.PhoneBackfill()
	for {
		began := time.Now()
		err := backfill.Pass(ctx)
		pause := min(max(shortestBackfillPause, backfillRestRatio*time.Since(began)), longestBackfillPause)
		pause = max(pause, time.Duration(len(cities.Listed()))*backfillPausePerCity)
		if err != nil && ctx.Err() == nil && !store.Unavailable(err) {
			log.Warn("indexing older orders' phone numbers failed, and will be tried again", "error", err)
			pause = backfillRetryAfter
		}
		if !wake.After(ctx, pause) {
			return
		}
	}
}
