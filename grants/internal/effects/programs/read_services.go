package programs

import (
	"net/url"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell"
)

// byMethod adds the effects of an HTTP request. Only the same words are the same as one that changes something.
func (p *parser) byMethod(methods []Word, sendsBody bool) {
	if methods == nil && sendsBody {
		methods = []Word{"POST"}
	}
	for _, method := range methods {
		method = Word(strings.ToUpper(string(method)))
		if method.Is("GET", "HEAD", "OPTIONS") {
			continue
		}
		p.Effects, p.Name = p.Effects|publish, ""
		if !method.Is("POST", "PUT", "PATCH") {
			p.Effects |= irreversible
		}
	}
	if !p.Effects.Has(config.EffectPublish) {
		p.Effects |= fetch
	}
}

// useAttached notes the files in values such as @FILE and name=@FILE.
func (p *parser) useAttached(values []Word) {
	for _, value := range values {
		for _, marker := range []string{"@", "=<"} {
			if before, file, found := strings.Cut(string(value), marker); found && !strings.ContainsAny(before, " {") && file != "-" {
				p.use(Read, Word(strings.Split(file, ";")[0]))
			}
		}
	}
}

// readAPI is for gh api and glab api. A GraphQL query is sent with POST, and yet only reads.
func readAPI(p *parser) {
	fields := p.values("-f", "-F")
	p.useAttached(p.values("-F"))
	changes := func(w Word) bool {
		return strings.Contains(strings.ToLower(string(w)), "mutation") || w.HasPrefix("query=") && !w.Known() || w.HasPrefix("query=@") || w.OpensWithExpansion()
	}
	isQuery := slices.Equal(p.Operands, []Word{"graphql"}) && !p.has("--input") && !slices.ContainsFunc(fields, changes)
	p.byMethod(p.values("-X"), (len(fields) > 0 || p.has("--input")) && !isQuery)
	p.checkHeaders()
	readFilter(p)
	if p.Name == "" && slices.ContainsFunc(p.Operands, func(w Word) bool { return strings.HasSuffix(string(w), "/merge") }) {
		p.Effects |= irreversible
	}
}

func (p *parser) checkHeaders() {
	for _, header := range p.values("-H", "--header") {
		name, _, _ := strings.Cut(strings.ToLower(string(header)), ":")
		if !Word(name).Known() || strings.Contains(name, "method") || strings.HasPrefix(name, "@") {
			p.unknown()
		}
	}
}

// readCurl is for curl and wget.
func readCurl(p *parser) {
	bodies := p.values("-d", "--post-data")
	p.useAttached(bodies)
	p.checkHeaders()
	if p.has("-O") || p.Path[0] == "wget" && !p.has("-o", "--spider") {
		p.use(WriteTree, append(p.values("-P"), ".")[0])
	}
	p.Loopback = true
	for _, address := range slices.Concat(p.Operands, p.values("--url")) {
		scheme, rest, found := strings.Cut(string(address), "://")
		if !found {
			scheme, rest = "http", scheme
		}
		host, _, _ := strings.Cut(rest, "/")
		machine, _, _ := strings.Cut(host, ":")
		p.Loopback = p.Loopback && Word(machine).Is("localhost", "127.0.0.1", "0.0.0.0") && !strings.Contains(host, "@")
		switch {
		case scheme == "file":
			name, _ := url.PathUnescape(rest)
			p.use(Read, shell.Wild(Word(name)))
			p.unknown()
		case !Word(scheme).Is("http", "https") || address.Expands() || !found && strings.Contains(host, "file:"):
			p.unknown() // an unknown part may carry anything away
		case strings.HasPrefix(host, "169.254.") || strings.HasPrefix(host, "metadata.google."): // a cloud machine's credentials
			p.Effects |= secret
		}
		if p.Name != "" {
			p.Name += " " + Word(host).String()
		}
		if p.has("-O") || p.Path[0] == "wget" && !p.has("-o", "--spider") {
			p.use(Write, append(p.values("-P"), ".")[0]+"/"+shell.ProgramName(address))
		}
	}
	if slices.ContainsFunc(slices.Concat(bodies, p.values("-H", "--header")), Word.Expands) || slices.ContainsFunc(p.values("-w"), func(w Word) bool { return strings.Contains(string(w), "output{") }) {
		p.unknown()
	}
	p.byMethod(p.values("-X", "--method"), len(bodies) > 0 && !p.has("-G") || p.has("-T"))
}

func readKubectlGet(p *parser) {
	if slices.ContainsFunc(p.Operands, func(w Word) bool { return !w.Known() || strings.Contains(strings.ToLower(string(w)), "secret") }) {
		p.Effects |= secret
	}
}

// readFilter notes a --jq filter that prints the environment, or only a number or a name.
func readFilter(p *parser) {
	if slices.ContainsFunc(p.values("-q"), func(w Word) bool { return jqEnvironment().MatchString(string(w)) }) {
		p.Effects |= secret
	}
	for _, filter := range p.values("-q") {
		field := filter[strings.LastIndex(string(filter), ".")+1:]
		if field.Is("number", "id", "databaseId", "sha", "oid", "headRefOid", "headSha", "headRefName", "baseRefName", "nameWithOwner") {
			p.Prints = Names
		}
	}
}

func readSQL(p *parser) {
	if p.ReadsSQL = true; DiscardsData(shell.Join(p.all)) {
		p.Effects |= irreversible
	}
}

// DiscardsData reports a statement for a database that does so. ON DELETE only declares something.
func DiscardsData(statements Word) bool {
	words := wordsIn(statements)
	for i, word := range words {
		if Word(word).Is("drop", "delete", "truncate", "flushall", "flushdb", "dropdatabase") && (word != "delete" || i == 0 || words[i-1] != "on") {
			return true
		}
	}
	return false
}

// readWget notes that -o is its log, where the table takes it for -O so as to share readCurl.
func readWget(p *parser) {
	if slices.ContainsFunc(p.all, func(w Word) bool {
		return w.IsOption() && !w.HasPrefix("--") && strings.Contains(strings.Split(string(w), "O")[0], "o")
	}) {
		p.unknown()
		p.use(WriteTree, ".")
	}
	readCurl(p)
}

// readContainer notes the folders that a container is given, and the worst of what its command does.
func readContainer(p *parser) {
	for _, volume := range p.values("-v") {
		p.use(ReadTree, Word(strings.Split(string(volume), ":")[0]))
	}
	if len(p.Operands) > 1 && p.depth < shell.MaxDepth {
		p.Effects |= describe(p.Operands[1:], p.depth+1).Effects & (irreversible | publish | secret)
	}
}

func readCompose(p *parser) { p.again(slices.Concat([]Word{"docker", "compose"}, p.all)) }
