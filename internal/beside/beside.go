// Package beside lets pure code use several cores. Every goroutine has ended when a call returns.
package beside

import "sync"

// Each calls do for every number below count, all at once, and waits for them. It hands a panic to its
// caller, who can recover. In its own goroutine it would end a server.
func Each(count int, do func(i int)) {
	panics := make([]any, count)
	call := func(i int) {
		defer func() { panics[i] = recover() }()
		do(i)
	}
	var others sync.WaitGroup
	for i := range count {
		if i < count-1 {
			others.Go(func() { call(i) })
		} else {
			call(i)
		}
	}
	others.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
}
