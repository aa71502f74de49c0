package codex

import (
	"context"
	"io"
	"os"

	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// ProxyOptions say which app-server to start and whom to ask.
type ProxyOptions struct {
	// Command starts the app-server.
	Command []string
	Daemon  *client.Client
	// Base gives every request its tier, timeout and labels. With no session, each thread is one.
	Base wire.Request
	// Report gets a line for each outcome. Calls may overlap.
	Report func(line string)
}

type proxy struct {
	ProxyOptions
	gate *gate
}

// Proxy stands between a client, on in and out, and the app-server. It answers
// approval requests and questions itself, and passes every other line on byte
// for byte. It returns when the server has exited, which the end of in or of ctx brings about.
func Proxy(ctx context.Context, in io.Reader, out io.Writer, options ProxyOptions) error {
	process, err := child.Start(ctx, child.Command{Name: "app-server", Args: options.Command, Stderr: os.Stderr})
	if err != nil {
		return err
	}
	server, p := rpc.NewPeer(process, ""), &proxy{ProxyOptions: options}
	p.gate = newGate(ctx, server, p)
	defer p.gate.answering.Wait() // until the daemon knows that they are withdrawn
	defer p.gate.withdrawAll()
	go func() {
		defer server.HangUp()
		defer p.gate.withdrawAll()
		_ = child.EachLine(in, func(line []byte) error {
			// The client never saw the requests that wait for mail, and may not answer them.
			if m := rpc.Parse(line); m.Method != "" || !p.gate.pending.Has(string(m.ID)) {
				_, _ = server.Write(line) // Serve reports a server that has gone
			}
			return nil
		})
	}()
	return server.Serve(func(m rpc.Message, line []byte) error {
		if p.gate.take(m) || m.Ours() {
			return nil
		}
		_, err := out.Write(line)
		return err
	})
}

func (p *proxy) ask(ctx context.Context, about scope, request wire.Request) wire.Approval {
	request.SessionID, request.Host, request.Root = about.Thread, title, origin.Root(p.gate.folder(about, nil))
	request.DropsNote, request.DropsReason = true, true
	approval := adapt.Ask(ctx, p.Daemon, p.Base, request)
	p.Report(adapt.Outcome(request, approval))
	return approval
}

func (p *proxy) report(line string) { p.Report(line) }

// passOn does nothing: a decision has no field for words, and the conversation is the client's.
func (p *proxy) passOn(context.Context, scope, wire.Approval) {}

func (p *proxy) answerLate(ctx context.Context, about scope, text string) {
	if err := p.gate.startTurn(ctx, about.Thread, text); err != nil {
		p.Report("Codex did not take an answer: " + err.Error())
	}
}
