package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/wire"
)

type question struct {
	ID, Header, Question string
	IsSecret             bool
	Options              []adapt.Choice
}

// answers are keyed by the question's id. One that is missing went unanswered.
type answers struct {
	Answers map[string]typed `json:"answers"`
}

type typed struct {
	Answers []string `json:"answers"`
}

// userInput mails each question by itself, all at once, so that each reply is one answer.
func (g *gate) userInput(ctx context.Context, about scope, params adapt.Fields) any {
	result := answers{map[string]typed{}}
	var questions []question
	if json.Unmarshal(params["questions"], &questions) != nil {
		g.decline(ctx, about, "Answer a question", "The request could not be read, so nobody was asked.")
		return result
	}
	cwd := g.folder(about, params)
	outcomes := make([]wire.Approval, len(questions))
	var waiting sync.WaitGroup
	for i, q := range questions {
		if q.IsSecret {
			g.decline(ctx, about, "Answer a secret question", "Secrets are not asked for by mail.")
			continue
		}
		waiting.Go(func() {
			outcomes[i] = g.ask(ctx, about, adapt.QuestionWith(cmp.Or(q.Question, q.Header), q.Options, cwd))
		})
	}
	waiting.Wait()
	for i, outcome := range outcomes {
		if outcome.Status == wire.StatusAnswered {
			result.Answers[questions[i].ID] = typed{[]string{outcome.Note}}
		}
	}
	return result
}
