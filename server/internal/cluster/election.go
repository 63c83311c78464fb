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
	// These hold since when each condition has lasted.
	vacant                  map[string]time.Time
	lonely, unfit, stranded time.Time
	rejoined                time.Time
	// blind is true if etcd did not answer in the last round.
	blind bool
}

func (e *election) run(ctx context.Context) {
	defer e.leave()
	defer e.endTerms()
	for reachable := true; ; {
		err := e.round(ctx)
		if now := e.EtcdReachable(); now != reachable && ctx.Err() == nil {
			if reachable = now; reachable {
				e.Log.Info("etcd answers again")
			} else {
				e.Log.Warn("etcd does not answer; cities stay with their owners", "error", err)
			}
		}
		if !wake.OnEither(ctx, syncEvery, e.keeper.Changed(), e.nudge) {
			return
		}
	}
}

func (e *election) round(ctx context.Context) error {
	view, err := e.keeper.Sync(ctx, e.record())
	if err != nil {
		e.unfit, e.blind = time.Time{}, true
		e.shedIf(e.link(nil))
		return err
	}
	if e.blind {
		// etcd extends every lease when it comes back, those of the dead too.
		e.lonely, e.blind = time.Time{}, false
	}
	if view.Joined {
		e.rejoined = time.Now()
		e.Log.Warn("this node's lease had ended, and it has taken a new one")
	}
	members := e.learn(view)
	fit := fitAmong(members)
	e.link(members)
	replaceable := len(fit) > 0 && !slices.Contains(fit, e.self.ID)
	lasted(&e.unfit, replaceable)
	e.shedIf(replaceable)
	cities := e.knownCities()
	wanted := spread(cities, fit, view.Owners)
	for _, city := range cities {
		if err := e.settle(ctx, city, view.Owners[city], wanted[city], slices.Contains(fit, e.self.ID)); err != nil {
			return err
		}
	}
	return nil
}

func (e *election) shedIf(stranded bool) {
	if lasted(&e.stranded, stranded) >= strandedAfter {
		e.stranded = time.Time{}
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
	owning := len(e.terms) > 0
	e.mu.Unlock()
	for _, m := range members {
		addresses[m.ID] = m.PeerAddress
	}
	delete(addresses, e.self.ID)
	e.mesh.SetPeers(e.linked, addresses)
	for id := range addresses {
		linked = linked || e.mesh.Linked(id)
	}
	if members != nil {
		isolated = lasted(&e.lonely, len(members) > 1 && !linked) >= isolatedAfter
	} else {
		// With no etcd nobody could take an owner's place.
		isolated = lasted(&e.lonely, len(addresses) > 0 && !linked) >= isolatedWithoutEtcdAfter && !owning
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.isolated = isolated
	return isolated
}

func (e *election) settle(ctx context.Context, city, owner, wanted string, fit bool) error {
	self, since := e.self.ID, e.vacant[city]
	vacantFor := lasted(&since, owner == "")
	e.vacant[city] = since
	running := e.termOf(city) != nil
	mayClaim := (wanted == self || vacantFor >= vacancyLimit) && time.Since(e.rejoined) >= rejoinGrace
	if owner == "" && fit && (running || mayClaim) {
		won, err := e.keeper.Claim(ctx, city)
		if !won {
			return err
		}
		owner, wanted = self, self
	}
	switch {
	case owner == self && wanted != self && e.mayHandTo(wanted):
		e.Log.Info("handing a city over", "city", city, "to", wanted)
		e.endTerm(city)
		return e.keeper.Release(ctx, city)
	case owner == self:
		e.beginTerm(ctx, city, func(ctx context.Context, t *term) { e.lead(ctx, city, t) })
	case owner != "":
		e.endTerm(city)
	}
	return nil
}

// mayHandTo evens shares out only with a node that has shown that it can link.
func (e *election) mayHandTo(node string) bool {
	if !e.unfit.IsZero() {
		return time.Since(e.unfit) >= resignAfter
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
		if m := (Member{ID: stored.ID}); json.Unmarshal(stored.Record, &m) == nil {
			members = append(members, m)
		}
	}
	return members
}
