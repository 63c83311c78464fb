package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/courierd/courierd/server/internal/lease"
)

const (
	syncEvery = 250 * time.Millisecond
	// A city that the node meant for it has not claimed in this time is anyone's.
	vacancyLimit = time.Second
	// After etcd has lost its keys, owners have this long to claim theirs again.
	rejoinGrace = 2 * time.Second
	// Longer than a lease, so that the peers who cannot be reached are not simply dead.
	isolatedAfter = lease.TTL + time.Second
	// Long enough for all nodes to notice an outage that they share.
	strandedAfter = 5 * time.Second
)

// election decides, round after round, which cities this node owns. While etcd does not
// answer it decides nothing, so owners and links stay as they were.
type election struct {
	*Node
	linked context.Context
	// These hold since when each condition has lasted.
	vacant           map[string]time.Time
	lonely, stranded time.Time
	rejoined         time.Time
}

func (e *election) run(ctx context.Context) {
	defer e.keeper.Close()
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
		if !wait(ctx, syncEvery, e.keeper.Changed(), e.nudge) {
			return
		}
	}
}

func (e *election) round(ctx context.Context) error {
	view, err := e.keeper.Sync(ctx, e.record())
	if err != nil {
		e.lonely, e.stranded = time.Time{}, time.Time{}
		return err
	}
	if view.Joined {
		e.rejoined = time.Now()
		e.Log.Warn("this node's lease had ended, and it has taken a new one")
	}
	members := e.learn(view)
	fit := fitAmong(members)
	e.link(members)
	if lasted(&e.stranded, len(fit) > 0 && !slices.Contains(fit, e.self.ID)) >= strandedAfter {
		e.stranded = time.Time{}
		e.OnStranded()
	}
	cities := e.knownCities()
	wanted := spread(cities, fit, view.Owners)
	for _, city := range cities {
		if err := e.settle(ctx, city, view.Owners[city], wanted[city], slices.Contains(fit, e.self.ID)); err != nil {
			return err
		}
	}
	return nil
}

// link follows the members, and judges whether this node is cut off from them all.
func (e *election) link(members []Member) {
	addresses, linked := make(map[string]string), false
	for _, m := range members {
		if m.ID != e.self.ID {
			addresses[m.ID], linked = m.PeerAddress, linked || e.mesh.Linked(m.ID)
		}
	}
	e.mesh.SetPeers(e.linked, addresses)
	isolated := lasted(&e.lonely, len(addresses) > 0 && !linked) >= isolatedAfter
	e.mu.Lock()
	defer e.mu.Unlock()
	e.isolated = isolated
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
	case owner == self && wanted != self && (!fit || time.Since(e.rejoined) >= rejoinGrace):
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
