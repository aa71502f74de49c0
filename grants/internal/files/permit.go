// Package files matches paths against the globs of rules. It works on names alone, and so cannot see links.
package files

import (
	"path"
	"strings"
)

// Covers reports whether name, seen from the folder cwd, is certainly within pattern.
// A relative pattern starts at cwd, unless it begins with **.
func Covers(pattern, name, cwd string) bool {
	name, cwd = slashed(name, cwd), slashed(cwd, cwd)
	// A backslash that is left may still be a separator to whoever opens the file, and ~ a home.
	if name == "" || name[0] == '~' || strings.ContainsAny(name, "\\\x00") || strings.Contains(name, "://") {
		return false
	}
	name = Clean(name, cwd)
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if !isAbsolute(pattern) && !strings.HasPrefix(pattern, "**/") {
		var inside bool
		name, inside = within(name, cwd)
		if !inside {
			return false
		}
	} else if isAbsolute(pattern) && !isAbsolute(name) || climbs(name) {
		return false
	}
	return matches(segments(pattern), segments(name), func(_ int, pattern, name string) bool { return glob(pattern, name) })
}

// Clean returns name as seen from the folder cwd, without . and .. where they can be resolved.
func Clean(name, cwd string) string {
	if isAbsolute(name) {
		return path.Clean(name)
	}
	return path.Join(cwd, name)
}

// within returns the part of a clean name below dir.
func within(name, dir string) (string, bool) {
	dir = path.Clean(dir)
	if dir == "." {
		return name, !isAbsolute(name) && !climbs(name)
	}
	rest, ok := strings.CutPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/")
	return rest, ok && !climbs(rest)
}

func climbs(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }
