package console

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
)

// knownHost reports whether the request names this daemon. Any site can point a
// name of its own at 127.0.0.1, and a browser then takes the console for part of that site.
func knownHost(r *http.Request, cfg *config.Config) bool {
	host := strings.ToLower(hostname(r.Host))
	if address, err := netip.ParseAddr(host); err == nil && address.IsLoopback() {
		return true
	}
	known := []string{"localhost", hostname(cfg.Listen)}
	if public, err := url.Parse(cfg.PublicURL); err == nil {
		known = append(known, public.Hostname())
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok {
		known = append(known, hostname(local.String()))
	}
	if r.TLS != nil {
		known = append(known, r.TLS.ServerName) // a browser has held our certificate to this name
	}
	return host != "" && slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, host) })
}

func hostname(hostAndPort string) string { return (&url.URL{Host: hostAndPort}).Hostname() }

// secure reports whether the browser reached us over TLS, ours or a proxy's.
func secure(r *http.Request, cfg *config.Config) bool {
	if r.TLS != nil || (cfg.BehindProxy && r.Header.Get("X-Forwarded-Proto") == "https") {
		return true
	}
	public, err := url.Parse(cfg.PublicURL)
	return err == nil && public.Scheme == "https" && strings.EqualFold(public.Hostname(), hostname(r.Host))
}

// sameOrigin reports whether a form was sent from the console itself, as far as the browser tells.
func sameOrigin(r *http.Request, cfg *config.Config) bool {
	var protection http.CrossOriginProtection
	if public, err := url.Parse(cfg.PublicURL); err == nil && public.Host != "" {
		_ = protection.AddTrustedOrigin(public.Scheme + "://" + public.Host) // a proxy may rewrite Host
	}
	return protection.Check(r) == nil
}
