//go:build unix

package drill

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// After each node's upgrade, the cluster serves for at least this long before the next.
const serveBetweenUpgrades = 10 * time.Second

// checkBinariesDiffer refuses an upgrade that would test nothing.
func checkBinariesDiffer(from, to string) error {
	older, fromErr := os.ReadFile(from)
	newer, toErr := os.ReadFile(to)
	if err := errors.Join(fromErr, toErr); err != nil {
		return err
	}
	if bytes.Equal(older, newer) {
		return errors.New("--upgrade-from is the binary to upgrade to; give it an older one")
	}
	return nil
}

// upgradeInTurn replaces the nodes one at a time. As an operator would, it stops at the first that goes wrong.
func (d *drill) upgradeInTurn(ctx context.Context) error {
	d.result.Faults++
	for _, n := range d.nodes {
		before, healthy := d.awaitRecovery(ctx)
		if !healthy {
			break
		}
		d.say("upgrade %s", n.Name)
		n.Command[0] = d.binary
		if err := d.restart(ctx, n, before); err != nil {
			return err
		}
		if _, healthy := d.awaitRecovery(ctx); !healthy || !d.serveTogether(ctx) {
			break
		}
		d.result.UpgradedNodes++
	}
	if d.result.UpgradedNodes < len(d.nodes) && ctx.Err() == nil {
		d.violate("only %d of the %d nodes were upgraded", d.result.UpgradedNodes, len(d.nodes))
	}
	return ctx.Err()
}

// serveTogether reports whether every node does its share of the work, and hears of the others'.
func (d *drill) serveTogether(ctx context.Context) bool {
	// The node that has just restarted has no couriers, until they all connect again.
	d.balancer.CutAll()
	since := time.Now()
	for _, n := range d.nodes {
		if !await(ctx, func() bool { return d.probe.offeredOn(n.grpcAddr, since) }) {
			d.violate("no courier on %s got an offer", n.Name)
			return false
		}
	}
	sleep(ctx, time.Until(since.Add(serveBetweenUpgrades)))

	since = time.Now()
	for _, n := range d.nodes {
		if !await(ctx, func() bool { return n.seesEveryCourier(ctx, since) }) {
			d.violate("%s does not see the couriers of the other nodes move", n.Name)
			return false
		}
	}
	d.say("  all nodes serve, and see each other's couriers")
	return true
}

// seesEveryCourier reports whether, as far as the node knows, each is connected and has sent a fix since a time.
func (n *node) seesEveryCourier(ctx context.Context, since time.Time) bool {
	ctx, stop := context.WithTimeout(ctx, callTimeout)
	defer stop()
	unseen := func(c *pb.Courier) bool {
		return !c.GetConnected() || c.GetPosition().GetTime().AsTime().Before(since)
	}
	for _, city := range cities {
		listed, err := n.direct.Couriers.ListCouriers(ctx, &pb.ListCouriersRequest{City: city, PageSize: 1000})
		if err != nil || slices.ContainsFunc(listed.GetCouriers(), unseen) {
			return false
		}
	}
	return true
}
