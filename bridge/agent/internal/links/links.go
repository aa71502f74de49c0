// Package links follows symbolic links on the agent's machine, name by name as the system does.
package links

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
)

const (
	// maxChain is how many links Linux follows for one path.
	maxChain = 40
	// maxEntries bounds the folder entries that wildcards make a Finder look at.
	maxEntries = 200_000
)

// Finder collects the links along paths. The zero value is ready.
type Finder struct {
	Found []wire.Link
	// Overwhelmed is set when there was too much to look at, so that Found is not whole.
	Overwhelmed bool

	// targets has each path that was looked at, and where it leads.
	targets map[string]string
	entries int
}

// Follow returns where an absolute path leads. Its end need not exist. A ".." goes up from where a link led.
func (f *Finder) Follow(path string) string { return f.follow(path, maxChain) }

func (f *Finder) follow(path string, chain int) string {
	at, names := split(path)
	for _, name := range names {
		at = f.step(at, name, chain)
	}
	return at
}

func split(path string) (top string, names []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.FieldsFunc(filepath.ToSlash(path[len(volume):]), func(r rune) bool { return r == '/' })
}

// step goes from a folder that has no link in it to one of its entries.
func (f *Finder) step(folder, name string, chain int) string {
	path := filepath.Join(folder, name)
	if target, seen := f.targets[path]; seen {
		return target
	}
	if f.targets == nil {
		f.targets = map[string]string{}
	}
	f.targets[path] = path // also ends a loop of links
	target, err := os.Readlink(path)
	if err != nil || chain == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = folder + string(filepath.Separator) + target
	}
	target = f.follow(target, chain-1)
	f.targets[path] = target
	f.Found = append(f.Found, wire.Link{Path: path, Target: target})
	return target
}

// Search follows every path that an absolute pattern with * and ? could name.
func (f *Finder) Search(pattern string) {
	top, names := split(pattern)
	f.search(top, names)
}

func (f *Finder) search(at string, names []string) {
	for len(names) > 0 && !strings.ContainsAny(names[0], "*?") {
		at, names = f.step(at, names[0], maxChain), names[1:]
	}
	if len(names) == 0 || f.Overwhelmed {
		return
	}
	entries, _ := os.ReadDir(at) // what is no folder has no entries
	f.entries += len(entries) + 1
	f.Overwhelmed = f.entries > maxEntries
	pattern := strings.NewReplacer(`\`, "?", "[", "?").Replace(names[0])
	for _, entry := range entries {
		leadsOn := entry.Type()&os.ModeSymlink != 0 || entry.IsDir() && len(names) > 1
		if matches, _ := filepath.Match(pattern, entry.Name()); matches && leadsOn {
			f.search(f.step(at, entry.Name(), maxChain), names[1:])
		}
	}
}
