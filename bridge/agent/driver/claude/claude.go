// Package claude drives Claude Code over the stream of JSON lines that its own SDK uses.
// The gate travels on that stream too, so no settings file is touched.
package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/internal/hosts"
)

const title = "Claude Code"

// Driver is Claude Code.
var Driver = &driver.Driver{
	Name: "claude", Title: title,
	Command: []string{"claude"},
	Reserved: []string{
		"--settings", "--permission-prompt-tool", "--bare", "--input-format", "--output-format",
		"--session-id", "--resume", "-r", "--continue", "-c", "--fork-session", "--no-session-persistence",
	},
	CanConfine:  canConfine,
	Open:        open,
	Interactive: func(id string) []string { return []string{"claude", "--resume", id} },
}

const (
	// backgroundWait is how long a finished turn waits for its background commands, as `claude -p` does.
	backgroundWait = 10 * time.Minute
	// wakeWait is how long Claude Code then has to begin the turn in which it reads their results.
	wakeWait = 5 * time.Second
)

// agent is one life of the program.
type agent struct {
	*driver.Run
	id      string
	process *child.Process
	pending rpc.Pending
	// greeted gets the answer to initialize.
	greeted chan error
	// changed wakes Turn.
	changed chan struct{}

	mu     sync.Mutex
	inTurn bool
	// unread holds the messages that Claude Code has not taken up yet, by their ids.
	unread map[string]string
	// over is when the turn counts as ended. It is zero while Claude Code works.
	over       time.Time
	background []string
	failure    error
	limitEnds  time.Time
	// passed holds the calls that the hook has let through, by their ids. hooked is set once it has run.
	passed map[string]judged
	hooked bool
}

func open(ctx context.Context, run *driver.Run) (driver.Agent, error) {
	a := &agent{Run: run, id: run.Resume, unread: map[string]string{}, passed: map[string]judged{}, greeted: make(chan error, 1), changed: make(chan struct{}, 1)}
	conversation := "--resume=" + a.id
	if a.id == "" {
		a.id = uuid.NewString()
		conversation = "--session-id=" + a.id
	}
	// The user's arguments come last, so that they may choose another permission mode.
	command := slices.Insert(slices.Clone(run.Command), 1, "--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		"--permission-prompt-tool=stdio", "--permission-mode=default", "--settings="+settings(run), conversation)
	var err error
	a.process, err = run.Start(command, append(sandboxVariables(run), "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1")...)
	if err != nil {
		return nil, err
	}
	go func() { _ = a.process.Read(a.handle) }() // Await reports a program that has gone
	a.send(initialize())
	refusal, err := child.Await(ctx, a.process, a.greeted)
	if err != nil {
		return nil, a.endTurn(err)
	}
	return a, refusal
}

func (a *agent) ID() string { return a.id }

func (a *agent) Turn(ctx context.Context, text string) error {
	a.mu.Lock()
	a.inTurn, a.failure, a.limitEnds = true, nil, time.Time{}
	a.mu.Unlock()
	_ = a.Steer(ctx, text) // a turn is running now
	for !a.ended() {
		if _, err := child.Await(ctx, a.process, a.changed); err != nil {
			return a.endTurn(err)
		}
	}
	return a.endTurn(nil)
}

// ended closes the turn if it is over.
func (a *agent) ended() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case errors.Is(a.failure, errNoGate):
	case a.over.IsZero() || len(a.unread) > 0:
		return false
	case a.failure == nil && time.Now().Before(a.over):
		time.AfterFunc(time.Until(a.over), func() { child.Offer(a.changed, struct{}{}) })
		return false
	case a.failure == nil && len(a.background) > 0:
		a.Tell(driver.Event{Kind: driver.Abandoned, Text: strings.Join(a.background, "\n")})
	}
	a.inTurn = false
	return true
}

func (a *agent) Steer(_ context.Context, text string) error {
	id := uuid.NewString()
	a.mu.Lock()
	if !a.inTurn {
		a.mu.Unlock()
		return driver.ErrNotNow
	}
	a.unread[id], a.over = text, time.Time{}
	a.mu.Unlock()
	a.send(outgoing{Type: "user", UUID: id, Composed: true, Message: &userMessage{"user", text}})
	return nil
}

// endTurn returns the cause of its end. What Claude Code has reported says more than how it exited.
func (a *agent) endTurn(exit error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inTurn = false
	return cmp.Or(a.failure, exit)
}

// handle follows one line of output.
func (a *agent) handle(line []byte) error {
	var m message
	_ = json.Unmarshal(line, &m) // the same field has other types in lines that are not followed
	hosts.NoteClaudeCommands(line, a.Commands)
	switch m.Type {
	case "control_request":
		a.answer(m.RequestID, m.Request)
	case "control_cancel_request":
		a.pending.Withdraw(m.RequestID)
	case "control_response":
		if m.Response.RequestID == initializeID {
			child.Offer(a.greeted, m.Response.gateError())
		}
	case "assistant":
		for _, event := range m.events() {
			a.Tell(event)
		}
	default:
		a.follow(m)
	}
	return nil
}

// follow keeps track of the turn.
func (a *agent) follow(m message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case m.Type == "command_lifecycle" && m.State != "queued":
		if m.State == "started" {
			a.Tell(driver.Event{Kind: driver.Taken, Text: a.unread[m.Command]})
		}
		delete(a.unread, m.Command)
	case m.Type == "rate_limit_event" && m.Limit.Status == "rejected" && m.Limit.ResetsAt > 0:
		a.limitEnds = time.Unix(m.Limit.ResetsAt, 0)
	case m.Type == "result" && !errors.Is(a.failure, errNoGate):
		a.failure = m.failure(a.limitEnds)
	case m.Subtype == "api_retry":
		a.Tell(driver.Event{Kind: driver.Trouble, Text: fmt.Sprintf("The model's API failed (%s), and is tried again.", m.Error)})
	case m.Subtype == "background_tasks_changed":
		a.background = m.background()
		if !a.over.IsZero() && len(a.background) == 0 {
			a.over = time.Now().Add(wakeWait)
		}
	case m.Subtype != "session_state_changed":
		return
	case m.State != "idle":
		a.over = time.Time{}
	case len(a.background) > 0:
		a.over = time.Now().Add(backgroundWait)
	default:
		a.over = time.Now()
	}
	child.Offer(a.changed, struct{}{})
}
