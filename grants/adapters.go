package grants

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/grants/internal/shell/survey"
	"github.com/mayi/mayi/store"
)

// IsOwnTool reports whether a tool of that name is taken for a host's own, whose effects are known.
// An adapter marks the call as opaque if it is in fact an MCP server's.
func IsOwnTool(name string) bool { return effects.IsOwnTool(name) }

// IsHarmless reports whether a call to one of a host's own tools touches nothing outside the agent.
// The adapter must then mark its request read-only.
func IsHarmless(host, tool string, arguments []byte) bool {
	return effects.IsHarmless(host, tool, arguments)
}

// StartsElsewhere reports whether a subagent with these arguments may work where no hook sees its calls.
func StartsElsewhere(arguments []byte) bool { return effects.StartsElsewhere(arguments) }

// NamedPaths returns the absolute paths that a command might touch, with its wildcards as * and ?.
// An adapter looks for links along them, which the daemon cannot see.
func NamedPaths(command, cwd, home string) []string {
	found := survey.Of(shell.New(command))
	dirs := []string{cwd}
	var paths []string
	add := func(word shell.Word) {
		if _, value, isSetting := strings.Cut(string(word), "="); isSetting {
			word = shell.Word(value)
		}
		name := word.String()
		switch {
		case word.Expands() || word.IsOption() || name == "" || len(name) > 4096 || strings.Contains(name, "\n"):
		case strings.HasPrefix(name, "~/"):
			paths = append(paths, home+name[1:])
		case strings.HasPrefix(name, "/") || files.HasDrive(name):
			paths = append(paths, name)
		default:
			for _, dir := range dirs {
				paths = append(paths, dir+"/"+name)
			}
		}
	}
	words := strings.Fields(command)
	for i, word := range words { // as in git -C and env --chdir
		if option, value, attached := strings.Cut(word, "="); slices.Contains([]string{"-C", "--chdir", "--directory", "--cwd"}, option) {
			if !attached {
				value = words[min(i+1, len(words)-1)]
			}
			found.Dirs = append(found.Dirs, shell.Literal(strings.Trim(value, `'"`)))
		}
	}
	for _, dir := range found.Dirs {
		before := len(paths)
		add(dir)
		if len(dirs) < 16 {
			dirs = append(dirs, paths[before:]...)
		}
	}
	for _, word := range found.Named {
		add(word)
	}
	return paths
}

// IsSecretFile reports whether reading the file has the effect secret. It goes by the name alone, so ask about a link's
// target too. root is the project's folder, at which a relative path starts; it and home may be empty.
func IsSecretFile(path, root, home string) bool {
	return effects.IsSecretFile(path, store.Action{Root: root, Home: home})
}
