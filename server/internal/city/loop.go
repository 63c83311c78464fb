package city

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	// While orders wait, polling also finds couriers who have ridden into range.
	pollWhileWaiting = 250 * time.Millisecond
	pollWhileIdle    = time.Second
	// Resting between rounds lets a burst of changes share one.
	minRest = 4 * time.Millisecond
	maxRest = 250 * time.Millisecond
	// Orders that only move on, as most changes do, start a round no sooner than this after a rest.
	calmRest = 50 * time.Millisecond
	// The loop rests twice as long as the planner has taken, up to this.
	maxPlanningRest = time.Second
	// Silence, and who is nearest to an order in the pool, change without a nudge.
	sweepEvery = time.Second
	// How long couriers take to reconnect, and resend their commands, after a break.
	settleTime = 5 * time.Second
)

// loop is the owner's round after round: read what waits or is due, plan, commit. All its state
// is in the database. A failed round is logged and the next one starts afresh, and a lost nudge
// costs only the time until the next poll.
type loop struct {
	*Runtime
	*memory
	// epoch is 0 for a node that runs alone.
	epoch  int64
	agenda *store.Agenda
	// resumed is when dispatch began again after a break, or zero if the city has had none.
	resumed time.Time
	// interrupted is true from a break until a round can read again.
	interrupted bool

	// committing is how long this round has waited for the store, which calls for no rest.
	committing time.Duration

	// idle is true if the last round found no orders. foundWork is when other work last kept the city from resting.
	idle      bool
	foundWork time.Time

	// What the last sweep found, and when it was.
	swept      time.Time
	silentJobs []string
	pool       []*order.Order

	engine     dispatch.Engine
	timekeeper dispatch.Timekeeper
	// planning is how long the planner took in the last round.
	planning time.Duration
}

// run goes on until ctx ends, another node takes the city over, or the city cannot be read.
func (l *loop) run(ctx context.Context) error {
	defer l.dispatching.Store(false)
	failing := false
	for {
		started := time.Now()
		l.committing = 0
		poll, err := l.round(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errDeposed), errors.Is(err, errUnreadable):
			return err
		case err != nil && !failing:
			l.log.Error("dispatch is failing, and will keep trying", "error", err)
		case err == nil && failing:
			l.log.Info("dispatch has resumed")
		}
		failing = err != nil
		l.dispatching.Store(!failing)
		l.interrupted = l.interrupted || store.Lost(err)
		rest := l.restAfter(time.Since(started))
		if failing {
			poll = pollWhileWaiting
		} else {
			poll = min(poll, l.agenda.NextDue.Sub(l.shard.Now()))
		}
		if !failing && l.idle && l.restIfIdle(ctx) {
			continue
		}
		if !wake.After(ctx, rest) || !l.awaitCause(ctx, poll-rest) {
			return ctx.Err()
		}
	}
}

// awaitCause returns when there is cause for a round, and false if ctx ends first.
func (m *memory) awaitCause(ctx context.Context, poll time.Duration) bool {
	select {
	case <-time.After(calmRest):
		return wake.OnEither(ctx, poll-calmRest, m.changed, m.progressed)
	case <-time.After(poll):
	case <-m.changed:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// restAfter leaves the processor to other work, in proportion to what a round took of it.
func (l *loop) restAfter(round time.Duration) time.Duration {
	forRound := min(max((round-l.committing)/2, minRest), maxRest)
	forPlanning := min(2*l.planning, maxPlanningRest)
	return max(forRound, forPlanning)
}

// round decides on every order that waits or is due, and says when to poll next.
func (l *loop) round(ctx context.Context) (time.Duration, error) {
	if err := l.checkEpoch(ctx); err != nil {
		return pollWhileIdle, err
	}
	record, err := l.shard.City(ctx)
	if err != nil {
		return pollWhileIdle, markUnreadable(err)
	}
	l.couriers.LearnCity(record)
	now := l.shard.Now()
	nodeRestarted := l.resumed.IsZero() && record.CreateTime.Before(l.node.started)
	if l.interrupted || nodeRestarted {
		l.resumed = now
		l.interrupted = false
	}
	sweep := now.Sub(l.swept).Abs() >= sweepEvery
	if sweep {
		l.swept = now
		l.silentJobs = l.couriers.SilentJobs(now)
	}
	orders, err := l.agenda.Read(ctx, l.silentJobs)
	if err != nil {
		return pollWhileIdle, err
	}
	l.idle = len(orders) == 0
	orders = l.withoutUnrouted(orders)
	pushed := l.pushPool(orders, sweep)
	// A sandbox's robots teach nothing.
	if !record.Sandbox {
		l.timekeeper.Greet(l.snapshot(), orders)
	}
	round, spots := l.plan(orders)
	if pushed && l.epoch != 0 {
		l.node.OnDigest(l.makeDigest(orders, spots))
	}
	if len(orders) == 0 {
		return pollWhileIdle, nil
	}
	// An order that cannot be stored must not hold up those behind it.
	var failure error
	for batch := range round.Decisions(l.snapshot) {
		err := l.commit(ctx, batch)
		failure = cmp.Or(err, failure)
		if store.Unavailable(err) || ctx.Err() != nil {
			break
		}
	}
	return pollWhileWaiting, failure
}

var errDeposed = errors.New("the city has a later epoch")

// checkEpoch takes no lock: a round that slips past it makes poor offers at worst.
func (l *loop) checkEpoch(ctx context.Context) error {
	if l.epoch == 0 {
		return nil
	}
	epoch, err := l.shard.Epoch(ctx)
	if err == nil && epoch != l.epoch {
		return errDeposed
	}
	return err
}

func (l *loop) snapshot() dispatch.Snapshot {
	snapshot := l.couriers.Snapshot(l.shard.Now())
	snapshot.Resumed = l.resumed
	snapshot.Settling = snapshot.Now.Before(l.resumed.Add(settleTime))
	return snapshot
}

// plan starts the engine's round, and shows its outlook and suggestions to the city's callers.
func (l *loop) plan(orders []*order.Draft) (*dispatch.Round, dispatch.Spots) {
	started := time.Now()
	round := l.engine.Round(l.snapshot(), orders)
	l.couriers.SetOutlook(round.Outlook)
	spots, renewed := round.Suggestions(l.couriers.Idle)
	if renewed {
		l.couriers.SetSuggestions(spots)
	}
	l.planning = time.Since(started)
	return round, spots
}

func (l *loop) pushPool(orders []*order.Draft, sweep bool) (pushed bool) {
	pool := poolOf(orders)
	pushed = sweep || !slices.EqualFunc(pool, l.pool, (*order.Order).SameListing)
	if pushed {
		l.pool = pool
		l.couriers.SetPool(pool, l.shard.Now())
	}
	return pushed
}

func (l *loop) commit(ctx context.Context, decisions []dispatch.Decision) error {
	defer func(started time.Time) { l.committing += time.Since(started) }(time.Now())
	var commits errgroup.Group
	for _, decision := range decisions {
		commits.Go(func() error {
			defer guard.Recover(ctx)
			// Whatever changed the order or its courier first has nudged the loop to decide again.
			err := l.shard.Commit(ctx, decision)
			if err == nil {
				l.timeDeadlines(decision)
			}
			if !errors.Is(err, store.ErrConflict) && refusal.ReasonOf(err) == "" {
				return err
			}
			return nil
		})
	}
	return commits.Wait()
}

func (l *loop) timeDeadlines(committed dispatch.Decision) {
	for _, d := range committed.Drafts {
		if due := l.agenda.DueTime(d.ID); !due.IsZero() && !d.UpdateTime.Before(due) {
			l.node.OnDeadline(l.id, l.shard.Now().Sub(due))
		}
	}
}
