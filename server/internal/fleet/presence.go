package fleet

import (
	"maps"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
)

// A node that wakes from a freeze may open, for a moment, a stream that its app gave up
// long ago. That must not throw out the stream which the app has opened since.
const replaceAfter = time.Second

// Presence is what one node tells the others of a courier.
type Presence struct {
	CourierID string
	Fix       courier.Fix
	Heard     time.Time
	// Opened is when their stream on that node began, or zero if they have none.
	Opened  time.Time
	Ignored map[refusal.Reason]int
	// WatchedUntil is zero if nobody has watched them.
	WatchedUntil time.Time
}

type remoteSession struct {
	node   string
	opened time.Time
}

func (c *City) hear(m *member, now time.Time) {
	m.heard, m.local = now, true
	// The clock may have been set back.
	c.lowerAllHeardSince(m)
	c.markUnsent(m)
}

func (c *City) markUnsent(m *member) {
	if c.config.Clustered && !m.unsent {
		m.unsent = true
		c.unsent = append(c.unsent, m)
	}
}

func (m *member) presence() Presence {
	p := Presence{
		CourierID:    m.record.ID,
		Fix:          m.track.Last,
		Heard:        m.heard,
		Ignored:      maps.Clone(m.ignored),
		WatchedUntil: m.watchedUntil,
	}
	if m.session != nil {
		p.Opened = m.session.opened
	}
	return p
}

// TakeUnsent returns the couriers who have moved, connected or left since the last call.
func (c *City) TakeUnsent() []Presence {
	c.mu.Lock()
	defer c.mu.Unlock()
	presences := make([]Presence, 0, len(c.unsent))
	for _, m := range c.unsent {
		m.unsent = false
		presences = append(presences, m.presence())
	}
	c.unsent = c.unsent[:0]
	return presences
}

// Local returns all that a node which has just linked must hear from this one.
func (c *City) Local() (presences []Presence) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, m := range c.members {
		if m.local || m.session != nil {
			presences = append(presences, m.presence())
		}
	}
	return presences
}

// Absorb takes in what another node says of the city's couriers.
func (c *City) Absorb(node string, presences []Presence) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range presences {
		m := c.members[p.CourierID]
		if m == nil {
			// Their record is on its way from a third node, or the city has yet to load.
			m = c.learn(courier.Courier{City: c.id, ID: p.CourierID, Availability: courier.Offline})
		}
		c.adopt(m, p.Fix)
		if p.Heard.After(m.heard) {
			m.heard = p.Heard
			m.local = false
		}
		for reason, count := range p.Ignored {
			if m.ignored == nil {
				m.ignored = make(map[refusal.Reason]int)
			}
			m.ignored[reason] = max(m.ignored[reason], count)
		}
		m.watchUntil(p.WatchedUntil)
		c.noteSession(m, remoteSession{node, p.Opened})
	}
}

func (c *City) noteSession(m *member, theirs remoteSession) {
	switch {
	case theirs.opened.IsZero() && m.elsewhere.node == theirs.node:
		m.elsewhere = remoteSession{}
	case theirs.opened.After(m.elsewhere.opened):
		m.elsewhere = theirs
		if ours := m.session; ours != nil && theirs.opened.After(ours.opened) {
			time.AfterFunc(replaceAfter, func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				if m.elsewhere == theirs {
					ours.end(errReplaced)
				}
			})
		}
	}
}

// ForgetNode counts the couriers of a node that is no longer linked as disconnected.
func (c *City) ForgetNode(node string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.members {
		c.noteSession(m, remoteSession{node: node})
	}
}
