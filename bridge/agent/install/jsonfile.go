package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
)

// jsonFile edits JSON in place. What it adds follows the file's indentation.
type jsonFile struct {
	file
	root hujson.Value
	// indent is one level of indentation. It is empty in a file that is all on one line.
	indent string
}

// readJSON accepts what the host does: Gemini allows comments, and none a trailing comma.
func readJSON(path string, comments bool) (*jsonFile, error) {
	read, err := readFile(path)
	if err != nil {
		return nil, err
	}
	f := &jsonFile{file: read, indent: "  "}
	if len(bytes.TrimSpace(f.text)) == 0 {
		f.text = []byte("{}\n")
	}
	f.root, err = hujson.Parse(f.text)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := f.root.Value.(*hujson.Object)
	switch {
	case !ok:
		return nil, fmt.Errorf("%s does not hold a JSON object", path)
	case hasTrailingComma(&f.root):
		return nil, fmt.Errorf("%s is not valid JSON: it has a comma before a closing bracket", path)
	case !comments && !f.root.IsStandard():
		return nil, fmt.Errorf("%s is not valid JSON: it has a comment", path)
	case len(top.Members) > 0:
		before := string(top.Members[0].Name.BeforeExtra)
		f.indent = ""
		if line := strings.LastIndexByte(before, '\n'); line >= 0 && strings.TrimSpace(before[line:]) == "" {
			f.indent = before[line+1:]
		}
	}
	return f, nil
}

func hasTrailingComma(root *hujson.Value) bool {
	for value := range root.All() {
		if list := children(value); len(list) > 0 && list[len(list)-1].AfterExtra != nil {
			return true
		}
	}
	return false
}

// children are the values in an object or array.
func children(value *hujson.Value) []*hujson.Value {
	var list []*hujson.Value
	if value == nil {
		return nil
	}
	switch container := value.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			list = append(list, &container.Members[i].Value)
		}
	case *hujson.Array:
		for i := range container.Elements {
			list = append(list, &container.Elements[i])
		}
	}
	return list
}

func members(value *hujson.Value) []hujson.ObjectMember {
	if value != nil {
		if object, ok := value.Value.(*hujson.Object); ok {
			return object.Members
		}
	}
	return nil
}

func nameOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// find follows names down from value. Of two members with one name it takes the last, as the hosts do.
func find(value *hujson.Value, path ...string) *hujson.Value {
	for _, name := range path {
		all := members(value)
		value = nil
		for i := range all {
			if nameOf(all[i]) == name {
				value = &all[i].Value
			}
		}
	}
	return value
}

// decode leaves into alone if value is nil. After a field of the wrong type it goes on with the others.
func decode[T any](value *hujson.Value, into *T) error {
	if value == nil {
		return nil
	}
	plain := value.Clone()
	plain.Minimize()
	return json.Unmarshal(plain.Pack(), into)
}

// is reports whether the value at path is this literal.
func (f *jsonFile) is(literal string, path ...string) bool {
	value := find(&f.root, path...)
	if value == nil {
		return false
	}
	text, _ := value.Value.(hujson.Literal)
	return string(text) == literal
}

// ensure returns the value at path. If that is missing or null, it becomes empty, and so do the objects above it.
func (f *jsonFile) ensure(path []string, empty hujson.ValueTrimmed) (*hujson.Value, error) {
	if len(path) == 0 {
		return &f.root, nil
	}
	parent, err := f.ensure(path[:len(path)-1], &hujson.Object{})
	if err != nil {
		return nil, err
	}
	name := path[len(path)-1]
	value := find(parent, name)
	switch {
	case value == nil:
		object := parent.Value.(*hujson.Object)
		member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{Value: empty}}
		member.Name.BeforeExtra, object.AfterExtra = f.makeRoom(object.AfterExtra, len(path))
		if f.indent != "" {
			member.Value.BeforeExtra = hujson.Extra(" ")
		}
		object.Members = append(object.Members, member)
		return find(parent, name), nil
	case value.Value.Kind() == 'n':
		value.Value = empty
	case value.Value.Kind() != empty.Kind():
		return nil, fmt.Errorf("in %s, %q is not the sort of value that the host expects", f.File, strings.Join(path, "."))
	}
	return value, nil
}

// makeRoom gives the space before a new last child at some depth, and after it.
// Closing is what stood before the bracket; its comments stay with what they followed.
func (f *jsonFile) makeRoom(closing hujson.Extra, depth int) (before, after hujson.Extra) {
	if f.indent == "" {
		return closing, nil
	}
	line := func(depth int) string { return f.newline() + strings.Repeat(f.indent, depth) }
	return hujson.Extra(strings.TrimRight(string(closing), " \t\r\n") + line(depth)), hujson.Extra(line(depth - 1))
}

// encode lays a value out for a place at some depth.
func encode[T any](f *jsonFile, value T, depth int) hujson.ValueTrimmed {
	var text bytes.Buffer
	if f.indent == "" {
		text.Write(adapt.JSON(value))
	} else {
		_ = json.Indent(&text, adapt.JSON(value), strings.Repeat(f.indent, depth), f.indent) // what was just encoded parses
	}
	parsed, _ := hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(f.newline())))
	return parsed.Value
}

// remove takes a child out of its object or array. Comments before it stay.
func remove(parent, child *hujson.Value) {
	i := slices.Index(children(parent), child)
	var before hujson.Extra
	var next *hujson.Extra
	switch container := parent.Value.(type) {
	case *hujson.Object:
		before = container.Members[i].Name.BeforeExtra
		container.Members = slices.Delete(container.Members, i, i+1)
		next = &container.AfterExtra
		if i < len(container.Members) {
			next = &container.Members[i].Name.BeforeExtra
		}
	case *hujson.Array:
		before = child.BeforeExtra
		container.Elements = slices.Delete(container.Elements, i, i+1)
		next = &container.AfterExtra
		if i < len(container.Elements) {
			next = &container.Elements[i].BeforeExtra
		}
	}
	left := children(parent)
	if comments := bytes.TrimRight(before, " \t\r\n"); len(comments) > 0 {
		if !bytes.ContainsRune(*next, '\n') {
			comments = before // a line comment needs its line break
		}
		*next = slices.Concat(comments, *next)
	} else if len(left) == 0 && next.IsStandard() {
		*next = nil
	}
	if len(left) > 0 && i == len(left) { // anything after the last child would be packed with a trailing comma
		*next = slices.Concat(left[i-1].AfterExtra, *next)
		left[i-1].AfterExtra = nil
	}
}

func (f *jsonFile) parentOf(path []string) *hujson.Value { return find(&f.root, path[:len(path)-1]...) }

// unset removes the value at path, and whatever that leaves empty.
func (f *jsonFile) unset(path []string) {
	remove(f.parentOf(path), find(&f.root, path...))
	f.prune(path[:len(path)-1])
}

// prune is unset for a value that holds nothing, not even a comment.
func (f *jsonFile) prune(path []string) {
	if value := find(&f.root, path...); len(path) > 0 && value != nil && len(children(value)) == 0 && (hujson.Value{Value: value.Value}).IsStandard() {
		f.unset(path)
	}
}
