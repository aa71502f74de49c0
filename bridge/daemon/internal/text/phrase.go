package text

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/nicksnyder/go-i18n/v2/i18n"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Summary is the first words of a request: its phrase in this language, or else the caller's own. It holds the agent's text.
func (w Words) Summary(r lifecycle.Snapshot) string {
	if topic := cmp.Or(r.Goal, newestCommit(r.Facts)); r.Kind.Report && topic != "" && display.SaysNothing(r.Summary) { // "Done" alone would not say with what
		return w.With("language.labelled", Args{Who: display.Excerpt(display.Headline(topic), 50), Text: r.Summary})
	}
	if r.Phrase == nil {
		return r.Summary
	}
	summary, err := w.summary(&r.Action)
	if err != nil { // the code is of another release
		return r.Summary
	}
	return summary
}

// newestCommit is the subject of the last commit that a report tells of, if any.
func newestCommit(facts []wire.Fact) string {
	for _, fact := range facts {
		if fact.Code == "fact.new_commits" {
			line, _, _ := strings.Cut(fact.Body, "\n")
			_, subject, _ := strings.Cut(line, " ")
			return subject
		}
	}
	return ""
}

// Facts returns a request's facts with their labels, the warnings first. The labels hold the agent's text.
func (w Words) Facts(action store.Action) []wire.Fact {
	facts := make([]wire.Fact, 0, len(action.Facts))
	for _, warnings := range []bool{true, false} {
		for _, fact := range action.Facts {
			if fact.Warning == warnings {
				label, _ := w.phrase(fact.Phrase, &action, "fact.")
				fact.Label = cmp.Or(label, fact.Code+" "+fact.Text)
				facts = append(facts, fact)
			}
		}
	}
	return facts
}

// WordPhrases gives a new request that has a phrase its English summary. It fails
// if a code is not known, or if the phrase speaks of something else than the request holds.
func WordPhrases(action *store.Action) (err error) {
	english := In(config.English)
	for _, fact := range action.Facts {
		if _, err := english.phrase(fact.Phrase, action, "fact."); err != nil {
			return fmt.Errorf("facts: %w", err)
		}
	}
	if action.Phrase == nil {
		return nil
	}
	if action.Summary, err = english.summary(action); err != nil {
		return fmt.Errorf("phrase: %w", err)
	}
	return nil
}

// aboutCommands are the phrases that may head a request with a command. Any other would pass it off as something else.
var aboutCommands = []string{"summary.run", "summary.type_in_terminal", "summary.connect"}

func (w Words) summary(action *store.Action) (string, error) {
	if action.Command != "" && !slices.Contains(aboutCommands, action.Phrase.Code) {
		return "", fmt.Errorf("%q does not describe a command", action.Phrase.Code)
	}
	return w.phrase(*action.Phrase, action, "summary.")
}

// phrase takes codes only from one section of the catalogue, and the names of effects. No caller can so borrow the words of an outcome.
func (w Words) phrase(p wire.Phrase, action *store.Action, section string) (string, error) {
	if !strings.HasPrefix(p.Code, section) && (section != "fact." || !strings.HasPrefix(p.Code, "effect.")) {
		return "", fmt.Errorf("the code %q does not begin with %q", p.Code, section)
	}
	gaps := phraseGaps{Text: p.Text, Count: p.Count, Total: p.Total, phrase: p, action: action}
	items := make([]string, len(p.Items))
	for i, item := range p.Items {
		var err error
		if items[i], err = w.phrase(item, action, section); err != nil {
			return "", err
		}
	}
	gaps.Items = strings.Join(items, w.Say("language.comma"))
	if section == "summary." {
		gaps.Text, gaps.Items = display.Headline(gaps.Text), display.Headline(gaps.Items)
	}
	message, err := w.localizer.Localize(&i18n.LocalizeConfig{MessageID: p.Code, TemplateData: gaps, PluralCount: p.Count})
	if _, unknown := errors.AsType[*i18n.MessageNotFoundErr](err); unknown {
		return "", fmt.Errorf("this daemon does not know the code %q, and may need an upgrade", p.Code)
	} else if message == "" {
		return "", fmt.Errorf("%q names a command, a tool or a path that the request does not have", p.Code)
	}
	return message, nil
}

// phraseGaps is what the message of a phrase may name. The methods read the request itself, so that a summary cannot misstate it.
type phraseGaps struct {
	Text, Items  string
	Count, Total int
	phrase       wire.Phrase
	action       *store.Action
}

var errNotInRequest = errors.New("not in the request")

func headline(text string) (string, error) {
	if text == "" {
		return "", errNotInRequest
	}
	return display.Headline(text), nil
}

// Command is the start of the request's command.
func (g phraseGaps) Command() (string, error) {
	return headline(display.WithoutShell(g.action.Command))
}

// Tool is the request's tool.
func (g phraseGaps) Tool() (string, error) { return headline(g.action.Tool) }

// Path is the phrase's Text, which must be one of the request's paths, as seen from the request's folder.
func (g phraseGaps) Path() (string, error) {
	path := g.phrase.Text
	if !slices.Contains(g.action.Paths, path) {
		return "", errNotInRequest
	}
	if below, ok := strings.CutPrefix(path, g.action.Cwd); ok && g.action.Cwd != "" && len(below) > 1 && (below[0] == '/' || below[0] == '\\') {
		path = below[1:]
	}
	return headline(path)
}

// Size is the phrase's Bytes, as in "12 MB".
func (g phraseGaps) Size() string { return humanize.Bytes(uint64(max(g.phrase.Bytes, 0))) }
