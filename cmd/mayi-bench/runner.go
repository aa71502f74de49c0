//go:build linux

package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// resumeTime leaves the work to the tests' package, which knows how to keep a real agent off the network.
func resumeTime(r *run) []row {
	test := exec.Command("go", "test", "-tags=integration", "-run=^$", "-bench=^BenchmarkResume$", "-benchtime=11x", "./cmd/e2e/agents")
	test.Dir = rig.Root()
	out, err := test.CombinedOutput()
	figures := regexp.MustCompile(`(\S+) bare-s\s+(\S+) reply-s`).FindStringSubmatch(string(out))
	if err != nil || figures == nil {
		r.Fatalf("%v: %s", err, out)
	}
	bare, _ := strconv.ParseFloat(figures[1], 64)
	ours, _ := strconv.ParseFloat(figures[2], 64)
	return []row{{
		measure: "Reply to the model, over a bare resume", figures: fmt.Sprintf("%.2f s against %.2f s, with Claude Code", ours, bare),
		value: ours - bare, unit: "s", atMost: 1,
	}}
}

// restingRunner has 100 sessions report and wait. Their agent is the demo's; the tests show that a real one leaves no process.
func restingRunner(r *run) []row {
	const sessions = 100
	defer useInstalledCopy(r)()
	d := rig.Start(r, rig.Setup{Mail: rig.StartLoopback(r), InMail: "per_minute = 6000", Tables: "[[rules]]\naction = 'deny'\ntools = ['Bash']"})
	home := "MAYI_RUNNER_DIR=" + r.TempDir()
	mayi := func(args ...string) *exec.Cmd {
		cmd := d.As(rig.AgentKey, args...)
		cmd.Dir, cmd.Env = r.TempDir(), append(cmd.Env, home)
		return cmd
	}
	runner := rig.Launch(r, mayi("runner"))
	rig.Eventually(r, "the runner", func() bool { return strings.Contains(runner.Stderr(), "msg=running") })
	for n := range sessions {
		if result := rig.Run(r, mayi("start", "--agent=demo", fmt.Sprint(n, strings.Repeat(" and more", 200))), ""); result.Code != 0 {
			r.Fatalf("%+v", result)
		}
	}
	daemon := d.Client(rig.AgentKey)
	rig.Eventually(r, "every report to wait", func() bool {
		page, _ := daemon.List(context.Background(), wire.Query{Status: wire.StatusPending, Limit: 2 * sessions})
		return len(page.Approvals) == sessions
	})
	return []row{{measure: "Runner, 100 sessions waiting", figures: "resident", value: mebibytes(r, runner, "VmRSS"), unit: "MiB", atMost: 40}}
}
