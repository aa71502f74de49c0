package api

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
)

// Real responses are held to the document in cmd/e2e.

type specSchema struct {
	Properties          map[string]specSchema
	Items               *specSchema
	Required, Enum      []string
	MaxLength, MaxItems int
}

type specDocument struct {
	Paths map[string]map[string]struct {
		// Security is empty, and not absent, where no key is needed.
		Security *[]struct{}
	}
	Components struct{ Schemas map[string]specSchema }
}

func readSpec(t *testing.T) (parsed specDocument) {
	t.Helper()
	if err := json.Unmarshal(document(), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func wantSameNames(t *testing.T, what string, inSpec, inCode []string) {
	t.Helper()
	inSpec = slices.DeleteFunc(slices.Sorted(slices.Values(inSpec)), func(name string) bool { return name == "" })
	if slices.Sort(inCode); !slices.Equal(inSpec, inCode) {
		t.Errorf("%s:\nopenapi.json has %q\n    the code has %q", what, inSpec, inCode)
	}
}

func TestSpecHasEveryRouteAndNoOther(t *testing.T) {
	name := func(method, path string, public bool) string {
		return strings.ToUpper(method) + " " + path + " public=" + strconv.FormatBool(public)
	}
	var inSpec, inCode []string
	for path, operations := range readSpec(t).Paths {
		for method, operation := range operations {
			inSpec = append(inSpec, name(method, path, operation.Security != nil && len(*operation.Security) == 0))
		}
	}
	for _, r := range new(Server).routes() {
		inCode = append(inCode, name(r.method, r.path, r.public))
	}
	wantSameNames(t, "routes", inSpec, inCode)
}

func TestSpecHasEverySchemaThatItNames(t *testing.T) {
	schemas := readSpec(t).Components.Schemas
	for _, match := range regexp.MustCompile(`#/components/schemas/(\w+)`).FindAllSubmatch(document(), -1) {
		if _, found := schemas[string(match[1])]; !found {
			t.Errorf("%s has no schema: list its type in openapi.go", match[1])
		}
	}
	if request := schemas["Request"]; len(request.Required) > 0 || !slices.Contains(schemas["Approval"].Required, "allowed") {
		t.Errorf("a request needs %q, and an approval has %q", request.Required, schemas["Approval"].Required)
	}
}

func TestSpecHasEveryConstant(t *testing.T) {
	schemas, constants := readSpec(t).Components.Schemas, wireConstants(t)
	for _, name := range []string{"Status", "Via", "Decision", "Code", "Kind", "SessionState"} {
		wantSameNames(t, "values of "+name, schemas[name].Enum, constants[name])
	}
}

// wireConstants returns the string constants of package wire by type, which reflection cannot list.
func wireConstants(t *testing.T) map[string][]string {
	constants := map[string][]string{}
	paths, _ := filepath.Glob("../../../wire/*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if declared, ok := node.(*ast.ValueSpec); ok && len(declared.Values) == 1 {
				kind, typed := declared.Type.(*ast.Ident)
				if literal, ok := declared.Values[0].(*ast.BasicLit); ok && typed {
					constants[kind.Name] = append(constants[kind.Name], strings.Trim(literal.Value, `"`))
				}
			}
		}
	}
	return constants
}

func TestSpecHasTheLimits(t *testing.T) {
	fields := readSpec(t).Components.Schemas["Request"].Properties
	for name, limit := range map[string]int{
		"summary": wire.MaxSummary, "command": wire.MaxContent, "content": wire.MaxContent, "cwd": wire.MaxPath, "tool": wire.MaxLabel,
		"session_id": wire.MaxLabel, "task_id": wire.MaxLabel, "project_id": wire.MaxLabel, "relay_key": wire.MaxLabel, "goal": wire.MaxContext,
	} {
		if got := fields[name].MaxLength; got != limit {
			t.Errorf("%s may have %d characters, and openapi.json says %d", name, limit, got)
		}
	}
	if paths := fields["paths"]; paths.MaxItems != wire.MaxPaths || paths.Items.MaxLength != wire.MaxPath || fields["options"].MaxItems != wire.MaxOptions {
		t.Errorf("openapi.json allows %d paths of %d characters", paths.MaxItems, paths.Items.MaxLength)
	}
}
