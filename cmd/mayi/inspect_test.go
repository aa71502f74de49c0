package main

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const savedReply = "From: Alice <alice@example.com>\nSubject: Re: Push [mayi-k3v7q2xw5nfa6tzr4hdm]\n" +
	"In-Reply-To: <mayi-k3v7q2xw5nfa6tzr4hdm.request@example.com>\n\n" +
	"lgtm\n\nBye \x1b[2J mayi-k3v7q2xw5nfa6tzr4hdm\n\n> Push\n"

// runInspect runs the command for a user who has no settings.
func runInspect(t *testing.T, stdin io.Reader, args ...string) (string, error) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("MAYI_CONFIG", "")
	var out strings.Builder
	root := rootCommand()
	root.SetArgs(append([]string{"inspect"}, args...))
	root.SetIn(stdin)
	root.SetOut(&out)
	err := root.Execute()
	return out.String(), err
}

func TestInspect(t *testing.T) {
	dir := t.TempDir()
	mail, settings := filepath.Join(dir, "reply.eml"), filepath.Join(dir, "mayi.toml")
	for path, content := range map[string]string{mail: savedReply, settings: "[replies]\nallow = [\"lgtm\"]\n"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const bounce = "From: MAILER-DAEMON@example.com\n\n550 no such user\n"
	for _, c := range []struct {
		stdin      string
		args, want []string
	}{
		{"", []string{mail}, []string{"Answer     deny\n", "Subject    Re: Push [mayi-…]\n", "Typed      │ lgtm\n", "│ Bye \\x1b[2J\n"}},
		{"", []string{mail, "--config", settings}, []string{"Answer     allow\n"}},
		{savedReply, []string{"--json", "-"}, []string{`"kind": "reply"`, `"typed": "lgtm\n\nBye \u001b[2J"`, `"mayi-k3v7q2xw5nfa6tzr4hdm.request@example.com"`}},
		{bounce, []string{"--json", "-"}, []string{`"kind": "bounce"`, `"answer": ""`, `550 no such user"`, `"message_ids": []`}},
	} {
		out, err := runInspect(t, strings.NewReader(c.stdin), c.args...)
		for _, want := range c.want {
			if err != nil || !strings.Contains(out, want) {
				t.Errorf("%q: want %q, got %v and\n%s", c.args, want, err, out)
			}
		}
	}
	for cause, args := range map[string][]string{
		"larger than 32 MiB": {"-"}, // stdin never ends
		"not a mail message": {settings},
		"absent.eml":         {"absent.eml"},
		"absent.toml":        {mail, "--config", "absent.toml"},
	} {
		if out, err := runInspect(t, rand.Reader, args...); out != "" || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: want %q, got %v and %q", args, cause, err, out)
		}
	}
}
