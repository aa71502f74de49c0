package console

import (
	"embed"
	"fmt"
	"html/template"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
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
	words text.Words
	now   time.Time

	// Tab is the code of the current entry in the menu.
	Title, Tab string
	// Alert is a message about what the visitor just did. MailFault says that nobody can be asked.
	Alert, MailFault string
	// User and CSRF are empty for a visitor who is not signed in. MayAct is false for a viewer.
	User, CSRF string
	MayAct     bool
	// Live is the stream that says when to fetch Path again. With Poll, it is fetched at every sign of life.
	Live, Path string
	Poll       bool
	// Back is where the page's way back leads, and Onward where it goes by itself.
	Back, Onward string
	// Next is where the form for the key leads.
	Next string
	// Decided is the request that the visitor has just settled.
	Decided *lifecycle.Snapshot
}

func (f frame) When(t time.Time) string { return f.words.Time(t, f.now) }

// Moment is When to the second.
func (f frame) Moment(t time.Time) string { return f.words.Moment(t, f.now) }

func (f frame) Left(deadline time.Time) countdown {
	return countdown{max(int(deadline.Sub(f.now).Seconds()), 0)}
}

// countdown prints as live.js goes on to print it.
type countdown struct{ Seconds int }

func (c countdown) String() string {
	if c.Seconds < 3600 {
		return fmt.Sprintf("%d:%02d", c.Seconds/60, c.Seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", c.Seconds/3600, c.Seconds/60%60, c.Seconds%60)
}

// template parses a page for this visit, since its links depend on the login.
func (v *visit) template(name string) *template.Template {
	words := v.Words
	return template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"at":  v.at,
		"say": words.Say, "status": words.Status, "via": words.Via, "cause": words.Cause, "effect": words.Effect,
		"summary": words.Summary, "outcome": words.Outcome, "reach": words.Reach,
		"counting": func(code string, count int) string { return words.With(code, text.Args{Count: count}) },
		"naming":   func(code, name string) string { return words.With(code, text.Args{Text: name}) },
		"text":     prose, "line": line, "mailed": mailed, "brief": brief, "label": v.label, "code": code, "command": command, "diff": diff,
	}).ParseFS(files, "pages/layout.html", "pages/"+name+".html"))
}
