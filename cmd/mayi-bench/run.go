//go:build linux

package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// run is to a benchmark what testing.T is to a test.
type run struct {
	failed   bool
	cleanups []func()
}

// isolate runs a benchmark and then its clean-ups, each in a goroutine that Fatalf may end.
func isolate(measure func(*run) []row) (rows []row, ok bool) {
	r := new(run)
	apart(func() { rows = measure(r) })
	for _, cleanup := range slices.Backward(r.cleanups) {
		apart(cleanup)
	}
	return rows, !r.failed
}

func apart(do func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	<-done
}

func (r *run) Helper()                         {}
func (r *run) Failed() bool                    { return r.failed }
func (r *run) Cleanup(cleanup func())          { r.cleanups = append(r.cleanups, cleanup) }
func (r *run) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (r *run) Fatalf(format string, args ...any) {
	r.Logf(format, args...)
	r.failed = true
	runtime.Goexit()
}

func (r *run) TempDir() string {
	dir, err := os.MkdirTemp("", "mayi-bench-")
	rig.Must(r, err)
	r.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
