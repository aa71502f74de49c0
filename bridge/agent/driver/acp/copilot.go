package acp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/driver/relay"
	"github.com/mayi/mayi/bridge/agent/hook"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

// Copilot runs Copilot CLI, with mayi's hook in a plugin for that run. Copilot does not ask about a call that a hook allows.
var Copilot = &driver.Driver{
	Name: "copilot", Title: "Copilot CLI", Command: []string{"copilot", "--acp"}, Open: openCopilot,
	Interactive: func(id string) []string { return []string{"copilot", "--resume=" + id} },
}

func openCopilot(ctx context.Context, run *driver.Run) (driver.Agent, error) {
	gate, err := relay.Listen(run, func(ctx context.Context, call json.RawMessage) hook.Response {
		return hook.Answer(ctx, bytes.NewReader(call), hook.Options{Host: "copilot", Ask: run.Ask, JudgeReads: true, NoGoal: true})
	})
	if err != nil {
		return nil, err
	}
	entry, err := gate.Entry(&hosts.Copilot)
	if err != nil {
		return nil, err
	}
	hooks, _ := json.Marshal(struct { // it is plain
		Version int                      `json:"version"`
		Hooks   map[string][]hosts.Entry `json:"hooks"`
	}{1, map[string][]hosts.Entry{"preToolUse": {entry}}})
	plugin := filepath.Join(run.Folder, "plugin")
	if err := errors.Join(
		os.Mkdir(plugin, 0o700),
		os.WriteFile(filepath.Join(plugin, "plugin.json"), []byte(`{"name":"mayi-gate","hooks":"hooks.json"}`), 0o600),
		os.WriteFile(filepath.Join(plugin, "hooks.json"), hooks, 0o600),
	); err != nil {
		return nil, err
	}
	a := &agent{run: run}
	if err := a.open(ctx, slices.Concat(run.Command, []string{"--plugin-dir", plugin})); err != nil {
		return nil, err
	}
	// Copilot answers this command itself, with a list of what it has loaded.
	var loaded string
	if err := a.prompt(ctx, "/env", func(event driver.Event) { loaded += event.Text }); err != nil {
		return nil, err
	}
	if !regexp.MustCompile("(?m)^- preToolUse: .*`mayi-gate`").MatchString(loaded) {
		return nil, errors.New("mayi's hook was not loaded, so Copilot CLI would run some tools unasked; look for disableAllHooks in its settings and the project's")
	}
	return a, nil
}

// copilotFailure takes an error out of the message: Copilot sends one as its last words, in one piece, and ends the turn as usual.
func copilotFailure(m *message) error {
	cause, failed := strings.CutPrefix(string(m.text[m.lastChunk:]), "Error: ")
	if !failed {
		return nil
	}
	m.text = m.text[:m.lastChunk]
	return &rpc.Error{Message: cause}
}
