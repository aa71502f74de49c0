//go:build integration && linux

package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// operator is an admin at the console of a daemon of their own, on a phone.
type operator struct {
	browser
	*rig.Daemon
}

func signedIn(t *testing.T, setup rig.Setup) operator {
	if setup.Mail == nil {
		setup.Mail = rig.StartLoopback(t)
	}
	return signInTo(t, rig.Start(t, setup))
}

func signInTo(t *testing.T, d *rig.Daemon) operator {
	o := operator{startBrowser(t), d}
	// Not EmulateMobile: Chromium multiplies an injected tap's place by the page's scale,
	// which is then 390/980 for a moment as each page loads, so that the tap lands elsewhere.
	o.do(chromedp.EmulateViewport(390, 700, chromedp.EmulateTouch))
	o.do(chromedp.Navigate(o.URL))
	o.signIn()
	return o
}

func (o operator) open(path string) {
	o.do(chromedp.Navigate(o.URL + o.read("localStorage.login") + path))
}

func (o operator) signIn() {
	o.do(chromedp.SendKeys(chromedp.CSS("#key"), rig.AdminKey+kb.Enter))
	o.await(`!!document.querySelector("nav") && document.readyState === "complete"`)
}

func (o operator) asks(request wire.Request) wire.Approval {
	request.Tool, request.SessionID = "Bash", cmp.Or(request.SessionID, "s")
	asked, err := o.Client(rig.AgentKey).Create(o.t.Context(), request)
	rig.Must(o.t, err)
	return asked
}

func (o operator) decides(a wire.Approval, ruling wire.Ruling) {
	_, err := o.Client(rig.AdminKey).Decide(o.t.Context(), a.ID, ruling)
	rig.Must(o.t, err)
}

func (o operator) status(a wire.Approval) wire.Status {
	now, err := o.Client(rig.AdminKey).Get(o.t.Context(), a.ID, 0)
	rig.Must(o.t, err)
	return now.Status
}

func (o operator) want(condition string) {
	o.t.Helper()
	if o.read(condition) != "true" {
		o.t.Errorf("not %s, on:\n%s", condition, o.page())
	}
}

func inView(selector string) string {
	return fmt.Sprintf(`(r => r.height > 0 && r.top >= 0 && r.bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())`, selector)
}

func says(text string) string { return fmt.Sprintf("document.body.innerText.includes(%q)", text) }

func TestASecondTapApprovesNothingUnread(t *testing.T) {
	for _, busy := range []time.Duration{0, 1500 * time.Millisecond} {
		t.Run(fmt.Sprint("on a page that is busy for ", busy), func(t *testing.T) {
			o := signedIn(t, rig.Setup{})
			var asked []wire.Approval
			for range 8 {
				asked = append(asked, o.asks(wire.Request{Summary: "Deploy", Command: "\nmake deploy"}))
			}
			o.open("/requests/" + asked[0].ID)
			allow := o.middleOf("button[value=allow]")
			o.open("/")
			o.want(says("make deploy"))
			o.stallNewPages(busy)
			o.tapTwice(allow)
			o.await(`location.pathname.includes("/requests/") && document.elementFromPoint(` + fmt.Sprint(allow.x, ",", allow.y) + `).value === "allow"`)
			for _, a := range asked {
				if o.status(a) != wire.StatusPending {
					t.Error("a request was decided unread")
				}
			}
		})
	}
}

func TestAPhoneThatMisdatesTapsCanStillDecide(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	a := o.asks(wire.Request{Summary: "Deploy"})
	o.open("/requests/" + a.ID)
	o.read(`document.querySelector("[value=deny]").dispatchEvent(new Event("moved", {bubbles: true}))`)
	o.read(`performance.now = (now => () => now() + 11000)(performance.now.bind(performance))`)
	o.tap(o.middleOf("button[value=deny]"), time.Now().Add(-time.Minute))
	rig.Eventually(t, "the refusal", func() bool { return o.status(a) == wire.StatusDenied })
}

func TestADoubleTapRevokesOneGrantAndNamesIt(t *testing.T) {
	o := signedIn(t, rig.Setup{Tables: "[grants]\ncovers = 'command'"})
	for _, command := range []string{"git push", "gh pr comment", "npm run deploy"} {
		o.decides(o.asks(wire.Request{Summary: command, Command: command, ProjectID: "shop"}), wire.Ruling{Decision: wire.Approved, Always: true})
	}
	o.open("/grants")
	o.want(says("shop"))
	o.tapTwice(o.middleOf("main button"))
	o.awaitText("This grant has ended")
	o.want(says("another grant"))
	if grants, err := o.Client(rig.AdminKey).Grants(t.Context()); err != nil || len(grants) != 2 {
		t.Errorf("%d grants are left, %v", len(grants), err)
	}
}

func TestDecidingLeadsBackToTheSamePlaceWithTheOutcome(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	var last wire.Approval
	for i := range 15 {
		last = o.asks(wire.Request{Summary: fmt.Sprint("Step ", i), Command: "make", ProjectID: "shop"})
	}
	o.open("/?project_id=shop")
	o.read("scrollTo(0, document.body.scrollHeight)")
	row := o.middleOf("#r-" + last.ID)
	o.tap(row, time.Now())
	o.awaitText("It also approves these 14 waiting requests")
	o.do(chromedp.SendKeys(chromedp.CSS("#note"), "be quick"))
	o.tapTwice(o.middleOf("button[value=allow]"))
	o.await(`location.search.includes("project_id=shop") && news.innerText.includes("be quick")`)
	o.want("!" + says("changed nothing"))
	if back := o.middleOf("#r-" + last.ID); back.y < row.y-2 || back.y > row.y+2 {
		t.Errorf("the row was at %v, and is at %v", row, back)
	}
}

func TestNoRowMovesWhenTheLastOneSettles(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	var asked []wire.Approval
	for range 15 {
		asked = append(asked, o.asks(wire.Request{Summary: "Step"}))
	}
	o.open("/")
	o.read("scrollTo(0, document.body.scrollHeight)")
	before := o.middleOf("#r-" + asked[13].ID)
	o.decides(asked[14], wire.Ruling{Decision: wire.Denied})
	o.awaitText("Settled")
	if after := o.middleOf("#r-" + asked[13].ID); after != before {
		t.Errorf("a row moved from %v to %v", before, after)
	}
	for _, a := range asked[:14] {
		o.decides(a, wire.Ruling{Decision: wire.Denied})
	}
	o.awaitText("Nothing is waiting")
}

func TestANoteOutlivesItsRequestAndItsLogin(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	o.open("/requests/" + o.asks(wire.Request{Summary: "Brief", TimeoutSeconds: 2}).ID)
	o.do(chromedp.SendKeys(chromedp.CSS("#note"), "half a thought"))
	allow := o.middleOf("button[value=allow]")
	o.await(`!document.querySelector("main button")`)
	o.tapTwice(allow)
	o.want(`note.value === "half a thought" && location.pathname.includes("/requests/")`)

	a := o.asks(wire.Request{Summary: "Long"})
	o.open("/requests/" + a.ID)
	o.do(chromedp.SendKeys(chromedp.CSS("#note"), "a whole thought"))
	o.read(`fetch(localStorage.login + "/logout", {method: "POST", body: new URLSearchParams({csrf: document.querySelector("[name=csrf]").value})}).then(() => document.title = "out")`)
	o.await(`document.title === "out"`)
	time.Sleep(time.Second)
	o.follow("button[value=allow]")
	o.signIn()
	o.await(`note.value === "a whole thought" && location.pathname.endsWith("` + a.ID + `")`)
	if o.status(a) != wire.StatusPending {
		t.Error("it was decided without a login")
	}
}

func TestAnAnswerByMailIsSeenAtTheFootOfALongDiff(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	o.open("/requests/" + o.asks(wire.Request{Summary: "Long diff", Content: "@@ -0,0 +1,300 @@\n" + strings.Repeat("+line\n", 300)}).ID)
	o.read(`actions.scrollIntoView({block: "center"})`)
	rig.Answer(t, o.Mail, rig.Alice, "Long diff", "yes")
	o.await(`news.role === "status" && news.innerText.includes("` + rig.Alice + `")`)
	o.want(inView("#actions .notice"))
}

func TestTheMailPageSaysWhatFailsAndWhenItIsRepaired(t *testing.T) {
	o := signedIn(t, rig.Setup{Top: `approvers = ["nobody@lab.test"]`})
	o.open("/history")
	o.asks(wire.Request{Summary: "Unheard"})
	o.await(`!document.getElementById("mail-fault").hidden`)
	o.open("/mail")
	o.want(says("Failing since") + "&&" + says("nobody@lab.test") + "&&" + says("550"))

	o.Top = ""
	o.WriteConfig()
	o.Signal(syscall.SIGHUP)
	rig.Eventually(t, "the reload", func() bool { return strings.Contains(o.Stderr(), "msg=reloaded") })
	o.asks(wire.Request{Summary: "Heard"})
	o.await("!" + says("Failing") + `&& document.getElementById("mail-fault").hidden`)

	o.Top = "approvers = []"
	o.WriteConfig()
	o.Signal(syscall.SIGHUP)
	o.await(`!!document.querySelector("#health > .notice.bad")`)
}

func TestEveryPageNoticesThatTheDaemonIsGone(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	for _, path := range []string{"/", "/sessions", "/history", "/grants", "/mail"} {
		o.open(path)
		o.Kill()
		o.awaitText("may be out of date")
		o.Up()
	}
	o.open("/history")
	o.Signal(syscall.SIGSTOP)
	o.awaitText("may be out of date")
	o.Signal(syscall.SIGCONT)
	o.await("offline.hidden")
}

func TestAPageIsLiveAgainAfterItsFormWasStopped(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	a := o.asks(wire.Request{Summary: "Hanging"})
	o.open("/requests/" + a.ID)
	o.Signal(syscall.SIGSTOP)
	o.read(`document.querySelector("button[value=allow]").click(), setTimeout(stop, 300)`)
	time.Sleep(time.Second)
	o.Kill()
	o.Up()
	o.decides(a, wire.Ruling{Decision: wire.Denied})
	o.await(`!document.querySelector("main button") && offline.hidden`)
}

func TestHistoryAndItsFilterAgree(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	expired := o.asks(wire.Request{Summary: "Left to expire", TimeoutSeconds: 1, SessionID: "night"})
	o.decides(o.asks(wire.Request{Summary: "Let through"}), wire.Ruling{Decision: wire.Approved})
	rig.Eventually(t, "the expiry", func() bool { return o.status(expired) == wire.StatusExpired })
	o.open("/history")
	o.read(`document.querySelector("select").value = "denied"`)
	o.follow(".filters button")
	o.want(says("Left to expire") + "&&" + says("night") + "&& !" + says("Let through"))
	o.read("history.back()")
	o.await(says("Let through") + `&& document.querySelector("select").value === ""`)
	o.open("/history?id=" + expired.ID[10:])
	o.want(says("Left to expire") + "&& !" + says("Let through"))
}

func TestNoAddressIsADeadEnd(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	for _, path := range []string{"/nowhere", "/requests/unknown", "/requests/" + o.asks(wire.Request{Summary: "x"}).ID + "/decision", "/logout"} {
		o.open(path)
		o.want(`!!document.querySelector('a[href$="/"]')`)
	}
}

func TestEveryPageFitsAPhone(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	long := strings.Repeat("x", 200)
	a := o.asks(wire.Request{Summary: "Long line", Command: "echo " + long, Goal: long, ProjectID: long})
	o.asks(wire.Request{Summary: "Done", Kind: wire.KindReport, Content: "```\n" + long + "\n```"})
	for _, width := range []int64{390, 320} {
		o.do(chromedp.EmulateViewport(width, 700, chromedp.EmulateMobile))
		for _, path := range []string{"/", "/requests/" + a.ID, "/sessions", "/sessions/" + store.SessionHandle(rig.AgentKey, "s"), "/history", "/grants", "/mail"} {
			o.open(path)
			o.want(fmt.Sprint("document.documentElement.scrollWidth === ", width))
			o.want(`[...document.querySelectorAll("nav a")].every(a => a.offsetHeight < 50 && a.offsetTop === a.parentNode.firstElementChild.offsetTop)`)
		}
	}
}
