package adapt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// ToolCall translates a call to one of the hosts' own tools. Any other name is
// shown as by ForeignCall. It fails if a known tool's input does not say for certain what it would do.
func ToolCall(tool string, input Fields, cwd string) (wire.Request, error) {
	rest := maps.Clone(input)
	var request wire.Request
	var err error
	switch tool {
	case "Monitor": // it may watch a socket instead of a command
		if !input.Has("command") {
			return unknownCall(tool, input, cwd), nil
		}
		fallthrough
	case "Bash", "PowerShell", "run_shell_command":
		request, err = shellCall(rest, cwd)
	case "Write", "write_file":
		request, err = writeCall(rest, cwd)
	case "Edit", "replace":
		request, err = editCall(tool, rest, cwd)
	case "NotebookEdit":
		request, err = notebookCall(rest, cwd)
	case "apply_patch":
		request, err = patchCall(rest, cwd)
	case "Read", "read_file", "view_image", "Glob", "Grep", "glob", "grep", "rg", "grep_search", "list_directory":
		request = readCall(rest, cwd)
	case "Agent", "Task":
		request = unknownCall(tool, input, cwd)
		if grants.StartsElsewhere(input.JSON()) {
			request.Opaque = true
			request = Warn(request, "fact.remote_subagent", "")
		}
		return request, nil
	default:
		return unknownCall(tool, input, cwd), nil
	}
	err = cmp.Or(err, checkSpelling(tool, input, cwd))
	if err != nil {
		return wire.Request{}, fmt.Errorf("the call to %s cannot be shown: %w", tool, err)
	}
	request.Tool, request.Arguments = tool, input.JSON()
	request = WithArguments(request, rest)
	if request.Command == "" {
		request = WithClimbs(request, spelledIn(input)...)
	}
	return request, nil
}

// spelledIn returns the paths of a file tool's input as it writes them.
func spelledIn(input Fields) []string {
	paths := spelled(input.Text("command"))
	for _, field := range []string{"file_path", "notebook_path", "path", "dir_path"} {
		paths = append(paths, input.Text(field))
	}
	return append(paths, searched(input)...)
}

// searched returns the one or several places that Copilot CLI's search tools are given.
func searched(input Fields) (paths []string) {
	if input.isText("paths") {
		return []string{input.Text("paths")}
	}
	_ = json.Unmarshal(input["paths"], &paths) // anything else is shown as it is
	return paths
}

// ForeignCall shows every argument of a tool whose meaning is unknown. None of
// them becomes a command or a path, or a rule that allows "ls" would also allow
// whatever else the tool does beside it.
func ForeignCall(tool string, input Fields, cwd string) wire.Request {
	request := unknownCall(tool, input, cwd)
	request.Opaque = grants.IsOwnTool(tool) // a server may call its tool "Read"
	return request
}

func unknownCall(tool string, input Fields, cwd string) wire.Request {
	request := wire.Request{Phrase: Say("summary.use", cmp.Or(input.Text("url"), input.Text("query"))), Kind: wire.KindElicitation, Tool: tool, Cwd: cwd, Arguments: input.JSON()}
	// A long text is usually a file's. By itself, with no name or indentation, it has the whole of the content's room.
	if name, text := input.longest(); utf8.RuneCountInString(text) > wire.MaxDetail {
		input, request.Content = maps.Clone(input), text
		input.Drop(name)
		request = Note(request, "fact.shown_as_content", name)
	}
	return Explain(request, input.String())
}

// Command asks to run a shell command in a folder.
func Command(command, cwd string) wire.Request {
	return wire.Request{Phrase: Say("summary.run", ""), Kind: wire.KindCommand, Command: command, Cwd: cwd}
}

// Quoted makes a line of shell that has just those words.
func Quoted(words ...string) string {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(" '" + strings.ReplaceAll(word, "'", `'\''`) + "'")
	}
	return strings.TrimPrefix(line.String(), " ")
}

func shellCall(input Fields, cwd string) (wire.Request, error) {
	command, _ := input.Take("command")
	if strings.TrimSpace(command) == "" {
		return wire.Request{}, errors.New("it has no command")
	}
	if dir, ok := input.Take("dir_path"); ok {
		cwd = Absolute(cwd, dir)
	}
	return Command(command, cwd), nil
}

func writeCall(input Fields, cwd string) (wire.Request, error) {
	path, _ := input.Take("file_path")
	text, ok := input.Take("content")
	if path == "" || !ok {
		return wire.Request{}, errors.New("it needs file_path and content")
	}
	return FileChanges(cwd, []Change{Write(cwd, Absolute(cwd, path), text)}), nil
}

func editCall(tool string, input Fields, cwd string) (wire.Request, error) {
	path, _ := input.Take("file_path")
	before, hasBefore := input.Take("old_string")
	after, hasAfter := input.Take("new_string")
	if path == "" || !hasBefore || !hasAfter {
		return wire.Request{}, errors.New("it needs file_path, old_string and new_string")
	}
	return FileChanges(cwd, []Change{edit(tool, cwd, Absolute(cwd, path), before, after)}), nil
}

func notebookCall(input Fields, cwd string) (wire.Request, error) {
	path, _ := input.Take("notebook_path")
	if path == "" {
		return wire.Request{}, errors.New("it has no notebook_path")
	}
	source, _ := input.Take("new_source")
	return FileChanges(cwd, []Change{{Verb: Edit, Path: Absolute(cwd, path), Text: source}}), nil
}

func readCall(input Fields, cwd string) wire.Request {
	var named []string
	for _, field := range []string{"file_path", "path", "dir_path"} {
		if path, ok := input.Take(field); ok {
			named = append(named, Absolute(cwd, path))
		}
	}
	for _, path := range searched(input) {
		named = append(named, Absolute(cwd, path))
	}
	request := wire.Request{Phrase: Say("summary.search", ""), Kind: wire.KindElicitation, Cwd: cwd}
	if input.Has("pattern") {
		request.Kind = wire.KindPermissions // a search reaches past its path, and no rule allows this kind by its paths
	}
	if len(named) > 0 {
		request.Phrase, request.Paths = &wire.Phrase{Code: "summary.read", Text: named[0]}, withLinkTargets(cwd, named)
	}
	return request
}
