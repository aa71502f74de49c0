package config

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// locator finds the line of every table, key and list item, which go-toml's decoder does not keep.
type locator struct {
	newlines []int
	lines    map[place]int
	// blocks counts the [[blocks]] seen so far under each name.
	blocks map[place]int
}

// findLines takes text that is known to be valid TOML.
func findLines(text []byte) map[place]int {
	l := locator{lines: map[place]int{}, blocks: map[place]int{}}
	for offset, b := range text {
		if b == '\n' {
			l.newlines = append(l.newlines, offset)
		}
	}
	var parser unstable.Parser
	var table place
	for parser.Reset(text); parser.NextExpression(); {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table:
			table, _ = l.key("", node)
		case unstable.ArrayTable:
			list, line := l.key("", node)
			table = list.index(l.blocks[list])
			l.blocks[list]++
			l.lines[table] = line
		case unstable.KeyValue:
			l.keyValue(table, node)
		}
	}
	return l.lines
}

func (l *locator) key(at place, node *unstable.Node) (_ place, line int) {
	for parts := node.Key(); parts.Next(); {
		if count := l.blocks[at]; count > 0 {
			at = at.index(count - 1)
		}
		at, line = at.key(string(parts.Node().Data)), l.lineOf(parts.Node())
		if l.lines[at] == 0 {
			l.lines[at] = line
		}
	}
	return at, line
}

func (l *locator) keyValue(table place, node *unstable.Node) {
	at, _ := l.key(table, node)
	l.value(at, node.Value())
}

func (l *locator) value(at place, node *unstable.Node) {
	children := node.Children()
	for i := 0; children.Next(); i++ {
		switch child := children.Node(); node.Kind {
		case unstable.InlineTable:
			l.keyValue(at, child)
		case unstable.Array:
			// Some kinds of node carry no position, and so seem to be on line 1.
			l.lines[at.index(i)] = max(l.lineOf(child), l.lines[at])
			l.value(at.index(i), child)
		}
	}
}

func (l *locator) lineOf(node *unstable.Node) int {
	before, _ := slices.BinarySearch(l.newlines, int(node.Raw.Offset))
	return before + 1
}
