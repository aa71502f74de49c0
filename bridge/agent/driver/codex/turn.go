package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	// The one policy that asks about every command and patch, and the one reviewer that is not a model.
	policy   = "untrusted"
	reviewer = "user"
	// steerWithin bounds the wait for the server to take a refusal's reason.
	steerWithin    = 2 * time.Second
	methodNotFound = -32601
)

// Turn is one prompt to be worked on with nobody at a screen.
type Turn struct {
	Prompt string
	Cwd    string
	// Sandbox is "read-only", "workspace-write" or "danger-full-access".
	Sandbox string
	// Version is given to the server as the client's.
	Version string
	// Say gets each message of the agent.
	Say func(text string)
	// FollowUp mails the agent's last message, and takes each reply for the prompt of another turn.
	FollowUp bool
	// NoGoal keeps the prompt out of requests.
	NoGoal bool
}

// RunTurn starts a thread that asks before every command and patch, and runs a turn
// in it, or several with FollowUp. It returns nil if the last one completed, whatever was refused on the way.
func RunTurn(ctx context.Context, turn Turn, options Options) error {
	server, err := start(ctx, options.Command)
	if err != nil {
		return err
	}
	r := &runner{Turn: turn, server: server, calls: map[string]chan message{}, ended: make(chan error, 1)}
	gate := newGate(ctx, server, options)
	gate.tell = r.passOn
	serving, lost := context.WithCancelCause(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		lost(cmp.Or(server.Read(func(line []byte) error {
			if m := parse(line); !gate.take(m) {
				r.handle(m)
			}
			return nil
		}), errors.New("the app-server exited before the turn ended")))
	})
	err = adapt.Conversation{
		Cwd: turn.Cwd, FollowUp: turn.FollowUp,
		Turn: func(prompt string) (string, error) {
			if !turn.NoGoal {
				gate.mu.Lock()
				gate.goal = prompt
				gate.mu.Unlock()
			}
			return r.run(serving, prompt)
		},
		Alive: func() bool { return serving.Err() == nil && r.threadID() != "" },
		Ask: func(report wire.Request) wire.Approval {
			report.SessionID = r.threadID()
			return adapt.Ask(ctx, options.Daemon, options.Base, report)
		},
	}.Run(ctx, turn.Prompt)
	gate.withdrawAll()
	server.HangUp()
	reading.Wait()
	gate.close()
	if options.Base.SessionID == "" && r.threadID() != "" {
		adapt.EndSession(ctx, options.Daemon, r.threadID())
	}
	return err
}

// runner is the app-server's only client.
type runner struct {
	Turn
	server *appServer
	ended  chan error

	mu     sync.Mutex
	thread string
	// said is the agent's latest message in this turn.
	said  string
	calls map[string]chan message
}

type input struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// turnParams serve turn/start, turn/steer and turn/interrupt.
type turnParams struct {
	Thread       string  `json:"threadId"`
	Turn         string  `json:"turnId,omitempty"`
	ExpectedTurn string  `json:"expectedTurnId,omitempty"`
	Input        []input `json:"input,omitempty"`
}

func (r *runner) threadID() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.thread
}

// run works on one prompt, and returns the agent's last message.
func (r *runner) run(ctx context.Context, prompt string) (string, error) {
	if r.threadID() == "" {
		if err := r.open(ctx); err != nil {
			return "", err
		}
	}
	if _, err := r.call(ctx, "turn/start", turnParams{Thread: r.threadID(), Input: []input{{"text", prompt}}}); err != nil {
		return "", err
	}
	ending, err := await(ctx, r.ended)
	r.mu.Lock()
	defer r.mu.Unlock()
	said := r.said
	r.said = ""
	return said, cmp.Or(err, ending)
}

func (r *runner) open(ctx context.Context) error {
	type clientInfo struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	if _, err := r.call(ctx, "initialize", map[string]clientInfo{"clientInfo": {"mayi", r.Version}}); err != nil {
		return err
	}
	r.server.send(outgoing{Method: "initialized"})
	thread, err := r.startThread(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.thread = thread
	return err
}

func (r *runner) startThread(ctx context.Context) (string, error) {
	result, err := r.call(ctx, "thread/start", struct {
		Cwd      string          `json:"cwd"`
		Policy   string          `json:"approvalPolicy"`
		Reviewer string          `json:"approvalsReviewer"`
		Sandbox  string          `json:"sandbox"`
		Config   map[string]bool `json:"config"`
	}{r.Cwd, policy, reviewer, r.Sandbox, map[string]bool{
		"features.unified_exec_tty": false, // what is typed into an approved terminal would run unasked
	}})
	if _, refused := errors.AsType[*failure](err); refused {
		return "", fmt.Errorf("the app-server would not start a thread with the policy %q, without which Codex acts unasked; if it has dropped that policy, use 'mayi install codex --every-call': %w", policy, err)
	} else if err != nil {
		return "", err
	}
	started := struct {
		Thread                            struct{ ID string }
		ApprovalPolicy, ApprovalsReviewer string
	}{ApprovalPolicy: policy, ApprovalsReviewer: reviewer}
	if json.Unmarshal(result, &started) != nil || started.ApprovalPolicy != policy || started.ApprovalsReviewer != reviewer {
		return "", fmt.Errorf("the app-server did not take the policy %q with the reviewer %q, so it would act unasked", policy, reviewer)
	}
	return started.Thread.ID, nil
}

// passOn gives the model the reason for a refusal or the note of a yes, for which a decision has no
// field. It comes before the decision, so that the model's next step has it.
func (r *runner) passOn(ctx context.Context, about scope, outcome wire.Approval) {
	ctx, cancel := context.WithTimeout(ctx, steerWithin)
	defer cancel()
	// The outcome stands even if these calls fail.
	switch {
	case about.Turn == "":
	case outcome.Allowed:
		_, _ = r.call(ctx, "turn/steer", turnParams{Thread: about.Thread, ExpectedTurn: about.Turn, Input: []input{{"text", adapt.Remark(outcome)}}})
	case !outcome.Stop:
		// The model takes this for the user's words, and a summary may be an MCP server's: so it is short, and quoted.
		text := fmt.Sprintf("This was not approved: %q\n%s", display.Headline(outcome.Summary), adapt.Refusal(outcome))
		_, _ = r.call(ctx, "turn/steer", turnParams{Thread: about.Thread, ExpectedTurn: about.Turn, Input: []input{{"text", text}}})
	case outcome.Kind != wire.KindCommand && outcome.Kind != wire.KindFileChange: // whose "cancel" ends the turn
		_, _ = r.call(ctx, "turn/interrupt", turnParams{Thread: about.Thread, Turn: about.Turn})
	}
}

func (r *runner) call(ctx context.Context, method string, params any) (json.RawMessage, error) {
	response := make(chan message, 1)
	r.mu.Lock()
	id := strconv.Quote("mayi-" + strconv.Itoa(len(r.calls)))
	r.calls[id] = response
	r.mu.Unlock()
	r.server.send(outgoing{ID: json.RawMessage(id), Method: method, Params: params})
	m, err := await(ctx, response)
	if m.Error != nil {
		return nil, fmt.Errorf("%s: %w", method, m.Error)
	}
	return m.Result, err
}

// await prefers a value that came just before ctx ended, as a server's last words do.
func await[T any](ctx context.Context, values <-chan T) (value T, err error) {
	select {
	case value = <-values:
	case <-ctx.Done():
		select {
		case value = <-values:
		default:
			err = context.Cause(ctx)
		}
	}
	return value, err
}

// offer never blocks the reader, even if the server repeats itself.
func offer[T any](values chan<- T, value T) {
	select {
	case values <- value:
	default:
	}
}

// handle takes the server's messages that are not the gate's.
func (r *runner) handle(m message) {
	r.mu.Lock()
	response, thread := r.calls[string(m.ID)], r.thread
	r.mu.Unlock()
	switch {
	case m.Method == "":
		offer(response, m)
	case m.ID != nil:
		go r.server.send(outgoing{ID: m.ID, Error: &failure{methodNotFound, "mayi does not answer " + m.Method}})
	case m.Method == "item/completed" || m.Method == "turn/completed":
		r.completed(m, thread)
	}
}

func (r *runner) completed(m message, thread string) {
	var done struct {
		ThreadID string
		Item     struct{ Type, Text string }
		Turn     struct {
			Status string
			Error  struct{ Message string }
		}
	}
	_ = json.Unmarshal(m.Params, &done) // other sorts of item have other shapes
	switch {
	case done.ThreadID != "" && done.ThreadID != thread: // a subagent's
	case m.Method == "item/completed":
		if done.Item.Type == "agentMessage" {
			r.Say(done.Item.Text)
			r.mu.Lock()
			r.said = done.Item.Text
			r.mu.Unlock()
		}
	case done.Turn.Status == "completed":
		offer(r.ended, nil)
	case done.Turn.Error.Message != "":
		offer(r.ended, fmt.Errorf("the turn failed: %s", done.Turn.Error.Message))
	default:
		offer(r.ended, fmt.Errorf("the turn ended as %q", done.Turn.Status))
	}
}
