package adapt

import (
	"os"
	"path/filepath"
	"slices"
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
// rules see the file that would really be touched.
func withLinkTargets(cwd string, paths []string) []string {
	all := slices.Clone(paths)
	realCwd := follow(cwd, maxLinks)
	for _, path := range paths {
		// A link above cwd is only another name for the project.
		target := Absolute(cwd, relative(realCwd, follow(path, maxLinks)))
		if !slices.Contains(all, target) {
			all = append(all, target)
		}
	}
	return all
}

// maxLinks bounds a chain of links that ends at no file.
const maxLinks = 8

// follow is filepath.EvalSymlinks for a path whose end need not exist yet.
func follow(path string, links int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = follow(parent, links)
	path = filepath.Join(parent, filepath.Base(path))
	if target, err := os.Readlink(path); err == nil && links > 0 {
		return follow(Absolute(parent, target), links-1)
	}
	return path
}

// project names the Git work tree that holds cwd, or else cwd itself.
func project(cwd string) string {
	for dir := cwd; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return filepath.Base(dir)
		}
	}
	_, name := filepath.Split(cwd)
	return name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
