package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/courierd/courierd/server/internal/lease"
	"github.com/courierd/courierd/server/internal/wake"
)

const (
	syncEvery = 250 * time.Millisecond
	// A city that the node meant for it has not claimed in this time is anyone's.
	vacancyLimit = time.Second
	// After etcd has lost its keys, owners have this long to claim theirs again.
	rejoinGrace = 2 * time.Second
	// Longer than a lease, so that the peers who cannot be reached are not simply dead.
	isolatedAfter = lease.TTL + time.Second
	// Without etcd the roll tells who is alive, and is slower to.
	isolatedWithoutEtcdAfter = deadAfter + 2*beatEvery
	// Nodes notice an outage that they share, and its end, at slightly different times.
	resignAfter   = time.Second
	strandedAfter = 5 * time.Second
)

// election decides, round after round, which cities this node owns. While etcd does not
// answer, owners stay as they were.
type election struct {
	*Node
	linked context.Context
	// Each of these is zero while its condition does not hold. An unfit node should give
	// its cities to another, and a stranded one its callers too.
	vacantSince                              map[string]time.Time
	unlinkedSince, unfitSince, strandedSince time.Time
	// rejoined is when this node last had to take a new lease.
	rejoined time.Time
	// etcdFailed is true if etcd did not answer in the last round.
	etcdFailed bool
}

func (e *election) run(ctx context.Context) {
	defer e.leave()
	defer e.endTerms()
	wasReachable := true
	for {
		err := e.round(ctx)
		if ctx.Err() != nil {
			return
		}
		reachable := e.EtcdReachable()
		switch {
		case reachable && !wasReachable:
			e.Log.Info("etcd answers again")
		case !reachable && wasReachable:
			e.Log.Warn("etcd does not answer; cities stay with their owners", "error", err)
		}
		wasReachable = reachable
		if !wake.OnEither(ctx, syncEvery, e.keeper.Changed(), e.nudge) {
			return
		}
	}
}

func (e *election) round(ctx context.Context) error {
	view, err := e.keeper.Sync(ctx, e.record())
	if err != nil {
		e.unfitSince, e.etcdFailed = time.Time{}, true
		e.shedIf(e.link(nil))
		return err
	}
	if e.etcdFailed {
		// etcd extends every lease when it comes back, those of the dead too.
		e.unlinkedSince, e.etcdFailed = time.Time{}, false
	}
	if view.Joined {
		e.rejoined = time.Now()
		e.Log.Warn("this node's lease had ended, and it has taken a new one")
	}
	members := e.learn(view)
	fit := fitAmong(members)
	e.link(members)
	selfFit := slices.Contains(fit, e.self.ID)
	replaceable := len(fit) > 0 && !selfFit
	lasted(&e.unfitSince, replaceable)
	e.shedIf(replaceable)
	cities := e.Cities.Listed()
	wanted := spread(cities, fit, view.Owners)
	for _, id := range cities {
		if err := e.settle(ctx, id, view.Owners[id], wanted[id], selfFit); err != nil {
			return err
		}
	}
	return e.releaseGone(ctx, view.Owners)
}

// releaseGone gives up the cities that are no longer in the database.
func (e *election) releaseGone(ctx context.Context, owners map[string]string) error {
	for id, owner := range owners {
		if owner != e.self.ID || e.Cities.Find(id) != nil {
			continue
		}
		if err := e.keeper.Release(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// shedIf sends this node's callers away, once it has been stranded for a while.
func (e *election) shedIf(stranded bool) {
	if lasted(&e.strandedSince, stranded) >= strandedAfter {
		e.strandedSince = time.Time{}
		e.OnStranded()
	}
}

// link follows the members and those on the roll, and reports whether this node is cut off
// from them all. members is nil if etcd did not answer.
func (e *election) link(members []Member) (isolated bool) {
	addresses, linked := make(map[string]string), false
	e.mu.Lock()
	for _, other := range e.roll {
		addresses[other.ID] = other.PeerAddress
	}
	e.mu.Unlock()
	for _, m := range members {
		addresses[m.ID] = m.PeerAddress
	}
	delete(addresses, e.self.ID)
	e.mesh.SetPeers(e.linked, addresses)
	linkedToAll := true
	for id := range addresses {
		linkedToIt := e.mesh.Linked(id)
		linked, linkedToAll = linked || linkedToIt, linkedToAll && linkedToIt
	}
	e.linkedToAll.Store(linkedToAll)
	if members != nil {
		isolated = lasted(&e.unlinkedSince, len(members) > 1 && !linked) >= isolatedAfter
	} else {
		// With no etcd nobody could take an owner's place.
		unlinkedFor := lasted(&e.unlinkedSince, len(addresses) > 0 && !linked)
		isolated = unlinkedFor >= isolatedWithoutEtcdAfter && !e.ownsAnyCity()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.isolated = isolated
	return isolated
}

// settle claims, keeps or gives up one city. owner holds its key in etcd, and wanted is who should.
func (e *election) settle(ctx context.Context, cityID, owner, wanted string, fit bool) error {
	runtime := e.Cities.Find(cityID)
	if runtime == nil {
		return nil
	}
	self := e.self.ID
	since := e.vacantSince[cityID]
	vacantFor := lasted(&since, owner == "")
	e.vacantSince[cityID] = since
	_, running := runtime.Term()
	mayClaim := (wanted == self || vacantFor >= vacancyLimit) && time.Since(e.rejoined) >= rejoinGrace
	if owner == "" && fit && (running || mayClaim) {
		won, err := e.keeper.Claim(ctx, cityID)
		if !won {
			return err
		}
		owner, wanted = self, self
	}
	switch {
	case owner == self && wanted != self && e.mayHandTo(wanted):
		e.Log.Info("handing a city over", "city", cityID, "to", wanted)
		runtime.EndTerm()
		return e.keeper.Release(ctx, cityID)
	case owner == self:
		runtime.BeginTerm()
	case owner != "":
		runtime.EndTerm()
	}
	return nil
}

// mayHandTo evens shares out only with a node that has shown that it can link.
func (e *election) mayHandTo(node string) bool {
	if !e.unfitSince.IsZero() {
		return time.Since(e.unfitSince) >= resignAfter
	}
	return time.Since(e.rejoined) >= rejoinGrace && e.mesh.Linked(node)
}

// lasted returns how long a condition has held, and keeps in since when it began.
func lasted(since *time.Time, holds bool) time.Duration {
	if !holds {
		*since = time.Time{}
		return 0
	}
	if since.IsZero() {
		*since = time.Now()
	}
	return time.Since(*since)
}

func (n *Node) member() Member {
	n.mu.Lock()
	defer n.mu.Unlock()
	m := n.self
	m.NoDatabase, m.Isolated = n.Store.Down(), n.isolated
	return m
}

func (n *Node) record() []byte {
	encoded, _ := json.Marshal(n.member()) // Its fields cannot fail to encode.
	return encoded
}

// learn keeps a view, and returns those of its members that have this node's key.
func (n *Node) learn(view lease.View) []Member {
	members := slices.DeleteFunc(membersOf(view), func(m Member) bool { return m.KeyPrint != n.self.KeyPrint })
	n.mu.Lock()
	defer n.mu.Unlock()
	n.members, n.owners, n.synced = members, view.Owners, time.Now()
	return members
}

func membersOf(view lease.View) (members []Member) {
	for _, stored := range view.Members {
		m := Member{ID: stored.ID}
		if json.Unmarshal(stored.Record, &m) == nil {
			members = append(members, m)
		}
	}
	return members
}
