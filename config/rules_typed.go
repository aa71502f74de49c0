package config

import (
	"slices"
	"strings"
)

// readAsMeant mends the entries of a deny or an ask rule that are typed in another program's
// style, or with a slip. A rule that approves is never widened: it gets a warning.
func (f *file) readAsMeant(at place, rule *Rule) {
	for _, matcher := range []struct {
		name    string
		entries *[]string
		mend    func(string) []string
	}{
		{"tools", &rule.Tools, mendNames}, {"keys", &rule.Keys, mendNames}, {"projects", &rule.Projects, mendNames},
		{"paths", &rule.Paths, mendPaths}, {"commands", &rule.Commands, mendCommands},
	} {
		for i, entry := range slices.Clone(*matcher.entries) {
			meant := slices.DeleteFunc(matcher.mend(typography.Replace(entry)), func(text string) bool { return text == "" })
			if len(meant) == 0 || slices.Equal(meant, []string{entry}) || matcher.name == "commands" && slices.Equal(strings.Fields(meant[0]), strings.Fields(entry)) {
				continue
			}
			if rule.Action.Permits() {
				f.warn(at.key(matcher.name).index(i), "%q is taken as it stands, and so is unlikely to match; perhaps you mean %q", entry, meant)
				continue
			}
			// The entry stays too, where it is valid: a file's name may well have a comma in it.
			if matcher.name == "commands" || checkPathGlob(entry) != nil {
				(*matcher.entries)[i], meant = meant[0], meant[1:]
			}
			*matcher.entries = append(*matcher.entries, meant...)
		}
	}
}

// typography undoes what editors and web pages make of spaces and hyphens.
var typography = strings.NewReplacer("\u00a0", " ", "\u3000", " ", "\u200b", "", "\ufeff", "", "，", ",", "—", "--", "–", "-", "‑", "-", "‐", "-", "−", "-")

func splitList(entry string) []string {
	if strings.ContainsAny(entry, "{[") { // a comma there is for checkGlob to explain, or part of a class
		return []string{strings.TrimSpace(entry)}
	}
	items := strings.Split(entry, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// insideTool takes what Claude Code's permissions write as Tool(what) apart.
func insideTool(entry string) (tool, inside string) {
	tool, inside, found := strings.Cut(entry, "(")
	if !found || !strings.HasSuffix(inside, ")") || tool == "" || strings.ContainsAny(tool, " /.") {
		return "", entry
	}
	return tool, strings.TrimSuffix(inside, ")")
}

func mendNames(entry string) []string {
	names := splitList(entry)
	for i, name := range names {
		if tool, _ := insideTool(name); tool != "" {
			names[i] = tool
		}
	}
	return names
}

func mendPaths(entry string) []string {
	paths := splitList(entry)
	for i, name := range paths {
		_, name = insideTool(name)
		if !strings.Contains(name, `\[`) && (len(name) < 3 || name[1:3] != `:\`) {
			paths[i] = strings.ReplaceAll(name, `\`, "/")
		}
	}
	return paths
}

func mendCommands(entry string) []string {
	commands := []string{strings.TrimSpace(entry)}
	if strings.Contains(entry, ", ") { // without the space it may be an argument, as in kubectl delete pods,services
		commands = splitList(entry)
	}
	for i, command := range commands {
		_, command = insideTool(command)
		commands[i] = strings.TrimSpace(strings.TrimPrefix(strings.TrimSuffix(command, ":*"), "$ "))
	}
	return commands
}
