package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Word is an argument after quote removal, with a mark for each part that only running it would tell.
type Word string

// The marks are control characters that no accepted script holds.
const (
	unknown  = "\x00" // an expansion within one word
	unknowns = "\x01" // an expansion that may become several words
	anyRun   = "\x02" // an unquoted *, or a bracket expression
	anyOne   = "\x03" // an unquoted ?
	bracket  = "\x04" // an unquoted [, until its word is complete
)

func isMark(r rune) bool { return r <= rune(bracket[0]) }

// Literal returns the word that is exactly text.
func Literal(text string) Word {
	return Word(strings.Map(func(r rune) rune {
		if isMark(r) {
			return '\uFFFD'
		}
		return r
	}, text))
}

// Known reports that the word has no expansion and no wildcard.
func (w Word) Known() bool { return !strings.ContainsFunc(string(w), isMark) }

// AfterExpansion returns what follows the last expansion, if there is one.
func (w Word) AfterExpansion() (Word, bool) {
	i := strings.LastIndexAny(string(w), unknown+unknowns)
	return w[i+1:], i >= 0
}

// OpensWithExpansion reports that not even the word's start is known.
func (w Word) OpensWithExpansion() bool { return w.hasPrefix(unknown) || w.hasPrefix(unknowns) }

func (w Word) hasPrefix(prefix string) bool { return strings.HasPrefix(string(w), prefix) }
func (w Word) splits() bool                 { return strings.Contains(string(w), unknowns) }
func (w Word) isOption() bool               { return len(w) > 1 && w[0] == '-' }
func (w Word) is(texts ...string) bool      { return slices.Contains(texts, string(w)) }

// String shows wildcards as they were typed, and expansions as *.
func (w Word) String() string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == rune(anyOne[0]):
			return '?'
		case isMark(r):
			return '*'
		}
		return r
	}, string(w))
}

// Could reports whether the word might turn out to be text.
func (w Word) Could(text string) bool {
	if w.Known() {
		return string(w) == text
	}
	var pattern strings.Builder
	for _, r := range w {
		if strings.ContainsRune(`*?[\`, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return Glob(Word(pattern.String()).String(), text)
}

// Glob is path.Match for names in which a slash is nothing special. A malformed pattern matches nothing.
func Glob(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) {
		return pattern == name
	}
	const slash = "\U0010FFFF"
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(name, "/", slash))
	return matched
}

// programName is how a program is known whatever its folder, case or Windows suffix.
func programName(w Word) Word {
	name := strings.ToLower(string(w[strings.LastIndexAny(string(w), `/\`)+1:]))
	return Word(strings.TrimSuffix(name, ".exe"))
}

const maxBraceWords = 64

// readWords expands braces, and reads each word that results.
func readWords(word *syntax.Word, trustHome bool) []Word {
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	whole := readWord(word, trustHome)
	if !strings.Contains(string(whole), "{") {
		return []Word{whole}
	}
	if strings.Count(string(whole), "{") > maxBraceWords {
		return []Word{unknowns}
	}
	syntax.SplitBraces(split)
	var words []Word
	for alternative, err := range expand.BracesSeq(&expand.Config{}, split) {
		if err != nil || len(words) == maxBraceWords {
			return append(words, unknowns)
		}
		if w := readWord(alternative, trustHome); w != "" {
			words = append(words, w)
		}
	}
	return words
}

// readWord writes $HOME as ~ if trustHome is set.
func readWord(word *syntax.Word, trustHome bool) Word {
	var text strings.Builder
	writeParts(&text, word.Parts, false, trustHome)
	return Word(closeBrackets(strings.ReplaceAll(text.String(), carriageReturn, "")))
}

func writeParts(text *strings.Builder, parts []syntax.WordPart, quoted, trustHome bool) {
	// The parser gives a $ that starts nothing a part of its own, so neighbouring literals are read together.
	var literal strings.Builder
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			literal.WriteString(lit.Value)
			continue
		}
		writeLiteral(text, literal.String(), quoted)
		literal.Reset()
		writePart(text, part, quoted, trustHome)
	}
	writeLiteral(text, literal.String(), quoted)
}

func writePart(text *strings.Builder, part syntax.WordPart, quoted, trustHome bool) {
	switch part := part.(type) {
	case *syntax.SglQuoted:
		// Literal decodes $'…'. With no expansion in the word it has nothing to fail on.
		value, _ := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
		text.WriteString(string(Literal(value)))
	case *syntax.DblQuoted:
		writeParts(text, part.Parts, true, trustHome)
	case *syntax.ExtGlob:
		text.WriteString(anyRun)
	case *syntax.ParamExp:
		text.WriteString(readParameter(part, quoted, trustHome && text.Len() == 0))
	case *syntax.ArithmExp, *syntax.ProcSubst:
		text.WriteString(unknown)
	default:
		text.WriteString(expansion(quoted))
	}
}

func readParameter(p *syntax.ParamExp, quoted, mayBeHome bool) string {
	if p.Param == nil || p.Param.Value == "@" || p.Index != nil || p.Excl {
		return unknowns
	}
	bare := int(p.End().Offset()-p.Pos().Offset()) <= len("${HOME}")
	if mayBeHome && bare && p.Param.Value == "HOME" {
		return "~"
	}
	return expansion(quoted)
}

func expansion(quoted bool) string {
	if quoted {
		return unknown
	}
	return unknowns
}

func writeLiteral(text *strings.Builder, source string, quoted bool) {
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\' && i+1 < len(source) && (!quoted || strings.IndexByte("$`\"\\", source[i+1]) >= 0):
			i++
			text.WriteByte(source[i])
		case c == '$' && i+1 < len(source) && strings.IndexByte("=~^+[{(", source[i+1]) >= 0:
			text.WriteString(expansion(quoted)) // text to bash, an expansion to zsh
		case c == '*' && !quoted:
			text.WriteString(anyRun)
		case c == '?' && !quoted:
			text.WriteString(anyOne)
		case c == '[' && !quoted:
			text.WriteString(bracket)
		default:
			text.WriteByte(c)
		}
	}
}

// closeBrackets turns everything from the first unquoted [ to the last ] of a name into one wildcard.
func closeBrackets(text string) string {
	if !strings.Contains(text, bracket) {
		return text
	}
	names := strings.Split(text, "/")
	for i, name := range names {
		if open, end := strings.Index(name, bracket), strings.LastIndex(name, "]"); open >= 0 && end > open {
			wildcard := anyRun
			if strings.Contains(name[open:end], unknowns) {
				wildcard = unknowns
			}
			names[i] = name[:open] + wildcard + name[end+1:]
		}
	}
	return strings.ReplaceAll(strings.Join(names, "/"), bracket, "[")
}
