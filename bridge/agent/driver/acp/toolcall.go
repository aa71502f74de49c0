package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
)

// toolCall is all that an agent has told of one call so far.
type toolCall struct {
	ID                 string `json:"toolCallId"`
	Name, Kind, Status string
	// Title is the model's own description in most agents.
	Title     string
	RawInput  json.RawMessage
	RawOutput json.RawMessage
	Content   []content
	Locations []struct{ Path string }
	Meta      struct {
		Gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			}
		} `json:"gemini-cli"`
	} `json:"_meta"`

	input adapt.Fields
	// streamed is the last text that was JSON, since a request replaces the content.
	streamed string
	// garbled is set if a part could not be read, and so cannot be shown.
	garbled bool
	logged  bool
}

// content is a text or a diff.
type content struct {
	Content block
	Path    string
	OldText *string
	NewText string
}

func readCall(update json.RawMessage) (c toolCall) {
	c.garbled = json.Unmarshal(update, &c) != nil
	if len(c.RawInput) > 0 && json.Unmarshal(c.RawInput, &c.input) != nil {
		c.input = adapt.Fields{"input": c.RawInput}
	}
	c.input.WithoutNulls()
	if mcp := c.Meta.Gemini.MCP; mcp.Server != "" {
		c.Name = "mcp__" + mcp.Server + "__" + mcp.Tool
	}
	return c
}

// with lays an update over the call.
func (c toolCall) with(update toolCall) toolCall {
	c.ID, c.Name, c.Kind, c.Title = update.ID, cmp.Or(update.Name, c.Name), cmp.Or(update.Kind, c.Kind), cmp.Or(update.Title, c.Title)
	c.garbled = c.garbled || update.garbled
	if update.input != nil {
		c.input = update.input
	}
	if update.Content != nil {
		c.Content = update.Content
	}
	if len(update.Locations) > 0 {
		c.Locations = update.Locations
	}
	if json.Valid([]byte(c.text())) {
		c.streamed = c.text()
	}
	return c
}

// askedAs is with for a request, whose input adds to what is known: OpenCode's leaves out even the folder.
func (c toolCall) askedAs(request toolCall) toolCall {
	input := adapt.Fields{}
	maps.Copy(input, c.input)
	maps.Copy(input, request.input)
	request.input = input
	return c.with(request)
}

func (c toolCall) text() string {
	var texts []string
	for _, each := range c.Content {
		if each.Content.Text != "" {
			texts = append(texts, each.Content.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (c toolCall) paths(cwd string) (paths []string) {
	for _, location := range c.Locations {
		paths = append(paths, adapt.Absolute(cwd, location.Path))
	}
	return paths
}

// describe is a line for the log.
func (c toolCall) describe() string { return cmp.Or(c.input.Text("command"), c.Title, c.Name) }
