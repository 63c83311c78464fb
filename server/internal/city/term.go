package city

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/wake"
)

const retryEpochAfter = 250 * time.Millisecond

// Duty is work that a city's owner does until ctx ends. It starts its own goroutines with a guard.Group.
type Duty func(ctx context.Context, city Owned)

// Owned is what a duty gets of its city.
type Owned struct {
	ID       string
	Couriers *fleet.City
	// Outgoing receives when there may be events to send. Only one duty can listen.
	Outgoing <-chan struct{}
	// Rest is for a duty that polls. Whatever it must do on time has to be among the store's NextWork.
	Rest *wake.Rest
}

// term is one stretch of owning the city. It outlasts a failure, since
// what makes a city fail on one node would most likely do so on the next.
type term struct {
	// epoch is 0 until the database has given one, and on a node that runs alone. The runtime's lock guards it.
	epoch int64
	stop  context.CancelFunc
	done  chan struct{}
}

// Term reports whether this node owns the city, and under which epoch.
func (r *Runtime) Term() (epoch int64, owned bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.term == nil {
		return 0, false
	}
	return r.term.epoch, true
}

// BeginTerm starts the city's loop and duties, unless a term is under way.
// They run until EndTerm, or until another node raises the city's epoch.
func (r *Runtime) BeginTerm() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.term != nil || r.life.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(r.life)
	t := &term{stop: stop, done: make(chan struct{})}
	r.term = t
	r.running.Go(func() {
		defer close(t.done)
		defer stop()
		r.serveTerm(ctx, t)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.term = nil
	})
}

// EndTerm stops the city's loop and duties, and waits for them.
func (r *Runtime) EndTerm() {
	r.mu.Lock()
	t := r.term
	r.mu.Unlock()
	if t != nil {
		t.stop()
		<-t.done
	}
}

func (r *Runtime) serveTerm(ctx context.Context, t *term) {
	var epoch int64
	if r.node.Fleet.Clustered {
		var raised bool
		if epoch, raised = r.raiseEpoch(ctx); !raised {
			return
		}
		r.mu.Lock()
		t.epoch = epoch
		r.mu.Unlock()
		r.log.Info("took a city", "epoch", epoch)
	}
	// Dispatch has had a break if another node had the city, and whenever the work starts again.
	interrupted := epoch > 1
	r.supervise(ctx, func(ctx context.Context, m *memory) error {
		l := &loop{Runtime: r, memory: m, epoch: epoch, agenda: m.shard.Agenda(), interrupted: interrupted}
		interrupted = true
		timing := func(ctx context.Context) { r.keepTiming(ctx, m, &l.timekeeper) }
		return runBeside(ctx, append(r.duties(m), timing), l.run)
	})
}

// raiseEpoch deposes any owner that still runs. It keeps trying until ctx ends.
func (r *Runtime) raiseEpoch(ctx context.Context) (epoch int64, raised bool) {
	for {
		epoch, err := r.node.Store.Shard(r.id).RaiseEpoch(ctx)
		if err == nil {
			return epoch, true
		}
		r.log.Debug("raising the epoch failed", "error", err)
		if !wake.After(ctx, retryEpochAfter) {
			return 0, false
		}
	}
}

func (r *Runtime) duties(m *memory) []func(context.Context) {
	owned := Owned{ID: r.id, Couriers: m.couriers, Outgoing: m.outgoing, Rest: &m.rest}
	return lists.Map(r.node.Duties, func(duty Duty) func(context.Context) {
		return func(ctx context.Context) { duty(ctx, owned) }
	})
}
