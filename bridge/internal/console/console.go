// Package console is the web view of the queue, for admins. It keeps no state
// about requests and decides nothing itself: each page is one or two calls of the engine.
package console

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/engine"
	"github.com/mayi/mayi/bridge/wire"
)

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// maxForm holds the longest note, at twelve bytes for each character.
	maxForm = 256 << 10
)

type console struct {
	engine    *engine.Engine
	log       *slog.Logger
	stopping  context.Context
	routes    http.ServeMux
	attempts  attempts
	templates templates
}

// New returns the console, to be served at the root. Its streams end with stopping.
func New(stopping context.Context, e *engine.Engine, log *slog.Logger) http.Handler {
	c := &console{engine: e, log: log, stopping: stopping}
	for pattern, handle := range map[string]func(*visit){
		"GET /{$}":                     signedIn((*visit).queue),
		"GET /history":                 signedIn((*visit).history),
		"GET /requests/{id}":           signedIn((*visit).request),
		"POST /requests/{id}/decision": signedIn((*visit).decide),
		"GET /grants":                  signedIn((*visit).grants),
		"POST /grants/{id}/revoke":     signedIn((*visit).revoke),
		"GET /mail":                    signedIn((*visit).mail),
		"GET /live":                    signedIn((*visit).live),
		"POST /logout":                 signedIn((*visit).logOut),
		"GET /login":                   (*visit).loginForm,
		"POST /login":                  (*visit).logIn,
		"GET /login/{link}":            (*visit).followLink,
		"GET /assets/{name}":           (*visit).asset,
	} {
		c.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { handle(c.visit(w, r)) })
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
	switch v, cfg := c.visit(w, r), c.engine.Config(); {
	case !knownHost(r, cfg):
		http.Error(w, v.Say("The console is not served under this host name. If it should be, set public_url in the daemon's settings.",
			"控制台不在此主机名下提供服务。如确需使用，请在配置中设置 public_url。"), http.StatusForbidden)
	case !sameOrigin(r, cfg):
		v.refuseForm()
	case r.Method == http.MethodPost && r.ParseForm() != nil:
		v.message(http.StatusBadRequest, v.Say("Nothing was done", "未执行任何操作"), v.Say("The form is too long or malformed.", "表单过长或格式有误。"))
	default:
		c.routes.ServeHTTP(w, r)
	}
}

// visit is one HTTP exchange.
type visit struct {
	*console
	display.Words
	w http.ResponseWriter
	r *http.Request
	// admin and session are set by signedIn.
	admin   engine.Caller
	session string
}

func (c *console) visit(w http.ResponseWriter, r *http.Request) *visit {
	return &visit{console: c, Words: display.Words{Language: c.engine.Config().Language}, w: w, r: r}
}

func (v *visit) asset() { http.ServeFileFS(v.w, v.r, files, "assets/"+v.r.PathValue("name")) }

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }

// show renders a page whole before it sends any of it: half a request must never be shown.
func show[Data any](v *visit, status int, name string, f frame, data Data) {
	f.words = v.Words
	if v.session != "" {
		f.Admin, f.CSRF = v.admin.Name(), csrfToken(v.session)
	}
	var body bytes.Buffer
	if err := v.templates.get(name, v.Words).Execute(&body, page[Data]{f, data}); err != nil {
		v.log.Error("a console page failed", "page", name, "error", err)
		http.Error(v.w, "The page failed; the daemon's log has the cause.", http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // a browser that has gone needs no answer
}

func (v *visit) message(status int, title, text string) {
	show(v, status, "message", frame{Title: title, Alert: text}, struct{}{})
}

func codeOf(err error) wire.Code {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal.Code
	}
	return ""
}

// failed shows an error of the engine, and reports whether there was one.
func (v *visit) failed(err error) bool {
	switch code := codeOf(err); {
	case err == nil:
		return false
	case code == wire.CodeUnauthorized:
		v.redirect("/login")
	case code == wire.CodeNotFound:
		v.message(http.StatusNotFound, v.Say("Not found", "未找到"), v.Say("There is no such request, or it is no longer kept.", "该请求不存在，或已过保留期。"))
	case code == wire.CodeInvalidRequest:
		v.message(http.StatusBadRequest, v.Say("This address is not valid", "地址无效"), v.Say("Its status or page is not one that the console knows.", "其中的状态或页码无法识别。"))
	default:
		v.message(http.StatusServiceUnavailable, v.Say("The store cannot be reached", "存储暂不可用"), v.Say("Try again. The daemon's log has the cause.", "请稍后重试，原因见守护进程的日志。"))
	}
	return true
}
