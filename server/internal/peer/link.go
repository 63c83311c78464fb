package peer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/server/internal/wake"
)

const (
	redialAfter      = 100 * time.Millisecond
	streamWindow     = 256 << 10
	connectionWindow = 16 << 20
)

var errSilent = errors.New("it has gone silent")

// link follows one peer. The mesh's lock guards it.
type link struct {
	// wanted is false once the peer has left the list. A link that works is kept even
	// so, since the peer may have lost only etcd, or be seeing off its last couriers.
	wanted bool
	heard  bool
	conn   *grpc.ClientConn
}

// SetPeers gives the other nodes' addresses by ID. Links last until ctx ends.
func (m *Mesh) SetPeers(ctx context.Context, addresses map[string]string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for node, l := range m.links {
		l.wanted = addresses[node] != ""
	}
	for node, address := range addresses {
		if m.links[node] == nil {
			l := &link{wanted: true}
			m.links[node] = l
			m.linking.Go(func() { m.keep(ctx, node, address, l) })
		}
	}
}

// Wait returns once the links have ended.
func (m *Mesh) Wait() { m.linking.Wait() }

// Conn returns the connection to a peer, or nil unless it is heard.
func (m *Mesh) Conn(node string) *grpc.ClientConn {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.links[node]; l != nil && l.heard {
		return l.conn
	}
	return nil
}

func (m *Mesh) keep(ctx context.Context, node, address string, l *link) {
	for warned := false; ; {
		err := m.follow(ctx, node, address, l)
		m.mu.Lock()
		heard, wanted := l.heard, l.wanted && ctx.Err() == nil
		l.heard = false
		m.mu.Unlock()
		if heard {
			m.Lose(node)
		}
		if wanted && (heard || !warned) {
			warned = true
			m.Log.Warn("no link to a node", "node", node, "address", address, "error", err)
		}
		wake.After(ctx, redialAfter)
		if m.drop(ctx, node) {
			return
		}
	}
}

func (m *Mesh) drop(ctx context.Context, node string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links[node].wanted && ctx.Err() == nil {
		return false
	}
	delete(m.links, node)
	return true
}

// follow dials afresh, since the connection before may have been swallowed in silence.
func (m *Mesh) follow(ctx context.Context, node, address string, l *link) (err error) {
	conn, err := grpc.NewClient("passthrough:///"+address,
		grpc.WithTransportCredentials(m.credentials),
		grpc.WithNoProxy(),
		// A window that grew would take in a whole relayed download, which its holder could then not end.
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // It fails only if already closed.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(Silence, func() { cancel(errSilent) })
	defer watchdog.Stop()
	hear := func(news News, first bool) {
		// The time that this node takes over a message is not the peer's silence.
		watchdog.Stop()
		defer watchdog.Reset(Silence)
		m.Hear(node, news, first)
		if first {
			m.markHeard(node, l, conn)
		}
	}
	receive, err := followInProtobuf(ctx, conn, m.Node, node)
	if err == nil {
		err = receiveAll(receive, hear)
	}
	if status.Code(err) == codes.Unimplemented {
		if receive, err = followInGob(ctx, conn, m.Node, node); err == nil {
			err = receiveAll(receive, hear)
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

func receiveAll(receive receiver, hear func(news News, first bool)) error {
	for first := true; ; first = false {
		news, err := receive()
		if err != nil {
			return err
		}
		hear(news, first)
	}
}

func (m *Mesh) markHeard(node string, l *link, conn *grpc.ClientConn) {
	m.Log.Info("linked to a node", "node", node)
	m.mu.Lock()
	defer m.mu.Unlock()
	l.heard = true
	l.conn = conn
}
