package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

var update = flag.Bool("update", false, "rewrite the generated tables in docs/configuration.md")

func TestReferenceIsCurrent(t *testing.T) {
	const page = "../docs/configuration.md"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	current := strings.ReplaceAll(string(text), "\r\n", "\n")
	const mark = "<!-- generated from here on -->\n"
	written, _, ok := strings.Cut(current, mark)
	if !ok {
		t.Fatalf("%s has no place for the tables", page)
	}
	wanted := written + mark + reference(t, "Top level", "", "", reflect.ValueOf(*Default()))
	if *update {
		if err := os.WriteFile(page, []byte(wanted), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if current != wanted {
		t.Errorf("%s differs from the code: run go test ./config -update", page)
	}
}

// reference describes one table, and then those within it.
func reference(t *testing.T, title, intro string, at place, defaults reflect.Value) string {
	rows, tables := "", ""
	for _, field := range reflect.VisibleFields(defaults.Type()) {
		name, doc := field.Tag.Get("toml"), field.Tag.Get("doc")
		// The top level describes the panel; a rule only points there.
		if field.Anonymous && doc != "" {
			intro += " " + doc
		}
		if name == "" || name == "-" || at != "" && len(field.Index) > 1 {
			continue
		}
		if doc == "" {
			t.Errorf("%s has no doc tag", at.key(name))
		}
		value := defaults.FieldByIndex(field.Index)
		switch inner := tableType(field.Type); {
		case inner == nil:
			rows += fmt.Sprintf("| `%s` | %s | %s | %s |\n", name, typeName(value), defaultText(value), doc)
		case inner == reflect.TypeFor[Key]():
			tables += reference(t, "`[[keys]]`", doc, at.key(name), reflect.ValueOf(defaultKey()))
		case field.Type.Kind() == reflect.Slice:
			tables += reference(t, "`[["+name+"]]`", doc, at.key(name), reflect.Zero(inner))
		case field.Type.Kind() == reflect.Pointer:
			tables += reference(t, "`["+string(at.key(name))+"]`", doc, at.key(name), reflect.Zero(inner))
		default:
			tables += reference(t, "`["+name+"]`", doc, at.key(name), value)
		}
	}
	return "\n" + strings.TrimSpace("### "+title+"\n\n"+intro) + "\n\n| Setting | Value | Default | Meaning |\n|---|---|---|---|\n" + rows + tables
}

func typeName(value reflect.Value) string {
	switch value := value.Interface().(type) {
	case choice:
		return "`" + strings.Join(value.choices(), "`, `") + "`"
	case time.Duration:
		return "duration"
	case Size:
		return "size"
	case *[]string:
		return "list"
	case *bool:
		return "boolean"
	case Endpoint:
		return "URL"
	}
	return map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "number", reflect.Slice: "list", reflect.Map: "table of lists"}[value.Kind()]
}

func defaultText(value reflect.Value) string {
	if value.IsZero() && value.Kind() != reflect.Bool {
		return ""
	}
	text := fmt.Sprint(value)
	if _, ok := value.Interface().(time.Duration); ok {
		text = strings.Replace(strings.Replace(text, "m0s", "m", 1), "h0m", "h", 1)
	}
	return "`" + text + "`"
}
