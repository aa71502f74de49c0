package mailer

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mayi/mayi/config"
)

const fakeUser, fakePassword = "bridge@example.com", "s3cret-word"

// fakeServer is what the scripted SMTP and IMAP servers share. They are written by hand, since
// their purpose is to do what a well-made server would not.
type fakeServer struct {
	security   config.Security
	mechanisms string // offered for SASL
	// quirk sees each step first, and returns true if it has dealt with it.
	quirk func(c *fakeConn, step string) bool

	endpoint config.Endpoint
	caFile   string
	tls      *tls.Config

	mu     sync.Mutex
	secret string
	steps  []string
	conns  []*fakeConn
	open   int
}

type fakeConn struct {
	server *fakeServer
	raw    net.Conn
	conn   net.Conn
	in     *bufio.Reader
	tag    string
	line   string
	frozen bool // under server.mu
}

func (s *fakeServer) listen(t *testing.T, serve func(*fakeConn)) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.secret = fakePassword
	s.endpoint = config.Endpoint{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Security: s.security}
	if s.security != config.Plaintext {
		s.tls, s.caFile = selfSigned(t)
	}
	var accepting, serving sync.WaitGroup
	accepting.Go(func() {
		for {
			raw, err := listener.Accept()
			if err != nil {
				return
			}
			c := &fakeConn{server: s, raw: raw, conn: raw, in: bufio.NewReader(raw)}
			s.locked(func() { s.conns, s.open = append(s.conns, c), s.open+1 })
			serving.Go(func() {
				defer raw.Close()
				defer s.locked(func() { s.open-- })
				if s.security == config.ImplicitTLS {
					c.secure()
				}
				serve(c)
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		s.cutAll()
		serving.Wait()
	})
}

func selfSigned(t *testing.T) (*tls.Config, string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}, path
}

func (s *fakeServer) settings() config.Mail {
	return config.Mail{Address: fakeUser, Password: fakePassword, SMTP: s.endpoint, IMAP: s.endpoint, CAFile: s.caFile, Poll: time.Hour}
}

func (s *fakeServer) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// count is how many of the steps so far begin with the prefix.
func (s *fakeServer) count(prefix string) (n int) {
	s.locked(func() {
		for _, step := range s.steps {
			if strings.HasPrefix(step, prefix) {
				n++
			}
		}
	})
	return n
}

func (s *fakeServer) cutAll() {
	s.locked(func() {
		for _, c := range s.conns {
			c.raw.Close()
		}
	})
}

// freezeAll makes the present connections half-open: they stay up and say nothing more.
func (s *fakeServer) freezeAll() {
	s.locked(func() {
		for _, c := range s.conns {
			c.frozen = true
		}
	})
}

// step records a point in the dialogue, and says whether to go on as usual.
func (c *fakeConn) step(name string) bool {
	c.server.locked(func() { c.server.steps = append(c.server.steps, name) })
	return c.server.quirk == nil || !c.server.quirk(c, name)
}

func (c *fakeConn) write(text string) {
	frozen := false
	c.server.locked(func() { frozen = c.frozen })
	if !frozen {
		_, _ = io.WriteString(c.conn, text)
	}
}

func (c *fakeConn) say(format string, args ...any) { c.write(fmt.Sprintf(format, args...) + "\r\n") }

func (c *fakeConn) read() bool {
	line, err := c.in.ReadString('\n')
	c.line = strings.TrimRight(line, "\r\n")
	return err == nil
}

func (c *fakeConn) secure() {
	if c.step("handshake") {
		c.conn = tls.Server(c.raw, c.server.tls)
		c.in = bufio.NewReader(c.conn)
	}
}

func (c *fakeConn) cut() { c.raw.Close() }

// stall says nothing more until the client gives up.
func (c *fakeConn) stall() {
	_, _ = io.Copy(io.Discard, c.raw)
	c.cut()
}

func (s *fakeServer) accepts(user, secret string) (ok bool) {
	s.locked(func() { ok = user == fakeUser && secret == s.secret })
	return ok
}

// authenticate runs a SASL exchange. Its LOGIN asks for the name even after an initial response.
func (c *fakeConn) authenticate(arguments, prompt string) bool {
	mechanism, initial, _ := strings.Cut(arguments, " ")
	ask := func(challenge string) string {
		c.say("%s %s", prompt, base64.StdEncoding.EncodeToString([]byte(challenge)))
		c.read()
		answer, _ := base64.StdEncoding.DecodeString(c.line)
		return string(answer)
	}
	if !slices.Contains(strings.Fields(c.server.mechanisms), mechanism) {
		return false
	}
	if mechanism == "LOGIN" {
		return c.server.accepts(ask("User Name"), ask("password:"))
	}
	decoded, _ := base64.StdEncoding.DecodeString(initial)
	response := string(decoded)
	if initial == "" {
		response = ask("")
	}
	if mechanism == "PLAIN" {
		user, password, _ := strings.Cut(strings.TrimPrefix(response, "\x00"), "\x00")
		return c.server.accepts(user, password)
	}
	user, token, _ := strings.Cut(response, "\x01auth=Bearer ")
	token, closed := strings.CutSuffix(token, "\x01\x01")
	if closed && c.server.accepts(strings.TrimPrefix(user, "user="), token) {
		return true
	}
	ask(`{"status":"401"}`)
	return false
}

// atStep is a quirk for the first few times that a step comes up; with times < 0, for all.
func atStep(name string, times int, act func(*fakeConn)) func(*fakeConn, string) bool {
	var mu sync.Mutex
	return func(c *fakeConn, step string) bool {
		mu.Lock()
		hit := step == name && times != 0
		if hit {
			times--
		}
		mu.Unlock()
		if hit {
			act(c)
		}
		return hit
	}
}

// answering is an act that sends one line, after the command's tag if it has one.
func answering(line string) func(*fakeConn) {
	return func(c *fakeConn) { c.say("%s", strings.TrimSpace(c.tag+" "+line)) }
}

func lineFaults() map[string]func(*fakeConn) {
	return map[string]func(*fakeConn){"cut": (*fakeConn).cut, "stalled": (*fakeConn).stall}
}

func securities() map[string]config.Security {
	return map[string]config.Security{"TLS": config.ImplicitTLS, "STARTTLS": config.StartTLS, "plaintext": config.Plaintext}
}

// quickAccount retries at once, but is as patient with a server as ever, so a busy machine causes no failure.
func quickAccount(t *testing.T, cfg config.Mail, tokens TokenStore) *Account {
	t.Helper()
	a, err := NewAccount(cfg, tokens)
	if err != nil {
		t.Fatal(err)
	}
	quick := doubling(5*time.Millisecond, 20*time.Millisecond)
	a.timing.retries = retries{quick, quick, quick}
	a.timing.checkGap, a.timing.quietPoll, a.timing.junkWait = time.Millisecond, time.Hour, time.Hour
	a.timing.signInPoll = time.Millisecond
	return a
}

func impatient(a *Account) {
	const silence = 250 * time.Millisecond
	a.timing.answer, a.timing.revive, a.timing.accept, a.timing.dateSearch = silence, silence, silence, silence
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
