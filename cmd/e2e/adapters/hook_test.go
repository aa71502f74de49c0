package adapters

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// event is one host's way to ask, and its answers. Deny has a place for the reason.
type event struct{ host, name, shell, reader, allow, deny string }

const (
	preAllow    = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}`
	preDeny     = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%s}}`
	promptAllow = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
	promptDeny  = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":%s}}}`
)

var (
	claudeBefore = event{"claude", "PreToolUse", "Bash", "Read", preAllow, preDeny}
	claudePrompt = event{"claude", "PermissionRequest", "Bash", "Read", promptAllow, promptDeny}
	geminiBefore = event{"gemini", "BeforeTool", "run_shell_command", "read_file", `{"decision":"allow"}`, `{"decision":"deny","reason":%s}`}
	events       = []event{
		claudeBefore, claudePrompt, geminiBefore,
		{"codex", "PreToolUse", "Bash", "view_image", "", preDeny},
		{"codex", "PermissionRequest", "Bash", "view_image", promptAllow, promptDeny},
		{"zcode", "PreToolUse", "Bash", "Read", preAllow, preDeny},
		{"zcode", "PermissionRequest", "Bash", "Read", promptAllow, promptDeny},
	}
)

func (e event) stdin(tool, input string) string {
	more := ""
	if e.host == "zcode" { // its docs and source give each field under a second name too
		more = fmt.Sprintf(`,"sessionId":"S","toolName":%q,"toolInput":%s,"toolCallId":"c","riskLevel":"high"`, tool, input)
	}
	return fmt.Sprintf(`{"session_id":"S","cwd":"/repo","hook_event_name":%q,"tool_name":%q,"tool_input":%s%s}`+"\n", e.name, tool, input, more)
}

func (e event) running(command string) string {
	return e.stdin(e.shell, `{"command":`+quote(command)+`}`)
}

func (o office) hook(key, stdin string, args ...string) *rig.Process {
	cmd := o.As(key, append([]string{"hook"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return rig.Launch(o.t, cmd)
}

func (e event) wantAllowed(t *testing.T, result rig.Result) {
	t.Helper()
	if wantJSON(t, result.Stdout, e.allow); result.Code != 0 {
		t.Errorf("%s %s: %+v", e.host, e.name, result)
	}
}

// wantDenied checks all three ways.
func (e event) wantDenied(t *testing.T, result rig.Result, reason string) {
	t.Helper()
	wantJSON(t, result.Stdout, fmt.Sprintf(e.deny, quote(strings.TrimSuffix(result.Stderr, "\n"))))
	if wantText(t, result.Stderr, "mayi denied", reason); result.Code != 2 {
		t.Errorf("%s %s: exit %d", e.host, e.name, result.Code)
	}
}

func wantNoOpinion(t *testing.T, result rig.Result) {
	t.Helper()
	if result.Code != 0 || result.Stdout != "" {
		t.Errorf("the hook had an opinion: %+v", result)
	}
}

func TestHookGivesThePersonsAnswer(t *testing.T) {
	o := newOffice(t, "")
	for i, e := range events {
		good, bad := fmt.Sprint("make good", i), fmt.Sprint("make bad", i)
		allowed, denied := o.hook(rig.AgentKey, e.running(good), e.host), o.hook(rig.AgentKey, e.running(bad), e.host)
		o.answer(good, "同意")
		o.answer(bad, `no, use "staging"`)
		e.wantAllowed(t, allowed.Wait())
		e.wantDenied(t, denied.Wait(), `no, use "staging"`)
		asked := o.await(good, wire.StatusApproved)
		if asked.Command != good || asked.Cwd != "/repo" || asked.Tool != e.shell || asked.SessionID != "S" || asked.TimeoutSeconds != 540 {
			t.Errorf("the request was %+v", asked.Request)
		}
	}
}

func TestHookAlwaysCoversTheSession(t *testing.T) {
	o := newOffice(t, "")
	first := o.hook(rig.AgentKey, claudeBefore.running("make a"), "claude")
	o.answer("make a", "always")
	claudeBefore.wantAllowed(t, first.Wait())
	claudeBefore.wantAllowed(t, o.hook(rig.AgentKey, claudeBefore.running("make a"), "claude").Wait())
	claudeBefore.wantDenied(t, o.hook(rig.AgentKey, claudeBefore.running("make a # c"), "claude", "--session", "other", "--timeout", "1").Wait(), "")
	o.await("make a # c", wire.StatusExpired)
}

func TestHookLetsPlanRead(t *testing.T) {
	o := newOffice(t, "")
	for _, e := range events {
		result := o.hook(rig.PlanKey, e.stdin(e.reader, `{"file_path":"/etc/hosts"}`), e.host).Wait()
		if e.name == "PermissionRequest" {
			e.wantDenied(t, result, "plan")
		} else {
			wantNoOpinion(t, result)
		}
		e.wantDenied(t, o.hook(rig.FullKey, e.stdin("ReadEverything", `{}`), e.host, "--tier", "plan").Wait(), "plan")
	}
	borrowed := strings.Replace(geminiBefore.stdin("read_file", `{}`), "{", `{"mcp_context":{"server_name":"x"},`, 1)
	geminiBefore.wantDenied(t, o.hook(rig.PlanKey, borrowed, "gemini").Wait(), "plan")
}

func TestHookShowsInputThatIsNoObject(t *testing.T) {
	o := newOffice(t, "")
	claudeBefore.wantAllowed(t, o.hook(rig.FullKey, claudeBefore.stdin("script", `"print(1)"`), "claude").Wait())
	wantJSON(t, string(o.await("Use script", wire.StatusApproved).Detail), `"input: print(1)"`)
}

func TestHookDeniesWhenItIsBroken(t *testing.T) {
	o := newOffice(t, "") // the full key would be allowed anything
	for _, e := range events {
		for reason, args := range map[string][]string{
			"unknown flag":    {"--bogus", e.host},
			"--timeout":       {e.host, "--timeout", "0"},
			"one argument":    {e.host, "more"},
			"reading the key": {e.host, "--key-file", "/no/such/file"},
			"tier":            {e.host, "--tier", "root"},
			"none of":         {"clod"},
		} {
			e.wantDenied(t, o.hook(rig.FullKey, e.running("make"), args...).Wait(), reason)
		}
		e.wantDenied(t, o.hook("", e.running("make"), e.host).Wait(), "no key")
		e.wantDenied(t, o.hook("wrong", e.running("make"), e.host).Wait(), "key")
		e.wantDenied(t, o.hook(rig.FullKey, e.stdin(e.shell, `{"command":7}`), e.host).Wait(), "no command")
		e.wantDenied(t, o.hook(rig.FullKey, e.stdin(e.shell, `"make"`), e.host).Wait(), "no command")
	}
	for _, e := range []event{claudeBefore, geminiBefore} {
		call := e.running("make")
		for _, stdin := range []string{"", "null", "{}", "[]", "hello", call[:40], call + call, strings.Replace(call, e.name, "PostToolUse", 1)} {
			e.wantDenied(t, o.hook(rig.FullKey, stdin, e.host).Wait(), "hook failed")
		}
	}
	geminiBefore.wantDenied(t, o.hook(rig.FullKey, geminiBefore.running("make"), "claude").Wait(), "not an event")
}

func TestHookWithTheDaemonDown(t *testing.T) {
	o := newOffice(t, "")
	o.Stop()
	var unnamed, named []*rig.Process
	for _, e := range events {
		unnamed = append(unnamed, o.hook(rig.AgentKey, e.running("make"), e.host))
		cmd := o.As(rig.AgentKey, "hook", e.host)
		cmd.Env, cmd.Stdin = append(cmd.Env, "AGENTMAIL_SESSION_ID=night"), strings.NewReader(e.running("make"))
		named = append(named, rig.Launch(t, cmd))
	}
	for i, e := range events {
		if e.wantDenied(t, named[i].Wait(), "daemon"); e.name == "PermissionRequest" {
			wantNoOpinion(t, unnamed[i].Wait())
		} else {
			e.wantDenied(t, unnamed[i].Wait(), "daemon")
		}
	}
}

func TestHookWithdrawsOnSIGTERM(t *testing.T) {
	o := newOffice(t, "")
	hook := o.hook(rig.AgentKey, claudePrompt.running("make"), "claude")
	o.await("make", wire.StatusPending)
	hook.Signal(syscall.SIGTERM)
	claudePrompt.wantDenied(t, hook.Wait(), "withdr")
	o.wantWithdrawn("make")
}

func TestAHookWhoseHostIsKilledFetchesNoAnswer(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a pipe cannot be polled")
	}
	o := newOffice(t, "")
	host, stdout, err := os.Pipe()
	rig.Must(t, err)
	defer stdout.Close()
	cmd := o.As(rig.AgentKey, "hook", "claude")
	cmd.Stdin, cmd.Stdout = strings.NewReader(claudePrompt.running("make")), stdout
	hook := rig.Launch(t, cmd)
	rig.Must(t, host.Close())
	hook.Wait()
	o.await("make", wire.StatusPending)
}

func TestHookTakesAFileOfOneMiB(t *testing.T) {
	o := newOffice(t, "")
	write := func(text string) rig.Result {
		return o.hook(rig.FullKey, claudeBefore.stdin("Write", `{"file_path":"/repo/big","content":`+quote(text)+`}`), "claude").Wait()
	}
	text := strings.Repeat("<\"a\">\t&\n", 1<<17)
	if claudeBefore.wantAllowed(t, write(text)); o.await("big", wire.StatusApproved).Content != text {
		t.Error("the request does not hold the whole text")
	}
	claudeBefore.wantAllowed(t, write(strings.Repeat("\x01", 1<<20)))
	claudeBefore.wantDenied(t, write(text+"x"), "too long")
}

func TestRulesSeeWhatTheHookSends(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'deny'\npaths = ['/etc/mayi/**']\n[[rules]]\naction = 'read'\ncommands = ['ls']\n[[rules]]\naction = 'read'\npaths = ['/docs/**']")
	for tool, input := range map[string]string{
		"Write":       `{"file_path":"../etc/mayi/mayi.toml","content":""}`,
		"Read":        `{"file_path":"/etc/mayi/admin.key"}`,
		"apply_patch": `{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: /etc/mayi/a\n*** End Patch"}`,
	} {
		claudePrompt.wantDenied(t, o.hook(rig.FullKey, claudePrompt.stdin(tool, input), "claude").Wait(), "rule")
	}
	claudePrompt.wantAllowed(t, o.hook(rig.PlanKey, claudePrompt.stdin("Read", `{"file_path":"/docs/a"}`), "claude").Wait())
	claudePrompt.wantDenied(t, o.hook(rig.PlanKey, claudePrompt.stdin("Glob", `{"path":"/docs/a","pattern":"/etc/*"}`), "claude").Wait(), "plan")
	claudeBefore.wantAllowed(t, o.hook(rig.PlanKey, claudeBefore.running("ls"), "claude").Wait())
	claudeBefore.wantDenied(t, o.hook(rig.PlanKey, claudeBefore.stdin("mcp__db__drop", `{"command":"ls"}`), "claude").Wait(), "plan")
}

func TestAPatchFromAnUnknownFolderRidesOnNoPathRule(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'read'\ntools = ['apply_patch']\npaths = ['**', '/docs/**']")
	adding := func(path string) string {
		return `{"command":"*** Begin Patch\n*** Add File: ` + path + `\n+x\n*** End Patch"}`
	}
	if ran := o.hook(rig.PlanKey, claudeBefore.stdin("apply_patch", adding("a")), "codex").Wait(); ran.Code != 0 {
		t.Errorf("before the tool, the folder is known, but: %s", ran.Stderr)
	}
	claudePrompt.wantAllowed(t, o.hook(rig.PlanKey, claudePrompt.stdin("apply_patch", adding("/docs/a")), "codex").Wait())
	claudePrompt.wantDenied(t, o.hook(rig.PlanKey, claudePrompt.stdin("apply_patch", adding("a")), "codex").Wait(), "plan")
}

func TestOnePersonAtTheDeskIsNoQuorum(t *testing.T) {
	t.Parallel()
	o := office{rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t), Top: fmt.Sprintf("approvers = [%q, %q]\nquorum = 2", rig.Alice, rig.Bob)}), t}
	cmd := o.As(rig.AgentKey, "hook", "claude", "--away-after", "1h")
	cmd.Env, cmd.Stdin = append(cmd.Env, "CLAUDE_CODE_ENTRYPOINT=cli"), strings.NewReader(claudeBefore.running("git push"))
	hook := rig.Launch(t, cmd)
	o.answer("git push", "yes")
	rig.Answer(t, o.Mail, rig.Bob, "git push", "yes")
	claudeBefore.wantAllowed(t, hook.Wait())
}
