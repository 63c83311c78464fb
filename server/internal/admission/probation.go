package admission

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// Probation closes the connections on which no valid token comes in time. A nil one closes none.
// It knows a connection by the identity of its RemoteAddr, so that it need not wrap it.
type Probation struct {
	length time.Duration
	trials sync.Map
}

type trial struct {
	conn net.Conn

	mu sync.Mutex
	// An HTTP connection is left to finish its request, such as a scrape of /metrics.
	busy, over bool
}

// NewProbation returns nil for a length of 0.
func NewProbation(length time.Duration) *Probation {
	if length == 0 {
		return nil
	}
	return &Probation{length: length}
}

// Listener returns one that puts each connection on probation.
func (p *Probation) Listener(inner net.Listener) net.Listener {
	if p == nil {
		return inner
	}
	return listener{inner, p}
}

type listener struct {
	net.Listener
	*Probation
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		address := conn.RemoteAddr()
		l.trials.Store(address, &trial{conn: conn})
		time.AfterFunc(l.length, func() { l.update(address, func(t *trial) { t.over = true }) })
	}
	return conn, err
}

// Pass ends the probation of the connection with this very address.
func (p *Probation) Pass(remote net.Addr) {
	if p != nil {
		p.trials.Delete(remote)
	}
}

// FollowHTTP is for http.Server's ConnState.
func (p *Probation) FollowHTTP(conn net.Conn, state http.ConnState) {
	if p != nil {
		p.update(conn.RemoteAddr(), func(t *trial) { t.busy = state == http.StateActive })
	}
}

func (p *Probation) update(remote net.Addr, edit func(*trial)) {
	stored, _ := p.trials.Load(remote)
	t, onTrial := stored.(*trial)
	if !onTrial {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	edit(t)
	if t.over && !t.busy {
		p.trials.Delete(remote)
		_ = t.conn.Close() // It may have closed by itself.
	}
}
