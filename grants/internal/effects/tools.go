package effects

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// NoFolder stands in for the folder of a request that names none.
const NoFolder = "/(no folder)/given"

// IsOnlyCommand reports that the call asks for nothing beyond its command and, perhaps, its paths.
func IsOnlyCommand(a store.Action) bool {
	return a.Command != "" && a.Content == "" && a.Kind != wire.KindFileChange && a.Kind != wire.KindPermissions
}

func readAction(a store.Action, script *shell.Script) *reader {
	r := newReader(a, script)
	cwd := r.cwd
	whole := Part{Text: cmp.Or(a.Command, a.Tool, a.Summary), End: len(a.Command), Effects: run}
	switch {
	case a.Opaque:
		r.Parts = []Part{whole}
	case a.Command != "" && IsForeignShell(a.Tool):
		whole.Effects |= r.skim(a.Command, cwd)
		whole.Reach = SameText(a.Command, "")
		r.Parts = []Part{whole}
	case a.Command != "":
		r.nested(a.Command, nil, r.visited)
		r.addSilentReadings(a)
		if !IsOnlyCommand(a) || len(r.Parts) == 0 {
			r.Parts = append(r.Parts, whole)
		}
		r.furtherPaths(a.Paths, cwd)
	default:
		r.tool(a, cwd)
	}
	for _, path := range a.Exposes {
		r.file(path, shell.Literal(path), programs.Read, cwd)
		if part := &r.Parts[len(r.Parts)-1]; part.Effects != secret {
			part.Effects = control // it is among those that are changed
		}
	}
	if r.Unread != "" {
		r.Parts = append(r.Parts, Part{Text: whole.Text, End: whole.End, Effects: run})
	}
	if r.Plain.spoilt || r.Unread != "" {
		r.Plain = Plain{}
	}
	slices.SortStableFunc(r.Parts, func(a, b Part) int { return a.Start - b.Start })
	return r
}

// skim finds the graver effects in another shell's text, by taking any word for a program or a file.
func (r *reader) skim(text string, cwd shell.Word) config.EffectSet {
	var d deed
	text = strings.ReplaceAll(strings.ReplaceAll(string(shell.Literal(text)), "`", ""), `\`, "/")
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("\n;|&(){}", c) }) {
		var words []shell.Word
		for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(" \t\r'\",=>", c) }) {
			words = append(words, shell.Word(word))
		}
		for i := 0; i < len(words) && r.spend(len(words)-i); i++ {
			r.useFile(&d, programs.File{Path: words[i]}, []shell.Word{cwd})
			d.effects |= programs.Describe(words[i:]).Effects & (irreversible | publish | control)
		}
		if lower := strings.ToLower(line); strings.Contains(lower, " -r") && len(words) > 0 && shell.ProgramName(words[0]).Is("remove-item", "rm", "del", "rd", "rmdir", "ri") {
			d.effects |= irreversible
		}
	}
	return d.effects
}

// furtherPaths adds the paths of a request that its command does not name. They may be changed.
func (r *reader) furtherPaths(paths []string, cwd shell.Word) {
	if len(paths) == 0 {
		return
	}
	named := map[shell.Word]bool{}
	for _, part := range r.Parts {
		for _, file := range part.Files {
			named[join(split(file))] = true
		}
	}
	for _, path := range paths {
		if !named[join(split(r.absolute(shell.Literal(path), cwd)))] {
			r.file(path, shell.Literal(path), programs.Write, cwd)
		}
	}
}

func (r *reader) file(text string, path shell.Word, use programs.Use, cwd shell.Word) {
	var d deed
	if strings.Contains(text, "://") || strings.HasPrefix(text, "/(any folder)") { // an adapter writes a folder that it does not know so
		path = lost + "/" + path
	}
	r.useFile(&d, programs.File{Path: path, Use: use, Keeps: use == programs.List && r.listsOnly}, []shell.Word{cwd})
	r.Parts = append(r.Parts, Part{Text: text, Effects: settled(d.effects), Files: d.files, Reach: r.fileReach(d)})
}

func (r *reader) tool(a store.Action, cwd shell.Word) {
	whole := Part{Text: cmp.Or(a.Tool, a.Summary), Effects: run, Reach: store.Reach{Kind: store.ReachTool}}
	is := func(tools []string) bool { return slices.Contains(tools, a.Tool) && a.Kind != wire.KindFileChange }
	use, paths := programs.List, a.Paths
	switch {
	case isHarmless(a) && a.Kind != wire.KindFileChange:
		whole.Effects = read
	case is(fetchers):
		whole.Effects = fetch
	case is(listers) || is(seekers):
		if is(seekers) {
			use = programs.ReadTree
		}
		whole.Effects, r.listsOnly = 0, is(listers)
		if len(paths) == 0 {
			paths = []string{"."}
		}
		for _, glob := range globsIn(a, is(listers)) {
			for _, pattern := range shell.Alternatives(string(shell.Literal(glob))) {
				for _, folder := range paths {
					if !pattern.HasPrefix("!") {
						r.file(pattern.String(), pattern, use, r.absolute(shell.Literal(folder), cwd))
					}
				}
			}
		}
		if is(seekers) {
			r.sweepByTool(a, paths)
		}
	case len(paths) > 0 && is(readers):
		whole.Effects, use = 0, programs.Read
	case len(paths) > 0 && a.Kind == wire.KindFileChange:
		whole.Effects, use = 0, programs.Write
	}
	for _, path := range paths {
		r.file(path, shell.Literal(path), use, cwd)
	}
	if whole.Effects != 0 {
		whole.Effects = settled(whole.Effects | r.All())
		r.Parts = []Part{whole}
	}
}

// globsIn returns the globs with which a search chooses its files.
func globsIn(a store.Action, patternNamesFiles bool) (patterns []string) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(a.Arguments, &fields) // without arguments there are no patterns
	names := []string{"glob", "include", "include_pattern"}
	if len(a.Paths) == 0 { // or else the adapter has put them there
		names = append(names, "paths")
	}
	if patternNamesFiles {
		names = append(names, "pattern")
	}
	for _, name := range names {
		var one string
		var several []string
		if json.Unmarshal(fields[name], &several) != nil && json.Unmarshal(fields[name], &one) == nil {
			several = []string{one}
		}
		for _, pattern := range several {
			ends := func(c rune) bool { return c == ' ' || c == ',' && !strings.Contains(pattern, "{") }
			patterns = append(patterns, strings.FieldsFunc(strings.ReplaceAll(pattern, `\`, "/"), ends)...)
		}
	}
	return patterns
}
