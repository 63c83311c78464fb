// Package wake lets a loop sleep until it is nudged. Nudges that come while it works count as one.
package wake

import (
	"context"
	"time"
)

// Nudge never blocks. The channel needs room for one.
func Nudge(sleeper chan<- struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}

// After returns after the pause, and false if ctx ends first.
func After(ctx context.Context, pause time.Duration) bool { return OnEither(ctx, pause, nil, nil) }

// On is After, cut short by a nudge.
func On(ctx context.Context, pause time.Duration, nudge <-chan struct{}) bool {
	return OnEither(ctx, pause, nudge, nil)
}

// OnEither is After, cut short by either nudge.
func OnEither(ctx context.Context, pause time.Duration, nudge, other <-chan struct{}) bool {
	select {
	case <-time.After(pause):
	case <-nudge:
	case <-other:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
