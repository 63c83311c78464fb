package admission

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A phone may send over a day's stored fixes at once, and earns the room back faster than it can store more.
const (
	storedAtOnce    = 100_000
	storedPerSecond = 20
)

// Allowance is what one caller may still send. A nil one has no limit.
type Allowance struct {
	calls *rate.Limiter
	// stored is nil until they send a stored fix.
	stored atomic.Pointer[rate.Limiter]
	// streams is guarded by the lock of their Rates.
	streams int
}

// Wait returns once a message that costs so many calls may be taken in.
func (a *Allowance) Wait(ctx context.Context, cost int) error {
	if a == nil || a.calls.AllowN(time.Now(), cost) {
		return nil
	}
	return a.calls.WaitN(ctx, min(cost, a.calls.Burst()))
}

// TakeStored reports whether so many fixes, which a phone kept while it had no signal, may be taken in at no cost.
func (a *Allowance) TakeStored(fixes int) bool {
	if a == nil {
		return true
	}
	if a.stored.Load() == nil {
		a.stored.CompareAndSwap(nil, rate.NewLimiter(storedPerSecond, storedAtOnce))
	}
	return a.stored.Load().AllowN(time.Now(), fixes)
}

func (a *Allowance) isAsGoodAsNew(now time.Time) bool {
	isFull := func(l *rate.Limiter) bool { return l == nil || l.TokensAt(now) >= float64(l.Burst()) }
	return a.streams == 0 && isFull(a.calls) && isFull(a.stored.Load())
}
