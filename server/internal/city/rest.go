package city

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/courierd/courierd/server/internal/wake"
)

// A city with nothing to do asks the database nothing. Polling covers only lost wake-ups, and none can be lost
// while this node hears all the others: a link that breaks or mends stirs every city.

const (
	// A city rests once nothing has happened in it for this long, and nothing is due within as long.
	quietBeforeRest = 3 * time.Second
	// It looks again after about this long in any case, for what is not urgent, such as erasing old data.
	longestRest = 5 * time.Minute
	// Meanwhile it watches the clock, which may jump.
	watchClockEvery = time.Second
)

// restIfIdle follows a round that found no orders. It returns once there may be something to do.
func (l *loop) restIfIdle(ctx context.Context) (rested bool) {
	looked := time.Now()
	isQuiet := l.rest.Quiet() >= quietBeforeRest && looked.Sub(l.foundWork) >= quietBeforeRest
	if !isQuiet || !l.mayRest() {
		return false
	}
	now := l.shard.Now()
	// The cities of a node that has just started must not all wake together.
	latest := now.Add(longestRest*4/5 + rand.N(longestRest*2/5))
	next, err := l.shard.NextWork(ctx, latest, l.couriers.Record().Settings.ScheduleLead.Duration)
	if err != nil || next.Sub(now) < quietBeforeRest {
		l.foundWork = looked
		return false
	}
	ended := l.rest.Begin(looked)
	if ended == nil {
		return false
	}
	defer l.rest.End()
	// It wakes early, so that the usual polling meets the deadline.
	wakeAt := next.Add(-2 * watchClockEvery)
	for l.rest.Resting() && l.shard.Now().Before(wakeAt) && l.mayRest() {
		if !wake.On(ctx, watchClockEvery, ended) {
			break
		}
	}
	return true
}

func (l *loop) mayRest() bool { return l.node.HearsAll() && !l.couriers.NeedsWatching() }

// maySkip reports whether a routine read of the city, which was last made at a time, would find nothing new.
func (r *Runtime) maySkip(m *memory, lastRead time.Time) bool {
	readSinceLastChange := m.rest.Quiet() > time.Since(lastRead)+learnEvery
	return readSinceLastChange && time.Since(lastRead) < longestRest && r.node.HearsAll()
}
