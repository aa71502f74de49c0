package credential

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// name looks at one name in a word, and at what follows it.
func (s *scanner) name(at Span) {
	name, before, rest := at.of(s.text), s.text[:at.Start], s.text[at.End:]
	isAssigned := strings.HasPrefix(strings.TrimLeft(rest[:min(len(rest), 40)], " "), "=")
	switch {
	case (strings.HasSuffix(before, "$") || strings.HasSuffix(before, "${") || s.program == "printenv") && !isAssigned:
		variable, _, _ := strings.Cut(strings.ReplaceAll(name, ".", "-"), "-")
		s.noteUse(variable, at.Start)
	case at.Start < s.read:
	case strings.HasPrefix(rest, "://"):
		s.address(name, at.End+len("://"))
	case strings.EqualFold(name, "bearer") && strings.HasPrefix(rest, " "):
		level := ifUnusual
		if name == "Bearer" && !strings.ContainsAny(rest[1:min(len(rest), shortestKey+1)], " \n") {
			level = always
		}
		s.after(at.End, s.capped(level), "")
	case strings.EqualFold(name, "by") && identified().MatchString(before[max(len(before)-50, 0):]):
		s.after(at.End, s.capped(always), "")
	case len(name) <= 100 && (name != "PASS" || isAssigned): // as a test prints it
		if level := trustIn(name); level != never {
			s.named(at, level)
		}
	}
}

// keysNear takes the random strings that closely follow a credential's name, whatever a language puts between them.
func (s *scanner) keysNear(from int) {
	const reach = 60
	for i := from; i < min(from+reach, len(s.text)); i++ {
		if c := s.text[i]; c == '"' || c == '\'' {
			word := s.text[i+1 : min(i+1000, len(s.text))]
			if end := strings.IndexAny(word, wordEnds+"/"); end >= shortestKey && word[end] == c {
				s.values = append(s.values, value{Span: Span{i + 1, i + 1 + end}, trust: ifRandom})
			}
		}
	}
}

// capped lowers the trust in a value that is a word of its own, if the command would run it or act on it.
func (s *scanner) capped(level trust) trust {
	if s.nextIsActedOn() {
		return min(level, ifRandom)
	}
	return level
}

// named finds the value of a name that calls it a credential.
func (s *scanner) named(at Span, level trust) {
	name, rest := at.of(s.text), s.text[at.End:min(at.End+200, len(s.text))]
	quoted := strings.TrimLeft(rest, `\"']*`) // the end of a name in quotation marks, also within another string, or in bold
	gap := strings.TrimLeft(quoted, " \t")
	separator := separatorOf(gap)
	start := at.End + len(rest) - len(gap) + len(separator)
	isOption := name[0] == '-' && len(quoted) == len(rest)
	if strings.EqualFold(strings.TrimLeft(name, "-"), "secret") && isOption {
		level = ifUnusual // often the name of one
	}
	if level == always {
		s.keysNear(at.End)
	}
	switch {
	case separator == "=" && len(gap) == len(rest) && !isBlank(s.at(start)):
		if slices.Contains(operandTools, s.program) {
			level = min(level, ifRandom)
		}
		s.value(start, level, name)
	case separator == "=" && len(gap) == len(rest) && s.at(start+1) != '"' && s.at(start+1) != '\'':
		s.after(start, min(level, ifRandom), "") // an empty value, and then a command
	case separator == ":" && len(gap) == len(rest) && s.quote == 0 && !isBlank(s.at(start)) && s.program != "" && (level < always || at.Start > 0 && s.text[at.Start-1] == '/'):
		s.value(start, min(level, ifRandom), "") // an image's tag, a refspec or a task
	case separator != "":
		s.setting(at, start, level, len(quoted) < len(rest))
	case strings.HasPrefix(rest, ">") && strings.HasSuffix(s.text[:at.Start], "<"):
		s.add(value{Span: Span{at.End + 1, s.until(at.End+1, "<\n \t;&|`(")}, trust: s.capped(level)})
	case s.nextValueField(at.End, level):
	case strings.HasPrefix(rest, "=="):
		s.value(at.End+1, min(level, ifUnusual), "")
	case strings.HasPrefix(rest, `("`) || strings.HasPrefix(rest, "('") || len(quoted) < len(rest) && (strings.HasPrefix(quoted, `, "`) || strings.HasPrefix(quoted, ", '")):
		s.after(at.End+len(rest)-len(quoted)+1, s.capped(min(level, ifUnusual)), "") // an argument in a program
	case len(gap) == len(quoted):
	case isOption && (s.at(start) == '-' || slices.Contains(switches, wordsOf(name)[0]) || name == "--key" && s.program == "aws"):
		s.value(start, ifRandom, "") // mostly the next option, an operand, or an object in a bucket
	case isOption && slices.Contains(prompters, s.program):
		s.value(start, min(level, ifUnusual), "")
	case isOption && strings.HasPrefix(gap, "\\\n"):
		s.after(start+2, s.capped(level), "")
	case isOption:
		s.value(start, s.capped(level), "")
	case level == always && len(quoted) == len(rest) && s.at(start) != '-':
		s.bareWord(at, start)
	}
}

// separatorOf returns the sign of assignment with which text begins, with the type of a declaration such as `token: str = `.
func separatorOf(text string) string {
	if typed, _, assigns := strings.Cut(text, " = "); assigns && textType().MatchString(typed) {
		return typed + " ="
	}
	for _, separator := range []string{"==", "::", ":=", "=>", "?=", "=", ":"} {
		if strings.HasPrefix(text, separator) {
			if separator == "==" || separator == "::" {
				return ""
			}
			return separator
		}
	}
	return ""
}

// setting is for "name: value" and "name = value". To a shell these are separate words, and in a program the value may be an expression.
func (s *scanner) setting(name Span, start int, level trust, isQuoted bool) {
	for isBlank(s.at(start)) || s.at(start) == '*' && (s.at(start+1) == '*' || s.at(start-1) == '*') {
		start++
	}
	if strings.HasPrefix(s.text[start:], "|\n ") { // YAML's block of text
		s.after(start+2, min(level, ifUnusual), "")
		return
	}
	if strings.HasPrefix(s.text[start:], "b'") || strings.HasPrefix(s.text[start:], `b"`) { // Python's bytes
		start++
	}
	word := s.text[start:s.until(start, " \t\r\n,;(){}[]\"'`")]
	next := s.at(start + len(word))
	if strings.HasSuffix(strings.ToLower(name.of(s.text)), "authorization") {
		if scheme, _, found := strings.Cut(strings.TrimLeft(s.text[start:min(start+16, len(s.text))], `\"'`), " "); found && slices.Contains(schemes, strings.ToLower(scheme)) {
			s.after(start+strings.IndexByte(s.text[start:], ' '), s.capped(always), "")
			return
		} else if found && s.quote != 0 && isIdentifier(strings.ReplaceAll(scheme, "-", "")) { // a service's own scheme
			s.after(start+strings.IndexByte(s.text[start:], ' '), s.capped(ifUnusual), "")
		}
	}
	inString := s.quote != 0 && !isQuoted
	switch {
	case word == "":
	case next == '(' || next == '[' || !inString && isIdentifier(word) && (next == ',' || next == ';' || next == '}' || next == ')' || namesACredential(word)):
		level = min(level, ifRandom)
	case !s.beginsEntry(name.Start):
		level = min(level, ifUnusual)
	}
	s.value(start, s.capped(level), "")
	rest := s.text[start:min(start+500, len(s.text))]
	switch {
	case strings.HasSuffix(strings.ToLower(name.of(s.text)), "cookie"):
		s.cookies(Span{start, len(s.text)}, s.capped(level))
	case s.program == "" && s.wrapper == "" && appPassword().MatchString(rest):
		s.values = append(s.values, value{Span: Span{start, start + len("abcd abcd abcd abcd")}, trust: level})
	}
}

// cookies takes each value of "a=b; c=d" for a credential. To a shell these are assignments, and run nothing.
func (s *scanner) cookies(within Span, level trust) {
	for start := within.Start; start < within.End; {
		at := cookie().FindStringSubmatchIndex(s.text[start:min(start+8<<10, within.End)])
		if at == nil {
			return
		}
		s.add(value{Span: Span{start + at[4], start + at[5]}, trust: level, variable: s.text[start+at[2] : start+at[3]]})
		if start += at[1]; s.at(start) != ';' {
			return
		}
	}
}

var (
	cookie = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(?:; ?|\\\\?[\"'])?([\\w.-]+)=([^\\s\"'\\\\" + shellSigns + "]*)")
	})
	identified = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)identified (with \w+ )?$`) })
	textType   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(: )?(&('static )?|Optional\[|Secret)?[sS]tr(ing)?(\]| \| None)?$`)
	})
	// Google writes an app password in four groups.
	appPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z]{4}( [a-z]{4}){3}(\r?\n|$)`) })
)

func isIdentifier(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r == '-' || r > unicode.MaxASCII || !isNameByte(byte(r)) })
}

// namesACredential tells a variable such as new_token or cfg.Password from a password.
func namesACredential(word string) bool {
	return len(wordsOf(word)) > 1 && !strings.ContainsAny(word, "0123456789") && trustIn(word) != never
}

// beginsEntry reports whether a name is the first on its line, in its string, or in a member of an object.
func (s *scanner) beginsEntry(start int) bool {
	line := s.text[max(start-200, 0):start]
	line = line[strings.LastIndexAny(line, "\n{,\"'")+1:]
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(line)), func(word string) bool {
		return strings.Trim(word, "+-#/*$>") != "" && !slices.Contains(declarers, word)
	})
}

// nextValueField is for an environment that lists "name: DB_PASSWORD", and then "value: …".
func (s *scanner) nextValueField(from int, level trust) bool {
	rest := s.text[from:min(from+200, len(s.text))]
	after, found := strings.CutPrefix(strings.TrimLeft(rest, "\"', \t\r\n+-"), "value")
	after = strings.TrimLeft(after, `"'`)
	if found = found && (strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=")); found {
		s.after(from+len(rest)-len(after)+1, s.capped(level), "")
	}
	return found
}

// bareWord is for a value after nothing but a blank, as in a .netrc, a Dockerfile, SQL or `aws configure set`. That is mostly prose.
func (s *scanner) bareWord(name Span, start int) {
	words := wordsOf(name.of(s.text))
	before := strings.Fields(strings.ToLower(s.text[max(name.Start-8, 0):name.Start]))
	if rest := s.text[start:]; strings.HasPrefix(rest, "is ") || strings.HasPrefix(rest, "to ") {
		start += len("is ")
	}
	isQuoted := s.at(start) == '\'' || s.at(start) == '"'
	switch {
	case len(words) > 1 && len(before) > 0 && slices.Contains(declarers, before[len(before)-1]), isQuoted && strings.HasPrefix(words[0], "pass"):
		s.value(start, s.capped(always), "")
	case s.removes || len(before) > 0 && (before[len(before)-1] == "-e" || before[len(before)-1] == "--env"): // a name alone, and then an operand
		s.value(start, ifRandom, "")
	case (len(words) > 1 || strings.Contains(words[0], "pass")) && strings.ContainsAny(s.text[start:s.until(start, wordEnds)], "0123456789"):
		s.value(start, s.capped(ifUnusual), "")
	default:
		s.value(start, ifRandom, "")
	}
}
