//go:build unix

package drill

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/lab/vtcombo"
)

const (
	cutOverLasts = 1500 * time.Millisecond
	// A cut-over that a busy machine has stretched beyond this need not be ridden out.
	longestCutOver = 3 * time.Second
)

// shardFaults are injected beside the others when the drill runs on Vitess.
var shardFaults = []fault{(*drill).stopShard, (*drill).cutOver, (*drill).killVitess}

// startVitess puts it between the nodes and MySQL.
func (r *rig) startVitess(ctx context.Context) (err error) {
	// vtcombo may run as another user, who must get through to its own folder.
	if err := errors.Join(os.Chmod(r.dir, 0o711), os.Mkdir(r.path("vitess"), 0o700)); err != nil {
		return err
	}
	if r.vitess, err = vtcombo.New(ctx, r.path("vitess"), r.mysql.addr, r.shards); err != nil {
		return err
	}
	r.processes = append(r.processes, r.vitess.Process)
	if err := r.vitess.Run(ctx); err != nil {
		return err
	}
	r.databaseAddr = r.vitess.Addr
	_, err = process.Run(ctx, r.binary, "migrate", "--mysql", dsn(r.databaseAddr))
	return err
}

func (d *drill) stopShard(ctx context.Context, s target) error {
	shard, err := d.vitess.ShardOf(ctx, s.city)
	if err != nil {
		return err
	}
	d.say("stop shard %s, which holds %s", shard, s.city)
	if err := d.vitess.StopServing(ctx, shard); err != nil {
		return err
	}
	d.expect(ctx, s.owner, "/metrics", fmt.Sprintf("courierd_shard_up{shard=%q} 0", shard))
	_, err = s.owner.direct.Orders.CreateOrder(ctx, newOrderPlan(s.city, d.random).request)
	if client.Reason(err) != "DATABASE_UNAVAILABLE" && ctx.Err() == nil {
		d.violate("with its shard down, an order was answered with: %v", err)
	}
	for _, city := range cities {
		if city != s.city {
			d.timeToOffer(ctx, city, nil, time.Now())
		}
	}
	for _, n := range d.nodes {
		d.expect(ctx, n, "/metrics", "courierd_ready 1")
		d.expect(ctx, n, "/metrics", "courierd_database_up 1")
	}
	if err := d.vitess.Serve(ctx, shard); err != nil {
		return err
	}
	d.say("  the shard is back")
	d.timeToOffer(ctx, s.city, nil, time.Now())
	return nil
}

// cutOver has a shard refuse the city's changes in mid-transaction, and places an order with no second try.
func (d *drill) cutOver(ctx context.Context, s target) error {
	const table = "order_events"
	shard, err := d.vitess.ShardOf(ctx, s.city)
	if err != nil {
		return err
	}
	// The node must have seen the end of any earlier outage, or it would take this for more of it.
	d.expect(ctx, s.owner, "/metrics", fmt.Sprintf("courierd_shard_up{shard=%q} 1", shard))
	sleep(ctx, faultLasts)
	d.say("refuse the writes of %s for a moment, as a cut-over does", s.city)
	began := time.Now()
	if err := d.vitess.DenyTable(ctx, shard, table); err != nil {
		return err
	}
	plan, answered := newOrderPlan(s.city, d.random), make(chan error, 1)
	go func() {
		_, err := s.owner.direct.Orders.CreateOrder(ctx, plan.request)
		answered <- err
	}()
	sleep(ctx, cutOverLasts)
	if err := d.vitess.AllowTable(ctx, shard, table); err != nil {
		return err
	}
	wasBrief := time.Since(began) < longestCutOver
	if err := <-answered; err != nil && wasBrief && ctx.Err() == nil {
		d.violate("an order did not ride out a cut-over: %v", err)
	}
	// This repeat notes the order, and sees it to its end.
	d.send(ctx, d.merchants, plan)
	d.timeToOffer(ctx, s.city, nil, time.Now())
	return nil
}

func (d *drill) killVitess(ctx context.Context, s target) error {
	d.say("kill -9 vtgate and every tablet")
	d.vitess.Kill()
	d.expect(ctx, s.owner, "/metrics", "courierd_database_up 0")
	if err := d.vitess.Run(ctx); err != nil {
		return err
	}
	d.say("  Vitess is back")
	d.timeToOffer(ctx, s.city, nil, time.Now())
	return nil
}

// countOrdersByShard asks MySQL itself, and wants every order on the one shard of its city.
func (d *drill) countOrdersByShard(ctx context.Context) error {
	total := 0
	for _, shard := range d.vitess.Shards {
		db, err := d.vitess.Beneath(vtcombo.Database(shard))
		if err != nil {
			return err
		}
		var orders, citiesHeld int
		err = db.QueryRowContext(ctx, "SELECT COUNT(*), COUNT(DISTINCT city) FROM orders").Scan(&orders, &citiesHeld)
		if err := errors.Join(err, db.Close()); err != nil {
			return err
		}
		if citiesHeld > 1 {
			d.violate("shard %s holds the orders of both cities", shard)
		}
		d.result.OrdersByShard = append(d.result.OrdersByShard, orders)
		total += orders
	}
	if total != d.result.Orders {
		d.violate("the shards hold %d orders, and %d were acknowledged", total, d.result.Orders)
	}
	return nil
}
