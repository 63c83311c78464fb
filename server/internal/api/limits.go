package api

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	grpcpeer "google.golang.org/grpc/peer"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/admission"
)

// Health checks, reflection and other nodes have no token, so they are limited by their address.
const openCallsPerSecond = 1000

// One caller may have this many reports open, and as many uploads and downloads. Each holds its bytes in memory.
const transfersEach = 32

// workload is a kind of call. Each has room of its own, so that none can crowd out another.
type workload int

const (
	ordinary workload = iota
	// unqueued calls have no need of the database, or hold a stream open.
	unqueued
	// underWay calls move orders that have been placed. New orders give way to them.
	underWay
	newOrder
	// Reports and trials give way to both.
	reporting
	trying
	uploading
	downloading
	workloadCount
)

// Rates are the calls a second that one caller of each kind may make. 0 is no limit.
type Rates struct{ Staff, Merchant, Phone int }

// Limits decides which calls run.
type Limits struct {
	rates     map[access.Traffic]*admission.Rates
	openRates *admission.Rates
	// gates are nil for calls that never queue, and all of them if nothing is shed.
	gates [workloadCount]*admission.Gate
	// shares are nil for calls of which a caller may have any number open.
	shares [workloadCount]*admission.Shares
}

// NewLimits returns limits that let so many new orders be worked on at once. With 0, nothing is shed.
func NewLimits(rates Rates, newOrders int) *Limits {
	l := &Limits{
		rates: map[access.Traffic]*admission.Rates{
			access.StaffTraffic:    admission.NewRates(rates.Staff),
			access.MerchantTraffic: admission.NewRates(rates.Merchant),
			access.PhoneTraffic:    admission.NewRates(rates.Phone),
		},
		openRates: admission.NewRates(openCallsPerSecond),
	}
	if newOrders > 0 {
		l.gates[ordinary] = newGate(2 * newOrders)
		l.gates[underWay] = newGate(8 * newOrders)
		l.gates[newOrder] = newGate(newOrders).SheddingEarly()
		l.gates[reporting] = newGate(max(1, newOrders/4))
		for _, load := range []workload{reporting, uploading, downloading} {
			l.shares[load] = admission.NewShares(transfersEach)
		}
	}
	l.shares[trying] = admission.NewShares(1)
	return l
}

func newGate(places int) *admission.Gate { return admission.NewGate(places, max(1, places/4)) }

// Pressed reports whether new orders, or the work on those under way, are queueing.
func (l *Limits) Pressed() bool {
	return l.gates[newOrder] != nil && (l.gates[newOrder].Standing() || l.gates[underWay].Standing())
}

// mustGiveWay reports whether several callers are queueing for more urgent work.
func (l *Limits) mustGiveWay(load workload) bool {
	switch {
	case l.gates[newOrder] == nil:
		return false
	case load == reporting || load == trying:
		return l.gates[newOrder].Crowded() || l.gates[underWay].Crowded()
	}
	return load == newOrder && l.gates[underWay].Crowded()
}

// admitted is a call that has been let in.
type admitted struct {
	caller string
	// streamRates, shares and gate are nil unless the call has a place in them.
	streamRates *admission.Rates
	shares      *admission.Shares
	gate        *admission.Gate
	// steppedOut is true while it has lent its place in the gate.
	steppedOut bool
}

// enter lets a call in if its caller's rate and the node's load allow. It must then leave.
func (l *Limits) enter(ctx context.Context, c call, who access.Principal) (*admitted, error) {
	caller, rates, load := who.Name(), l.rates[who.Role.Traffic()], methods[c.method].load
	if c.isOpen {
		caller, rates, load = hostOf(ctx), l.openRates, unqueued
	}
	if methods[c.method].forAnybody {
		caller, rates = browserOf(ctx), l.rates[access.PhoneTraffic]
	}
	// Only the holder knows whether a courier's token is revoked, and a lost phone must not spend their rate.
	if c.home != nil && who.Own().CourierID != "" {
		caller = fmt.Sprint(caller, "@", who.IssueTime.UnixMicro())
	}
	if c.isRelayed {
		rates = nil // The first node has counted it.
	}
	if err := rates.Take(caller, c.isStream); err != nil {
		return nil, err
	}
	in := &admitted{caller: caller}
	if c.isStream {
		in.streamRates = rates
	}
	if err := l.queue(ctx, load, in); err != nil {
		in.leave()
		return nil, err
	}
	return in, nil
}

// queue waits for the caller's own share, and then for the room that all callers share.
func (l *Limits) queue(ctx context.Context, load workload, in *admitted) error {
	if l.mustGiveWay(load) {
		return admission.Overloaded()
	}
	if shares := l.shares[load]; shares != nil {
		if !shares.Enter(ctx, in.caller) {
			return overShare(load)
		}
		in.shares = shares
	}
	if gate := l.gates[load]; gate != nil {
		if err := gate.Enter(ctx, in.caller); err != nil {
			return err
		}
		in.gate = gate
	}
	return nil
}

func overShare(load workload) error {
	if load == trying {
		return refusal.New(refusal.TrialRunning, "this caller has another trial running; wait for it to end")
	}
	return &refusal.Error{
		Reason:     refusal.RateLimited,
		Message:    fmt.Sprintf("this caller has %d calls of this kind open, which is their limit", transfersEach),
		RetryAfter: time.Second,
	}
}

// stepOut lends the call's place in the gate to others, while it waits for its caller.
func (in *admitted) stepOut() {
	if in.gate != nil && !in.steppedOut {
		in.steppedOut = true
		in.gate.Leave(in.caller)
	}
}

// stepIn waits for a place again. A call that has begun to answer is never shed.
func (in *admitted) stepIn(ctx context.Context) error {
	for in.steppedOut && ctx.Err() == nil {
		in.steppedOut = in.gate.Enter(ctx, in.caller) != nil
	}
	return context.Cause(ctx)
}

// giveUpPlace is for a call that is relayed. Two nodes that each kept a place while waiting for one
// on the other would hold each other up.
func (in *admitted) giveUpPlace() {
	in.stepOut()
	in.gate, in.steppedOut = nil, false
}

func (in *admitted) leave() {
	in.stepOut()
	if in.shares != nil {
		in.shares.Leave(in.caller)
	}
	if in.streamRates != nil {
		in.streamRates.EndStream(in.caller)
	}
}

// allowanceOf returns what the messages of a caller's stream share with their calls.
func (l *Limits) allowanceOf(who access.Principal) *admission.Allowance {
	return l.rates[who.Role.Traffic()].Allowance(who.Name())
}

// browserOf is hostOf, but sees through the gateway, which has no address and adds its caller's to the header.
func browserOf(ctx context.Context) string {
	forwarded := firstHeader(ctx, "x-forwarded-for")
	return cmp.Or(hostOf(ctx), forwarded[strings.LastIndex(forwarded, " ")+1:])
}

func hostOf(ctx context.Context) string {
	from, known := grpcpeer.FromContext(ctx)
	if !known {
		return ""
	}
	host, _, _ := net.SplitHostPort(from.Addr.String()) // An address with no port counts as "".
	return host
}
