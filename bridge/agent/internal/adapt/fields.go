package adapt

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
)

// Fields are the members of a JSON object. Take out those that have a place in
// a request and show the rest: then a field that a host adds is never hidden.
//
// A struct would not do. encoding/json ignores case, so a model could have
// "Command" shown while its host runs "command".
type Fields map[string]json.RawMessage

// Take removes and returns a string. Anything else stays, to be shown.
func (f Fields) Take(name string) (string, bool) {
	text, ok := f.Text(name), f.isText(name)
	if ok {
		delete(f, name)
	}
	return text, ok
}

// takeSwitch removes and returns a boolean. Anything else stays, to be shown.
func (f Fields) takeSwitch(name string) bool {
	value := string(f[name])
	if value == "true" || value == "false" {
		delete(f, name)
	}
	return value == "true"
}

// Drop removes fields that would tell a person nothing.
func (f Fields) Drop(names ...string) {
	for _, name := range names {
		delete(f, name)
	}
}

// Has reports whether a field is there and is not null.
func (f Fields) Has(name string) bool {
	return len(f[name]) > 0 && string(f[name]) != "null"
}

func (f Fields) isText(name string) bool { return bytes.HasPrefix(f[name], []byte(`"`)) }

// Text returns a string.
func (f Fields) Text(name string) (text string) {
	_ = json.Unmarshal(f[name], &text) // anything else counts as empty
	return text
}

func (f Fields) longest() (name, text string) {
	for _, each := range slices.Sorted(maps.Keys(f)) {
		if value := f.Text(each); len(value) > len(text) {
			name, text = each, value
		}
	}
	return name, text
}

// String lists the fields as "name: value". Further lines of a value are
// indented, so that they cannot pass for fields.
func (f Fields) String() string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		value := f.Text(name)
		if !f.isText(name) {
			value = display.Detail(f[name])
		}
		if strings.ContainsAny(name, ": \r\n") {
			name = strconv.Quote(name)
		}
		lines = append(lines, name+": "+strings.ReplaceAll(value, "\n", "\n  "))
	}
	return strings.Join(lines, "\n")
}

// WithoutNulls removes the fields that are null, for protocols in which that means absent.
func (f Fields) WithoutNulls() Fields {
	maps.DeleteFunc(f, func(name string, _ json.RawMessage) bool { return !f.Has(name) })
	return f
}

// JSON is the object again. It is "{}" if there are no fields.
func (f Fields) JSON() json.RawMessage {
	if len(f) == 0 {
		return json.RawMessage("{}")
	}
	return JSON(f)
}

// JSON encodes a value that cannot fail to, and leaves "<", ">" and "&" as they are.
func JSON[T any](value T) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes())
}

// Renamed returns a copy in which some fields have other names, given in pairs of old and new. A name that is taken is left alone.
func (f Fields) Renamed(pairs ...string) Fields {
	renamed := maps.Clone(f)
	for pair := range slices.Chunk(pairs, 2) {
		if value, has := f[pair[0]]; has && f[pair[1]] == nil {
			delete(renamed, pair[0])
			renamed[pair[1]] = value
		}
	}
	return renamed
}
