package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// Endpoint is a mail server and how the connection to it is protected.
type Endpoint struct {
	Host     string
	Port     int
	Security Security
}

// Security is how a mail connection is protected. The zero value is the strictest.
type Security int

// Plaintext is for loopback only.
const (
	ImplicitTLS Security = iota
	StartTLS
	Plaintext
)

var schemes = map[string]Endpoint{
	"smtps": {Port: 465}, "smtp": {Port: 587, Security: StartTLS}, "smtp+plain": {Port: 25, Security: Plaintext},
	"imaps": {Port: 993}, "imap": {Port: 143, Security: StartTLS}, "imap+plain": {Port: 143, Security: Plaintext},
}

// ParseEndpoint reads the URL of a server for protocol, "smtp" or "imap".
// Its errors never repeat text, which may hold a password.
func ParseEndpoint(protocol, text string) (Endpoint, error) {
	malformed := fmt.Errorf("must be %[1]ss://HOST:PORT for TLS, or %[1]s://HOST:PORT for STARTTLS", protocol)
	if strings.Contains(text, "@") {
		return Endpoint{}, errors.New("must hold no login: set mail.username and mail.password_file instead")
	}
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return Endpoint{}, malformed
	}
	endpoint, known := schemes[u.Scheme]
	if !known || !strings.HasPrefix(u.Scheme, protocol) {
		return Endpoint{}, malformed
	}
	endpoint.Host = strings.ToLower(u.Hostname())
	if u.Port() != "" {
		endpoint.Port, err = strconv.Atoi(u.Port())
		if err != nil || endpoint.Port < 1 || endpoint.Port > 65535 {
			return Endpoint{}, errors.New("must have a port from 1 to 65535")
		}
	}
	if endpoint.Security == Plaintext && !isLoopback(endpoint.Host) {
		return Endpoint{}, fmt.Errorf("%[1]s+plain:// sends the password unencrypted, so it is for loopback only: use %[1]ss:// or %[1]s://", protocol)
	}
	return endpoint, nil
}

// URL is the inverse of ParseEndpoint.
func (e Endpoint) URL(protocol string) string {
	suffix := [...]string{ImplicitTLS: "s", Plaintext: "+plain"}[e.Security]
	return protocol + suffix + "://" + e.Address()
}

// Address is the host and the port, as they are dialled.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, strconv.Itoa(e.Port)) }

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
