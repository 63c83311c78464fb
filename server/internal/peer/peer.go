// Package peer links every node to every other. A node follows each peer over gRPC with
// mutual TLS, and gets first its whole state and then its news. Nothing is queued for
// long or sent twice: a link that breaks or falls behind is cut, and starts again with the whole.
//
// Messages travel as gob, which matches fields by name and skips those that it does not
// know, so that two versions can run side by side.
package peer

import (
	"bytes"
	"encoding/gob"
	"errors"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// FollowMethod takes the follower's and the followed node's IDs, and streams chunks of one gob stream.
const FollowMethod = "/courierd.peer.v1.PeerService/Follow"

// Silence is how long a link may carry nothing. A node must broadcast well within it.
const Silence = 2 * time.Second

const queueLength = 1024

var followStream = grpc.StreamDesc{StreamName: "Follow", ServerStreams: true}

// Config says what a node does with messages of type M.
type Config[M any] struct {
	Node string
	// Secret is 32 bytes that all nodes share.
	Secret []byte
	// Whole returns the first message for a new follower.
	Whole func() M
	// Hear gets each peer's messages in order. first is true of a link's first.
	Hear func(node string, message M, first bool)
	// Lose is called when a link that has carried a message breaks.
	Lose func(node string)
	Log  *slog.Logger
}

// Mesh is one node's links. It is safe for concurrent use.
type Mesh[M any] struct {
	Config[M]
	credentials credentials.TransportCredentials

	mu        sync.Mutex
	followers map[*follower[M]]struct{}
	links     map[string]*link
	linking   sync.WaitGroup
}

type follower[M any] struct {
	node  string
	queue chan M
}

// New returns a mesh with no links.
func New[M any](config Config[M]) (*Mesh[M], error) {
	secured, err := tlsConfig(config.Secret, config.Node)
	if err != nil {
		return nil, err
	}
	return &Mesh[M]{
		Config: config, credentials: credentials.NewTLS(secured),
		followers: make(map[*follower[M]]struct{}), links: make(map[string]*link),
	}, nil
}

// ServerOptions must be those of the server given to Register.
func (m *Mesh[M]) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(m.credentials), grpc.ConnectionTimeout(Silence),
		// A follower sends nothing, so only a ping shows that it has gone.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: Silence / 2, Timeout: Silence}),
	}
}

// Register lets other nodes follow this one.
func (m *Mesh[M]) Register(server *grpc.Server) {
	stream := followStream
	stream.Handler = func(_ any, stream grpc.ServerStream) error { return m.serve(stream) }
	server.RegisterService(&grpc.ServiceDesc{ServiceName: "courierd.peer.v1.PeerService", Streams: []grpc.StreamDesc{stream}}, nil)
}

// Broadcast sends a message, which must not change afterwards, to all followers. It never blocks.
func (m *Mesh[M]) Broadcast(message M) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for f := range m.followers {
		select {
		case f.queue <- message:
		default:
			delete(m.followers, f)
			close(f.queue)
		}
	}
}

// Linked reports whether this node and another hear each other.
func (m *Mesh[M]) Linked(node string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for f := range m.followers {
		if f.node == node {
			return m.links[node] != nil && m.links[node].heard
		}
	}
	return false
}

type greeting struct{ From, To string }

func (m *Mesh[M]) serve(stream grpc.ServerStream) error {
	var request wrapperspb.BytesValue
	var hello greeting
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	if err := gob.NewDecoder(bytes.NewReader(request.GetValue())).Decode(&hello); err != nil {
		return err
	}
	if hello.To != m.Node {
		return errors.New("its address leads to node " + m.Node)
	}
	// Joining first means that nothing falls between the whole and the news.
	f := &follower[M]{node: hello.From, queue: make(chan M, queueLength)}
	m.mu.Lock()
	m.followers[f] = struct{}{}
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.followers, f)
	}()
	var chunk bytes.Buffer
	encoder := gob.NewEncoder(&chunk)
	for message, open := m.Whole(), true; open; {
		chunk.Reset()
		if err := encoder.Encode(message); err != nil {
			return err
		}
		if err := stream.SendMsg(wrapperspb.Bytes(chunk.Bytes())); err != nil {
			return err
		}
		select {
		case message, open = <-f.queue:
		case <-stream.Context().Done():
			return stream.Context().Err()
		}
	}
	return errors.New("the follower fell behind")
}
