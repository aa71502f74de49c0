package credential

import (
	"path"
	"slices"
	"strings"
)

// scanner goes through a text once. The text may be a command, a file, a log or prose, so it is not parsed:
// the scanner only keeps what a shell would make of the place that it has come to.
type scanner struct {
	text   string
	values []value
	// prefixes has, at the start of each known key, the length of its issuer's prefix.
	prefixes map[int]int
	uses     []use
	// read is the end of the last value that was sure to be masked. Names within it are part of it.
	read int

	// quote is the quotation mark that is open on this line, and unclosed those that an earlier line left open.
	quote    byte
	unclosed string
	command
}

// command is what has been seen of one simple command.
type command struct {
	// program is empty until a word has come that is no assignment, wrapper or option of one.
	program string
	// wrapper is the last one before the program. takesValue is set after an option of it.
	wrapper    string
	takesValue bool
	// reparsed is set if a shell may read the command's words again, without their quotation marks.
	reparsed bool
	// arguments counts the words after the program. removes and logsIn are what the first few of them say of the command.
	arguments       int
	removes, logsIn bool
	// client is the row of the last program that takes a password in a way of its own.
	client *client
	// clientAt is where it was named. Its options and operands so far are kept if it takes a password as an operand.
	clientAt          int
	options, operands []string
	valueFollows      bool
}

// A use is an expansion of a variable, and how far it leaves that variable's value to be masked.
type use struct {
	variable string
	trust    trust
	// assigned is the variable that gets the value in turn, if one does.
	assigned string
}

var (
	wrappers  = strings.Fields("sudo doas env exec command builtin nohup nice time timeout xargs watch stdbuf setsid")
	keywords  = strings.Fields("if then else elif do while until ! { - + export const let var")
	shells    = strings.Fields("sh bash zsh dash eval source .")
	reparsers = strings.Fields("ssh su sudo watch tmux screen parallel xargs script shell echo printf -c")
	removals  = strings.Fields("delete del rm remove destroy -D")
	// After one of logins, a random word is the credential that the command uses or stores.
	logins = strings.Fields("login auth secret secrets --secret unseal")
	// To prompters, --password is an order to ask for one, and the next word is the database.
	prompters = strings.Fields("psql pg_dump pg_restore dropdb dropuser createdb mysql mysqldump mariadb")
	// operandTools act on whatever they are given. None takes a password, so what passes for one is an operand.
	operandTools = strings.Fields("rm rmdir unlink shred mv cp ln dd tee truncate chmod chown kill pkill killall find alias trap printenv")
)

func (s *scanner) scan() {
	for i := 0; i < len(s.text); {
		c := s.text[i]
		switch {
		case c == '\\':
			i += 2
		case c == '\n':
			if s.quote != 0 && !strings.Contains(s.unclosed, string(s.quote)) {
				s.unclosed += string(s.quote)
			}
			s.quote, s.command = 0, command{}
			i++
		case c == '"' || c == '\'':
			s.passQuote(c)
			i++
		case strings.IndexByte(";&|(`", c) >= 0:
			s.command = command{}
			i++
		case isBlank(c):
			i++
		default:
			i = s.word(i)
		}
	}
	s.weighUses()
}

func (s *scanner) passQuote(c byte) {
	switch s.quote {
	case 0:
		s.quote = c
	case c:
		s.quote = 0
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c == '.'
}

// word reads up to the next blank, quote or separator, and returns where that is.
func (s *scanner) word(start int) int {
	end := s.until(start, " \t\r\n\"'\\;&|(`")
	word := Span{start, end}
	s.knownKeys(word)
	s.clientOption(word)
	if known := clientsByName()[path.Base(word.of(s.text))]; known != nil {
		s.client, s.clientAt, s.options, s.operands = known, start, nil, nil
	}
	s.pgpass(word)
	s.dataSource(word)
	if s.logsIn && !s.removes && !strings.Contains(word.of(s.text), "/") {
		s.values = append(s.values, value{Span: word, trust: ifRandom})
	}
	for i := start; i < end; {
		name := Span{i, i}
		for name.End < end && isNameByte(s.text[name.End]) {
			name.End++
		}
		if name.End > i {
			s.name(name)
		} else if after, found := cutChineseName(s.text[i:end]); found {
			s.after(end-len(after), ifUnusual, "")
		}
		i = max(name.End, i+1)
	}
	if start == 0 || strings.IndexByte(" \t\n;&|(`", s.text[start-1]) >= 0 || s.wrapper != "" {
		s.advance(word.of(s.text))
	}
	s.clientOperand(word)
	if (word.of(s.text) == "echo" || word.of(s.text) == "printf") && strings.Contains(s.text[end:min(end+500, len(s.text))], "|") {
		s.echoed(end)
	}
	return end
}

// until is the place of the first of stops from start on, or the end of the text.
func (s *scanner) until(start int, stops string) int {
	for i := start; i < len(s.text); i++ {
		if c := s.text[i]; !isNameByte(c) && strings.IndexByte(stops, c) >= 0 {
			return i
		}
	}
	return len(s.text)
}

// advance takes a word as the next of the command.
func (s *scanner) advance(word string) {
	name := path.Base(word)
	s.reparsed = s.reparsed || slices.Contains(reparsers, name) || slices.Contains(shells, name)
	switch {
	case s.program != "":
		if s.arguments++; s.arguments <= 3 && s.quote == 0 {
			s.removes, s.logsIn = s.removes || slices.Contains(removals, word), s.logsIn || slices.Contains(logins, word)
		}
	case slices.Contains(keywords, word):
	case s.takesValue:
		s.takesValue = false
	case slices.Contains(wrappers, name) || slices.Contains(shells, name):
		s.wrapper = name
	case s.wrapper != "" && word[0] == '-':
		s.takesValue = !slices.Contains(shells, s.wrapper) && !strings.Contains(word, "=")
	case !strings.Contains(word, "=") && (s.wrapper == "" || word[0] > '9' || word[0] < '0'):
		s.program = name
	}
}

// nextIsActedOn reports whether the next word may be a program to run, or the operand of one that takes no password.
func (s *scanner) nextIsActedOn() bool {
	return s.program == "" && s.wrapper != "" || slices.Contains(operandTools, s.program)
}

// noteUse is for a variable that is expanded at a place.
func (s *scanner) noteUse(variable string, at int) {
	next := use{variable: variable, trust: ifUnusual}
	last := len(s.values) - 1
	before := strings.TrimRight(s.text[max(at-64, 0):at], `${"`)
	switch {
	case last >= 0 && s.values[last].Start <= at && at < s.values[last].End && s.values[last].trust >= ifUnusual:
		next.trust, next.assigned = s.values[last].trust, s.values[last].variable
	case s.program == "" && strings.HasSuffix(before, "="):
		next.trust = ifRandom // under another name, it cannot be followed
	case s.program == "" || s.program == "printenv":
		next.trust = never
	case s.onlyPrints(at):
		next.trust = always
	case s.nextIsActedOn() || strings.TrimRight(before, " \t'") != before:
		next.trust = ifRandom // a word of its own may be a command, as it is after ssh HOST
	}
	s.uses = append(s.uses, next)
}

// onlyPrints reports whether the command at a place is an echo whose output goes to no other.
func (s *scanner) onlyPrints(at int) bool {
	return s.program == "echo" && !strings.ContainsAny(s.text[at:min(at+200, len(s.text))], "|)`>")
}

// weighUses shows the value of a variable that the text goes on to run, or to act on.
func (s *scanner) weighUses() {
	isIndirect := strings.Contains(s.text, "${!") // any variable may be meant
	if len(s.uses) == 0 && !isIndirect {
		return
	}
	least := map[string]trust{}
	lowered := func(level trust, variable string) trust {
		if most, used := least[variable]; used {
			return min(level, most)
		}
		return level
	}
	for _, use := range slices.Backward(s.uses) {
		least[use.variable] = lowered(lowered(use.trust, use.assigned), use.variable)
	}
	for i, value := range s.values {
		if isIndirect && value.variable != "" {
			value.trust = min(value.trust, ifRandom)
		}
		s.values[i].trust = lowered(value.trust, value.variable)
	}
}
