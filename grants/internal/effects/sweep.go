package effects

import (
	"encoding/json"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// Places are what a call may touch, for a look at the disk on the agent's machine. Their wildcards are * and ?.
type Places struct {
	Named  []string
	Sweeps []Sweep
	// Checkouts are the names given to git checkout that were taken for branches.
	Checkouts []Checkout
}

// Checkout discards changes if Path exists, and no branch has its Name. At is the Start of its part.
type Checkout struct {
	Name, Path string
	At         int
}

// Sweep is a search or a wildcard that prints or changes files without naming them.
type Sweep struct {
	Glob string
	// Tree is set if it also takes what lies beneath the folders that Glob matches.
	Tree bool

	searches []programs.Search
	use      programs.Use
	machine  *machine
}

// Takes reports whether it takes a file of that name. beneath is false for one that Glob itself matches.
func (s Sweep) Takes(name string, beneath bool) bool {
	return !slices.ContainsFunc(s.searches, func(search programs.Search) bool {
		search.SkipsHidden = search.SkipsHidden && beneath
		return !search.Takes(name)
	})
}

// Enters reports whether to look in a folder of that name. Those that tools fill hold only other people's samples.
func (s Sweep) Enters(name string) bool {
	return (name != ".git" || s.use == programs.Write) && !isDisposable([]shell.Word{"src", shell.Literal(name)}) &&
		!slices.ContainsFunc(s.searches, func(search programs.Search) bool { return !search.Enters(name) })
}

// SkipsIgnored reports that it leaves out what Git ignores.
func (s Sweep) SkipsIgnored() bool {
	return slices.ContainsFunc(s.searches, func(search programs.Search) bool { return search.SkipsIgnored })
}

// Exposes reports whether to take that file or folder has the effect secret or control.
// The keys that come with the tests of an installed package do not count.
func (s Sweep) Exposes(path string) bool {
	if !s.machine.guards(path, s.use) {
		return false
	}
	names := split(s.machine.absolute(shell.Literal(path), lost))
	inner, _ := s.machine.inProject(names, true)
	return !named(inner, installed)
}

// IsSecretFile reports whether reading the file, on the action's machine, has the effect secret.
func IsSecretFile(path string, a store.Action) bool { return newMachine(a).guards(path, programs.Read) }

func (m *machine) guards(path string, use programs.Use) bool {
	return m.touch(programs.File{Path: shell.Literal(path), Use: use}, m.cwd).effects&(secret|control) != 0
}

// onDisk writes an absolute path as the agent's machine does, up to any name that stands for many folders. It is "" for one that is not known.
func (m *machine) onDisk(path shell.Word) string {
	top, _, _ := strings.Cut(string(path), programs.Deep)
	if shell.Word(top).Expands() || path.HasPrefix(NoFolder) || len(top) > 4096 {
		return ""
	}
	return shell.Word(m.native(shell.Word(top))).String()
}

// addPlaces notes what only a look at the disk can tell of a command.
func (r *reader) addPlaces(call programs.Call, dirs []shell.Word, node syntax.Node) {
	var own programs.Search
	if call.Search != nil {
		own = *call.Search
	}
	copies := slices.ContainsFunc(call.Files, func(file programs.File) bool { return file.Use >= programs.Write })
	isHistory := call.Known && call.Path[0] == "git" && call.Search == nil
	prints := !own.Silent && !copies && !isHistory && call.Prints != programs.Names
	for _, file := range call.Files {
		switch {
		case prints && (file.Use == programs.Read || file.Use == programs.ReadTree):
			r.sweep(file.Path, Sweep{use: programs.Read, Tree: file.Use == programs.ReadTree && call.Search != nil}, own, dirs)
		case file.Use == programs.Write && !file.Keeps && call.Effects&^read == 0 && !shell.Word(call.Path[0]).Is("cp", "install"):
			r.sweep(file.Path, Sweep{use: programs.Write}, own, dirs)
		}
	}
	for _, dir := range dirs {
		if path := r.onDisk(r.absolute(call.MayRestore, dir)); call.MayRestore != "" && path != "" {
			r.Places.Checkouts = append(r.Places.Checkouts, Checkout{string(call.MayRestore), path, r.startOf(node)})
		}
	}
	if call.Prints == programs.Paths {
		r.finder = own
	}
}

func (r *reader) sweep(path shell.Word, s Sweep, own programs.Search, dirs []shell.Word) {
	const mostSweeps = 64
	s.machine, s.searches = r.machine, []programs.Search{own}
	if strings.Contains(string(path), programs.Deep) { // another command has found them
		names := split(path)
		own.SkipsHidden, own.SkipsIgnored, s.Tree = false, false, true
		s.searches = []programs.Search{own, r.finder, {Include: names[len(names)-1:]}}
	}
	for _, dir := range dirs {
		if s.Glob = r.onDisk(r.absolute(path, dir)); s.Glob != "" && (s.Tree || !path.Known()) && len(r.Places.Sweeps) < mostSweeps {
			r.Places.Sweeps = append(r.Places.Sweeps, s)
		}
	}
}

// sweepByTool is addPlaces for a host's own search. Those are built on ripgrep, and also take hidden files.
func (r *reader) sweepByTool(a store.Action, paths []string) {
	var input struct {
		Mode string `json:"output_mode"`
	}
	_ = json.Unmarshal(a.Arguments, &input) // without arguments the tool's defaults hold
	if input.Mode != "content" && (input.Mode != "" || a.Tool == "Grep") {
		return // it lists names, as Claude's does by default
	}
	search := programs.Search{SkipsIgnored: true}
	for _, glob := range globsIn(a, false) {
		search.AddGlob(shell.Literal(glob))
		search.SkipsIgnored = search.SkipsIgnored && strings.HasPrefix(glob, "!")
	}
	for _, path := range paths {
		r.sweep(shell.Literal(path), Sweep{use: programs.Read, Tree: true}, search, []shell.Word{r.cwd})
	}
}
