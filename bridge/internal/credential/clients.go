package credential

import (
	"regexp"
	"strings"
	"sync"
)

// A client is a program that takes a password by an option whose name does not say so.
type client struct {
	programs []string
	// options are followed by the password, in the same word or the next. With joined, only in the same word.
	options []string
	joined  bool
	// afterUser, if set, ends the user's name, which comes first.
	afterUser string
	// subcommand, if set, must have come before: elsewhere the option means something else.
	subcommand string
}

var clients = []client{
	{programs: strings.Fields("curl"), options: strings.Fields("-u -U --user --proxy-user"), afterUser: ":"},
	{programs: strings.Fields("http https xh"), options: strings.Fields("-a"), afterUser: ":"},
	{programs: strings.Fields("lftp"), options: strings.Fields("-u"), afterUser: ","},
	{programs: strings.Fields("smbclient"), options: strings.Fields("-U --user"), afterUser: "%"},
	{programs: strings.Fields("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump mariadb-admin 7z 7za rar unrar"), options: strings.Fields("-p"), joined: true},
	{programs: strings.Fields("sshpass"), options: strings.Fields("-p")},
	{programs: strings.Fields("mongo mongosh mongodump mongorestore mongoimport mongoexport cqlsh cypher-shell twine useradd usermod"), options: strings.Fields("-p")},
	{programs: strings.Fields("docker podman nerdctl buildah skopeo helm oras crane az oc cf"), options: strings.Fields("-p"), subcommand: "login"},
	{programs: strings.Fields("gh"), options: strings.Fields("-b --body"), subcommand: "secret"},
	{programs: strings.Fields("kubectl"), options: strings.Fields("--from-literal"), afterUser: "=", subcommand: "secret"},
	{programs: strings.Fields("security"), options: strings.Fields("-p -w")},
	{programs: strings.Fields("aws"), options: strings.Fields("--value"), subcommand: "put-parameter"},
	{programs: strings.Fields("ssh-keygen"), options: strings.Fields("-N -P")},
	{programs: strings.Fields("redis-cli valkey-cli"), options: strings.Fields("-a")},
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
	if c.programs[0] == "curl" && word[len(word)-1] == 'u' && len(word) <= 6 && word[1] != '-' {
		word, at.Start = "-u", at.End-2 // the last of several, as in -su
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

// readsPassword matches the rest of an echo that is piped to a program which takes a password that way.
var readsPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^|;&\n]*\| *(sudo -S|(sudo )?chpasswd|(\w+ ){1,2}(login|secret set) )`)
})

// echoed finds a password that is piped to a program. end is that of the word echo.
func (s *scanner) echoed(end int) {
	if readsPassword().MatchString(s.text[end:min(end+500, len(s.text))]) {
		s.after(end+len(s.text[end:])-len(strings.TrimPrefix(s.text[end:], " -n")), ifUnusual, "")
	}
}
