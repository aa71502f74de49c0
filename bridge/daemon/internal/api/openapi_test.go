package api

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store"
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

func readSpec(t *testing.T) (document specDocument) {
	t.Helper()
	if err := json.Unmarshal([]byte(spec), &document); err != nil {
		t.Fatal(err)
	}
	return document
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

func TestSpecHasEveryField(t *testing.T) {
	read := map[string]any{"Request": wire.Request{}, "Ruling": wire.Ruling{}, "Link": wire.Link{}, "GatewayRequest": gatewayRequest{}}
	written := map[string]any{
		"Approval": wire.Approval{}, "Vote": wire.Vote{}, "Page": wire.Page{}, "Explanation": wire.Explanation{}, "Grant": wire.Grant{},
		"GrantList": wire.GrantList{}, "ConsoleLink": wire.ConsoleLink{}, "Error": wire.Error{}, "DecisionEvent": decisionEvent{},
		"GatewayResponse": gatewayResponse{}, "Probe": probe{}, "AuditEntry": store.Entry{}, "Cause": store.Cause{},
		"Reach": wire.Reach{}, "Part": wire.Part{}, "Session": wire.Session{}, "SessionPage": wire.SessionPage{},
	}
	types := maps.Clone(read)
	maps.Copy(types, written)
	var objects []string
	for name, schema := range readSpec(t).Components.Schemas {
		if schema.Properties != nil {
			objects = append(objects, name)
		}
		if types[name] == nil {
			continue
		}
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(types[name])) {
			if field.Anonymous {
				continue
			}
			key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if fields = append(fields, key); written[name] != nil && options == "" && !slices.Contains(schema.Required, key) {
				t.Errorf("%s.%s is always sent, so it should be required", name, key)
			}
		}
		wantSameNames(t, "fields of "+name, slices.Collect(maps.Keys(schema.Properties)), fields)
	}
	wantSameNames(t, "objects", objects, slices.Collect(maps.Keys(types)))
}

func TestSpecHasEveryConstant(t *testing.T) {
	schemas, constants := readSpec(t).Components.Schemas, wireConstants(t)
	for _, name := range []string{"Status", "Via", "Decision", "Code"} {
		wantSameNames(t, "values of "+name, schemas[name].Enum, constants[name])
	}
	for _, name := range []string{"Request", "Approval"} {
		wantSameNames(t, "kinds of "+name, schemas[name].Properties["kind"].Enum, constants["Kind"])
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
		"session_id": wire.MaxLabel, "task_id": wire.MaxLabel, "project_id": wire.MaxLabel, "relay_key": wire.MaxLabel,
	} {
		if got := fields[name].MaxLength; got != limit {
			t.Errorf("%s may have %d characters, and openapi.json says %d", name, limit, got)
		}
	}
	if paths := fields["paths"]; paths.MaxItems != wire.MaxPaths || paths.Items.MaxLength != wire.MaxPath {
		t.Errorf("openapi.json allows %d paths of %d characters", paths.MaxItems, paths.Items.MaxLength)
	}
}
