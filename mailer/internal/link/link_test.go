package link

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestPlaintextStaysOnLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{"127.0.0.1:25": true, "[::1]:25": true, "192.0.2.1:25": false, "0.0.0.0:25": false} {
		if err := loopbackOnly(address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestWatchdog(t *testing.T) {
	const silence = 10 * time.Second
	for name, c := range map[string]struct {
		bytes    int // one every half of the silence
		took     time.Duration
		timedOut bool
	}{
		"silent":         {0, silence, true},
		"falls silent":   {4, 3 * silence, true},
		"slow but alive": {10, 5 * silence, false},
		"endless":        {1000, trickleFactor * silence, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			conn := &Conn{Conn: near, opened: time.Now()}
			go func() {
				for range c.bytes {
					time.Sleep(silence / 2)
					if _, err := far.Write([]byte{0}); err != nil {
						return
					}
				}
			}()
			err := Do(t.Context(), conn, silence, func() error {
				_, err := io.CopyN(io.Discard, conn, map[bool]int64{true: 1000, false: 10}[c.timedOut])
				return err
			})
			if took := time.Since(conn.opened); took != c.took || errors.Is(err, os.ErrDeadlineExceeded) != c.timedOut {
				t.Errorf("%s: %v after %v", name, err, took)
			}
			time.Sleep(silence)
		})
	}
}
