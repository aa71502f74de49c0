package install

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// These checks are for the ways in which each host turns off a hook that is itself in order.

// layers are the project's settings, most binding first, and then the user's. Those that do not parse are left out.
func (in *inspection) layers(dir string) []*jsonFile {
	var all []*jsonFile
	for _, name := range in.ProjectFiles {
		path, _ := filepath.Abs(filepath.Join(dir, name))
		if f, err := readJSON(path, in.Comments); err == nil {
			all = append(all, f)
		}
	}
	return append(all, in.jsonFile)
}

func (in *inspection) checkSwitches(ours []placed, dir string) {
	layers := in.layers(dir)
	if off := in.Off; off != nil {
		// A layer that turns hooks on hides those after it.
		i := slices.IndexFunc(layers, func(f *jsonFile) bool { return find(&f.root, off.Path...) != nil })
		if i >= 0 && layers[i].is(off.JSON, off.Path...) {
			in.fault("Remove that setting.", "the hook is off: %s is %s in %s", off.Name(), off.JSON, layers[i].File)
		}
	}
	if on := in.Required; on != nil && !in.is(on.JSON, on.Path...) {
		in.reinstall("the hook is off: %s is not %s in %s", on.Name(), on.JSON, in.path)
	}
	if in.Disabled != nil {
		in.checkDisabled(ours, layers)
	}
	if in.Invalid != nil {
		for _, fault := range in.Invalid(in.text) {
			in.fault("Correct the value.", "the hook is off: one invalid value makes %s ignore all of %s, and %s", in.host.Name, in.path, fault)
		}
	}
	if in.Trusts {
		in.checkTrust(ours, dir)
	}
}

func (in *inspection) checkTrust(ours []placed, dir string) {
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
	project.file, err = readFile(filepath.Join(dir, ".codex", "config.toml"))
	if err == nil && project.decode(&project.values) == nil && project.values.Features.Hooks != nil {
		config = project
	}
	if isFalse(config.values.Features.Hooks) {
		in.fault("Remove that setting.", "the hook is off: features.hooks is false in %s", config.File)
	}
}

func (in *inspection) checkDisabled(ours []placed, layers []*jsonFile) {
	for _, layer := range layers {
		var disabled []string
		_ = decode(find(&layer.root, in.Disabled...), &disabled) // what is no list disables nothing
		if slices.ContainsFunc(ours, func(p placed) bool { return slices.Contains(disabled, cmp.Or(p.Name, p.Command)) }) {
			in.fault("Take it off that list.", "the hook is off: it is in %s in %s", strings.Join(in.Disabled, "."), layer.File)
			return
		}
	}
}
