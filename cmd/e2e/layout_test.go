package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

const module = "github.com/mayi/mayi/"

// mayImport is the table in docs/architecture.md. The longest prefix of a file's folder applies.
var mayImport = map[string][]string{
	"config":          {"config"},
	"store":           {"store", "bridge/wire"},
	"grants":          {"grants", "store", "config", "bridge/wire"},
	"mailer":          {"mailer", "config", "grants/retraction"},
	"bridge/wire":     {},
	"bridge/client":   {"bridge/client", "bridge/wire"},
	"bridge/internal": {"bridge/internal"},
	"bridge/agent":    {"bridge/agent", "bridge/internal", "bridge/client", "bridge/wire", "grants", "config/duration"},
	"bridge/daemon":   {"bridge/daemon", "bridge/internal", "bridge/client", "bridge/wire", "mailer", "grants", "store", "config"},
	"bridge/terminal": {"bridge/internal", "bridge/wire"},
	"bridge/doctor":   {"bridge", "mailer", "grants", "store", "config"},
	"cmd":             {"cmd", "bridge", "mailer", "grants", "store", "config"},
}

func TestImportsFollowTheLayout(t *testing.T) {
	root, used := rig.Root(), map[string]bool{}
	rig.Must(t, filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".go" {
			return err
		}
		name := filepath.ToSlash(file[len(root)+1:])
		layer := path.Dir(name)
		for mayImport[layer] == nil && layer != "." {
			layer = path.Dir(layer)
		}
		if used[layer] = true; layer == "." {
			t.Errorf("%s is outside the six folders", name)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if ours && !slices.ContainsFunc(mayImport[layer], func(allowed string) bool { return strings.HasPrefix(imported+"/", allowed+"/") }) {
				t.Errorf("%s imports %s, which %s may not", name, imported, layer)
			}
		}
		return nil
	}))
	for layer := range mayImport {
		if !used[layer] {
			t.Errorf("the table names %s, which has no Go files", layer)
		}
	}
}
