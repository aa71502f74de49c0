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
	for _, address := range slices.Concat(p.Operands, p.values("--url")) {
		scheme, rest, found := strings.Cut(string(address), "://")
		if !found {
			scheme, rest = "http", scheme
		}
		host, _, _ := strings.Cut(rest, "/")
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

// The verbs of aws, gcloud and az. A verb counts by what stands before its first hyphen.
var (
	cloudReads    = strings.Fields(`list describe show get ls head lookup search query scan filter tail read wait exists validate version help info`)
	cloudDestroys = strings.Fields(`delete destroy terminate remove rm rb purge deregister revoke disable reset empty detach cancel mv sync rsync`)
	cloudChanges  = strings.Fields(`create update put set add deploy start stop restart reboot run invoke apply attach enable modify publish send submit
		upload import restore scale tag untag register associate authorize execute cp mb patch resize change copy up`)
	cloudSecrets = strings.Fields(`secret token password credential login access-key keys connection-string decrypt parameter sign presign publishing-profile appsettings
		api-key admin-key function-configuration`)
	// gcloudReads are whole words. gcloud puts a resource's name right after the verb, and that may be read-replica-1.
	gcloudReads = strings.Fields(`list describe read tail ls info version help get get-value get-iam-policy get-credentials`)
	// cloudWrites are the parts of an option's name that suggest a local file, or another server.
	cloudWrites = strings.Fields(`file out dest target dir path endpoint trace command`)
)

// readCloud knows no service, but the verbs that all services of aws, gcloud and az share.
func readCloud(p *parser) {
	for len(p.all) > 1 && p.all[0].Is("--profile", "--region", "--project", "--output", "--subscription") {
		p.all = p.all[2:]
	}
	names := leadingNames(p.all)
	if p.Path[0] == "aws" {
		names = names[:min(2, len(names))]
	}
	verbOf := func(w Word) string { return strings.Split(strings.TrimPrefix(string(w), "batch-"), "-")[0] }
	mentions := func(text Word, parts []string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(string(text), part) })
	}
	// The first word is a service, and may look like a verb: gcloud run, az search.
	at := 1 + slices.IndexFunc(names[min(1, len(names)):], func(w Word) bool {
		if p.Path[0] == "gcloud" && slices.Contains(cloudReads, verbOf(w)) {
			return w.Is(gcloudReads...)
		}
		return slices.Contains(slices.Concat(cloudReads, cloudDestroys, cloudChanges), verbOf(w))
	})
	if at > 0 {
		names = names[:at+1]
	}
	p.Name = shell.Quote(slices.Concat(p.typedPath(), names))
	if mentions(shell.Join(names), cloudSecrets) && (at == 0 || verbOf(names[at]) != "list" || mentions(shell.Join(names), []string{"keys", "credential", "settings", "profile"})) {
		p.Effects |= secret
	}
	writes := slices.ContainsFunc(p.Options, func(o Option) bool {
		return o.Name != "--output" && o.Name != "--profile" && mentions(Word(o.Name), cloudWrites)
	})
	later := p.all[len(names):]
	if at > 0 && names[at].Is("cp", "mv", "sync", "rsync") {
		p.useCopied(later)
	}
	switch {
	case at == 0 || slices.ContainsFunc(p.all, Word.Splits):
		p.unknown()
	case slices.Contains(cloudDestroys, verbOf(names[at])):
		p.Effects |= publish | irreversible
	case slices.Contains(cloudChanges, verbOf(names[at])):
		p.Effects |= publish
	// A later verb shows that the first was a group's name. A bare word after get-object is a file to write.
	case writes || slices.ContainsFunc(leadingNames(later), func(w Word) bool { return w.Is(slices.Concat(cloudDestroys, cloudChanges)...) }),
		p.Path[0] == "aws" && verbOf(names[at]) == "get" && hasBareWord(later):
		p.unknown()
	default:
		p.Effects |= fetch
	}
}

// useCopied notes the local side of a copy to or from a bucket. Only the same words copy the same way.
func (p *parser) useCopied(words []Word) {
	p.Name = ""
	use := ReadTree
	for _, word := range words {
		switch {
		case strings.Contains(string(word), "://"):
			use = WriteTree
		case !word.IsOption():
			p.use(use, word)
		}
	}
}

// readFilter notes a --jq filter that prints the environment.
func readFilter(p *parser) {
	if slices.ContainsFunc(p.values("-q"), func(w Word) bool { return jqEnvironment().MatchString(string(w)) }) {
		p.Effects |= secret
	}
}

// hasBareWord reports a word that is neither an option nor the one value that follows it.
func hasBareWord(words []Word) bool {
	for i, word := range words {
		if !word.IsOption() && (i == 0 || !words[i-1].IsOption() || strings.Contains(string(words[i-1]), "=")) {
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
