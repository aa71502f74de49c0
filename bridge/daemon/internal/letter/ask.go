package letter

import (
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// ask writes a request, or its reminder. All that bears on the decision comes before the buttons.
func (l *letter) ask() {
	l.opening()
	l.action()
	l.activity()
	switch prompt := l.request.Kind.Mail.Prompt; {
	case l.request.NoReply:
	case len(l.request.Options) > 0:
		l.offerOptions()
	case prompt != "":
		l.add(styleProse, l.Say(prompt))
	default:
		l.offerAnswers()
	}
	l.othersWaiting()
	l.offerStop()
	l.facts()
}

func (l *letter) opening() {
	heading := l.With(l.request.Kind.Mail.Heading, text.Args{Who: display.Line(l.request.Key)})
	style := styleSmall
	if effects := l.effects(3); effects != "" {
		heading, style = l.With("letter.lead", text.Args{Text: effects, Who: heading}), styleLead
	}
	if l.mail.Kind == store.MailReminder {
		heading = l.With("letter.reminder", text.Args{Text: heading})
	}
	l.add(style, heading)
	l.summary(summaryRoom)
	l.deadline()
	if l.approver.Escalated {
		l.add(styleProse, l.Say("letter.escalated"))
	}
	l.quorum()
}

// effects says why the mail came: the gravest of the effects that people are asked about.
// A request that only has a summary does nothing that mayi could name.
func (l *letter) effects(most int) string {
	r := l.request
	if r.Command == "" && r.Tool == "" && len(r.Paths) == 0 {
		return ""
	}
	var words []string
	for _, name := range r.AskedFor[:min(len(r.AskedFor), most)] {
		if len(words) == 0 || config.Effect(name) != config.EffectRead {
			words = append(words, l.Effect(name))
		}
	}
	return strings.Join(words, " · ")
}

func (l *letter) deadline() {
	if l.request.NoReply {
		l.add(styleProse, l.Say("letter.no_reply"))
		return
	}
	at := l.request.ExpiresAt
	l.add(styleProse, l.With(l.request.Kind.Mail.Deadline, text.Args{Text: l.Time(at, l.now), Span: at.Sub(l.now)}))
}

func (l *letter) summary(room room) {
	style := styleTitle
	if columns(l.shown.Summary) > 160 || strings.Count(l.shown.Summary, "\n") > 2 {
		style = styleQuote
	}
	l.excerpt(style, "", display.Text(l.shown.Summary), room)
}

func (l *letter) quorum() {
	if l.request.Quorum > 1 {
		l.add(styleProse, l.With("letter.quorum", text.Args{Total: l.request.Quorum, Count: len(l.request.Agreed())}))
	}
}

func (l *letter) action() {
	request, shown := l.request, l.shown
	if request.Opaque {
		l.add(styleWarning, l.Say("label.opaque"))
	}
	if columns(request.Command) > textColumns || strings.Contains(request.Command, "\n") {
		l.excerpt(styleMarked, l.Say("label.needs_you"), display.Text(strings.Join(shown.Marked, "\n")), markedRoom)
	}
	l.excerpt(styleCommand, l.Say("label.command"), display.Text(request.Command), commandRoom)
	l.excerpt(styleCode, l.Say("label.paths"), eachOnALine(shown.Paths), pathsRoom)
	if request.Kind.Permission && !request.Kind.Markdown {
		l.excerpt(styleCode, l.Say("label.folder"), display.Line(request.Cwd), folderRoom)
	}
	var facts []string
	for _, fact := range shown.Facts {
		facts = append(facts, strings.TrimSpace(display.Line(fact.Label)+"\n"+display.Text(fact.Body)))
	}
	l.excerpt(styleQuote, "", strings.Join(facts, "\n"), factsRoom)
	l.excerpt(styleQuote, l.Say("label.why"), display.Text(shown.Why), whyRoom)
	l.excerpt(styleQuote, l.Say("label.goal"), display.Text(request.Goal), goalRoom)
	switch {
	case request.Kind.Markdown:
		l.excerpt(styleMarkdown, l.Say("label.content"), display.Text(request.Content), markdownRoom)
	case display.IsDiff(request.Content):
		l.excerpt(styleDiff, l.Say("label.changes"), display.Text(request.Content), contentRoom)
	default:
		l.excerpt(styleCode, l.Say("label.content"), display.Text(request.Content), contentRoom)
	}
	switch {
	case shown.DetailIsProse:
		l.excerpt(styleQuote, l.Say("label.detail"), display.Text(shown.Detail), detailRoom)
	case shown.Detail != "":
		l.excerpt(styleCode, l.Say("label.detail"), display.Text(shown.Detail), detailRoom)
	case request.Command == "" && request.Content == "" && len(request.Paths) == 0:
		// Rules look at the arguments, so a person must be able to.
		l.excerpt(styleCode, l.Say("label.detail"), display.Text(display.Detail(request.Arguments)), detailRoom)
	}
}

// activity tells what the session did since its last report.
func (l *letter) activity() {
	activity := l.request.Activity
	if activity == nil {
		return
	}
	l.add(styleProse, l.With("letter.activity", text.Args{Count: activity.Passed, Total: activity.Approved}))
	var lines []string
	for _, denied := range l.mail.Denied {
		outcome := l.Status(denied.Status) + " · " + l.Via(denied.Via)
		lines = append(lines, l.With("language.labelled", text.Args{Who: outcome, Text: shorten(display.Line(l.Summary(denied)), 120)}))
	}
	l.excerpt(styleQuote, l.Say("letter.not_done"), strings.Join(lines, "\n"), deniedRoom)
	if activity.MoreDenied > 0 {
		l.add(styleProse, l.With("letter.more_not_done", text.Args{Count: activity.MoreDenied}))
	}
}

func (l *letter) othersWaiting() {
	code := "letter.others_wait"
	if l.mail.MoreWaiting {
		code = "letter.more_wait"
	}
	if l.mail.OthersWaiting > 0 {
		l.add(styleProse, l.With(code, text.Args{Count: l.mail.OthersWaiting}))
	}
}

func eachOnALine(values []string) string {
	var lines strings.Builder
	for _, value := range values {
		lines.WriteString(display.Line(value) + "\n")
	}
	return lines.String()
}

func (l *letter) facts() {
	r := l.request
	var lines []string
	for _, fact := range [][2]string{
		{"label.project", r.ProjectID}, {"label.branch", r.Branch}, {"label.actor", r.Actor}, {"label.commit", r.Commit}, {"label.link", r.Link},
		{"label.task", r.TaskID}, {"label.tool", r.Tool}, {"label.session", r.SessionID}, {"label.rule", l.Cause(r.Rule)}, {"label.request", r.ID},
	} {
		if fact[1] != "" {
			lines = append(lines, l.With("language.labelled", text.Args{Who: l.Say(fact[0]), Text: display.Line(fact[1])}))
		}
	}
	l.excerpt(styleFacts, "", strings.Join(lines, "\n"), factsRoom)
}
