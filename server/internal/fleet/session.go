package fleet

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/wake"
)

// Session is one open stream of a courier. Others only ever raise a flag on it,
// so a courier who stops reading can hold nobody up.
type Session struct {
	city      *City
	member    *member
	end       context.CancelCauseFunc
	changed   chan struct{}
	workStale atomic.Bool
	opened    time.Time
	// tokenIssued is when the token that opened it was made.
	tokenIssued time.Time
}

var errReplaced = refusal.New(refusal.StreamReplaced, "this courier has connected again elsewhere")

// Connect opens a known courier's session, in place of any that they had. It calls end
// with the reason if the session must stop.
func (c *City) Connect(courierID string, tokenIssued time.Time, end context.CancelCauseFunc) (*Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed != nil {
		return nil, c.closed
	}
	m := c.members[courierID]
	if err := m.record.CheckAdmitted(tokenIssued); err != nil {
		return nil, err
	}
	if m.session != nil {
		m.session.end(errReplaced)
	}
	m.session = &Session{
		city:        c,
		member:      m,
		end:         end,
		changed:     make(chan struct{}, 1),
		opened:      c.shard.Now(),
		tokenIssued: tokenIssued,
	}
	c.streams.Add(1)
	c.hear(m, m.session.opened)
	m.wake()
	return m.session, nil
}

// Streams counts the sessions that are open on this node.
func (c *City) Streams() int { return int(c.streams.Load()) }

// Online counts the couriers who are online and have a position.
func (c *City) Online() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.index.Len()
}

// Dismiss ends every session for the given reason, each at a random time within a span.
func (c *City) Dismiss(reason error, over time.Duration) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, m := range c.members {
		if session := m.session; session != nil {
			time.AfterFunc(rand.N(over), func() { session.end(reason) })
		}
	}
}

// Close ends every session for the given reason, and refuses new ones. It returns
// the last that the other nodes must hear of this node's couriers.
func (c *City) Close(reason error) []Presence {
	c.endSessions(reason)
	return c.TakeUnsent()
}

func (c *City) endSessions(reason error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = reason
	for _, m := range c.members {
		if m.session != nil {
			m.session.end(reason)
			m.session = nil
			c.markUnsent(m)
		}
	}
}

// Changed receives when the courier's state should be sent again.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// WorkChanged reports, once, that the change is in the database and not just in the pool.
func (s *Session) WorkChanged() bool { return s.workStale.Swap(false) }

// Close ends the session. The courier stays online, and keeps their position.
func (s *Session) Close() {
	s.city.mu.Lock()
	defer s.city.mu.Unlock()
	s.city.streams.Add(-1)
	if s.member.session == s {
		s.member.session = nil
		s.city.markUnsent(s.member)
	}
}

// wake tells the courier's stream that their stored work has changed.
func (m *member) wake() {
	if m.session != nil {
		m.session.workStale.Store(true)
		m.signal()
	}
}

func (m *member) signal() {
	if m.session != nil {
		wake.Nudge(m.session.changed)
	}
}
