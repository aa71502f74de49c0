package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/mailer/loopback"
)

const bridge, alice = "bridge@example.com", "alice@example.com"

// patient is a working set-up, for a test to break.
type patient struct {
	t                                 *testing.T
	servers                           *loopback.Servers
	dir, smtp, imap, password, extras string
	approver                          string
	options                           Options
}

func newPatient(t *testing.T) *patient {
	servers, err := loopback.Start(bridge, alice)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(servers.Close)
	mail, dir := servers.Account(bridge), t.TempDir()
	return &patient{t: t, servers: servers, dir: dir, smtp: mail.SMTP.URL("smtp"), imap: mail.IMAP.URL("imap"), password: mail.Password.Reveal(), approver: alice,
		options: Options{
			ConfigPath: filepath.Join(dir, "mayi.toml"), SelfWait: time.Minute, ReplyWait: time.Minute,
			LookupTXT: func(context.Context, string) ([]string, error) { return nil, nil },
			Waiting:   func(string) {},
		}}
}

func (p *patient) write(name, text string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// expect runs the checks, and looks for findings written as "status check: words in the detail or the fix".
func (p *patient) expect(healthy bool, wanted ...string) {
	p.t.Helper()
	p.write("password", p.password)
	p.write("mayi.toml", fmt.Sprintf("approvers = [%q]\n[mail]\naddress = %q\npassword_file = \"password\"\nsmtp = %q\nimap = %q\n%s", p.approver, bridge, p.smtp, p.imap, p.extras))
	var findings []Finding
	p.options.Found = func(f Finding) { findings = append(findings, f) }
	if got := Run(p.t.Context(), p.options); got != healthy {
		p.t.Errorf("healthy is %v: %+v", got, findings)
	}
	said := map[string]string{}
	for _, f := range findings {
		said[string(f.Status)+" "+f.Check] += f.Detail + " " + f.Fix + "\n"
		if (f.Fix != "") != (f.Status == Fail || f.Status == Warn) || strings.Contains(f.Detail+f.Fix, p.password) {
			p.t.Errorf("malformed: %+v", f)
		}
	}
	for _, want := range wanted {
		check, words, _ := strings.Cut(want, ": ")
		if said[check] == "" || !strings.Contains(said[check], words) {
			p.t.Errorf("no %q in %+v", want, findings)
		}
	}
}

func TestHealthySetUp(t *testing.T) {
	p := newPatient(t)
	p.expect(true, "ok config", "ok users", "ok smtp: logged in", "ok imap", "ok idle", "ok junk: Junk", "ok mail to itself")
	if p.servers.Count(alice) != 0 {
		t.Error("the approver was mailed unasked")
	}
}

func TestEachFailureHasItsFix(t *testing.T) {
	secure := httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for want, spoil := range map[string]func(*patient){
		"fail config: typo":       func(p *patient) { p.extras = "typo = 1" },
		"fail config: mayi init":  func(p *patient) { p.options.ConfigPath += ".absent" },
		"fail imap: app password": func(p *patient) { p.password = "mistyped" },
		"fail smtp: app password": func(p *patient) { p.password = "mistyped" },
		"fail smtp: is running":   func(p *patient) { p.servers.Close() },
		"fail smtp: ca_file":      func(p *patient) { p.smtp = "smtps://" + secure.Listener.Addr().String() },
		"fail imap: ca_file":      func(p *patient) { p.imap = "imaps://" + secure.Listener.Addr().String() },
		"fail imap: Write imap:":  func(p *patient) { p.imap = strings.Replace(p.imap, "+plain", "s", 1) },
		"fail smtp: Write smtp:":  func(p *patient) { p.smtp = strings.Replace(p.smtp, "+plain", "s", 1) },
		"fail smtp: without TLS":  func(p *patient) { p.smtp = strings.Replace(p.smtp, "+plain", "", 1) },
		"fail imap: without TLS":  func(p *patient) { p.imap = strings.Replace(p.imap, "+plain", "", 1) },
		"fail mail to itself: mail.username": func(p *patient) {
			p.extras, p.password, p.options.SelfWait = fmt.Sprintf("username = %q", alice), p.servers.Account(alice).Password.Reveal(), time.Millisecond
		},
		"fail reply: 550":             func(p *patient) { p.approver, p.options.Reply = "nobody@example.com", true },
		"fail reply: spam folder":     func(p *patient) { p.options.Reply, p.options.ReplyWait = true, time.Millisecond },
		"fail reply: no approver eve": func(p *patient) { p.options.Reply, p.options.ReplyFrom = true, "eve@example.com" },
	} {
		t.Run(want, func(t *testing.T) {
			p := newPatient(t)
			spoil(p)
			p.expect(false, want)
		})
	}
}

func TestFileModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	p := newPatient(t)
	p.write("password", "")
	chmod := func(path string, mode os.FileMode) {
		if err := os.Chmod(path, mode); err != nil {
			t.Fatal(err)
		}
	}
	p.expect(true, "ok file modes")
	chmod(filepath.Join(p.dir, "password"), 0o640)
	p.expect(true, "warn file modes: its group")
	chmod(filepath.Join(p.dir, "password"), 0o644)
	chmod(p.dir, 0o700)
	p.expect(true, "warn file modes: a folder above")
	chmod(p.dir, 0o755)
	chmod(filepath.Dir(p.dir), 0o755)
	if !shielded(filepath.Dir(p.dir)) {
		p.expect(false, "fail file modes: chmod 600 "+filepath.Join(p.dir, "password"))
	}
}

func TestAWarningOfARuleOnChmodIsKept(t *testing.T) {
	p := newPatient(t)
	p.extras = "[[rules]]\naction = 'deny'\ncommands = ['chmod']\n[[rules]]\naction = 'allow'\ncommands = ['chmod']"
	p.expect(true, "warn config: can never apply")
}

func TestDaemon(t *testing.T) {
	for want, c := range map[string]struct {
		list, ready int
		healthy     bool
	}{
		"ok daemon":                     {200, 200, true},
		"fail daemon: key new":          {401, 200, false},
		"fail daemon: inbox is far off": {200, 503, false},
		"fail daemon: mayi serve":       {0, 0, false},
	} {
		t.Run(want, func(t *testing.T) {
			daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				status := map[bool]int{true: c.ready, false: c.list}[r.URL.Path == "/readyz"]
				if status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.WriteHeader(status)
				fmt.Fprintf(w, `{"code": %q, "error": "the inbox is far off"}`, map[int]string{401: "unauthorized", 503: "unavailable"}[status])
			}))
			defer daemon.Close()
			p := newPatient(t)
			p.options.Agent = func() (client.Config, error) { return client.Config{URL: daemon.URL, Key: "key"}, nil }
			if c.list == 0 {
				p.expect(true, "warn daemon: mayi serve", "warn users: share a user")
				p.options.Packaged = true
				p.expect(true, "warn daemon: mayi serve", "ok users: of its own")
			}
			p.options.ConfigPath += ".absent"
			p.expect(c.healthy, "skip config", want)
		})
	}
}

func TestReply(t *testing.T) {
	for name, c := range map[string]struct {
		from, headers, text, extras string
		healthy                     bool
		wanted                      []string
	}{
		"yes":            {healthy: true, wanted: []string{"ok reply: reads as allow", "ok sender", "skip dkim: would not work"}},
		"unclear":        {text: "fine", healthy: true, wanted: []string{"warn reply: reads as deny"}},
		"says more":      {text: "Yes, this is production", healthy: true, wanted: []string{"warn reply: would be held"}},
		"another sender": {from: "alice@corp.example", wanted: []string{`fail sender: ["alice@corp.example"]`}},
		"failed DMARC":   {headers: "Authentication-Results: mx.example.com; dmarc=fail\r\n", wanted: []string{"fail sender: dmarc=fail"}},
		"unsigned":       {extras: `verify = "dkim"`, wanted: []string{"ok sender", "fail dkim: trusted_receivers"}},
		"vouched for": {
			headers: "Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\n", extras: `trusted_receivers = ["mx.example.com"]`,
			healthy: true, wanted: []string{"ok dkim: would work"},
		},
		"bounce": {from: "MAILER-DAEMON@example.com", text: "Your message could not be delivered. This is a permanent error.\r\n550 5.1.1 user unknown", wanted: []string{"fail reply: bounced"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			p.options.Reply, p.extras = true, c.extras
			answered := make(chan error, 1)
			go func() {
				answered <- p.answer(fmt.Sprintf("%sFrom: %s\r\n", c.headers, cmp.Or(c.from, alice)), cmp.Or(c.text, "yes"))
			}()
			p.expect(c.healthy, c.wanted...)
			if err := <-answered; err != nil {
				t.Error(err)
			}
		})
	}
}

// answer sends a vacation notice, and then the reply.
func (p *patient) answer(headers, text string) error {
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	raw, err := p.servers.Await(ctx, alice, 0)
	if err != nil {
		return err
	}
	asked, err := mailer.Read(raw, nil)
	if err != nil {
		return err
	}
	if !asked.Own || strings.Contains(strings.ToLower(asked.Searchable), "mayi-") {
		return fmt.Errorf("a daemon could take this for part of a request:\n%s", raw)
	}
	reply := fmt.Sprintf("Subject: Re: %s\r\nIn-Reply-To: <%s>\r\n\r\n%s\r\n", asked.Subject, asked.MessageID, text)
	if err := p.servers.Deliver(bridge, []byte("Auto-Submitted: auto-replied\r\nFrom: away@example.com\r\n"+strings.Replace(reply, text, "I am away.", 1))); err != nil {
		return err
	}
	return p.servers.Deliver(bridge, []byte(headers+reply))
}
