//go:build unix

package drill

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/lab/proxy"
)

const (
	calmBetween = 2 * time.Second
	// Twice a lease, so that each fault outlasts it.
	faultLasts = 6 * time.Second
)

// target is where a fault strikes.
type target struct {
	health
	city string
	// owner has the city, and idle has none.
	owner, idle *node
}

// A fault breaks something and puts it right again.
type fault func(*drill, context.Context, target) error

var faults = []fault{
	(*drill).killOwner, (*drill).killIdle, (*drill).freezeOwner, (*drill).freezeInTransaction,
	(*drill).cutFromEtcd, (*drill).cutFromMySQL, (*drill).cutFromPeers,
	(*drill).stopEtcd, (*drill).emptyEtcd, (*drill).revokeLease,
	(*drill).killMySQL, (*drill).killBoth, (*drill).cutCommits, (*drill).restartInTurn,
	(*drill).loseSignal, (*drill).cutOneLink, (*drill).killEtcdLeader, (*drill).freezeEtcdLeader,
}

func (d *drill) injectFaults(ctx context.Context) error {
	end := time.Now().Add(d.For)
	if d.UpgradeFrom != "" {
		// The old nodes first get work that the new ones must finish.
		sleep(ctx, faultLasts)
		if err := d.upgradeInTurn(ctx); err != nil || d.result.UpgradedNodes < len(d.nodes) {
			return err
		}
	}
	kinds := append(slices.Clone(faults), (*drill).losePrimary)
	var turns []int
	if d.vitess != nil {
		kinds = slices.Concat(faults, shardFaults)
		// These come first, so that a short drill has them too.
		for _, i := range d.random.Perm(len(shardFaults)) {
			turns = append(turns, len(faults)+i)
		}
	}
	for sleep(ctx, calmBetween) {
		h, healthy := d.awaitRecovery(ctx)
		if !healthy || time.Now().After(end) {
			break
		}
		if len(turns) == 0 {
			turns = d.random.Perm(len(kinds))
		}
		inject := kinds[turns[0]]
		turns = turns[1:]
		d.result.Faults++
		if err := inject(d, ctx, d.chooseTarget(h)); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return ctx.Err()
}

func (d *drill) chooseTarget(h health) target {
	city := cities[d.random.IntN(len(cities))]
	idle := slices.IndexFunc(d.nodes, func(n *node) bool { return h.cityOf(n) == "" })
	return target{health: h, city: city, owner: h.owners[city], idle: d.nodes[idle]}
}

// holdFault times the city's next offer on another node, and lets the fault last.
func (d *drill) holdFault(ctx context.Context, s target, broken *node, fault time.Time) float64 {
	seconds := d.timeToOffer(ctx, s.city, broken, fault)
	sleep(ctx, time.Until(fault.Add(faultLasts)))
	return seconds
}

func (d *drill) failOver(ctx context.Context, s target, fault time.Time) {
	d.result.FailoverSecondsMax = max(d.result.FailoverSecondsMax, d.holdFault(ctx, s, s.owner, fault))
}

func (d *drill) killOwner(ctx context.Context, s target) error {
	d.say("kill -9 %s, the owner of %s", s.owner.Name, s.city)
	fault := time.Now()
	s.owner.Kill()
	d.failOver(ctx, s, fault)
	return s.owner.Start()
}

func (d *drill) killIdle(ctx context.Context, s target) error {
	d.say("kill -9 %s, which owns nothing", s.idle.Name)
	s.idle.Kill()
	d.holdFault(ctx, s, s.idle, time.Now())
	return s.idle.Start()
}

func (d *drill) freezeOwner(ctx context.Context, s target) error {
	d.say("freeze %s, the owner of %s", s.owner.Name, s.city)
	s.owner.Signal(syscall.SIGSTOP)
	d.failOver(ctx, s, time.Now())
	s.owner.Signal(syscall.SIGCONT)
	return nil
}

func isCommit(t proxy.Traffic) bool {
	return t.ToServer && bytes.HasSuffix(t.Data, []byte("\x03COMMIT"))
}

// freezeInTransaction holds a COMMIT back, so that the frozen node has all its locks.
func (d *drill) freezeInTransaction(ctx context.Context, s target) error {
	frozen := make(chan time.Time, 1)
	var caught atomic.Bool
	s.owner.toMySQL.SetGate(func(gated context.Context, t proxy.Traffic) bool {
		if isCommit(t) && !caught.Swap(true) {
			s.owner.Signal(syscall.SIGSTOP)
			frozen <- time.Now()
			<-gated.Done()
		}
		return true
	})
	defer s.owner.toMySQL.SetGate(nil)
	select {
	case fault := <-frozen:
		d.say("freeze %s, the owner of %s, in mid-transaction", s.owner.Name, s.city)
		d.failOver(ctx, s, fault)
		s.owner.Signal(syscall.SIGCONT)
	case <-time.After(patience):
		d.violate("%s, the owner of %s, committed nothing for %v", s.owner.Name, s.city, patience)
	case <-ctx.Done():
	}
	return nil
}

func (d *drill) cutFromEtcd(ctx context.Context, s target) error {
	d.say("cut %s, the owner of %s, off from etcd", s.owner.Name, s.city)
	for _, toMember := range s.owner.toEtcd {
		toMember.SetGate(proxy.Hold)
		defer toMember.SetGate(nil)
	}
	fault := time.Now()
	d.expect(ctx, s.owner, "/metrics", fmt.Sprintf("courierd_city_owned{city=%q} 0", s.city))
	// The node keeps its couriers, who may be all that are near. So the new owner's offer to one of them counts.
	d.holdFault(ctx, s, nil, fault)
	return nil
}

func (d *drill) cutFromMySQL(ctx context.Context, s target) error {
	d.say("cut %s, the owner of %s, off from MySQL", s.owner.Name, s.city)
	s.owner.toMySQL.SetGate(proxy.Hold)
	defer s.owner.toMySQL.SetGate(nil)
	d.holdFault(ctx, s, s.owner, time.Now())
	d.expect(ctx, s.owner, "/readyz", "the database does not answer")
	return nil
}

// holdCallsOf knows a link by its TLS handshake, which names the caller.
func holdCallsOf(caller *node) proxy.Gate {
	return func(gated context.Context, t proxy.Traffic) bool {
		if opening := t.Conn.Opening.Load(); opening != nil && bytes.Contains(*opening, []byte(caller.Name)) {
			<-gated.Done()
		}
		return true
	}
}

// cutOneLink wants the owner to see all its couriers again while the link is still broken.
func (d *drill) cutOneLink(ctx context.Context, s target) error {
	others := slices.DeleteFunc(slices.Clone(d.nodes), func(n *node) bool { return n == s.owner })
	other := others[d.random.IntN(len(others))]
	d.say("cut the link between %s, the owner of %s, and %s", s.owner.Name, s.city, other.Name)
	s.owner.fromPeers.SetGate(holdCallsOf(other))
	defer s.owner.fromPeers.SetGate(nil)
	other.fromPeers.SetGate(holdCallsOf(s.owner))
	defer other.fromPeers.SetGate(nil)
	d.expect(ctx, s.owner, "/metrics", "courierd_unlinked_nodes 1")
	healed := await(ctx, func() bool { return d.connectedIn(ctx, s.owner, s.city) >= d.Couriers/len(cities)*9/10 })
	if !healed && ctx.Err() == nil {
		d.violate("the owner of %s never saw its couriers on %s again", s.city, other.Name)
	}
	d.holdFault(ctx, s, nil, time.Now())
	return nil
}

func (d *drill) cutFromPeers(ctx context.Context, s target) error {
	d.say("cut %s, the owner of %s, off from its peers", s.owner.Name, s.city)
	for _, n := range d.nodes {
		n.fromPeers.SetGate(holdCallsOf(s.owner))
		defer n.fromPeers.SetGate(nil)
	}
	s.owner.fromPeers.SetGate(proxy.Hold)
	d.holdFault(ctx, s, s.owner, time.Now())
	d.expect(ctx, s.owner, "/readyz", "the other nodes cannot be reached")
	// It hangs up on its couriers, of whom the balancer hands a third back.
	held := s.owner.streams(ctx)
	hungUp := await(ctx, func() bool { return s.owner.streams(ctx) <= held*2/3 })
	if !hungUp && ctx.Err() == nil {
		d.violate("%s kept its couriers, though no other node could see them", s.owner.Name)
	}
	return nil
}

func (d *drill) stopEtcd(ctx context.Context, s target) error {
	d.say("stop etcd")
	d.etcd.kill()
	sleep(ctx, faultLasts)
	d.expect(ctx, s.owner, "/metrics", "courierd_etcd_up 0")
	d.timeToOffer(ctx, s.city, nil, time.Now())
	return d.etcd.start()
}

func (d *drill) emptyEtcd(ctx context.Context, s target) error {
	d.say("restart etcd, empty")
	d.etcd.kill()
	if err := errors.Join(d.etcd.erase(), d.etcd.start()); err != nil {
		return err
	}
	d.holdFault(ctx, s, nil, time.Now())
	return nil
}

func (d *drill) revokeLease(ctx context.Context, s target) error {
	d.say("revoke the lease of %s, which waits for a city", s.idle.Name)
	key := etcdPrefix + "/nodes/" + s.ids[s.idle]
	leader, err := d.etcd.leader(ctx)
	if err != nil {
		return err
	}
	var stored struct{ Kvs []struct{ Lease int64 } }
	if err := leader.control(ctx, &stored, "get", key); err != nil {
		return err
	}
	if len(stored.Kvs) != 1 {
		d.violate("%s has no key in etcd", s.idle.Name)
		return nil
	}
	lease := strconv.FormatInt(stored.Kvs[0].Lease, 16)
	if err := leader.control(ctx, &struct{}{}, "lease", "revoke", lease); err != nil {
		return err
	}
	// With one owner gone too, the city falls to the candidate.
	return d.killOwner(ctx, s)
}

func (d *drill) killMySQL(ctx context.Context, s target) error {
	d.say("kill -9 MySQL")
	held := d.allStreams(ctx)
	d.mysql.Kill()
	d.expect(ctx, s.owner, "/metrics", "courierd_database_up 0")
	sleep(ctx, faultLasts)
	_, err := s.owner.direct.Orders.CreateOrder(ctx, newOrderPlan(s.city, d.random).request)
	if client.Reason(err) != "DATABASE_UNAVAILABLE" && ctx.Err() == nil {
		d.violate("with no MySQL, an order was answered with: %v", err)
	}
	// Some may be between nodes after an earlier fault.
	if left := d.allStreams(ctx); left < held*2/3 {
		d.violate("with no MySQL, the nodes kept %d of their %d streams", left, held)
	}
	if err := d.restartMySQL(ctx); err != nil {
		return err
	}
	d.say("  MySQL is back")
	d.timeToOffer(ctx, s.city, nil, time.Now())
	return nil
}

// killBoth has MySQL come back first, so dispatch must resume with no election.
func (d *drill) killBoth(ctx context.Context, s target) error {
	d.say("kill -9 MySQL, and then etcd")
	d.mysql.Kill()
	sleep(ctx, faultLasts/2)
	d.etcd.kill()
	if err := d.restartMySQL(ctx); err != nil {
		return err
	}
	d.say("  MySQL is back")
	back := time.Now()
	for _, city := range cities {
		d.timeToOffer(ctx, city, nil, back)
	}
	d.expect(ctx, s.owner, "/metrics", "courierd_etcd_up 0")
	return d.etcd.start()
}

// cutCommits lets every other COMMIT through, and closes its connection in place of the reply.
func (d *drill) cutCommits(ctx context.Context, _ target) error {
	d.say("cut connections between COMMIT and its reply")
	var commits, cut atomic.Int64
	for _, n := range d.nodes {
		n.toMySQL.SetGate(func(_ context.Context, t proxy.Traffic) bool {
			if isCommit(t) && commits.Add(1)%2 == 0 {
				t.Conn.Marked.Store(true)
				cut.Add(1)
			}
			return t.ToServer || !t.Conn.Marked.Load()
		})
		defer n.toMySQL.SetGate(nil)
	}
	if sleep(ctx, faultLasts) && cut.Load() == 0 {
		return errors.New("no COMMIT was seen, so none could be cut")
	}
	d.say("  %d were cut", cut.Load())
	return nil
}

func (d *drill) restartInTurn(ctx context.Context, s target) error {
	d.say("restart the nodes in turn")
	for _, n := range d.nodes {
		if err := d.restart(ctx, n, s.health); err != nil {
			return err
		}
		// If it does not recover, the caller finds out too.
		s.health, _ = d.awaitHealth(ctx)
		if !sleep(ctx, calmBetween) {
			break
		}
	}
	return nil
}

// restart stops a node with SIGTERM, times the handover of its city, and starts it again.
func (d *drill) restart(ctx context.Context, n *node, before health) error {
	fault := time.Now()
	n.Signal(syscall.SIGTERM)
	if city := before.cityOf(n); city != "" {
		seconds := d.timeToOffer(ctx, city, n, fault)
		d.result.HandoverSecondsMax = max(d.result.HandoverSecondsMax, seconds)
	}
	if !await(ctx, n.Ended) {
		d.violate("%s did not stop on SIGTERM", n.Name)
		n.Kill()
	}
	return n.Start()
}
