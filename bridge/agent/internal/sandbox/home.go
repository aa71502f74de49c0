package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func cacheHome(getenv func(string) string) string {
	return cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(getenv("HOME"), ".cache"))
}

func configHome(getenv func(string) string) string {
	return cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(getenv("HOME"), ".config"))
}

// caches are the folders in which the languages' tools keep what they have fetched or built. None of them is on a PATH.
// A tool cannot make its folder from inside, so the usual ones are made here if their tool is installed.
func caches(home string, getenv func(string) string) []string {
	in := func(variable string, inHome ...string) string {
		return cmp.Or(getenv(variable), filepath.Join(append([]string{home}, inHome...)...))
	}
	installed := func(program string) bool {
		return slices.ContainsFunc(filepath.SplitList(getenv("PATH")), func(dir string) bool { return exists(filepath.Join(dir, program)) })
	}
	goPath, _, _ := strings.Cut(in("GOPATH", "go"), string(filepath.ListSeparator))
	cargo := in("CARGO_HOME", ".cargo")
	folders := []string{cacheHome(getenv)}
	for program, own := range map[string][]string{
		"go":    {filepath.Join(goPath, "pkg"), getenv("GOMODCACHE"), getenv("GOCACHE")},
		"npm":   {in("npm_config_cache", ".npm")},
		"cargo": {filepath.Join(cargo, "registry"), filepath.Join(cargo, "git")},
	} {
		if installed(program) {
			folders = append(folders, own...)
		}
	}
	for _, folder := range folders {
		if filepath.IsAbs(folder) {
			_ = os.MkdirAll(folder, 0o700) // without it, the tool fails and says why
		}
	}
	for _, folder := range strings.Fields(`.local/share/pnpm/store .yarn/berry/cache .bun/install/cache .m2/repository .gradle/caches .gradle/wrapper .gradle/daemon
		.gradle/native .gradle/.tmp .nuget/packages .pub-cache/hosted`) {
		folders = append(folders, filepath.Join(home, folder))
	}
	return append(folders, getenv("PIP_CACHE_DIR"), getenv("UV_CACHE_DIR"))
}

// credentialsAtHome looks at the top of the home folder, and three names deep into its hidden folders.
func credentialsAtHome(home string) []string {
	home = resolved(home)
	credentials, _ := search(home, 3, func(folder string) bool { return strings.HasPrefix(folder, ".") })
	return credentials
}
