//go:build integration && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
	"github.com/mayi/mayi/store"
)

// card selects the card of a session of the usual agent key.
func card(session string) string { return "#s-" + store.SessionHandle(rig.AgentKey, session) }

func within(selector, text string) string {
	return fmt.Sprintf("document.querySelector(%q).innerText.includes(%q)", selector, text)
}

// passes makes a call that needs nobody.
func (o operator) passes(session, goal string) {
	o.asks(wire.Request{Summary: "Look around", Command: "ls", SessionID: session, Goal: goal})
}

var lsPasses = rig.Setup{Tables: "[[rules]]\naction = 'allow'\ncommands = ['ls']"}

func (o operator) sessions() map[string]wire.Session {
	page, err := o.Client(rig.AgentKey).Sessions(o.t.Context(), wire.SessionQuery{})
	rig.Must(o.t, err)
	byID := map[string]wire.Session{}
	for _, session := range page.Sessions {
		byID[session.ID] = session
	}
	return byID
}

func TestAStoppedSessionStaysInItsPlace(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	for _, session := range []string{"e", "d", "c", "b", "a"} {
		o.asks(wire.Request{Summary: "Done", Kind: wire.KindReport, Content: "One\n\nTwo", SessionID: session})
	}
	seen := o.sessions()["c"].SeenAt
	o.open("/sessions")
	o.read(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({block: "center"})`, card("c")))
	stop, top, next := o.middleOf(card("c")+" .danger"), o.middleOf(card("c")+" .state"), o.middleOf(card("d"))
	o.tap(stop, time.Now())
	o.await(within(card("c"), "Stopped"))
	time.Sleep(time.Second)
	o.tapTwice(stop)
	for id, session := range o.sessions() {
		if (session.State == wire.SessionStopped) != (id == "c") || id == "c" && !session.SeenAt.Equal(seen) {
			t.Errorf("%+v", session)
		}
	}
	if o.middleOf(card("c")+" .state") != top || o.middleOf(card("d")) != next {
		t.Error("a card moved")
	}
	o.press(card("c") + " .resume button")
	o.await("!" + within(card("c"), "Stopped"))
}

func TestWordsForAReportThatIsGoneAreKeptAndMarked(t *testing.T) {
	o := signedIn(t, rig.Setup{})
	o.asks(wire.Request{Summary: "Brief", Kind: wire.KindReport, SessionID: "brief", TimeoutSeconds: 4})
	o.asks(wire.Request{Summary: "Long", Kind: wire.KindReport, SessionID: "long"})
	o.open("/sessions")
	o.types(card("brief")+" textarea", "half a thought")
	o.types(card("long")+" textarea", "half a thought")
	rig.Answer(t, o.Mail, rig.Alice, "Long", "Now the docs")
	for session, happened := range map[string]string{"brief": "No instruction came in time", "long": "answered by " + rig.Alice} {
		o.await(within(card(session), happened) + "&&" + within(card(session), "not sent"))
		o.want(fmt.Sprintf(`document.querySelector("%s textarea").value === "half a thought"`, card(session)))
	}
	o.want(within(card("brief"), "Ended"))
}

func TestEveryCardStaysLiveAndThoseInNeedComeFirst(t *testing.T) {
	o := signedIn(t, lsPasses)
	o.asks(wire.Request{Summary: "Push", Command: "git push", SessionID: "held"})
	report := o.asks(wire.Request{Summary: "Done", Kind: wire.KindReport, SessionID: "old", Goal: "Fix the cart"})
	o.open("/sessions")
	o.read(fmt.Sprintf(`window.link = document.querySelector("%s .goal a"), link.focus()`, card("old")))
	for i := range 70 {
		o.passes(fmt.Sprint("newer ", i), "")
	}
	o.decides(report, wire.Ruling{Decision: wire.Approved, Note: "Now the docs"})
	o.passes("old", "Write the docs")
	o.await(within(card("old"), "Write the docs") + "&& !" + within(card("old"), "Waits for you"))
	o.want("document.activeElement === link")

	o.open("/sessions")
	o.want(fmt.Sprintf(`sessions.firstElementChild.matches(%q)`, card("held")))
	o.asks(wire.Request{Summary: "Push", Command: "git push", SessionID: "late"})
	o.await(fmt.Sprintf(`sessions.firstElementChild.matches(%q)`, card("late")))
	o.follow("[rel=next]")
	o.want(fmt.Sprintf(`!document.querySelector(%q)`, card("held")))
}

func TestASessionsCountsAreThoseOfItsHistory(t *testing.T) {
	o := signedIn(t, lsPasses)
	o.passes("s", "")
	o.decides(o.asks(wire.Request{Summary: "Yes"}), wire.Ruling{Decision: wire.Approved})
	o.decides(o.asks(wire.Request{Summary: "No"}), wire.Ruling{Decision: wire.Denied})
	o.decides(o.asks(wire.Request{Summary: "Done", Kind: wire.KindReport}), wire.Ruling{Decision: wire.Approved, Note: "Go on"})
	_, err := o.Client(rig.AgentKey).Cancel(t.Context(), o.asks(wire.Request{Summary: "Never mind"}).ID)
	rig.Must(t, err)
	o.asks(wire.Request{Summary: "Open"})
	_, err = o.Client(rig.OtherKey).Create(t.Context(), wire.Request{Summary: "Another key's", SessionID: "s"})
	rig.Must(t, err)

	o.open("/sessions")
	const want = "6 requests 1 passed 1 approved 1 answered 1 refused 1 withdrawn 1 pending"
	if got := strings.Join(strings.Fields(o.read(`document.querySelector("`+card("s")+` .counts").innerText`)), " "); got != want {
		t.Errorf("the card says %q", got)
	}
	o.follow(card("s") + " .counts a")
	o.want(says("6 requests") + "&& !" + says("Another key's"))
}

func TestASessionsPageTellsItsStoryInOrder(t *testing.T) {
	o := signedIn(t, lsPasses)
	o.passes("s", "Fix the cart")
	o.decides(o.asks(wire.Request{Summary: "Drop the table"}), wire.Ruling{Decision: wire.Denied, Note: "Keep the data"})
	facts := []wire.Fact{{Phrase: wire.Phrase{Code: "fact.shown_as_content", Text: "2 commits"}, Body: "1a2b3c4 Round the total"}}
	report := o.asks(wire.Request{Summary: "Done", Kind: wire.KindReport, Content: "All **tests** pass", Facts: facts})
	o.open("/sessions")
	o.follow(card("s") + " .goal a")
	o.want(within("h1", "Fix the cart") + "&&" + within("#facts", "Round the total"))
	o.types("textarea", "Now the docs")
	o.press("button.primary")
	o.wantAnswer(report, "Now the docs")
	o.passes("s", "And the changelog")
	o.await(`/ls[^]*Drop the table[^]*Keep the data[^]*All tests pass[^]*Now the docs[^]*And the changelog/.test(story.innerText)`)
}
