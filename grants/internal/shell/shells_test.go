//go:build integration

package shell_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/grants/internal/shell/survey"
	"github.com/mayi/mayi/store"
)

var (
	scripts = flag.Int("scripts", 1000, "how many random scripts to compare with each shell")
	seed    = flag.Uint64("seed", 1, "seed of the random scripts")
)

// The only slash follows a >, so no script can name anything outside its folder but /dev/null.
var fragments = []string{
	"a", "a ", "a ", "b ", "b", "a p", "a p ", "p", " ", " ", "\t", "\n", "\n", ";", "; ", " && ", " | ", "\r", "#", " #", "\\", "\\\n", " \\\n",
	"'", "'", `"`, `"`, "''", "`", "$", "$(", "(", ")", "{ ", "; }", "{", "}", ",", "=", "x=", "$x", "$'", "!", "*", "[", "]", "~", "-", "2",
	">/dev/null ", " &>/dev/null ", ">", "<", ">&2", ">&-", " 2>&1", "<<<", " <<E\n", " <<'E'\n", " <<-E\n", "\nE\n", "E", "sh -c ", "sh -c '", "eval ",
}

// TestAgainstRealShells runs random scripts where the only programs are two that record their arguments.
func TestAgainstRealShells(t *testing.T) {
	for _, name := range []string{"bash", "dash"} {
		t.Run(name, func(t *testing.T) {
			box := newSandbox(t, name)
			random := rand.New(rand.NewPCG(*seed, 0))
			plains, suspect := 0, 0
			for range *scripts {
				source := []string{"a ", "b ", "a p", ""}[random.IntN(4)]
				for range 1 + random.IntN(9) {
					source += fragments[random.IntN(len(fragments))]
				}
				script := shell.New(source)
				commands := effects.Read(store.Action{Command: source}, script).Plain.Commands
				if len(commands) == 0 && survey.Of(script).Runs("a p") != survey.No {
					suspect++
					continue
				}
				ran, wrote := box.run(t, source)
				if len(commands) > 0 {
					plains++
				}
				// A rule that covers eval or sh has covered whatever they run.
				delegates := slices.ContainsFunc(commands, func(c []shell.Word) bool { return c[0] == "eval" || c[0] == "sh" })
				for _, words := range ran {
					if len(commands) > 0 && !delegates && !slices.ContainsFunc(commands, func(c []shell.Word) bool { return slices.EqualFunc(c, words, shell.Word.Could) }) {
						t.Errorf("%q was read as %q, but ran %q", source, commands, words)
					}
					if words[0] == "a" && slices.Contains(words, "p") && survey.Of(script).Runs("a p") == survey.No {
						t.Errorf("%q ran %q unseen", source, words)
					}
				}
				if wrote && len(commands) > 0 && !delegates {
					t.Errorf("%q was read as plain, but wrote a file", source)
				}
			}
			if t.Logf("%d plain, %d suspect", plains, suspect); plains < *scripts/20 {
				t.Error("too few scripts were plain for the comparison to mean anything")
			}
		})
	}
}

type sandbox struct{ shell, bin, root string }

func newSandbox(t *testing.T, name string) sandbox {
	program, err := exec.LookPath(name)
	if err != nil {
		t.Fatal(err)
	}
	box := sandbox{program, t.TempDir(), t.TempDir()}
	for _, recorder := range []string{"a", "b"} {
		text := "#!/bin/sh\nprintf '%s\\0' " + recorder + " \"$@\" >\"$RECORDS/$$\"\n"
		if err := os.WriteFile(filepath.Join(box.bin, recorder), []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(program, filepath.Join(box.bin, "sh")); err != nil {
		t.Fatal(err)
	}
	return box
}

func (b sandbox) run(t *testing.T, source string) (ran [][]string, wrote bool) {
	folder := func() string {
		dir, err := os.MkdirTemp(b.root, "")
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	work, records := folder(), folder()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.shell, "-c", "--", source)
	cmd.Dir, cmd.Env = work, []string{"PATH=" + b.bin, "HOME=" + work, "RECORDS=" + records}
	_, _ = cmd.CombinedOutput() // most scripts fail, and reading their output waits for background jobs
	names, _ := filepath.Glob(filepath.Join(records, "*"))
	for _, name := range names {
		if text, _ := os.ReadFile(name); len(text) > 0 {
			ran = append(ran, strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00"))
		}
	}
	written, _ := os.ReadDir(work)
	return ran, len(written) > 0
}
