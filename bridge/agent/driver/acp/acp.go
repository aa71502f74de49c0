// Package acp drives the agents that speak the Agent Client Protocol.
//
// The protocol lets an agent decide what it asks about. So each agent that mayi
// knows has a file here, which makes it bring every call whatever its settings allow.
package acp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
)

// Any runs whichever agent the user names. Only what that agent asks about is judged.
var Any = &driver.Driver{Name: "acp", Title: "ACP agent", Partial: true, Open: func(ctx context.Context, run *driver.Run) (driver.Agent, error) {
	a := &agent{run: run}
	return a, a.open(ctx, run.Command)
}}

const (
	protocolVersion = 1
	// authRequired is the error code of an agent that has no login.
	authRequired = -32000
)

// greeting is the agent's answer to initialize.
type greeting struct {
	ProtocolVersion   int
	AgentInfo         struct{ Name string }
	AuthMethods       []struct{ Name, Description string }
	AgentCapabilities struct {
		LoadSession         bool
		SessionCapabilities struct{ Resume *struct{} }
	}
}

// resumeMethod is empty if the agent cannot resume. session/load replays the conversation, which is not needed.
func (g greeting) resumeMethod() string {
	switch {
	case g.AgentCapabilities.SessionCapabilities.Resume != nil:
		return "session/resume"
	case g.AgentCapabilities.LoadSession:
		return "session/load"
	}
	return ""
}

// open starts the program, and begins or resumes the session.
func (a *agent) open(ctx context.Context, command []string, env ...string) error {
	process, err := a.run.Start(command, env...)
	if err != nil {
		return err
	}
	a.peer = rpc.NewPeer(process, "2.0")
	go a.serve()
	var hello struct {
		Version      int      `json:"protocolVersion"`
		Capabilities struct{} `json:"clientCapabilities"`
		Client       struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"clientInfo"`
	}
	hello.Version, hello.Client.Name, hello.Client.Version = protocolVersion, "mayi", a.run.Version
	var greeted greeting
	if err := a.peer.Call(ctx, "initialize", hello, &greeted); err != nil {
		return err
	}
	if greeted.ProtocolVersion != protocolVersion {
		return fmt.Errorf("it speaks version %d of the protocol, and mayi version %d", greeted.ProtocolVersion, protocolVersion)
	}
	a.mu.Lock()
	a.greeting = greeted
	a.mu.Unlock()
	return a.openSession(ctx)
}

func (a *agent) openSession(ctx context.Context) error {
	method := "session/new"
	if a.run.Resume != "" {
		method = a.greeting.resumeMethod()
	}
	if method == "" {
		return driver.ErrForgotten
	}
	params := struct {
		Session string     `json:"sessionId,omitempty"`
		Cwd     string     `json:"cwd"`
		Servers []struct{} `json:"mcpServers"`
	}{a.run.Resume, a.run.Dir, []struct{}{}}
	opened := struct {
		SessionID string
		Modes     struct{ CurrentModeID string }
	}{SessionID: a.run.Resume}
	err := a.peer.Call(ctx, method, params, &opened)
	if refusal, ok := errors.AsType[*rpc.Error](err); ok && refusal.Code != authRequired && a.run.Resume != "" {
		return fmt.Errorf("%w: %w", driver.ErrForgotten, err) // agents have no common code for that
	} else if err != nil {
		return a.explain(err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.session, a.mode = opened.SessionID, opened.Modes.CurrentModeID
	return nil
}

// howToSignIn completes the bare "Authentication required" of most agents.
func (a *agent) howToSignIn() string {
	advice := fmt.Sprintf("Sign in to %s on its machine, as the user that runs mayi, or put its API key into mayi's environment.", a.run.Command[0])
	var ways []string
	for _, method := range a.greeting.AuthMethods {
		ways = append(ways, strings.TrimSuffix(method.Name+": "+method.Description, ": "))
	}
	if len(ways) == 0 {
		return advice
	}
	return advice + " It offers:\n" + strings.Join(ways, "\n")
}
