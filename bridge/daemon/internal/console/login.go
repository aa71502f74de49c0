package console

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// LinkURL is where a browser redeems a secret from the service's NewLink. r is the call that asked for it.
func LinkURL(r *http.Request, cfg *config.Config, secret string) string {
	base := cfg.PublicURL
	if base == "" && secure(r, cfg) {
		base = "https://" + r.Host
	} else if base == "" {
		base = "http://" + r.Host
	}
	return base + "/login/" + secret
}

// signedIn admits a visitor with a live login and, for a form, that login's CSRF token.
func signedIn(handle func(*visit)) func(*visit) {
	return func(v *visit) {
		secret := v.cookieValue()
		user, err := v.service.LoggedIn(v.r.Context(), secret)
		if v.failed(err) {
			return
		}
		v.user, v.login = user, secret
		if v.r.Method == http.MethodPost && subtle.ConstantTimeCompare([]byte(v.r.PostForm.Get("csrf")), []byte(csrfToken(secret))) != 1 {
			v.refuseForm()
			return
		}
		handle(v)
	}
}

func (v *visit) cookieValue() string {
	cookie, err := v.r.Cookie(v.cookie().Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// turnAway asks for the key, and remembers where the visitor wanted to go.
func (v *visit) turnAway() {
	v.login = ""
	switch {
	case v.r.Method == http.MethodPost:
		v.askForKey(http.StatusUnauthorized, v.Say("console.signed_out"), v.cameFrom())
	case v.r.URL.RequestURI() == "/":
		v.redirect("/login")
	default:
		v.redirect("/login?" + url.Values{"next": {v.r.URL.RequestURI()}}.Encode())
	}
}

// cameFrom is the console's own page that led here, or "".
func (v *visit) cameFrom() string {
	from, err := url.Parse(v.r.Referer())
	if err != nil {
		return ""
	}
	return ownPage(from.RequestURI())
}

// ownPage returns an address if it is that of one of the console's pages, and otherwise "". It is safe to redirect to.
func ownPage(address string) string {
	parsed, err := url.ParseRequestURI(address)
	if err != nil || parsed.Host != "" {
		return ""
	}
	id, isRequest := strings.CutPrefix(parsed.Path, "/requests/")
	if isRequest && store.ValidID(id) || slices.Contains([]string{"/", "/sessions", "/history", "/grants", "/mail"}, parsed.Path) {
		return parsed.RequestURI()
	}
	return ""
}

// refuseForm keeps the note of a decision that was typed under an earlier login.
func (v *visit) refuseForm() {
	if v.login != "" && strings.HasSuffix(v.r.URL.Path, "/decision") {
		v.showRequest(http.StatusForbidden, v.Say("console.earlier_login"))
		return
	}
	v.message(http.StatusForbidden, "console.nothing_done", "console.foreign_form")
}

// csrfToken follows from the login, so any replica can check it, and does not reveal it.
func csrfToken(login string) string {
	sum := sha256.Sum256([]byte("csrf " + login))
	return hex.EncodeToString(sum[:])
}

// cookie is the login's cookie, still without a value.
func (v *visit) cookie() *http.Cookie {
	cookie := &http.Cookie{Name: "mayi_session", Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	if secure(v.r, v.service.Config()) {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

type loginView struct {
	// Next is the page to go on to, and Draft a note that could not be taken.
	Next, Draft string
}

func (v *visit) loginForm() { v.askForKey(http.StatusOK, "", v.r.URL.Query().Get("next")) }

func (v *visit) askForKey(status int, alert, next string) {
	show(v, status, "login", frame{Title: v.Say("console.sign_in"), Alert: alert}, loginView{ownPage(next), v.r.PostForm.Get("note")})
}

func (v *visit) logIn() {
	var holder auth.Caller
	from, next := caller(v.r, v.service.Config().BehindProxy), v.r.PostForm.Get("next")
	tried := v.attempts.try(from, time.Now(), func() bool {
		holder, _ = v.service.Authenticate(strings.TrimSpace(v.r.PostForm.Get("key"))) // the zero Caller sees nothing
		return holder.SeesAll()
	})
	switch {
	case !tried:
		v.w.Header().Set("Retry-After", strconv.Itoa(int(attemptEvery.Seconds())))
		v.askForKey(http.StatusTooManyRequests, v.Say("console.too_many_attempts"), next)
	case !holder.SeesAll():
		v.log.Warn("console login refused", "from", from)
		v.askForKey(http.StatusUnauthorized, v.Say("console.wrong_key"), next)
	case v.startLogin(holder):
		v.redirect(cmp.Or(ownPage(next), "/"))
	}
}

// followLink is not limited as keys are: a link cannot be guessed, and it is the way in while someone else is guessing.
func (v *visit) followLink() {
	if v.r.Method == http.MethodHead || strings.Contains(v.r.Header.Get("Sec-Purpose"), "prefetch") {
		v.w.WriteHeader(http.StatusNoContent) // a look ahead must not spend it
		return
	}
	if v.r.Header.Get("Sec-Fetch-Site") == "cross-site" && !v.r.URL.Query().Has("again") {
		// The browser holds strict cookies back, the old one and the new, until a page of ours sends it on.
		show(v, http.StatusOK, "message", frame{Title: v.Say("console.sign_in"), Onward: v.r.URL.EscapedPath() + "?again"}, struct{}{})
		return
	}
	holder, err := v.service.RedeemLink(v.r.Context(), v.r.PathValue("link"))
	switch {
	case codeOf(err) == wire.CodeUnauthorized:
		v.askForKey(http.StatusUnauthorized, v.Say("console.link_used"), "")
	case !v.failed(err) && v.startLogin(holder):
		v.redirect("/")
	}
}

// startLogin ends the browser's earlier login, which no later sign-out could.
func (v *visit) startLogin(holder auth.Caller) bool {
	if v.failed(v.endLogin()) {
		return false
	}
	secret, err := v.service.LogIn(v.r.Context(), holder)
	if v.failed(err) {
		return false
	}
	cookie := v.cookie()
	cookie.Value, cookie.MaxAge = secret, int(auth.LoginLife.Seconds())
	http.SetCookie(v.w, cookie)
	v.log.Info("console login", "key", holder.Name(), "from", caller(v.r, v.service.Config().BehindProxy))
	return true
}

func (v *visit) endLogin() error {
	_, err := v.service.LoggedIn(v.r.Context(), v.cookieValue())
	if codeOf(err) == wire.CodeUnauthorized {
		return nil // nobody without a login may cause a write
	}
	return v.service.LogOut(v.r.Context(), v.cookieValue())
}

// logOut asks for no CSRF token: the form may be from an earlier login in another tab. It is still held to the origin.
func (v *visit) logOut() {
	if v.failed(v.endLogin()) {
		return
	}
	cookie := v.cookie()
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	v.redirect("/login")
}
