//go:build linux

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

const waiters = 10_000

func memory(r *run) []row {
	defer useInstalledCopy(r)()
	d := rig.Start(r, rig.Setup{Mail: rig.StartStack(r), InLimits: fmt.Sprint("pending_per_key = ", waiters)})
	time.Sleep(3 * time.Second)
	idle := row{measure: "Resident, idle", figures: "watching Dovecot over TLS", value: mebibytes(r, d.Process, "VmRSS"), unit: "MiB", atMost: 32}

	waiting := rawCall("POST", "/api/v1/approvals?wait=600", rig.AgentKey, toolCall, http.StatusCreated)
	for count := 1; count <= waiters; count++ {
		conn, err := net.Dial("tcp", d.Address)
		rig.Must(r, err)
		r.Cleanup(func() { conn.Close() })
		_, err = conn.Write(waiting.request)
		rig.Must(r, err)
		if count%250 == 0 {
			rig.Eventually(r, "the callers to be taken", func() bool { return strings.Count(d.Stderr(), "msg=asked") == count })
		}
	}
	time.Sleep(3 * time.Second)
	settled, err := d.Client(rig.AdminKey).List(context.Background(), wire.Query{Status: wire.StatusDenied, Limit: 1})
	rig.Must(r, err)
	if len(settled.Approvals) > 0 {
		r.Fatalf("not all callers wait: %s", settled.Approvals[0].Reason)
	}
	return []row{idle, {measure: "Resident, 10,000 callers waiting", figures: "the peak", value: mebibytes(r, d.Process, "VmHWM"), unit: "MiB", atMost: 400}}
}

func mebibytes(r *run, process *rig.Process, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid()))
	rig.Must(r, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	rig.Must(r, err)
	return kibibytes / 1024
}

// useInstalledCopy measures the binary as a package leaves it: built as packaging/release builds it, and copied.
// The kernel holds a file that the linker has just written in larger pieces, and counts about 3 MiB more of it as resident.
func useInstalledCopy(r *run) (restore func()) {
	usual, linked := rig.Binary, filepath.Join(r.TempDir(), "linked")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", linked, "./cmd/mayi")
	build.Dir, build.Env = rig.Root(), append(os.Environ(), "CGO_ENABLED=0")
	rig.Must(r, build.Run())
	rig.Binary = filepath.Join(r.TempDir(), "mayi")
	rig.Must(r, exec.Command("install", linked, rig.Binary).Run())
	return func() { rig.Binary = usual }
}
