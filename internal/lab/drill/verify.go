//go:build unix

package drill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store"
)

func (d *drill) verify(ctx context.Context) (err error) {
	db, err := store.Open(ctx, store.Config{MySQL: dsn(d.databaseAddr), ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	byOrder := make(map[string][]note)
	for _, n := range d.notes.all {
		byOrder[n.orderID] = append(byOrder[n.orderID], n)
	}
	d.result.Orders, d.result.Acknowledged = len(byOrder), d.notes.acknowledged()
	doubled := make(map[string]bool)
	for id, history := range byOrder {
		stored, err := d.checkOrder(ctx, db, history)
		if err != nil {
			return err
		}
		d.checkReceipts(stored)
		d.checkClaims(stored, history)
		d.checkCash(stored, history)
		// The notes do not show the server assigning an order or taking it back. The audit judges those.
		if slices.ContainsFunc(stored.Events, isServersMove) {
			continue
		}
		notWon := func(n note) bool { return n.action != take || n.refused != "" }
		if winners := slices.DeleteFunc(slices.Clone(history), notWon); len(winners) > 1 {
			doubled["order "+id] = true
			d.violate("order %s: both %s and %s were told that it is theirs",
				id, winners[0].courierID, winners[1].courierID)
		} else if !linearizable(history) {
			d.violate("order %s: no single server could have given its accepts and cancels their answers", id)
		}
	}
	if err := d.checkTill(ctx, db); err != nil {
		return err
	}
	if err := d.checkAudit(ctx, doubled); err != nil {
		return err
	}
	d.result.DoubleAssigned = len(doubled)
	if d.vitess != nil {
		if err := d.countOrdersByShard(ctx); err != nil {
			return err
		}
	}
	return d.checkLogs()
}

func isServersMove(e order.Event) bool {
	return e.Way == order.ByAssignment || e.FreesJob() && e.Actor == order.System
}

func (d *drill) checkOrder(ctx context.Context, db *store.Store, history []note) (store.History, error) {
	id := history[0].orderID
	stored, err := db.Shard(history[0].city).History(ctx, id)
	switch {
	case refusal.ReasonOf(err) == refusal.NotFound:
		stored.Draft = &order.Draft{}
	case err != nil:
		return stored, err
	case !stored.Draft.State.Final():
		d.violate("order %s is stuck: %s, on rung %d", id, stored.Draft.State, stored.Draft.Rung)
	}
	for _, n := range history {
		if n.refused == "" && !shows(stored, n) {
			d.result.Lost++
			d.violate("order %s: a %s was acknowledged, and is not stored", id, n.action)
		}
	}
	return stored, nil
}

func shows(stored store.History, n note) bool {
	switch o := stored.Draft; n.action {
	case place:
		return o.Request.Key == n.id
	case pay:
		return slices.ContainsFunc(o.Bill.Payments, func(p order.Payment) bool { return p.EventID == n.id })
	case cancel:
		return o.State == order.Cancelled
	case deliver:
		return o.State == order.Delivered && o.CourierID == n.courierID
	}
	return slices.ContainsFunc(stored.Events, func(e order.Event) bool {
		return e.CommandID == n.id && e.Actor.ID == n.courierID
	})
}

func (d *drill) checkAudit(ctx context.Context, doubled map[string]bool) error {
	out, err := process.Run(ctx, d.binary, "audit", "--mysql", dsn(d.databaseAddr), "--json")
	var report struct {
		Orders  int
		Details []audit.Violation
	}
	if unreadable := json.Unmarshal(out, &report); unreadable != nil {
		return fmt.Errorf("running the audit: %w", errors.Join(err, unreadable))
	}
	for _, v := range report.Details {
		d.violate("%s: %s, %s", v.Subject, v.Kind, v.Detail)
		if v.Kind == audit.TwoCouriers {
			doubled[v.Subject] = true
		}
	}
	if report.Orders > d.result.Orders {
		d.violate("%d orders are stored, and only %d were acknowledged", report.Orders, d.result.Orders)
	}
	return nil
}

// No fault excuses these. The last is a unique key stopping what the version check should have.
var faultyLogLine = regexp.MustCompile(
	`(?m)^.*(msg="a request failed"|panic:|fatal error:|DATA RACE|Duplicate entry).*$`)

func (d *drill) checkLogs() error {
	for _, n := range d.nodes {
		log, err := os.ReadFile(n.Log)
		if err != nil {
			return err
		}
		for _, line := range faultyLogLine.FindAll(log, -1) {
			d.violate("%s logged: %s", n.Name, line)
		}
	}
	return nil
}
