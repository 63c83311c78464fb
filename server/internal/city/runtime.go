package city

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/board"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

// Apps take this reason to mean that they should connect again.
var errUnloaded = refusal.New(refusal.ServerStopping, "this node is loading the city afresh; connect again")

// Runtime is all that a node holds for one city. It is safe for concurrent use.
type Runtime struct {
	node *Runtimes
	id   string
	log  *slog.Logger

	// life ends when the node stops or the city is gone. All the background work is under it.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	// current is nil while the city is unloaded. It changes only under mu.
	current atomic.Pointer[memory]

	// The rest is small, and outlasts an unloading.
	kept atomic.Bool
	// wanted receives when the city may have to be loaded.
	wanted chan struct{}

	mu sync.Mutex
	// term is nil unless this node owns the city.
	term  *term
	retry retry
	// lastPresences tells the other nodes of the streams that an unloading has ended.
	lastPresences []fleet.Presence
}

// memory is what is loaded and unloaded as one.
type memory struct {
	// loaded ends when it is unloaded. A panic under this context unloads it.
	loaded context.Context
	cancel context.CancelFunc

	shard    *store.Shard
	couriers *fleet.City
	board    *board.Reader
	digest   latestDigest

	waitingRoom waitingRoom
	// dispatching is true while this node runs the loop, and its last round went well.
	dispatching atomic.Bool

	rest wake.Rest
	// changed wakes the loop, and progressed does so in no hurry.
	changed, progressed chan struct{}
	// outgoing wakes the sender of events, and outdated a refresh.
	outgoing, outdated chan struct{}
	// missedChange is true if the next refresh must trust nothing that is remembered of orders.
	missedChange atomic.Bool
}

func newRuntime(node *Runtimes, id string) *Runtime {
	r := &Runtime{node: node, id: id, log: node.Log.With("city", id), wanted: make(chan struct{}, 1)}
	r.kept.Store(!node.Fleet.Clustered)
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

// ID returns the city's ID.
func (r *Runtime) ID() string { return r.id }

func (r *Runtime) start() {
	r.running.Go(func() { r.supervise(r.life, r.keepCurrent) })
}

// stop ends the background work for good, and waits for it.
func (r *Runtime) stop() {
	// Work starts under the lock and only while the runtime lives, so none can start after this.
	r.mu.Lock()
	r.end()
	r.mu.Unlock()
	r.running.Wait()
}

// hold returns the city's memory, which is empty if it has yet to be loaded.
func (r *Runtime) hold() *memory {
	if m := r.current.Load(); m != nil {
		return m
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.Load() == nil {
		r.current.Store(r.newMemory())
		wake.Nudge(r.wanted)
	}
	return r.current.Load()
}

// holdIfKept is hold for news, which is no reason to load a city. It may return nil.
func (r *Runtime) holdIfKept() *memory {
	if r.Kept() {
		return r.hold()
	}
	return r.current.Load()
}

func (r *Runtime) newMemory() *memory {
	shard := r.node.Store.Shard(r.id)
	couriers := fleet.New(r.id, shard, r.node.Fleet)
	m := &memory{
		shard:      shard,
		couriers:   couriers,
		board:      board.NewReader(shard, couriers),
		digest:     latestDigest{arrived: make(chan struct{}, 1)},
		changed:    make(chan struct{}, 1),
		progressed: make(chan struct{}, 1),
		outgoing:   make(chan struct{}, 1),
		outdated:   make(chan struct{}, 1),

		waitingRoom: waitingRoom{arrived: make(chan struct{}, 1)},
	}
	m.rest.Stir()
	guarded := guard.With(r.life, func(panicked error) {
		r.fail(panicked)
		// The panic may have left the memory half changed, or have come of something in it.
		r.unload(m)
	})
	m.loaded, m.cancel = context.WithCancel(guarded)
	return m
}

// Unload frees the city's memory, stops the work on it, and ends its couriers' streams so that
// they connect again. The next use loads it afresh, as does the background work when it starts again.
func (r *Runtime) Unload() {
	if m := r.current.Load(); m != nil {
		r.unload(m)
	}
}

func (r *Runtime) unload(m *memory) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.Load() != m {
		return
	}
	r.current.Store(nil)
	m.cancel()
	m.shard.Unload()
	r.lastPresences = append(r.lastPresences, m.couriers.Close(errUnloaded)...)
}

func (r *Runtime) notice(change store.Change) {
	m := r.holdIfKept()
	if m == nil {
		return
	}
	defer guard.Recover(m.loaded)
	// The couriers come first, so that the round which the change starts can see it.
	m.couriers.Notice(change)
	m.rest.Stir()
	if isProgress(change) {
		wake.Nudge(m.progressed)
	} else {
		wake.Nudge(m.changed)
	}
	if change.Outgoing {
		wake.Nudge(m.outgoing)
	}
	if change.Uncertain {
		r.resyncAfterUncertainCommit()
	}
}

// isProgress reports whether a change only moves orders on, and leaves none that a round must find a courier for.
func isProgress(change store.Change) bool {
	needsCourier := func(d *order.Draft) bool {
		return d.State == order.PendingAssign && (d.Trigger != "" || !d.HasOpenOffers())
	}
	return len(change.Drafts) > 0 && !slices.ContainsFunc(change.Drafts, needsCourier)
}
