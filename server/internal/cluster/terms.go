package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/server/internal/wake"
)

const (
	listEvery      = 5 * time.Second
	retryListAfter = 500 * time.Millisecond
)

// term is one stretch of owning a city.
type term struct {
	// epoch is 0 until the database has given one. The node's lock guards it.
	epoch int64
	stop  context.CancelFunc
	done  chan struct{}
}

// listCities keeps the list of cities current. A node loads them all, to be ready for any.
func (n *Node) listCities(ctx context.Context) {
	for {
		pause := listEvery
		ids, err := n.Store.Global().CityIDs(ctx, "", 0)
		if err == nil {
			n.mu.Lock()
			n.cities = ids
			n.mu.Unlock()
			wake.Nudge(n.nudge)
		}
		for i := 0; i < len(ids) && err == nil; i++ {
			_, err = n.Fleet.City(ctx, ids[i])
		}
		if err != nil {
			pause = retryListAfter
			n.Log.Debug("loading cities failed", "error", err)
		}
		if !wake.On(ctx, pause, n.newCity) {
			return
		}
	}
}

// knownCities returns them in order.
func (n *Node) knownCities() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.cities
}

// ownAll is the election of a node that runs alone.
func (n *Node) ownAll(ctx context.Context) {
	defer n.endTerms()
	for wake.On(ctx, listEvery, n.nudge) {
		for _, city := range n.knownCities() {
			n.beginTerm(ctx, city, func(ctx context.Context, _ *term) { n.serve(ctx, city, 0) })
		}
	}
}

// lead raises a city's epoch, which deposes any owner that still runs, and then runs its loop.
func (n *Node) lead(ctx context.Context, city string, t *term) {
	epoch, err := n.Store.Shard(city).RaiseEpoch(ctx)
	for ; err != nil; epoch, err = n.Store.Shard(city).RaiseEpoch(ctx) {
		if n.Log.Debug("raising the epoch failed", "city", city, "error", err); !wake.After(ctx, syncEvery) {
			return
		}
	}
	n.mu.Lock()
	t.epoch = epoch
	n.mu.Unlock()
	n.Log.Info("took a city", "city", city, "epoch", epoch)
	wake.Nudge(n.outgoing.urgent)
	n.serve(ctx, city, epoch)
}

func (n *Node) serve(ctx context.Context, city string, epoch int64) {
	var duties sync.WaitGroup
	defer duties.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, duty := range n.Duties {
		duties.Go(func() { duty(ctx, city) })
	}
	n.loops.Lead(ctx, city, epoch)
}

// beginTerm does nothing if the city's term is under way.
func (n *Node) beginTerm(ctx context.Context, city string, run func(context.Context, *term)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.terms[city] != nil {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	t := &term{stop: stop, done: make(chan struct{})}
	n.terms[city] = t
	go func() {
		defer close(t.done)
		defer stop()
		run(ctx, t)
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.terms, city)
	}()
}

func (n *Node) termOf(city string) *term {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.terms[city]
}

func (n *Node) endTerm(city string) {
	if t := n.termOf(city); t != nil {
		t.stop()
		<-t.done
	}
}

func (n *Node) endTerms() {
	n.mu.Lock()
	cities := slices.Collect(maps.Keys(n.terms))
	n.mu.Unlock()
	for _, city := range cities {
		n.endTerm(city)
	}
}
