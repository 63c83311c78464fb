// Package cluster makes several nodes act as one: it elects each city's owner and standby, and passes
// changes and positions between the nodes that hold it. A node with no etcd owns every city.
//
// Nothing here is needed for safety. With two owners, or none, or a broken link, offers
// are poor or late, and the database still gives each order one courier.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/internal/version"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/lease"
	"github.com/courierd/courierd/server/internal/peer"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
	"github.com/courierd/courierd/store/global"
)

const joinPatience = 10 * time.Second

// Config says how a node takes part.
type Config struct {
	// Name defaults to the host's.
	Name string
	// Etcd has no endpoints for a node that runs alone.
	Etcd lease.Config
	// PeerAddress is where other nodes reach this one.
	PeerAddress string
	// ClientAddress is where apps reach it, or "".
	ClientAddress string
	// HoldAll has every node hold every city.
	HoldAll bool
	Key     token.Key
	Store   *store.Store
	Cities  *city.Runtimes
	// OnChange hears of every node's changes. It must not block.
	OnChange func(store.Change)
	// OnStranded is called every few seconds while this node cannot serve and another can.
	OnStranded func()
	Log        *slog.Logger
}

// Node is this process's part in the cluster.
type Node struct {
	Config
	self Member
	// keeper and mesh are nil for a node that runs alone.
	keeper *lease.Keeper
	mesh   *peer.Mesh
	// nudge starts a round of the election.
	nudge    chan struct{}
	outgoing outgoing

	linkedToAll    atomic.Bool
	positionsHeard atomic.Int64

	mu sync.Mutex
	// members and owners are as etcd last gave them, at synced.
	members []Member
	owners  map[string]string
	synced  time.Time
	// roll holds the other nodes that have lately signed it.
	roll []global.Node
	// reports holds what each node that is heard last said.
	reports  map[string]peer.Report
	isolated bool
}

// Member is what a node says of itself, in etcd and over its links.
type Member = peer.Member

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// New returns a node that waits for Join.
func New(config Config) (n *Node, err error) {
	if config.Name == "" {
		config.Name, _ = os.Hostname() // The suffix alone will do.
	}
	n = &Node{
		Config: config,
		self: Member{
			ID:            newID(config.Name),
			Version:       version.String(),
			PeerAddress:   config.PeerAddress,
			ClientAddress: config.ClientAddress,
			HoldsFew:      !config.HoldAll,
			StartTime:     config.Store.Now(),
			KeyPrint:      hex.EncodeToString(config.Key.Derive("key print")[:8]),
		},
		nudge:    make(chan struct{}, 1),
		outgoing: outgoing{urgent: make(chan struct{}, 1)},
		reports:  make(map[string]peer.Report),
	}
	if len(config.Etcd.Endpoints) == 0 {
		return n, nil
	}
	n.mesh, err = peer.New(peer.Config{
		Node:   n.self.ID,
		Secret: config.Key.Derive("links between nodes"),
		Whole:  n.whole,
		Tailor: n.tailorFor,
		Hear:   n.hear,
		Lose:   n.lose,
		Log:    config.Log,
	})
	return n, err
}

// newID adds a random suffix, since a node that restarts must not be taken for the one whose lease is running out.
func newID(name string) string {
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	suffix := strings.ToLower(rand.Text())
	return strings.TrimLeft(fmt.Sprintf("%.50s-%.6s", name, suffix), "-")
}

// ID returns the node's ID.
func (n *Node) ID() string { return n.self.ID }

// PeerServer returns a server that other nodes can follow and call, or nil if there are none.
func (n *Node) PeerServer(newServer func(...grpc.ServerOption) *grpc.Server) *grpc.Server {
	if n.mesh == nil {
		return nil
	}
	server := newServer(n.mesh.ServerOptions()...)
	n.mesh.Register(server)
	return server
}

// Join enters the cluster, if there is one. Unless it fails, Run must follow.
func (n *Node) Join(ctx context.Context) (err error) {
	if err := n.refuseOtherCluster(ctx); err != nil || n.mesh == nil {
		return err
	}
	if err := n.sign(ctx); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			n.leave()
		}
	}()
	view, err := n.firstSync(ctx)
	if err != nil {
		const silent = "etcd at %s does not answer; start it, or check --etcd and its TLS flags: %w"
		return fmt.Errorf(silent, strings.Join(n.Etcd.Endpoints, ","), err)
	}
	if records := recordsOf(view); len(records) > 0 {
		err = n.refuseStrangers(ctx, records[0].Member)
	}
	n.learn(view)
	return err
}

func (n *Node) firstSync(ctx context.Context) (view lease.View, err error) {
	if n.keeper, err = lease.Open(n.Etcd, n.self.ID); err != nil {
		return view, err
	}
	for giveUp := time.Now().Add(joinPatience); ; {
		if view, err = n.keeper.Sync(ctx, record{Member: n.member()}.encode()); err == nil {
			return view, nil
		}
		if time.Now().After(giveUp) || !wake.After(ctx, syncEvery) {
			return view, cmp.Or(n.keeper.Diagnose(ctx), err)
		}
	}
}

// leave goes from etcd first, since a member that is not on the roll is a stranger.
func (n *Node) leave() {
	if n.keeper != nil {
		n.keeper.Close()
	}
	n.leaveRoll()
}

// Run owns cities until owning ends, and then hands them over. Its links last until linked
// ends too, for the sake of the streams that are still open.
func (n *Node) Run(owning, linked context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { n.Cities.KeepListed(owning, func() { wake.Nudge(n.nudge) }) })
	if n.mesh == nil {
		n.ownAll(owning)
		return
	}
	defer n.mesh.Wait()
	running.Go(func() { n.keepRoll(owning) })
	running.Go(func() { n.broadcast(linked) })
	e := &election{Node: n, linked: linked, seats: make(map[string]*seat)}
	e.run(owning)
}

// ownAll is the election of a node that runs alone.
func (n *Node) ownAll(ctx context.Context) {
	defer n.endTerms()
	for wake.On(ctx, time.Hour, n.nudge) {
		for _, r := range n.Cities.All() {
			r.BeginTerm()
		}
	}
}

func (n *Node) endTerms() {
	var ending sync.WaitGroup
	for _, r := range n.Cities.All() {
		r.Keep(n.mesh == nil)
		ending.Go(r.EndTerm)
	}
	ending.Wait()
}

func (n *Node) ownsAnyCity() bool {
	return slices.ContainsFunc(n.Cities.All(), func(r *city.Runtime) bool {
		_, owned := r.Term()
		return owned
	})
}
