package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

type option struct{ OptionID, Name, Kind string }

type outcome struct {
	Outcome string `json:"outcome"`
	Option  string `json:"optionId,omitempty"`
}

var cancelled = outcome{Outcome: "cancelled"}

// first selects the first of options, if there is one.
func first(options []option) outcome {
	if len(options) == 0 {
		return cancelled
	}
	return outcome{"selected", options[0].OptionID}
}

// permission is one request of the agent. Only the options that hold once are
// ever chosen: an agent's "always" may reach the whole project or user, and would bypass mayi from then on.
type permission struct {
	request wire.Request
	// name is a second one for the request's tool.
	name    string
	yes, no []option
	// passed is set if a hook has judged the call already.
	passed bool
}

// requestPermission is called with mu held.
func (a *agent) requestPermission(m rpc.Message) {
	respond := func(chosen outcome) {
		a.peer.Respond(m.ID, struct {
			Outcome outcome `json:"outcome"`
		}{chosen})
	}
	var asked struct {
		ToolCall json.RawMessage
		Options  []option
	}
	t := a.turn
	if t == nil || json.Unmarshal(m.Params, &asked) != nil {
		go respond(cancelled)
		return
	}
	t.endMessage()
	told := readCall(asked.ToolCall)
	call := t.calls[told.ID].askedAs(told)
	p := permission{passed: t.passed[told.ID]}
	p.request, p.name = a.describe(call)
	for _, each := range asked.Options {
		switch each.Kind {
		case "allow_once":
			p.yes = append(p.yes, each)
		case "reject_once":
			p.no = append(p.no, each)
		}
	}
	ctx, settle := t.pending.Begin(t.ctx, string(m.ID))
	go func() {
		defer settle() // even a request that is withdrawn gets an answer
		respond(a.decide(ctx, p))
	}()
}

func (a *agent) decide(ctx context.Context, p permission) outcome {
	p.request.DropsNote, p.request.DropsReason = !a.asksAll, !a.asksAll
	switch {
	case len(p.yes) == 0:
		a.decline(p, "The agent offers no way to allow it just once.")
	case len(p.yes) > 1:
		return a.choose(ctx, p)
	case p.passed || a.ask(ctx, a.stricterName(ctx, p)):
		return first(p.yes)
	}
	if ctx.Err() != nil {
		return cancelled
	}
	return first(p.no)
}

// ask keeps for the model what the person wrote beside the decision. A lone word for no is not worth a prompt.
func (a *agent) ask(ctx context.Context, request wire.Request) (allowed bool) {
	approval := a.run.Ask(ctx, request)
	words := adapt.Remark(approval)
	if !approval.Allowed && (len(approval.Note) > len("reject") || strings.Contains(approval.Note, " ")) {
		words = adapt.Refusal(approval)
	}
	if words != "" && a.asksAll && !approval.Stop {
		a.run.Tell(driver.Event{Kind: driver.Untold, Text: fmt.Sprintf("About your earlier call %q:\n%s", adapt.Name(request), words)})
	}
	return approval.Allowed
}

func (a *agent) decline(p permission, why string) {
	a.run.Tell(driver.Event{Kind: driver.Decided, Text: adapt.Name(p.request) + ": declined. " + why})
}

// stricterName is for a call with two names, such as "Bash" and the agent's own "shell". A rule that
// denies or asks under either must hold, and a request has room for one.
func (a *agent) stricterName(ctx context.Context, p permission) wire.Request {
	if p.name == "" || p.name == p.request.Tool {
		return p.request
	}
	strictness := func(request wire.Request) int {
		switch would := a.run.Explain(ctx, request); {
		case would.Status == wire.StatusDenied:
			return 2
		case would.Status == wire.StatusPending && would.Rule != "":
			return 1
		}
		return 0
	}
	renamed := p.request
	renamed.Tool = p.name
	if strictness(renamed) > strictness(p.request) {
		return renamed
	}
	return p.request
}

// choose has the person pick one of several ways to allow a call. No rule and no grant can pick for them.
func (a *agent) choose(ctx context.Context, p permission) outcome {
	offered := slices.Concat(p.yes, p.no)
	choices := make([]adapt.Choice, len(offered))
	for i, each := range offered {
		choices[i].Label = strings.Join(strings.Fields(cmp.Or(each.Name, each.OptionID)), " ")
		if slices.ContainsFunc(offered, func(other option) bool { return other != each && strings.EqualFold(other.Name, each.Name) }) {
			choices[i].Label += " (" + each.OptionID + ")"
		}
	}
	request := a.stricterName(ctx, p)
	question := adapt.QuestionWith("", choices, request.Cwd)
	if len(question.Options) == 0 {
		a.decline(p, "Its options are too many or too long to choose from.")
		return first(p.no)
	}
	question.Phrase, question.Why, question.Facts = adapt.Say("summary.choose", cmp.Or(request.Why, adapt.Name(request))), request.Why, request.Facts
	question.DropsNote, question.DropsReason = true, true // only the choice reaches the agent
	var detail string
	_ = json.Unmarshal(request.Detail, &detail) // there may be none
	question = adapt.Explain(adapt.Note(question, "fact.choose", ""), request.Command, strings.Join(request.Paths, "\n"), detail, request.Content)
	shownWhole := question.Content == "" // a question cannot have any
	if !shownWhole {
		question.Content = ""
	}
	if (!shownWhole || !a.choiceIsEnough(ctx, request, question)) && !a.ask(ctx, request) {
		return first(p.no)
	}
	answer := a.run.Ask(ctx, question)
	if i := slices.Index(question.Options, answer.Note); i >= 0 && answer.Status == wire.StatusAnswered {
		return first(offered[i:])
	}
	return first(p.no)
}

// choiceIsEnough reports whether whoever answers the question could also have approved the call alone. That saves a mail.
func (a *agent) choiceIsEnough(ctx context.Context, request, question wire.Request) bool {
	would := a.run.Explain(ctx, request)
	return would.Status == wire.StatusApproved ||
		would.Status == wire.StatusPending && would.Quorum == 1 && slices.Equal(would.Approvers, a.run.Explain(ctx, question).Approvers)
}
