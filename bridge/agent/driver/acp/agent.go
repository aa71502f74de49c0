package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
)

// agent is the client's side of one session.
type agent struct {
	run  *driver.Run
	peer *rpc.Peer
	// asksAll is set if permission requests are the run's whole gate: mayi has made the agent ask even about what it would let through.
	asksAll bool

	mu       sync.Mutex
	greeting greeting
	session  string
	// mode is the one in which the session was opened.
	mode string
	// turn is nil between prompts, when the agent replays a conversation or has no business to act.
	turn *turn
	// preface follows the first prompt.
	preface string
}

// turn is what is known of the prompt that runs.
type turn struct {
	ctx context.Context
	// abort ends it with a cause, and withdraws its requests.
	abort context.CancelCauseFunc
	tell  func(driver.Event)
	calls map[string]toolCall
	// passed holds the calls that a hook has let through.
	passed  map[string]bool
	pending rpc.Pending
	message message
}

func (a *agent) ID() string {
	if a.greeting.resumeMethod() == "" {
		return ""
	}
	return a.session
}

// Steer cannot be had: a second prompt would cancel the first.
func (a *agent) Steer(context.Context, string) error { return driver.ErrNotNow }

func (a *agent) Turn(ctx context.Context, text string) error {
	text, a.preface = asData(text)+a.preface, ""
	return a.prompt(ctx, text, a.run.Tell)
}

// asData keeps text from being taken for a command of the agent's own, which begins with a sign such as / or $.
func asData(text string) string {
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text)); unicode.IsLetter(first) || unicode.IsDigit(first) {
		return text
	}
	return "Message:\n\n" + text
}

func (a *agent) prompt(ctx context.Context, text string, tell func(driver.Event)) error {
	t := &turn{tell: tell, calls: map[string]toolCall{}, passed: map[string]bool{}}
	t.ctx, t.abort = context.WithCancelCause(ctx)
	defer t.abort(nil)
	a.mu.Lock()
	a.turn = t
	a.mu.Unlock()
	var ending struct{ StopReason string }
	err := a.peer.Call(t.ctx, "session/prompt", struct {
		Session string  `json:"sessionId"`
		Prompt  []block `json:"prompt"`
	}{a.session, []block{{"text", text}}}, &ending)

	a.mu.Lock()
	defer a.mu.Unlock()
	a.turn = nil
	if a.is("copilot") && err == nil {
		err = copilotFailure(&t.message)
	}
	t.endMessage()
	if err == nil && ending.StopReason != "end_turn" {
		return fmt.Errorf("the turn ended as %q", ending.StopReason)
	}
	return a.explain(err)
}

// is reports whether the agent goes by that name.
func (a *agent) is(name string) bool {
	return strings.HasPrefix(strings.ToLower(a.greeting.AgentInfo.Name), name)
}

// explain names the cause of an error that the agent has reported. The protocol has no code for a limit, so its words must tell.
func (a *agent) explain(err error) error {
	reported, ok := errors.AsType[*rpc.Error](err)
	switch {
	case !ok:
		return err
	case reported.Code == http.StatusTooManyRequests || regexp.MustCompile(`(?i)\b429\b|(rate|usage).?limit|quota|too many requests`).MatchString(err.Error()):
		limit := &driver.LimitError{Message: err.Error()}
		if found := regexp.MustCompile(`(?:reset after|retry after|retry in) ((?:[\d.]+m?[hms])+)`).FindStringSubmatch(err.Error()); found != nil {
			if wait, err := time.ParseDuration(found[1]); err == nil {
				limit.Until = time.Now().Add(wait)
			}
		}
		return limit
	case reported.Code == authRequired && regexp.MustCompile(`(?i)auth|key|log.?in|sign.?in|credential`).MatchString(err.Error()):
		return fmt.Errorf("%s. %s", strings.TrimSuffix(err.Error(), "."), a.howToSignIn())
	}
	return err
}

// serve offers the agent nothing but permission: no files, terminals or forms.
func (a *agent) serve() {
	_ = a.peer.Serve(func(m rpc.Message, _ []byte) error { // every call reports an agent that has gone
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case m.Method == "session/request_permission" && m.ID != nil:
			a.requestPermission(m)
		case m.Method != "" && m.ID != nil:
			a.peer.Unsupported(m)
		case a.turn == nil:
		case m.Method == "session/update":
			a.update(m.Params)
		case m.Method == "$/cancel_request":
			var notice struct{ RequestID json.RawMessage }
			_ = json.Unmarshal(m.Params, &notice) // then no request has that id
			a.turn.pending.Withdraw(string(notice.RequestID))
		}
		return nil
	})
}
