package credential

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A client is a program that takes a password by an option whose name does not say so, or as an operand.
type client struct {
	programs []string
	// options are followed by the password, in the same word or the next. With joined, only in the same word.
	options []string
	joined  bool
	// afterUser, if set, ends the user's name, which comes first.
	afterUser string
	// subcommand, if set, must have come before: elsewhere the option means something else.
	subcommand string
	// takesNext, if set, reports whether the operand that follows these is a password. The options that are valued are followed by no operand.
	takesNext func(options, operands []string) bool
	valued    []string
}

var clients = []client{
	{programs: strings.Fields("curl"), options: strings.Fields("-u -U --user --proxy-user -b --cookie"), afterUser: ":"},
	{programs: strings.Fields("http https xh"), options: strings.Fields("-a"), afterUser: ":"},
	{programs: strings.Fields("lftp"), options: strings.Fields("-u"), afterUser: ","},
	{programs: strings.Fields("smbclient"), options: strings.Fields("-U --user"), afterUser: "%"},
	{programs: strings.Fields("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump mariadb-admin 7z 7za rar unrar"), options: strings.Fields("-p"), joined: true},
	{programs: strings.Fields("sshpass"), options: strings.Fields("-p")},
	{programs: strings.Fields("mongo mongosh mongodump mongorestore mongoimport mongoexport cqlsh cypher-shell twine useradd usermod"), options: strings.Fields("-p")},
	{programs: strings.Fields("docker podman nerdctl buildah skopeo helm oras crane az oc cf"), options: strings.Fields("-p"), subcommand: "login"},
	{programs: strings.Fields("uv poetry"), options: strings.Fields("-p -t"), subcommand: "publish"},
	{programs: strings.Fields("gh"), options: strings.Fields("-b --body"), subcommand: "secret"},
	{programs: strings.Fields("kubectl"), options: strings.Fields("--from-literal"), afterUser: "=", subcommand: "secret"},
	{programs: strings.Fields("security"), options: strings.Fields("-p -w")},
	{programs: strings.Fields("aws"), options: strings.Fields("--value"), subcommand: "put-parameter"},
	{programs: strings.Fields("ssh-keygen"), options: strings.Fields("-N -P")},
	{programs: strings.Fields("redis-cli valkey-cli"), options: strings.Fields("-a"), valued: strings.Fields("-a -h -p -n -s -u --user --pass --cacert --cert --key"),
		takesNext: func(_, operands []string) bool {
			return len(operands) > 0 && len(operands) < 3 && strings.EqualFold(operands[0], "auth")
		}},
	{programs: strings.Fields("vault bao"), valued: strings.Fields("-method -address -namespace -path -field -format"),
		takesNext: func(_, operands []string) bool { return slices.Equal(operands, []string{"login"}) }},
	{programs: strings.Fields("htpasswd"), valued: strings.Fields("-C -r"), takesNext: func(options, operands []string) bool {
		flags := strings.Join(options, "")
		return strings.Contains(flags, "b") && len(operands) == 2-min(1, strings.Count(flags, "n")) // -n names no file
	}},
	{programs: strings.Fields("sqlplus sqlldr expdp impdp rman"), afterUser: "/",
		takesNext: func(_, operands []string) bool {
			return len(operands) == 0 || strings.EqualFold(operands[len(operands)-1], "target")
		}},
	{programs: strings.Fields("sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool"), options: strings.Fields("-P")},
	{programs: strings.Fields("ldapsearch ldapadd ldapmodify ldapdelete"), options: strings.Fields("-w")},
	{programs: strings.Fields("openssl"), options: strings.Fields("-k -passin -passout")},
}

var clientsByName = sync.OnceValue(func() map[string]*client {
	byName := map[string]*client{}
	for i := range clients {
		for _, program := range clients[i].programs {
			byName[program] = &clients[i]
		}
	}
	return byName
})

// clientOption finds the password that a word gives to the command's client.
func (s *scanner) clientOption(at Span) {
	word, c := at.of(s.text), s.client
	if c == nil || word[0] != '-' || s.nextIsActedOn() {
		return
	}
	if line := s.text[max(at.Start-500, 0):at.Start]; c.subcommand != "" && !strings.Contains(line[strings.LastIndexAny(line, ";&|")+1:], " "+c.subcommand+" ") {
		return
	}
	if last := word[len(word)-1:]; c.programs[0] == "curl" && (last == "u" || last == "b") && len(word) <= 6 && word[1] != '-' {
		word, at.Start = "-"+last, at.End-2 // the last of several, as in -su
	}
	for _, option := range c.options {
		rest, found := strings.CutPrefix(word, option)
		if !found || len(option) > 2 && rest != "" && rest[0] != '=' {
			continue
		}
		start := at.End - len(strings.TrimPrefix(rest, "="))
		for rest == "" && !c.joined && isBlank(s.at(start)) {
			start++
		}
		if c.programs[0] == "curl" && (option == "-b" || option == "--cookie") {
			end := s.until(start, wordEnds)
			if end == start { // in quotation marks, a semicolon ends no command
				end = len(s.text)
			}
			s.cookies(Span{start, end}, always)
			return
		}
		first := len(s.values)
		s.value(start, always, "")
		if first < len(s.values) && c.afterUser != "" {
			user, password, _ := strings.Cut(s.values[first].of(s.text), c.afterUser)
			if password != "" { // otherwise the key stands in the user's place
				s.values[first].Start += len(user) + 1
			} else {
				s.values[first].trust = ifRandom
			}
		}
		if c.programs[0] == "sshpass" {
			s.client = nil // the next -p is the port of ssh
		}
		return
	}
}

// oracleUser is what stands before the password in scott/tiger@db.
var oracleUser = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?[\w#$={}]+/`) })

// clientOperand takes note of one of the client's words, and finds the password if that is the next.
func (s *scanner) clientOperand(at Span) {
	const mostWords = 16
	word, c := at.of(s.text), s.client
	if c == nil || c.takesNext == nil || len(s.options)+len(s.operands) > mostWords || s.nextIsActedOn() {
		return
	}
	isValue := s.valueFollows
	switch s.valueFollows = !isValue && slices.Contains(c.valued, word); {
	case isValue, at.Start == s.clientAt:
	case word[0] == '-':
		s.options = append(s.options, word)
	default:
		s.operands = append(s.operands, word)
	}
	start := at.End
	if s.quote != 0 && s.at(start) == s.quote && s.text[at.Start-1] == s.quote {
		start++
	}
	if !isBlank(s.at(start)) || s.valueFollows || !c.takesNext(s.options, s.operands) {
		return
	}
	for isBlank(s.at(start)) {
		start++
	}
	level := always
	if !slices.Contains(c.programs, s.program) { // another program may run it, or this is prose
		level = ifUnusual
	}
	switch next := s.text[start:min(start+200, len(s.text))]; {
	case strings.HasPrefix(next, "-"), c.programs[0] == "vault" && strings.HasPrefix(strings.TrimLeft(next, "abcdefghijklmnopqrstuvwxyz_"), "="): // role=ci
	case c.afterUser == "":
		s.value(start, level, "")
	case oracleUser().MatchString(next):
		first := len(s.values)
		s.value(start+len(oracleUser().FindString(next)), level, "")
		if first < len(s.values) {
			if database := strings.LastIndexByte(s.values[first].of(s.text), '@'); database >= 0 {
				s.values[first].End = s.values[first].Start + database
			}
		}
	}
}

// pgpassLine is the host, port, database and user that open a line of .pgpass. The user is no number in hex, as in an IPv6 address.
var pgpassLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w.*/+-]+:(\d{4,5}|\*):[\w.*-]+:(\*|[\w.@-]*[g-zG-Z_][\w.@-]*):`)
})

// pgpass finds the password in such a line.
func (s *scanner) pgpass(at Span) {
	if word := at.of(s.text); strings.Count(word, ":") >= 4 && pgpassLine().MatchString(word) {
		level := s.capped(always)
		if s.program == "" && s.quote == 0 && strings.Contains(word, "/") { // a shell would run that path
			level = ifRandom
		}
		s.value(at.Start+len(pgpassLine().FindString(word)), level, "")
	}
}

// dataSource finds the password in app:secret@tcp(db)/shop, which is how Go names a MySQL database.
func (s *scanner) dataSource(at Span) {
	if login, found := strings.CutSuffix(at.of(s.text), "@tcp"); found && s.at(at.End) == '(' && strings.Contains(login, ":") {
		s.add(value{Span: Span{at.Start + strings.IndexByte(login, ':') + 1, at.Start + len(login)}, trust: always})
	}
}

// readsPassword matches the rest of an echo that is piped to a program which takes a password that way.
var readsPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^|;&\n]*\| *(sudo -S|(sudo )?chpasswd|(\w+ ){1,2}(login|secrets? (set|put|create|versions)|env add) )`)
})

// echoed finds a password that is piped to a program. end is that of the word echo or printf.
func (s *scanner) echoed(end int) {
	if readsPassword().MatchString(s.text[end:min(end+500, len(s.text))]) {
		rest := s.text[end:]
		for _, format := range []string{" -n", " %s", " '%s'", ` "%s"`} {
			rest = strings.TrimPrefix(rest, format)
		}
		s.after(len(s.text)-len(rest), ifUnusual, "")
	}
}
