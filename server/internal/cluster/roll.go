package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store/global"
)

// Nodes also sign a roll in the database. It lets them find each other without etcd, and
// shows when the nodes that share a database are not those that share an etcd.
const (
	beatEvery = 2 * time.Second
	deadAfter = 3 * beatEvery
)

func (n *Node) sign(ctx context.Context) error {
	self := global.Node{ID: n.self.ID, EtcdPrefix: n.Etcd.Prefix, PeerAddress: n.self.PeerAddress}
	return n.Store.Global().Beat(ctx, self)
}

// readRoll returns the other nodes that are alive.
func (n *Node) readRoll(ctx context.Context) ([]global.Node, error) {
	roll, err := n.Store.Global().Nodes(ctx)
	now := n.Store.Now()
	selfOrDead := func(other global.Node) bool { return other.ID == n.self.ID || now.Sub(other.BeatTime) > deadAfter }
	return slices.DeleteFunc(roll, selfOrDead), err
}

func (n *Node) inOtherCluster(other global.Node) bool { return other.EtcdPrefix != n.Etcd.Prefix }

// keepRoll ends with ctx. What fails is tried again at the next beat.
func (n *Node) keepRoll(ctx context.Context) {
	for wake.After(ctx, beatEvery) {
		if n.sign(ctx) != nil {
			continue
		}
		if roll, err := n.readRoll(ctx); err == nil {
			n.mu.Lock()
			n.roll = slices.DeleteFunc(roll, n.inOtherCluster)
			n.mu.Unlock()
		}
	}
}

func (n *Node) leaveRoll() {
	ctx, cancel := context.WithTimeout(context.Background(), beatEvery/4)
	defer cancel()
	_ = n.Store.Global().Leave(ctx, n.self.ID) // If this fails, the node counts as dead a little later.
}

// refuseOtherCluster first gives a node that has just died the time to count as dead.
func (n *Node) refuseOtherCluster(ctx context.Context) error {
	for giveUp := time.Now().Add(deadAfter + syncEvery); ; {
		roll, err := n.readRoll(ctx)
		i := slices.IndexFunc(roll, n.inOtherCluster)
		if i < 0 {
			return err
		}
		if time.Now().After(giveUp) || !wake.After(ctx, syncEvery) {
			const taken = "node %s serves this database in a cluster with --etcd-prefix %s; " +
				"give this node the same --etcd and prefix, or stop that one"
			return fmt.Errorf(taken, roll[i].ID, roll[i].EtcdPrefix)
		}
	}
}

// refuseStrangers checks this node against the earliest member, so of two that differ the later leaves.
func (n *Node) refuseStrangers(ctx context.Context, first Member) error {
	if first.KeyPrint != n.self.KeyPrint {
		const otherKey = "this node's signing key differs from that of node %s; " +
			"give every node a copy of one --key-file"
		return fmt.Errorf(otherKey, first.ID)
	}
	signed, err := n.Store.Global().Nodes(ctx)
	if err == nil && !slices.ContainsFunc(signed, func(other global.Node) bool { return other.ID == first.ID }) {
		const otherDatabase = "node %s is in this etcd under %s, but on another database; " +
			"give both one --mysql, or each cluster its own --etcd-prefix"
		return fmt.Errorf(otherDatabase, first.ID, n.Etcd.Prefix)
	}
	return err
}
