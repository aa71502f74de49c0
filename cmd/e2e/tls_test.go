package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func certificatePath(d *rig.Daemon) string { return filepath.Join(d.Dir, "cert.pem") }

// renewCertificate gives the daemon's folder a new self-signed certificate, and returns a lasting copy's path.
func renewCertificate(t *testing.T, d *rig.Daemon, expiry time.Time) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rig.Must(t, err)
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: expiry, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	rig.Must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	rig.Must(t, err)
	kept := filepath.Join(t.TempDir(), "ca.pem")
	for path, block := range map[string]*pem.Block{
		filepath.Join(d.Dir, "key.pem"): {Type: "PRIVATE KEY", Bytes: private},
		certificatePath(d):              {Type: "CERTIFICATE", Bytes: certificate},
		kept:                            {Type: "CERTIFICATE", Bytes: certificate},
	} {
		rig.Must(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	}
	return kept
}

func prepareTLS(t *testing.T, mail rig.Mail) *rig.Daemon {
	d := rig.Prepare(t, rig.Setup{Mail: mail, Top: fmt.Sprintf("approvers = [%q]\ntls_cert = \"cert.pem\"\ntls_key = \"key.pem\"", rig.Alice)})
	d.URL = "https://" + d.Address
	renewCertificate(t, d, time.Now().Add(time.Hour))
	return d
}

func scrapeOverTLS(t *testing.T, d *rig.Daemon) string {
	t.Helper()
	certificate, err := os.ReadFile(certificatePath(d))
	rig.Must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	_, scraped := fetchWith(t, &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots}}, rig.AdminKey, d.URL+"/metrics")
	return scraped
}

func TestTLSAndRenewal(t *testing.T) {
	t.Parallel()
	mail := rig.StartLoopback(t)
	d := prepareTLS(t, mail)
	first := renewCertificate(t, d, time.Now().Add(time.Hour))
	d.Up()
	byTier := func(flags ...string) *rig.Process {
		return rig.Launch(t, d.As(rig.FullKey, append([]string{"ask", "by tier", "--json"}, flags...)...))
	}
	untrusting, plain := byTier(), byTier("--url", "http://"+d.Address)
	wantOutcome(t, untrusting, 4, wire.ViaTransport)
	wantResult(t, untrusting.Wait(), 4, "certificate")
	wantOutcome(t, plain, 4, wire.ViaTransport)
	wantOutcome(t, byTier("--ca-file", first), 0, wire.ViaTier)

	// This agent has nothing but a client file.
	clientFile := filepath.Join(filepath.Dir(first), "client.toml")
	rig.Must(t, os.WriteFile(clientFile, fmt.Appendf(nil, "url = %q\nkey = %q\nca_file = \"ca.pem\"\n", d.URL, rig.AgentKey), 0o600))
	command := rig.Command(t, "ask", "over TLS", "--json")
	command.Env = append(command.Env, "MAYI_CLIENT_FILE="+clientFile)
	asking := rig.Launch(t, command)
	rig.Answer(t, mail, rig.Alice, "over TLS", "yes")
	wantOutcome(t, asking, 0, wire.ViaHuman)
	wantResult(t, d.Admin("list"), 0, "over TLS")

	expiry := time.Now().Add(48 * time.Hour)
	second := renewCertificate(t, d, expiry)
	wantOutcome(t, byTier("--ca-file", first), 0, wire.ViaTier)
	reload(t, d, "msg=reloaded")
	wantOutcome(t, byTier("--ca-file", first), 4, wire.ViaTransport)
	wantResult(t, d.Admin("audit", "verify"), 0, "is whole")
	if got := seriesIn(t, scrapeOverTLS(t, d))["mayi_tls_expiry_timestamp_seconds"]; got != float64(expiry.Unix()) {
		t.Errorf("the certificate's expiry is given as %v, want %d", got, expiry.Unix())
	}

	rig.Must(t, os.WriteFile(certificatePath(d), []byte("half a renewal"), 0o600))
	reload(t, d, "reload refused")
	wantOutcome(t, byTier("--ca-file", second), 0, wire.ViaTier)
}
