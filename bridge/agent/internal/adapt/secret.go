package adapt

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/agent/internal/links"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/internal/credential"
	"github.com/mayi/mayi/grants"
)

// isSecret reports whether a file, or the one that a link there leads to, is one that mayi must not read or show.
func isSecret(cwd, path string) bool {
	var finder links.Finder
	root := origin.Root(cwd)
	home, _ := os.UserHomeDir() // without one, files are known by their names alone
	return grants.IsSecretFile(path, root, home) || grants.IsSecretFile(finder.Follow(path), finder.Follow(root), finder.Follow(home))
}

var settingName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-\s*(?:export )?"?[\w.-]{1,40}"?\s*[=:][^=\n]`) })

// addedLines keeps of hunks the new lines, and the names of the settings that go. A line that only moves is not new.
func addedLines(hunks string) string {
	removed := map[string]bool{}
	for line := range strings.Lines(hunks) {
		if line[0] == '-' {
			removed[strings.TrimSpace(line[1:])] = true
		}
	}
	var out strings.Builder
	for line := range strings.Lines(hunks) {
		switch name := settingName().FindString(line); {
		case strings.HasPrefix(line, "@@"):
			out.WriteString("@@\n")
		case line[0] == '+' && !removed[strings.TrimSpace(line[1:])]:
			out.WriteString(endLine(line))
		case name != "":
			out.WriteString(line[:1] + name[1:strings.IndexAny(name, "=:")+1] + credential.Redacted + "\n")
		case line[0] == '-' || line[0] == '+':
			out.WriteString(line[:1] + credential.Redacted + "\n")
		}
	}
	return out.String()
}
