package verify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/mailer/internal/mimetree"
)

// microsoftReceiver stands for Microsoft's servers. They used not to name themselves in their results, and now write microsoftName.
const microsoftReceiver, microsoftName = "outlook.com", "mx.microsoft.com"

// authResults is one Authentication-Results header (RFC 8601), in lower case. It is read
// here because go-msgauth's parser refuses what Microsoft, Yahoo and QQ write.
type authResults struct {
	receiver string
	methods  []string
	dmarc    []string // the words of the dmarc result: "dmarc=pass", "header.from=example.com"
}

var (
	dmarcFail    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bdmarc\s*(/\s*\d+\s*)?=\s*"?fail`) })
	spacedEquals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*=\s*`) })
)

// saysDMARCFailed errs towards yes: a forged failure only makes its own message count for nothing.
func saysDMARCFailed(value string) bool {
	return dmarcFail().MatchString(value) || dmarcFail().MatchString(withoutComments(value))
}

func parseAuthResults(value string) authResults {
	var results authResults
	for i, clause := range strings.Split(spacedEquals().ReplaceAllString(strings.ToLower(withoutComments(value)), "="), ";") {
		words := strings.Fields(clause)
		if len(words) == 0 {
			continue
		}
		method, _, isResult := strings.Cut(words[0], "=")
		if i == 0 && !isResult {
			results.receiver = words[0]
			continue
		}
		results.methods = append(results.methods, method)
		if method == "dmarc" {
			results.dmarc = append(results.dmarc, words...)
		}
	}
	if results.receiver == "" && slices.Contains(results.methods, "compauth") {
		results.receiver = microsoftReceiver
	}
	return results
}

// withoutComments drops comments, and the separators inside quoted strings. Both can hold words that the sender chose.
func withoutComments(value string) string {
	var out strings.Builder
	depth, quoted, escaped := 0, false, false
	for _, r := range value {
		switch {
		case escaped:
			escaped = false
		case r == '\\':
			escaped = true
		case r == '"' && depth == 0:
			quoted = !quoted
		case quoted && strings.ContainsRune("; \t=", r):
			out.WriteByte('_')
		case r == '(' && !quoted:
			depth++
			out.WriteByte(' ')
		case r == ')' && depth > 0:
			depth--
		case depth == 0:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// vouchingReceiver returns the trusted receiver that says dmarc=pass for the domain, or "".
//
// A sender can write such headers too, and they survive below the receiver's. So only the top
// one is believed. iCloud and Fastmail put others above it, about BIMI and the like; those are passed over.
func (v Verifier) vouchingReceiver(header mimetree.Header, domain string) string {
	top := ""
	for i, value := range header.Values("Authentication-Results") {
		results := parseAuthResults(value)
		if i == 0 {
			top = results.receiver
		}
		if len(results.methods) > 0 && !slices.ContainsFunc(results.methods, judgesSender) {
			continue
		}
		trusted := slices.ContainsFunc(v.TrustedReceivers, results.isFrom)
		if trusted && organisation(results.receiver) == organisation(top) && results.passes(domain) {
			return results.receiver
		}
		break
	}
	return ""
}

func (r authResults) isFrom(trusted string) bool {
	trusted = strings.ToLower(trusted)
	return trusted != "" && within(r.receiver, trusted) || r.receiver == microsoftName && trusted == microsoftReceiver
}

func judgesSender(method string) bool {
	return method != "bimi" && method != "arc" && !strings.HasPrefix(method, "x-")
}

func (r authResults) passes(domain string) bool {
	return len(r.dmarc) > 0 && !slices.ContainsFunc(r.dmarc, func(word string) bool {
		name, value, _ := strings.Cut(word, "=")
		value = value[strings.LastIndex(value, "@")+1:]
		// Gmail names the domain whose record it used, which may be the sender's parent.
		return name == "dmarc" && value != "pass" || name == "header.from" && value != domain && value != organisation(domain)
	})
}
