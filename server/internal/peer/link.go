package peer

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const redialAfter = 100 * time.Millisecond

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
func (m *Mesh[M]) SetPeers(ctx context.Context, addresses map[string]string) {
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
func (m *Mesh[M]) Wait() { m.linking.Wait() }

// Conn returns the connection to a peer, or nil unless it is heard.
func (m *Mesh[M]) Conn(node string) *grpc.ClientConn {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.links[node]; l != nil && l.heard {
		return l.conn
	}
	return nil
}

func (m *Mesh[M]) keep(ctx context.Context, node, address string, l *link) {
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
		select {
		case <-time.After(redialAfter):
		case <-ctx.Done():
		}
		if m.drop(ctx, node) {
			return
		}
	}
}

func (m *Mesh[M]) drop(ctx context.Context, node string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.links[node].wanted && ctx.Err() == nil {
		return false
	}
	delete(m.links, node)
	return true
}

// follow dials afresh, since the connection before may have been swallowed in silence.
func (m *Mesh[M]) follow(ctx context.Context, node, address string, l *link) (err error) {
	conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(m.credentials), grpc.WithNoProxy(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // It fails only if already closed.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(Silence, func() { cancel(errSilent) })
	defer func() {
		if watchdog.Stop(); ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	stream, err := conn.NewStream(ctx, &followStream, FollowMethod)
	if err != nil {
		return err
	}
	var hello, chunks bytes.Buffer
	if err := gob.NewEncoder(&hello).Encode(greeting{From: m.Node, To: node}); err != nil {
		return err
	}
	if err := stream.SendMsg(wrapperspb.Bytes(hello.Bytes())); err != nil {
		return err
	}
	for first, decoder := true, gob.NewDecoder(&chunks); ; first = false {
		var chunk wrapperspb.BytesValue
		var message M
		if err := stream.RecvMsg(&chunk); err != nil {
			return err
		}
		watchdog.Stop()
		chunks.Write(chunk.GetValue())
		if err := decoder.Decode(&message); err != nil {
			return err
		}
		if m.Hear(node, message, first); first {
			m.Log.Info("linked to a node", "node", node)
			m.mu.Lock()
			l.heard, l.conn = true, conn
			m.mu.Unlock()
		}
		watchdog.Reset(Silence)
	}
}
