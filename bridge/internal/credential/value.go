package credential

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shellSigns end a value, unless it is sure to be in quotation marks.
const shellSigns = ";&|<>()`"

const wordEnds = " \t\r\n\"'\\" + shellSigns

func (s *scanner) at(i int) byte {
	if i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

// nextSetting matches where a list such as a.password=x,a.user=y goes on.
var nextSetting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,[a-z_]{2,}(\.\w+)*=`) })

// after is value for one that may begin with blanks.
func (s *scanner) after(start int, level trust, variable string) {
	for isBlank(s.at(start)) {
		start++
	}
	s.value(start, level, variable)
}

// value takes the word or the string at start for a credential.
func (s *scanner) value(start int, level trust, variable string) {
	v := value{trust: level, variable: variable, literal: s.quote == '\''}
	escaped := s.at(start) == '\\'
	if escaped || strings.HasPrefix(s.text[min(start, len(s.text)):], "$'") {
		start++
	} else if s.at(start) == '`' { // code in Markdown, and a command to a shell
		start, v.trust = start+1, min(level, ifRandom)
	}
	start = min(start, len(s.text))
	if quote := s.at(start); quote == '"' || quote == '\'' {
		start++
		v.literal = quote == '\''
		if end, closed := s.closing(start, quote); closed && !escaped {
			v.Span = Span{start, end}
			s.addString(v)
			return
		}
	}
	v.Span = Span{start, s.until(start, wordEnds)}
	if next := nextSetting().FindStringIndex(s.text[start:min(v.End, start+500)]); next != nil && variable != "" {
		v.End = start + next[0]
	}
	if !slices.Contains(literals, strings.ToLower(strings.TrimRight(v.of(s.text), ",}"))) && !strings.EqualFold(v.of(s.text), variable+",") {
		s.add(v)
	}
}

// closing finds the end of the string that a quotation mark before start opens. It fails if that mark
// may close a string instead, or if a shell would run part of this one: what follows could then be a command.
func (s *scanner) closing(start int, quote byte) (end int, closed bool) {
	end = s.until(start, string(quote)+"\n")
	inside := s.text[start:end]
	mayClose := s.quote == quote && !s.followsQuotedName(start-1, quote) || strings.IndexByte(s.unclosed, quote) >= 0 && strings.ContainsAny(inside, " \t"+shellSigns)
	runsPart := (quote == '"' || s.quote == '"') && (strings.Contains(inside, "$(") || strings.Contains(inside, "`"))
	return end, s.at(end) == quote && !mayClose && !runsPart
}

// followsQuotedName reports whether the string that the scanner is in ends just before a place, as the name does in "token": "…".
func (s *scanner) followsQuotedName(at int, quote byte) bool {
	before := strings.TrimRight(s.text[max(at-40, 0):at], " \t:=>]")
	return strings.HasSuffix(before, string(quote)) && len(before) > 1 && isNameByte(before[len(before)-2])
}

// addString adds a value in quotation marks. A program may hand it to a shell, as ssh does, and then
// what follows a semicolon is a command; so is the second word of an assignment.
func (s *scanner) addString(v value) {
	stops, later := shellSigns, ifUnusual
	if v.variable != "" && v.variable[0] != '-' {
		stops += " \t"
	}
	if s.reparsed {
		later = ifRandom
	} else if s.program == "" || s.client != nil && slices.Contains(s.client.programs, s.program) {
		stops = ""
	}
	end := v.End
	if cut := strings.IndexAny(v.of(s.text), stops); cut >= 0 {
		v.End = v.Start + cut
	}
	s.add(v)
	for _, run := range runs(s.text, Span{v.End, end}) {
		s.values = append(s.values, value{Span: run, trust: min(v.trust, later), variable: v.variable, literal: true})
	}
	if end-v.Start > 500 {
		s.read = end
	}
}

func (s *scanner) add(v value) {
	word := v.of(s.text)
	isPath := strings.HasPrefix(word, "/") && (couldBeName(word) || !flickers(word)) || strings.HasPrefix(word, "~/") || strings.HasPrefix(word, "./") || strings.Contains(word, "../")
	isReference := strings.HasPrefix(word, "{") || strings.HasPrefix(word, "%") && len(word) <= 3 || strings.HasPrefix(word, "${{") || strings.Contains(word, "://")
	isVersion := strings.Count(word, ".") == 2 && strings.Trim(strings.TrimLeft(word, "^~=v"), "0123456789.") == "" // of a package such as jsonwebtoken
	if isPath || isReference || isVersion {
		v.trust = min(v.trust, ifRandom)
	}
	if v.trust == always || len(word) > 500 { // so that a text of nothing but names is not read once for each
		s.read = v.End
	}
	s.values = append(s.values, v)
}

// address finds the password in a URL, or the token that stands there in place of a user.
func (s *scanner) address(scheme string, start int) {
	stops := wordEnds
	if before := strings.TrimRight(s.text[max(start-40, 0):start], "abcdefghijklmnopqrstuvwxyz0123456789+:/"); s.quote != 0 && s.unclosed == "" && !s.reparsed && strings.HasSuffix(before, string(s.quote)) {
		stops = " \t\r\n\"'\\`(" // a string that begins with an address is no script
	}
	url := s.text[start:min(start+1000, len(s.text))]
	url = url[:strings.IndexAny(url+" ", stops)]
	user, rest, hasPassword := strings.Cut(url, ":")
	if strings.ContainsAny(user, "/?#") {
		user, hasPassword = user[:strings.IndexAny(user, "/?#")], false
	}
	port, _, _ := strings.Cut(rest, "@")
	isPort := strings.IndexAny(strings.TrimLeft(rest, "0123456789"), "/?#") == 0 && (couldBeName(port) || !flickers(port))
	if at := strings.IndexByte(rest, '@'); hasPassword && at >= 0 && !isPort && !strings.HasPrefix(user, "[") {
		authority, _, _ := strings.Cut(rest[at:], "/")
		password := start + len(user) + 1
		s.values = append(s.values, value{Span: Span{start, password - 1}, trust: ifRandom})
		s.values = append(s.values, value{Span: Span{password, password + at + strings.LastIndexByte(authority, '@')}, trust: always, literal: s.quote == '\''})
	} else if at := strings.LastIndexByte(user, '@'); at > 0 && strings.Contains(strings.ToLower(scheme), "http") {
		s.values = append(s.values, value{Span: Span{start, start + at}, trust: always})
	}
}
