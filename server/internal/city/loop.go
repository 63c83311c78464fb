package city

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/server/internal/fleet"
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
	// Deciding a little at a time keeps offers from ageing before they commit.
	decisionsPerCommit = 48
	// After this many decisions, besides timeouts, the lookahead planner's outlook is too old.
	decisionsPerLook = 100
	// It rests twice as long as it has thought, up to this.
	maxThoughtRest = time.Second
	// Silence, and who is nearest to an order in the pool, change without a nudge.
	sweepEvery = time.Second
	// How long couriers take to reconnect, and resend their commands, after a break.
	settleTime = 5 * time.Second
)

type loop struct {
	*Loops
	city string
	// epoch is 0 for a node that runs alone.
	epoch  int64
	agenda *store.Agenda
	nudge  <-chan struct{}
	// resumed is when dispatch began again after a break, or zero if the city has had none.
	resumed time.Time
	// interrupted is true from a break until a round can read again.
	interrupted bool

	// committing is how long this round has waited for the store, which calls for no rest.
	committing time.Duration

	// What the last sweep found, and when it was.
	swept      time.Time
	silentJobs []string
	pool       []*order.Order

	// These are the lookahead planner's. thought is how long its last round took.
	demand      lookahead.Demand
	thought     time.Duration
	suggested   time.Time
	suggestions map[string]geo.Point
}

func (l *loop) run(ctx context.Context) {
	failing := false
	for {
		started := time.Now()
		l.committing = 0
		poll, err := l.round(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, errDeposed):
			l.log.Warn("another node has taken the city over", "city", l.city, "epoch", l.epoch)
			return
		case err != nil && !failing:
			l.log.Error("dispatch is failing, and will keep trying", "city", l.city, "error", err)
		case err == nil && failing:
			l.log.Info("dispatch has resumed", "city", l.city)
		}
		failing, l.interrupted = err != nil, l.interrupted || store.Lost(err)
		rest := max(min(max((time.Since(started)-l.committing)/2, minRest), maxRest), min(2*l.thought, maxThoughtRest))
		if failing {
			poll = pollWhileWaiting
		} else {
			poll = min(poll, l.agenda.NextDue.Sub(l.store.Now()))
		}
		if !wake.After(ctx, rest) || !wake.On(ctx, poll-rest, l.nudge) {
			return
		}
	}
}

// round decides on every order that waits or is due, and says when to poll next.
func (l *loop) round(ctx context.Context) (time.Duration, error) {
	if err := l.checkEpoch(ctx); err != nil {
		return pollWhileIdle, err
	}
	couriers, err := l.fleet.City(ctx, l.city)
	if err != nil {
		return pollWhileIdle, err
	}
	record, err := l.store.City(ctx, l.city)
	if err != nil {
		return pollWhileIdle, err
	}
	couriers.LearnCity(record)
	now := l.store.Now()
	if l.interrupted || l.resumed.IsZero() && record.CreateTime.Before(l.started) {
		l.resumed, l.interrupted = now, false
	}
	sweep := now.Sub(l.swept).Abs() >= sweepEvery
	if sweep {
		l.swept, l.silentJobs = now, couriers.SilentJobs(now)
	}
	orders, err := l.agenda.Read(ctx, l.silentJobs)
	if err != nil {
		return pollWhileIdle, err
	}
	pushed := l.pushPool(couriers, orders, sweep)
	l.look(couriers, orders, record.Settings.Lookahead.SuggestEvery())
	if pushed && l.epoch != 0 {
		l.tell(l.digest(couriers, orders))
	}
	if len(orders) == 0 {
		return pollWhileIdle, nil
	}
	// An order that cannot be stored must not hold up those behind it.
	var failure error
	var decisions []dispatch.Decision
	groups, committed := l.snapshot(couriers).Together(orders), 0
	for i, group := range groups {
		if decisions = append(decisions, l.snapshot(couriers).Plan(group)...); len(decisions) < decisionsPerCommit && i < len(groups)-1 {
			continue
		}
		err := l.commit(ctx, decisions)
		failure, committed, decisions = cmp.Or(err, failure), committed+len(decisions), nil
		if store.Unavailable(err) || ctx.Err() != nil || record.Settings.Planner == settings.PlanLookahead && committed >= decisionsPerLook+store.DueBatch {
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
	epoch, err := l.store.Epoch(ctx, l.city)
	if err == nil && epoch != l.epoch {
		return errDeposed
	}
	return err
}

func (l *loop) snapshot(couriers *fleet.City) dispatch.Snapshot {
	snapshot := couriers.Snapshot(l.store.Now())
	snapshot.Resumed, snapshot.Settling = l.resumed, snapshot.Now.Before(l.resumed.Add(settleTime))
	return snapshot
}

// look runs the lookahead planner. Under another, it clears what that one left.
func (l *loop) look(couriers *fleet.City, orders []*order.Draft, suggestEvery time.Duration) {
	started, snapshot := time.Now(), l.snapshot(couriers)
	snapshot.Outlook = snapshot.Look(orders, &l.demand)
	couriers.SetOutlook(snapshot.Outlook)
	if snapshot.Now.Sub(l.suggested).Abs() >= suggestEvery {
		l.suggested, l.suggestions = snapshot.Now, snapshot.Suggest(couriers.Idle, l.suggestions, &l.demand)
		couriers.SetSuggestions(l.suggestions)
	}
	l.thought = time.Since(started)
}

func (l *loop) pushPool(couriers *fleet.City, orders []*order.Draft, sweep bool) (pushed bool) {
	pool := poolOf(orders)
	if pushed = sweep || !slices.EqualFunc(pool, l.pool, (*order.Order).ListsAs); pushed {
		l.pool = pool
		couriers.SetPool(pool, l.store.Now())
	}
	return pushed
}

func (l *loop) commit(ctx context.Context, decisions []dispatch.Decision) error {
	defer func(started time.Time) { l.committing += time.Since(started) }(time.Now())
	var commits errgroup.Group
	for _, decision := range decisions {
		commits.Go(func() error {
			// Whatever changed the order or its courier first has nudged the loop to decide again.
			err := l.store.Commit(ctx, decision)
			if err == nil && l.OnDeadline != nil {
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
			l.OnDeadline(l.city, l.store.Now().Sub(due))
		}
	}
}
