// Package mcp offers mayi to an agent as Model Context Protocol tools.
package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// progressEvery is well within any host's limit on silence.
const progressEvery = 5 * time.Second

// Options say whom the server asks and what it offers.
type Options struct {
	Daemon *client.Client
	// Base gives every request its session, tier, timeout and labels. With no
	// session, the server makes one up, and ends it when it stops.
	Base wire.Request
	// Actions adds run_command and write_file.
	Actions bool
	Version string
}

type server struct {
	Options
	cwd string
}

// Serve speaks MCP until in ends or ctx does. Either withdraws what is pending and stops what runs.
func Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser, options Options) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	s := &server{Options: options, cwd: cwd}
	if s.Base.SessionID == "" {
		s.Base.SessionID = "mcp-" + rand.Text()[:16]
		defer adapt.EndSession(ctx, s.Daemon, s.Base.SessionID)
	}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "mayi", Version: s.Version}, &sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{}})
	protocol.AddReceivingMiddleware(endingWith(ctx), reportingProgress, droppingNulls)
	s.addPrompt(protocol)
	s.addQuestions(protocol)
	if s.Actions {
		s.addActions(protocol)
	}
	if err := protocol.Run(ctx, &sdk.IOTransport{Reader: in, Writer: out}); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *server) ask(ctx context.Context, request wire.Request) wire.Approval {
	return adapt.Ask(ctx, s.Daemon, s.Base, request)
}

// endingWith cancels calls when the server's context ends. The SDK would wait for them instead.
func endingWith(server context.Context) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(server, cancel)()
			return next(ctx, method, request)
		}
	}
}

// droppingNulls lets a model write null for an argument that it has no use for, as many do. The tool's schema would refuse that.
func droppingNulls(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		var arguments adapt.Fields
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil && json.Unmarshal(call.Params.Arguments, &arguments) == nil {
			if given := len(arguments); len(arguments.WithoutNulls()) < given {
				call.Params.Arguments, _ = json.Marshal(arguments) // it was parsed before
			}
		}
		return next(ctx, method, request)
	}
}

// reportingProgress keeps a host from taking a long wait for a dead server. No report follows the result.
func reportingProgress(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if call, ok := request.(*sdk.CallToolRequest); ok && call.Params != nil && call.Params.GetProgressToken() != nil {
			var reporter sync.WaitGroup
			defer reporter.Wait()
			done := make(chan struct{})
			defer close(done)
			reporter.Go(func() { report(ctx, call, done) })
		}
		return next(ctx, method, request)
	}
}

func report(ctx context.Context, call *sdk.CallToolRequest, done <-chan struct{}) {
	for count := 1.0; ctx.Err() == nil; count++ {
		// A failed write ends the session, and with it the call.
		_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
			ProgressToken: call.Params.GetProgressToken(), Progress: count, Message: "Waiting for the outcome",
		})
		select {
		case <-time.After(progressEvery):
		case <-done:
			return
		}
	}
}

func text(body string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: body}}}
}
