package adapt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/internal/links"
	"github.com/mayi/mayi/bridge/wire"
)

// Absolute cleans a path, and starts it at cwd if it is relative.
func Absolute(cwd, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(cwd, path)
}

// relative shortens a path that lies under cwd.
func relative(cwd, path string) string {
	if short, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

// withLinkTargets adds where symbolic links lead, so that the person and the
// rules see the file that would really be touched. The paths are absolute, but need not be clean.
func withLinkTargets(cwd string, paths []string) []string {
	var finder links.Finder
	var all []string
	listed := map[string]bool{}
	add := func(path string) {
		if !listed[path] {
			all, listed[path] = append(all, path), true
		}
	}
	for _, path := range paths {
		add(filepath.Clean(path))
	}
	realCwd := finder.Follow(cwd)
	for _, path := range paths[:min(len(paths), wire.MaxPaths)] { // the daemon refuses a longer list anyway
		// A link above cwd is only another name for the project.
		add(Absolute(cwd, relative(realCwd, finder.Follow(path))))
	}
	return all
}

// WithClimbs adds where the paths lead that were spelled with "..". After a link, that is
// not where the cleaned path leads, and hosts differ in which of the two they touch.
func WithClimbs(request wire.Request, spelled ...string) wire.Request {
	paths := slices.Clone(request.Paths)
	for _, path := range spelled {
		if !strings.Contains(path, "..") {
			continue
		}
		if !filepath.IsAbs(path) {
			path = request.Cwd + string(filepath.Separator) + path
		}
		paths = append(paths, path)
	}
	if len(paths) > len(request.Paths) {
		request.Paths = withLinkTargets(request.Cwd, paths)
	}
	return request
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
