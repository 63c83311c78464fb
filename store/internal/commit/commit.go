// Package commit lets a city's proposals share transactions, since a commit and a statement cost
// far more than a row. A proposal that finds its lane idle is stored at once, and those that come
// meanwhile make the next batch. A batch that fails is split until the proposal at fault is alone.
package commit

import (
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
	slowBatchAfter = 200 * time.Millisecond
	// Beyond one in each lane only a full batch starts, up to this many.
	maxBatchesInFlight = 4
	// The parts of a failed batch leave connections for other work.
	maxPartsInFlight = dialect.MySQLConnections / 2
)

// Lane keeps couriers' commands apart from the rest, so that they never queue behind new orders.
type Lane int

// The lanes.
const (
	CommandLane Lane = iota
	OtherLane
	laneCount
)

// Row names a row that only one proposal at a time may write.
type Row struct{ Table, Key string }

// Writer is the database, as a Committer needs it.
type Writer[Proposal any] interface {
	// Outdated reports, without blocking, whether a proposal is sure to lose its race.
	Outdated(Proposal) bool
	// Conflicts reads what the proposals took on trust, and says of each whether it was wrong.
	Conflicts([]Proposal) ([]bool, error)
	// Write stores all the proposals in one transaction, or none.
	Write([]Proposal) error
	// Go runs work in the background.
	Go(work func())
}

// Committer stores one city's proposals. It is safe for concurrent use.
type Committer[Proposal any] struct {
	writer Writer[Proposal]

	mu      sync.Mutex
	waiting []*ticket[Proposal]
	// writing holds the rows of the batches under way.
	writing map[Row]bool
	// inFlightBatches counts those under way in each lane, less those that have turned out slow.
	inFlightBatches [laneCount]int
}

// ticket is a proposal that awaits its answer.
type ticket[Proposal any] struct {
	proposal  Proposal
	lane      Lane
	rows      []Row
	abandoned <-chan struct{}
	answer    chan error
}

// New returns a committer with nothing waiting.
func New[Proposal any](writer Writer[Proposal]) *Committer[Proposal] {
	return &Committer[Proposal]{writer: writer, writing: make(map[Row]bool)}
}

// Commit returns once a proposal that writes the given rows is durable. If ctx ends first,
// it may still be stored.
func (c *Committer[Proposal]) Commit(ctx context.Context, proposal Proposal, lane Lane, rows []Row) error {
	t := &ticket[Proposal]{
		proposal:  proposal,
		lane:      lane,
		rows:      rows,
		abandoned: ctx.Done(),
		answer:    make(chan error, 1),
	}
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

// startBatches needs the lock, as do startBatch and takeWaiting.
func (c *Committer[Proposal]) startBatches() {
	var queued [laneCount]int
	for _, t := range c.waiting {
		queued[t.lane]++
	}
	for lane := range laneCount {
		idle := c.inFlightBatches[lane] == 0
		inFlight := c.inFlightBatches[CommandLane] + c.inFlightBatches[OtherLane]
		if idle || queued[lane] >= maxBatch && inFlight < maxBatchesInFlight {
			c.startBatch(lane)
		}
	}
}

func (c *Committer[Proposal]) startBatch(lane Lane) {
	batch := c.takeWaiting(lane, nil)
	if len(batch) == 0 {
		return
	}
	c.inFlightBatches[lane]++
	laneTimer := time.AfterFunc(slowBatchAfter, func() { c.freeLane(lane) })
	c.writer.Go(func() {
		batch = c.fillBatch(lane, batch)
		batch = c.dropConflicts(batch)
		c.write(batch)
		if laneTimer.Stop() { // Otherwise the timer has already freed the lane.
			c.freeLane(lane)
		}
	})
}

// takeWaiting adds a lane's tickets to a batch. It leaves behind whatever shares a row with a
// proposal that is being written.
func (c *Committer[Proposal]) takeWaiting(lane Lane, batch []*ticket[Proposal]) []*ticket[Proposal] {
	isBeingWritten := func(row Row) bool { return c.writing[row] }
	left := c.waiting[:0]
	for _, t := range c.waiting {
		switch {
		case t.isAbandoned():
		case t.lane != lane || len(batch) == maxBatch || slices.ContainsFunc(t.rows, isBeingWritten):
			left = append(left, t)
		case c.writer.Outdated(t.proposal):
			t.answer <- dialect.ErrConflict
		default:
			for _, row := range t.rows {
				c.writing[row] = true
			}
			batch = append(batch, t)
		}
	}
	clear(c.waiting[len(left):])
	c.waiting = left
	return batch
}

func (t *ticket[Proposal]) isAbandoned() bool {
	select {
	case <-t.abandoned:
		return true
	default:
		return false
	}
}

// fillBatch lets in those who are about to propose, such as the rest of a planner's round. They
// would otherwise wait out a whole transaction behind the first.
func (c *Committer[Proposal]) fillBatch(lane Lane, batch []*ticket[Proposal]) []*ticket[Proposal] {
	runtime.Gosched()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.takeWaiting(lane, batch)
}

// dropConflicts answers the proposals that were made on trust and are shown wrong, and returns the rest.
func (c *Committer[Proposal]) dropConflicts(batch []*ticket[Proposal]) (sound []*ticket[Proposal]) {
	conflicts, err := c.writer.Conflicts(proposalsOf(batch))
	if err != nil {
		c.answer(err, batch...)
		return nil
	}
	for i, t := range batch {
		if conflicts[i] {
			c.answer(dialect.ErrConflict, t)
		} else {
			sound = append(sound, t)
		}
	}
	return sound
}

// write answers every ticket, and fails none for another's fault.
func (c *Committer[Proposal]) write(batch []*ticket[Proposal]) {
	if len(batch) == 0 {
		return
	}
	err := c.writer.Write(proposalsOf(batch))
	sameForAll := err == nil || dialect.Unreachable(err) || errors.Is(err, dialect.ErrCommitting)
	if sameForAll || len(batch) == 1 {
		c.answer(err, batch...)
		return
	}
	// Halving finds a conflict soonest. Any other fault may be slow to show, as a wait for a lock is.
	size := 1
	if errors.Is(err, dialect.ErrConflict) {
		size = (len(batch) + 1) / 2
	}
	var parts errgroup.Group
	parts.SetLimit(maxPartsInFlight)
	for part := range slices.Chunk(batch, size) {
		parts.Go(func() error {
			c.write(part)
			return nil
		})
	}
	_ = parts.Wait() // Each ticket has had its own error.
}

// answer ends tickets that were in a batch, and lets others at their rows.
func (c *Committer[Proposal]) answer(err error, tickets ...*ticket[Proposal]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range tickets {
		for _, row := range t.rows {
			delete(c.writing, row)
		}
		t.answer <- err
	}
	c.startBatches()
}

func (c *Committer[Proposal]) freeLane(lane Lane) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlightBatches[lane]--
	c.startBatches()
}

func proposalsOf[Proposal any](batch []*ticket[Proposal]) []Proposal {
	return lists.Map(batch, func(t *ticket[Proposal]) Proposal { return t.proposal })
}
