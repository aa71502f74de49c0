//go:build integration && linux

package agents

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func acpRoutes(flags ...string) []route {
	under := func(agent ...string) func(*desk) *exec.Cmd {
		return func(d *desk) *exec.Cmd {
			return d.command(rig.Binary, slices.Concat([]string{"acp", "--timeout", d.timeout, "--prompt", goal}, flags, []string{"--"}, agent)...)
		}
	}
	return []route{
		{name: "acp gemini", call: geminiTouch, start: under("gemini", "-m", "gemini-2.5-flash", "--acp")},
		{name: "acp copilot", call: bashTouch, start: under("copilot", "--acp")},
		{name: "acp opencode", call: bashTouch, start: under("opencode", "acp")},
	}
}

func TestACPRunsAToolOnlyOnAYes(t *testing.T) {
	for _, r := range acpRoutes() {
		for _, outcome := range []string{"yes", "no", "timeout", "no daemon"} {
			t.Run(r.name+"/"+outcome, func(t *testing.T) {
				t.Parallel()
				d := newDesk(t, r.call)
				switch outcome {
				case "timeout":
					d.timeout = "1s"
				case "no daemon":
					d.daemon.Stop()
				}
				agent := d.launch(r.start(d))
				if outcome == "yes" || outcome == "no" {
					d.answer(agent, outcome)
				}
				if result := agent.Wait(); d.ran() != (outcome == "yes") || !strings.Contains(result.Stderr, "touch marker: ") {
					t.Errorf("the tool ran: %t", d.ran())
				}
				if outcome != "no daemon" && (d.requests()[0].Command != "touch marker" || d.requests()[0].Cwd != d.project) {
					t.Errorf("the request was %+v", d.requests()[0].Request)
				}
			})
		}
	}
}

func TestACPShowsFileChanges(t *testing.T) {
	calls := []func(path string) toolCall{
		func(path string) toolCall {
			return toolCall{"write_file", `{"file_path":"` + path + `","content":"fresh text\n"}`}
		},
		func(path string) toolCall {
			return toolCall{"create", `{"path":"` + path + `","file_text":"fresh text\n"}`}
		},
		func(path string) toolCall {
			return toolCall{"write", `{"filePath":"` + path + `","content":"fresh text\n"}`}
		},
	}
	for i, r := range append(acpRoutes(), route{name: "copilot", start: copilotByDefault}, route{name: "copilot every call", start: copilotEveryCall}) {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.model.follow(func(_ string, results int) step {
				if results > 0 {
					return step{words: lastWords}
				}
				return step{toolCall: calls[[]int{0, 1, 2, 1, 1}[i]](d.project + "/marker")}
			})
			agent := d.launch(r.start(d))
			d.answer(agent, "yes")
			d.wantOutcome(agent, true)
			if asked := d.onlyRequest(); asked.Opaque || !strings.Contains(asked.Content, "fresh text") || !slices.Equal(asked.Paths, []string{d.project + "/marker"}) {
				t.Errorf("the request was %+v, with %s", asked.Request, asked.Arguments)
			}
		})
	}
}

func TestACPReportsAnAPIError(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	agent := d.launch(acpRoutes()[0].start(d))
	if mail := rig.Await(t, d.mail, rig.Alice, "request", "The agent failed"); !strings.Contains(mail.Text, "out to lunch") {
		t.Errorf("the mail says:\n%s", mail.Text)
	}
	if result := agent.Wait(); result.Code == 0 || d.onlyRequest().Status != wire.StatusSent {
		t.Errorf("exit %d, and the report is %s", result.Code, d.onlyRequest().Status)
	}
}

func TestGeminiEditsAHugeFile(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{"replace", `{"file_path":"data.csv","instruction":"Rename","old_string":"first,row","new_string":"other,row"}`})
	d.write("../shop/data.csv", "first,row\n"+strings.Repeat("a line of a long file\n", 260_000))
	agent := d.launch(acpRoutes()[0].start(d))
	rig.Answer(t, d.mail, rig.Alice, "Edit data.csv", "yes")
	if d.wantOutcome(agent, false); !strings.HasPrefix(d.read("data.csv"), "other,row") || !strings.Contains(d.onlyRequest().Content, "-first,row\n+other,row") {
		t.Errorf("the request showed %.500s", d.onlyRequest().Content)
	}
}
