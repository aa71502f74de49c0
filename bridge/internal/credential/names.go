package credential

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// A name that ends in one of secretEndings, as PGPASSWORD does, or in one of secretWords, holds a credential.
	secretEndings = strings.Fields("password passwd passphrase passcode secret token apikey accesskey secretkey privatekey authkey sshpass dbpass storepass keypass requirepass masterauth")
	secretWords   = strings.Fields("pass pwd pw psk authorization cookie")
	// A name that ends in one of doubtfulWords often holds something else.
	doubtfulWords = strings.Fields("key auth credential credentials creds pat sig signature salt pepper")
	// A key that follows one of keyKinds is secret.
	keyKinds = strings.Fields("api access secret private client signing encryption master license account app auth admin service subscription")
	// After a secret word, one of sameThing changes nothing, and one of aboutIt names something about the credential.
	sameThing = strings.Fields("base data value b64 base64 hex plain raw string")
	aboutIt   = strings.Fields("file path dir command cmd helper program url uri endpoint name id type length size count limit ttl expiry env var field header stdin ref hash policy")
	// A value that is one of literals is code.
	literals = strings.Fields("true false null nil none undefined string str int bool boolean number any bytes required optional await new")
	// schemes stand before the credential in an Authorization header.
	schemes = strings.Fields("bearer basic token digest bot apikey key negotiate")
	// declarers may stand before a name at the start of a line.
	declarers = strings.Fields("const let var val export final static private public readonly string def env arg set setenv local")
)

// trustIn is how sure a name makes it that its value is a credential.
func trustIn(name string) trust {
	lower := strings.ToLower(name)
	if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) }) || name == "PWD" {
		return never
	}
	words := wordsOf(name)
	for len(words) > 1 && (slices.Contains(sameThing, words[len(words)-1]) || strings.Trim(words[len(words)-1], "0123456789") == "") {
		words = words[:len(words)-1]
	}
	for i, word := range slices.Backward(words) {
		word = strings.TrimRight(word, "0123456789")
		secret := slices.Contains(secretWords, word) || slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }) ||
			word == "key" && i > 0 && slices.Contains(keyKinds, words[i-1])
		last := i == len(words)-1
		switch {
		case secret && last:
			return always
		case secret && slices.Contains(aboutIt, words[len(words)-1]):
			return ifRandom
		case secret, last && slices.Contains(doubtfulWords, word):
			return ifUnusual
		}
	}
	return never
}

// clues spare nearly every name the splitting.
var clues = strings.Fields("pass pw psk secret token key auth cookie cred pat sig salt pepper")

// wordsOf splits a name such as DB_PASS or clientSecret, and puts it in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
}

// cutChineseName returns what follows "密码：" or its like at the start of text.
func cutChineseName(text string) (after string, found bool) {
	if text[0] < 0xe0 {
		return "", false
	}
	for _, name := range []string{"密码", "密钥", "口令", "令牌"} {
		if rest, named := strings.CutPrefix(text, name); named {
			after = strings.TrimLeft(rest, "：:=是为")
			return after, after != rest
		}
	}
	return "", false
}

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
		s.after(at.End, s.capped(ifUnusual), "")
	case strings.EqualFold(name, "by") && strings.HasSuffix(strings.ToLower(before[max(len(before)-11, 0):]), "identified "):
		s.after(at.End, s.capped(always), "")
	case len(name) <= 100 && (name != "PASS" || isAssigned): // as a test prints it
		if level := trustIn(name); level != never {
			s.named(at, level)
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
	quoted := strings.TrimLeft(rest, `\"']`) // the end of a quoted name, also within another string
	gap := strings.TrimLeft(quoted, " \t")
	separator := separatorOf(gap)
	start := at.End + len(rest) - len(gap) + len(separator)
	isOption := name[0] == '-' && len(quoted) == len(rest)
	if strings.EqualFold(strings.TrimLeft(name, "-"), "secret") && isOption {
		level = ifUnusual // often the name of one
	}
	switch {
	case separator == "=" && len(gap) == len(rest) && !isBlank(s.at(start)):
		if slices.Contains(operandTools, s.program) {
			level = min(level, ifRandom)
		}
		s.value(start, level, name)
	case separator == "=" && len(gap) == len(rest) && s.at(start+1) != '"' && s.at(start+1) != '\'':
		s.after(start, min(level, ifRandom), "") // an empty value, and then a command
	case separator != "":
		s.setting(at, start, level, len(quoted) < len(rest))
	case strings.HasPrefix(rest, ">") && strings.HasSuffix(s.text[:at.Start], "<"):
		s.add(value{Span: Span{at.End + 1, s.until(at.End+1, "<\n \t;&|`(")}, trust: s.capped(level)})
	case s.nextValueField(at.End, level):
	case len(gap) == len(quoted):
	case isOption && (s.at(start) != '-' || len(gap) > 1 && gap[1] == ' '):
		s.after(start, s.capped(level), "")
	case level == always && len(quoted) == len(rest) && s.at(start) != '-':
		s.bareWord(at, start)
	}
}

// separatorOf returns the sign of assignment with which text begins, with the type of a declaration such as `token: str = `.
func separatorOf(text string) string {
	for _, separator := range []string{"==", "::", ": str =", ": string =", ": String =", ":=", "=>", "?=", "=", ":"} {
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
	for isBlank(s.at(start)) {
		start++
	}
	word := s.text[start:s.until(start, " \t\r\n,;(){}[]\"'`")]
	next := s.at(start + len(word))
	if strings.HasSuffix(strings.ToLower(name.of(s.text)), "authorization") {
		if scheme, _, found := strings.Cut(strings.TrimLeft(s.text[start:min(start+16, len(s.text))], `\"'`), " "); found && slices.Contains(schemes, strings.ToLower(scheme)) {
			s.after(start+strings.IndexByte(s.text[start:], ' '), s.capped(always), "")
			return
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
}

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
	isQuoted := s.at(start) == '\'' || s.at(start) == '"'
	switch {
	case len(words) > 1 && len(before) > 0 && slices.Contains(declarers, before[len(before)-1]), isQuoted && strings.HasPrefix(words[0], "pass"):
		s.value(start, s.capped(always), "")
	case (len(words) > 1 || strings.Contains(words[0], "pass")) && strings.ContainsAny(s.text[start:s.until(start, " \t\r\n")], "0123456789"):
		s.value(start, s.capped(ifUnusual), "")
	default:
		s.value(start, ifRandom, "")
	}
}
