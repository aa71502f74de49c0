// Package acp runs an agent that speaks the Agent Client Protocol, with nobody at a screen.
// Its permission requests go out by mail, and so do its reports.
package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

// Options say which agent to start, what it is to do, and whom to ask.
type Options struct {
	// Command starts the agent.
	Command     []string
	Prompt, Cwd string
	// FollowUp mails the agent's last message, and takes each reply for the prompt of another turn.
	// Without it, only a failure is reported.
	FollowUp bool
	// NoGoal keeps the prompt out of requests.
	NoGoal bool
	Daemon *client.Client
	// Base gives every request its tier, timeout and labels. With no session, the run is one, and ends with it.
	Base wire.Request
	// Version is given to the agent as the client's.
	Version string
	// Say gets each message of the agent, and Report a line for each outcome. Calls may overlap.
	Say, Report func(text string)
}

// session is the client's side of one run.
type session struct {
	unsupported
	Options
	agent      *child.Process
	connection *sdk.ClientSideConnection
	asking     sync.WaitGroup

	mu sync.Mutex
	// id and agentName are set once the agent has opened the session.
	id        sdk.SessionId
	agentName string
	goal      string
	calls     map[sdk.ToolCallId]toolCall
	// saying is the message that is coming in, and said the last whole one.
	saying  strings.Builder
	said    string
	stopped bool
}

// Run returns nil if the last turn completed, whatever was refused on the way.
func Run(ctx context.Context, options Options) error {
	agent, err := child.Start(ctx, child.Command{Name: "agent", Args: options.Command, Stderr: os.Stderr})
	if err != nil {
		return err
	}
	s := &session{Options: options, agent: agent, calls: map[sdk.ToolCallId]toolCall{}}
	if s.Base.SessionID == "" {
		s.Base.SessionID = "acp-" + rand.Text()[:16]
		defer adapt.EndSession(ctx, s.Daemon, s.Base.SessionID)
	}
	s.connection = sdk.NewClientSideConnection(s, agent, agent.Stdout)
	s.connection.SetLogger(slog.New(slog.DiscardHandler))
	err = adapt.Conversation{
		Cwd: s.Cwd, FollowUp: s.FollowUp, ReportFailure: true, Alive: s.alive,
		Turn: func(prompt string) (string, error) { return s.turn(ctx, prompt) },
		Ask:  func(report wire.Request) wire.Approval { return s.ask(ctx, report) },
	}.Run(ctx, s.Prompt)
	_ = agent.Stop() // how it leaves says nothing of its work
	<-s.connection.Done()
	s.asking.Wait()
	return err
}

func (s *session) alive() bool {
	select {
	case <-s.connection.Done():
		return false
	default:
		return s.id != ""
	}
}

func (s *session) open(ctx context.Context) error {
	hello, err := s.connection.Initialize(ctx, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "mayi", Version: s.Version},
	})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("it speaks version %d of the protocol, and mayi version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	opened, err := s.connection.NewSession(ctx, sdk.NewSessionRequest{Cwd: s.Cwd, McpServers: []sdk.McpServer{}})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id = opened.SessionId
	if hello.AgentInfo != nil {
		s.agentName = hello.AgentInfo.Name
	}
	return err
}

// turn works on one prompt, and returns the agent's last message.
func (s *session) turn(ctx context.Context, prompt string) (said string, err error) {
	s.mu.Lock()
	s.said, s.stopped = "", false
	clear(s.calls)
	if !s.NoGoal {
		s.goal = prompt
	}
	s.mu.Unlock()
	if s.id == "" {
		err = s.open(ctx)
	}
	var ending sdk.PromptResponse
	if err == nil {
		ending, err = s.connection.Prompt(ctx, sdk.PromptRequest{SessionId: s.id, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}})
	}
	if err != nil {
		err = s.explain(ctx, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endMessage()
	switch {
	case s.stopped:
		return s.said, errors.New("a person stopped the session")
	case err == nil && ending.StopReason != sdk.StopReasonEndTurn:
		err = fmt.Errorf("the turn ended as %q", ending.StopReason)
	}
	return s.said, err
}

// explain tells a crash from an error that the agent has reported.
func (s *session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !s.alive() {
		if failure := s.agent.Stop(); failure != nil {
			return failure
		}
	}
	if reported, ok := errors.AsType[*sdk.RequestError](err); ok {
		return errors.New(strings.TrimSpace(reported.Message + " " + string(reported.Data)))
	}
	return err
}

// endMessage is called with mu held.
func (s *session) endMessage() {
	if text := strings.TrimSpace(s.saying.String()); text != "" {
		s.said = text
		s.Say(text)
	}
	s.saying.Reset()
}

func (s *session) ask(ctx context.Context, request wire.Request) wire.Approval {
	s.mu.Lock()
	request.Goal, request.Root = s.goal, origin.Root(s.Cwd)
	s.mu.Unlock()
	approval := adapt.Ask(ctx, s.Daemon, s.Base, request)
	s.Report(fmt.Sprintf("%s: %s (%s). %s", cmp.Or(approval.Summary, adapt.Name(request)), approval.Status, cmp.Or(approval.Via, "mail"), approval.Reason))
	return approval
}
