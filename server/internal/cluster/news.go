package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	// Positions wait for the next batch. A change starts one, after the rest.
	batchEvery = 100 * time.Millisecond
	batchRest  = 5 * time.Millisecond
)

// news is one message from a node to the others. The names of its fields, and of theirs,
// are sent: a release may add to them and must not rename any.
type news struct {
	Report    report
	Changes   []change
	Digests   []city.Digest
	Presences map[string][]fleet.Presence
}

// report is what a node says of itself in every message.
type report struct {
	Member  Member
	Streams int
	// Epochs holds those of the cities whose loops it runs.
	Epochs map[string]int64
}

// change is a store.Change.
type change struct {
	City                 string
	Couriers             []courier.Courier
	OrderIDs, CourierIDs []string
	Outgoing             bool
	// Reread is true if the city's record has changed, or the commit is uncertain.
	Reread bool
}

// outgoing collects what the next message will carry.
type outgoing struct {
	mu     sync.Mutex
	next   news
	urgent chan struct{}
}

func (o *outgoing) add(edit func(*news)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	edit(&o.next)
	wake.Nudge(o.urgent)
}

// SendDigest tells the other nodes what the loop of a city that this node owns has found.
func (n *Node) SendDigest(d city.Digest) {
	n.outgoing.add(func(next *news) { next.Digests = append(next.Digests, d) })
}

func (o *outgoing) take() (taken news) {
	o.mu.Lock()
	defer o.mu.Unlock()
	taken, o.next = o.next, news{}
	return taken
}

// Notice takes in a change that this node has made, and tells the others.
func (n *Node) Notice(made store.Change) {
	n.apply(made)
	if n.mesh != nil {
		n.outgoing.add(func(next *news) {
			next.Changes = append(next.Changes, change{
				City: made.CityID, Couriers: made.Couriers, OrderIDs: made.OrderIDs, CourierIDs: made.CourierIDs,
				Outgoing: made.Outgoing, Reread: made.City != nil || made.Uncertain,
			})
		})
	}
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
func (n *Node) whole() news {
	return news{Report: n.report(), Presences: n.presences((*city.Runtime).Local)}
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

func (n *Node) report() report {
	own := report{Member: n.member(), Epochs: make(map[string]int64)}
	for _, r := range n.Cities.All() {
		own.Streams += r.Streams()
		epoch, owned := r.Term()
		if owned && (epoch > 0 || n.mesh == nil) {
			own.Epochs[r.ID()] = epoch
		}
	}
	return own
}

func (n *Node) hear(node string, message news, first bool) {
	n.mu.Lock()
	n.reports[node] = message.Report
	n.mu.Unlock()
	for cityID, presences := range message.Presences {
		n.Cities.Add(cityID).HearPresences(node, presences)
	}
	for _, c := range message.Changes {
		n.hearChange(c)
	}
	for _, d := range message.Digests {
		n.Cities.Add(d.City).HearDigest(d)
	}
	// Whatever that node changed while there was no link has gone unheard, in any city.
	if first {
		for _, r := range n.Cities.All() {
			r.Resync()
		}
	}
}

func (n *Node) hearChange(c change) {
	theirs := store.Change{
		CityID:     c.City,
		Couriers:   c.Couriers,
		OrderIDs:   c.OrderIDs,
		CourierIDs: c.CourierIDs,
		Outgoing:   c.Outgoing,
		Uncertain:  c.Reread,
	}
	n.Store.Shard(c.City).Forget(theirs)
	n.apply(theirs)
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
