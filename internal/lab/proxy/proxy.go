// Package proxy carries TCP on loopback, so that drills and tests can balance it, hold it up
// or cut it.
package proxy

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// Traffic is what a proxy is about to pass on.
type Traffic struct {
	// Data is empty for the end of a connection.
	Data     []byte
	ToServer bool
	Conn     *Conn
}

// Conn is one connection through a proxy.
type Conn struct {
	// Opening is the first that the client has sent.
	Opening atomic.Pointer[[]byte]
	// Marked is the gate's to use.
	Marked atomic.Bool
}

// Gate may block, which holds traffic up as a silent network does. If it returns false,
// the connection is closed instead. Its context ends when the gate is replaced.
type Gate func(context.Context, Traffic) bool

// Hold passes nothing until it is replaced.
func Hold(ctx context.Context, _ Traffic) bool {
	<-ctx.Done()
	return true
}

// Refuse closes each connection that carries anything.
func Refuse(context.Context, Traffic) bool { return false }

// Proxy gives each connection to the next of its targets that takes it.
type Proxy struct {
	listener net.Listener
	targets  atomic.Pointer[[]string]
	turn     atomic.Int64
	// routes holds a target by the client's address.
	routes sync.Map
	// hangUps holds, by connection, the function that ends it.
	hangUps sync.Map

	open     context.Context
	stop     context.CancelFunc
	carrying sync.WaitGroup

	mu      sync.Mutex
	gate    Gate
	gated   context.Context
	replace context.CancelFunc
}

// New starts a proxy on a free port.
func New(targets ...string) (*Proxy, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, replace: func() {}}
	p.SetTargets(targets...)
	p.open, p.stop = context.WithCancel(context.Background())
	p.carrying.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			p.carrying.Go(func() { p.carry(near) })
		}
	})
	return p, nil
}

// Addr returns the host:port to dial.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// SetTargets says where connections go from now on.
func (p *Proxy) SetTargets(targets ...string) { p.targets.Store(&targets) }

// TargetOf returns where an open connection from an address leads, or "".
func (p *Proxy) TargetOf(client string) string {
	stored, _ := p.routes.Load(client)
	target, _ := stored.(string)
	return target
}

// SetGate puts all traffic through a gate, or with nil through none.
func (p *Proxy) SetGate(gate Gate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.replace()
	p.gate = gate
	p.gated, p.replace = context.WithCancel(p.open)
}

// CutAll closes the connections that are open now.
func (p *Proxy) CutAll() {
	for _, stored := range p.hangUps.Range {
		hangUp, _ := stored.(context.CancelFunc)
		hangUp()
	}
}

// Close ends the proxy and its connections.
func (p *Proxy) Close() {
	p.stop()
	_ = p.listener.Close() // It fails only if already closed.
	p.carrying.Wait()
}

func (p *Proxy) carry(near net.Conn) {
	ctx, hangUp := context.WithCancel(p.open)
	defer hangUp()
	p.hangUps.Store(near, hangUp)
	defer p.hangUps.Delete(near)
	context.AfterFunc(ctx, func() { _ = near.Close() })
	var dialer net.Dialer
	targets := *p.targets.Load()
	for range targets {
		target := targets[int(p.turn.Add(1))%len(targets)]
		far, err := dialer.DialContext(ctx, "tcp", target)
		if err != nil {
			continue
		}
		context.AfterFunc(ctx, func() { _ = far.Close() })
		p.routes.Store(near.RemoteAddr().String(), target)
		conn := &Conn{}
		p.carrying.Go(func() {
			defer hangUp()
			p.copy(near, far, Traffic{Conn: conn})
		})
		p.copy(far, near, Traffic{Conn: conn, ToServer: true})
		p.routes.Delete(near.RemoteAddr().String())
		return
	}
}

func (p *Proxy) copy(to, from net.Conn, traffic Traffic) {
	buffer := make([]byte, 16<<10)
	for {
		n, readErr := from.Read(buffer)
		traffic.Data = buffer[:n]
		if traffic.ToServer && traffic.Conn.Opening.Load() == nil {
			traffic.Conn.Opening.Store(new(append([]byte{}, traffic.Data...)))
		}
		p.mu.Lock()
		gate, gated := p.gate, p.gated
		p.mu.Unlock()
		if gate != nil && !gate(gated, traffic) {
			return
		}
		if _, err := to.Write(traffic.Data); err != nil || readErr != nil {
			return
		}
	}
}
