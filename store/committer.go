package store

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/dialect"
)

const (
	maxBatch = 100
	// A batch that takes this long may be waiting for another node's lock, so the next starts beside it.
	batchPatience = 200 * time.Millisecond
	// Beyond one in each track only a full batch starts, up to this many.
	parallelBatches = 4
)

// track keeps couriers' commands apart from the rest, so that they never queue behind new orders.
type track int

const (
	commandTrack track = iota
	otherTrack
	tracks
)

func (p *proposal) track() track {
	if p.command != nil {
		return commandTrack
	}
	return otherTrack
}

// committer stores a city's proposals. One that finds its track idle is stored at once, and those that
// come meanwhile share the next transaction: a commit and a statement cost far more than a row.
type committer struct {
	store *Store
	city  string

	mu      sync.Mutex
	waiting []*ticket
	// writing holds the rows of the batches under way, and brisk counts those still within their patience.
	writing map[rowKey]bool
	brisk   [tracks]int
}

type ticket struct {
	*proposal
	keys      []rowKey
	abandoned <-chan struct{}
	answer    chan error
}

func (s *Store) committerOf(city string) *committer {
	known, found := s.committers.Load(city)
	if !found {
		known, _ = s.committers.LoadOrStore(city, &committer{store: s, city: city, writing: make(map[rowKey]bool)})
	}
	c, _ := known.(*committer)
	return c
}

// commit returns once the proposal is durable. If ctx ends first, it may still be stored.
func (c *committer) commit(ctx context.Context, p *proposal) error {
	t := &ticket{proposal: p, keys: p.rows(), abandoned: ctx.Done(), answer: make(chan error, 1)}
	c.mu.Lock()
	c.waiting = append(c.waiting, t)
	c.startBatches()
	c.mu.Unlock()
	select {
	case err := <-t.answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *committer) startBatches() {
	var queued [tracks]int
	for _, t := range c.waiting {
		queued[t.track()]++
	}
	for on := range tracks {
		if c.brisk[on] == 0 || queued[on] >= maxBatch && c.brisk[commandTrack]+c.brisk[otherTrack] < parallelBatches {
			c.start(on, c.takeBatch(on, nil))
		}
	}
}

func (c *committer) start(on track, batch []*ticket) {
	if len(batch) == 0 {
		return
	}
	c.brisk[on]++
	slow := time.AfterFunc(batchPatience, func() { c.freeTrack(on) })
	c.store.spawn(func() {
		if c.storeBatch(c.screen(c.topUp(on, batch))); slow.Stop() {
			c.freeTrack(on)
		}
	})
}

// topUp lets in those who are about to propose, such as the rest of a planner's round. They would
// otherwise wait out a whole transaction behind the first.
func (c *committer) topUp(on track, batch []*ticket) []*ticket {
	runtime.Gosched()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.takeBatch(on, batch)
}

func (c *committer) freeTrack(on track) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.brisk[on]--
	c.startBatches()
}

// settle answers tickets that were in a batch, and lets others at their rows.
func (c *committer) settle(err error, tickets ...*ticket) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range tickets {
		for _, key := range t.keys {
			delete(c.writing, key)
		}
		t.answer <- err
	}
	c.startBatches()
}

// takeBatch leaves behind whatever shares a row with a proposal that is being written.
func (c *committer) takeBatch(on track, batch []*ticket) []*ticket {
	c.waiting = slices.DeleteFunc(c.waiting, func(t *ticket) bool {
		select {
		case <-t.abandoned:
			return true
		default:
		}
		switch {
		case t.track() != on || len(batch) == maxBatch || slices.ContainsFunc(t.keys, func(key rowKey) bool { return c.writing[key] }):
			return false
		case c.store.cache.outdates(t.proposal):
			t.answer <- ErrConflict
			return true
		}
		for _, key := range t.keys {
			c.writing[key] = true
		}
		batch = append(batch, t)
		return true
	})
	return batch
}

// screen answers the proposals that were made on trust and are shown wrong, and returns the rest.
func (c *committer) screen(batch []*ticket) []*ticket {
	doubts, err := c.store.doubts(c.store.open, c.city, proposalsOf(batch))
	return slices.DeleteFunc(slices.Clone(batch), func(t *ticket) bool {
		if err != nil || doubts(t.proposal) {
			c.settle(cmp.Or(err, ErrConflict), t)
			return true
		}
		return false
	})
}

func proposalsOf(batch []*ticket) []*proposal {
	return lists.Map(batch, func(t *ticket) *proposal { return t.proposal })
}

// storeBatch answers every ticket, and fails none for another's fault.
func (c *committer) storeBatch(batch []*ticket) {
	if len(batch) == 0 {
		return
	}
	err := c.store.writeBatch(c.store.open, c.city, proposalsOf(batch))
	if err == nil || len(batch) == 1 || Lost(err) || errors.Is(err, dialect.ErrCommitting) {
		if errors.Is(err, ErrConflict) {
			c.store.Forget(batch[0].change())
		}
		c.settle(err, batch...)
		return
	}
	// Halving finds a lost race soonest. Any other fault may be slow to show, as a lock is.
	size := 1
	if errors.Is(err, ErrConflict) {
		size = (len(batch) + 1) / 2
	}
	var parts errgroup.Group
	parts.SetLimit(dialect.MySQLConnections / 2)
	for part := range slices.Chunk(batch, size) {
		parts.Go(func() error {
			c.storeBatch(part)
			return nil
		})
	}
	_ = parts.Wait() // Each ticket has had its own error.
}
