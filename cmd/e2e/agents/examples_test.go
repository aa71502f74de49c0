//go:build integration && linux

package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestTheExamplesRunAToolOnlyOnAYes(t *testing.T) {
	installed, err := filepath.Abs(os.Getenv(agentsVariable))
	rig.Must(t, err)
	python := func(framework, example string) func(*desk) *exec.Cmd {
		return func(d *desk) *exec.Cmd {
			return d.command(filepath.Join(installed, framework, "bin/python"), filepath.Join(rig.Root(), "examples", example), goal)
		}
	}
	typeScript := func(d *desk) *exec.Cmd {
		source, err := os.ReadFile(filepath.Join(rig.Root(), "examples/claude_agent.ts"))
		rig.Must(d.t, err)
		d.write("../shop/agent.mts", string(source))
		rig.Must(d.t, os.Symlink(filepath.Join(installed, "node_modules"), filepath.Join(d.project, "node_modules")))
		if result := rig.Run(d.t, d.command("tsc", "--noCheck", "--module", "nodenext", "--target", "es2022", "agent.mts"), ""); result.Code != 0 {
			d.t.Fatalf("%+v", result)
		}
		return d.command("/usr/bin/env", "node", "agent.mjs", goal)
	}
	createFile := toolCall{"create_file", `{"name":"marker"}`}
	for _, r := range []route{
		{name: "openai", call: createFile, start: python("openai", "openai_agents.py")},
		{name: "langchain", call: createFile, start: python("langchain", "langchain_agent.py")},
		{name: "claude", call: claudeTouch, start: typeScript},
	} {
		for _, outcome := range []string{"yes", "no", "no daemon"} {
			t.Run(r.name+"/"+outcome, func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, r.call)
				d.env = []string{"OPENAI_AGENTS_DISABLE_TRACING=1"}
				if outcome == "no daemon" {
					d.daemon.Stop()
				}
				agent := d.launch(r.start(d))
				if outcome != "no daemon" {
					mail := rig.Await(t, d.mail, rig.Alice, "request", r.call.name)
					if !strings.Contains(mail.Text, "marker") || d.ran() {
						t.Errorf("the tool ran: %t; the mail says:\n%s", d.ran(), mail.Text)
					}
					rig.Send(t, d.mail, mail.Reply(outcome))
				}
				d.wantOutcome(agent, outcome == "yes")
			})
		}
	}
}
