//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// costlyRules make every reader of a command work.
const costlyRules = `[grants]
covers = "command"
[[rules]]
action = "deny"
paths = ["admin.key", ".config/gh", "/proc/*/environ"]
[[rules]]
action = "ask"
effects = ["secret"]
`

// costly is an input that is small and could be dear. At a tenth, its size is given as 1, and in full as 10.
type costly struct {
	name string
	// prepare returns the step that is measured, which returns the peak memory of any process that it ran, in MiB.
	prepare func(r *run, d *rig.Daemon, size int) func() float64
}

func costlyInputs() []costly {
	return []costly{
		{"An argument nested 9,000 deep", func(r *run, d *rig.Daemon, size int) func() float64 {
			return hooking(r, d, "mcp__db__query", `{"a":`+strings.Repeat("[", 900*size)+strings.Repeat("]", 900*size)+"}")
		}},
		{"A patch of 60,000 files", func(r *run, d *rig.Daemon, size int) func() float64 {
			return hooking(r, d, "apply_patch", `{"command":`+quoted(numbered("*** Add File: f%d\n", 6_000*size))+"}")
		}},
		{"An edit of 4 million newlines", func(r *run, d *rig.Daemon, size int) func() float64 {
			path := filepath.Join(r.TempDir(), "file")
			rig.Must(r, os.WriteFile(path, []byte(strings.Repeat("\n", 400_000*size)+"a"), 0o600))
			return hooking(r, d, "Edit", `{"file_path":`+quoted(path)+`,"old_string":"a","new_string":"b"}`)
		}},
		{"A folder 2,040 deep, with 1,000 globs", func(r *run, d *rig.Daemon, size int) func() float64 {
			return func() float64 {
				create(r, d, wire.Request{Command: "cat" + numbered(" *%d*", 100*size), Cwd: strings.Repeat("/a", 2040)})
				return 0
			}
		}},
		{"Three cd and 5,000 globs, beside a grant", func(r *run, d *rig.Daemon, size int) func() float64 {
			always(r, d, create(r, d, wire.Request{Command: "make"}))
			return func() float64 {
				create(r, d, wire.Request{Command: "cd a; cd b; cd c; cat" + numbered(" *%d*", 500*size)})
				return 0
			}
		}},
		{"One more of 1,600 grants in a session", func(r *run, d *rig.Daemon, size int) func() float64 {
			for i := range 160 * size {
				always(r, d, create(r, d, wire.Request{Command: fmt.Sprint("./task", i)}))
			}
			return func() float64 {
				always(r, d, create(r, d, wire.Request{Command: "./last"}))
				return 0
			}
		}},
		{"Always, with 99 requests of 1 MB pending", func(r *run, d *rig.Daemon, size int) func() float64 {
			var last wire.Approval
			for range 99 {
				last = create(r, d, wire.Request{Kind: wire.KindFileChange, Tool: "Write", Paths: []string{"a"}, Content: strings.Repeat("x", 100_000*size)})
			}
			return func() float64 {
				always(r, d, last)
				return 0
			}
		}},
	}
}

func costlyRows(r *run) (rows []row) {
	for _, input := range costlyInputs() {
		var took [2]time.Duration
		var peak float64
		for i, size := range []int{1, 10} {
			d := rig.Start(r, rig.Setup{Mail: rig.StartLoopback(r), InMail: "per_minute = 1", Tables: costlyRules})
			step := input.prepare(r, d, size)
			rig.Must(r, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", d.Pid()), []byte("5"), 0)) // resets the peak
			before := mebibytes(r, d.Process, "VmRSS")
			took[i] = timed(func() { peak = step() })
			peak = max(peak, mebibytes(r, d.Process, "VmHWM")-before)
			d.Stop()
		}
		rows = append(rows,
			row{measure: input.name, figures: fmt.Sprintf("%.3f s at a tenth", took[0].Seconds()), value: took[1].Seconds(), unit: "s", atMost: 1},
			row{measure: "  its memory", value: peak, unit: "MiB", atMost: 100})
	}
	return rows
}

func hooking(r *run, d *rig.Daemon, tool, input string) func() float64 {
	return func() float64 {
		cmd := d.As(rig.FullKey, "hook", "claude")
		result := rig.Run(r, cmd, fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":"/srv/shop","tool_name":%q,"tool_input":%s}`, tool, input))
		if result.Stdout == "" {
			r.Fatalf("the hook gave no answer: %s", result.Stderr)
		}
		return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	}
}

func create(r *run, d *rig.Daemon, request wire.Request) wire.Approval {
	request.Summary, request.SessionID, request.Root = "costly", "nightly", "/srv/shop"
	request.Tool, request.Cwd = cmp.Or(request.Tool, "Bash"), cmp.Or(request.Cwd, request.Root)
	agent := d.Client(rig.AgentKey)
	defer agent.Close()
	approval, err := agent.Create(context.Background(), request)
	rig.Must(r, err)
	return approval
}

func always(r *run, d *rig.Daemon, pending wire.Approval) {
	admin := d.Client(rig.AdminKey)
	defer admin.Close()
	_, err := admin.Decide(context.Background(), pending.ID, wire.Ruling{Decision: wire.Approved, Always: true})
	rig.Must(r, err)
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}
