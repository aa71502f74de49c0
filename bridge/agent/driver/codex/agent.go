package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/agent/internal/facts"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// steerWithin bounds the wait for the server to take a refusal's reason.
const steerWithin = 2 * time.Second

// agent is the app-server's only client.
type agent struct {
	run    *driver.Run
	server *rpc.Peer
	gate   *gate
	// ended gets the outcome of each turn of the thread.
	ended chan error
	// limits belongs to the server's reader.
	limits rateLimits

	mu     sync.Mutex
	thread string
	// late holds the answers to questions whose turn had ended.
	late []string
}

func (a *agent) ID() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.thread
}

// Turn also waits for subagents and for the questions that the model has left open. An answer begins another turn.
func (a *agent) Turn(ctx context.Context, text string) error {
	for text != "" {
		select {
		case <-a.ended: // of a turn that Codex began by itself
		default:
		}
		if err := a.gate.startTurn(ctx, a.ID(), text); err != nil {
			return err
		}
		if failure, err := child.Await(ctx, a.server.Process, a.ended); err != nil || failure != nil {
			return cmp.Or(err, failure)
		}
		for text = a.takeLate(); text == "" && a.gate.busy(); text = a.takeLate() {
			if _, err := child.Await(ctx, a.server.Process, a.gate.calmer); err != nil {
				return err
			}
		}
		text = cmp.Or(text, a.takeLate())
	}
	return nil
}

func (a *agent) takeLate() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	text := strings.Join(a.late, "\n\n")
	a.late = nil
	return text
}

func (a *agent) Steer(ctx context.Context, text string) error {
	return a.gate.steer(ctx, scope{Thread: a.ID()}, text)
}

func (a *agent) ask(ctx context.Context, _ scope, request wire.Request) wire.Approval {
	return a.run.Ask(ctx, request)
}

func (a *agent) report(line string) { a.run.Tell(driver.Event{Kind: driver.Decided, Text: line}) }

func (a *agent) answerLate(_ context.Context, _ scope, text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.late = append(a.late, text)
}

// passOn steers the turn, since a decision has no field for words. That comes before the decision, so that the model's next step has it.
func (a *agent) passOn(ctx context.Context, about scope, outcome wire.Approval) {
	ctx, cancel := context.WithTimeout(ctx, steerWithin)
	defer cancel()
	text := adapt.Remark(outcome)
	if !outcome.Allowed {
		// The model takes this for the user's words, and a summary may be an MCP server's: so it is short, and quoted.
		text = fmt.Sprintf("This was not approved: %q\n%s", display.Headline(outcome.Summary), adapt.Refusal(outcome))
	}
	_ = a.gate.steer(ctx, about, text) // the outcome stands even if this fails
}

func (a *agent) serve() {
	defer a.gate.withdrawAll()
	_ = a.server.Serve(func(m rpc.Message, _ []byte) error { // every call reports a server that has gone
		switch {
		case a.gate.take(m):
		case m.Method != "" && m.ID != nil:
			a.server.Unsupported(m)
		default:
			a.notice(m)
		}
		return nil
	})
}

// notice turns the server's notifications into events and ends.
func (a *agent) notice(m rpc.Message) {
	var n struct {
		ThreadID string
		Item     struct {
			Type, Text, ID string
			ExitCode       *int
			Content        []input
			action
		}
		Turn struct {
			Status string
			Error  turnError
		}
		Error      turnError
		WillRetry  bool
		RateLimits rateLimits
	}
	_ = json.Unmarshal(m.Params, &n) // other notifications have other shapes
	n.Item.Command = a.unconfined(n.Item.Command)
	own := n.ThreadID == "" || n.ThreadID == a.ID()
	switch {
	case m.Method == "item/started" && n.Item.describe() != "":
		a.run.Tell(driver.Event{Kind: driver.Did, Text: n.Item.describe()})
	case m.Method == "item/completed" && own && n.Item.Type == "agentMessage":
		a.run.Tell(driver.Event{Kind: driver.Said, Text: n.Item.Text})
	case m.Method == "item/completed" && own && n.Item.Type == "userMessage" && len(n.Item.Content) > 0:
		a.run.Tell(driver.Event{Kind: driver.Taken, Text: n.Item.Content[0].Text})
	case m.Method == "item/completed" && n.Item.ExitCode != nil:
		a.run.Commands.Began(n.Item.ID, n.Item.Command)
		a.run.Commands.Ended(n.Item.ID, facts.ResultOf(*n.Item.ExitCode))
	case m.Method == "error" && n.WillRetry:
		a.run.Tell(driver.Event{Kind: driver.Trouble, Text: n.Error.String()})
	case m.Method == "account/rateLimits/updated":
		a.limits = n.RateLimits
	case m.Method == "turn/completed" && own:
		child.Offer(a.ended, a.ending(n.Turn.Status, n.Turn.Error))
	}
}

func (a *agent) ending(status string, failure turnError) error {
	switch {
	case status == "completed":
		return nil
	case failure.isLimit():
		return &driver.LimitError{Message: failure.String(), Until: a.limits.liftedAt(failure.Message, time.Now())}
	case failure.Message != "":
		return errors.New(failure.String())
	}
	return fmt.Errorf("the turn ended as %q", status)
}
