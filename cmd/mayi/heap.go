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
	// A daemon that allocates busyBytes in a second is busy, and then gets headroom between collections.
	busyBytes = 4 << 20
	headroom  = 32 << 20
	// leastPercent keeps a large heap, which is mostly waiting callers, from doubling.
	leastPercent = 50
	// slackBytes of garbage are worth handing back to the system.
	slackBytes = 1 << 20
)

// paceCollector sets the garbage collector's pace by the load, until ctx ends,
// unless GOGC does. No fixed pace fits: the live heap is about a megabyte, so under
// load the default collects a hundred times a second, yet an idle daemon should be small.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(leastPercent)
	const period = time.Second / 4
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for before, trimmedAt, quiet := uint64(0), uint64(0), time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		allocated, live := readHeap()
		quiet += period
		if float64(allocated-before)/period.Seconds() > busyBytes {
			quiet = 0
			debug.SetGCPercent(busyPercent(live))
		} else if quiet >= 2*time.Second && allocated-trimmedAt > max(slackBytes, live/4) {
			trimmedAt = allocated
			debug.SetGCPercent(leastPercent)
			runtime.GC() // what a sync.Pool holds outlives one collection
			debug.FreeOSMemory()
		}
		before = allocated
	}
}

// readHeap returns the bytes allocated so far, and those that the last collection found in use.
// The runtime takes its percentage of the second. /gc/scan/total would not do for that, as it grows with garbage.
func readHeap() (allocated, live uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	for _, sample := range samples[1:] {
		live += sample.Value.Uint64()
	}
	return samples[0].Value.Uint64(), live
}

// busyPercent is the pace that leaves headroom. The runtime takes the percentage of no less than 4 MiB.
func busyPercent(live uint64) int { return max(leastPercent, int(100*headroom/max(live, 4<<20))) }
