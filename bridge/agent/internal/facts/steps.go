package facts

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/grants"
)

// is reports whether the step is one of those commands, such as "git push".
func is(step grants.Step, commands ...string) bool {
	return slices.Contains(commands, strings.Join(step.Path, " "))
}

func program(step grants.Step) string {
	if len(step.Path) > 0 {
		return step.Path[0]
	}
	if len(step.Words) > 0 {
		return filepath.Base(string(step.Words[0]))
	}
	return ""
}

// has reports whether any of the options was given, by its main name in the table of programs.
func has(step grants.Step, options ...string) bool { return len(values(step, options...)) > 0 }

func values(step grants.Step, options ...string) (given []grants.Word) {
	for _, option := range step.Options {
		if slices.Contains(options, option.Name) {
			given = append(given, option.Value)
		}
	}
	return given
}

// typedValues is values for options that the table need not know to take one.
func typedValues(step grants.Step, options ...string) (given []grants.Word) {
	for i, word := range step.Words {
		name, value, attached := strings.Cut(string(word), "=")
		if len(name) > 2 && name[0] == '-' && name[1] != '-' && !slices.Contains(options, name) { // -Fnotes.md
			name, value, attached = name[:2], string(word[2:]), true
		}
		switch {
		case !slices.Contains(options, name):
		case attached:
			given = append(given, grants.Word(value))
		case i+1 < len(step.Words):
			given = append(given, step.Words[i+1])
		}
	}
	return given
}

// known returns the words, unless only running the command would tell one of them.
func known(words []grants.Word) (texts []string, err error) {
	for _, word := range words {
		if !word.Known() {
			return nil, errUnknown
		}
		texts = append(texts, string(word))
	}
	return texts, nil
}

// pathspecs are a git command's operands. Git expands the wildcards that the shell would have.
func pathspecs(words []grants.Word) (specs []string, err error) {
	for _, word := range words {
		if word.Expands() {
			return nil, errUnknown
		}
		specs = append(specs, word.String())
	}
	return specs, nil
}

// changesGit reports a step of git's that may move a branch, or change the index or the files.
func changesGit(step grants.Step) bool {
	effects := step.Effects
	return program(step) == "git" && !is(step, "git push") && (effects.Has("edit") || effects.Has("irreversible") || effects.Has("control") || effects.Has("run"))
}

// changesFile returns a test for the steps that may change what is at an absolute path, or beneath it.
func changesFile(path string) func(grants.Step) bool {
	return func(step grants.Step) bool {
		if is(step, "chmod", "mkdir", "git add", "git commit", "git tag", "git branch") {
			return false
		}
		return changesGit(step) || slices.ContainsFunc(step.Changes, func(changed grants.Word) bool {
			changed = grants.Word(filepath.Clean(string(changed)))
			return changed.Could(path) || isBeneath(path, string(changed)) || isBeneath(string(changed), path)
		})
	}
}

// isBeneath reports whether path is folder, or lies in it.
func isBeneath(path, folder string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

// pattern compiles at the first use, since a hook starts for every call.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
