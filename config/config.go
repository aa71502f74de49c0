// Package config reads, checks and describes mayi's settings.
package config

import (
	"regexp"
	"time"
)

// The doc tags in this file are the settings reference: a test writes them into docs/configuration.md.

// Config is the daemon's settings. After Load, addresses are bare and in lower
// case, paths are absolute and secrets have been read from their sources.
type Config struct {
	Listen      string              `toml:"listen" doc:"Host and port of the API and the console. Anything but loopback needs tls_cert and tls_key, or behind_proxy."`
	TLSCert     string              `toml:"tls_cert" doc:"PEM file with the certificate chain, to serve HTTPS."`
	TLSKey      string              `toml:"tls_key" doc:"PEM file with that certificate's private key."`
	BehindProxy bool                `toml:"behind_proxy" doc:"A proxy in front does the TLS, so plain HTTP may be served on any interface."`
	PublicURL   string              `toml:"public_url" doc:"The console's address as browsers see it, when that is not the listening address."`
	DataDir     string              `toml:"data_dir" doc:"Folder for the daemon's data."`
	Aliases     map[string][]string `toml:"aliases" doc:"For an approver, the other addresses that they reply from. An address belongs to one person."`
	Language    Language            `toml:"language" doc:"Language of mail, reasons and the console. Answers are read in both."`
	Timezone    string              `toml:"timezone" doc:"Zone of the times in mail and the console, such as Asia/Shanghai. Unset, it is the daemon's."`
	Revision    int                 `toml:"revision" doc:"Says which replica's settings are newest, if the files' times do not. Raise it with every change."`
	Confirm     bool                `toml:"confirm" doc:"Hold a yes that says more than the word, and ask its writer for the word alone. With false, such a yes denies."`
	Panel
	Mail    Mail    `toml:"mail" doc:"The daemon's own mailbox. It needs address, smtp, imap and one way to log in."`
	Replies Replies `toml:"replies" doc:"How replies are read and acknowledged."`
	Grants  Grants  `toml:"grants" doc:"How far \"always\" reaches."`
	Limits  Limits  `toml:"limits" doc:"What an agent may ask for. If you set only some of the timeouts, the defaults of the others are moved to fit."`
	Store   Store   `toml:"store" doc:"Where records are kept."`
	Keys    []Key   `toml:"keys" doc:"One block for each key that the daemon accepts."`
	Rules   []Rule  `toml:"rules" doc:"One block for each rule. All of the matchers that it gives must match."`

	warnings []string
	modified time.Time
}

// Panel says who is asked, how many must agree, and when they are chased.
type Panel struct {
	Approvers     []string      `toml:"approvers" doc:"Addresses that are asked. With none, whatever needs a person is denied."`
	Quorum        int           `toml:"quorum" doc:"How many must allow. One refusal before that denies."`
	RemindAfter   time.Duration `toml:"remind_after" doc:"When to remind those who have not answered."`
	EscalateAfter time.Duration `toml:"escalate_after" doc:"When to ask escalate_to as well."`
	EscalateTo    []string      `toml:"escalate_to" doc:"Addresses that join the vote at escalate_after."`
}

// Replies says how answers are read and acknowledged.
type Replies struct {
	Allow       []string         `toml:"allow" doc:"More words that allow once, such as ok, lgtm or 可以."`
	Exact       bool             `toml:"exact" doc:"Deny a yes that has anything but punctuation beside the word, even a courtesy."`
	Banners     []*regexp.Regexp `toml:"banners" doc:"Regular expressions for lines that your mail gateway adds to a reply."`
	Acknowledge Acknowledge      `toml:"acknowledge" doc:"Which replies mayi answers. Problems are those that did not do what they said, such as an unclear or late one. Surprises adds those that made a grant."`
}

// Grants says how far "always" reaches.
type Grants struct {
	TTL    time.Duration `toml:"ttl" doc:"How long a grant lasts."`
	Covers Covers        `toml:"covers" doc:"How far \"always\" reaches: only the command that was asked, or every use of its tool."`
}

// Limits bounds what an agent may ask for.
type Limits struct {
	DefaultTimeout time.Duration `toml:"default_timeout" doc:"How long a request waits if it names no timeout."`
	MinTimeout     time.Duration `toml:"min_timeout" doc:"Shortest timeout that a request may name."`
	MaxTimeout     time.Duration `toml:"max_timeout" doc:"Longest timeout that a request may name."`
	PendingPerKey  int           `toml:"pending_per_key" doc:"Most requests that one key may have pending. Reports do not count."`
	DiskPerKey     Size          `toml:"disk_per_key" doc:"The disk_quota of each key that sets none. Unset, there is no limit."`
}

// Store says where records are kept, and for how long.
type Store struct {
	URL       Secret        `toml:"url" doc:"A postgres:// URL, to share one database among daemons. Unset, records are in a file in data_dir."`
	Retention time.Duration `toml:"retention" doc:"How long settled requests are kept."`
}

// Key is a bearer key that the daemon accepts. Only hashes of its secrets are kept.
type Key struct {
	Name      string   `toml:"name" doc:"Shown in mail and the audit log. Requests and grants belong to this name."`
	Role      Role     `toml:"role" doc:"An agent asks; an admin decides; a viewer only reads."`
	Tier      Tier     `toml:"tier" doc:"Highest tier of this key's requests."`
	SHA256    []string `toml:"sha256" doc:"SHA-256 of the key's text, in hex. Give one, or a list while you replace a secret."`
	Approvers []string `toml:"approvers" doc:"Who is asked about this key's requests, unless an ask rule names its own. Unset, the top-level ones are."`
	Quorum    int      `toml:"quorum" doc:"How many must allow this key's requests. Unset, it is the top-level quorum, or all of the key's approvers if they are fewer."`
	DiskQuota Size     `toml:"disk_quota" doc:"Most that this key's stored requests may take up. Beyond it, new ones are refused."`
}

// Default returns the value of every setting that has a default.
func Default() *Config {
	return &Config{
		Listen:   "127.0.0.1:8470",
		DataDir:  "data",
		Language: English,
		Panel:    Panel{Quorum: 1},
		Confirm:  true,
		Mail:     Mail{Poll: 10 * time.Second, RetryFor: 30 * time.Second, PerMinute: 30, Verify: VerifyToken},
		Replies:  Replies{Acknowledge: AcknowledgeProblems},
		Grants:   Grants{TTL: 24 * time.Hour, Covers: CoversCommand},
		Limits:   Limits{DefaultTimeout: time.Hour, MinTimeout: time.Minute, MaxTimeout: 24 * time.Hour, PendingPerKey: 100},
		Store:    Store{Retention: 90 * 24 * time.Hour},
	}
}

func defaultKey() Key { return Key{Role: RoleAgent, Tier: TierWorkspace} }

// Confirms reports whether a yes that says more is held rather than denied, under an ask rule or, for nil, under none.
func (c *Config) Confirms(rule *Rule) bool {
	if rule != nil && rule.Confirm != nil {
		return *rule.Confirm
	}
	return c.Confirm
}
