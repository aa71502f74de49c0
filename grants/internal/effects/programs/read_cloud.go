package programs

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/grants/internal/shell"
)

// The verbs of aws, gcloud and az. A verb counts by what stands before its first hyphen.
var (
	cloudReads    = strings.Fields(`list describe show get ls head lookup search query scan filter tail read wait exists validate version help info`)
	cloudDestroys = strings.Fields(`delete destroy terminate remove rm rb purge deregister revoke disable reset empty detach cancel mv sync rsync`)
	cloudChanges  = strings.Fields(`create update put set add deploy start stop restart reboot run invoke apply attach enable modify publish send submit
		upload import restore scale tag untag register associate authorize execute cp mb patch resize change copy up`)
	// gcloudReads are whole words. gcloud puts a resource's name right after the verb, and that may be read-replica-1.
	gcloudReads = strings.Fields(`list describe read tail ls info version help get get-value get-iam-policy get-credentials`)
	// cloudWrites are the parts of an option's name that suggest a local file, or another server.
	cloudWrites = strings.Fields(`file out dest target dir path endpoint trace command`)
)

// Words that show a command to handle a credential.
var (
	cloudSecrets = strings.Fields(`secret token password credential login access-key keys connection-string decrypt parameter sign presign publishing-profile appsettings
		api-key admin-key function-configuration`)
	// quietSecrets are the ends of commands whose answers hold a credential, though their names do not say so.
	// They come from the API models of the AWS CLI, and from the help of az and gcloud.
	quietSecrets = map[string][]string{
		"aws": {
			"get-data-access", "get-compute-access", "get-instance-access", "-access-details",
			"-stream-key", "-usage-plan-key", "-session-endpoint", "-embed-url", "-upload-url", "-job-details", "configure get", "lambda get-function", "lambda list-functions",
			"describe-user-pool-client", "describe-vpn-connections", "describe-virtual-interfaces", "describe-verified-access-trust-providers",
			"describe-directories", "cloudhsmv2 describe-clusters", "glue get-connection", "glue get-connections", "datazone get-connection",
			"ivs get-channel", "ivs batch-get-channel", "ivs get-stream-session", "get-ingest-configuration", "mediapackage describe-channel",
			"mediapackage list-channels", "get-oidc-info", "get-opentdf-config", "get-procurement-portal-preference",
		},
		"az": {
			"-key", "key list", "key show", "sas-urls", "log-uris", "get-settings", "show-cd-url", "show-device-config-script", "auth show",
			"hub policy list", "hub policy show", "dps policy list", "dps policy show", "config storage-account list",
		},
		"gcloud": {"auth describe", "oauth-clients describe", "oauth-clients list"},
	}
)

func mentions(text Word, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(string(text), part) })
}

// printsCloudSecret takes a command's names up to its verb.
func (p *parser) printsCloudSecret(names []Word, lists bool) bool {
	command := Word(strings.ReplaceAll(string(shell.Join(names)), "assign", "")) // which has nothing to do with signing
	inKeyVault := p.Path[0] == "az" && command.HasPrefix("keyvault ")
	reveals := func(o Option) bool {
		return mentions(Word(o.Name), []string{"--show-", "--with-", "--include-"}) && mentions(Word(o.Name), cloudSecrets)
	}
	switch {
	case slices.ContainsFunc(p.Options, reveals):
		return true
	// A Key Vault gives out only the public half of a key.
	case !inKeyVault && slices.ContainsFunc(quietSecrets[p.Path[0]], func(end string) bool { return strings.HasSuffix(string(command), end) }):
		return true
	// A list of secrets has only their names, but az lists the values too.
	case lists && (p.Path[0] != "az" || inKeyVault):
		return mentions(command, cloudSecrets) && mentions(command, []string{"keys", "credential", "settings", "profile"})
	}
	return mentions(command, cloudSecrets)
}

// readCloud goes by the verbs that all services of aws, gcloud and az share.
func readCloud(p *parser) {
	for len(p.all) > 1 && p.all[0].Is("--profile", "--region", "--project", "--output", "--subscription") {
		p.all = p.all[2:]
	}
	names := leadingNames(p.all)
	if rest := shell.Join(p.all[len(names):]); rest == "--help" && p.Path[0] != "gsutil" || rest == "" && p.Path[0] == "aws" && slices.Index(names, "help") == len(names)-1 && len(names) <= 3 {
		p.Effects |= read
		return
	}
	if p.Path[0] == "aws" {
		names = names[:min(2, len(names))]
	}
	verbOf := func(w Word) string { return strings.Split(strings.TrimPrefix(string(w), "batch-"), "-")[0] }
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
	if p.printsCloudSecret(names, at > 0 && verbOf(names[at]) == "list") {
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

// hasBareWord reports a word that is neither an option nor the one value that follows it.
func hasBareWord(words []Word) bool {
	for i, word := range words {
		if !word.IsOption() && (i == 0 || !words[i-1].IsOption() || strings.Contains(string(words[i-1]), "=")) {
			return true
		}
	}
	return false
}
