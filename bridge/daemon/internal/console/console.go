// Package console is the web view of the queue, for admins and viewers. It keeps no state
// about requests and decides nothing itself: each page is one or two calls of the service.
package console

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// maxForm holds the longest note, at twelve bytes for each character.
	maxForm = 12*lifecycle.MaxNote + 16<<10
)

type console struct {
	service  *service.Service
	log      *slog.Logger
	routes   http.ServeMux
	attempts attempts
}

// New returns the console, to be served at the root.
func New(s *service.Service, log *slog.Logger) http.Handler {
	c := &console{service: s, log: log}
	for pattern, handle := range map[string]func(*visit){
		"GET /{$}":                        signedIn((*visit).queue),
		"GET /sessions":                   signedIn((*visit).sessions),
		"GET /sessions/{handle}":          signedIn((*visit).session),
		"POST /sessions/{handle}/stop":    signedIn((*visit).stopSession),
		"POST /sessions/{handle}/resume":  signedIn((*visit).resumeSession),
		"POST /sessions/{handle}/message": signedIn((*visit).sendMessage),
		"POST /tasks":                     signedIn((*visit).startTask),
		"GET /history":                    signedIn((*visit).history),
		"GET /requests/{id}":              signedIn((*visit).request),
		"POST /requests/{id}/decision":    signedIn((*visit).decide),
		"GET /grants":                     signedIn((*visit).grants),
		"POST /grants/{id}/revoke":        signedIn((*visit).revoke),
		"GET /mail":                       signedIn((*visit).mail),
		"POST /logout":                    (*visit).logOut,
		"GET /login":                      (*visit).loginForm,
		"POST /login":                     (*visit).logIn,
		"GET /login/{link}":               (*visit).followLink,
		"GET /assets/{name}":              (*visit).asset,
		"/":                               (*visit).unknown,
	} {
		serve := func(w http.ResponseWriter, r *http.Request) { handle(c.visit(w, r)) }
		c.routes.HandleFunc(pattern, serve)
		c.routes.HandleFunc(strings.Replace(pattern, "/", rootPrefix+"{root}/", 1), serve)
	}
	return c
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, forms would be sent with Origin: null
	header.Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	v, cfg := c.visit(w, r), c.service.Config()
	switch {
	case !knownHost(r, cfg):
		http.Error(w, v.Say("console.unknown_host"), http.StatusForbidden)
	case !sameOrigin(r, cfg):
		v.refuseForm()
	case r.Method == http.MethodPost && r.ParseForm() != nil:
		v.message(http.StatusBadRequest, "console.nothing_done", "console.bad_form")
	default:
		c.routes.ServeHTTP(w, r)
	}
}

// visit is one HTTP exchange.
type visit struct {
	*console
	text.Words
	w http.ResponseWriter
	r *http.Request
	// root is the start of the address, which names a login, or "". Elsewhere in this package, addresses are without it.
	root string
	// user, health and login, the cookie's secret, are set by signedIn.
	user   auth.Caller
	health service.Health
	login  string
}

func (c *console) visit(w http.ResponseWriter, r *http.Request) *visit {
	root, _ := cutRoot(r.URL.EscapedPath())
	return &visit{console: c, Words: c.service.Words(), w: w, r: r, root: root}
}

// at is a page's address for the browser.
func (v *visit) at(address string) string { return v.root + address }

// path is that of the page that is asked for.
func (v *visit) path() string { return strings.TrimPrefix(v.r.URL.EscapedPath(), v.root) }

// address is path with the query.
func (v *visit) address() string { return strings.TrimPrefix(v.r.URL.RequestURI(), v.root) }

func (v *visit) asset() {
	name := "assets/" + v.r.PathValue("name")
	if _, err := fs.Stat(files, name); err != nil {
		v.unknown()
		return
	}
	http.ServeFileFS(v.w, v.r, files, name)
}

// unknown answers any other address, and that of a form when a browser loads it as a page.
func (v *visit) unknown() {
	posted := v.r.Clone(v.r.Context())
	posted.Method = http.MethodPost
	if _, pattern := v.routes.Handler(posted); strings.HasSuffix(pattern, "/") {
		v.message(http.StatusNotFound, "console.not_found", "console.no_such_page")
		return
	}
	v.w.Header().Set("Allow", http.MethodPost)
	f := frame{Title: v.Say("console.nothing_done"), Alert: v.Say("console.only_for_forms")}
	if request, found := strings.CutSuffix(v.path(), "/decision"); found {
		f.Back = request
	}
	show(v, http.StatusMethodNotAllowed, "message", f, struct{}{})
}

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, v.at(path), http.StatusSeeOther) }

// show renders a page whole before it sends any of it: half a request must never be shown.
func show[Data any](v *visit, status int, name string, f frame, data Data) {
	if v.login != "" {
		f.User = v.user.Name()
	}
	var body bytes.Buffer
	if err := v.template(name, f).Execute(&body, page[Data]{f, data}); err != nil {
		v.log.Error("a console page failed", "page", name, "error", err)
		http.Error(v.w, v.Say("console.page_failed"), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // a browser that has gone needs no answer
}

// frame begins a page that is kept up to date. tab is the code of its title.
func (v *visit) frame(tab string) frame {
	return frame{now: v.health.Now.In(v.service.Location()), Title: v.Say(tab), Tab: tab, Live: true, Path: v.address(), MailFault: v.mailFault()}
}

// unchanged gives a page a version that follows from what it shows. If the browser has that already, it says so and reports true.
func (v *visit) unchanged(f *frame, shown ...any) bool {
	state, _ := json.Marshal(append(shown, f.MailFault, f.Title, f.now.Truncate(time.Hour))) // plain records always encode
	f.Version = strconv.Quote(derive("version", string(state))[:16])
	if v.r.Header.Get("If-None-Match") != f.Version {
		return false
	}
	v.w.WriteHeader(http.StatusNotModified)
	return true
}

// message shows a page with only a title and a sentence, given by their codes.
func (v *visit) message(status int, title, sentence string) {
	show(v, status, "message", frame{Title: v.Say(title), Alert: v.Say(sentence)}, struct{}{})
}

func codeOf(err error) wire.Code {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal.Code
	}
	return ""
}

// refusalOf words an error that says why a form was not taken. It is empty for any other.
func (v *visit) refusalOf(err error) string {
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code == wire.CodeInvalidRequest {
		return v.With("console.not_sent", text.Args{Text: refusal.Detail})
	}
	return ""
}

// failed shows an error of the service, and reports whether there was one.
func (v *visit) failed(err error) bool {
	code := codeOf(err)
	switch {
	case err == nil:
		return false
	case code == wire.CodeUnauthorized:
		v.turnAway()
	case code == wire.CodeForbidden:
		v.message(http.StatusForbidden, "console.nothing_done", "console.only_viewing")
	case code == wire.CodeNotFound:
		v.message(http.StatusNotFound, "console.not_found", "console.no_such_record")
	case code == wire.CodeInvalidRequest:
		v.message(http.StatusBadRequest, "console.bad_address", "console.bad_address_detail")
	default:
		v.message(http.StatusServiceUnavailable, "console.store_down", "console.store_down_detail")
	}
	return true
}
