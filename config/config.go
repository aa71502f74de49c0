// Package config reads, checks and describes mayi's settings.
package config

import (
	"regexp"
	"time"
)

// Config is the daemon's settings. After Load, addresses are bare and in lower
// case, paths are absolute and secrets have been read from their sources.
type Config struct {
	Listen      string              `toml:"listen"`
	TLSCert     string              `toml:"tls_cert"`
	TLSKey      string              `toml:"tls_key"`
	BehindProxy bool                `toml:"behind_proxy"`
	PublicURL   string              `toml:"public_url"`
	DataDir     string              `toml:"data_dir"`
	Aliases     map[string][]string `toml:"aliases"`
	Language    Language            `toml:"language"`
	Panel
	Mail    Mail    `toml:"mail"`
	Replies Replies `toml:"replies"`
	Grants  Grants  `toml:"grants"`
	Limits  Limits  `toml:"limits"`
	Store   Store   `toml:"store"`
	Keys    []Key   `toml:"keys"`
	Rules   []Rule  `toml:"rules"`
}

// Panel says who is asked, how many must agree, and when they are chased.
type Panel struct {
	Approvers     []string      `toml:"approvers"`
	Quorum        int           `toml:"quorum"`
	RemindAfter   time.Duration `toml:"remind_after"`
	EscalateAfter time.Duration `toml:"escalate_after"`
	EscalateTo    []string      `toml:"escalate_to"`
}

// Mail is the daemon's own mailbox.
type Mail struct {
	Address          string        `toml:"address"`
	Username         string        `toml:"username"`
	Password         Secret        `toml:"password"`
	PasswordFile     string        `toml:"password_file"`
	PasswordEnv      string        `toml:"password_env"`
	OAuth            *OAuth        `toml:"oauth"`
	SMTP             Endpoint      `toml:"smtp"`
	IMAP             Endpoint      `toml:"imap"`
	CAFile           string        `toml:"ca_file"`
	Poll             time.Duration `toml:"poll"`
	RetryFor         time.Duration `toml:"retry_for"`
	PerMinute        int           `toml:"per_minute"`
	Verify           Verify        `toml:"verify"`
	TrustedReceivers []string      `toml:"trusted_receivers"`
}

// OAuth is a sign-in with XOAUTH2. Load fills the addresses and scopes from the provider's preset.
type OAuth struct {
	Provider         string   `toml:"provider"`
	Tenant           string   `toml:"tenant"`
	ClientID         string   `toml:"client_id"`
	ClientSecretFile string   `toml:"client_secret_file"`
	ClientSecret     Secret   `toml:"-"`
	AuthURL          string   `toml:"auth_url"`
	DeviceURL        string   `toml:"device_url"`
	TokenURL         string   `toml:"token_url"`
	Scopes           []string `toml:"scopes"`
}

// Replies says how answers are read and acknowledged.
type Replies struct {
	Allow       []string         `toml:"allow"`
	Exact       bool             `toml:"exact"`
	Banners     []*regexp.Regexp `toml:"banners"`
	Acknowledge Acknowledge      `toml:"acknowledge"`
}

// Grants says how far "always" reaches.
type Grants struct {
	TTL    time.Duration `toml:"ttl"`
	Covers Covers        `toml:"covers"`
}

// Limits bounds what an agent may ask for.
type Limits struct {
	DefaultTimeout time.Duration `toml:"default_timeout"`
	MinTimeout     time.Duration `toml:"min_timeout"`
	MaxTimeout     time.Duration `toml:"max_timeout"`
	PendingPerKey  int           `toml:"pending_per_key"`
}

// Store says where records are kept, and for how long.
type Store struct {
	URL       Secret        `toml:"url"`
	Retention time.Duration `toml:"retention"`
}

// Key is a bearer key that the daemon accepts. Only its hash is kept.
type Key struct {
	Name   string `toml:"name"`
	Role   Role   `toml:"role"`
	Tier   Tier   `toml:"tier"`
	SHA256 string `toml:"sha256"`
}

// Rule settles or routes the requests that meet all of its matchers.
type Rule struct {
	Name     string   `toml:"name"`
	Action   Action   `toml:"action"`
	Tools    []string `toml:"tools"`
	Keys     []string `toml:"keys"`
	Projects []string `toml:"projects"`
	Paths    []string `toml:"paths"`
	Commands []string `toml:"commands"`
	Panel
}

// Endpoint is a mail server and how the connection to it is protected.
type Endpoint struct {
	Host     string
	Port     int
	Security Security
}

// Default returns the settings that an empty file would give.
func Default() *Config {
	return &Config{
		Listen:   "127.0.0.1:8470",
		DataDir:  "data",
		Language: English,
		Panel:    Panel{Quorum: 1},
		Mail:     Mail{Poll: 10 * time.Second, RetryFor: 30 * time.Second, PerMinute: 30, Verify: VerifyToken},
		Replies:  Replies{Acknowledge: AcknowledgeSurprises},
		Grants:   Grants{TTL: 24 * time.Hour, Covers: CoversTool},
		Limits:   Limits{DefaultTimeout: time.Hour, MinTimeout: time.Minute, MaxTimeout: 24 * time.Hour, PendingPerKey: 100},
		Store:    Store{Retention: 90 * 24 * time.Hour},
	}
}
