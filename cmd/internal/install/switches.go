package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// These checks are for the ways in which each host turns off a hook that is itself in order.

// layers are the project's settings, most binding first, and then the user's. Those that do not parse are left out.
func (in *inspection) layers(dir string, names ...string) []*jsonFile {
	var all []*jsonFile
	for _, name := range names {
		path, _ := filepath.Abs(filepath.Join(dir, name))
		if f, err := readJSON(path, in.name == gemini); err == nil {
			all = append(all, f)
		}
	}
	return append(all, in.jsonFile)
}

// checkSwitch reports a setting that turns all hooks off, unless a layer before it turns them on.
func (in *inspection) checkSwitch(layers []*jsonFile, off string, path ...string) {
	i := slices.IndexFunc(layers, func(f *jsonFile) bool { return find(&f.root, path...) != nil })
	if i >= 0 && layers[i].is(off, path...) {
		in.fault("Remove that setting.", "the hook is off: %s is %s in %s", strings.Join(path, "."), off, layers[i].File)
	}
}

// claudeSettings has the types of the commonest settings. Claude Code drops the whole file for one wrong value.
type claudeSettings struct {
	Model               string   `json:"model"`
	APIKeyHelper        string   `json:"apiKeyHelper"`
	OutputStyle         string   `json:"outputStyle"`
	CleanupPeriodDays   float64  `json:"cleanupPeriodDays"`
	IncludeCoAuthoredBy bool     `json:"includeCoAuthoredBy"`
	DisableAllHooks     bool     `json:"disableAllHooks"`
	Env                 struct{} `json:"env"`
	StatusLine          struct{} `json:"statusLine"`
	Permissions         struct {
		Allow       []json.RawMessage `json:"allow"`
		Deny        []json.RawMessage `json:"deny"`
		Ask         []json.RawMessage `json:"ask"`
		DefaultMode string            `json:"defaultMode"`
	} `json:"permissions"`
	Hooks map[string][]struct {
		Hooks []struct {
			Timeout   *float64 `json:"timeout"`
			OnFailure string   `json:"onFailure"`
		} `json:"hooks"`
	} `json:"hooks"`
}

func (in *inspection) checkClaude(dir string) {
	in.checkSwitch(in.layers(dir, ".claude/settings.local.json", ".claude/settings.json"), "true", "disableAllHooks")
	var known claudeSettings
	const fix, dropped = "Correct the value.", "the hook is off: one invalid value makes claude ignore all of %s, and %s"
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](decode(&in.root, &known)); ok {
		in.fault(fix, dropped, in.path, wrong.Field+" has the wrong type ("+wrong.Value+")")
		return
	}
	for event, groups := range known.Hooks {
		for _, group := range groups {
			for _, entry := range group.Hooks {
				if entry.Timeout != nil && *entry.Timeout <= 0 {
					in.fault(fix, dropped, in.path, "a "+event+" hook has a timeout that is not above 0")
				}
				if mode := cmp.Or(entry.OnFailure, "continue"); mode != "continue" && mode != "block" {
					in.fault(fix, dropped, in.path, "a "+event+" hook has an onFailure that is neither block nor continue")
				}
			}
		}
	}
}

func (in *inspection) checkCodex(ours []placed, dir string) {
	config, err := in.readCodexConfig()
	if err != nil {
		in.fault("Repair the file.", "the hook's trust cannot be read: %v", err)
		return
	}
	for _, p := range ours {
		switch state := config.values.Hooks.State[config.key(p)]; {
		case state.Hash != trustHash(p):
			in.reinstall("the hook is off: codex skips a hook that is not trusted as it now stands, and %s has no such trust", config.File)
		case isFalse(state.Enabled):
			in.reinstall("the hook is off: it is disabled in %s", config.File)
		}
	}
	for _, p := range in.hooks() {
		if p.invalid != nil && !p.ours {
			in.fault("Correct the value.", "the hook is off: a %s hook makes %s malformed (%v)", p.event, in.path, p.invalid)
		}
	}
	if !isFalse(config.values.Features.Terminal) {
		in.reinstall("features.unified_exec_tty is not false in %s, so commands typed into an approved terminal run unasked", config.File)
	}
	project := &codexConfig{}
	if project.file, err = readFile(filepath.Join(dir, ".codex", "config.toml")); err == nil && project.decode(&project.values) == nil && project.values.Features.Hooks != nil {
		config = project
	}
	if isFalse(config.values.Features.Hooks) {
		in.fault("Remove that setting.", "the hook is off: features.hooks is false in %s", config.File)
	}
}

func (in *inspection) checkGemini(ours []placed, dir string) {
	layers := in.layers(dir, ".gemini/settings.json")
	in.checkSwitch(layers, "false", "hooksConfig", "enabled")
	for _, layer := range layers {
		var disabled []string
		_ = decode(find(&layer.root, "hooksConfig", "disabled"), &disabled) // what is no list disables nothing
		if slices.ContainsFunc(ours, func(p placed) bool { return slices.Contains(disabled, cmp.Or(p.Name, p.Command)) }) {
			in.fault("Take it off that list.", "the hook is off: it is in hooksConfig.disabled in %s", layer.File)
			return
		}
	}
}
