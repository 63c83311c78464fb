package fleet

import (
	"context"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
)

// Session is one open stream of a courier. Others only ever raise a flag on it,
// so a courier who stops reading can hold nobody up.
type Session struct {
	city    *City
	member  *member
	end     context.CancelCauseFunc
	changed chan struct{}
}

// Connect opens a courier's session, in place of any that they had. It calls end
// with the reason if the session must stop.
func (c *City) Connect(record courier.Courier, end context.CancelCauseFunc) (*Session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.learn(record)
	if m.record.Suspended {
		return nil, errSuspended
	}
	if m.session != nil {
		m.session.end(refusal.New(refusal.StreamReplaced, "this courier has connected again elsewhere"))
	}
	m.session = &Session{city: c, member: m, end: end, changed: make(chan struct{}, 1)}
	m.wake()
	return m.session, nil
}

// Changed receives when the courier's state should be read and sent again.
func (s *Session) Changed() <-chan struct{} { return s.changed }

// Report takes in a fix, or refuses it.
func (s *Session) Report(fix courier.Fix) error {
	c, m := s.city, s.member
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := order.CheckServed("fix.point", fix.Point, c.record.Center, c.record.Settings); err != nil {
		return err
	}
	if err := m.track.Add(fix, m.record.Vehicle.Speed(c.record.Settings.Vehicles).LimitKmh); err != nil {
		return err
	}
	c.reindex(m)
	return nil
}

// Close ends the session. The courier stays online, and keeps their position.
func (s *Session) Close() {
	s.city.mu.Lock()
	defer s.city.mu.Unlock()
	if s.member.session == s {
		s.member.session = nil
	}
}

func (m *member) wake() {
	if m.session == nil {
		return
	}
	select {
	case m.session.changed <- struct{}{}:
	default:
	}
}
