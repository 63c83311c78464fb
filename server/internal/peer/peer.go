// Package peer links every node to every other. A node follows each peer over gRPC with
// mutual TLS, and gets first its whole state and then its news. Nothing is queued for
// long or sent twice: a link that breaks or falls behind is cut, and starts again with the whole.
//
// Messages travel as protobuf, which goes no further than this package.
package peer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/courierd/courierd/server/internal/peer/peerpb"
)

// Silence is how long a link may carry nothing. A node must broadcast well within it.
const Silence = 2 * time.Second

const queueLength = 1024

// Config says what a node tells its peers, and what it does with their news.
type Config struct {
	Node string
	// Secret is 32 bytes that all nodes share.
	Secret []byte
	// Whole returns the first message for a new follower.
	Whole func() News
	// Tailor returns, for a new follower, what cuts each message down to their needs.
	Tailor func(node string) func(News) News
	// Hear gets each peer's messages in order. first is true of a link's first.
	Hear func(node string, message News, first bool)
	// Lose is called when a link that has carried a message breaks.
	Lose func(node string)
	Log  *slog.Logger
}

// Mesh is one node's links. It is safe for concurrent use.
type Mesh struct {
	Config
	credentials credentials.TransportCredentials

	mu        sync.Mutex
	followers map[*follower]struct{}
	links     map[string]*link
	linking   sync.WaitGroup
}

type follower struct {
	node  string
	queue chan News
}

// New returns a mesh with no links.
func New(config Config) (*Mesh, error) {
	secured, err := tlsConfig(config.Secret, config.Node)
	if err != nil {
		return nil, err
	}
	return &Mesh{
		Config:      config,
		credentials: credentials.NewTLS(secured),
		followers:   make(map[*follower]struct{}),
		links:       make(map[string]*link),
	}, nil
}

// ServerOptions must be those of the server given to Register.
func (m *Mesh) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(m.credentials), grpc.ConnectionTimeout(Silence),
		// A follower sends nothing, so only a ping shows that it has gone.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: Silence / 2, Timeout: Silence}),
	}
}

// Register lets other nodes follow this one.
func (m *Mesh) Register(server *grpc.Server) {
	peerpb.RegisterPeerServiceServer(server, service{mesh: m})
	m.registerGob(server)
}

// Broadcast sends a message, which must not change afterwards, to all followers. It never blocks.
func (m *Mesh) Broadcast(message News) {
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
func (m *Mesh) Linked(node string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for f := range m.followers {
		if f.node == node {
			return m.links[node] != nil && m.links[node].heard
		}
	}
	return false
}

// serve sends a follower the whole state and then the news, until it leaves or falls behind.
func (m *Mesh) serve(ctx context.Context, followerID, followedID string, send func(News) error) error {
	if followedID != m.Node {
		return errors.New("its address leads to node " + m.Node)
	}
	// Joining first means that nothing falls between the whole and the news.
	f := &follower{node: followerID, queue: make(chan News, queueLength)}
	m.mu.Lock()
	m.followers[f] = struct{}{}
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.followers, f)
	}()
	tailor := m.Tailor(followerID)
	if err := send(tailor(m.Whole())); err != nil {
		return err
	}
	for {
		select {
		case news, open := <-f.queue:
			if !open {
				return errors.New("the follower fell behind")
			}
			if err := send(tailor(news)); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
