package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Values returns the value of an expansion, if it is known. With nil, none is.
type Values func(syntax.WordPart) (Word, bool)

const maxBraceWords = 64

// ReadWords expands braces, and reads each word that results. It asks values about each expansion at least once.
func ReadWords(word *syntax.Word, values Values) []Word {
	whole := readUnsplit(word, values)
	if !strings.Contains(string(whole), "{") {
		return fields(word, whole)
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if strings.Count(string(whole), "{") > maxBraceWords {
		return []Word{Unknowns}
	}
	syntax.SplitBraces(split)
	var words []Word
	for alternative, err := range expand.BracesSeq(&expand.Config{}, split) {
		if err != nil || len(words) == maxBraceWords {
			return append(words, Unknowns)
		}
		if w := readUnsplit(alternative, values); w != "" {
			words = append(words, fields(alternative, w)...)
		}
	}
	return words
}

// Alternatives expands the braces of a glob, as in *.{js,ts}.
func Alternatives(glob string) []Word {
	return ReadWords(&syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: glob}}}, nil)
}

// fields splits a word at the spaces of its unquoted values. One that is only an empty value disappears.
func fields(word *syntax.Word, text Word) (words []Word) {
	isQuoted := func(part syntax.WordPart) bool {
		_, single := part.(*syntax.SglQuoted)
		_, double := part.(*syntax.DblQuoted)
		return single || double
	}
	if text != "" && !strings.Contains(string(text), gap) || text == "" && slices.ContainsFunc(word.Parts, isQuoted) {
		return []Word{text}
	}
	for field := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return string(r) == gap }) {
		words = append(words, Word(field))
	}
	return words
}

// ReadWord reads a word that is not split, such as the value of an assignment.
func ReadWord(word *syntax.Word, values Values) Word {
	return Word(strings.ReplaceAll(string(readUnsplit(word, values)), gap, " "))
}

var gaps = strings.NewReplacer(" ", gap, "\t", gap, "\n", gap, Unknown, Unknowns)

func readUnsplit(word *syntax.Word, values Values) Word {
	var text strings.Builder
	writeParts(&text, word.Parts, false, values)
	return Word(closeBrackets(strings.ReplaceAll(text.String(), CarriageReturn, "")))
}

func writeParts(text *strings.Builder, parts []syntax.WordPart, quoted bool, values Values) {
	// The parser gives a $ that starts nothing a part of its own, so neighbouring literals are read together.
	var literal strings.Builder
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			literal.WriteString(lit.Value)
			continue
		}
		writeLiteral(text, literal.String(), quoted)
		literal.Reset()
		writePart(text, part, quoted, values)
	}
	writeLiteral(text, literal.String(), quoted)
}

func writePart(text *strings.Builder, part syntax.WordPart, quoted bool, values Values) {
	switch part := part.(type) {
	case *syntax.SglQuoted:
		// Literal decodes $'…'. With no expansion in the word it has nothing to fail on.
		value, _ := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
		text.WriteString(string(Literal(value)))
	case *syntax.DblQuoted:
		writeParts(text, part.Parts, true, values)
	default:
		text.WriteString(readExpansion(part, quoted, values))
	}
}

func readExpansion(part syntax.WordPart, quoted bool, values Values) string {
	if values != nil {
		if value, known := values(part); known && quoted {
			return strings.ReplaceAll(string(value), Unknowns, Unknown)
		} else if known {
			return string(Wild(Word(gaps.Replace(string(value)))))
		}
	}
	switch part := part.(type) {
	case *syntax.ExtGlob:
		return AnyRun
	case *syntax.ArithmExp, *syntax.ProcSubst:
		return Unknown
	case *syntax.ParamExp:
		if part.Param == nil || part.Param.Value == "@" || part.Index != nil || part.Excl {
			return Unknowns
		}
	}
	return expansion(quoted)
}

// VariableName returns the name in $name or ${name}, or "" for any other part.
func VariableName(part syntax.WordPart) string {
	p, ok := part.(*syntax.ParamExp)
	if !ok || p.Param == nil || int(p.End().Offset()-p.Pos().Offset()) > len(p.Param.Value)+len("${}") || !p.Short && (p.Length || p.Excl) {
		return ""
	}
	return p.Param.Value
}

func expansion(quoted bool) string {
	if quoted {
		return Unknown
	}
	return Unknowns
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
			text.WriteString(AnyRun)
		case c == '?' && !quoted:
			text.WriteString(AnyOne)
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
			wildcard := AnyRun
			if strings.Contains(name[open:end], Unknowns) {
				wildcard = Unknowns
			}
			names[i] = name[:open] + wildcard + name[end+1:]
		}
	}
	return strings.ReplaceAll(strings.Join(names, "/"), bracket, "[")
}
