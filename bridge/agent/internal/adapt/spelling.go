package adapt

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var percentEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[[:xdigit:]]{2}`) })

// checkSpelling refuses a path that the host may rewrite after its hook has answered.
// The person and the rules would judge one file, and the tool would touch another.
func checkSpelling(tool string, input Fields, cwd string) error {
	paths := searched(input)
	for _, field := range []string{"file_path", "notebook_path", "dir_path"} {
		paths = append(paths, input.Text(field))
	}
	for _, path := range paths {
		if why := mayBeRewritten(tool, path, input, cwd); why != "" {
			return fmt.Errorf("the path %.200q %s; give the plain, absolute path", path, why)
		}
	}
	return nil
}

func mayBeRewritten(tool, path string, input Fields, cwd string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return "may be taken from the home folder"
	case path != strings.TrimSpace(path) || strings.Contains(path, "\x00"):
		return "has characters that may be dropped"
	case path == "" || !slices.Contains([]string{"write_file", "replace", "read_file", "run_shell_command"}, tool):
		return ""
	}
	// The rest is what Gemini CLI 0.72 does, in resolveToRealPath, resolveDefensiveToolPath and correctPath.
	first, _, _ := strings.Cut(filepath.ToSlash(path), "/")
	switch {
	case percentEscape().MatchString(path):
		return "would be percent-decoded"
	case strings.HasPrefix(first, "@") && (first == "@" || !exists(Absolute(cwd, first))):
		return "would lose its @"
	case input.Text("old_string") != "" && !filepath.IsAbs(path) && !exists(Absolute(cwd, path)):
		return "is not there, and would be searched for in other folders"
	}
	return ""
}
