package mailer

import (
	"errors"
	"testing"
	"time"
)

func TestJunkIsFoundWhenItAppears(t *testing.T) {
	for _, c := range []struct{ onWire, attributes, name string }{
		{"Junk", "", "Junk"},
		{"INBOX/spam", "", "INBOX/spam"},
		{"[Gmail]/Spam", "", "[Gmail]/Spam"},
		{"&V4NXPpCuTvY-", "", "垃圾邮件"},
		{"Roskaposti", `\Junk`, "Roskaposti"},
	} {
		server := plainIMAP(nil).start(t)
		for _, other := range []string{"Sent", "Recipes/Spam"} {
			server.create(other, "", 1)
			server.add(other, "not junk")
		}
		server.create("Spam", `\Noselect`, 1)
		r := watch(t, quickAccount(t, server.settings(), nil), pending())
		r.awaitRead()
		server.create(c.onWire, c.attributes, 9)
		server.add(c.onWire, "yes")
		r.watcher.Check()
		r.expectCursor(c.name, Cursor{9, 2})
		r.expect("yes")
		if server.count("EXAMINE Spam") > 0 {
			t.Error("a folder that cannot be opened was tried")
		}
	}
}

func TestLookIsReportedAfterJunkIsRead(t *testing.T) {
	server := plainIMAP(nil).start(t)
	server.create("Junk", "", 9)
	server.add("Junk", "yes")
	r := watch(t, quickAccount(t, server.settings(), nil), pending())
	r.await("a look is reported", func() bool {
		if r.reads > 0 && len(r.deliveries) == 0 {
			t.Error("reported before the delivery")
		}
		return r.reads > 0
	})
}

func TestJunkTroubleLeavesTheInboxAlone(t *testing.T) {
	faults := lineFaults()
	faults["refused"] = answering("NO no")
	for name, act := range faults {
		t.Run(name, func(t *testing.T) {
			server := plainIMAP(atStep("EXAMINE Junk", -1, act)).start(t)
			server.create("Junk", "", 9)
			a := quickAccount(t, server.settings(), nil)
			a.timing.answer, a.timing.junkWait = time.Hour, 10*time.Millisecond
			r := watch(t, a, pending())
			waitUntil(t, "Junk is tried", func() bool { return server.count("EXAMINE Junk") > 0 })
			server.add("INBOX", "yes")
			r.expect("yes")
			r.awaitRead()
			r.expectNoFailure()
		})
	}
}

func TestReceiverErrorInJunkIsReported(t *testing.T) {
	server := plainIMAP(nil).start(t)
	server.create("Junk", "", 9)
	server.add("Junk", "yes")
	r, full := pending(), errors.New("the disk is full")
	r.before = func(method string) error { return map[string]error{"Deliver": full}[method] }
	if err := watch(t, quickAccount(t, server.settings(), nil), r).awaitFailure(); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
