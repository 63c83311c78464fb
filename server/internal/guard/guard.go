// Package guard keeps a panic in one city's goroutine from ending the node. The context says
// who hears of the panic, so the work itself need not know which city it belongs to.
package guard

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
)

type handlerKey struct{}

// With returns a context under which a panic goes to onPanic, with its stack. onPanic should
// end the context, so that the goroutines which are left do not wait for the one that is gone.
func With(ctx context.Context, onPanic func(error)) context.Context {
	return context.WithValue(ctx, handlerKey{}, onPanic)
}

// Recover must be deferred directly. Under a context that is not from With, the panic goes on.
func Recover(ctx context.Context) {
	cause := recover()
	if cause == nil {
		return
	}
	onPanic, guarded := ctx.Value(handlerKey{}).(func(error))
	if !guarded {
		panic(cause)
	}
	onPanic(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}

// Group is a sync.WaitGroup whose goroutines Recover. Do not defer Wait:
// a panic in the caller would then wait for goroutines that nobody has told to stop.
type Group struct{ running sync.WaitGroup }

// Go runs work in a goroutine.
func (g *Group) Go(ctx context.Context, work func()) {
	g.running.Go(func() {
		defer Recover(ctx)
		work()
	})
}

// Wait returns once all the work has.
func (g *Group) Wait() { g.running.Wait() }
