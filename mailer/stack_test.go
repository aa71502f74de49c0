//go:build integration

package mailer

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
)

// realStack is a private Postfix and Dovecot.
type realStack struct {
	dir    string
	CA     string
	Bounce string
	Ports  map[string]int
	Users  map[string]config.Secret
}

func startRealStack(t *testing.T) *realStack {
	if _, err := exec.LookPath("/usr/sbin/dovecot"); (err != nil || os.Geteuid() != 0) && os.Getenv("CI") != "true" {
		t.Skip("needs root, Postfix and Dovecot")
	}
	dir, err := os.MkdirTemp("/tmp", "mailer") // short, and open to the servers' users
	if err != nil {
		t.Fatal(err)
	}
	s := &realStack{dir: dir}
	t.Cleanup(func() {
		if t.Failed() {
			for _, name := range []string{"start", "dovecot", "postfix"} {
				log := s.log(name)
				t.Logf("%s.log ends:\n%s", name, log[max(0, len(log)-2000):])
			}
		}
		s.run(t, "down")
		os.RemoveAll(dir)
	})
	if err := json.Unmarshal(s.run(t, "up"), s); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *realStack) run(t *testing.T, action string) []byte {
	t.Helper()
	command := exec.Command("../.ci/mailstack", action, s.dir)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("mailstack %s: %v", action, err)
	}
	return out
}

// reconfigure adds to Dovecot's settings, which it takes up a moment later.
func (s *realStack) reconfigure(t *testing.T, settings string) {
	path := s.dir + "/dovecot/dovecot.conf"
	old, err := os.ReadFile(path)
	if err := errors.Join(err, os.WriteFile(path, append(old, settings...), 0o644)); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("doveadm", "-c", path, "reload").CombinedOutput(); err != nil {
		t.Fatalf("doveadm: %v: %s", err, out)
	}
}

func (s *realStack) log(name string) string {
	text, _ := os.ReadFile(s.dir + "/log/" + name + ".log")
	return string(text)
}

func (s *realStack) settings(address string, security config.Security) config.Mail {
	ports := map[config.Security][2]string{config.ImplicitTLS: {"submissions", "imaps"}, config.StartTLS: {"submission", "imap"}, config.Plaintext: {"smtp", "imap"}}[security]
	cfg := config.Default().Mail
	cfg.Address, cfg.Password, cfg.CAFile = address, s.Users[address], s.CA
	cfg.SMTP = config.Endpoint{Host: "127.0.0.1", Port: s.Ports[ports[0]], Security: security}
	cfg.IMAP = config.Endpoint{Host: "127.0.0.1", Port: s.Ports[ports[1]], Security: security}
	return cfg
}

func (r *recorder) awaitMailWith(text string) {
	r.t.Helper()
	r.await("mail arrives with "+text, func() bool {
		return slices.ContainsFunc(r.deliveries, func(d Delivery) bool { return bytes.Contains(d.Raw, []byte(text)) })
	})
}

func TestPostfixAndDovecot(t *testing.T) {
	t.Parallel()
	const bridge, alice = "bridge@lab.test", "alice@lab.test"
	stack := startRealStack(t)
	send := func(t *testing.T, cfg config.Mail, m Message) *SendError {
		failure, _ := errors.AsType[*SendError](testSender(t, quickAccount(t, cfg, nil)).Send(t.Context(), m))
		return failure
	}
	for name, security := range securities() {
		t.Run(name, func(t *testing.T) {
			r := watch(t, quickAccount(t, stack.settings(bridge, security), nil), &recorder{})
			r.awaitRead()
			if failure := send(t, stack.settings(alice, security), Message{From: alice, To: bridge, Text: ".over " + name}); failure != nil {
				t.Fatal(failure)
			}
			r.awaitMailWith("\r\n.over " + name)
			r.expectNoFailure()
		})
	}
	cfg := stack.settings(bridge, config.ImplicitTLS)
	t.Run("nothing is flagged", func(t *testing.T) {
		if unread, _ := filepath.Glob(stack.dir + "/mail/bridge/Maildir/new/*"); len(unread) != len(securities()) {
			t.Errorf("still new: %v", unread)
		}
	})
	t.Run("refusals", func(t *testing.T) {
		if got := send(t, cfg, Message{From: bridge, To: "nobody@lab.test"}); got == nil || !got.Permanent || got.AllMail {
			t.Errorf("unknown recipient: %#v", got)
		}
		if got := send(t, cfg, Message{From: alice, To: bridge}); got == nil || !got.Permanent || !got.AllMail {
			t.Errorf("another's address: %#v", got)
		}
		wrong := cfg
		wrong.Password = "wrong"
		if got := send(t, wrong, Message{From: bridge, To: alice}); got == nil || !got.Permanent || !errors.Is(got, ErrLoginRefused) {
			t.Errorf("wrong password: %#v", got)
		}
		if err := watch(t, quickAccount(t, wrong, nil), &recorder{}).awaitFailure(); !errors.Is(err, ErrLoginRefused) {
			t.Errorf("wrong password: %v", err)
		}
	})
	t.Run("untrusted certificate", func(t *testing.T) {
		for _, security := range []config.Security{config.ImplicitTLS, config.StartTLS} {
			untrusting := stack.settings(bridge, security)
			untrusting.CAFile = ""
			_, smtpErr := quickAccount(t, untrusting, nil).ProbeSMTP(t.Context())
			_, imapErr := quickAccount(t, untrusting, nil).ProbeIMAP(t.Context())
			for _, err := range []error{smtpErr, imapErr} {
				if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
					t.Errorf("got %v", err)
				}
			}
		}
	})
	t.Run("bounce", func(t *testing.T) {
		r := watch(t, quickAccount(t, cfg, nil), &recorder{})
		r.awaitRead()
		if failure := send(t, cfg, Message{From: bridge, To: stack.Bounce}); failure != nil {
			t.Fatal(failure)
		}
		r.awaitMailWith("Action: failed")
	})
}

func TestSASLWithPostfixAndDovecot(t *testing.T) {
	t.Parallel()
	const bridge = "bridge@lab.test"
	stack := startRealStack(t)
	stack.reconfigure(t, "imap_capability = +LOGINDISABLED\nauth_mechanisms = login xoauth2\n")
	password, tokens := stack.settings(bridge, config.ImplicitTLS), TokenFile(t.TempDir())
	// Dovecot checks a bearer token against its password file, for Postfix as well.
	storeToken(t, tokens, password.Password.Reveal(), "unused", time.Hour)
	bearer := startProvider(t).settings("microsoft", password)
	waitUntil(t, "Dovecot offers XOAUTH2", func() bool {
		_, err := quickAccount(t, bearer, tokens).ProbeIMAP(t.Context())
		return err == nil
	})
	for mechanism, cfg := range map[string]config.Mail{"LOGIN": password, "XOAUTH2": bearer} {
		a := quickAccount(t, cfg, tokens)
		r := watch(t, a, &recorder{})
		r.awaitRead()
		if err := testSender(t, a).Send(t.Context(), Message{From: bridge, To: bridge, Text: "by " + mechanism}); err != nil {
			t.Fatal(err)
		}
		r.awaitMailWith("by " + mechanism)
		waitUntil(t, "both servers log a login by "+mechanism, func() bool {
			return strings.Contains(stack.log("dovecot"), "method="+mechanism) && strings.Contains(stack.log("postfix"), "sasl_method="+mechanism)
		})
	}
}
