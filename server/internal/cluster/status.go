package cluster

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/server/internal/lease"
	"github.com/courierd/courierd/server/internal/peer"
)

// Within this time of a stop, every courier has been asked to reconnect.
const staggerOver = 3 * time.Second

// Status is the cluster as this node sees it.
type Status struct {
	// Nodes and Owners are in order of ID.
	Nodes  []NodeStatus
	Owners []Owner
}

// NodeStatus is one node.
type NodeStatus struct {
	Member
	Streams int
	// Linked is true of this node itself.
	Linked bool
	// Trouble is why it is not ready, or nil.
	Trouble error
}

// Owner says who runs a city. Node is "" if nobody does.
type Owner struct {
	City, Node string
	Epoch      int64
}

// Status prefers what nodes say over their links to what etcd last said.
func (n *Node) Status() (status Status) {
	own := n.report()
	n.mu.Lock()
	reports := maps.Clone(n.reports)
	members := n.members
	elected := n.owners
	n.mu.Unlock()
	reports[n.self.ID] = own
	unheard := make(map[string]bool)
	for _, m := range members {
		if _, heard := reports[m.ID]; !heard {
			reports[m.ID] = peer.Report{Member: m}
			unheard[m.ID] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(reports)) {
		status.Nodes = append(status.Nodes, NodeStatus{
			Member:  reports[id].Member,
			Streams: reports[id].Streams,
			Linked:  id == n.self.ID || n.mesh.Linked(id),
			Trouble: troubleOf(reports[id].Member, members),
		})
	}
	for _, city := range n.Cities.Listed() {
		owner := Owner{City: city}
		if unheard[elected[city]] && n.EtcdReachable() {
			owner.Node = elected[city]
		}
		for id, r := range reports {
			if epoch, runs := r.Epochs[city]; runs && (epoch > owner.Epoch || owner.Node == "") {
				owner.Node, owner.Epoch = id, epoch
			}
		}
		status.Owners = append(status.Owners, owner)
	}
	return status
}

// Trouble says why callers and couriers should use another node, or nil.
func (n *Node) Trouble() error {
	self, current := n.member(), n.EtcdReachable()
	n.mu.Lock()
	defer n.mu.Unlock()
	if !current {
		// No node can stand in without an election.
		return troubleOf(self, nil)
	}
	return troubleOf(self, n.members)
}

func troubleOf(m Member, members []Member) error {
	switch {
	case m.NoDatabase:
		return errors.New("the database does not answer")
	case m.Isolated && !standsIn(m, members):
		return errors.New("the other nodes cannot be reached, or cannot reach this one")
	}
	return nil
}

// standsIn reports whether an isolated node is the one that carries on.
func standsIn(m Member, members []Member) bool {
	members = slices.Clone(members)
	if i := slices.IndexFunc(members, func(other Member) bool { return other.ID == m.ID }); i >= 0 {
		members[i] = m
	}
	return slices.Contains(fitAmong(members), m.ID)
}

// HearsAll reports whether this node had a link to every other when it last looked.
func (n *Node) HearsAll() bool { return n.mesh == nil || n.linkedToAll.Load() }

// PositionsHeard counts those that other nodes have told this one.
func (n *Node) PositionsHeard() int64 { return n.positionsHeard.Load() }

// UsesEtcd is false for a node that runs alone.
func (n *Node) UsesEtcd() bool { return n.mesh != nil }

// EtcdReachable reports whether etcd has answered lately.
func (n *Node) EtcdReachable() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Since(n.synced) < lease.TTL*2/3
}

// Stagger returns how long one stream should outlast a stop: not at all, with no node to move to.
func (n *Node) Stagger() time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.reports) == 0 {
		return 0
	}
	return rand.N(staggerOver)
}

// OwnerConn returns a connection to a city's owner, or nil if that is this node or out of reach.
func (n *Node) OwnerConn(city string) *grpc.ClientConn {
	n.mu.Lock()
	owner := n.owners[city]
	n.mu.Unlock()
	if owner == "" {
		return nil
	}
	return n.mesh.Conn(owner)
}
