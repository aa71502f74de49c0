package main

import (
	"runtime"
	"runtime/debug"
	"testing"
)

var garbage []*int

func TestGarbageDoesNotEatTheHeadroom(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	allocatedBefore, liveBefore := readHeap()
	for range 2048 {
		garbage = make([]*int, 2048)
	}
	allocated, live := readHeap()
	if allocated-allocatedBefore < 8<<20 || live != liveBefore {
		t.Errorf("%d bytes of garbage took the live heap from %d to %d", allocated-allocatedBefore, liveBefore, live)
	}
}

func TestABusyDaemonGetsItsHeadroom(t *testing.T) {
	for live, want := range map[uint64]int{1 << 20: 800, 8 << 20: 400, 32 << 20: 100, 300 << 20: leastPercent} {
		if got := busyPercent(live); got != want {
			t.Errorf("with %d MiB live, the pace is %d%%, want %d%%", live>>20, got, want)
		}
	}
}
