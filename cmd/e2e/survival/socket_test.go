package survival

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// dial sends text to the daemon and reads nothing. The connection stays open until the test ends.
func dial(t *testing.T, address, text string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	rig.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	rig.Must(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	_, err = io.WriteString(conn, text)
	rig.Must(t, err)
	return conn
}

// head is an HTTP request up to its body.
func head(method, path, key string, headers ...string) string {
	lines := append([]string{method + " " + path + " HTTP/1.1", "Host: localhost", "Authorization: Bearer " + key}, headers...)
	return strings.Join(lines, "\r\n") + "\r\n\r\n"
}
