package console

import (
	"embed"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/store"
)

//go:embed pages assets
var files embed.FS

// page is what a template sees.
type page[Data any] struct {
	frame
	Data Data
}

// frame is the part of a page that the layout uses.
type frame struct {
	now time.Time

	// Tab is the code of the current entry in the menu.
	Title, Tab string
	// Alert is a message about what the visitor just did. MailFault says that nobody can be asked.
	Alert, MailFault string
	// User is empty for a visitor who is not signed in.
	User string
	// A Live page fetches Path again and again. With a Version, it gets a page only when that has changed.
	Live          bool
	Path, Version string
	// Back is where the page's way back leads, and Onward where it goes by itself.
	Back, Onward string
	// Next is where the form for the key leads.
	Next string
	// Decided is the request that the visitor has just settled.
	Decided *lifecycle.Snapshot
	// Sent names the box whose words have just been taken, and Draft is words that were not.
	Sent, Draft string
}

// countdown prints as live.js goes on to print it.
type countdown struct{ Seconds int }

func (c countdown) String() string {
	if c.Seconds < 3600 {
		return fmt.Sprintf("%d:%02d", c.Seconds/60, c.Seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", c.Seconds/3600, c.Seconds/60%60, c.Seconds%60)
}

// template parses a page for this visit, since its links and buttons depend on the login.
func (v *visit) template(name string, f frame) *template.Template {
	return template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"at": v.at, "mayAct": v.user.IsAdmin, "csrf": func() string { return csrfToken(v.login) },

		"when":   func(t time.Time) string { return v.Time(t, f.now) },
		"moment": func(t time.Time) string { return v.Moment(t, f.now) },
		"left":   func(deadline time.Time) countdown { return countdown{max(int(deadline.Sub(f.now).Seconds()), 0)} },

		"say": v.Say, "status": v.Status, "via": v.Via, "cause": v.Cause, "effect": v.Effect,
		"summary": v.Summary, "outcome": v.Outcome, "reach": v.Reach, "trouble": v.trouble, "look": lookOf,
		"counting": func(code string, count int) string { return v.With(code, text.Args{Count: count}) },
		"naming":   func(code, name string) string { return v.With(code, text.Args{Text: name}) },

		"text": prose, "line": line, "mailed": mailed, "brief": brief, "headline": headline, "excerpt": excerpt,
		"lines": lines, "code": code, "command": command, "diff": diff, "markdown": rendered,
		"label": v.label, "history": v.sessionHistory, "contains": strings.Contains, "handle": store.SessionHandle,
	}).ParseFS(files, "pages/layout.html", "pages/*parts.html", "pages/"+name+".html"))
}
