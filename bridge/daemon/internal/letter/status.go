package letter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/store"
)

// status writes a paragraph for each live session, and lists the projects.
func (l *letter) status() {
	status := l.mail.Status
	l.add(styleHeading, l.With("status_mail.sessions", text.Args{Count: len(status.Sessions) + status.More}))
	for _, session := range status.Sessions {
		lines := []string{l.labelled("label.task", session.Task)}
		if session.Goal != session.Task {
			lines = append(lines, l.labelled("status_mail.instruction", session.Goal))
		}
		if session.Last != nil && !slices.ContainsFunc(session.Waiting, func(r lifecycle.Snapshot) bool { return r.ID == session.Last.ID }) {
			lines = append(lines, l.labelled("status_mail.last", l.Time(session.Last.CreatedAt, l.now)+" · "+l.Summary(*session.Last)))
		}
		for _, waiting := range session.Waiting {
			lines = append(lines, l.labelled("status_mail.waits", l.Summary(waiting)))
		}
		lines = append(lines, l.labelled("label.session", session.ID))
		heading := dotted(l.Say("session."+string(session.State)), session.ProjectID, session.Host, cmp.Or(session.Machine, session.Key))
		l.excerpt(styleEntry, "", strings.TrimSpace(heading+"\n"+strings.Join(lines, "")), statusRoom)
	}
	if status.More > 0 {
		l.add(styleProse, l.With("letter.more_not_done", text.Args{Count: status.More}))
	}
	l.projects(status.Projects)
}

func (l *letter) projects(projects []lifecycle.Project) {
	if len(projects) == 0 {
		l.add(styleProse, l.Say("status_mail.no_projects"))
		return
	}
	var lines []string
	for _, project := range projects {
		line := dotted(project.Name, string(project.Tier), project.Machine)
		if project.Away {
			line += " · " + l.Say("session.offline")
		}
		lines = append(lines, line)
	}
	l.excerpt(styleQuote, l.Say("status_mail.projects"), strings.Join(lines, "\n"), statusRoom)
	l.add(styleProse, l.Say("status_mail.how_to_start"))
}

// labelled is one line of a list, with its line break, or nothing for an empty value.
func (l *letter) labelled(code, value string) string {
	if value == "" {
		return ""
	}
	return l.With("language.labelled", text.Args{Who: l.Say(code), Text: shorten(display.Line(display.Headline(value)), 160)}) + "\n"
}

func dotted(names ...string) string {
	var shown []string
	for _, name := range names {
		if name != "" {
			shown = append(shown, shorten(display.Line(name), 40))
		}
	}
	return strings.Join(shown, " · ")
}

// fate tells what became of a mail's words, for the kinds that need only two sentences.
func (l *letter) fate() {
	l.add(styleHeading, l.Say("fate."+string(l.mail.Kind)))
	l.add(styleProse, l.Say("fate_detail."+string(l.mail.Kind)))
	if l.mail.Cause != nil && l.hadNoEffect() {
		l.excerpt(styleQuote, "", display.Line(l.With("letter.unclear_because", text.Args{Because: []store.Cause{*l.mail.Cause}})), recapRoom)
	}
	l.excerpt(styleQuote, l.Say("letter.you_wrote"), display.Text(l.mail.Typed), recapRoom)
}
