package adapt

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/mayi/mayi/bridge/wire"
)

// patchCall shows the text of Codex's apply_patch as it is, and reads it only for its paths.
func patchCall(input Fields, cwd string) (wire.Request, error) {
	patch, _ := input.Take("command")
	paths := spelled(patch)
	if len(paths) > wire.MaxPaths {
		return wire.Request{}, fmt.Errorf("its patch names more than %d files; make it in smaller steps", wire.MaxPaths)
	}
	changes := parsePatch(patch, cwd)
	for _, path := range paths {
		if strings.ContainsFunc(path, unicode.IsControl) { // Codex drops tabs and carriage returns
			return wire.Request{}, fmt.Errorf("the path %.200q has characters that may be dropped", path)
		}
	}
	if len(changes) == 0 {
		return wire.Request{}, errors.New("its patch names no file")
	}
	return showChanges(cwd, changes, patch), nil
}

// Unanchored is for a patch whose relative paths need not start at the request's folder.
// It tells the person so, and adds a path that no rule for that folder covers.
func Unanchored(request wire.Request, input Fields) wire.Request {
	for _, path := range spelled(input.Text("command")) {
		if !filepath.IsAbs(path) {
			request.Paths = append(request.Paths, wire.AnyFolder+filepath.Clean("/"+path))
			return Warn(request, "fact.unknown_start", "")
		}
	}
	return request
}

// spelled returns the paths of a patch as it writes them.
func spelled(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		if header, path := cutHeader(line); verbs[header] != "" || header == moveTo {
			paths = append(paths, path)
		}
	}
	return paths
}

const moveTo = "*** Move to"

// cutHeader takes an indented header for a header, as Codex may. If that was
// a line of context, the request names one path too many, which is the safe side.
func cutHeader(line string) (header, path string) {
	header, path, _ = strings.Cut(strings.TrimSpace(line), ": ")
	return header, path
}

// verbs has the headers that open a file's change.
var verbs = map[string]Verb{"*** Add File": Create, "*** Update File": Edit, "*** Delete File": Delete}

func parsePatch(patch, cwd string) []Change {
	var changes []Change
	var bodies [][]string
	for line := range strings.Lines(patch) {
		header, path := cutHeader(line)
		last := len(changes) - 1
		switch {
		case verbs[header] != "":
			change := Change{Verb: verbs[header], Path: Absolute(cwd, path)}
			if change.Verb == Create {
				change.Verb = adding(change.Path)
			}
			changes, bodies = append(changes, change), append(bodies, nil)
		case last < 0 || header == "*** End Patch" || header == "*** End of File":
		case header == moveTo && changes[last].MoveTo == "":
			changes[last].MoveTo = Absolute(cwd, path)
		default:
			bodies[last] = append(bodies[last], line)
		}
	}
	for i, body := range bodies {
		changes[i].Text = newSide(strings.Join(body, ""))
	}
	return changes
}
