package survival

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/config"
)

// step is a place in a plain-text dialogue. Most are a command: the server gets it, and its answer is lost.
type step string

const (
	atGreeting step = "greeting"
	// midMessage is inside a mail on its way to the SMTP server, and atFinalDot is after it has taken the mail.
	midMessage step = "mid-message"
	atFinalDot step = "final-dot"
	// midLiteral is inside a mail on its way from the IMAP server.
	midLiteral step = "mid-literal"
)

// harm is what becomes of a connection that reaches the step.
type harm string

const (
	cut harm = "cut"
	// stalled connections go on once the fault ends; dead ones stay silent for good, as behind a NAT that forgot them.
	stalled harm = "stalled"
	dead    harm = "dead"
)

type fault struct {
	step  step
	harm  harm
	hits  atomic.Int32
	ended chan struct{}
}

// proxy stands before a loopback mail server.
type proxy struct {
	t        *testing.T
	endpoint config.Endpoint
	fault    atomic.Pointer[fault]
	running  sync.WaitGroup
	open     sync.Map // of *passage
}

func startProxy(t *testing.T, server config.Endpoint) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	p := &proxy{t: t, endpoint: server}
	p.endpoint.Port = listener.Addr().(*net.TCPAddr).Port
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.connect(client, net.JoinHostPort(server.Host, strconv.Itoa(server.Port))) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.running.Wait() // the daemon is gone by now, and its connections with it
	})
	return p
}

// begin starts a fault, and hangs up on everyone so that the dialogue starts again.
func (p *proxy) begin(step step, harm harm) *fault {
	f := &fault{step: step, harm: harm, ended: make(chan struct{})}
	var old []*passage
	for open := range p.open.Range {
		old = append(old, open.(*passage))
	}
	p.fault.Store(f)
	for _, passage := range old {
		passage.close()
	}
	return f
}

func (p *proxy) end() { close(p.fault.Swap(nil).ended) }

func (p *proxy) awaitHits(f *fault, n int32) {
	p.t.Helper()
	rig.Eventually(p.t, "the dialogue to reach "+string(f.step), func() bool { return f.hits.Load() >= n })
}

// passage is one connection through the proxy.
type passage struct {
	*proxy
	client, server net.Conn
	// answering is the step that the server's next words belong to.
	answering atomic.Pointer[step]
}

func (p *proxy) connect(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	c := &passage{proxy: p, client: client, server: server}
	c.answering.Store(new(atGreeting))
	p.open.Store(c, nil)
	defer p.open.Delete(c)
	p.running.Go(func() { c.relay(server, client, c.answerStep) })
	c.relay(client, server, c.commandStep)
}

func (c *passage) close() { _, _ = c.client.Close(), c.server.Close() }

func (c *passage) relay(from io.Reader, to io.Writer, stepOf func(line []byte) step) {
	defer c.close()
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil || !c.passes(stepOf(line)) {
			return
		}
		if _, err := to.Write(line); err != nil {
			return
		}
	}
}

func (c *passage) commandStep(line []byte) step {
	words := append(strings.Fields(string(line)), "", "", "")
	verb := words[0]
	switch {
	case verb == ".":
		verb = string(atFinalDot)
	case verb == "Subject:":
		return midMessage
	case *c.answering.Load() == "DATA":
		return ""
	case words[1] == "UID":
		verb = words[2]
	case strings.HasPrefix(verb, "T"): // an IMAP tag
		verb = words[1]
	}
	c.answering.Store(new(step(verb)))
	return ""
}

func (c *passage) answerStep(line []byte) step {
	if bytes.HasPrefix(line, []byte("> ")) {
		return midLiteral // after the typed answer, in the quote
	}
	return *c.answering.Load()
}

func (c *passage) passes(at step) bool {
	f := c.fault.Load()
	if f == nil || f.step != at {
		return true
	}
	f.hits.Add(1)
	if f.harm == cut {
		return false
	}
	ended := f.ended
	if f.harm == dead {
		ended = nil
	}
	select {
	case <-ended:
		return true
	case <-c.t.Context().Done():
		return false
	}
}

// proxied is mail servers whose daemon reaches them through proxies.
type proxied struct {
	rig.Loopback
	smtp, imap *proxy
}

func (p proxied) Account(address string) config.Mail {
	account := p.Loopback.Account(address)
	account.SMTP, account.IMAP = p.smtp.endpoint, p.imap.endpoint
	return account
}

const patientMail = "retry_for = \"10m\""

func startBehindProxies(t *testing.T, inMail string) (*site, proxied) {
	s := prepare(t, rig.Setup{InMail: inMail})
	direct := s.mail.Account(rig.Bridge)
	proxies := proxied{s.mail, startProxy(t, direct.SMTP), startProxy(t, direct.IMAP)}
	s.Mail = proxies
	s.WriteConfig()
	s.Up()
	s.AwaitReady()
	return s, proxies
}
