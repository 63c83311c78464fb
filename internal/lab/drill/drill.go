//go:build unix

// Package drill runs three nodes, MySQL and etcd as real processes on loopback, and
// injects faults while couriers and merchants work. They note every acknowledgement,
// and at the end the notes are held against the database.
// It signals only processes that it started.
package drill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"time"
)

// How long the cluster has to recover, or orders to finish, before that counts as never.
const patience = 90 * time.Second

// Config says what drill to run.
type Config struct {
	For      time.Duration
	Seed     uint64
	Couriers int
	// Courierd is the binary, or "" to build one.
	Courierd string
	// UpgradeFrom, if set, is an older binary. The nodes start on it, and their upgrade is the first fault.
	UpgradeFrom string
	// Shards, if set, puts Vitess with so many shards between the nodes and MySQL.
	Shards   int
	Keep     bool
	Timeline io.Writer
}

// Result is what a drill found.
type Result struct {
	Seed   uint64 `json:"seed"`
	Faults int    `json:"faults"`
	Orders int    `json:"orders"`
	// Acknowledged counts the orders, payments, cancels and commands that were answered with success.
	Acknowledged int `json:"acknowledged"`
	// Events counts those that the webhook received.
	Events         int `json:"events"`
	Lost           int `json:"lost"`
	DoubleAssigned int `json:"double_assigned"`
	// JobsReturned counts those that went back to a courier who had had no signal. Claims counts
	// the pickups of lost jobs that went to a dispatcher.
	JobsReturned int `json:"jobs_returned"`
	Claims       int `json:"claims"`
	// These count the orders for which cash was collected, and what the office was told that it had recorded.
	CashOrders int `json:"cash_orders"`
	HandIns    int `json:"hand_ins"`
	Invoices   int `json:"invoices"`
	// Violations counts all of Details, with the lost and the double assigned.
	Violations int `json:"violations"`
	// From an owner's death or freeze, and from its SIGTERM, to a new offer on another node.
	FailoverSecondsMax float64  `json:"failover_seconds_max"`
	HandoverSecondsMax float64  `json:"handover_seconds_max"`
	Details            []string `json:"details"`
	// UpgradedNodes counts those that were replaced, and then served beside the others.
	UpgradedNodes int `json:"upgraded_nodes,omitzero"`
	// OrdersByShard counts the stored orders on each of Vitess's shards, in the order of their key ranges.
	OrdersByShard []int `json:"orders_by_shard,omitzero"`
}

func (r Result) String() string {
	summary := fmt.Sprintf("%d faults, %d orders, %d acknowledgements, %d events: ",
		r.Faults, r.Orders, r.Acknowledged, r.Events)
	summary += fmt.Sprintf("%d lost, %d double assigned, %d violations. ", r.Lost, r.DoubleAssigned, r.Violations)
	summary += fmt.Sprintf("Slowest failover %.2f s, handover %.2f s.", r.FailoverSecondsMax, r.HandoverSecondsMax)
	if r.JobsReturned+r.Claims > 0 {
		summary += fmt.Sprintf(" %d jobs returned, %d claims.", r.JobsReturned, r.Claims)
	}
	if r.CashOrders > 0 {
		summary += fmt.Sprintf(" %d orders in cash, %d hand-ins, %d invoices.", r.CashOrders, r.HandIns, r.Invoices)
	}
	if r.UpgradedNodes > 0 {
		summary += fmt.Sprintf(" %d nodes upgraded.", r.UpgradedNodes)
	}
	if len(r.OrdersByShard) > 0 {
		summary += fmt.Sprintf(" Orders by shard: %v.", r.OrdersByShard)
	}
	return strings.Join(append(r.Details, summary), "\n")
}

type drill struct {
	Config
	*rig
	// random belongs to the goroutine that injects faults.
	random   *rand.Rand
	started  time.Time
	notes    notes
	probe    probe
	receiver receiver
	deadZone deadZone
	till     till
	// calls are those of merchants, under way.
	calls sync.WaitGroup

	mu     sync.Mutex
	result Result
}

// Run returns an error only if the drill itself could not be run.
func Run(ctx context.Context, config Config) (_ Result, err error) {
	dir, err := os.MkdirTemp("", "courierd-drill-")
	if err != nil {
		return Result{}, err
	}
	d := &drill{
		Config:  config,
		rig:     &rig{dir: dir, binary: config.Courierd, upgradeFrom: config.UpgradeFrom, shards: config.Shards},
		random:  rand.New(rand.NewPCG(config.Seed, 0)),
		started: time.Now(),
		result:  Result{Seed: config.Seed, Details: []string{}},
	}
	defer func() {
		d.close()
		if d.Keep || ctx.Err() == nil && (err != nil && len(d.processes) > 0 || d.result.Violations > 0) {
			d.say("the logs and the database are in %s", dir)
		} else {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	d.say("starting MySQL, etcd and three nodes")
	if err := d.start(ctx); err != nil {
		return Result{}, err
	}
	if err := d.exercise(ctx); err != nil {
		return Result{}, err
	}
	d.say("comparing %d acknowledgements with the database", d.notes.acknowledged())
	err = d.verify(ctx)
	return d.result, err
}

func (d *drill) exercise(ctx context.Context) error {
	var couriers, placing sync.WaitGroup
	defer d.calls.Wait()
	defer placing.Wait()
	defer couriers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := d.makeCities(ctx); err != nil {
		return err
	}
	if err := d.startReceiver(ctx); err != nil {
		return err
	}
	if err := d.startCouriers(ctx, &couriers); err != nil {
		return err
	}
	ordering, stopOrdering := context.WithCancel(ctx)
	defer stopOrdering()
	placing.Go(func() { d.placeSteadily(ctx, ordering.Done()) })
	if d.carriesCash() {
		placing.Go(func() { d.keepTheTill(ctx, ordering.Done()) })
	}
	d.say("%d couriers are online in %s", d.Couriers, strings.Join(cities, " and "))

	if err := d.injectFaults(ctx); err != nil {
		return err
	}
	stopOrdering()
	d.say("waiting for the last orders")
	finished := await(ctx, func() bool { return d.notes.pending.Load() == 0 && d.allFinished(ctx) })
	if !finished && d.notes.pending.Load() > 0 {
		d.violate("%d calls were never answered", d.notes.pending.Load())
	}
	// If some never arrive, the comparison names them.
	await(ctx, func() bool { return d.allSent(ctx) })
	return ctx.Err()
}

func (d *drill) say(format string, args ...any) {
	_, _ = fmt.Fprintf(d.Timeline, "%6.1fs  %s\n", time.Since(d.started).Seconds(), fmt.Sprintf(format, args...))
}

func (d *drill) violate(format string, args ...any) {
	const detailsKept = 100
	d.mu.Lock()
	defer d.mu.Unlock()
	d.result.Violations++
	if len(d.result.Details) < detailsKept {
		d.result.Details = append(d.result.Details, fmt.Sprintf(format, args...))
	}
}

// await polls until a condition holds. It reports false if patience or ctx ends first.
func await(ctx context.Context, holds func() bool) bool {
	for giveUp := time.Now().Add(patience); !holds(); {
		if time.Now().After(giveUp) || !sleep(ctx, 100*time.Millisecond) {
			return false
		}
	}
	return true
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
