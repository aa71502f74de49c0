//go:build linux

package main

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

const hookInput = `{"session_id":"nightly","cwd":"/srv/shop","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"go test ./..."}}`

// hookTime takes turns between the commands, so that a noisy moment hits them alike.
func hookTime(r *run) []row {
	d := rig.Start(r, rig.Setup{Mail: rig.StartLoopback(r)})
	first, err := d.Client(rig.AgentKey).Create(context.Background(), wire.Request{Summary: "first", Tool: "Bash", SessionID: "nightly"})
	rig.Must(r, err)
	_, err = d.Client(rig.AdminKey).Decide(context.Background(), first.ID, wire.Ruling{Decision: wire.Approved, Always: true})
	rig.Must(r, err)
	whole := func(cmd *exec.Cmd) time.Duration {
		cmd.Stdin = strings.NewReader(hookInput)
		return timed(func() {
			_, err := cmd.Output() // a denial exits 2
			rig.Must(r, err)
		})
	}
	var byTier, byGrant, bareNode, node []time.Duration
	for range 201 {
		byTier = append(byTier, whole(d.As(rig.FullKey, "hook", "claude")))
		byGrant = append(byGrant, whole(d.As(rig.AgentKey, "hook", "claude")))
		bare := exec.Command("node", "-e", "0")
		bare.Env = rig.Command(r).Env
		bareNode, node = append(bareNode, whole(bare)), append(node, whole(exec.Command("node", "-e", "0")))
	}
	// Node's start-up depends on its environment: NODE_EXTRA_CA_CERTS, for one, doubles it.
	return []row{
		timeRatio("Hook by tier, against node -e 0", byTier, bareNode, 0.125),
		timeRatio("Hook by grant, against node -e 0", byGrant, bareNode, 0.125),
		timeRatio("The same, with node in this shell's environment", byGrant, node, 0),
	}
}
