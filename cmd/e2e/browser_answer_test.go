//go:build integration && linux

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

func (o operator) types(selector, text string) { o.do(chromedp.SendKeys(chromedp.CSS(selector), text)) }

// press is a click by the keyboard, which no guard against second taps holds back.
func (o operator) press(selector string) {
	o.read(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

// outcome waits for it, as the agent does.
func (o operator) outcome(a wire.Approval) wire.Approval {
	o.t.Helper()
	settled, err := o.Client(rig.AgentKey).Get(o.t.Context(), a.ID, rig.Patience)
	rig.Must(o.t, err)
	return settled
}

func (o operator) wantAnswer(a wire.Approval, want string) {
	o.t.Helper()
	if got := o.outcome(a); got.Status != wire.StatusAnswered || got.Note != want {
		o.t.Errorf("the agent got %s and %q, want %q", got.Status, got.Note, want)
	}
	o.await(`!document.querySelector("#actions button") && document.readyState === "complete"`)
}

func TestTheAgentGetsEveryChoiceAndAllThatIsTyped(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	question := wire.Request{Summary: "Which region?", Kind: wire.KindUserInput, Options: []string{"Dublin", "Virginia", "Tokyo"}}
	for _, typed := range []string{"only after the backup", "3", "Sent from my iPhone"} {
		a := o.asks(question)
		o.open("/requests/" + a.ID)
		o.types("#note", typed)
		o.press(`button.option[value="1"]`)
		o.wantAnswer(a, "Virginia\n\n"+typed)
	}

	question.Multiple = true
	a := o.asks(question)
	o.open("/requests/" + a.ID)
	o.types("#note", " ")
	o.press("button.primary")
	o.awaitText("the answer was empty")
	o.press(`.option [value="0"]`)
	o.press(`.option [value="2"]`)
	if o.status(a) != wire.StatusPending {
		t.Fatal("a tick sent the answer")
	}
	o.types("#note", "Dublin first")
	o.press("button.primary")
	o.wantAnswer(a, "Dublin, Tokyo\n\nDublin first")
}

func TestStopAsAnInstructionEndsTheRun(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	for typed, stops := range map[string]bool{"stop": true, "停止。": true, "Stop using tabs": false} {
		report := o.asks(wire.Request{Summary: "Done", Kind: wire.KindReport, SessionID: typed})
		o.open("/requests/" + report.ID)
		o.read(fmt.Sprintf("note.value = %q", typed))
		o.press("button.primary")
		o.await(`!document.querySelector("#actions button") && document.readyState === "complete"`)
		if got := o.outcome(report); got.Stop != stops || (got.Status == wire.StatusAnswered) == stops {
			t.Errorf("%q: %+v", typed, got)
		}
	}
}

func TestAFilteredQueueSaysWhatElseWaitsAndStaysLive(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	o.asks(wire.Request{Summary: "Elsewhere", ProjectID: "api"})
	o.open("/?project_id=wbe")
	o.want(says("Nothing matches") + "&&" + says("1 other request waits") + "&& !" + says("Nothing is waiting"))

	shop := o.asks(wire.Request{Summary: "In the shop", ProjectID: "web-shop"})
	o.open("/?project_id=web")
	plain := o.asks(wire.Request{Summary: "In plain web", ProjectID: "web"})
	o.awaitText("In plain web")
	o.want(`!document.querySelector(".settled")`)

	o.asks(wire.Request{Summary: "Elsewhere", ProjectID: "api"})
	o.decides(shop, wire.Ruling{Decision: wire.Denied})
	o.decides(plain, wire.Ruling{Decision: wire.Denied})
	o.awaitText("2 others wait")
}

func TestAlwaysFollowsAllThatItCoversAndReleases(t *testing.T) {
	o := signedIn(t, rig.Setup{Tables: "[grants]\ncovers = 'tool'"})
	first := o.asks(wire.Request{Summary: "List", Command: "make list"})
	o.open("/requests/" + first.ID)
	o.asks(wire.Request{Summary: "Tidy", Command: "echo tidy\ngit push --force origin main"})
	o.await(`covers.innerText.includes("git push --force origin main") && !!covers.querySelector(".effect-irreversible")`)
	o.want(`covers.getBoundingClientRect().bottom <= document.querySelector("[value=always]").getBoundingClientRect().top`)
}

func TestADoubleTapOnTheWayBackOpensNoOtherRequest(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	var last wire.Approval
	for range 15 {
		last = o.asks(wire.Request{Summary: "Step"})
	}
	o.open("/requests/" + last.ID)
	o.read(`document.querySelector(".onward").scrollIntoView({block: "center"})`)
	o.tapTwice(o.middleOf(".onward a"))
	o.await(`!!document.getElementById("queue")`)
}

func TestARefusedSMTPLoginIsNamed(t *testing.T) {
	d := rig.Prepare(t, rig.Setup{Mail: rig.StartLoopback(t)})
	other := rig.StartLoopback(t).Account(rig.Bridge).SMTP.URL("smtp") // it has passwords of its own
	settings, err := os.ReadFile(d.ConfigPath())
	rig.Must(t, err)
	rig.Must(t, os.WriteFile(d.ConfigPath(), []byte(strings.Replace(string(settings), d.Mail.Account(rig.Bridge).SMTP.URL("smtp"), other, 1)), 0o600))
	d.Up()
	o := signInTo(t, d)
	a := o.outcome(o.asks(wire.Request{Summary: "Unheard"}))
	for _, path := range []string{"/history", "/sessions", "/requests/" + a.ID} {
		o.open(path)
		o.want(says("SMTP login refused") + "&& !" + says("nobody to ask"))
	}
}

func TestManyPagesAtOnceAllWork(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	home, tabs := o.read("location"), []operator{}
	for range 7 {
		tab := o.newTab()
		tab.pretendVisible()
		tab.do(chromedp.Navigate(home))
		tabs = append(tabs, tab)
	}
	o.asks(wire.Request{Summary: "Seen everywhere"})
	for _, tab := range tabs {
		tab.awaitText("Seen everywhere")
	}
	tabs[6].press(`form[action$="/logout"] button`)
	tabs[0].awaitText("Admin key")
}

func TestAReportIsRenderedAndHidesNothing(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	const content = "# Done\n\n- **214** tests pass in `cart.go`\n\n[the docs](https://docs.example.com/v2) ![x](https://img.example.com/x.png) <img src=x>\n\n\u3000\u3000已完成"
	for _, kind := range []wire.Kind{wire.KindReport, wire.KindPlan} {
		o.open("/requests/" + o.asks(wire.Request{Summary: "Done", Kind: kind, Content: content}).ID)
		o.want(`document.querySelector(".markdown h3").innerText === "Done" && document.querySelector(".markdown b").innerText === "214"`)
		o.want(says("the docs (https://docs.example.com/v2)") + "&&" + says("<img src=x>") + `&& !document.querySelector("main img, main mark")`)
	}
}
