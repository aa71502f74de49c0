// Package rig runs the real mayi binary, for end-to-end tests and benchmarks.
// Everything that it starts is on loopback, and ends with the test.
package rig

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// Patience bounds every wait. It is reached only when a test fails.
const Patience = 2 * time.Minute

// T is the part of testing.TB that the rig needs, so that a plain program can use it too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
	TempDir() string
}

// Binary is the mayi that Main built.
var Binary string

// Main builds the binary, calls run, and cleans up. Use it from TestMain as os.Exit(rig.Main(m.Run)).
// MAYI_TEST_BINARY names a binary to use instead.
func Main(run func() int) int {
	Binary = os.Getenv("MAYI_TEST_BINARY")
	if Binary != "" {
		return run()
	}
	dir, err := os.MkdirTemp("", "mayi-bin-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building mayi:", err)
		return 1
	}
	return run()
}

func build(dir string) error {
	Binary = filepath.Join(dir, "mayi")
	if runtime.GOOS == "windows" {
		Binary += ".exe"
	}
	build := exec.Command("go", "build", "-o", Binary, "./cmd/mayi")
	build.Dir, build.Env, build.Stderr = Root(), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755) // some tests run it as another user
}

// Root is the project's folder.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Must ends the test on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Eventually waits for something that another process does.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

var portsGiven sync.Map

// FreeAddress returns a loopback address that nothing listens on. It lies below
// the ephemeral range, so no outgoing connection takes it while a daemon restarts.
func FreeAddress(t T) string {
	t.Helper()
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", 10000+rand.IntN(10000))
		if _, given := portsGiven.LoadOrStore(address, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			Must(t, listener.Close())
			return address
		}
	}
	t.Fatalf("found no free port")
	return ""
}

// output is a buffer that one process writes while the test reads.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}
