package effects

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// lost is a folder of which nothing is known.
const lost = shell.Word(shell.Unknown)

// machine is what a request says of the agent's files.
type machine struct {
	// root is nil if there is no project. home is "~" if the request does not give it.
	root, home []shell.Word
	// worktrees are the other work trees of the project's repository.
	worktrees [][]shell.Word
	// confined is set if the call is to run in the host's sandbox, and leaves if there is one but the call is not.
	confined, leaves bool
	// cwd is where the call starts, with links followed.
	cwd     shell.Word
	windows bool
	links   map[shell.Word]shell.Word
	// linking is set once the command itself has made a link, after which .. may lead anywhere.
	linking bool
	// isRebuilt is nil unless the reader can look at the machine.
	isRebuilt func(path string) bool
}

func newMachine(action store.Action) *machine {
	m := &machine{windows: files.HasDrive(action.Cwd) || files.HasDrive(action.Root), links: map[shell.Word]shell.Word{}}
	for _, link := range action.Links {
		m.links[m.absolute(shell.Literal(link.Path), lost)] = m.absolute(shell.Literal(link.Target), lost)
	}
	m.home = []shell.Word{"~"}
	if home := m.absolute(shell.Literal(action.Home), lost); home.Known() {
		m.home = m.follow(home)[0]
	} else if cwd := split(m.absolute(shell.Literal(action.Cwd), lost)); beneath(lower(cwd), homeFolders) > 0 {
		m.home = cwd[:beneath(lower(cwd), homeFolders)]
	}
	m.confined, m.leaves = action.Confined && !action.Leaves && action.Command != "", action.Confined && action.Leaves
	m.root = m.asProject(action.Root)
	for _, folder := range action.Worktrees {
		if names := m.asProject(folder); names != nil && m.root != nil {
			m.worktrees = append(m.worktrees, names)
		}
	}
	m.cwd = join(m.follow(m.absolute(shell.Literal(cmp.Or(action.Cwd, action.Root, NoFolder)), lost))[0])
	return m
}

// asProject is nil for a folder that cannot be a project, such as a home.
func (m *machine) asProject(folder string) []shell.Word {
	path := m.absolute(shell.Literal(folder), lost)
	names := m.follow(path)[0]
	if !path.Known() || within(m.home, names) || beneath(lower(names), homeFolders) == len(names) || slices.ContainsFunc(homeFolders, isAbove(lower(names))) {
		return nil
	}
	return names
}

// inProject returns what follows the innermost of the project's work trees in a path, in lower case.
func (m *machine) inProject(path []shell.Word, ignoreCase bool) (inner []shell.Word, found bool) {
	depth := 0
	for _, root := range append(slices.Clip(m.worktrees), m.root) {
		if within(path, root) || ignoreCase && within(lower(path), lower(root)) {
			depth = max(depth, len(root))
		}
	}
	return lower(path[depth:]), depth > 0
}

func isAbove(path []shell.Word) func([]string) bool {
	return func(folder []string) bool {
		return len(path) < len(folder) && beneath(path, [][]string{folder[:len(path)]}) >= 0 && (len(path) == 0 || len(path[0]) == 1 || folder[0] != "?")
	}
}

// absolute starts a name at dir. It keeps any .., which means something else after a link.
func (m *machine) absolute(name, dir shell.Word) shell.Word {
	if m.windows || files.HasDrive(string(name)) {
		name = shell.Word(files.Portable(string(name)))
	}
	switch {
	case name == "~" || name.HasPrefix("~/"):
		return join(m.home) + name[1:]
	case name.HasPrefix("~") || name.OpensWithExpansion():
		return lost + "/" + name
	case name.HasPrefix("/"):
		return name
	}
	return dir + "/" + name
}

func split(path shell.Word) []shell.Word {
	names := make([]shell.Word, 0, strings.Count(string(path), "/")+1)
	for name := range strings.SplitSeq(string(path), "/") {
		if name != "" && name != "." {
			names = append(names, shell.Word(name))
		}
	}
	return names
}

func join(names []shell.Word) shell.Word {
	path := make([]byte, 0, 256)
	for _, name := range names {
		path = append(append(path, '/'), name...)
	}
	return shell.Word(cmp.Or(string(path), "/"))
}

func lower(names []shell.Word) []shell.Word {
	folded := make([]shell.Word, len(names))
	for i, name := range names {
		folded[i] = shell.Word(strings.ToLower(string(name)))
	}
	return folded
}

// within reports whether path is folder, or lies beneath it.
func within(path, folder []shell.Word) bool {
	return len(path) >= len(folder) && slices.Equal(path[:len(folder)], folder)
}

// follow resolves links and .. name by name, as the system does. The first result is
// the path itself; the others are where its wildcards may lead through links.
func (m *machine) follow(path shell.Word) [][]shell.Word {
	var others [][]shell.Word
	all := split(path)
	names := make([]shell.Word, 0, len(all))
	for i, name := range all {
		mayClimb := !name.Known() && name.HasPrefix(".") && name.Could("..") && i < len(all)-1
		switch {
		case mayClimb || name == ".." && (m.linking || len(names) > 0 && !names[len(names)-1].Known()):
			names = []shell.Word{lost}
			continue
		case name == "..":
			names = names[:max(len(names)-1, 0)]
			continue
		}
		names = append(names, name)
		if len(m.links) == 0 {
			continue
		}
		sofar := join(names)
		if target, isLink := m.links[sofar]; isLink {
			names = split(target)
		} else if !sofar.Known() && !sofar.Expands() {
			for link, target := range m.links {
				if len(others) < maxDirs && strings.Count(string(link), "/") == len(names) && sofar.Could(string(link)) {
					others = append(others, slices.Concat(split(target), all[i+1:]))
				} else if len(others) == maxDirs {
					others = append(others, []shell.Word{lost})
				}
			}
		}
	}
	return append([][]shell.Word{names}, others...)
}

// Resolver returns a function that says where the action's links lead a name. A path within its folder is given from there.
func Resolver(a store.Action) func(name string) string {
	m := newMachine(a)
	return func(name string) string {
		path := m.follow(m.absolute(shell.Literal(name), m.cwd))[0]
		if cwd := split(m.cwd); within(path, cwd) {
			return "." + string(join(path[len(cwd):]))
		}
		return m.native(join(path))
	}
}

// area is where a path lies.
type area int

const (
	elsewhere area = iota
	inProject
	// inScratch is within the temporary folder, or a host's own plans and memory.
	inScratch
	unknownArea
)

func (m *machine) areaOf(path []shell.Word) area {
	folded := lower(path)
	mayHold := func(folder []shell.Word) bool {
		return len(path) <= len(folder) && join(path).Could(string(join(folder[:len(path)])))
	}
	switch _, isInProject := m.inProject(path, m.windows); {
	case join(path).Expands():
		return unknownArea
	case isInProject:
		return inProject
	case within(path, m.home) && beneath(folded[len(m.home):], hostNotes) > 0:
		return inScratch
	case mayHold(m.root) || mayHold(m.home):
		return elsewhere
	}
	// A home may lie in the temporary folder, and on Windows that lies in the home.
	if temp := beneath(folded, tempFolders); temp > 0 && (!within(path, m.home) || len(m.home) < temp) && !m.mayBeInCheckout(path) {
		return inScratch
	}
	return elsewhere
}

// mayBeInCheckout reports a path in the temporary folder's subfolder where a caller with no root works. That may be a project, and is no scratch.
func (m *machine) mayBeInCheckout(path []shell.Word) bool {
	if m.root != nil {
		return false
	}
	cwd := split(m.cwd)
	depth := beneath(lower(cwd), tempFolders) + 1
	return depth > 1 && depth <= min(len(cwd), len(path)) && join(path[:depth]).Could(string(join(cwd[:depth])))
}

// touch says what the use of one file amounts to.
func (m *machine) touch(file programs.File, dir shell.Word) (t deed) {
	if file.Path.Is("", "-", shell.DevNull, "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/zero", "/dev/urandom", "/dev/fd/63") {
		if file.Use >= programs.Move {
			t.effects = outside
		}
		return t
	}
	if file.Use == programs.Load && (strings.Contains(string(file.Path), "://") || file.Path.HasPrefix("npm:") || file.Path.HasPrefix("jsr:")) {
		return deed{effects: run}
	}
	full := m.absolute(file.Path, dir)
	t.files = []shell.Word{full}
	if where := m.areaOf(m.follow(full)[0]); file.Use == programs.List && file.Keeps && (where == inProject || where == inScratch) {
		return t // a name there gives nothing away
	}
	// A link's own name counts too: .env may well lead to a file of another name.
	if len(m.links) > 0 {
		t.effects |= m.byName(lower(split(full)), file.Use)
	}
	for _, path := range m.follow(full) {
		where := m.areaOf(path)
		t.effects |= m.byName(lower(path), file.Use) | m.byPlace(path, where, file.Use)
		if file.Use >= programs.Write && file.Use != programs.Move && !file.Keeps && m.isDatabase(path, where) {
			t.effects = t.effects&^edit | irreversible
		}
		if len(m.links) > 0 {
			t.files = append(t.files, join(path))
		}
		if file.Use >= programs.Load && (where == elsewhere || where == unknownArea) {
			if file.Use != programs.WriteTree && where != unknownArea {
				path = path[:max(len(path)-1, 0)]
			}
			t.worksIn(join(path))
		}
	}
	return t
}

func (m *machine) byName(path []shell.Word, use programs.Use) (effects config.EffectSet) {
	if len(path) > 1 && path[0] == "dev" && path[1].Is("tcp", "udp") { // bash dials these
		return publish | run
	}
	// The project's own name says nothing: it may be a worktree under .git or .codex.
	path, _ = m.inProject(path, true)
	if isSecret(path) || use == programs.ReadTree && holdsNamed(path, secretNames) && m.root == nil {
		effects |= secret
	}
	if use >= programs.Write && named(path, controlNames) || use > programs.Write && use != programs.Remove && holdsNamed(path, controlNames) {
		effects |= control
	}
	return effects
}

func (m *machine) byPlace(path []shell.Word, where area, use programs.Use) config.EffectSet {
	deep := slices.Index(path, programs.Deep)
	switch {
	case use == programs.List:
		return 0
	case where == unknownArea && m.confined && use < programs.Move:
		return run // the sandbox keeps it from the worst, as it does any unknown program
	case use <= programs.ReadTree:
		if deep >= 0 {
			path, use = path[:deep], programs.ReadTree
		}
		isRunners := within(path, m.home) && beneath(path[len(m.home):], runnersWork) > 0
		if where == unknownArea || where == elsewhere && !isRunners && (use == programs.ReadTree && m.holdsSecrets(path) || m.isOthersSetting(path)) ||
			where != inProject && saysCredentials(lower(path)) {
			return secret
		}
		return 0
	case use == programs.Load:
		if where == inProject {
			return 0
		}
		return run
	}
	removes := use == programs.Remove || use == programs.RemoveTree
	switch where {
	case unknownArea:
		if removes || use == programs.Move {
			return outside | control | irreversible
		}
		return outside | control
	case elsewhere:
		return m.changeElsewhere(path, use, removes)
	case inScratch:
		if temp := beneath(lower(path), tempFolders); use >= programs.Move && temp > 0 && (len(path) == temp || strings.Trim(path[temp].String(), "*.") == "") {
			return irreversible | outside // other programs' files
		}
		return edit
	}
	inner, _ := m.inProject(path, m.windows)
	sweeps := removes && (deep >= 0 || sweepsUpWork(inner))
	if (use == programs.RemoveTree || sweeps) && !isDisposable(inner) && (m.isRebuilt == nil || !m.isRebuilt(m.native(join(path)))) || use == programs.Move && len(inner) == 0 {
		return irreversible
	}
	return edit
}

// isDatabase reports a file whose data Git does not keep, and no build makes again.
func (m *machine) isDatabase(path []shell.Word, where area) bool {
	if inner, _ := m.inProject(path, m.windows); len(path) == 0 || where == inScratch || where == inProject && isDisposable(inner) {
		return false
	}
	name := strings.ToLower(path[len(path)-1].String())
	return hasEnding(name, databases) && name != "thumbs.db"
}

func (m *machine) changeElsewhere(path []shell.Word, use programs.Use, removes bool) config.EffectSet {
	switch {
	case use != programs.Write && len(path) < len(m.home) && within(m.home, path):
		return outside | control | irreversible
	case removes || len(path) > 0 && path[0] == "dev":
		return outside | irreversible
	}
	return outside
}

// isOthersSetting reports a file in which some program may keep a login.
func (m *machine) isOthersSetting(path []shell.Word) bool {
	if len(path) <= len(m.home) || !within(path, m.home) || named(path, installed) {
		return false
	}
	inner := lower(path[len(m.home):])
	name := string(inner[len(inner)-1])
	return beneath(inner, settingsFolders) > 0 && !hasEnding(name, []string{".md", ".lock", ".pid"}) ||
		len(inner) <= 2 && inner[0].HasPrefix(".") && hasEnding(name, settingsEndings) && !inner[0].Is(homeCaches...) && inner[0] != ".cargo" && !named(inner, controlNames)
}

// holdsSecrets reports a folder outside the project beneath which credentials are likely.
func (m *machine) holdsSecrets(path []shell.Word) bool {
	if wild := slices.IndexFunc(path, func(w shell.Word) bool { return !w.Known() }); wild >= 0 && !path[wild].HasPrefix(".") {
		path = path[:wild]
	}
	folded := lower(path)
	if within(m.home, path) || within(m.root, path) || beneath(folded, homeFolders) == len(path) || slices.ContainsFunc(homeFolders, isAbove(folded)) {
		return true
	}
	if !within(path, m.home) {
		return beneath(folded, privateFolders) > 0
	}
	inner := folded[len(m.home):]
	isCache := inner[0].Is(homeCaches...) || len(inner) > 1 && inner[1].Is("registry", "repository", "caches", "lib", "plans", "projects") || named(inner, installed)
	return (inner[0].HasPrefix(".") || inner[0].Is("library", "appdata")) && !isCache
}
