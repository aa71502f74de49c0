package install

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
)

// tomlFile edits TOML in place. A table may have a header, dotted keys or braces, and each is extended in its own way.
type tomlFile struct{ file }

// span is a range of the file's bytes.
type span struct{ start, end int }

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// statement is a table's header, or a key with its value.
type statement struct {
	// path is the whole key, of which the parts in keys are written here.
	path []string
	keys []span
	// span and value end where the value does; a header's span is its keys.
	span
	value          span
	header, braces bool
	inBraces       bool
}

func (f *tomlFile) decode(into any) error {
	err := toml.Unmarshal(f.text, into)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("%s, line %d: %w", f.File, line, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.File, err)
	}
	return nil
}

func (f *tomlFile) statements() []statement {
	var all []statement
	var add func(node *unstable.Node, table []string, inBraces bool) []string
	add = func(node *unstable.Node, table []string, inBraces bool) []string {
		s := statement{path: slices.Clone(table), header: node.Kind != unstable.KeyValue, inBraces: inBraces}
		for keys := node.Key(); keys.Next(); {
			s.path, s.keys = append(s.path, string(keys.Node().Data)), append(s.keys, spanOf(keys.Node()))
		}
		s.span = span{s.keys[0].start, s.keys[len(s.keys)-1].end}
		if !s.header {
			s.end, s.braces = spanOf(node).end, node.Value().Kind == unstable.InlineTable
			s.value = span{spanOf(node.Value()).start, s.end}
		}
		all = append(all, s)
		if s.braces {
			for inner := node.Value().Children(); inner.Next(); {
				add(inner.Node(), s.path, true)
			}
		}
		return s.path
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(f.text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			add(node, table, false)
		} else {
			table = add(node, nil, false)
		}
	}
	return all
}

func within(path, table []string) bool {
	return len(path) >= len(table) && slices.Equal(path[:len(table)], table)
}

func (f *tomlFile) splice(at span, text string) {
	f.text = slices.Concat(f.text[:at.start], []byte(text), f.text[at.end:])
}

// lines widens a span to whole lines.
func (f *tomlFile) lines(at span) span {
	start, end := bytes.LastIndexByte(f.text[:at.start], '\n')+1, len(f.text)
	if i := bytes.IndexByte(f.text[at.end:], '\n'); i >= 0 {
		end = at.end + i + 1
	}
	return span{start, end}
}

// set gives a key a value. The comment goes after it, except between braces, where none may stand.
func (f *tomlFile) set(path []string, value, comment string) {
	all, parent := f.statements(), path[:len(path)-1]
	for _, s := range all {
		if !s.header && slices.Equal(s.path, path) {
			if !s.inBraces {
				value += comment
			}
			f.splice(s.value, value)
			return
		}
	}
	// Braces admit nothing from outside, and the innermost come last.
	for _, s := range slices.Backward(all) {
		if s.braces && within(parent, s.path) {
			pair := " " + dotted(path[len(s.path):]) + " = " + value
			if inside := f.text[s.value.start+1 : s.value.end-1]; len(bytes.TrimSpace(inside)) > 0 {
				pair += ","
			}
			f.splice(span{s.value.start + 1, s.value.start + 1}, pair)
			return
		}
	}
	for _, s := range all {
		table := s.path[:len(s.path)-len(s.keys)]
		if s.header {
			table = s.path
		}
		if within(s.path, parent) && within(parent, table) && !s.inBraces {
			f.insertLine(f.lines(s.span).end, dotted(path[len(table):])+" = "+value+comment)
			return
		}
	}
	if len(f.text) > 0 {
		f.insertLine(len(f.text), "")
	}
	f.insertLine(len(f.text), "["+dotted(parent)+"]")
	f.insertLine(len(f.text), dotted(path[len(parent):])+" = "+value+comment)
}

func (f *tomlFile) insertLine(at int, line string) {
	if at > 0 && f.text[at-1] != '\n' {
		line = f.newline() + line
	}
	f.splice(span{at, at}, line+f.newline())
}

// unset removes a key, or a table with all that it holds.
func (f *tomlFile) unset(path []string) {
	for {
		all := f.statements()
		i := slices.IndexFunc(all, func(s statement) bool { return within(s.path, path) })
		if i < 0 {
			return
		}
		// A header goes last, or its keys would fall into the table before it.
		for all[i].header && i+1 < len(all) && within(all[i+1].path, path) {
			i++
		}
		f.splice(f.extent(all[i]), "")
	}
}

func (f *tomlFile) dropEmptyHeader(path ...string) {
	all := f.statements()
	for i, s := range all {
		if s.header && slices.Equal(s.path, path) && (i+1 == len(all) || all[i+1].header) {
			f.splice(f.extent(s), "")
			return
		}
	}
}

// extent is a statement with what must go with it: its comma, or its line and the blank one above a header.
func (f *tomlFile) extent(s statement) span {
	if s.inBraces {
		start := len(bytes.TrimRight(f.text[:s.start], " \t"))
		if rest, comma := bytes.CutPrefix(bytes.TrimLeft(f.text[s.end:], " \t"), []byte(",")); comma {
			return span{start, len(f.text) - len(rest)}
		}
		return span{len(bytes.TrimSuffix(f.text[:start], []byte(","))), s.end}
	}
	whole := f.lines(s.span)
	if s.header && bytes.HasSuffix(f.text[:whole.start], []byte(f.newline()+f.newline())) {
		whole.start -= len(f.newline())
	}
	return whole
}

// rename changes the names of a table's members, all at once.
func (f *tomlFile) rename(table []string, names map[string]string) {
	for _, s := range slices.Backward(f.statements()) {
		if written := len(table) - (len(s.path) - len(s.keys)); within(s.path, table) && written >= 0 && written < len(s.keys) {
			if name, ok := names[s.path[len(table)]]; ok {
				f.splice(s.keys[written], quoted(name))
			}
		}
	}
}

func dotted(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if strings.Trim(part, "abcdefghijklmnopqrstuvwxyz_") != "" {
			parts[i] = quoted(part)
		}
	}
	return strings.Join(parts, ".")
}

// quoted relies on JSON's escapes being TOML's too.
func quoted(text string) string { return string(adapt.JSON(text)) }
