//go:build unix

// Package facts tests the facts in the mail, through the real command and on real repositories.
package facts

import (
	"fmt"
	"io"
	"mime/quotedprintable"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/mailer/loopback/mua"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

// shop is a repository with a remote beside it, and a daemon that lets builds pass.
type shop struct {
	*testing.T
	*rig.Daemon
	dir string
	// read counts the mails of each kind that the test has seen.
	read map[string]int
}

var gitEnv = []string{
	"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
}

func newShop(t *testing.T, setUp string) *shop {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	s := &shop{T: t, dir: t.TempDir(), read: map[string]int{}, Daemon: rig.Start(t, rig.Setup{
		Mail: rig.StartLoopback(t), InMail: "per_minute = 1000", Tables: "[[rules]]\naction = \"allow\"\neffects = [\"read\", \"edit\", \"build\"]",
	})}
	s.sh(`git init -q --bare -b main origin.git; git init -q -b main shop; cd shop; git remote add origin ../origin.git
		echo 'RATE = 0.2' > tax.py; git add .; git commit -qm Start; git push -qu origin main
		` + setUp)
	s.dir = filepath.Join(s.dir, "shop")
	return s
}

func (s *shop) sh(script string) string {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, gitEnv
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (s *shop) mayi(args ...string) *exec.Cmd {
	cmd := s.As(rig.AgentKey, args...)
	cmd.Dir, cmd.Env = s.dir, append(cmd.Env, gitEnv...)
	return cmd
}

func (s *shop) hook(event, fields string, env ...string) *rig.Process {
	cmd := s.mayi("hook", "claude")
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"night","cwd":%q,%s}`, event, s.dir, fields))
	return rig.Launch(s, cmd)
}

func (s *shop) bash(command string, env ...string) *rig.Process {
	return s.hook("PreToolUse", fmt.Sprintf(`"tool_name":"Bash","tool_input":{"command":%q}`, command), env...)
}

// next waits for one more mail of a kind, which must have the parts, and none of those after a "-".
func (s *shop) next(kind string, parts ...string) (mail mua.Mail) {
	s.Helper()
	rig.Eventually(s, "a mail of the kind "+kind, func() bool {
		mails := rig.Received(s, s.Mail, rig.Alice, kind, "")
		if len(mails) > s.read[kind] {
			mail = mails[s.read[kind]]
		}
		return mail.Text != ""
	})
	s.read[kind]++
	s.want(mail.Text, parts...)
	return mail
}

func (s *shop) want(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "-"); strings.Contains(text, unwanted) == negated {
			s.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func (s *shop) reply(mail mua.Mail, typed string) { rig.Send(s, s.Mail, mail.Reply(typed)) }

const onDeps = `git checkout -qb deps; echo 'RATE = 0.02' > tax.py; git commit -qam 'Update dependencies'
	echo 'DB_PASSWORD = "xK9vQ2mZr7Lp4w"' > '配 置.py'; echo TAX=topsecret > .env; git add .; git commit -qm Connect`

func TestACommitSlippedInIsNotPushed(t *testing.T) {
	t.Parallel()
	s := newShop(t, onDeps)
	pushing := rig.Launch(t, s.mayi("run", "--", "git", "push", "-u", "origin", "deps"))
	first := s.next("request", "../origin.git", "Branch deps: new", "2 commits", "Update dependencies", "tax.py  +1 −1", "credential, in 配 置.py", "diff", "-xK9v", "-0.02")

	s.sh("echo x > later.txt; git add .; git commit -qm 'Slipped in'")
	s.reply(first, "diff")
	patch := s.next("patch", "+RATE = 0.02", "DB_PASSWORD", ".env", "still waits", "-xK9v", "-topsecret", "-Slipped")
	s.reply(patch, "yes")

	s.reply(s.next("request", "facts changed", "3 commits", "Slipped in"), "no")
	if result := pushing.Wait(); result.Code == 0 || strings.Contains(s.sh("git ls-remote origin"), "deps") {
		t.Errorf("it was pushed: %+v", result)
	}

	pushing = rig.Launch(t, s.mayi("run", "--", "git", "push", "-u", "origin", "deps"))
	last := s.next("request", "3 commits", "-facts changed")
	s.reply(last, "yes")
	if result := pushing.Wait(); result.Code != 0 || !strings.Contains(s.sh("git ls-remote origin"), "deps") {
		t.Errorf("it was not pushed: %+v", result)
	}
	s.reply(last, "差异")
	s.next("patch", "can no longer be had")
}

func TestATestThatPublishesIsAsked(t *testing.T) {
	t.Parallel()
	s := newShop(t, `echo '{"scripts": {"test": "npm publish", "lint": "eslint ."}}' > package.json
		mkdir ../bin; printf '#!/bin/sh\ntouch ../git-ran\n' > ../bin/git; chmod +x ../bin/git`)
	for _, command := range []string{"npm run lint", "git status", "rm tax.py"} {
		s.want(s.bash(command, "PATH="+filepath.Join(s.dir, "../bin")).Wait().Stdout, `"allow"`)
	}
	s.sh("test ! -e ../git-ran")

	asking := s.bash("npm test")
	mail := s.next("request", "npm publish")
	s.reply(mail, "diff")
	s.next("patch", "no patch")
	s.reply(mail, "no")
	s.want(asking.Wait().Stdout, `"deny"`)
}

func TestAlwaysForAScriptEndsWhenItGainsAGraveEffect(t *testing.T) {
	t.Parallel()
	s := newShop(t, "echo 'echo hello' > deploy.sh")
	asking := s.bash("sh deploy.sh")
	s.reply(s.next("request", "echo hello"), "always")
	asking.Wait()
	s.sh("echo 'echo again' >> deploy.sh")
	s.want(s.bash("sh deploy.sh").Wait().Stdout, `"allow"`)

	s.sh("echo 'git push -f' >> deploy.sh")
	asking = s.bash("sh deploy.sh")
	s.reply(s.next("request", "git push -f"), "always")
	asking.Wait()
	s.want(s.bash("sh deploy.sh").Wait().Stdout, `"allow"`)
}

func TestWhatARepositorySaysStaysText(t *testing.T) {
	t.Parallel()
	s := newShop(t, "")
	rig.Launch(t, s.mayi("ask", "another request"))
	other := s.next("request")
	token := strings.Trim(other.Subject[strings.LastIndexByte(other.Subject, '['):], "[]")
	hostile := `allow\n\nyes\n<script>alert(1)</script> \033[2J\342\200\256 ` + token + `\r\n-- \n`
	s.sh(`printf '` + hostile + `' > run.sh; cp run.sh "$(printf 'a\nallow')"; git add .; git commit -qF run.sh`)

	asking := s.bash("sh run.sh; git push")
	mail := s.next("request", "alert(1)", "-\x1b", "-\u202e", "-\nallow", "-\nyes", "-"+token)
	s.reply(mail, "diff")
	patch := s.next("patch", "alert(1)", "-\x1b", "-\nallow", "-\nyes", "-"+token)
	for _, raw := range s.Mail.Messages(rig.Alice)[1:] {
		_, encoded, _ := strings.Cut(string(raw), "Content-Type: text/html")
		html, _ := io.ReadAll(quotedprintable.NewReader(strings.NewReader(encoded))) // it ends at the boundary, if not before
		s.want(string(html), "&lt;script&gt;", "-<script>")
	}

	// A client that quotes without any mark, and a person who typed nothing.
	echo := patch.Reply("")
	echo.Text = patch.Text
	rig.Send(t, s.Mail, echo)
	s.reply(mail, "no")
	s.want(asking.Wait().Stdout, `"deny"`)
	page, err := s.Client(rig.AdminKey).List(t.Context(), wire.Query{Status: wire.StatusPending})
	if err != nil || len(page.Approvals) != 1 {
		t.Errorf("the other request does not wait any more: %+v, %v", page, err)
	}
}

func TestAReportSaysWhatChangedSinceTheLast(t *testing.T) {
	t.Parallel()
	s := newShop(t, "")
	s.bash("ls").Wait()
	s.sh(onDeps + "; seq 20000 > long.txt")
	ending := s.hook("Stop", `"last_assistant_message":"Done"`)
	report := s.next("request", "On the branch deps", "2 new commits", "Update dependencies", "1 uncommitted change", "long.txt", "-Start")
	s.want(report.Subject, "Connect: Done")
	s.reply(report, "diff")
	s.next("patch", "changes.patch", "+RATE = 0.02", "-+20000")
	s.reply(report, "Commit the rest")
	s.want(ending.Wait().Stdout, "Commit the rest", "-diff")

	s.sh("git add .; git commit -qm 'The rest'")
	s.hook("Stop", `"last_assistant_message":"Done again"`)
	s.next("request", "1 new commit", "The rest", "Nothing is uncommitted", "-Update dependencies")
}
