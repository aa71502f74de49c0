package letter

import (
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// ask writes a request, or its reminder. What would happen comes first, then what mayi saw, and then the
// answers. What the agent says of itself, and all that is only for looking up, comes after them.
func (l *letter) ask() {
	l.opening()
	l.action()
	if r := l.request; r.Command == "" && !r.Kind.Markdown && !slices.ContainsFunc(r.Facts, func(fact wire.Fact) bool { return fact.Warning }) {
		l.content() // it is what would happen
		l.mainFacts()
	} else {
		l.mainFacts()
		l.content()
	}
	l.activity()
	if l.approver.Escalated {
		l.add(styleProse, l.Say("letter.escalated"))
	}
	l.quorum()
	switch prompt := l.request.Kind.Mail.Prompt; {
	case l.request.NoReply:
	case len(l.request.Options) > 0:
		l.offerOptions()
	case prompt != "":
		l.add(styleProse, l.Say(prompt))
	default:
		l.offerAnswers()
	}
	l.deadline()
	l.othersWaiting()
	l.excerpt(styleQuote, l.Say("label.why"), display.Prose(l.shown.Why), whyRoom)
	l.excerpt(styleQuote, l.Say("label.goal"), display.Prose(l.request.Goal), goalRoom)
	l.furtherFacts()
	l.offerStop()
	l.references()
}

func (l *letter) opening() {
	asker := l.With("letter.agent", text.Args{Text: display.Line(l.request.Key)})
	if l.isPlainName(l.request.Host, " ") && len(strings.Fields(l.request.Host)) <= 3 {
		asker = l.With("letter.host_of", text.Args{Who: l.request.Host, Text: display.Line(l.request.Key)})
	}
	heading, style := l.With(l.request.Kind.Mail.Heading, text.Args{Who: asker}), styleSmall
	if effects := l.effects(3); effects != "" {
		heading, style = l.With("letter.lead", text.Args{Text: effects, Who: heading}), styleLead
	} else if l.request.Kind.Own {
		style = styleLead
	}
	if l.mail.Kind == store.MailReminder {
		heading = l.With("letter.reminder", text.Args{Text: heading})
	}
	l.add(style, heading)
	if !l.summaryIsTheCommand() && !l.summaryOpensContent() {
		l.summary()
	}
}

// summaryIsTheCommand reports whether the summary would only repeat the command.
func (l *letter) summaryIsTheCommand() bool {
	r := l.request
	return r.Command != "" && (r.Summary == r.Command || r.Phrase != nil && r.Phrase.Code == "summary.run")
}

// summaryOpensContent reports whether the summary was taken from the first lines of a report or a plan.
func (l *letter) summaryOpensContent() bool {
	r := l.request
	title := r.Summary
	if r.Phrase != nil && r.Phrase.Code == "summary.plan" {
		title = r.Phrase.Text
	}
	return r.Kind.Markdown && title == display.Title(r.Content)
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
		l.add(styleSmall, l.Say("letter.no_reply"))
		return
	}
	if !l.request.Pending() {
		l.add(styleSmall, l.Say("letter.went_on"))
		return
	}
	at := l.request.ExpiresAt
	l.add(styleSmall, l.With(l.request.Kind.Mail.Deadline, text.Args{Text: l.Time(at, l.now), Span: at.Sub(l.now)}))
}

func (l *letter) summary() {
	style := styleTitle
	if columns(l.shown.Summary) > 160 || strings.Count(l.shown.Summary, "\n") > 2 {
		style = styleQuote
	}
	l.excerpt(style, "", display.Prose(l.shown.Summary), summaryRoom)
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
	// The title of a call on one file has its path already.
	if len(shown.Paths) != 1 || request.Phrase == nil || request.Phrase.Text != shown.Paths[0] || strings.HasSuffix(shown.Summary, ellipsis) {
		l.excerpt(styleCode, l.Say("label.paths"), eachOnALine(shown.Paths), pathsRoom)
	}
	if request.Kind.Permission && !request.Kind.Markdown && request.Cwd != "" {
		l.excerpt(styleAside, "", l.With("letter.place", text.Args{Text: display.Line(request.Cwd), Who: display.Line(request.Branch)}), folderRoom)
	}
}

func (l *letter) content() {
	request, shown := l.request, l.shown
	switch {
	case request.Kind.Markdown && len(shown.Facts) == 0:
		l.excerpt(styleMarkdown, "", display.Prose(request.Content), markdownRoom)
	case request.Kind.Markdown:
		l.excerpt(styleMarkdown, l.Say("label.own_words"), display.Prose(request.Content), markdownRoom)
	case request.Kind.Own:
		l.excerpt(styleQuote, "", display.Prose(request.Content), contentRoom)
	case display.IsDiff(request.Content):
		l.excerpt(styleDiff, l.Say("label.changes"), display.Text(request.Content), contentRoom)
	default:
		l.excerpt(styleCode, l.Say("label.content"), display.Text(request.Content), contentRoom)
	}
	style := styleCode
	if shown.DetailIsProse {
		style = styleQuote
	}
	l.excerpt(style, l.Say("label.detail"), display.Text(shown.Detail), detailRoom)
}

// activity tells what the session did since its last report.
func (l *letter) activity() {
	activity := l.request.Activity
	if activity == nil {
		return
	}
	var lines []string
	for _, denied := range l.mail.Denied {
		outcome := l.Status(denied.Status) + " · " + l.Via(denied.Via)
		lines = append(lines, l.With("language.labelled", text.Args{Who: outcome, Text: shorten(display.Line(l.Summary(denied)), 120)}))
	}
	l.excerpt(styleQuote, l.Say("letter.not_done"), strings.Join(lines, "\n"), deniedRoom)
	if activity.MoreDenied > 0 {
		l.add(styleProse, l.With("letter.more_not_done", text.Args{Count: activity.MoreDenied}))
	}
	lines = nil
	for _, parked := range l.mail.Parked {
		lines = append(lines, shorten(display.Line(l.Summary(parked)), 120))
	}
	l.excerpt(styleQuote, l.Say("letter.parked"), strings.Join(lines, "\n"), deniedRoom)
	l.add(styleSmall, l.With("letter.activity", text.Args{Count: activity.Passed, Total: activity.Approved}))
	if activity.Confined > 0 {
		l.add(styleSmall, l.With("letter.ran_confined", text.Args{Count: activity.Confined}))
	}
}

func (l *letter) othersWaiting() {
	code := "letter.others_wait"
	if l.mail.MoreWaiting {
		code = "letter.more_wait"
	}
	if l.mail.OthersWaiting > 0 {
		l.add(styleSmall, l.With(code, text.Args{Count: l.mail.OthersWaiting}))
	}
}

func eachOnALine(values []string) string {
	var lines strings.Builder
	for _, value := range values {
		lines.WriteString(display.Line(value) + "\n")
	}
	return lines.String()
}

// references lists the names by which the request can be looked up.
func (l *letter) references() {
	r := l.request
	if r.Kind.Permission && !r.Kind.Markdown && r.Cwd != "" {
		r.Branch = "" // it stands beside the folder
	}
	if r.Phrase != nil {
		r.Tool = "" // the summary says what kind of call it is
	}
	if columns(r.ProjectID) <= projectColumns {
		r.ProjectID = "" // the subject has it
	}
	var lines []string
	for _, reference := range [][2]string{
		{"label.project", r.ProjectID}, {"label.machine", l.mail.Machine}, {"label.branch", r.Branch}, {"label.actor", r.Actor}, {"label.commit", r.Commit}, {"label.link", r.Link},
		{"label.task", r.TaskID}, {"label.tool", r.Tool}, {"label.rule", l.Cause(r.Rule)}, {"label.session", r.SessionID}, {"label.request", r.ID},
	} {
		if reference[1] != "" {
			lines = append(lines, l.With("language.labelled", text.Args{Who: l.Say(reference[0]), Text: display.Line(reference[1])}))
		}
	}
	l.excerpt(styleReferences, "", strings.Join(lines, "\n"), referencesRoom)
}
