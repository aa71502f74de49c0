package codex

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/internal/rpc"
	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/child"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

type input struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// turnParams serve the calls about a thread or its turn.
type turnParams struct {
	Thread       string  `json:"threadId"`
	ExpectedTurn string  `json:"expectedTurnId,omitempty"`
	Input        []input `json:"input,omitempty"`
}

// startTurn gives the text as data: slash commands belong to Codex's own screen, and the server has none.
func (g *gate) startTurn(ctx context.Context, thread, text string) error {
	return g.server.Call(ctx, "turn/start", turnParams{Thread: thread, Input: []input{{"text", text}}}, nil)
}

// steer adds text to the turn that about names, or else to the one that runs in its thread.
func (g *gate) steer(ctx context.Context, about scope, text string) error {
	g.mu.Lock()
	turn := cmp.Or(about.Turn, g.turns[about.Thread])
	g.mu.Unlock()
	if turn == "" {
		return driver.ErrNotNow
	}
	err := g.server.Call(ctx, "turn/steer", turnParams{Thread: about.Thread, ExpectedTurn: turn, Input: []input{{"text", text}}}, nil)
	if rpc.Refused(err) {
		return driver.ErrNotNow
	}
	return err
}

// aside is what Codex's current models say to the user while they work on. The server
// asks nothing: it only shows the message, and expects any answer as the user's next words.
type aside struct {
	Text, Delivery string
	Questions      []struct {
		Title   string
		Options []string
	}
}

// mailAside is called with mu held, as is mailRetries.
func (g *gate) mailAside(thread string, said aside) {
	about, cwd := scope{Thread: thread}, g.folders[thread]
	if len(said.Questions) == 0 {
		g.mailReport(about, adapt.Report(said.Text, cwd))
	}
	for _, question := range said.Questions {
		var choices []adapt.Choice
		for _, label := range question.Options {
			choices = append(choices, adapt.Choice{Label: label})
		}
		g.meanwhile(func(ctx context.Context) {
			outcome := g.owner.ask(ctx, about, adapt.QuestionWith(question.Title, choices, cwd))
			answer := fmt.Sprintf("My answer to %q:\n%s", display.Headline(question.Title), outcome.Note)
			if len(outcome.Messages) > 0 { // they were waiting, and have taken the question's place
				answer = adapt.Refusal(outcome)
			} else if outcome.Status != wire.StatusAnswered {
				return
			}
			if g.steer(ctx, about, answer) != nil {
				g.owner.answerLate(ctx, about, answer)
			}
		})
	}
}

// usualRetries is how often Codex tries again before it gives up, unless it is set never to.
const usualRetries = 5

// mailRetries tells the person, once in a row of failures, that Codex goes on trying.
func (g *gate) mailRetries(thread string, failure turnError) {
	g.retries[thread]++
	if g.retries[thread] == usualRetries+1 {
		g.mailReport(scope{Thread: thread}, wire.Request{
			Kind: wire.KindReport, Phrase: adapt.Say("summary.retrying", cmp.Or(failure.AdditionalDetails, failure.Message)), Cwd: g.folders[thread],
		})
	}
}

func (g *gate) mailReport(about scope, report wire.Request) {
	report.NoReply = true
	g.meanwhile(func(ctx context.Context) { g.owner.ask(ctx, about, report) })
}

// meanwhile runs work for which the server does not wait. The caller holds mu.
func (g *gate) meanwhile(work func(context.Context)) {
	g.asides++
	g.answering.Go(func() {
		work(g.ctx)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.asides--
		child.Offer(g.calmer, struct{}{})
	})
}

// busy reports whether a turn of any thread runs, or the person may still answer an aside.
func (g *gate) busy() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.turns) > 0 || g.asides > 0
}
