package effects

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// addToForm keeps those of a program's words that someone who says "always" would not expect to change.
func (r *reader) addToForm(d *deed, call programs.Call, s state) {
	d.environment = s.environment
	if call.AimsAtLiveSystem(s.environment) {
		d.effects |= publish
	}
	if call.SwitchesBranch {
		r.branch = lost
	}
	name, weighty := strings.Fields(call.Name), call.ArgumentsMatter()
	for i, word := range call.Form {
		option, value, attached := strings.Cut(string(word), "=")
		switch {
		case word == programs.CurrentBranch || word == programs.UpstreamBranch:
			d.addBranch(word, r.branchIn(s.dirs))
		case i == 0 || slices.Contains(name, string(word)) || weighty || call.IsAim(i):
			d.form = append(d.form, word)
		case attached && word.IsOption() && r.mayVary(call, shell.Word(value), s.dirs):
			d.form = append(d.form, shell.Word(option))
		case call.Effects == run && attached && word.IsOption() && programs.IsProse(shell.Word(option), shell.Word(value)):
			d.form = append(d.form, shell.Word(option), "…")
		case call.Effects == run && programs.IsProse(call.Form[i-1], word):
			d.form = append(d.form, "…")
		case !r.mayVary(call, word, s.dirs):
			d.form = append(d.form, word)
		}
	}
}

func (r *reader) branchIn(dirs []shell.Word) shell.Word {
	if len(dirs) != 1 || dirs[0] != r.cwd { // another folder may be another work tree
		return lost
	}
	return r.branch
}

// addBranch takes one of the placeholders of package programs. branch is empty if the request names none.
func (d *deed) addBranch(placeholder, branch shell.Word) {
	if branch != "" {
		d.branch = []shell.Word{"on branch " + branch}
	}
	if placeholder == programs.CurrentBranch {
		d.form = append(d.form, cmp.Or(branch, "HEAD"))
	} else {
		d.form = append(d.form, d.branch...)
	}
}

// mayVary reports a word that a grant leaves open. A number is, but for 0, which often means none, all or no. So are the project's files for a program
// that mayi does not know, and the names of packages to install; what is published, and where, is not.
func (r *reader) mayVary(call programs.Call, word shell.Word, dirs []shell.Word) bool {
	switch {
	case isNumber(word) || call.Effects == run && isHash(word):
		return word != "0"
	case call.Effects&publish != 0 || word.IsOption() && call.Effects&(run|install) != 0:
		return false
	case call.Effects&run != 0:
		return looksLikeInput(word) && !programs.NamesLiveSystem(word) && !slices.ContainsFunc(dirs, func(dir shell.Word) bool {
			where := r.areaOf(r.follow(r.absolute(word, dir))[0])
			return where != inScratch && where != inProject && (r.root != nil || word.HasPrefix("/") || word.HasPrefix("~") || word.HasPrefix(".."))
		})
	case call.Effects&install != 0:
		return word.Known() && !strings.Contains(string(word), ":") && (word.HasPrefix("@") || !strings.Contains(string(word), "/") || slices.Contains(call.Path, "go"))
	}
	return len(call.Commands) == 0 // the table vouches for all that it does
}

func isHash(word shell.Word) bool {
	return len(word) >= 7 && strings.Trim(string(word), "0123456789abcdef-") == "" && strings.ContainsAny(string(word), "0123456789") && !word.IsOption()
}

// looksLikeInput tells a file to work on from a script, a settings file, a host, an address, a branch or a piece of code.
func looksLikeInput(word shell.Word) bool {
	name := word.String()
	if word.Expands() || strings.ContainsAny(name, ":@= \t\n;") || hasEnding(strings.ToLower(name), neverInputs) {
		return false
	}
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "./") || strings.HasSuffix(name, "/") || slices.Contains(inputEndings, strings.ToLower(path.Ext(name)))
}

// commandReach is a command by its name, if mayi knows that it stays on this machine. Any other is known by its form,
// or, where even that would say too little, by all its words and its input.
func (r *reader) commandReach(d deed, words []shell.Word) store.Reach {
	reach := store.Reach{Kind: store.ReachCommand, Command: d.name}
	if form := slices.Concat(d.environment, d.form); d.effects&(run|publish|install) != 0 || r.leaves && d.effects&build != 0 {
		reach.Form = shell.Quote(form)
		d.exact = d.exact || !shell.Join(form).Known() || d.effects&(run|publish) != 0 && r.input.origin != ""
	}
	if d.exact || d.effects&(irreversible|secret|control) != 0 || max(len(d.name), len(reach.Form)) > maxReachLength {
		reach = exactly(slices.Concat(words, d.branch), r.input.origin)
	}
	for _, folder := range d.folders {
		if folder.HasPrefix(NoFolder) {
			continue
		}
		if reach.Folder != "" {
			reach.Folder += ", "
		}
		reach.Folder += string(folder)
		if !folder.Known() || len(reach.Folder) > maxReachLength {
			return store.Reach{}
		}
	}
	return reach
}

// maxReachLength keeps a grant short enough for a mail to say what it covers.
const maxReachLength = 200

func exactly(words []shell.Word, input string) store.Reach {
	if !shell.Join(words).Known() || len(words) == 0 || !shell.Word(input).Known() {
		return store.Reach{}
	}
	return SameText(shell.Quote(words), input)
}

// SameText is the reach of one command, word for word, and with the same input.
func SameText(command, input string) store.Reach {
	reach := store.Reach{Kind: store.ReachExact, Command: command}
	if input != "" || len(command) > maxReachLength {
		reach.Command, reach.Digest = fmt.Sprintf("%.*s …", maxReachLength/2, command), Digest(command+"\x00"+input)
	}
	return reach
}

// Digest is the hash by which a grant knows a long text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// fileReach is the project, or else the one folder of the file.
func (r *reader) fileReach(d deed) store.Reach {
	switch {
	case len(d.folders) > 1 || len(d.files) == 0:
		return store.Reach{}
	case len(d.folders) == 0 && r.areaOf(r.follow(d.files[0])[0]) == inProject:
		return store.Reach{Kind: store.ReachProject, Folder: string(join(r.root))}
	}
	path := r.follow(d.files[0])[0]
	if folder := join(path[:max(len(path)-1, 0)]); folder.Known() {
		return store.Reach{Kind: store.ReachFolder, Folder: string(folder)}
	}
	return store.Reach{}
}
