package codex

import (
	"context"
	"io"

	"github.com/mayi/mayi/bridge/agent/internal/child"
)

// Proxy stands between a client, on in and out, and the app-server. It answers
// approval requests and questions itself, and passes every other line on byte
// for byte. It returns when the server has exited, which the end of in or of ctx brings about.
func Proxy(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	server, err := start(ctx, options.Command)
	if err != nil {
		return err
	}
	gate := newGate(ctx, server, options)
	defer gate.close()
	go func() {
		defer server.HangUp()
		defer gate.withdrawAll()
		_ = child.EachLine(in, func(line []byte) error {
			// The client never saw the requests that wait for mail, and may not answer them.
			if m := parse(line); m.Method != "" || !gate.waitsFor(m.ID) {
				_, _ = server.Write(line) // Read reports a server that has gone
			}
			return nil
		})
	}()
	return server.Read(func(line []byte) error {
		if gate.take(parse(line)) {
			return nil
		}
		_, err := out.Write(line)
		return err
	})
}
