// Package sandbox works out what a confined command may touch. It confines nothing itself:
// each driver hands the result to its host's own sandbox.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mayi/mayi/bridge/agent/origin"
)

// Options are what a project adds to the sandbox, and what must be kept from it.
type Options struct {
	// Hosts may be reached. Folders may be written, and are absolute.
	Hosts   []string `json:"hosts,omitempty"`
	Folders []string `json:"folders,omitempty"`
	// OwnFiles are mayi's: its settings, keys and data.
	OwnFiles []string `json:"own_files,omitempty"`
}

// Policy is what a confined command may touch. It may read all that is not Hidden, and use a loopback of its own.
type Policy struct {
	// Writable folders exist. ReadOnly paths lie within them, and need not.
	Writable, ReadOnly, Hidden []string
	Hosts                      []string
	// Temp is a writable folder for temporary files.
	Temp string

	// dir is where the agent works, and gitDir the folder that Git has, or would have, for that.
	dir, gitDir string
	ignored     ignoreFile
}

// Advice is for a model whose confined command has failed. Its argument is how the host's model asks to leave.
const Advice = "This command ran in a sandbox. There it can write only in the project, the temporary folder and the caches, reach only package registries, " +
	"and read no credentials. If that made it fail, run it again with %s, and a person will be asked."

// New is the policy for an agent that works in dir with that environment. private is the run's own folder.
func New(ctx context.Context, options Options, dir, private string, getenv func(string) string) (*Policy, error) {
	root, home := origin.Root(dir), getenv("HOME")
	if !filepath.IsAbs(home) {
		return nil, errors.New("$HOME is not set, so its credentials could not be hidden")
	}
	p := &Policy{dir: dir, gitDir: filepath.Join(root, ".git"), Hosts: slices.Concat(registries, mirrors(getenv), options.Hosts)}
	p.Writable = slices.Concat([]string{root}, options.Folders, caches(home, getenv))
	p.Hidden = slices.Concat(options.OwnFiles, credentialsAtHome(home), []string{"/etc/mayi", "/run/secrets"})
	marks := filepath.Join(cacheHome(getenv), "mayi") // the hook's, which a placeholder would keep it from making
	_ = os.MkdirAll(marks, 0o700)
	p.ReadOnly = []string{private, marks}
	for _, temp := range []string{getenv("TMPDIR"), "/tmp"} {
		if filepath.IsAbs(temp) && !holds(resolved(temp), resolved(home)) {
			p.Writable, p.Temp = append(p.Writable, temp), cmp.Or(p.Temp, temp)
		}
	}
	if p.Temp == "" {
		p.Temp = filepath.Join(cacheHome(getenv), "mayi-tmp")
		p.Writable = append(p.Writable, p.Temp)
	}
	if err := os.MkdirAll(p.Temp, 0o700); err != nil {
		return nil, err
	}
	secrets := p.guardProject(ctx, root)
	p.Writable, p.Hidden = existing(p.Writable), existing(append(p.Hidden, secrets...))
	p.Hidden = outermost(slices.DeleteFunc(p.Hidden, func(path string) bool { return holds(path, resolved(root)) }))
	p.ignored = newIgnoreFile(ctx, filepath.Join(private, "ignore"), root, secrets, getenv)
	return p, errors.Join(p.writeGitSetting(), p.Refresh())
}

// Guarded returns ReadOnly as a host can take it now. A missing path is guarded at the first of its names that is missing.
// The host puts an empty file or folder there while a command runs.
func (p *Policy) Guarded() (paths []string) {
	for _, path := range p.ReadOnly {
		for !exists(filepath.Dir(path)) {
			path = filepath.Dir(path)
		}
		path = resolved(path)
		within := func(folder string) bool { return holds(folder, path) }
		if slices.ContainsFunc(p.Writable, within) && !slices.ContainsFunc(p.Hidden, within) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// existing follows links, and leaves out what is missing.
func existing(paths []string) (found []string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(target) {
			found = append(found, target)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// outermost leaves out each path that lies within an earlier one.
func outermost(paths []string) (outer []string) {
	for _, path := range paths {
		if !slices.ContainsFunc(outer, func(folder string) bool { return holds(folder, path) }) {
			outer = append(outer, path)
		}
	}
	return outer
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolved follows the links of a path, of which the last name may be missing.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path))
}

// holds reports whether path is folder or lies beneath it.
func holds(folder, path string) bool {
	within, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(within)
}
