package mailer

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
)

func TestUntidyLinesLeaveTheInboxReadable(t *testing.T) {
	for _, line := range []string{
		`* FLAGS (\Seen \Draft )`, `*  1 EXISTS`, `* 1  RECENT `, `* OK [Error="x ]y" AuthResult=0] done`, `* OK [PERMANENTFLAGS (\Seen  $a]b \* )] x`,
		`* OK`, `* OK [UNSEEN 0]`, `* XYZZY (a {3}` + "\r\n" + `b` + "\r\n" + `)`, `* 1 FETCH ( FLAGS ( \Seen ) )`, `* NO [ALERT] over {5}`, ``,
	} {
		for name, security := range securities() {
			t.Run(name+" "+line, func(t *testing.T) {
				server := (&fakeIMAP{fakeServer: fakeServer{security: security, quirk: func(c *fakeConn, step string) bool {
					if strings.HasPrefix(step, "EXAMINE") || step == "LOGIN" {
						c.write(line + "\r\n")
					}
					return false
				}}}).start(t)
				const untidyBody = "*  yes ( \r\n  {2}\r\n"
				server.add("INBOX", untidyBody)
				r := watch(t, quickAccount(t, server.settings(), nil), pending())
				r.expect(untidyBody)
				r.expectNoFailure()
			})
		}
	}
}

func TestARefusedSearchOfAnEmptyFolderFindsNothing(t *testing.T) {
	server := plainIMAP(atStep("SEARCH", 1, answering("NO no such message"))).start(t)
	r := watch(t, quickAccount(t, server.settings(), nil), pending())
	r.awaitRead()
	server.add("INBOX", "yes")
	r.expect("yes")
	r.expectNoFailure()
}

func TestTheGreetingIsARealNameBeforeAndAfterSTARTTLS(t *testing.T) {
	for hello, want := range map[string]string{"": "EHLO example.com", "bridge.example.org": "EHLO bridge.example.org"} {
		server := (&fakeSMTP{fakeServer{security: config.StartTLS, mechanisms: "PLAIN", quirk: func(c *fakeConn, step string) bool {
			if step == "EHLO" && c.line != want {
				t.Errorf("greeted with %q", c.line)
			}
			return false
		}}}).start(t)
		cfg := server.settings()
		cfg.Hello = hello
		mustSend(t, testSender(t, quickAccount(t, cfg, nil)))
		if server.count("EHLO") != 2 {
			t.Errorf("%d greetings", server.count("EHLO"))
		}
	}
}

func TestRetriesShareOneLogin(t *testing.T) {
	for step, answer := range map[string]string{"RCPT": "450 4.2.0 greylisted", "end": "451 4.3.0 later"} {
		server := plainSMTP(t, atStep(step, 5, answering(answer)))
		s := testSender(t, quickAccount(t, server.settings(), nil))
		for range 5 {
			if sendOne(t.Context(), t, s) == nil {
				t.Fatal("the refusal was missed")
			}
		}
		mustSend(t, s)
		if server.count("greeting") != 1 {
			t.Errorf("%s: %d connections", answer, server.count("greeting"))
		}
	}
}

func TestAnInternationalDomainNeedsNoSMTPUTF8(t *testing.T) {
	var recipient string
	server := plainSMTP(t, func(c *fakeConn, step string) bool {
		if step == "RCPT" {
			c.server.locked(func() { recipient = c.line })
		}
		return false
	})
	m := Message{From: fakeUser, To: "alice@bücher.example", Text: "May I?"}
	if err := testSender(t, quickAccount(t, server.settings(), nil)).Send(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	raw, _ := m.Encode()
	server.locked(func() {
		if want := "alice@xn--bcher-kva.example"; !strings.Contains(recipient, want) || !strings.Contains(string(raw), want) {
			t.Errorf("%s, and\n%s", recipient, raw)
		}
	})
}

func TestMicrosoftVouchesUnderItsNewName(t *testing.T) {
	for header, vouches := range map[string]bool{"mx.microsoft.com 1": true, "mx.microsoft.com.evil.example 1": false} {
		raw := "Authentication-Results: " + header + "; spf=pass; dmarc=pass action=none header.from=example.com\r\nFrom: alice@example.com\r\n\r\nyes\r\n"
		_, err := Verifier{Mode: config.VerifyDKIM, TrustedReceivers: []string{"outlook.com"}}.Check(t.Context(), []byte(raw))
		if (err == nil) != vouches {
			t.Errorf("%s: %v", header, err)
		}
	}
}
