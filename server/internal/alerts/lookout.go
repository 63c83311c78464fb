package alerts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	lookEvery = time.Second
	// Orders that need a person are named this often at most, and this many at a time.
	nameEvery   = time.Minute
	ordersNamed = 5
	// A few forgotten orders can keep a backlog from ending, and must not hide the next.
	remindEvery = 30 * time.Minute
)

// Lookout watches the cities that this node owns.
type Lookout struct {
	Store *store.Store
	Robot *Robot

	// speaking guards said.
	speaking sync.Mutex
	said     databaseNews
}

// watch is one city's.
type watch struct {
	*Lookout
	city city.City
	// told is nil until it has been read, and stored is what the database has of it.
	told   *store.Announced
	stored store.Announced
	// calmSince is when the backlog fell low enough to be over.
	calmSince time.Time
	// reminded is when the backlog was last spoken of, or this watch began.
	reminded time.Time
	// named holds what has been said of each order in the queue. It is nil until the first look.
	named   map[string]order.Attentions
	namedAt time.Time
	// allTold is true if the last look was in a rest, and left nothing to say later.
	allTold bool
}

// Run watches a city until ctx ends. A look that fails is made again.
func (l *Lookout) Run(ctx context.Context, id string, rest *wake.Rest) {
	w := &watch{Lookout: l, reminded: l.Store.Now()}
	for wake.After(ctx, lookEvery) {
		l.checkDatabase(ctx)
		if rest.Resting() && w.allTold {
			continue
		}
		record, err := l.Store.Shard(id).City(ctx)
		if err != nil {
			continue
		}
		// A sandbox's orders go wrong on request.
		if record.Sandbox {
			return
		}
		w.city = record
		couldName := rest.Resting() && w.Store.Now().Sub(w.namedAt) >= nameEvery
		err = w.look(ctx) // The robot and the node's health log their own failures.
		w.allTold = err == nil && couldName && !w.told.Backlog
	}
}

func (w *watch) look(ctx context.Context) (err error) {
	shard := w.Store.Shard(w.city.ID)
	if w.told == nil {
		if w.stored, err = shard.Announced(ctx); err != nil {
			return err
		}
		w.told = new(w.stored)
	}
	for _, check := range []func(context.Context) error{w.checkBacklog, w.checkQueue} {
		if err := check(ctx); err != nil {
			return err
		}
		if *w.told == w.stored {
			continue
		}
		if err := shard.SetAnnounced(ctx, *w.told); err != nil {
			return err
		}
		w.stored = *w.told
	}
	return nil
}

func (w *watch) say(ctx context.Context, format string, args ...any) error {
	return w.Robot.Say(ctx, "courierd, "+plain(cmp.Or(w.city.Name, w.city.ID))+": "+fmt.Sprintf(format, args...))
}

// checkBacklog ends one only when it has stayed well below the mark, so that one rush gives one alert.
func (w *watch) checkBacklog(ctx context.Context) error {
	waits, err := w.Store.Shard(w.city.ID).Waits(ctx)
	if err != nil {
		return err
	}
	mark := w.city.Settings.BacklogOrders
	after := w.city.Settings.BacklogAfter.Duration
	now := w.Store.Now()
	long := slices.DeleteFunc(waits, func(wait time.Duration) bool { return wait < after })
	if len(long) > mark/4 {
		w.calmSince = time.Time{}
	} else if w.calmSince.IsZero() {
		w.calmSince = now
	}
	backlog := len(long) >= mark
	switch {
	case backlog && !w.told.Backlog:
		const begun = "BACKLOG. Orders that have waited over %v for a courier: %d. The longest has waited %v."
		err = w.say(ctx, begun, after, len(long), slices.Max(long).Round(time.Second))
	case backlog && now.Sub(w.reminded) >= remindEvery:
		const lasting = "there is still a backlog, of %d orders. The longest has waited %v."
		err = w.say(ctx, lasting, len(long), slices.Max(long).Round(time.Second))
	case w.told.Backlog && !w.calmSince.IsZero() && now.Sub(w.calmSince) >= after:
		err = w.say(ctx, "the backlog has cleared.")
	default:
		return nil
	}
	if err == nil {
		w.told.Backlog = backlog
		w.reminded = now
	}
	return err
}

func (w *watch) checkQueue(ctx context.Context) error {
	now := w.Store.Now()
	queue, err := w.Store.Shard(w.city.ID).Queue(ctx)
	if err != nil {
		return err
	}
	// Whatever has left the queue is news again if it comes back.
	queued := make(map[string]order.Attentions, len(queue))
	for _, o := range queue {
		queued[o.ID] = o.Attention
	}
	maps.DeleteFunc(w.named, func(id string, _ order.Attentions) bool { return queued[id] == nil })
	if now.Sub(w.namedAt) < nameEvery {
		return nil
	}
	var lines []string
	slices.SortFunc(queue, func(a, b order.Order) int { return cmp.Compare(a.ID, b.ID) })
	for _, o := range queue {
		// An earlier owner has named those that have not changed since it last spoke.
		fresh := slices.ContainsFunc(o.Attention, func(a order.Attention) bool { return !w.named[o.ID].Has(a) })
		if fresh && (w.named != nil || o.UpdateTime.After(w.told.Through)) {
			lines = append(lines, describe(o))
		}
	}
	if count := len(lines); count > 0 {
		if count > ordersNamed {
			lines = append(lines[:ordersNamed], fmt.Sprintf("and %d more", count-ordersNamed))
		}
		const needed = "orders that need a person: %d new, %d in all.\n%s"
		if err := w.say(ctx, needed, count, len(queue), strings.Join(lines, "\n")); err != nil {
			return err
		}
		w.namedAt, w.told.Through = now, now
	}
	w.named = queued
	return nil
}

func describe(o order.Order) string {
	line := o.Number + " " + strings.Trim(fmt.Sprint(o.Attention), "[]")
	if o.Reference != "" {
		line += ", reference " + plain(o.Reference)
	}
	return line
}
