package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/lease"
	"github.com/courierd/courierd/server/internal/wake"
)

const (
	syncEvery = 250 * time.Millisecond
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

// election decides, round after round, which cities this node holds. While etcd does not
// answer, owners and standbys stay as they were.
type election struct {
	*Node
	linked context.Context
	// Each of these is zero while its condition does not hold. An unfit node should give
	// its cities to another, and a stranded one its callers too.
	unlinkedSince, unfitSince, strandedSince time.Time
	// rejoined is when this node last had to take a new lease.
	rejoined time.Time
	// etcdFailed is true if etcd did not answer in the last round.
	etcdFailed bool

	// These are by city.
	seats   map[string]*seat
	leaving map[*city.Runtime]leaving
	weights map[string]int
	// reweighed is when the weights were last brought up to date.
	reweighed time.Time
	// unlinkedFrom says since when each member has had no link, and unlinked holds those for whom that is long.
	unlinkedFrom map[string]time.Time
	unlinked     []string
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
	e.letGo()
	e.reweigh()
	view, err := e.keeper.Sync(ctx, record{Member: e.member(), Unlinked: e.unlinked, Weights: e.weights}.encode())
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
	records := e.learn(view)
	members := membersIn(records)
	fit := fitAmong(members)
	e.link(members)
	e.noteUnlinked(members)
	selfFit := slices.Contains(fit, e.self.ID)
	replaceable := len(fit) > 0 && !selfFit
	lasted(&e.unfitSince, replaceable)
	e.shedIf(replaceable)
	cities := e.Cities.Listed()
	s := sitting{election: e, fit: selfFit, holdAll: allHoldAll(records)}
	s.now = holders{owners: view.Owners, standbys: view.Standbys}
	s.wanted = place(cities, records, s.now)
	for _, id := range cities {
		if err := s.settle(ctx, id); err != nil {
			return err
		}
	}
	e.hastenFailover(ctx, view)
	return cmp.Or(e.releaseGone(ctx, lease.Owner, view.Owners), e.releaseGone(ctx, lease.Standby, view.Standbys))
}

// hastenFailover ends the lease of a member that has gone silent both on its link and towards etcd.
func (e *election) hastenFailover(ctx context.Context, view lease.View) {
	for _, m := range view.Members {
		if m.ID == e.self.ID || e.mesh.Conn(m.ID) != nil {
			continue
		}
		// If this fails, the lease runs out by itself.
		if ended, _ := e.keeper.EndIfLapsing(ctx, m); ended {
			e.Log.Warn("a node has gone silent, and its cities are free", "node", m.ID)
		}
	}
}

// releaseGone gives up a role in the cities that are no longer in the database.
func (e *election) releaseGone(ctx context.Context, role lease.Role, nodes map[string]string) error {
	for id, node := range nodes {
		if node != e.self.ID || e.Cities.Find(id) != nil {
			continue
		}
		if err := e.keeper.Release(ctx, role, id); err != nil {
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

func (r record) encode() []byte {
	encoded, _ := json.Marshal(r) // Its fields cannot fail to encode.
	return encoded
}

// learn keeps a view, and returns the records of those of its members that have this node's key.
func (n *Node) learn(view lease.View) []record {
	records := slices.DeleteFunc(recordsOf(view), func(r record) bool { return r.KeyPrint != n.self.KeyPrint })
	n.mu.Lock()
	defer n.mu.Unlock()
	n.members, n.owners, n.synced = membersIn(records), view.Owners, time.Now()
	return records
}

func recordsOf(view lease.View) (records []record) {
	for _, stored := range view.Members {
		r := record{Member: Member{ID: stored.ID}}
		if json.Unmarshal(stored.Record, &r) == nil {
			records = append(records, r)
		}
	}
	return records
}
