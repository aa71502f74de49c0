package credential

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// prefixes begin the commonest keys, and stay in view. These are masked at any length, since issuers change theirs before the rules do.
var prefixes = strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk-ant- sk-proj- sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ " +
	"xoxb- xoxp- xoxa- xoxe- xoxr- xoxs- xapp- AIza ya29. GOCSPX- npm_ pypi- hf_ gsk_ xai- dop_v1_ hvs. dckr_pat_ tskey- sbp_ AKIA ASIA LTAI SG. eyJ mayi_")

// webhooks are addresses whose path is the credential.
var webhooks = strings.Fields("hooks.slack.com/ discord.com/api/webhooks/ api.telegram.org/bot")

// shortestKey is in bytes, without a prefix.
const shortestKey = 16

// A rule is one of those that the Gitleaks project keeps. Every match holds one of its keywords, so few are ever compiled.
type rule struct {
	ID, Regex string
	Keywords  []string
	compiled  func() *regexp.Regexp
}

var rules = sync.OnceValue(func() []rule {
	var all struct{ Rules []rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &all); err != nil {
		panic(err) // the text is part of the program, and a test loads it
	}
	all.Rules = slices.DeleteFunc(all.Rules, func(r rule) bool { return r.Regex == "" || r.ID == "generic-api-key" }) // names.go does that one's work
	for i, r := range all.Rules {
		all.Rules[i].compiled = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.Regex) })
	}
	return all.Rules
})

// knownKeys finds the keys in a word whose own form names their issuer.
func (s *scanner) knownKeys(word Span) {
	if word.End-word.Start < shortestKey {
		return
	}
	for _, host := range webhooks {
		if at := strings.Index(word.of(s.text), host); at >= 0 {
			s.issued(Span{word.Start + at + len(host), word.End})
		}
	}
	for start := word.Start; start < word.End; {
		key := Span{start, start}
		for key.End < word.End && (isNameByte(s.text[key.End]) || s.text[key.End] == '+' || s.text[key.End] == '~') {
			key.End++
		}
		if key.End-start >= shortestKey && looksRandom(key.of(s.text)) && !s.prefixed(key) {
			s.byRules(Span{start, min(word.End, key.End+500, start+2000)}, key.End-start)
		}
		start = key.End + 1
	}
}

func (s *scanner) prefixed(key Span) bool {
	text := strings.TrimLeft(key.of(s.text), "+-") // a line of a diff
	i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	if i < 0 || len(text)-len(prefixes[i]) < shortestKey || isPlainWord(text[len(prefixes[i]):]) && strings.ToUpper(text) != text {
		return false
	}
	if s.prefixes == nil {
		s.prefixes = map[int]int{}
	}
	start := key.End - len(text)
	s.prefixes[start] = len(strings.TrimSuffix(prefixes[i], "."))
	s.issued(Span{start + len(prefixes[i]), key.End})
	return true
}

// byRules tries the rules whose keyword stands in the first length bytes of a span.
func (s *scanner) byRules(within Span, length int) {
	text := within.of(s.text)
	lower := strings.ToLower(text[:min(length, len(text))])
	for _, r := range rules() {
		if !slices.ContainsFunc(r.Keywords, func(keyword string) bool { return strings.Contains(lower, keyword) }) {
			continue
		}
		if match := r.compiled().FindStringIndex(text); match != nil {
			s.issued(Span{within.Start + match[0], within.Start + match[1]})
		}
	}
}

func (s *scanner) issued(key Span) {
	s.values = append(s.values, value{Span: key, trust: ifRandom, issued: true, literal: true})
}

// longestPrivateKey is how far from its first or last line a key is looked for. The other may have been cut off.
const longestPrivateKey = 16 << 10

// privateKeys finds the lines of keys in PEM: in a file, a diff, a log, or a JSON string.
func (s *scanner) privateKeys() {
	const mark = "PRIVATE KEY"
	for done, from := 0, 0; ; {
		at := strings.Index(s.text[from:], mark)
		if at < 0 {
			return
		}
		at += from
		from = at + len(mark)
		switch line := s.text[max(at-40, 0):at]; {
		case strings.LastIndex(line, "-BEGIN ") > strings.LastIndex(line, "-END "):
			body := s.text[from:min(from+longestPrivateKey, len(s.text))]
			body, _, _ = strings.Cut(body, mark)
			done = from + len(body)
			s.keyLines(Span{from, done})
		case strings.Contains(line, "-END "):
			s.keyLines(Span{max(done, at-longestPrivateKey), at})
			done = at
		}
	}
}

// keyLines takes the long words of base 64 in a span, and the short one that ends them.
func (s *scanner) keyLines(within Span) {
	const base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
	afterLine := false
	for start := within.Start; start < within.End; start++ {
		if s.text[start] == '\\' {
			start++ // a written line break, whose letter is not part of what follows
			continue
		}
		rest := s.text[start:within.End]
		word := rest[:len(rest)-len(strings.TrimLeft(rest, base64))]
		if len(word) < 4 {
			start += max(len(word)-1, 0)
			continue
		}
		line := value{Span: Span{start, start + len(word)}, trust: ifRandom, issued: afterLine, literal: true}
		if isFull := len(word) >= 60 && flickers(word) && word[0] != '/'; isFull || afterLine && strings.HasSuffix(word, "=") {
			line.trust = always
		}
		s.values, afterLine = append(s.values, line), !couldBeName(word)
		start += len(word) - 1
	}
}
