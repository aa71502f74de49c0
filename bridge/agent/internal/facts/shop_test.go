//go:build unix

package facts

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
)

// shop is a real repository whose main branch is on a remote. That is a folder beside it.
type shop struct {
	*testing.T
	home, dir string
}

func TestMain(m *testing.M) {
	// The developer's own settings would change what git does.
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": "",
		"GIT_AUTHOR_NAME": "dev", "GIT_AUTHOR_EMAIL": "dev@example.com", "GIT_COMMITTER_NAME": "dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	} {
		_ = os.Setenv(name, value) // the names are valid
	}
	m.Run()
}

const opening = `
save() { mkdir -p "$(dirname "$1")"; echo "${3:-$2}" >> "$1"; git add -f "$1"; git commit -qm "$2"; }
`

func newShop(t *testing.T, setUp string) shop {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := shop{t, home, home}
	s.sh(`git init -q --bare -b main origin.git; git init -q -b main shop; cd shop; git remote add origin ../origin.git
		printf '*.log\nnode_modules\n' > .gitignore; git add .; save tax.py start 'RATE = 0.2'; git push -qu origin main
		` + setUp)
	s.dir = filepath.Join(home, "shop")
	return s
}

func (s shop) sh(script string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "sh", "-ec", opening+script)
	cmd.Dir = s.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (s shop) request(command string) wire.Request {
	return wire.Request{Command: command, Cwd: s.dir, Root: s.dir, Home: s.home}
}

// gather has no use for the time limit, which a busy machine would reach.
func (s shop) gather(command string) Found {
	return gather(s.Context(), s.request(command), recheckWithin)
}

var hashes = pattern(`(?m)^[0-9a-f]{7} `)

// shown writes facts as "!code(text) count [items] {body}", and then the added effects.
func shown(found Found) string {
	var text strings.Builder
	var write func(wire.Phrase)
	write = func(p wire.Phrase) {
		_, code, _ := strings.Cut(p.Code, ".")
		text.WriteString(strings.TrimPrefix(code, "item_"))
		if p.Text != "" {
			text.WriteString("(" + p.Text + ")")
		}
		if p.Count+p.Total > 0 {
			fmt.Fprint(&text, " ", p.Count)
		}
		if p.Code == "fact.item_lines" {
			fmt.Fprint(&text, "/", p.Total)
		}
		if p.Bytes > 0 {
			fmt.Fprintf(&text, " %dB", p.Bytes)
		}
		for _, item := range p.Items {
			text.WriteString(" ")
			write(item)
		}
	}
	for _, fact := range found.facts {
		if fact.Warning {
			text.WriteString("!")
		}
		if write(fact.Phrase); fact.Body != "" {
			text.WriteString(" {" + strings.ReplaceAll(hashes().ReplaceAllString(fact.Body, ""), "\n", "|") + "}")
		}
		text.WriteString("\n")
	}
	for _, added := range found.adds {
		fmt.Fprintln(&text, "adds", added.At, added.Effects)
	}
	return text.String()
}

// want takes parts that the text must have, and after a "-" ones that it must not.
func (s shop) want(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "-"); strings.Contains(text, unwanted) == negated {
			s.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// example is a repository, and what commands in it show.
type example struct {
	setUp    string
	commands map[string][]string
}

func check(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, e.setUp)
			for command, parts := range e.commands {
				t.Run(command, func(t *testing.T) { shop{t, s.home, s.dir}.want(shown(s.gather(command)), parts...) })
			}
		})
	}
}
