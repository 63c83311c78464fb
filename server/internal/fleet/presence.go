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

// Presence is what one node tells the others of a courier. Its fields' names are sent.
type Presence struct {
	CourierID string
	Fix       courier.Fix
	Heard     time.Time
	// Opened is when their stream on that node began, or zero if they have none.
	Opened  time.Time
	Ignored map[refusal.Reason]int
}

type remoteSession struct {
	node   string
	opened time.Time
}

func (c *City) hear(m *member, now time.Time) {
	m.heard, m.local = now, true
	// The clock may have been set back.
	c.boundSilence(m)
	c.markUntold(m)
}

func (c *City) markUntold(m *member) {
	if c.fleet.shared && !m.untold {
		m.untold, c.untold = true, append(c.untold, m)
	}
}

func (m *member) presence() Presence {
	p := Presence{CourierID: m.record.ID, Fix: m.track.Last, Heard: m.heard, Ignored: maps.Clone(m.ignored)}
	if m.session != nil {
		p.Opened = m.session.opened
	}
	return p
}

// TakeUntold returns, by city, the couriers who have moved, connected or left since the last call.
func (f *Fleet) TakeUntold() map[string][]Presence {
	untold := make(map[string][]Presence)
	for _, c := range f.all() {
		c.mu.Lock()
		for _, m := range c.untold {
			m.untold, untold[c.id] = false, append(untold[c.id], m.presence())
		}
		c.untold = c.untold[:0]
		c.mu.Unlock()
	}
	return untold
}

// Local returns, by city, all that a node which has just linked must hear from this one.
func (f *Fleet) Local() map[string][]Presence {
	local := make(map[string][]Presence)
	for _, c := range f.all() {
		c.mu.RLock()
		for _, m := range c.members {
			if m.local || m.session != nil {
				local[c.id] = append(local[c.id], m.presence())
			}
		}
		c.mu.RUnlock()
	}
	return local
}

// Absorb takes in what another node says of a city's couriers.
func (f *Fleet) Absorb(node, cityID string, presences []Presence) {
	c := f.add(cityID)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range presences {
		m := c.members[p.CourierID]
		if m == nil {
			// Their record is on its way from a third node, or the city has yet to load.
			m = c.learn(courier.Courier{City: cityID, ID: p.CourierID, Availability: courier.Offline})
		}
		if c.adopt(m, p.Fix); p.Heard.After(m.heard) {
			m.heard, m.local = p.Heard, false
		}
		for reason, count := range p.Ignored {
			if m.ignored == nil {
				m.ignored = make(map[refusal.Reason]int)
			}
			m.ignored[reason] = max(m.ignored[reason], count)
		}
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

// Forget takes the couriers of a node that is no longer linked to have no stream.
func (f *Fleet) Forget(node string) {
	for _, c := range f.all() {
		c.mu.Lock()
		for _, m := range c.members {
			c.noteSession(m, remoteSession{node: node})
		}
		c.mu.Unlock()
	}
}
