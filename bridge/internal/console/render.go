package console

import (
	"embed"
	"fmt"
	"html/template"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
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
	words display.Words
	now   time.Time

	Title, Tab string
	// Alert is a message about what the visitor just did, or about a fault.
	Alert string
	// Admin and CSRF are empty for a visitor who is not signed in.
	Admin, CSRF string
	// Live is the stream that says when to fetch Path again. A fetched page with another State replaces the one shown.
	Live, Path, State string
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

// templates parses each page, in each language, when it is first shown. The zero value is ready.
type templates struct{ parsed sync.Map }

func (t *templates) get(name string, words display.Words) *template.Template {
	key := name + " " + string(words.Language)
	if parsed, ok := t.parsed.Load(key); ok {
		return parsed.(*template.Template)
	}
	parsed := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"say": words.Say, "status": words.Status, "via": func(via string) string { return grounds(words, wire.Via(via)) },
		"text": text, "line": line, "mailed": mailed, "brief": brief, "label": label, "code": code, "diff": diff,
	}).ParseFS(files, "pages/layout.html", "pages/"+name+".html"))
	t.parsed.Store(key, parsed)
	return parsed
}

// grounds names the cause of an outcome in a word or two.
func grounds(w display.Words, via wire.Via) string {
	switch via {
	case wire.ViaHuman:
		return w.Say("by a person", "人工决定")
	case wire.ViaRule:
		return w.Say("by rule", "按规则")
	case wire.ViaTier:
		return w.Say("by tier", "按权限级别")
	case wire.ViaGrant:
		return w.Say("by grant", "按授权")
	case wire.ViaCancelled:
		return w.Say("withdrawn", "已撤回")
	case wire.ViaTimeout:
		return w.Say("timed out", "超时")
	case wire.ViaTransport:
		return w.Say("mail was down", "邮件不通")
	case wire.ViaPermanentFailure:
		return w.Say("nobody to ask", "无人可问")
	}
	return ""
}
