package grants

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell"
)

// The kinds of request that are more than the command that they may carry.
const (
	kindFileChange  = "file_change"
	kindPermissions = "permissions"
)

// coverWithRules adds what the read or the allow rules cover, and reports whether the whole call now is.
func (h *hearing) coverWithRules(action config.Action) bool {
	var coveredPaths []bool
	for i := range h.settings.Rules {
		rule := &h.settings.Rules[i]
		if rule.Action != action || !h.selectedBy(rule) || h.writesDespite(rule) {
			continue
		}
		h.covering = finding{match: shell.Yes, rule: rule, index: i}
		switch {
		case len(rule.Commands) > 0:
			if h.coverWithCommands(rule) {
				return true
			}
		case len(rule.Paths) == 0:
			return true
		case h.Command == "" && h.Kind != kindPermissions && len(h.Paths) > 0:
			if cover(&coveredPaths, h.Paths, func(name string) bool { return h.within(rule, name) }) {
				return true
			}
		}
	}
	return false
}

// writesDespite reports a change of files under a read rule that names no tool, and so cannot have meant it.
func (h *hearing) writesDespite(rule *config.Rule) bool {
	return rule.Action == config.ActionRead && len(rule.Tools) == 0 && (h.Content != "" || h.Kind == kindFileChange)
}

// isOnlyCommand reports that the call asks for nothing beyond its command and, perhaps, its paths.
func (c Call) isOnlyCommand() bool {
	return c.Command != "" && c.Content == "" && c.Kind != kindFileChange && c.Kind != kindPermissions
}

// pathsAreIn reports that the call's paths only repeat what its command says.
func (c Call) pathsAreIn(plain *shell.Plain) bool {
	if len(c.Paths) == 0 {
		return true
	}
	named := map[string]bool{}
	for _, words := range plain.Commands {
		for _, word := range words[1:] {
			named[files.Clean(word, c.Cwd)] = true
		}
	}
	return !slices.ContainsFunc(c.Paths, func(name string) bool { return !named[files.Clean(name, c.Cwd)] })
}

func (h *hearing) coverWithCommands(rule *config.Rule) bool {
	if !h.isOnlyCommand() {
		return false
	}
	plain := h.script.Plain()
	if len(rule.Paths) == 0 && !h.pathsAreIn(plain) {
		return false
	}
	if len(rule.Paths) > 0 && (!h.allWithin(rule, h.Paths) || !h.allWithin(rule, plain.Inputs) || slices.ContainsFunc(plain.Commands, changesDir)) {
		return false
	}
	return cover(&h.covered, plain.Commands, func(words []string) bool {
		for _, entry := range rule.Commands {
			leading := strings.Fields(entry)
			if len(leading) > 0 && len(words) >= len(leading) && slices.Equal(words[:len(leading)], leading) &&
				!excepted(rule, words) && h.operandsWithin(rule, words[len(leading):]) {
				h.covering.entry = entry
				return true
			}
		}
		return false
	})
}

// cover marks the items that are covered, and reports whether all now are. No items is no cover.
func cover[T any](marks *[]bool, items []T, covers func(T) bool) bool {
	if *marks == nil {
		*marks = make([]bool, len(items))
	}
	for i, item := range items {
		(*marks)[i] = (*marks)[i] || covers(item)
	}
	return len(items) > 0 && !slices.Contains(*marks, false)
}

func excepted(rule *config.Rule, words []string) bool {
	return slices.ContainsFunc(rule.Except, func(entry string) bool {
		return shell.NewCommand(words).Meets(shell.NewPattern(entry)) != shell.No
	})
}

func changesDir(words []string) bool {
	return words[0] == "cd" || words[0] == "pushd" || words[0] == "popd"
}

// operandsWithin takes every argument for a path, if the rule has paths. With none, the command works on its folder.
func (h *hearing) operandsWithin(rule *config.Rule, args []string) bool {
	if len(rule.Paths) == 0 {
		return true
	}
	var names []string
	for i, arg := range args {
		if arg == "--" {
			names = append(names, args[i+1:]...)
			break
		}
		option, value, hasValue := strings.Cut(arg, "=")
		if hasValue {
			names = append(names, value)
		}
		if !strings.HasPrefix(arg, "-") {
			names = append(names, arg)
		} else if strings.ContainsAny(option, "/.") {
			return false // -f../x
		}
	}
	if len(names) == 0 && len(h.Paths) == 0 {
		names = []string{"."}
	}
	return h.allWithin(rule, names)
}

func (h *hearing) allWithin(rule *config.Rule, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !h.within(rule, name) })
}

func (h *hearing) within(rule *config.Rule, name string) bool {
	i := slices.IndexFunc(rule.Paths, func(pattern string) bool { return files.Covers(pattern, name, h.Cwd) })
	if i >= 0 {
		h.covering.entry = rule.Paths[i]
	}
	return i >= 0
}
