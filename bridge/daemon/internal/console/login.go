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
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// A browser sends a host's cookies to all its ports, and so to an agent's development server. It does keep them
// within their path. So each login has its pages under a root that cannot be guessed, and its cookie for that path alone.
const rootPrefix = "/in/"

func rootOf(login string) string { return rootPrefix + derive("root", login)[:24] }

// cutRoot splits an address into a login's root, or "", and the rest.
func cutRoot(address string) (root, rest string) {
	name, rooted := strings.CutPrefix(address, rootPrefix)
	name, _, closed := strings.Cut(name, "/")
	if rooted && closed {
		root = rootPrefix + name
	}
	return root, address[len(root):]
}

// derive returns a value that follows from a login, so that any replica can check it, and does not reveal it.
func derive(purpose, login string) string {
	sum := sha256.Sum256([]byte(purpose + " " + login))
	return hex.EncodeToString(sum[:])
}

func csrfToken(login string) string { return derive("csrf", login) }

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
		if v.health, err = v.service.Health(v.r.Context()); !v.failed(err) {
			handle(v)
		}
	}
}

// cookieValue is the secret of the login that the address names. Another port may have set cookies of the same name.
func (v *visit) cookieValue() string {
	for _, cookie := range v.r.CookiesNamed(v.cookie().Name) {
		if rootOf(cookie.Value) == v.root {
			return cookie.Value
		}
	}
	return ""
}

// turnAway asks for the key, and remembers where the visitor wanted to go.
func (v *visit) turnAway() {
	v.login = ""
	switch {
	case v.r.Method == http.MethodPost:
		v.askForKey(http.StatusUnauthorized, v.Say("console.signed_out"), v.cameFrom())
	case v.address() == "/":
		v.redirect("/login")
	default:
		v.redirect("/login?" + url.Values{"next": {v.address()}}.Encode())
	}
}

// cameFrom is the console's own page that led here, or "".
func (v *visit) cameFrom() string {
	from, err := url.Parse(v.r.Referer())
	if err != nil {
		return ""
	}
	_, address := cutRoot(from.RequestURI())
	return ownPage(address)
}

// ownPage returns an address if it is that of one of the console's pages, and otherwise "". It is safe to redirect to.
func ownPage(address string) string {
	parsed, err := url.ParseRequestURI(address)
	if err != nil || parsed.Host != "" {
		return ""
	}
	id, isRequest := strings.CutPrefix(parsed.Path, "/requests/")
	handle, isSession := strings.CutPrefix(parsed.Path, "/sessions/")
	if isRequest && store.ValidID(id) || isSession && !strings.Contains(handle, "/") || slices.Contains([]string{"/", "/sessions", "/history", "/grants", "/mail"}, parsed.Path) {
		return parsed.RequestURI()
	}
	return ""
}

func (v *visit) refuseForm() {
	v.message(http.StatusForbidden, "console.nothing_done", "console.foreign_form")
}

// cookie is the login's cookie, still without a value.
func (v *visit) cookie() *http.Cookie {
	cookie := &http.Cookie{Name: "mayi_session", Path: v.root + "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	if secure(v.r, v.service.Config()) {
		cookie.Name, cookie.Secure = "__Secure-"+cookie.Name, true
	}
	return cookie
}

func (v *visit) loginForm() { v.askForKey(http.StatusOK, "", v.r.URL.Query().Get("next")) }

// askForKey also shows a note that could not be taken.
func (v *visit) askForKey(status int, alert, next string) {
	show(v, status, "login", frame{Title: v.Say("console.sign_in"), Alert: alert, Next: cmp.Or(ownPage(next), "/")}, v.r.PostForm.Get("note"))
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
		show(v, http.StatusOK, "message", frame{Title: v.Say("console.sign_in"), Onward: v.path() + "?again"}, struct{}{})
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

// startLogin ends the login that the address names, and moves the visit to the new one.
func (v *visit) startLogin(holder auth.Caller) bool {
	if v.failed(v.endLogin()) {
		return false
	}
	secret, err := v.service.LogIn(v.r.Context(), holder)
	if v.failed(err) {
		return false
	}
	v.root = rootOf(secret)
	cookie := v.cookie()
	cookie.Value, cookie.MaxAge = secret, int(service.LoginLife.Seconds())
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

// logOut asks for no CSRF token: login.js ends an earlier login without one. It is still held to the origin.
func (v *visit) logOut() {
	if v.failed(v.endLogin()) {
		return
	}
	cookie := v.cookie()
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	v.redirect("/login")
}
