package api

import (
	"context"
	"net"

	"golang.org/x/time/rate"
	grpcpeer "google.golang.org/grpc/peer"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/server/internal/admission"
)

// Health checks, reflection and other nodes have no token, so they are limited by their address.
const openCallsPerSecond = 1000

// workload is a kind of call. Each has room of its own, so that none can crowd out another.
type workload int

const (
	ordinary workload = iota
	// unqueued calls have no need of the database, or hold a stream open.
	unqueued
	// underWay calls move orders that have been placed. New orders give way to them.
	underWay
	newOrder
	// reporting gives way to both.
	reporting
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
		l.gates[ordinary] = admission.NewGate(2 * newOrders)
		l.gates[underWay] = admission.NewGate(8 * newOrders)
		l.gates[newOrder] = admission.NewGate(newOrders)
		l.gates[reporting] = admission.NewGate(max(1, newOrders/4))
	}
	return l
}

// Pressed reports whether new orders, or the work on those under way, are queueing.
func (l *Limits) Pressed() bool { return l.isQueueing(newOrder) || l.isQueueing(underWay) }

func (l *Limits) isQueueing(load workload) bool {
	return l.gates[load] != nil && l.gates[load].Standing()
}

// admitted is a call that has been let in.
type admitted struct {
	caller string
	// streamRates and gate are nil unless the call holds a place in them.
	streamRates *admission.Rates
	gate        *admission.Gate
}

// enter lets a call in if its caller's rate and the node's load allow. It must then leave.
func (l *Limits) enter(ctx context.Context, c call, who access.Principal) (admitted, error) {
	caller, rates, load := who.Name(), l.rates[who.Role.Traffic()], methods[c.method].load
	if c.isOpen {
		caller, rates, load = hostOf(ctx), l.openRates, unqueued
	}
	if err := rates.Take(caller, c.isStream); err != nil {
		return admitted{}, err
	}
	in := admitted{caller: caller}
	if c.isStream {
		in.streamRates = rates
	}
	if err := l.queue(ctx, load, caller); err != nil {
		in.leave()
		return admitted{}, err
	}
	in.gate = l.gates[load]
	return in, nil
}

func (l *Limits) queue(ctx context.Context, load workload, caller string) error {
	switch {
	case l.gates[load] == nil:
		return nil
	case load == reporting && l.Pressed(), load == newOrder && l.isQueueing(underWay):
		return admission.Overloaded()
	}
	return l.gates[load].Enter(ctx, caller)
}

func (in admitted) leave() {
	if in.gate != nil {
		in.gate.Leave()
	}
	if in.streamRates != nil {
		in.streamRates.EndStream(in.caller)
	}
}

// messagePace returns the allowance that the messages of a caller's stream share with their calls.
func (l *Limits) messagePace(who access.Principal) *rate.Limiter {
	return l.rates[who.Role.Traffic()].Limiter(who.Name())
}

func hostOf(ctx context.Context) string {
	from, known := grpcpeer.FromContext(ctx)
	if !known {
		return ""
	}
	host, _, _ := net.SplitHostPort(from.Addr.String()) // An address with no port counts as "".
	return host
}
