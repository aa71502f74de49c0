//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestDemoReadsTheLineAsAReply(t *testing.T) {
	t.Parallel()
	for typed, code := range map[string]int{
		"Yes, this is production\n": 1, "Yes, the small one\nyes\n": 0, "同意\n": 0, "always\r\n": 0, "yes": 0, "no\n": 1, "Yesterday I said no\n": 1, "": 1,
		"diff\nstatus\nyes\n": 0, "diff\n": 1,
	} {
		scratch := t.TempDir()
		demo := rig.Command(t, "demo")
		demo.Env = append(demo.Env, "TMPDIR="+scratch)
		wantResult(t, rig.Run(t, demo, typed), code, "Subject: [shop]", "git push", []string{"approved (human)", "denied (human)"}[code])
		if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
			t.Errorf("the demo left %v (%v)", left, err)
		}
	}
}

func TestDemoServesRealAgents(t *testing.T) {
	t.Parallel()
	serve := rig.Command(t, "demo", "--serve")
	serve.Stdin = strings.NewReader("allow\n")
	demo := rig.Launch(t, serve)
	rig.Eventually(t, "the demo's address", func() bool { return strings.Contains(demo.Stdout(), "mayi ask") })
	agent := rig.Command(t, "ask", "May I deploy?")
	agent.Env = append(agent.Env, slices.DeleteFunc(strings.Fields(demo.Stdout()), func(word string) bool { return !strings.HasPrefix(word, "MAYI_") })...)
	wantResult(t, rig.Run(t, agent, ""), 0, "approved (human)")
	demo.Signal(os.Interrupt)
	wantResult(t, demo.Wait(), 0, "May I deploy?")
}

// pendingID waits until the daemon has a pending request, and returns the newest.
func pendingID(t *testing.T, d *rig.Daemon) string {
	t.Helper()
	var page wire.Page
	rig.Eventually(t, "a pending request", func() bool {
		rig.Must(t, json.Unmarshal([]byte(d.Admin("list", "--status", "pending", "--json").Stdout), &page))
		return len(page.Approvals) > 0
	})
	return page.Approvals[0].ID
}

func TestAskExitsByTheCause(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail})
	silence := ask(t, d, "unanswered", "--timeout", "3")

	question := rig.Launch(t, d.As(rig.AgentKey, "ask", "Which region?", "--kind", "user_input"))
	rig.Answer(t, mail, rig.Alice, "Which region?", "eu-west-1")
	if result := question.Wait(); result.Code != 0 || result.Stdout != "eu-west-1\n" || !strings.Contains(result.Stderr, rig.Alice) {
		t.Errorf("a question gave %+v", result)
	}
	interrupted := ask(t, d, "interrupted")
	rig.Await(t, mail, rig.Alice, "request", "interrupted")
	interrupted.Signal(syscall.SIGTERM)
	wantResult(t, d.Admin("show", wantOutcome(t, interrupted, 1, wire.ViaCancelled).ID), 0, "denied (cancelled)")

	lowered := d.As(rig.FullKey, "ask", "x")
	lowered.Env = append(lowered.Env, "AGENTMAIL_PERMISSION_MODE=plan")
	wantResult(t, rig.Run(t, lowered, ""), 1, "denied (tier)")
	wantResult(t, rig.Run(t, d.As("not-a-key", "ask", "x"), ""), 4, "permanent-failure", "key")
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "ask", "x", "--url", "http://"+rig.FreeAddress(t)), ""), 4, "denied (transport)")
	for _, args := range [][]string{
		{"ask"}, {"ask", " "}, {"ask", "x", "--nope"}, {"ask", "x", "--tier", "root"}, {"ask", "x", "--timeout", "soon"},
		{"ask", "x", "--timeout", "99h"}, {"ask", "x", "--content-file", "missing"}, {"ask", "x", "--command", "rm \xff"}, {"asc"},
	} {
		wantResult(t, rig.Run(t, d.As(rig.FullKey, args...), ""), 2, "mayi: ")
	}
	wantOutcome(t, silence, 3, wire.ViaTimeout)
}

func TestRunRunsExactlyWhatWasShownOrNothing(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := rig.Start(t, rig.Setup{Mail: mail})
	run := d.As(rig.AgentKey, "run", "--summary", "odd words", "--", "sh", "-c", `cat; printf '[%s]' "$@"; exit 7`, "sh", "a b", "$(x)", "")
	run.Stdin = strings.NewReader("input ")
	running := rig.Launch(t, run)
	if text := rig.Await(t, mail, rig.Alice, "request", "odd words").Text; !strings.Contains(text, `'a b' '$(x)' ''`) {
		t.Errorf("the mail does not show the words as they are:\n%s", text)
	}
	rig.Answer(t, mail, rig.Alice, "odd words", "allow")
	if result := running.Wait(); result.Code != 7 || result.Stdout != "input [a b][$(x)][]" {
		t.Errorf("got %+v", result)
	}

	marker := filepath.Join(t.TempDir(), "marker")
	refused := rig.Launch(t, d.As(rig.AgentKey, "run", "touch", marker))
	rig.Answer(t, mail, rig.Alice, "Run touch", "no")
	wantResult(t, refused.Wait(), 126, "denied (human)")
	wantResult(t, rig.Run(t, d.As(rig.PlanKey, "run", "--", "touch", marker), ""), 126, "denied (tier)")
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "run", "--kind", "user_input", "--", "touch", marker), ""), 126, "question")
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "run", "--command", "ls", "--", "touch", marker), ""), 2, "--command")
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "run", "--", "no-such-program"), ""), 126, "not found")
	if _, err := os.Stat(marker); err == nil {
		t.Error("a command ran without approval")
	}
}

func TestTheQueueFromATerminal(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t)})
	scope := []string{"--tool", "Bash", "--session", "s", "--cwd", t.TempDir()}
	const command = "rm -rf build\nStatus     approved"
	asking := ask(t, d, "tidy\x1b[2J\u202e up", append(scope, "--command", command)...)
	id := pendingID(t, d)
	wantResult(t, d.Admin("list"), 0, id, `tidy\x1b[2J\u202e up`, "left")
	if shown := d.Admin("show", id).Stdout; strings.ContainsAny(shown, "\x1b\u202e") || strings.Count(shown, "\nStatus") != 1 {
		t.Errorf("the agent's text did not stay text:\n%s", shown)
	}
	wantResult(t, rig.Run(t, d.As(rig.AdminKey, "__complete", "approve", ""), ""), 0, id)
	wantResult(t, rig.Run(t, d.As(rig.AgentKey, "approve", id), ""), 1, "admin key")
	wantResult(t, d.Admin("approve", id, "--always", "--note", "fine"), 0, "approved (human)")
	if got := wantOutcome(t, asking, 0, wire.ViaHuman); got.DecidedBy != "admin:admin" || got.Note != "fine" {
		t.Errorf("got %+v", got)
	}
	wantResult(t, d.Admin("deny", id), 1, "already decided", "approved")

	var list wire.GrantList
	rig.Must(t, json.Unmarshal([]byte(d.Admin("grants", "list", "--json").Stdout), &list))
	wantResult(t, rig.Run(t, d.As(rig.AgentKey, append([]string{"explain", "--command", command}, scope...)...), ""), 0, "approved (grant)", list.Grants[0].ID)
	wantResult(t, d.Admin("grants", "revoke", list.Grants[0].ID), 0)
	wantResult(t, d.Admin("grants", "list"), 0, "No grants")
	asking = ask(t, d, "again", scope...)
	wantResult(t, d.Admin("deny", pendingID(t, d), "--note", "enough"), 0)
	wantOutcome(t, asking, 1, wire.ViaHuman)
	wantResult(t, d.Admin("list", "--limit", "1"), 0, "again", "There are more")
	wantResult(t, d.Admin("list", "--limit", "1", "--all"), 0, "again", "tidy")
}

func TestReloadTakesAGoodFileAndRefusesABadOne(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t)})
	reload := func(tables, logged string) {
		d.Tables = tables
		d.WriteConfig()
		d.Signal(syscall.SIGHUP)
		rig.Eventually(t, logged, func() bool { return strings.Contains(d.Stderr(), logged) })
	}
	explain := func() rig.Result {
		return rig.Run(t, d.As(rig.AgentKey, "explain", "--tool", "Bash", "--command", "sudo git -C . push"), "")
	}
	wantResult(t, explain(), 0, "ask:", rig.Alice)
	reload("[[rules]]\nname = 'no pushing'\naction = 'deny'\ncommands = ['git push']", "reloaded")
	wantResult(t, explain(), 0, "denied (rule)", "no pushing")
	reload("[[rules]]\naction = 'allow'\ncomands = ['git push']", "comands")
	wantResult(t, explain(), 0, "denied (rule)", "no pushing")
}

func TestAuditVerifyNamesTheFirstBadEntry(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t)})
	for range 3 {
		wantResult(t, rig.Run(t, d.As(rig.PlanKey, "ask", "x"), ""), 1)
	}
	wantResult(t, d.Admin("audit", "verify"), 0, "6 entries")
	lines := slices.Collect(strings.Lines(d.Admin("audit", "export").Stdout))
	verify := func(lines ...string) rig.Result {
		path := filepath.Join(t.TempDir(), "audit.jsonl")
		rig.Must(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
		return rig.Run(t, rig.Command(t, "audit", "verify", path), "")
	}
	wantResult(t, verify(lines...), 0, "6 entries")
	wantResult(t, verify(slices.Delete(slices.Clone(lines), 2, 3)...), 1, "entry 3", "missing")
	wantResult(t, verify(lines[:5]...), 1, "entry 6", "missing")
	lines[3] = strings.Replace(lines[3], `"denied"`, `"approved"`, 1)
	wantResult(t, verify(lines...), 1, "entry 4", "edited")
}
