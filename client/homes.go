package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
)

const (
	// A node that passes a stream on names, in this header, the one that holds its city.
	homeHeader = "courierd-home"
	// A link that could not stay at its home uses the client's own address for this long.
	shunHomeFor = time.Minute
)

// errGoingHome ends a stream that has a shorter way.
var errGoingHome = errors.New("moving to the node that holds the city")

// homes holds a client's connections to the nodes that it has been told of.
type homes struct {
	options []grpc.DialOption

	mu        sync.Mutex
	byAddress map[string]*home
}

type home struct {
	conn  *grpc.ClientConn
	links int
}

// join returns a connection to an address, which the links that go there share. leave must follow.
func (h *homes) join(address string) (conn *grpc.ClientConn, leave func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byAddress[address] == nil {
		if conn, err = grpc.NewClient("dns:///"+address, h.options...); err != nil {
			return nil, nil, err
		}
		h.byAddress[address] = &home{conn: conn}
	}
	joined := h.byAddress[address]
	joined.links++
	return joined.conn, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		joined.links--
		if joined.links == 0 {
			delete(h.byAddress, address)
			_ = joined.conn.Close() // It fails only if already closed.
		}
	}, nil
}

// close ends the streams of all links that have gone home.
func (h *homes) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, joined := range h.byAddress {
		_ = joined.conn.Close() // It fails only if already closed.
	}
}

// way is a connection to a link's home that is ready for use. leave must follow.
type way struct {
	conn  *grpc.ClientConn
	leave func()
}

// findWayHome sends a way, if the stream's server names a home, once that can be reached.
// So a home that cannot be reached costs the courier nothing.
func (h *homes) findWayHome(ctx context.Context, stream grpc.ClientStream, found chan<- way) {
	header, _ := stream.Header() // A failure ends the stream, and Recv tells why.
	if len(header[homeHeader]) == 0 {
		return
	}
	conn, leave, err := h.join(header[homeHeader][0])
	if err != nil {
		return
	}
	conn.Connect()
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		if !conn.WaitForStateChange(ctx, state) {
			leave()
			return
		}
	}
	select {
	case found <- way{conn: conn, leave: leave}:
	case <-ctx.Done():
		leave()
	}
}
