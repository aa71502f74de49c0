package config

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// LoadAddress returns where a command on the daemon's own machine reaches it
// and, under TLS, the certificate file to trust. It needs none of the secrets.
func LoadAddress(path string) (address, caFile string, err error) {
	c, f, err := read(path)
	if err != nil {
		return "", "", err
	}
	host, port := f.splitListen(c.Listen)
	if err := f.err("listen", "tls_cert"); err != nil {
		return "", "", err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if c.TLSCert == "" {
		return "http://" + net.JoinHostPort(host, port), "", nil
	}
	caFile = f.resolve(c.TLSCert)
	return "https://" + net.JoinHostPort(certifiedName(caFile, host), port), caFile, nil
}

// certifiedName returns host, unless the certificate is valid only for other names.
func certifiedName(certFile, host string) string {
	text, _ := os.ReadFile(certFile) // whoever connects reports an unusable file
	block, _ := pem.Decode(text)
	if block == nil {
		return host
	}
	leaf, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return host
	}
	for _, name := range slices.Concat([]string{host, "localhost"}, leaf.DNSNames) {
		if !strings.HasPrefix(name, "*") && leaf.VerifyHostname(name) == nil {
			return name
		}
	}
	return host
}

func (f *file) splitListen(listen string) (host, port string) {
	host, port, err := net.SplitHostPort(listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		f.fault("listen", `must be a host and a port, such as "127.0.0.1:8470"`)
	}
	return host, port
}

func (f *file) checkListener(c *Config) {
	c.TLSCert, c.TLSKey = f.resolve(c.TLSCert), f.resolve(c.TLSKey)
	host, _ := f.splitListen(c.Listen)
	switch {
	case c.TLSCert != "" && c.TLSKey != "":
		if _, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey); err != nil {
			f.fault("tls_cert", "cannot be used with tls_key: %v", err)
		}
	case c.TLSCert != "":
		f.fault("tls_cert", "needs tls_key as well")
	case c.TLSKey != "":
		f.fault("tls_key", "needs tls_cert as well")
	case !isLoopback(host) && !c.BehindProxy:
		f.fault("listen", "is not loopback, so keys would cross the network unencrypted: set tls_cert and tls_key, or behind_proxy = true")
	}
	if c.PublicURL == "" {
		return
	}
	c.PublicURL = strings.TrimRight(c.PublicURL, "/")
	u, err := url.Parse(c.PublicURL)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" {
		f.fault("public_url", `must be a scheme and a host with no path, such as "https://mayi.example.com"`)
	}
}
