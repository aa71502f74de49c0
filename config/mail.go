package config

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/idna"
)

// Mail is the daemon's own mailbox.
type Mail struct {
	Address          string        `toml:"address" doc:"Requests come from this address, and replies go to it."`
	Username         string        `toml:"username" doc:"The login, if it is not the address."`
	Password         Secret        `toml:"password" doc:"The password itself. Prefer password_file."`
	PasswordFile     string        `toml:"password_file" doc:"File whose one line is the password."`
	PasswordEnv      string        `toml:"password_env" doc:"Environment variable that holds the password."`
	OAuth            *OAuth        `toml:"oauth" doc:"Sign in with OAuth instead of a password. A password that is also set is not used."`
	SMTP             Endpoint      `toml:"smtp" doc:"Outgoing server: smtps://HOST (TLS, port 465), smtp://HOST (STARTTLS, 587) or, on loopback only, smtp+plain://HOST (25). A port may follow the host."`
	IMAP             Endpoint      `toml:"imap" doc:"Incoming server: imaps://HOST (TLS, port 993), imap://HOST (STARTTLS, 143) or, on loopback only, imap+plain://HOST (143)."`
	Hello            string        `toml:"hello" doc:"The name with which the SMTP server is greeted. Unset, it is the domain of the address."`
	Folders          []string      `toml:"folders" doc:"Folders to read besides the inbox and Junk, such as Archive."`
	CAFile           string        `toml:"ca_file" doc:"PEM file of authorities to trust for both servers."`
	Poll             time.Duration `toml:"poll" doc:"How often the inbox is checked while anything is pending, with or without IDLE."`
	RetryFor         time.Duration `toml:"retry_for" doc:"How long mail may keep failing before requests are denied."`
	PerMinute        int           `toml:"per_minute" doc:"Most mails sent in a minute. More wait their turn."`
	Verify           Verify        `toml:"verify" doc:"Proof demanded of a reply: its token and address, or an aligned DKIM signature as well."`
	TrustedReceivers []string      `toml:"trusted_receivers" doc:"Receivers, as Authentication-Results names them, whose DMARC pass stands in for that signature."`
}

// OAuth is a sign-in with XOAUTH2. Load fills the addresses and scopes from the provider's preset.
type OAuth struct {
	Provider         string   `toml:"provider" doc:"Fills in the endpoints and scopes: microsoft or google."`
	Tenant           string   `toml:"tenant" doc:"Microsoft tenant, if it is not common."`
	ClientID         string   `toml:"client_id" doc:"ID of the application that you registered with the provider."`
	ClientSecretFile string   `toml:"client_secret_file" doc:"File whose one line is that application's secret, if it has one."`
	ClientSecret     Secret   `toml:"-"`
	AuthURL          string   `toml:"auth_url" doc:"Authorization endpoint, instead of the provider's."`
	DeviceURL        string   `toml:"device_url" doc:"Device authorization endpoint, instead of the provider's."`
	TokenURL         string   `toml:"token_url" doc:"Token endpoint, instead of the provider's."`
	Scopes           []string `toml:"scopes" doc:"Scopes, instead of the provider's."`
}

// HelloName is the name with which the SMTP server is greeted. Google's relay, for one, takes nothing but a real domain.
func (m Mail) HelloName() string {
	address := ASCIIDomain(m.Address)
	if m.Hello != "" {
		address = ASCIIDomain("@" + m.Hello)
	}
	return address[strings.LastIndex(address, "@")+1:]
}

// SMTPUsername is the login for sending. iCloud wants the whole address there, though its IMAP server may take only the part before the @.
func (m Mail) SMTPUsername() string {
	username := cmp.Or(m.Username, m.Address)
	if provider, _ := m.Provider(); provider.Name != "icloud" || strings.Contains(username, "@") {
		return username
	}
	if strings.HasPrefix(m.Address, strings.ToLower(username)+"@") {
		return m.Address
	}
	return username + "@icloud.com"
}

// ReadSecret returns the one line of a file that holds a password or a key.
func ReadSecret(path string) (Secret, error) {
	text, err := readText(path)
	if err != nil {
		return "", err
	}
	line := strings.Trim(string(text), "\r\n")
	switch {
	case strings.TrimSpace(line) == "":
		return "", fmt.Errorf("%s is empty", path)
	case strings.ContainsAny(line, "\r\n\x00"):
		return "", fmt.Errorf("%s must hold one line of text and nothing else", path)
	}
	return Secret(line), nil
}

func (f *file) checkMail(m *Mail) {
	if !f.require("mail", "the daemon needs a [mail] table with address, smtp, imap and password_file") {
		return
	}
	if f.require("mail.address", "the mailbox that requests come from") {
		m.Address = f.address("mail.address", m.Address)
	}
	m.Username = cmp.Or(m.Username, m.Address)
	f.require("mail.smtp", `the outgoing server, such as "smtps://smtp.example.com:465"`)
	f.require("mail.imap", `the incoming server, such as "imaps://imap.example.com:993"`)
	f.checkLogin(m)
	if _, err := idna.Lookup.ToASCII(m.Hello); err != nil && !strings.HasPrefix(m.Hello, "[") || strings.ContainsFunc(m.Hello, unicode.IsSpace) {
		f.fault("mail.hello", `must be a host's name, such as "bridge.example.com"`)
	}
	m.Folders = slices.DeleteFunc(m.Folders, func(name string) bool { return strings.EqualFold(name, "INBOX") })
	for i, name := range m.Folders {
		m.Folders[i] = strings.TrimSpace(name)
		if m.Folders[i] == "" {
			f.fault(place("mail.folders").index(i), "must not be empty")
		}
	}
	m.CAFile = f.resolve(m.CAFile)
	if m.CAFile != "" {
		if err := AddCAs(x509.NewCertPool(), m.CAFile); err != nil {
			f.fault("mail.ca_file", "%v", err)
		}
	}
	for i, receiver := range m.TrustedReceivers {
		m.TrustedReceivers[i] = strings.ToLower(strings.TrimSpace(receiver))
		if len(strings.Fields(receiver)) != 1 || strings.ContainsAny(receiver, ";,@") {
			f.fault(place("mail.trusted_receivers").index(i), `must be the first word of the receiver's Authentication-Results header, such as "mx.google.com"`)
		}
	}
}

// checkLogin demands OAuth or exactly one source of a password, and fetches its secret.
func (f *file) checkLogin(m *Mail) {
	var ways []place
	for _, way := range []struct {
		at  place
		set bool
	}{{"mail.password_file", m.PasswordFile != ""}, {"mail.password_env", m.PasswordEnv != ""}, {"mail.password", m.Password != ""}, {"mail.oauth", m.OAuth != nil}} {
		if way.set || !f.sound(way.at) {
			ways = append(ways, way.at)
		}
	}
	switch {
	case len(ways) == 0:
		f.fault("mail.password_file", "is missing: set it, password_env, password or [mail.oauth]")
	case m.OAuth != nil:
		for _, way := range ways[:len(ways)-1] {
			f.warn(way, "is not used, since [mail.oauth] takes its place")
		}
		m.Password, m.PasswordFile, m.PasswordEnv = "", "", ""
		f.checkOAuth(m.OAuth)
	case len(ways) > 1:
		f.fault(ways[1], "cannot stand beside %s: keep one way to log in", ways[0])
	case m.PasswordFile != "":
		m.PasswordFile = f.resolve(m.PasswordFile)
		m.Password = f.secret("mail.password_file", m.PasswordFile)
	case m.PasswordEnv != "":
		m.Password = Secret(os.Getenv(m.PasswordEnv))
		if m.Password == "" {
			f.fault("mail.password_env", "%s is empty or not set in the environment", variableName(m.PasswordEnv))
		}
	}
}

// variableName hides a name that looks more like the password itself, put there by mistake.
func variableName(name string) string {
	if strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && (strings.Contains(name, "_") || strings.Contains(name, "PASS")) {
		return name
	}
	return "the variable that it names"
}

func (f *file) secret(at place, path string) Secret {
	secret, err := ReadSecret(path)
	if err != nil {
		f.fault(at, "%v", err)
	}
	return secret
}

func (f *file) checkOAuth(o *OAuth) {
	const at place = "mail.oauth"
	if o.Provider != "" {
		if err := checkChoice(o.Provider, []string{oauthMicrosoft, oauthGoogle}); err != nil {
			f.fault(at.key("provider"), "%v", err)
		}
		o.applyPreset()
	} else if o.TokenURL == "" || o.AuthURL+o.DeviceURL == "" {
		f.fault(at.key("provider"), "is missing: name microsoft or google, or set token_url with auth_url or device_url")
	}
	if o.ClientID == "" {
		f.fault(at.key("client_id"), "is missing: register an application with the provider, and give its ID")
	}
	f.checkSignInURL(at.key("auth_url"), o.AuthURL)
	f.checkSignInURL(at.key("device_url"), o.DeviceURL)
	f.checkSignInURL(at.key("token_url"), o.TokenURL)
	o.ClientSecretFile = f.resolve(o.ClientSecretFile)
	if o.ClientSecretFile != "" {
		o.ClientSecret = f.secret(at.key("client_secret_file"), o.ClientSecretFile)
	}
}

func (f *file) checkSignInURL(at place, text string) {
	u, err := url.Parse(text)
	safe := err == nil && u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http" && isLoopback(u.Hostname()))
	if text != "" && !safe {
		f.fault(at, "must be an https:// URL; http:// is for loopback only")
	}
}
