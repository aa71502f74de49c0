//go:build integration && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func (o operator) newTab() operator {
	ctx, closeTab := chromedp.NewContext(o.ctx)
	o.t.Cleanup(closeTab)
	return operator{browser{o.t, ctx}, o.Daemon}
}

// leaveFor does not wait for the page, which may lead on by itself.
func (b browser) leaveFor(address string) { b.read(fmt.Sprintf("location = %q", address)) }

func TestADevelopmentServerGetsNothingOfTheLogin(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	root := o.read("localStorage.login")
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); strings.TrimPrefix(r.Header.Get("Cookie"), "mayi_session=planted") != "" || strings.Contains(r.Referer(), root) {
			t.Errorf("%s got %v", r.URL, r.Header)
		}
		fmt.Fprint(w, "<html>the shop")
	}))
	defer server.Close()
	o.leaveFor(server.URL) // from the console's own page, as by a link in a report
	o.awaitText("the shop")
	for _, path := range []string{"/", "/login", "/sessions", "/in/", "/in/guess/"} {
		o.do(chromedp.Navigate(server.URL + path))
		o.want(`document.cookie === "" && localStorage.length === 0`)
	}
	if calls.Load() < 6 {
		t.Errorf("the server had only %d calls", calls.Load())
	}

	// A plain address still leads in, also past a cookie that the server has planted.
	o.read(`document.cookie = "mayi_session=planted; path=/"`)
	o.leaveFor(o.URL + "/grants")
	o.awaitText("No grants")
}

func TestANewLoginTakesOverEveryTabAndSigningOutEndsThem(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	o.open("/requests/" + o.asks(wire.Request{Summary: "Deploy"}).ID)
	o.do(chromedp.SendKeys(chromedp.CSS("#note"), "half a thought"))
	first, second := o.read("localStorage.login"), o.newTab()
	second.do(chromedp.Navigate(strings.TrimSpace(o.Admin("console").Stdout)))
	second.awaitText("Deploy")
	o.toFront()
	o.await(fmt.Sprintf(`!location.pathname.startsWith(%q) && note.value === "half a thought"`, first))

	o.read(`document.querySelector('form[action$="/logout"]').submit()`)
	o.awaitText("Admin key")
	second.leaveFor(o.URL + "/history?status=denied")
	second.await(`location.pathname.startsWith(localStorage.login + "/login") && document.readyState === "complete"`)
	second.toFront()
	second.signIn()
	second.want(`location.href.endsWith("/history?status=denied")`)
}

func TestAUsedLinkOffersTheWayInToWhoeverIsSignedIn(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	link := strings.TrimSpace(o.Admin("console").Stdout)
	o.do(chromedp.Navigate(link), chromedp.Navigate(link))
	o.awaitText("still signed in")
	o.follow("#still-in")
	o.awaitText("Nothing is waiting")
}
