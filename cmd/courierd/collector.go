package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// Go starts a collection by itself only in a rush, when the heap has grown this much.
	rushGCPercent = 300
	// Otherwise one is started after this long, if the garbage is at least this share of what is held.
	collectEvery = 40 * time.Second
	leastGarbage = 0.05
	// While a fleet connects, one is started each time that the stacks grow by this share, and by this many bytes.
	stackGrowth      = 0.25
	leastStackGrowth = 8 << 20
)

// paceCollector starts garbage collections until ctx ends, unless the operator has set GOGC. Go's one figure
// suits neither load: idle streams hold much and allocate little, so that doubling the heap wastes a third of
// the node's memory, and a rush of orders is the reverse, and would spend a fifth of its CPU. Nor will a low
// GOGC do for the first: near its goal, Go stops every call that allocates until the collection ends.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(rushGCPercent)
	afterLast, lastTime := readMemory(), time.Now()
	tick := time.Tick(time.Second / 4)
	for {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		now := readMemory()
		if now.collections != afterLast.collections {
			afterLast, lastTime = now, time.Now()
		}
		switch {
		case now.stacks-afterLast.stacks > max(stackGrowth*afterLast.stacks, leastStackGrowth):
			// Streams that are made among garbage would pin its pages for the whole shift.
			runtime.GC()
		case time.Since(lastTime) > collectEvery && now.objects-now.live > leastGarbage*(now.live+now.stacks):
			debug.FreeOSMemory()
		}
	}
}

// memoryUse is in bytes. live is what the last collection found, and objects includes the garbage since.
type memoryUse struct {
	collections           uint64
	objects, live, stacks float64
}

func readMemory() memoryUse {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	metrics.Read(samples)
	return memoryUse{
		collections: samples[0].Value.Uint64(),
		objects:     float64(samples[1].Value.Uint64()),
		live:        float64(samples[2].Value.Uint64()),
		stacks:      float64(samples[3].Value.Uint64()),
	}
}
