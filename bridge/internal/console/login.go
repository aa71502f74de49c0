package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/internal/engine"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
)

// LinkURL is where a browser redeems a secret from the engine's NewLink. r is the call that asked for it.
func LinkURL(r *http.Request, cfg *config.Config, secret string) string {
	base := cfg.PublicURL
	if base == "" && secure(r, cfg) {
		base = "https://" + r.Host
	} else if base == "" {
		base = "http://" + r.Host
	}
	return base + "/login/" + secret
}

// signedIn admits a visitor with a live session and, for a form, that session's CSRF token.
func signedIn(handle func(*visit)) func(*visit) {
	return func(v *visit) {
		cookie, err := v.r.Cookie(v.cookie().Name)
		if err != nil {
			v.turnAway()
			return
		}
		if v.admin, err = v.engine.Session(v.r.Context(), cookie.Value); codeOf(err) == wire.CodeUnauthorized {
			v.turnAway()
			return
		} else if v.failed(err) {
			return
		}
		if v.r.Method == http.MethodPost && subtle.ConstantTimeCompare([]byte(v.r.PostForm.Get("csrf")), []byte(csrfToken(cookie.Value))) != 1 {
			v.refuseForm()
			return
		}
		v.session = cookie.Value
		handle(v)
	}
}

func (v *visit) turnAway() {
	if v.r.Method == http.MethodPost {
		v.askForKey(http.StatusUnauthorized, v.Say("You are signed out, so nothing was done.", "登录已失效，未执行任何操作。"))
	} else {
		v.redirect("/login")
	}
}

func (v *visit) refuseForm() {
	v.message(http.StatusForbidden, v.Say("Nothing was done", "未执行任何操作"),
		v.Say("The form came from another site or an earlier login. Open the page again.", "该表单来自其他网站或之前的登录，请重新打开页面。"))
}

// csrfToken follows from the session, so any replica can check it, and does not reveal it.
func csrfToken(session string) string {
	sum := sha256.Sum256([]byte("csrf " + session))
	return hex.EncodeToString(sum[:])
}

// cookie is the session's cookie, still without a value.
func (v *visit) cookie() *http.Cookie {
	cookie := &http.Cookie{Name: "mayi_session", Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	if secure(v.r, v.engine.Config()) {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

func (v *visit) loginForm() { v.askForKey(http.StatusOK, "") }

func (v *visit) askForKey(status int, alert string) {
	show(v, status, "login", frame{Title: v.Say("Sign in", "登录"), Alert: alert}, struct{}{})
}

func (v *visit) logIn() {
	var holder engine.Caller
	from := caller(v.r, v.engine.Config().BehindProxy)
	tried := v.attempts.try(from, time.Now(), func() bool {
		holder, _ = v.engine.Authenticate(strings.TrimSpace(v.r.PostForm.Get("key"))) // the zero Caller is no admin
		return holder.Admin()
	})
	switch {
	case !tried:
		v.w.Header().Set("Retry-After", strconv.Itoa(int(attemptEvery.Seconds())))
		v.askForKey(http.StatusTooManyRequests, v.Say("Too many attempts. Wait a minute, or use a one-time link.", "尝试次数过多。请一分钟后再试，或使用一次性链接。"))
	case !holder.Admin():
		v.log.Warn("console login refused", "from", from)
		v.askForKey(http.StatusUnauthorized, v.Say("That is not an admin key.", "这不是管理员密钥。"))
	case v.startSession(holder):
		v.redirect("/")
	}
}

// followLink is not limited as keys are: a link cannot be guessed, and it is the way in while someone else is guessing.
func (v *visit) followLink() {
	if v.r.Method == http.MethodHead || strings.Contains(v.r.Header.Get("Sec-Purpose"), "prefetch") {
		v.w.WriteHeader(http.StatusNoContent) // a look ahead must not spend it
		return
	}
	admin, err := v.engine.RedeemLink(v.r.Context(), v.r.PathValue("link"))
	switch {
	case codeOf(err) == wire.CodeUnauthorized:
		v.askForKey(http.StatusUnauthorized, v.Say("That link has been used, or has expired.", "该链接已用过或已过期。"))
	case v.failed(err) || !v.startSession(admin):
	case v.r.Header.Get("Sec-Fetch-Site") == "cross-site":
		// A redirect would still count as cross-site, and the browser would hold the strict cookie back.
		show(v, http.StatusOK, "message", frame{Title: v.Say("Signed in", "已登录"), State: "onward"}, struct{}{})
	default:
		v.redirect("/")
	}
}

func (v *visit) startSession(admin engine.Caller) bool {
	secret, err := v.engine.NewSession(v.r.Context(), admin)
	if v.failed(err) {
		return false
	}
	cookie := v.cookie()
	cookie.Value, cookie.MaxAge = secret, int(engine.SessionLife.Seconds())
	http.SetCookie(v.w, cookie)
	v.log.Info("console login", "key", admin.Name(), "from", caller(v.r, v.engine.Config().BehindProxy))
	return true
}

func (v *visit) logOut() {
	if v.failed(v.engine.LogOut(v.r.Context(), v.session)) {
		return
	}
	cookie := v.cookie()
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	v.redirect("/login")
}
