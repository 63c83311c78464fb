// Package admission decides which calls a node takes on when it cannot take them all.
// A call that it refuses has had no effect, and is told when to try again.
package admission

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

const (
	// A burst may queue this long. A queue that has stood for longer than that is no
	// burst, and waiting in it would only add to every answer's delay.
	burstWait    = 3 * time.Second
	standingWait = 250 * time.Millisecond
	maxWaiting   = 4096
	// A burst comes all at once. At a gate that sheds early, calls that go on coming lose their
	// patience this many times as fast, so those that are let in have not waited long.
	earlyShedding = 10
)

// Gate lets a fixed number of calls run at once. Callers who wait take turns, so one
// with a thousand calls in the queue delays another's single call by one. Beyond that number it has
// spare places for callers with no call inside, so that one caller's slow calls shut nobody out.
type Gate struct {
	places, spare int
	// haste is how much of a newcomer's patience each moment of the queue's age takes away.
	haste time.Duration

	mu sync.Mutex
	// inside counts the calls that run, and insideOf those of each caller.
	inside   int
	insideOf map[string]int
	// turns holds the callers who wait, next first, and queues their calls, oldest first.
	turns   []string
	queues  map[string][]chan bool
	waiting int
	// since is when the queue was last empty.
	since time.Time
}

// NewGate returns a gate with so many places, and spare ones.
func NewGate(places, spare int) *Gate {
	return &Gate{
		places:   places,
		spare:    spare,
		haste:    1,
		insideOf: make(map[string]int),
		queues:   make(map[string][]chan bool),
	}
}

// SheddingEarly makes a new gate one for work that is better refused than late, and returns it.
func (g *Gate) SheddingEarly() *Gate {
	g.haste = earlyShedding
	return g
}

// Overloaded is the refusal of a call for which there is no room. The spread keeps retries apart.
func Overloaded() error {
	return &refusal.Error{
		Reason:     refusal.Overloaded,
		Message:    "the server has more work than it can do; send the same request again",
		RetryAfter: time.Second + rand.N(time.Second),
	}
}

// Standing reports whether calls have been queueing for longer than a moment.
func (g *Gate) Standing() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.waiting > 0 && time.Since(g.since) > standingWait
}

// Crowded is Standing for a queue of several callers. One caller alone has only outrun their own share.
func (g *Gate) Crowded() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.turns) > 1 && time.Since(g.since) > standingWait
}

// Enter waits for room. Unless it fails, the caller must Leave.
func (g *Gate) Enter(ctx context.Context, caller string) error {
	verdict, patience := g.join(caller)
	if verdict == nil {
		return nil
	}
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	select {
	case admitted := <-verdict:
		return refuseUnless(admitted)
	case <-timeout.C:
	case <-ctx.Done():
	}
	g.mu.Lock()
	if i := slices.Index(g.queues[caller], verdict); i >= 0 {
		g.settle(caller, i, false)
	}
	g.mu.Unlock()
	return refuseUnless(<-verdict)
}

func refuseUnless(admitted bool) error {
	if admitted {
		return nil
	}
	return Overloaded()
}

// join returns no channel if there is room at once.
func (g *Gate) join(caller string) (verdict chan bool, patience time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hasRoomFor(caller) {
		g.admit(caller)
		return nil, 0
	}
	if g.waiting == 0 {
		g.since = time.Now()
	}
	patience = max(burstWait-g.haste*time.Since(g.since), standingWait)
	if len(g.queues[caller]) == 0 {
		g.turns = append(g.turns, caller)
		// A caller with nothing else in the queue has not caused it, and so may wait longer.
		patience = max(patience, time.Second)
	}
	verdict = make(chan bool, 1)
	g.queues[caller] = append(g.queues[caller], verdict)
	g.waiting++
	if g.waiting > maxWaiting {
		longest := slices.MaxFunc(g.turns, func(a, b string) int { return len(g.queues[a]) - len(g.queues[b]) })
		g.settle(longest, len(g.queues[longest])-1, false)
	}
	return verdict, patience
}

func (g *Gate) hasRoomFor(caller string) bool {
	return g.inside < g.places || g.inside < g.places+g.spare && g.insideOf[caller] == 0
}

func (g *Gate) admit(caller string) {
	g.inside++
	g.insideOf[caller]++
}

// Leave gives a call's room to the next that may have it.
func (g *Gate) Leave(caller string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside--
	g.insideOf[caller]--
	if g.insideOf[caller] == 0 {
		delete(g.insideOf, caller)
	}
	// A caller whose last call has left may take a spare place, and another the place that it had.
	for {
		at := slices.IndexFunc(g.turns, g.hasRoomFor)
		if at < 0 {
			return
		}
		next := g.turns[at]
		g.turns = append(slices.Delete(g.turns, at, at+1), next)
		g.admit(next)
		g.settle(next, 0, true)
	}
}

// settle takes one of a caller's calls out of the queue.
func (g *Gate) settle(caller string, i int, admitted bool) {
	g.queues[caller][i] <- admitted
	g.waiting--
	g.queues[caller] = slices.Delete(g.queues[caller], i, i+1)
	if len(g.queues[caller]) == 0 {
		delete(g.queues, caller)
		at := slices.Index(g.turns, caller)
		g.turns = slices.Delete(g.turns, at, at+1)
	}
}
