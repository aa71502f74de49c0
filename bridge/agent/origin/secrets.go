package origin

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ignore "github.com/sabhiram/go-gitignore"

	"github.com/mayi/mayi/grants"
)

const (
	// maxEntries bounds the look through folders, which goes level by level: secret files mostly lie near the top.
	maxEntries = 20_000
	maxExposed = 20
)

// exposed returns the secret files that the searches and wildcards of a call would print, and the secret or governing
// ones that they would change. It opens none of them.
func exposed(places grants.Places) []string {
	var look lookout
	for _, sweep := range places.Sweeps {
		matches, _ := filepath.Glob(strings.ReplaceAll(sweep.Glob, "[", "[[]")) // a malformed pattern matches nothing
		isWild := strings.ContainsAny(sweep.Glob, "*?")
		for _, match := range matches {
			info, err := os.Stat(match)
			switch {
			case err != nil || hiddenFrom(sweep.Glob, match):
			case info.IsDir() && sweep.Tree && (!isWild || sweep.Enters(info.Name())):
				look.beneath(match, sweep)
			case isWild && sweep.Takes(info.Name(), false) && sweep.Exposes(match) && holdsText(info):
				look.add(match)
			}
		}
	}
	return look.found
}

// hiddenFrom reports a match that a shell would leave out, since its wildcards take no leading dot.
func hiddenFrom(glob, match string) bool {
	for glob, match = filepath.Clean(glob), filepath.Clean(match); match != filepath.Dir(match); glob, match = filepath.Dir(glob), filepath.Dir(match) {
		if filepath.Base(match)[0] == '.' && filepath.Base(glob)[0] != '.' {
			return true
		}
	}
	return false
}

type lookout struct {
	found   []string
	entries int
}

func holdsText(info fs.FileInfo) bool { return info.Mode().IsRegular() && info.Size() > 0 }

func (l *lookout) add(path string) {
	if path = filepath.Clean(path); len(l.found) < maxExposed && !slices.Contains(l.found, path) {
		l.found = append(l.found, path)
	}
}

func (l *lookout) beneath(top string, sweep grants.Sweep) {
	top = filepath.Clean(top)
	for folders := []string{top}; len(folders) > 0 && l.entries < maxEntries; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0]) // the search cannot read it either
		l.entries += len(entries)
		for _, entry := range entries {
			path := filepath.Join(folders[0], entry.Name())
			if entry.IsDir() && sweep.Enters(entry.Name()) {
				folders = append(folders, path)
			}
			if entry.IsDir() || !sweep.Exposes(path) || !sweep.Takes(entry.Name(), true) || sweep.SkipsIgnored() && IsIgnored(path) && !IsIgnored(top) {
				continue
			}
			if info, err := entry.Info(); err != nil || !holdsText(info) {
				continue
			}
			for filepath.Dir(path) != top && sweep.Exposes(filepath.Dir(path)) { // one name stands for all of .ssh
				path = filepath.Dir(path)
			}
			l.add(path)
		}
	}
}

// IsIgnored goes by the .gitignore files of the path's work tree, of which the nearest that speaks of it decides.
func IsIgnored(path string) bool {
	path = filepath.Clean(path)
	top := workTree(filepath.Dir(path))
	for dir := filepath.Dir(path); top != "" && strings.HasPrefix(dir, top); dir = filepath.Dir(dir) {
		name, _ := filepath.Rel(dir, path) // both are absolute
		if ignored, pattern := ignore.CompileIgnoreLines(strings.Split(readFile(dir, ".gitignore"), "\n")...).MatchesPathHow(name); pattern != nil {
			return ignored
		}
	}
	return false
}
