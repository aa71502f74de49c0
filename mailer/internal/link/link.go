// Package link puts a watchdog on connections to mail servers. Neither go-imap nor go-smtp takes
// a context, and both overwrite deadlines, so closing the socket is the only way to end a wait.
package link

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/textproto"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mayi/mayi/config"
)

// A server that trickles bytes is never silent, so a step also ends after this many times its allowed silence.
const trickleFactor = 15

// Conn is a TCP connection, beneath any TLS, that knows when it last moved a byte.
type Conn struct {
	net.Conn
	opened time.Time
	moved  atomic.Int64 // time since opened
	broken atomic.Pointer[error]
}

// Dial connects to the server. A plaintext endpoint must resolve to a loopback address.
func Dial(ctx context.Context, server config.Endpoint, timeout time.Duration) (*Conn, error) {
	dialer := net.Dialer{Timeout: timeout}
	if server.Security == config.Plaintext {
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return loopbackOnly(address) }
	}
	conn, err := dialer.DialContext(ctx, "tcp", server.Address())
	if err != nil {
		return nil, err
	}
	return &Conn{Conn: conn, opened: time.Now()}, nil
}

func loopbackOnly(address string) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return errors.New("mail without TLS is allowed on loopback only")
	}
	return nil
}

func (c *Conn) Read(p []byte) (int, error) { return c.note(c.Conn.Read(p)) }

func (c *Conn) Write(p []byte) (int, error) { return c.note(c.Conn.Write(p)) }

func (c *Conn) note(n int, err error) (int, error) {
	if n > 0 {
		c.moved.Store(int64(time.Since(c.opened)))
	}
	if errors.Is(err, io.EOF) {
		c.breakWith(ErrHungUp)
	} else if err != nil && !errors.Is(err, net.ErrClosed) {
		c.breakWith(err)
	}
	return n, err
}

// ErrHungUp is the end of a connection, at the server's wish.
var ErrHungUp = errors.New("the server closed the connection")

func (c *Conn) breakWith(cause error) { c.broken.CompareAndSwap(nil, &cause) }

// Explain replaces a library's error with the first failure of the socket, if any, which the libraries often misreport.
func (c *Conn) Explain(err error) error {
	if cause := c.broken.Load(); cause != nil {
		return *cause
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // TLS ended, and the socket not yet.
		return ErrHungUp
	}
	return err
}

// Call runs one step of a dialogue. If ctx ends or nothing moves for the given silence, it closes
// the connection and returns at once, leaving step to fail by itself: so step must share nothing
// with its caller but its result.
func Call[T any](ctx context.Context, c *Conn, silence time.Duration, step func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	began := time.Since(c.opened)
	go func() {
		value, err := step()
		done <- result{value, err}
	}()
	watchdog := time.NewTimer(silence)
	defer watchdog.Stop()
	var cause error
	for cause == nil {
		select {
		case r := <-done:
			return r.value, r.err
		case <-ctx.Done():
			cause = ctx.Err()
		case <-watchdog.C:
			limit := min(time.Duration(c.moved.Load())+silence, began+trickleFactor*silence)
			if left := limit - time.Since(c.opened); left > 0 {
				watchdog.Reset(left)
			} else {
				cause = fmt.Errorf("the server did not answer within %v: %w", silence, os.ErrDeadlineExceeded)
			}
		}
	}
	c.breakWith(cause)
	_ = c.Close()
	var none T
	return none, cause
}

// Do is Call for a step with no result.
func Do(ctx context.Context, c *Conn, silence time.Duration, step func() error) error {
	_, err := Call(ctx, c, silence, func() (struct{}, error) { return struct{}{}, step() })
	return err
}

// Server is a mail server, and how long it may be silent.
type Server struct {
	config.Endpoint
	TLS *tls.Config
	// Answer is the silence allowed in a dial or a command. Revive is the same for the first command after a rest.
	Answer, Revive time.Duration
}

// Secure returns conn with the TLS that the endpoint asks for, and with a greeting as its next input.
// For STARTTLS, start speaks the part before the handshake, and greeting stands in for the one that it has consumed.
func (s Server) Secure(conn net.Conn, start func(*textproto.Conn) error, greeting string) (net.Conn, error) {
	switch s.Security {
	case config.Plaintext:
		return conn, nil
	case config.StartTLS:
		const mostToRead = 64 << 10
		plain := textproto.NewConn(Reading(conn, io.LimitReader(conn, mostToRead))) // what it has read ahead is dropped with it
		if err := start(plain); err != nil {
			return nil, err
		}
	default:
		greeting = ""
	}
	secured := tls.Client(conn, s.TLS)
	return Reading(secured, io.MultiReader(strings.NewReader(greeting), secured)), secured.Handshake()
}

// Reading returns conn with its input taken from r.
func Reading(conn net.Conn, r io.Reader) net.Conn { return reading{conn, r} }

type reading struct {
	net.Conn
	r io.Reader
}

func (c reading) Read(p []byte) (int, error) { return c.r.Read(p) }
