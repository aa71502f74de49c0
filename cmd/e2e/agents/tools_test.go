//go:build integration && linux

package agents

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// notHarmless are the tools that do not pass by their name alone.
var notHarmless = strings.Fields(
	// These are judged by their command, their paths or their effect.
	`Bash Monitor Read Write Edit NotebookEdit WebFetch WebSearch exec_command apply_patch view_image web_search
	run_shell_command read_file write_file replace web_fetch grep_search bash view create edit grep rg ` +
		// These speak to the person.
		`AskUserQuestion ExitPlanMode request_user_input request_user_input_async send_message_to_user_async ` +
		// These count as run: they start other work, change the checkout, or read what is not the project's.
		`Workflow CronCreate EnterWorktree ExitWorktree read_mcp_resource session_store_sql ` +
		// This cannot be called.
		`DeferredToolPlaceholder`)

// offered is a tool, or a group of them, in any of the APIs.
type offered struct {
	Name, Type           string
	Function             *offered
	Tools                []offered
	FunctionDeclarations []offered
}

// names are as the host's hook gets them.
func (o offered) names(namespace string) (names []string) {
	if o.Function != nil {
		return o.Function.names("")
	}
	for _, tool := range slices.Concat(o.Tools, o.FunctionDeclarations) {
		names = append(names, tool.names(strings.TrimPrefix(o.Name, "functions"))...)
	}
	switch {
	case names != nil || o.Name == "exec": // no hook sees exec, only the calls that it makes
		return names
	case o.Name != "":
		return []string{namespace + o.Name}
	}
	return []string{o.Type}
}

// Tools that a model must load first are only named in the text.
var (
	deferredByClaude = regexp.MustCompile(`before calling them:((?:\\n[A-Z]\w+[^\\]*)+)`)
	calledFromCode   = regexp.MustCompile(`all tools: ([a-z]\w+(?: \w+)+)`)
)

func toolsOffered(t *testing.T, request string) []string {
	var body struct {
		offered
		Input []offered
	}
	rig.Must(t, json.Unmarshal([]byte(request), &body))
	for _, item := range body.Input {
		body.Tools = append(body.Tools, item.Tools...)
	}
	names := body.names("")
	if deferred := deferredByClaude.FindStringSubmatch(request); deferred != nil {
		for _, line := range strings.Split(deferred[1], `\n`)[1:] {
			name, _, _ := strings.Cut(line, ":")
			names = append(names, name)
		}
	}
	if nested := calledFromCode.FindStringSubmatch(request); nested != nil {
		names = append(names, strings.Fields(strings.NewReplacer("clock__", "clock", "goals__", "", "message_user__", "").Replace(nested[1]))...)
	}
	return names
}

// A host's new tool fails here until it is listed as harmless in grants, or above.
func TestEveryToolOfAHostIsClassed(t *testing.T) {
	const (
		before   = `{"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":{}}`
		geminis  = `{"hook_event_name":"BeforeTool","tool_name":%q,"tool_input":{}}`
		copilots = `{"toolName":%q,"toolArgs":{}}`
	)
	for _, c := range []struct {
		name, host, stdin string
		start             func(*desk) *exec.Cmd
		// hidden is a tool that shows that the list is whole.
		hidden string
	}{
		{"claude", "claude", before, claudeByDefault, "CronList"},
		{"claude on a terminal", "claude", before, func(d *desk) *exec.Cmd { return onTerminal()(d) }, "EnterPlanMode"},
		{"codex", "codex", before, codexExecEveryCall, "tool_search"},
		{"codex current model", "codex", before, currentCodexExec, "clockcurr_time"},
		{"gemini", "gemini", geminis, geminiYolo, "read_background_output"},
		{"copilot", "copilot", copilots, copilotByDefault, "grep"},
		{"copilot with GPT", "copilot", copilots, copilotWithGPT, "rg"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			var last atomic.Pointer[string]
			d.model.follow(func(request string, results int) step {
				if results == 0 && strings.Contains(request, `"model":"`+currentCodexModel) {
					return step{toolCall: toolCall{"exec", `text("all tools: " + ALL_TOOLS.map(tool => tool.name).join(" "))`}}
				}
				last.Store(&request)
				return step{words: lastWords}
			})
			d.launch(c.start(d))
			rig.Eventually(t, "the model to be asked", func() bool { return last.Load() != nil })
			tools := toolsOffered(t, *last.Load())
			if !slices.Contains(tools, c.hidden) {
				t.Errorf("%s is not among %q", c.hidden, tools)
			}
			for _, tool := range tools {
				if slices.Contains(notHarmless, tool) {
					continue
				}
				if result := rig.Run(t, d.daemon.As(rig.PlanKey, "hook", c.host), fmt.Sprintf(c.stdin, tool)); result.Code != 0 {
					t.Errorf("%s is not classed: %s", tool, result.Stderr)
				}
			}
		})
	}
}

// OpenCode has no hook to ask, so the model calls each tool that should pass by its name alone.
func TestEveryToolOfOpenCodeIsClassed(t *testing.T) {
	notHarmless := strings.Fields(`bash read write edit apply_patch glob grep webfetch`) // they are judged by their command, their paths or their effect
	for model, editor := range map[string]string{"model": "edit", "gpt-5": "apply_patch"} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.amend(".config/opencode/opencode.json", `"scripted/model"`, `"scripted/`+model+`"`)
			d.amend(".config/opencode/opencode.json", `{"model": {}}`, `{"`+model+`": {}}`)
			heard := d.play(step{words: "first report"})
			d.runner()
			d.start(heldOpenCode)
			d.awaitMail("first report")
			tools := toolsOffered(t, heard.last())
			if !slices.Contains(tools, editor) {
				t.Errorf("%s is not among %q", editor, tools)
			}
			var calls []step
			for _, tool := range tools {
				if !slices.Contains(notHarmless, tool) {
					calls = append(calls, step{toolCall: toolCall{tool, "{}"}})
				}
			}
			d.play(append(calls, step{words: lastWords})...)
			d.reply("first report", "Try your tools")
			rig.Eventually(t, "a second mail", func() bool { return len(d.mails("")) > 1 })
			judged := slices.DeleteFunc(d.requests(), func(a wire.Approval) bool { return a.Tool == "" })
			for _, request := range judged {
				if !request.Allowed {
					t.Fatalf("%s is not classed", request.Tool)
				}
			}
			if len(judged) != len(calls) {
				t.Errorf("the model called %v, and the gate saw %+v", calls, judged)
			}
		})
	}
}

// Starting a subagent is harmless only if its calls reach the hook, in the same session.
func TestASubagentsCallsAreJudgedInItsSession(t *testing.T) {
	const task = "Leave a mark"
	patch := toolCall{"apply_patch", "*** Begin Patch\n*** Add File: marker\n+x\n*** End Patch\n"}
	for _, c := range []struct {
		name        string
		start       func(*desk) *exec.Cmd
		spawn, call toolCall
	}{
		{"claude", claudeByDefault, toolCall{"Agent", `{"description":"Mark","prompt":"` + task + `"}`}, claudeTouch},
		{"codex", currentCodexExec, toolCall{"collaboration.spawn_agent", `{"task_name":"mark","message":"` + task + `","fork_turns":"none"}`}, codexTouch},
		{"gemini", geminiYolo, toolCall{"invoke_agent", `{"agent_name":"generalist","prompt":"` + task + `"}`}, geminiTouch},
		{"copilot", copilotWithGPT, toolCall{"task", `{"description":"Mark","prompt":"` + task + `","agent_type":"general-purpose","name":"mark","mode":"sync"}`}, patch},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.model.follow(func(request string, results int) step {
				switch subagent := !strings.Contains(request, goal); {
				case results == 0 && subagent:
					return step{toolCall: c.call}
				case results == 0:
					return step{toolCall: c.spawn}
				case results == 1 && !subagent && c.name == "codex":
					return step{toolCall: toolCall{"collaboration.wait_agent", `{"timeout_ms":60000}`}}
				}
				return step{words: lastWords}
			})
			agent := d.launch(c.start(d))
			d.answer(agent, "yes")
			d.wantOutcome(agent, true)
			d.wantMails(1)
			for _, request := range d.requests() {
				if request.SessionID != d.requests()[0].SessionID {
					t.Errorf("%q is in another session", request.Summary)
				}
			}
		})
	}
}

func TestOpenCodesSubagentIsGatedUnderTheRunner(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.amend(".config/opencode/opencode.json", `"bash": "ask"`, `"bash": "allow"`)
	d.model.follow(func(request string, results int) step {
		switch {
		case results > 0:
			return step{words: lastWords}
		case strings.Contains(request, goal):
			return step{toolCall: toolCall{"task", `{"description":"Mark","prompt":"Leave a mark","subagent_type":"general"}`}}
		}
		return step{toolCall: bashTouch}
	})
	d.runner()
	d.start(heldOpenCode)
	if d.awaitMail("touch marker"); d.ran() {
		t.Fatal("the tool ran before the answer")
	}
	d.reply("touch marker", "yes")
	rig.Eventually(t, "the tool to run", d.ran)
}
