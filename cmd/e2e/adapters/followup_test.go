package adapters

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func stopAfter(message string) string {
	return fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"S","cwd":"/repo","last_assistant_message":%q}`, message)
}

func TestAWaitingReportSurvivesAKill(t *testing.T) {
	o := newOffice(t, "")
	hook := o.hook(rig.AgentKey, stopAfter("# Tests pass\n\nAll three."), "claude")
	rig.Await(t, o.Mail, rig.Alice, "request", "Tests pass")
	o.Kill()
	o.answer("Tests pass", "No, try the other branch")
	o.Up()
	result := hook.Wait()
	if wantText(t, result.Stdout, `"decision":"block"`, "No, try the other branch"); result.Code != 0 {
		t.Errorf("%+v", result)
	}

	hook = o.hook(rig.AgentKey, stopAfter("Second try"), "claude")
	o.answer("Second try", "stop")
	wantNoOpinion(t, hook.Wait())
	o.Kill()
	o.Up()
	wantText(t, o.hook(rig.AgentKey, claudeBefore.running("ls"), "claude").Wait().Stdout, `"continue":false`)
}

func TestNoFailureAtTheEndOfATurnKeepsTheAgentGoing(t *testing.T) {
	o := newOffice(t, "")
	for _, c := range []struct{ key, stdin, args string }{
		{"wrong", stopAfter("done"), "claude"},
		{rig.AgentKey, stopAfter("done"), "claude --timeout soon"},
		{rig.AgentKey, stopAfter("done"), "gemini"},
		{rig.AgentKey, stopAfter("done"), "nobody"},
		{rig.AgentKey, stopAfter("done"), "codex --timeout 1s"},
		{rig.AgentKey, "{broken", "gemini --event AfterAgent"},
		{rig.AgentKey, `{"hook_event_name":"Stop","background_tasks":[{"id":"1"}]}`, "claude"},
	} {
		wantNoOpinion(t, o.hook(c.key, c.stdin, strings.Fields(c.args)...).Wait())
	}
	if len(o.requests()) != 1 {
		t.Errorf("the requests are %+v", o.requests())
	}
}

func TestTheHookTellsWhereACallComesFrom(t *testing.T) {
	o := newOffice(t, "")
	project := t.TempDir()
	for name, text := range map[string]string{
		".git/HEAD": "ref: refs/heads/fix-cart\n",
		"log.jsonl": `{"type":"user","message":{"content":"Fix the cart"}}` + "\n" + `{"type":"user","isMeta":true,"message":{"content":"a hook spoke"}}` + "\n" +
			`{"type":"user","message":{"content":[{"type":"tool_result","content":"a file"}]}}` + "\n",
	} {
		rig.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(project, name)), 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
	}
	stdin := fmt.Sprintf("\ufeff"+`{"hook_event_name":"PreToolUse","cwd":%q,"transcript_path":%q,"tool_name":"Bash","tool_input":{"command":"make","description":"Build it"}}`,
		project, filepath.Join(project, "log.jsonl"))
	for _, flags := range [][]string{nil, {"--no-goal"}} {
		cmd := o.As(rig.FullKey, append([]string{"hook", "claude"}, flags...)...)
		cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true", "GITHUB_ACTOR=octo", "GITHUB_SHA=abc123", "GITHUB_REPOSITORY=acme/shop", "GITHUB_RUN_ID=7")
		claudeBefore.wantAllowed(t, rig.Run(t, cmd, stdin))
	}
	r := o.requests()
	if got := fmt.Sprint([]string{r[0].Goal, r[0].Why, r[0].Branch, r[0].Actor, r[0].Commit, r[0].Link, r[0].Root, r[1].Goal}); got !=
		"[Fix the cart Build it fix-cart octo abc123 https://github.com/acme/shop/actions/runs/7 "+project+" ]" {
		t.Error(got)
	}
}

func TestTheHookFollowsLinksOutOfTheProject(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\neffects = ['read', 'edit']")
	project := t.TempDir()
	rig.Must(t, os.Symlink("/usr/share/doc", filepath.Join(project, "link")))
	for call, allowed := range map[string]bool{
		`"Bash","tool_input":{"command":"touch a"}`: true, `"Bash","tool_input":{"command":"touch link/a"}`: false,
		`"Bash","tool_input":{"command":"touch l*/a"}`: false, `"Bash","tool_input":{"command":"touch link/../a"}`: false,
		`"Write","tool_input":{"file_path":"x/../a","content":""}`: true, `"Write","tool_input":{"file_path":"link/../a","content":""}`: false,
	} {
		stdin := fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":%s}`, project, call)
		if result := o.hook(rig.AgentKey, stdin, "claude", "--timeout", "1s").Wait(); (result.Code == 0) != allowed {
			t.Errorf("%s: %+v", call, result)
		}
	}
}

func TestTheHookBringsReadsToTheRules(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'deny'\npaths = ['.env']")
	secret := claudeBefore.stdin("Read", `{"file_path":".env"}`)
	wantNoOpinion(t, o.hook(rig.AgentKey, secret, "claude", "--judge-reads=false").Wait())
	claudeBefore.wantDenied(t, o.hook(rig.AgentKey, secret, "claude").Wait(), "rules[0]")
	wantNoOpinion(t, o.hook(rig.PlanKey, claudeBefore.stdin("Read", `{"file_path":"main.go"}`), "claude").Wait())
}

func TestAHangUpWithdraws(t *testing.T) {
	// Under nohup the hook would inherit that the signal is ignored. It inherits no handler.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	o := newOffice(t, "")
	asking := rig.Launch(t, o.As(rig.AgentKey, "ask", "Hold on"))
	o.await("Hold on", wire.StatusPending)
	asking.Signal(syscall.SIGHUP)
	o.wantWithdrawn("Hold on")
}
