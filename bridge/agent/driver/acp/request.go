package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

// form is how agents are known to write one kind of call. The protocol leaves a call's input to each agent, so a
// call with any other name or field might do anything, and counts as opaque. Both lists are as plain() spells them.
type form struct{ names, fields string }

const (
	// remarks describe a call, and change nothing that it does.
	remarks    = "description reason explanation justification callid turnid"
	pathFields = "path filepath filename absolutepath abspath"
	// folderFields say where a command runs.
	folderFields = "cwd workdir directory dirpath"
)

var forms = map[string]form{
	"execute": {
		"bash shell sh runshellcommand execcommand executecommand runcommand terminal execute",
		folderFields + " command commands timeout timeoutms initialwait mode shellid detach runinbackground isbackground parsedcmd availabledecisions proposedexecpolicyamendment",
	},
	"edit": {
		"edit multiedit write writefile editfile create replace strreplace strreplacefile applypatch",
		pathFields + " content filetext diff oldstring newstring oldstr newstr oldtext newtext replaceall instruction",
	},
	"delete": {"delete deletefile remove", pathFields},
	"fetch":  {"fetch fetchurl webfetch", "url prompt format timeout maxlength startindex raw"},
	"read":   {"read readfile view", pathFields + " offset limit line startline endline viewrange"},
	"search": {"grep grepsearch search glob listdirectory ls", pathFields + " pattern glob include outputmode headlimit"},
}

// plain makes file_path and filePath the same.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

func listed(list, name string) bool { return slices.Contains(strings.Fields(list), plain(name)) }

func (f form) fits(c toolCall) bool {
	for field := range c.input {
		if !listed(f.fields+" "+remarks, field) {
			return false
		}
	}
	return !c.garbled && (c.Name == "" || listed(f.names, c.Name))
}

// describe says what the call would do, and gives a second name for its tool, if there is one. The caller holds mu.
//
// A title or a text holds the command only in the agents that are known to put it
// there: in others the model writes those, and could have one command shown while another runs.
func (a *agent) describe(c toolCall) (request wire.Request, name string) {
	switch {
	case a.is("gemini-cli"):
		c = geminiCall(c)
		if request, known := geminiTool(c, a.run.Dir); known {
			request.ReadOnly = a.asksAll
			return request, c.Name
		}
	case a.is("kimi") && c.Kind == "execute" && !c.input.Has("command"):
		_ = json.Unmarshal([]byte(c.streamed), &c.input) // if it is no object, there is no command
	}
	request, known := c.request(a.run.Dir)
	switch {
	case !known:
		return c.foreignRequest(a.run.Dir), c.Kind
	case request.Kind != wire.KindPlan && !forms[c.Kind].fits(c):
		// What could be read is shown, and deny rules see it. No rule allows this kind by its command or its paths.
		name = request.Tool
		request.Opaque, request.Kind, request.Tool = true, wire.KindPermissions, cmp.Or(c.Name, c.Kind)
		return request, name
	}
	request.ReadOnly = a.asksAll && c.Kind == "read"
	return request, c.Name
}

func (c toolCall) request(cwd string) (request wire.Request, known bool) {
	switch c.Kind {
	case "execute":
		request, known = c.shellRequest(cwd)
	case "edit", "delete":
		request, known = c.changeRequest(cwd)
	case "read", "search":
		request, known = c.readRequest(cwd)
	case "fetch":
		request, known = c.fetchRequest(cwd)
	case "switch_mode":
		plan := c.input.Text("plan")
		request, known = adapt.Plan(plan, cwd), plan != ""
	}
	return request, known
}

func (c toolCall) foreignRequest(cwd string) wire.Request {
	request := adapt.ForeignCall(cmp.Or(c.Name, c.Kind, "other"), c.input, cwd)
	// A tool of an MCP server is known by its name and arguments, as it is everywhere else.
	request.Opaque = c.garbled || len(c.input) == 0 || !strings.HasPrefix(c.Name, "mcp__")
	request.Why, request.Paths = c.Title, c.paths(cwd)
	if len(request.Paths) > 0 {
		request.Kind = wire.KindPermissions
	}
	if c.Title != "" {
		request.Phrase = adapt.Say("summary.use", c.Title)
	}
	return adapt.Explain(request, c.text())
}

func (c toolCall) shellRequest(cwd string) (wire.Request, bool) {
	input, folder := maps.Clone(c.input), ""
	for name := range c.input {
		if !listed(folderFields, name) {
			continue
		}
		named, isText := input.Take(name)
		if named = adapt.Absolute(cwd, named); !isText || folder != "" && folder != named {
			return wire.Request{}, false
		}
		folder = named
	}
	var words, arguments []string
	command, _ := input.Take("command")
	if json.Unmarshal(input["command"], &words) == nil && len(words) > 0 {
		command = adapt.Quoted(words...)
	}
	if json.Unmarshal(input["args"], &arguments) == nil && len(arguments) > 0 && command != "" {
		command += " " + adapt.Quoted(arguments...) // the likeliest meaning; the field still makes the call opaque
	}
	if command == "" {
		return wire.Request{}, false
	}
	input["command"] = wire.Text(command)
	request, err := adapt.ToolCall("Bash", input, cmp.Or(folder, cwd))
	return request, err == nil
}

// strays reports whether the call's locations or its input name a file besides those that are shown.
func (c toolCall) strays(cwd string, shown []string) bool {
	named := c.paths(cwd)
	for name := range c.input {
		if listed(pathFields, name) {
			named = append(named, adapt.Absolute(cwd, c.input.Text(name)))
		}
	}
	return slices.ContainsFunc(named, func(path string) bool { return !slices.Contains(shown, path) })
}

func (c toolCall) changeRequest(cwd string) (wire.Request, bool) {
	var changes []adapt.Change
	var spelled, shown []string
	for _, diff := range c.Content {
		if diff.Path == "" {
			continue
		}
		change := adapt.Compared(cwd, adapt.Absolute(cwd, diff.Path), diff.OldText, diff.NewText)
		if c.Kind == "delete" {
			change.Verb = adapt.Delete
		}
		changes, spelled, shown = append(changes, change), append(spelled, diff.Path), append(shown, change.Path)
	}
	if len(changes) == 0 || c.strays(cwd, shown) {
		return wire.Request{}, false
	}
	rest := maps.Clone(c.input)
	maps.DeleteFunc(rest, func(name string, _ json.RawMessage) bool {
		return listed(forms[c.Kind].fields, name) && plain(name) != "replaceall"
	})
	request := adapt.WithClimbs(adapt.WithArguments(adapt.FileChanges(cwd, changes), rest), spelled...)
	request.Tool = "Edit"
	return request, true
}

func (c toolCall) readRequest(cwd string) (wire.Request, bool) {
	if len(c.Locations) != 1 || c.strays(cwd, c.paths(cwd)) {
		return wire.Request{}, false
	}
	input := maps.Clone(c.input)
	maps.DeleteFunc(input, func(name string, _ json.RawMessage) bool { return listed(pathFields, name) })
	input["path"] = wire.Text(c.Locations[0].Path)
	tool := "Read"
	if c.Kind == "search" {
		tool = "Grep"
	}
	request, err := adapt.ToolCall(tool, input, cwd)
	return request, err == nil
}

// fetchRequest knows only a page of the web. A file: address would read a file that no path rule sees.
func (c toolCall) fetchRequest(cwd string) (wire.Request, bool) {
	address := c.input.Text("url")
	request, err := adapt.ToolCall("WebFetch", c.input, cwd)
	return request, err == nil && len(c.Locations) == 0 && (strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://"))
}
