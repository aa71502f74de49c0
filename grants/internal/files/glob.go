package files

import (
	"path"
	"slices"
	"strings"
)

// matches compares a path with a pattern, name by name. ** stands for any number of names.
// meets is also told which of the pattern's names it is given.
func matches(pattern, names []string, meets func(position int, pattern, name string) bool) bool {
	// reached[n] is whether the pattern so far can consume exactly n names.
	reached := make([]bool, len(names)+1)
	reached[0] = true
	for position, glob := range pattern {
		if glob == "**" {
			for n := range names {
				reached[n+1] = reached[n+1] || reached[n]
			}
			continue
		}
		for n := len(names) - 1; n >= 0; n-- {
			reached[n+1] = reached[n] && meets(position, glob, names[n])
		}
		reached[0] = false
		if !slices.Contains(reached, true) {
			return false
		}
	}
	return reached[len(names)]
}

func glob(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // Load has refused malformed patterns
	return matched
}

func segments(name string) []string {
	return slices.DeleteFunc(strings.Split(name, "/"), func(s string) bool { return s == "" || s == "." })
}

// HasDrive reports a path such as C:\x.
func HasDrive(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || HasDrive(name) }

// slashed gives a Windows path forward slashes. The agent may run there whatever the daemon runs on.
func slashed(name, cwd string) string {
	if HasDrive(name) || HasDrive(cwd) {
		return strings.ReplaceAll(name, `\`, "/")
	}
	return name
}

// Portable writes a Windows path as Git Bash does, so that C:\Users\a, C:/Users/a and /c/Users/a are one.
func Portable(name string) string {
	if HasDrive(name) {
		name = "/" + strings.ToLower(name[:1]) + name[2:]
	}
	return strings.ReplaceAll(name, `\`, "/")
}
