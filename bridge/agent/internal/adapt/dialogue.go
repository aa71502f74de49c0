package adapt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// PlanTool is the name by which rules know any host's plan. It is Claude Code's.
const PlanTool = "ExitPlanMode"

// maxQuestions is the most that one call may ask. Each is a mail.
const maxQuestions = 4

// Plan asks for leave to carry out a plan, which is Markdown.
func Plan(plan, cwd string) wire.Request {
	return wire.Request{Phrase: Say("summary.plan", display.Title(plan)), Kind: wire.KindPlan, Tool: PlanTool, Cwd: cwd, Content: plan}
}

// Choice is one of the answers that a question offers.
type Choice struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// UnmarshalJSON also takes a bare label.
func (c *Choice) UnmarshalJSON(text []byte) error {
	type object Choice
	if json.Unmarshal(text, &c.Label) == nil {
		return nil
	}
	return json.Unmarshal(text, (*object)(c))
}

// QuestionWith asks a question that may have choices. Choices that cannot be numbered are only listed.
func QuestionWith(text string, choices []Choice, cwd string) wire.Request {
	summary, whole := Question(text)
	request := wire.Request{Summary: summary, Kind: wire.KindUserInput, Cwd: cwd}
	numbered := len(choices) <= wire.MaxOptions && !slices.ContainsFunc(choices, func(c Choice) bool {
		return strings.TrimSpace(c.Label) == "" || utf8.RuneCountInString(c.Label) > wire.MaxLabel
	})
	lines := []string{whole}
	for _, choice := range choices {
		if numbered {
			request.Options = append(request.Options, choice.Label)
		}
		if choice.Description != "" || !numbered {
			lines = append(lines, strings.TrimSuffix(choice.Label+": "+choice.Description, ": "))
		}
	}
	request.Detail = wire.Text(display.Shorten(strings.TrimSpace(strings.Join(lines, "\n")), wire.MaxDetail/2)) // JSON's escapes count too
	return request
}

// Answers are what the person wrote, by the text of each question.
type Answers map[string]string

// String tells them to a model, each on a new line.
func (a Answers) String() (told string) {
	for _, question := range slices.Sorted(maps.Keys(a)) {
		told += fmt.Sprintf("\nThe answer to %q was: %s", question, a[question])
	}
	return told
}

// AskAll mails all questions at once, so that together they take no longer than the host waits for one.
// The outcome allows only if all were answered. Otherwise its reason has the answers that did come.
func AskAll(tool string, list json.RawMessage, cwd string, ask Asker) (wire.Approval, Answers) {
	var questions []struct {
		// Title is Codex's other name for Question.
		Question, Title string
		MultiSelect     bool
		Options         []Choice
	}
	if json.Unmarshal(list, &questions) != nil || len(questions) == 0 || len(questions) > maxQuestions {
		return Refuse(fmt.Sprintf("Nobody was asked: questions must be a list of 1 to %d questions.", maxQuestions)), nil
	}
	outcomes := make([]wire.Approval, len(questions))
	var asking sync.WaitGroup
	for i, question := range questions {
		request := QuestionWith(cmp.Or(question.Question, question.Title), question.Options, cwd)
		request.Tool, request.Multiple = tool, question.MultiSelect && len(request.Options) > 0
		asking.Go(func() { outcomes[i] = ask(request) })
	}
	asking.Wait()

	answers := Answers{}
	var unanswered *wire.Approval
	var messages []string
	for i, outcome := range outcomes {
		messages = append(messages, outcome.Messages...)
		if outcome.Status == wire.StatusAnswered {
			answers[cmp.Or(questions[i].Question, questions[i].Title)] = outcome.Note
		} else if unanswered == nil || outcome.Stop {
			unanswered = &outcomes[i]
		}
	}
	if unanswered != nil {
		unanswered.Allowed, unanswered.Reason = false, cmp.Or(unanswered.Reason, "The question was not answered.")+answers.String()
		unanswered.Messages = messages
		return *unanswered, nil
	}
	return wire.Approval{Allowed: true, Status: wire.StatusAnswered, Via: wire.ViaHuman}, answers
}
