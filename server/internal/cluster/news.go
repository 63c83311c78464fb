package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/peer"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	// Positions wait for the next batch. A change starts one, after the rest.
	batchEvery = 100 * time.Millisecond
	batchRest  = 5 * time.Millisecond
)

// outgoing collects what the next message will carry.
type outgoing struct {
	mu     sync.Mutex
	next   peer.News
	urgent chan struct{}
}

func (o *outgoing) add(edit func(*peer.News)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	edit(&o.next)
	wake.Nudge(o.urgent)
}

// SendDigest tells the other nodes what the loop of a city that this node owns has found.
func (n *Node) SendDigest(d city.Digest) {
	n.outgoing.add(func(next *peer.News) { next.Digests = append(next.Digests, d) })
}

func (o *outgoing) take() (taken peer.News) {
	o.mu.Lock()
	defer o.mu.Unlock()
	taken, o.next = o.next, peer.News{}
	return taken
}

// Notice takes in a change that this node has made, and tells the others.
func (n *Node) Notice(made store.Change) {
	n.apply(made)
	if n.mesh == nil {
		return
	}
	change := peer.Change{
		City:       made.CityID,
		Couriers:   made.Couriers,
		OrderIDs:   made.OrderIDs,
		CourierIDs: made.CourierIDs,
		Outgoing:   made.Outgoing,
		CityEdited: made.City != nil,
		Uncertain:  made.Uncertain,
	}
	n.outgoing.add(func(next *peer.News) { next.Changes = append(next.Changes, change) })
}

func (n *Node) apply(made store.Change) {
	n.Cities.Notice(made)
	n.OnChange(made)
}

func (n *Node) broadcast(ctx context.Context) {
	for wake.After(ctx, batchRest) && wake.On(ctx, batchEvery, n.outgoing.urgent) {
		message := n.outgoing.take()
		message.Report = n.report()
		message.Presences = n.presences((*city.Runtime).TakeUnsent)
		n.mesh.Broadcast(message)
	}
}

// whole is the first message for a node that has just linked.
func (n *Node) whole() peer.News {
	return peer.News{Report: n.report(), Presences: n.presences((*city.Runtime).Local)}
}

func (n *Node) presences(of func(*city.Runtime) []fleet.Presence) map[string][]fleet.Presence {
	byCity := make(map[string][]fleet.Presence)
	for _, r := range n.Cities.All() {
		if presences := of(r); len(presences) > 0 {
			byCity[r.ID()] = presences
		}
	}
	return byCity
}

func (n *Node) report() peer.Report {
	own := peer.Report{Member: n.member(), Epochs: make(map[string]int64), Holds: make(map[string]bool)}
	for _, r := range n.Cities.All() {
		if r.Held() {
			own.Holds[r.ID()] = r.Kept()
		}
		own.Streams += r.Streams()
		epoch, owned := r.Term()
		if owned && (epoch > 0 || n.mesh == nil) {
			own.Epochs[r.ID()] = epoch
		}
	}
	return own
}

func (n *Node) hear(node string, message peer.News, first bool) {
	n.mu.Lock()
	n.reports[node] = message.Report
	n.mu.Unlock()
	for cityID, presences := range message.Presences {
		n.Cities.Add(cityID).HearPresences(node, presences)
		n.positionsHeard.Add(int64(len(presences)))
	}
	for _, c := range message.Changes {
		n.hearChange(c)
	}
	for _, d := range message.Digests {
		n.Cities.Add(d.City).HearDigest(d)
	}
	// Whatever that node changed before it knew that this one holds a city has gone unheard.
	for _, cityID := range message.Begun {
		n.Cities.Add(cityID).Resync()
	}
	// Whatever that node changed while there was no link has gone unheard, in any city.
	if first {
		for _, r := range n.Cities.All() {
			r.Resync()
		}
	}
}

func (n *Node) hearChange(c peer.Change) {
	theirs := store.Change{
		CityID:     c.City,
		Couriers:   c.Couriers,
		OrderIDs:   c.OrderIDs,
		CourierIDs: c.CourierIDs,
		Outgoing:   c.Outgoing,
		Uncertain:  c.Uncertain,
	}
	n.Store.Shard(c.City).Forget(theirs)
	n.apply(theirs)
	if r := n.Cities.Find(c.City); r != nil && c.CityEdited {
		r.Refresh()
	}
}

func (n *Node) lose(node string) {
	n.mu.Lock()
	delete(n.reports, node)
	n.mu.Unlock()
	for _, r := range n.Cities.All() {
		r.LoseNode(node)
		r.Resync()
	}
}
