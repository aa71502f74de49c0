package config

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/mayi/mayi/config/duration"
)

func decodeFile[T any](path string, target *T) (*file, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return decode(path, text, target)
}

// decode fills target from the text of a TOML file. Unlike go-toml's own decoding into
// a struct, it goes on past a fault, so that all are reported at once. The error
// is for a file that cannot be read as TOML at all.
func decode[T any](path string, text []byte, target *T) (*file, error) {
	var tree map[string]any
	if err := toml.Unmarshal(text, &tree); err != nil {
		return nil, syntaxError(path, text, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	f := &file{path: path, dir: dir, lines: findLines(text), faulty: map[place]bool{}}
	decoder{f, reflect.TypeFor[T]()}.table("", tree, reflect.ValueOf(target).Elem())
	return f, nil
}

func syntaxError(path string, text []byte, err error) error {
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	row, _ := located.Position()
	lines := bytes.Split(text, []byte("\n"))
	line := string(lines[min(max(row, 1), len(lines))-1])
	cause := strings.TrimPrefix(located.Error(), "toml: ")
	name, _, _ := strings.Cut(line, "=")
	switch {
	case !utf8.ValidString(line):
		cause = "the text is not UTF-8; save the file in that encoding"
	case strings.Contains(cause, "already"):
	case strings.Contains(strings.TrimSuffix(line, "\r"), "\r"):
		cause = "lines end in a bare carriage return; save the file with LF or CRLF"
	case strings.ContainsAny(line, "\u00a0\u3000\u200b"):
		cause = "the line has a non-breaking or other special space; type a plain one"
	case strings.ContainsAny(line, "“”‘’"):
		cause = `the line has curly quotes; write straight ones (")`
	case strings.Contains(line, "password") || strings.Contains(line, "://") || strings.TrimSpace(name) == "key":
		// The parser's message would quote a piece of what may be a secret.
		cause = "check the quotes; text with a backslash or a double quote goes between 'single quotes'"
	}
	return fmt.Errorf("%s:%d: not valid TOML: %s", path, row, cause)
}

type decoder struct {
	*file
	root reflect.Type
}

// settings returns the fields of a struct that a file may set, by their names there.
func settings(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			fields[name] = field
		}
	}
	return fields
}

func (d decoder) table(at place, values map[string]any, target reflect.Value) {
	fields := settings(target.Type())
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if field, known := fields[name]; known {
			d.value(at.key(name), values[name], target.FieldByIndex(field.Index))
		} else {
			d.fault(at.key(name), "unknown setting%s", suggestSetting(name, target.Type(), d.root))
		}
	}
}

func (d decoder) value(at place, raw any, target reflect.Value) {
	switch {
	case target.Kind() == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.value(at, raw, target.Elem())
	case target.Kind() == reflect.Slice:
		d.list(at, raw, target)
	case target.Kind() == reflect.Map || tableType(target.Type()) != nil:
		d.inner(at, raw, target)
	default:
		if err := setScalar(at, raw, target); err != nil {
			d.fault(at, "%v", err)
		}
	}
}

// inner fills a table within another.
func (d decoder) inner(at place, raw any, target reflect.Value) {
	values, ok := raw.(map[string]any)
	switch {
	case !ok:
		d.fault(at, "must be a table, not %s", kindOf(raw))
	case target.Kind() == reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		for _, name := range slices.Sorted(maps.Keys(values)) {
			entry := reflect.New(target.Type().Elem()).Elem()
			d.value(at.key(name), values[name], entry)
			target.SetMapIndex(reflect.ValueOf(name), entry)
		}
	case target.Type() == reflect.TypeFor[Key]():
		target.Set(reflect.ValueOf(defaultKey()))
		if hash, alone := values["sha256"].(string); alone {
			values["sha256"] = []any{hash}
		}
		d.table(at, values, target)
	default:
		d.table(at, values, target)
	}
}

func (d decoder) list(at place, raw any, target reflect.Value) {
	items, ok := raw.([]any)
	switch {
	case !ok && tableType(target.Type()) == nil:
		d.fault(at, `must be a list, as in ["…"], not %s`, kindOf(raw))
	case !ok:
		d.fault(at, "must be blocks that each begin with [[%s]], in double brackets", at)
	default:
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			d.value(at.index(i), item, target.Index(i))
		}
	}
}

// tableType returns the struct behind a [table] or [[block]], and nil for any other setting.
func tableType(t reflect.Type) reflect.Type {
	switch {
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice:
		return tableType(t.Elem())
	case t.Kind() == reflect.Struct && len(settings(t)) > 0:
		return t
	}
	return nil
}

func setScalar(at place, raw any, target reflect.Value) (err error) {
	text, isText := raw.(string)
	switch value := target.Addr().Interface().(type) {
	case *bool:
		truth, ok := raw.(bool)
		if !ok {
			return fmt.Errorf("must be true or false, not %s", kindOf(raw))
		}
		*value = truth
	case *Size:
		*value, err = ParseSize(text)
	case *int:
		return setCount(value, raw)
	case *time.Duration:
		return setDuration(value, text, at == "limits.min_timeout")
	case *Endpoint:
		*value, err = ParseEndpoint(strings.TrimPrefix(string(at), "mail."), text)
	default:
		if !isText {
			return fmt.Errorf("must be a string in quotes, not %s", kindOf(raw))
		}
		return setText(target, text)
	}
	return err
}

func setText(target reflect.Value, text string) error {
	switch value := target.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return value.UnmarshalText([]byte(text))
	case choice:
		if err := checkChoice(text, value.choices()); err != nil {
			return err
		}
	}
	target.SetString(text)
	return nil
}

func setCount(target *int, raw any) error {
	count, ok := raw.(int64)
	switch {
	case !ok:
		return fmt.Errorf("must be a whole number, not %s", kindOf(raw))
	case count < 1:
		return errors.New("must be at least 1")
	case count > math.MaxInt32:
		return errors.New("is too large")
	}
	*target = int(count)
	return nil
}

func setDuration(target *time.Duration, text string, mayBeZero bool) error {
	length, err := duration.Parse(text)
	if err != nil {
		return errors.New(`must be a duration in quotes, such as "30s", "1h30m" or "7d"`)
	}
	if length < 0 || length == 0 && !mayBeZero {
		return errors.New("must be longer than zero; leave it out for the default")
	}
	*target = length
	return nil
}

func checkChoice(text string, choices []string) error {
	if slices.Contains(choices, text) {
		return nil
	}
	last := len(choices) - 1
	return fmt.Errorf("must be %s or %s, not %.40q", strings.Join(choices[:last], ", "), choices[last], text)
}

func kindOf(raw any) string {
	switch raw.(type) {
	case string:
		return "a string"
	case bool:
		return "true or false"
	case int64:
		return "a number"
	case float64:
		return "a fraction"
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return "a date or time"
}
