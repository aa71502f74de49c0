package letter

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// A fact's label and body hold the words of an agent or a repository, so they stand behind the bar like any such text.
// A body is indented, and so cannot pass for a label.
const (
	bodyIndent  = "  "
	warningSign = "⚠ "
)

// The first screen has every warning, and of the rest this many facts, each with this many lines of its body.
const (
	mainFactCount = 5
	mainFactLines = 3
	// reportBodies is how many bodies a report begins with, besides those of warnings. The agent's own words are still to come.
	reportBodies = 1
	// mainFactColumns bounds such a line, and a label.
	mainFactColumns = 160
)

// mainFacts shows what matters most, and keeps for furtherFacts each fact that it has not shown whole.
func (l *letter) mainFacts() {
	var main []string
	others, bodies := 0, 0
	for _, fact := range l.shown.Facts {
		lines := factLines(fact)
		if !fact.Warning {
			others++
		}
		if others > mainFactCount {
			l.further = append(l.further, lines...)
			continue
		}
		brief := l.inBrief(lines)
		if l.request.Kind.Report && !fact.Warning && len(lines) > 1 {
			if bodies++; bodies > reportBodies {
				brief = brief[:1]
			}
		}
		if main = append(main, brief...); !slices.Equal(brief, lines) {
			l.further = append(l.further, lines...)
		}
	}
	l.excerpt(styleFacts, l.Say("label.facts"), strings.Join(main, "\n"), mainFactsRoom)
	if others > mainFactCount {
		l.add(styleSmall, l.With("letter.more_facts", text.Args{Count: others - mainFactCount}))
	}
	if r := l.request; len(r.Commits) > 0 && (!r.NoReply || r.Runner != "") {
		l.add(styleSmall, l.Say("letter.patch_offer"))
	}
}

// warnings repeats them, without their bodies, in a mail that asks once more.
func (l *letter) warnings() {
	var lines []string
	for _, fact := range l.shown.Facts {
		if fact.Warning {
			lines = append(lines, factLines(fact)[0])
		}
	}
	l.excerpt(styleFacts, l.Say("label.facts"), strings.Join(lines, "\n"), recapRoom)
}

func (l *letter) furtherFacts() {
	l.excerpt(styleFacts, l.Say("label.further_facts"), strings.Join(l.further, "\n"), furtherFactsRoom)
}

func factLines(fact wire.Fact) []string {
	lines := []string{strings.TrimLeft(display.Line(fact.Label), " ")}
	if fact.Warning {
		lines[0] = warningSign + lines[0]
	}
	if fact.Body != "" {
		for _, line := range display.Lines(display.Text(fact.Body)) {
			lines = append(lines, bodyIndent+line)
		}
	}
	return lines
}

// inBrief is a fact's label and the start of its body. Two lines more take hardly more room than word of them would.
func (l *letter) inBrief(lines []string) (brief []string) {
	kept := len(lines)
	if kept > 1+mainFactLines+2 {
		kept = 1 + mainFactLines
	}
	for _, line := range lines[:kept] {
		brief = append(brief, shorten(line, mainFactColumns))
	}
	if kept < len(lines) {
		brief = append(brief, bodyIndent+l.With("letter.more_lines", text.Args{Count: len(lines) - kept}))
	}
	return brief
}
