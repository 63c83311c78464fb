// Package work holds what a courier does, whether on a stream or in single calls: report positions,
// send commands and read their work. Positions flow without the database.
package work

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/fleet"
)

// Courier is a caller who is registered.
type Courier struct {
	env        *app.Env
	live       *fleet.City
	known      fleet.Reporter
	caller     access.Principal
	cityID, id string
	suspended  bool
}

// Begin returns the caller as a courier, or refuses them.
func Begin(ctx context.Context, env *app.Env, who access.Principal) (Courier, error) {
	return unlessSuspended(begin(ctx, env, who, access.Work))
}

// BeginReporting is Begin for reporting positions, which the courier's tracker may do too.
func BeginReporting(ctx context.Context, env *app.Env, who access.Principal) (Courier, error) {
	return unlessSuspended(begin(ctx, env, who, access.ReportFixes))
}

func unlessSuspended(c Courier, err error) (Courier, error) {
	if c.suspended {
		return Courier{}, courier.ErrSuspended
	}
	return c, err
}

// BeginEvenIfSuspended is Begin for handing in work, which a courier may have done before a suspension.
func BeginEvenIfSuspended(ctx context.Context, env *app.Env, who access.Principal) (Courier, error) {
	return begin(ctx, env, who, access.Work)
}

func begin(ctx context.Context, env *app.Env, who access.Principal, action access.Action) (Courier, error) {
	own := who.Own()
	if err := access.Require(who, action, own); err != nil {
		return Courier{}, err
	}
	live, err := env.Cities.Couriers(ctx, own.City)
	if err != nil {
		return Courier{}, err
	}
	c := Courier{env: env, live: live, caller: who, cityID: own.City, id: own.CourierID}
	// Positions must flow without the database, so it is asked only to overturn a no.
	if known, found := live.Courier(own.CourierID); !found || known.Suspended {
		record, err := env.Store.Shard(own.City).Courier(ctx, own.CourierID)
		if err != nil {
			return Courier{}, err
		}
		live.Learn(record)
		if err := record.Revocations.Check(who.IssueTime); err != nil {
			return Courier{}, err
		}
		c.suspended = record.Suspended
	}
	c.known = live.Reporter(own.CourierID)
	return c, nil
}

// Suspended reports whether they were when the call began.
func (c Courier) Suspended() bool { return c.suspended }

// ID returns the courier's.
func (c Courier) ID() string { return c.id }

// CityID returns that of the city in which they work.
func (c Courier) CityID() string { return c.cityID }

// Connect opens their session, in place of any that they had. It calls end with the reason if the session must stop.
func (c Courier) Connect(tokenIssued time.Time, end context.CancelCauseFunc) (*fleet.Session, error) {
	return c.live.Connect(c.id, tokenIssued, end)
}

// CheckSame refuses new credentials that are not this courier's.
func (c Courier) CheckSame(renewed access.Principal) error {
	if renewed.Own() != (access.Resource{City: c.cityID, CourierID: c.id}) {
		return refusal.New(refusal.PermissionDenied, "the new token is not for courier %q in city %q", c.id, c.cityID)
	}
	return nil
}

// Hear notes that the courier is there, whatever they have sent.
func (c Courier) Hear() { c.known.Hear(c.env.Store.Now()) }

// Run carries out a command, or refuses it. claimed is when they say that they did it, or zero.
func (c Courier) Run(ctx context.Context, command order.Command, claimed time.Time) error {
	command.CourierID = c.id
	if command.Kind == order.Grab && !c.suspended {
		return c.live.Grab(ctx, command, claimed)
	}
	shard := c.env.Store.Shard(c.cityID)
	err := shard.RunCommand(ctx, command, claimed)
	if errors.Is(err, courier.ErrSuspended) {
		return shard.RunStepBeforeSuspension(ctx, command, claimed)
	}
	return err
}

// Reading is a fix as it arrived.
type Reading struct {
	// Fix has the device's own time, or none for now.
	Fix courier.Fix
	// Invalid is why it could not be read, or nil.
	Invalid error
}

// at dates a fix by the server's clock if the device gave no time, or one that is still to come.
func (r Reading) at(now time.Time) courier.Fix {
	fix := r.Fix
	fix.Ahead = max(0, fix.Time.Sub(now))
	if fix.Time.IsZero() || fix.Ahead > 0 {
		fix.Time = now
	}
	return fix
}

// A fix that is older than this was kept on the phone, and is not live.
const storedAfter = 5 * time.Second

// CountStored returns how many of the fixes are not live.
func (c Courier) CountStored(readings []Reading) (stored int) {
	now := c.env.Store.Now()
	for _, reading := range readings {
		if taken := reading.Fix.Time; !taken.IsZero() && now.Sub(taken) > storedAfter {
			stored++
		}
	}
	return stored
}

// Report takes in a fix, or says why it is ignored.
func (c Courier) Report(reading Reading) error {
	now := c.env.Store.Now()
	fix := reading.at(now)
	if err := c.known.Report(fix, reading.Invalid, now); err != nil {
		return err
	}
	return c.checkFresh(fix, now)
}

// ReportBatch takes in every good fix, oldest first, and returns the first refusal.
func (c Courier) ReportBatch(readings []Reading) error {
	if c.caller.Role == access.Device {
		return c.reportFromTracker(readings)
	}
	return c.reportInOrder(readings)
}

func (c Courier) reportInOrder(readings []Reading) (first error) {
	now := c.env.Store.Now()
	fixes := make([]courier.Fix, 0, len(readings))
	for _, reading := range readings {
		if reading.Invalid == nil {
			fixes = append(fixes, reading.at(now))
		} else {
			first = cmp.Or(first, c.known.Report(courier.Fix{}, reading.Invalid, now))
		}
	}
	slices.SortStableFunc(fixes, func(a, b courier.Fix) int { return a.DeviceTime().Compare(b.DeviceTime()) })
	for _, fix := range fixes {
		first = cmp.Or(first, c.known.Report(fix, nil, now))
	}
	if first == nil && len(fixes) > 0 {
		return c.checkFresh(fixes[len(fixes)-1], now)
	}
	return first
}

// checkFresh tells an app whose clock is slow why it gets no work.
func (c Courier) checkFresh(newest courier.Fix, now time.Time) error {
	limit := c.live.FixFreshFor()
	if newest.Fresh(now, limit) {
		return nil
	}
	const stale = "the fix is kept, but is %v old by the server's clock, and work needs one from the last %v; " +
		"leave the time out of a live fix"
	return refusal.New(refusal.FixStale, stale, now.Sub(newest.Time).Round(time.Second), limit)
}
