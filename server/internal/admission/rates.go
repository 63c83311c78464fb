package admission

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/courierd/courierd/internal/refusal"
)

// A caller may spend this many seconds' calls at once, and hold as many streams open.
const burstSeconds = 5

// Rates holds each caller of one kind to a number of calls a second, and a nil Rates nobody.
type Rates struct {
	perSecond int

	mu      sync.Mutex
	callers map[string]*Allowance
	swept   time.Time
}

// NewRates returns nil for a rate of 0.
func NewRates(perSecond int) *Rates {
	if perSecond == 0 {
		return nil
	}
	return &Rates{perSecond: perSecond, callers: make(map[string]*Allowance)}
}

// Allowance returns that of a caller who has a stream open, for its messages.
func (r *Rates) Allowance(caller string) *Allowance {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.allowanceOf(caller)
}

func (r *Rates) allowanceOf(caller string) *Allowance {
	if r.callers[caller] == nil {
		r.callers[caller] = &Allowance{calls: rate.NewLimiter(rate.Limit(r.perSecond), burstSeconds*r.perSecond)}
	}
	return r.callers[caller]
}

// Take counts a call, or refuses it. After a stream, the caller must EndStream.
func (r *Rates) Take(caller string, stream bool) error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	r.sweep(now)
	a := r.allowanceOf(caller)
	switch {
	case !a.calls.AllowN(now, 1):
		return limited("this caller is over their limit of %d calls a second", r.perSecond)
	case stream && a.streams >= a.calls.Burst():
		return limited("this caller has %d streams open, which is their limit", a.streams)
	case stream:
		a.streams++
	}
	return nil
}

// EndStream counts the end of a stream that Take allowed.
func (r *Rates) EndStream(caller string) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.callers[caller].streams--
	}
}

// sweep forgets those whose allowance is as good as new.
func (r *Rates) sweep(now time.Time) {
	if now.Sub(r.swept) < 2*burstSeconds*time.Second {
		return
	}
	r.swept = now
	for caller, a := range r.callers {
		if a.isAsGoodAsNew(now) {
			delete(r.callers, caller)
		}
	}
}

func limited(format string, limit int) error {
	return &refusal.Error{Reason: refusal.RateLimited, Message: fmt.Sprintf(format, limit), RetryAfter: time.Second}
}
