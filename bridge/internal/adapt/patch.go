package adapt

import (
	"errors"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
)

// patchCall shows the text of Codex's apply_patch as it is, and reads it only for its paths.
func patchCall(input Fields, cwd string) (wire.Request, error) {
	patch, _ := input.Take("command")
	changes := parsePatch(patch, cwd)
	if len(changes) == 0 {
		return wire.Request{}, errors.New("its patch names no file")
	}
	return showChanges(cwd, changes, patch, []string{input.String()}), nil
}

// parsePatch takes an indented header for a header, as Codex may. If that was
// a line of context, the request names one path too many, which is the safe side.
func parsePatch(patch, cwd string) []Change {
	verbs := map[string]Verb{"*** Add File": Create, "*** Update File": Edit, "*** Delete File": Delete}
	var changes []Change
	var bodies [][]string
	for line := range strings.Lines(patch) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		last := len(changes) - 1
		switch {
		case verbs[header] != "":
			change := Change{Verb: verbs[header], Path: Absolute(cwd, path)}
			if change.Verb == Create {
				change.Verb = adding(change.Path)
			}
			changes, bodies = append(changes, change), append(bodies, nil)
		case last < 0 || header == "*** End Patch" || header == "*** End of File":
		case header == "*** Move to" && changes[last].MoveTo == "":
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
