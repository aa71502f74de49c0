package mailer

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"
)

// referee is a recorder for which every message but "yes" may be a refusal.
type referee struct{ *recorder }

func (referee) Refuses(d Delivery) bool { return string(d.Raw) != "yes" }

func watchInOrder(t *testing.T, a *Account) *recorder {
	r := pending()
	r.t, r.cursors, r.watcher = t, map[string]Cursor{}, a.NewWatcher(referee{r}, slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.watcher.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(r.stop)
	return r
}

func TestAnEarlierNoInAnotherFolderComesBeforeAYes(t *testing.T) {
	now := time.Now()
	for _, c := range []struct {
		yesIn, noIn string
		noAt        time.Time
		want        string
	}{
		{"INBOX", "Junk", now.Add(-time.Second), "no yes"},
		{"INBOX", "Junk", now, "no yes"},
		{"INBOX", "Junk", now.Add(time.Second), "yes no"},
		{"INBOX", "INBOX/Archive", now.Add(-time.Second), "no yes"},
		{"Junk", "INBOX/Archive", now.Add(-time.Second), "no yes"},
		{"INBOX/Archive", "Junk", now.Add(-time.Second), "no yes"},
		{"Junk", "INBOX", now.Add(-time.Second), "no yes"},
		{"INBOX", "INBOX", now, "yes no"},
	} {
		server := plainIMAP(nil).start(t)
		server.create("Junk", "", 9)
		server.create("INBOX/Archive", "", 9)
		server.addAt(c.yesIn, now, "yes")
		server.addAt(c.noIn, c.noAt, "no")
		cfg := server.settings()
		cfg.Folders = []string{"archive", "Not there"}
		r := watchInOrder(t, quickAccount(t, cfg, nil))
		r.expect(strings.Fields(c.want)...)
		r.awaitRead()
		r.expectNoFailure()
	}
}

func TestAHeldYesIsReadAgainAfterACrash(t *testing.T) {
	server := plainIMAP(atStep("EXAMINE Junk", -1, answering("NO no"))).start(t)
	server.create("Junk", "", 9)
	a := quickAccount(t, server.settings(), nil)
	a.timing.holdYes = time.Hour
	server.add("INBOX", "yes")
	r := watchInOrder(t, a)
	waitUntil(t, "Junk is tried again", func() bool { return server.count("EXAMINE Junk") > 2 })
	r.stop()
	if len(r.deliveries) > 0 || r.cursors["INBOX"].NextUID > 1 {
		t.Errorf("delivered %d, with the cursor at %v", len(r.deliveries), r.cursors["INBOX"])
	}
}

func TestAFolderThatCannotBeReadDelaysAYesOnlyForAWhile(t *testing.T) {
	server := plainIMAP(atStep("EXAMINE Junk", -1, answering("NO no"))).start(t)
	server.create("Junk", "", 9)
	a := quickAccount(t, server.settings(), nil)
	a.timing.holdYes = 20 * time.Millisecond
	server.add("INBOX", "yes")
	r := watchInOrder(t, a)
	r.expect("yes")
	r.stop()
	if !r.deliveries[0].Unread {
		t.Error("the delivery does not say that a folder went unread")
	}
}

// limited is a server with so many places, which are free again once their connection has ended.
func limited(t *testing.T, places *int) *fakeIMAP {
	server := plainIMAP(nil)
	server.quirk = func(c *fakeConn, step string) (full bool) {
		server.locked(func() { full = step == "greeting" && server.open > *places })
		if full {
			c.say("* BYE [LIMIT] too many connections")
			c.cut()
		}
		return full
	}
	server.start(t).create("Junk", "", 9)
	return server
}

func TestOneConnectionServesAllFolders(t *testing.T) {
	server := limited(t, new(1))
	server.add("Junk", "no")
	server.addAt("INBOX", time.Now().Add(time.Second), "yes")
	r := watchInOrder(t, quickAccount(t, server.settings(), nil))
	r.expect("no", "yes")
	server.add("INBOX", "later")
	r.expect("no", "yes", "later")
	r.expectNoFailure()
}

func TestJunkGivesItsConnectionUpForTheInbox(t *testing.T) {
	places := 2
	server := limited(t, &places)
	r := watchInOrder(t, quickAccount(t, server.settings(), nil))
	r.awaitRead()
	server.locked(func() {
		places = 1 // a phone takes the place
		server.conns[0].cut()
	})
	server.add("INBOX", "yes")
	r.expect("yes")
}
