package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// The heap may grow by this many seconds of allocation before it is collected.
	secondsBetweenCollections = 20
	leastGCPercent            = 30
	mostGCPercent             = 300
)

// paceCollector sets GOGC, unless the operator has, until ctx ends. Go's one figure suits neither
// load: idle streams hold much and allocate little, so that doubling the heap wastes a third of
// the node's memory, and a rush of orders is the reverse, and would spend a fifth of its CPU.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/scan/stack:bytes"},
	}
	var allocated, perSecond uint64
	percent := 100
	tick := time.Tick(time.Second)
	for {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		metrics.Read(samples)
		total := samples[0].Value.Uint64()
		held := samples[1].Value.Uint64() + samples[2].Value.Uint64()
		perSecond = (perSecond + total - allocated) / 2
		allocated = total

		wanted := gcPercent(perSecond, held)
		// Setting it stops the world for a moment, so small changes are left out.
		largeChange := wanted*4 > percent*5 || wanted*5 < percent*4
		if largeChange || wanted == leastGCPercent && percent != wanted {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}

func gcPercent(bytesPerSecond, heldBytes uint64) int {
	percent := 100 * secondsBetweenCollections * bytesPerSecond / max(heldBytes, 1)
	return int(min(max(percent, leastGCPercent), mostGCPercent))
}
