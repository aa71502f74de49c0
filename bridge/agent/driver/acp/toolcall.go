package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// toolCall is all that an agent has told of one call so far.
type toolCall struct {
	kind sdk.ToolKind
	// title is the model's own description in most agents.
	title     string
	input     json.RawMessage
	content   []sdk.ToolCallContent
	locations []sdk.ToolCallLocation
	// firstText is the text with which the call was announced, before a request replaced the content.
	firstText string
}

func announced(call *sdk.SessionUpdateToolCall) toolCall {
	return toolCall{call.Kind, call.Title, call.RawInput, call.Content, call.Locations, textOf(call.Content)}
}

func (c toolCall) with(update sdk.ToolCallUpdate) toolCall {
	patch(&c.kind, update.Kind)
	patch(&c.title, update.Title)
	patch(&c.input, update.RawInput)
	patch(&c.content, update.Content)
	patch(&c.locations, update.Locations)
	if text := textOf(c.content); json.Valid([]byte(text)) {
		c.firstText = text // Kimi streams a call's arguments
	}
	return c
}

func patch[T any](field *T, update sdk.Patch[T]) {
	if value, isSet := update.Value(); isSet {
		*field = value
	}
}

func textOf(content []sdk.ToolCallContent) string {
	var texts []string
	for _, each := range content {
		if each.Content != nil && each.Content.Content.Text != nil {
			texts = append(texts, each.Content.Content.Text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// request says what the call would do. One whose command or changes cannot be established is opaque.
func (c toolCall) request(agentName, cwd string) wire.Request {
	var input adapt.Fields
	_ = json.Unmarshal(c.input, &input) // many calls have none
	var request wire.Request
	var known bool
	switch c.kind {
	case sdk.ToolKindExecute:
		request, known = shellRequest(c.shellInput(input, agentName), cwd)
	case sdk.ToolKindEdit, sdk.ToolKindDelete:
		request, known = c.changeRequest(cwd)
	case sdk.ToolKindRead, sdk.ToolKindSearch:
		request, known = c.readRequest(input, cwd)
	case sdk.ToolKindSwitchMode:
		plan, _ := input.Take("plan")
		request, known = adapt.Plan(plan, cwd), plan != ""
	default:
	}
	if known {
		return request
	}
	request = adapt.ForeignCall(string(cmp.Or(c.kind, sdk.ToolKindOther)), input, cwd)
	request.Opaque, request.Why, request.Paths = true, c.title, c.paths(cwd)
	if c.title != "" {
		request.Phrase = adapt.Say("summary.use", c.title)
	}
	return adapt.Explain(request, textOf(c.content))
}

func (c toolCall) paths(cwd string) (paths []string) {
	for _, location := range c.locations {
		paths = append(paths, adapt.Absolute(cwd, location.Path))
	}
	return paths
}

// shellInput finds the command. A title or a text holds it only in the agents that are known
// to put it there: in others the model writes those, and could have one command shown while another runs.
func (c toolCall) shellInput(input adapt.Fields, agentName string) adapt.Fields {
	switch name := strings.ToLower(agentName); {
	case input.Has("command"):
		return input
	case name == "gemini-cli":
		return geminiInput(c.title, textOf(c.content))
	case strings.HasPrefix(name, "kimi"):
		var streamed adapt.Fields
		_ = json.Unmarshal([]byte(c.firstText), &streamed) // if it is no object, there is no command
		return streamed
	}
	return nil
}

// geminiInput reads "[in FOLDER] (DESCRIPTION)", which Gemini CLI sends beside the command.
func geminiInput(command, explanation string) adapt.Fields {
	input := adapt.Fields{"command": wire.Text(command)}
	explanation, background := strings.CutSuffix(explanation, " [background]")
	if background {
		input["run_in_background"] = json.RawMessage("true")
	}
	place, description, _ := strings.Cut(explanation, "]")
	if folder, elsewhere := strings.CutPrefix(place, "[in "); elsewhere {
		if strings.Contains(description, "]") {
			return nil // the folder's name may go on
		}
		input["dir_path"] = wire.Text(folder)
	}
	description = strings.TrimSuffix(strings.TrimPrefix(description, " ("), ")")
	if description != "" {
		input["description"] = wire.Text(description)
	}
	return input
}

func shellRequest(input adapt.Fields, cwd string) (wire.Request, bool) {
	input = input.Renamed("cwd", "dir_path", "workdir", "dir_path", "directory", "dir_path")
	var words []string
	if json.Unmarshal(input["command"], &words) == nil && len(words) > 0 {
		for i, word := range words {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		input["command"] = wire.Text(strings.Join(words, " "))
	}
	request, err := adapt.ToolCall("Bash", input, cwd)
	return request, err == nil
}

func (c toolCall) changeRequest(cwd string) (wire.Request, bool) {
	var changes []adapt.Change
	var spelled []string
	for _, each := range c.content {
		if diff := each.Diff; diff != nil && diff.Path != "" {
			change := adapt.Compared(adapt.Absolute(cwd, diff.Path), diff.OldText, diff.NewText)
			if c.kind == sdk.ToolKindDelete {
				change.Verb = adapt.Delete
			}
			changes, spelled = append(changes, change), append(spelled, diff.Path)
		}
	}
	unshown := func(path string) bool {
		return !slices.ContainsFunc(changes, func(change adapt.Change) bool { return change.Path == path })
	}
	if len(changes) == 0 || slices.ContainsFunc(c.paths(cwd), unshown) {
		return wire.Request{}, false
	}
	request := adapt.WithClimbs(adapt.FileChanges(cwd, changes), spelled...)
	request.Tool = "Edit"
	return request, true
}

func (c toolCall) readRequest(input adapt.Fields, cwd string) (wire.Request, bool) {
	if len(c.locations) != 1 {
		return wire.Request{}, false
	}
	if input == nil {
		input = adapt.Fields{}
	}
	input["path"] = wire.Text(c.locations[0].Path)
	tool := "Read"
	if c.kind == sdk.ToolKindSearch {
		tool = "Grep"
	}
	request, err := adapt.ToolCall(tool, input, cwd)
	return request, err == nil
}
