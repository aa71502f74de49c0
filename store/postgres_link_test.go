//go:build integration

package store

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"
)

// link is a network between one replica and the test's server, which can fail.
type link struct {
	url    string
	frozen atomic.Bool
	// countdown is the number of statements still let through before it freezes, if above zero.
	countdown        atomic.Int32
	dropCommitAnswer atomic.Bool
	exchanges        atomic.Int32
}

func newLink(t *testing.T, target string) *link {
	listener, address := must(net.Listen("tcp", "127.0.0.1:0")), must(url.Parse(target))
	server := address.Host
	address.Host = listener.Addr().String()
	l := &link{url: address.String()}
	t.Cleanup(func() { l.thaw(); check(listener.Close()) })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far := must(net.Dial("tcp", server))
			go l.carry(near, far, 0, l.passQuery)
			go l.carry(far, near, 1, l.passAnswer)
		}
	}()
	return l
}

func (l *link) freeze() { l.frozen.Store(true) }
func (l *link) thaw()   { l.frozen.Store(false) }

func (l *link) freezeAfter(statements int32) {
	l.countdown.Store(statements)
	l.frozen.Store(statements == 0)
}

func (l *link) wait() {
	for l.frozen.Load() {
		time.Sleep(5 * time.Millisecond)
	}
}

// carry passes on the protocol's messages: a byte for the kind, which a client's first lacks, then a length that counts itself.
func (l *link) carry(from, to net.Conn, kindSize int, pass func(to net.Conn, message []byte) error) {
	defer to.Close()
	defer l.wait()
	for ; ; kindSize = 1 {
		message := make([]byte, kindSize+4)
		if _, err := io.ReadFull(from, message); err != nil {
			return
		}
		message = append(message, make([]byte, binary.BigEndian.Uint32(message[kindSize:])-4)...)
		if _, err := io.ReadFull(from, message[kindSize+4:]); err != nil {
			return
		}
		if l.wait(); pass(to, message) != nil {
			return
		}
	}
}

func (l *link) passQuery(to net.Conn, message []byte) error {
	const execute, sync, query = 'E', 'S', 'Q'
	if message[0] == sync || message[0] == query {
		l.exchanges.Add(1)
	}
	if message[0] == execute && l.countdown.Add(-1) == 0 {
		l.freeze()
	}
	_, err := to.Write(message)
	return err
}

func (l *link) passAnswer(to net.Conn, message []byte) error {
	if bytes.HasSuffix(message, []byte("COMMIT\x00")) && l.dropCommitAnswer.Swap(false) {
		return io.EOF
	}
	_, err := to.Write(message)
	return err
}
