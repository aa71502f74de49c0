package mailer

import (
	"context"
	"crypto/tls"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer/internal/link"
)

func testSender(t *testing.T, a *Account) *Sender {
	s := a.NewSender(time.Now)
	t.Cleanup(s.Close)
	return s
}

func sendOne(ctx context.Context, t *testing.T, s *Sender) *SendError {
	t.Helper()
	err := s.Send(ctx, Message{From: fakeUser, To: "alice@example.com", Text: "May I?"})
	failure, ok := errors.AsType[*SendError](err)
	if err != nil && !ok {
		t.Fatalf("%v is not a *SendError", err)
	}
	return failure
}

func mustSend(t *testing.T, s *Sender) {
	t.Helper()
	if failure := sendOne(t.Context(), t, s); failure != nil {
		t.Fatal(failure)
	}
}

func TestSendReusesOneConnection(t *testing.T) {
	for name, security := range securities() {
		for _, mechanisms := range []string{"PLAIN", "LOGIN", ""} {
			t.Run(name+" "+mechanisms, func(t *testing.T) {
				server := (&fakeSMTP{fakeServer{security: security, mechanisms: mechanisms}}).start(t)
				s := testSender(t, quickAccount(t, server.settings(), nil))
				mustSend(t, s)
				mustSend(t, s)
				if server.count("accepted") != 2 || server.count("greeting") != 1 {
					t.Errorf("%d mails over %d connections", server.count("accepted"), server.count("greeting"))
				}
			})
		}
	}
}

func TestRefusalsAreSorted(t *testing.T) {
	for _, c := range []struct {
		step, answer                string
		permanent, allMail, refused bool
	}{
		{"greeting", "421 busy", false, true, false},
		{"greeting", "554 go away", true, true, false},
		{"AUTH", "535 5.7.8 " + fakePassword + " is wrong", true, true, true},
		{"AUTH", "454 4.7.0 try later", false, true, false},
		{"MAIL", "501 mail from address must be same as authorization user", true, true, false},
		{"MAIL", "552 5.3.4 too large", true, false, false},
		{"RCPT", "550 5.1.1 no such user", true, false, false},
		{"RCPT", "450 4.2.0 greylisted", false, false, false},
		{"RCPT", "553 5.7.1 <x>: Sender address rejected: not owned by user", true, true, false},
		{"RCPT", "421 4.4.2 closing", false, true, false},
		{"DATA", "451 4.3.0 later", false, false, false},
		{"end", "554 5.7.1 spam", true, false, false},
	} {
		t.Run(c.step+" "+c.answer[:3], func(t *testing.T) {
			server := plainSMTP(t, atStep(c.step, 1, answering(c.answer)))
			s := testSender(t, quickAccount(t, server.settings(), nil))
			got := sendOne(t.Context(), t, s)
			if got == nil || got.Permanent != c.permanent || got.AllMail != c.allMail || errors.Is(got, ErrLoginRefused) != c.refused {
				t.Fatalf("got %#v", got)
			}
			if text := got.Error(); !strings.Contains(text, c.answer[:3]) || strings.Contains(text, fakePassword) {
				t.Errorf("the error reads %q", text)
			}
			mustSend(t, s)
		})
	}
}

func TestSMTPCutOrStalledAtEachStep(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"greeting", "EHLO", "STARTTLS", "handshake", "AUTH", "MAIL", "RCPT", "DATA", "body", "end"} {
		for fault, act := range lineFaults() {
			t.Run(step+" "+fault, func(t *testing.T) {
				t.Parallel()
				server := (&fakeSMTP{fakeServer{security: config.StartTLS, mechanisms: "PLAIN", quirk: atStep(step, -1, act)}}).start(t)
				a := quickAccount(t, server.settings(), nil)
				if fault == "stalled" {
					impatient(a)
				}
				got := sendOne(t.Context(), t, testSender(t, a))
				if got == nil || got.Permanent || !got.AllMail || errors.Is(got, os.ErrDeadlineExceeded) != (fault == "stalled") {
					t.Errorf("got %+v", got)
				}
			})
		}
	}
}

func TestSendEndsWithItsContext(t *testing.T) {
	for step, text := range map[string]string{"greeting": "", "body": strings.Repeat("fills the socket\n", 1<<18)} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		release := make(chan struct{})
		defer close(release)
		server := plainSMTP(t, atStep(step, 1, func(*fakeConn) { cancel(); <-release }))
		err := testSender(t, quickAccount(t, server.settings(), nil)).Send(ctx, Message{From: fakeUser, To: fakeUser, Text: text})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", step, err)
		}
	}
}

func TestStaleConnectionIsRedialled(t *testing.T) {
	for name, spoil := range map[string]func(*fakeServer){"closed": (*fakeServer).cutAll, "half-open": (*fakeServer).freezeAll} {
		t.Run(name, func(t *testing.T) {
			server := plainSMTP(t, nil)
			a := quickAccount(t, server.settings(), nil)
			a.timing.revive = 50 * time.Millisecond
			s := testSender(t, a)
			mustSend(t, s)
			spoil(&server.fakeServer)
			mustSend(t, s)
			if server.count("accepted") != 2 {
				t.Errorf("%d mails were sent", server.count("accepted"))
			}
		})
	}
}

func TestUnknownOutcomeIsReportedAndNotRepeated(t *testing.T) {

	server := plainSMTP(t, func(c *fakeConn, step string) bool {
		if step == "end" && c.server.count("end") == 2 {
			c.cut()
		}
		return false
	})
	s := testSender(t, quickAccount(t, server.settings(), nil))
	mustSend(t, s)
	if got := sendOne(t.Context(), t, s); got == nil || !errors.Is(got, link.ErrHungUp) || server.count("end") != 2 {
		t.Errorf("got %v after %d mails", got, server.count("end"))
	}
}

func TestIdleConnectionIsDropped(t *testing.T) {
	server := plainSMTP(t, nil)
	a := quickAccount(t, server.settings(), nil)
	a.timing.keepSMTP = time.Millisecond
	s := testSender(t, a)
	mustSend(t, s)
	waitUntil(t, "the client quits", func() bool { return server.count("QUIT") == 1 })
	mustSend(t, s)
}

func TestPasswordNeedsTrustedTLS(t *testing.T) {
	for name, c := range map[string]struct{ server, client config.Security }{
		"untrusted TLS":      {config.ImplicitTLS, config.ImplicitTLS},
		"untrusted STARTTLS": {config.StartTLS, config.StartTLS},
		"no STARTTLS":        {config.Plaintext, config.StartTLS},
	} {
		t.Run(name, func(t *testing.T) {
			smtp := (&fakeSMTP{fakeServer{security: c.server, mechanisms: "PLAIN"}}).start(t)
			imap := (&fakeIMAP{fakeServer: fakeServer{security: c.server}}).start(t)
			if c.server == config.Plaintext {
				imap = plainIMAP(atStep("STARTTLS", -1, answering("BAD unknown command"))).start(t)
			}
			cfg := smtp.settings()
			cfg.CAFile, cfg.IMAP = "", imap.endpoint
			cfg.SMTP.Security, cfg.IMAP.Security = c.client, c.client
			a := quickAccount(t, cfg, nil)
			failure := sendOne(t.Context(), t, testSender(t, a))
			if failure == nil || failure.Permanent {
				t.Fatalf("got %+v", failure)
			}
			for _, err := range []error{failure, watch(t, a, &recorder{}).awaitFailure()} {
				if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted != (c.server == c.client) || errors.Is(err, ErrLoginRefused) {
					t.Errorf("got %v", err)
				}
			}
			if smtp.count("AUTH")+imap.count("LOGIN") > 0 {
				t.Error("the password was sent")
			}
		})
	}
}

func TestPacing(t *testing.T) {
	server := plainSMTP(t, atStep("RCPT", 1, answering("550 no")))
	cfg := server.settings()
	cfg.PerMinute = 2
	now := time.Now()
	s := quickAccount(t, cfg, nil).NewSender(func() time.Time { return now })
	defer s.Close()
	expect := func(after time.Duration, want bool) {
		t.Helper()
		if now = now.Add(after); s.Ready() != want {
			t.Fatalf("Ready is %v", !want)
		}
	}
	if sendOne(t.Context(), t, s) == nil {
		t.Fatal("the refusal was missed")
	}
	mustSend(t, s)
	expect(30*time.Second, true)
	mustSend(t, s)
	expect(29*time.Second, false)
	expect(time.Second, true)
	mustSend(t, s)
	expect(-time.Hour, false)
	expect(time.Minute, true)
}
