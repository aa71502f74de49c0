package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func startWith(t *testing.T, tables string) *rig.Daemon {
	t.Parallel()
	return rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t), Tables: tables})
}

func TestAnAnswerReachesAProgramAsItWasTyped(t *testing.T) {
	d := startWith(t, "")
	for typed, want := range map[string]string{"2": "b", "mayi-deploymentcontrollerprod.internal": "mayi-deploymentcontrollerprod.internal"} {
		summary := "Which of " + strings.Repeat("x", len(typed)) + "?"
		asking := rig.Launch(t, d.As(rig.AgentKey, "ask", summary, "--kind", "user_input", "--option", "a", "--option", "b"))
		rig.Answer(t, d.Mail, rig.Alice, summary, typed)
		if got := asking.Wait(); got.Stdout != want+"\n" || got.Code != 0 {
			t.Errorf("%q: %+v", typed, got)
		}
	}
	asking := rig.Launch(t, d.As(rig.AgentKey, "ask", "Where?", "--kind", "user_input"))
	rig.Await(t, d.Mail, rig.Alice, "request", "Where?")
	page, err := d.Client(rig.AdminKey).List(t.Context(), wire.Query{Status: wire.StatusPending})
	rig.Must(t, err)
	wantResult(t, d.Admin("approve", page.Approvals[0].ID, "--note", "东京\u3000二区"), 0)
	wantResult(t, asking.Wait(), 0, "东京\u3000二区")
}

func TestAskTakesARequestAsJSON(t *testing.T) {
	d := startWith(t, "[[rules]]\naction = 'allow'\ntools = ['refund']\narguments = { euros = '[0-9]' }")
	const small = `{"summary":"Refund","tool":"refund","arguments":{"euros":5},"tier":"full"}`
	wantResult(t, rig.Run(t, d.As(rig.AgentKey, "ask", "--input", "-", "--json"), small), 0, `"allowed": true`)
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "ask", "--input", "-", "--tier", "plan"), small), 1, "tier")
	wantResult(t, rig.Run(t, d.As(rig.AgentKey, "ask", "--input", "-"), `{"summary":"x","comand":"rm"}`), 2, "comand")
}

func TestNotifyAndRunReportWaitForNoAnswer(t *testing.T) {
	d := startWith(t, "")
	wantResult(t, rig.Run(t, d.As(rig.AgentKey, "notify", "Import done", "--content-file", "-"), "**7** rows"), 0)
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "run", "--report", "--", "sh", "-c", "seq 1000; exit 3"), ""), 3, "500\n")
	if mail := rig.Await(t, d.Mail, rig.Alice, "request", "exit status 3"); !strings.Contains(mail.Text, "1000\n") && !strings.Contains(mail.Text, "1000\r") || strings.Contains(mail.Text, " 500") {
		t.Errorf("the mail says:\n%s", mail.Text)
	}
	rig.Await(t, d.Mail, rig.Alice, "request", "Import done")
}

func TestRunReportsInTheDaemonsLanguage(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t), Top: "language = 'zh'\napprovers = ['" + rig.Alice + "']"})
	for _, c := range []struct {
		end, subject string
		code         int
	}{{"exit 3", "退出码 3：sh -c", 3}, {"kill $$", "被信号终止（terminated）：sh -c", 143}} {
		wantResult(t, rig.Run(t, d.As(rig.FullKey, "run", "--report", "--", "sh", "-c", `printf '%s\n' \*\*7\*\*; `+c.end), ""), c.code)
		mail := rig.Await(t, d.Mail, rig.Alice, "request", c.subject)
		if !strings.Contains(mail.Text, "运行了") || !strings.Contains(mail.Text, "**7**") {
			t.Errorf("the mail says:\n%s", mail.Text)
		}
	}
}

func TestSessionsAreListedStoppedAndResumed(t *testing.T) {
	d := startWith(t, "")
	ask := func() rig.Result {
		return rig.Run(t, d.As(rig.FullKey, "ask", "go", "--session", "night", "--goal", "Fix the cart"), "")
	}
	wantResult(t, ask(), 0)
	wantResult(t, d.Admin("sessions", "stop", "night"), 0)
	wantResult(t, ask(), 1, "stop")
	wantResult(t, d.Admin("sessions", "list"), 0, "night", "stopped", "Fix the cart")
	wantResult(t, rig.Run(t, d.As(rig.FullKey, "sessions", "resume", "night"), ""), 1)
	wantResult(t, d.Admin("sessions", "resume", "night"), 0)
	wantResult(t, ask(), 0)
}

func TestExplainShowsEachPart(t *testing.T) {
	d := startWith(t, "[[rules]]\nname = 'builds'\naction = 'allow'\neffects = ['build']")
	wantResult(t, rig.Run(t, d.As(rig.AgentKey, "explain", "--root", "/srv/shop", "--cwd", "/srv/shop", "--command", "go test ./... && git push"), ""), 0,
		"build    allow rule builds", "publish  nothing (needs a person)")
}

func TestRulesAreTriedOnTheHistory(t *testing.T) {
	d := startWith(t, "")
	decide := func(command string, decision wire.Decision) {
		asked, err := d.Client(rig.AgentKey).Create(t.Context(), wire.Request{Summary: command, Tool: "Bash", Command: command, Cwd: "/srv/shop", Root: "/srv/shop", ProjectID: "shop"})
		rig.Must(t, err)
		_, err = d.Client(rig.AdminKey).Decide(t.Context(), asked.ID, wire.Ruling{Decision: decision})
		rig.Must(t, err)
	}
	for range 3 {
		for _, command := range []string{"make docs", "git push", "git reset --hard", "cat .env", "sudo make install", "python3 -c 1"} {
			decide(command, wire.Approved)
		}
	}
	decide("git push origin main", wire.Denied)

	suggested := d.Admin("rules", "suggest")
	if wantResult(t, suggested, 0, `commands = ["make docs"]`); strings.Count(suggested.Stdout, "[[rules]]") != 1 {
		t.Errorf("it suggests:\n%s", suggested.Stdout)
	}
	draft := filepath.Join(t.TempDir(), "draft.toml")
	rig.Must(t, os.WriteFile(draft, []byte(suggested.Stdout+"[[rules]]\naction = 'allow'\neffects = ['publish']"), 0o600))
	wantResult(t, d.Admin("rules", "test", draft), 0, "7 of 19 requests would change", "1 that a person denied")

	for flags, some := range map[string]bool{"--project shop --key agent --since 2020-01-01": true, "--project other": false, "--key ci": false, "--until 2020-01-01": false} {
		export := d.Admin(append([]string{"audit", "export"}, strings.Fields(flags)...)...)
		if export.Code != 0 || strings.Contains(export.Stdout, "irreversible") != some {
			t.Errorf("%s: %.300s%s", flags, export.Stdout, export.Stderr)
		}
	}
}

func TestAKeyIsAddedAndItsSecretReplacedWithoutAGap(t *testing.T) {
	d := startWith(t, "")
	var secrets []string
	for _, flags := range []string{"--add --tier full --approver bob@lab.test", "--rotate", "--rotate"} {
		file := filepath.Join(t.TempDir(), "client.toml")
		var made struct{ Key string }
		result := d.Admin(append([]string{"key", "new", "bobs", "--json", "--client-file", file}, strings.Fields(flags)...)...)
		if json.Unmarshal([]byte(result.Stdout), &made) != nil {
			t.Fatalf("%+v", result)
		}
		secrets = append(secrets, file)
	}
	wantResult(t, d.Admin("key", "new", "bobs", "--add"), 1, "--rotate")
	d.Stop()
	d.Up()
	for _, file := range secrets {
		cmd := rig.Command(t, "ask", "hello")
		cmd.Env = append(cmd.Env, "MAYI_CLIENT_FILE="+file)
		wantResult(t, rig.Run(t, cmd, ""), 0, "approved")
	}
}
