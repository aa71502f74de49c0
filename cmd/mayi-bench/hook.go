//go:build linux

package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

const hookInput = `{"session_id":"nightly","cwd":"/srv/shop","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"go test ./..."}}`

// hookTime takes turns between the commands, so that a noisy moment hits them alike.
func hookTime(r *run) []row {
	d := rig.Start(r, rig.Setup{Mail: rig.StartLoopback(r)})
	first, err := d.Client(rig.AgentKey).Create(context.Background(), wire.Request{Summary: "first", Tool: "Bash", Command: "go test ./...", Cwd: "/srv/shop", Root: "/srv/shop", SessionID: "nightly"})
	rig.Must(r, err)
	_, err = d.Client(rig.AdminKey).Decide(context.Background(), first.ID, wire.Ruling{Decision: wire.Approved, Always: true})
	rig.Must(r, err)
	floor := filepath.Join(r.TempDir(), "floor")
	build := exec.Command("go", "build", "-o", floor, "./cmd/mayi-bench/floor")
	build.Dir = rig.Root()
	rig.Must(r, build.Run())
	whole := func(cmd *exec.Cmd, stdin string) time.Duration {
		cmd.Stdin = strings.NewReader(stdin)
		return timed(func() {
			_, err := cmd.Output() // a denial exits 2
			rig.Must(r, err)
		})
	}
	var byTier, byGrant, bare []time.Duration
	for range 401 {
		byTier = append(byTier, whole(d.As(rig.FullKey, "hook", "claude"), hookInput))
		byGrant = append(byGrant, whole(d.As(rig.AgentKey, "hook", "claude"), hookInput))
		bare = append(bare, whole(exec.Command(floor, d.Address), string(settledByTier().request)))
	}
	return []row{
		timeRatio("Hook by tier, against a bare Go process", byTier, bare, 2.7),
		timeRatio("Hook by grant, against a bare Go process", byGrant, bare, 2.7),
	}
}
