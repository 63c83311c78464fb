package api

import (
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestAPanicOnASpareStackIsAnError(t *testing.T) {
	if err := onSpareStack(func() error { panic("a bug") }); err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v", err)
	}
}

// deep calls a function under so many frames, of about 300 bytes each.
//
//go:noinline
func deep(frames int, bottom func()) {
	var room [256]byte
	if frames == 0 {
		bottom()
	} else {
		deep(frames-1, bottom)
	}
	keep(&room)
}

// BenchmarkGrowStack reports the time of a call that needs 12 KiB, as a share of that with no growStack.
func BenchmarkGrowStack(b *testing.B) {
	call := func(first func()) func() {
		return func() {
			var running sync.WaitGroup
			running.Go(func() {
				first()
				deep(40, func() {})
			})
			running.Wait()
		}
	}
	b.ReportMetric(timeRatio(b, call(growStack), call(func() {})), "early/late")
}

// BenchmarkSpareStack reports the stack of a stream that once did deep work, as a share of that with no spare one.
func BenchmarkSpareStack(b *testing.B) {
	deepWork := func() error { deep(25, func() {}); return b.Context().Err() }
	stacks := func() float64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.StackInuse)
	}
	held := func(open func(func() error) error) float64 {
		var running sync.WaitGroup
		defer running.Wait()
		before, opened, end := stacks(), make(chan error), make(chan struct{})
		defer close(end)
		for range 1000 {
			running.Go(func() { deep(14, func() { opened <- open(deepWork); <-end }) })
			<-opened
		}
		return stacks() - before
	}
	var share float64
	for b.Loop() {
		share = held(onSpareStack) / held(func(work func() error) error { return work() })
	}
	b.ReportMetric(share, "spare/own")
}
