package letter

import (
	"strings"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/text"
	"github.com/mayi/mayi/store"
)

// ask writes a request, or its reminder. All that bears on the decision comes before the buttons.
func (l *letter) ask() {
	l.opening()
	l.action()
	if prompt := l.request.Kind.Mail.Prompt; prompt != "" {
		l.add(styleProse, l.Say(prompt))
	} else {
		l.options()
	}
	l.offerStop()
	l.facts()
	l.footer()
}

func (l *letter) opening() {
	heading := l.With(l.request.Kind.Mail.Heading, text.Args{Who: display.Line(l.request.Key)})
	if l.mail.Kind == store.MailReminder {
		heading = l.With("letter.reminder", text.Args{Text: heading})
	}
	l.add(styleSmall, heading)
	l.summary(summaryRoom)
	l.deadline()
	if l.approver.Escalated {
		l.add(styleProse, l.Say("letter.escalated"))
	}
	l.quorum()
}

func (l *letter) deadline() {
	at := l.request.ExpiresAt
	l.add(styleProse, l.With(l.request.Kind.Mail.Deadline, text.Args{Text: l.Time(at, l.now), Span: at.Sub(l.now)}))
}

func (l *letter) summary(room room) {
	style := styleTitle
	if summary := l.request.Summary; columns(summary) > 160 || strings.Count(summary, "\n") > 2 {
		style = styleQuote
	}
	l.excerpt(style, "", display.Text(l.request.Summary), room)
}

func (l *letter) quorum() {
	if l.request.Quorum > 1 {
		l.add(styleProse, l.With("letter.quorum", text.Args{Total: l.request.Quorum, Count: len(l.request.Agreed())}))
	}
}

func (l *letter) action() {
	request := l.request
	l.excerpt(styleCode, l.Say("label.command"), display.Text(request.Command), commandRoom)
	l.excerpt(styleCode, l.Say("label.folder"), display.Line(request.Cwd), folderRoom)
	l.excerpt(styleCode, l.Say("label.paths"), eachOnALine(request.Paths), pathsRoom)
	if display.IsDiff(request.Content) {
		l.excerpt(styleDiff, l.Say("label.changes"), display.Text(request.Content), contentRoom)
	} else {
		l.excerpt(styleCode, l.Say("label.content"), display.Text(request.Content), contentRoom)
	}
	style := styleCode
	if strings.HasPrefix(string(request.Detail), `"`) {
		style = styleQuote
	}
	l.excerpt(style, l.Say("label.detail"), display.Text(display.Detail(request.Detail)), detailRoom)
}

func eachOnALine(values []string) string {
	var lines strings.Builder
	for _, value := range values {
		lines.WriteString(display.Line(value) + "\n")
	}
	return lines.String()
}

// options offers the answers. Its sentences have their allow words early and in
// quotation marks, where no client's wrapping brings one to the start of a line.
func (l *letter) options() {
	l.choices(true)
	l.coverage("letter.always_would")
	if l.request.Quorum > 1 && l.request.Offer != nil && !l.request.OnceOnly {
		l.add(styleProse, l.Say("letter.always_needs_all"))
	}
	if l.request.Confirm {
		l.add(styleSmall, l.Say("letter.word_alone"))
	} else {
		l.add(styleSmall, l.Say("letter.begin_with_word"))
	}
	l.add(styleSmall, l.Say("letter.other_language"))
}

func (l *letter) choices(withAlways bool) {
	choices := []choice{{l.Say("letter.word_allow"), l.Say("letter.choice_allow"), "yes"}}
	if withAlways {
		choices = append(choices, choice{l.Say("letter.word_always"), l.Say("letter.choice_always"), "plain"})
	}
	choices = append(choices, choice{l.Say("letter.word_deny"), l.Say("letter.choice_deny"), "no"})
	l.blocks = append(l.blocks, block{style: styleChoices, choices: choices})
}

// coverage says what "always" reaches, in the sentence that code names.
func (l *letter) coverage(code string) {
	l.add(styleProse, l.With(code, text.Args{Text: l.Always(l.request, l.toolName(), l.cfg.Grants.TTL)}))
	if offer := l.request.Offer; offer != nil && !l.request.OnceOnly && !l.request.Gateway {
		l.excerpt(styleCode, "", eachOnALine(offer.Commands), coveredRoom)
	}
}

// toolName is the tool's name if that is plain enough to stand in one of mayi's own sentences.
func (l *letter) toolName() string {
	tool := display.Line(l.request.Tool)
	unusual := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	}
	if tool == "" || len(tool) > 40 || strings.ContainsFunc(tool, unusual) || l.margin.holdsAllowWord(tool) {
		return l.Say("letter.this_tool")
	}
	return tool
}

func (l *letter) offerStop() {
	if l.request.SessionID != "" {
		l.add(styleSmall, l.Say("letter.stop_session"))
	} else if l.request.Pending() {
		l.add(styleSmall, l.Say("letter.stop_request"))
	}
}

func (l *letter) facts() {
	var lines []string
	for _, fact := range [][2]string{
		{"label.project", l.request.ProjectID},
		{"label.task", l.request.TaskID},
		{"label.tool", l.request.Tool},
		{"label.session", l.request.SessionID},
		{"label.rule", l.Cause(l.request.Rule)},
		{"label.request", l.request.ID},
	} {
		if fact[1] != "" {
			lines = append(lines, l.With("language.labelled", text.Args{Who: l.Say(fact[0]), Text: display.Line(fact[1])}))
		}
	}
	l.excerpt(styleFacts, "", strings.Join(lines, "\n"), factsRoom)
}
