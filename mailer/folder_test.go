package mailer

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func copies(text string, n int) []string { return slices.Repeat([]string{text}, n) }

func TestLargeInboxIsNeverScanned(t *testing.T) {
	for name, c := range map[string]struct {
		age  time.Duration
		r    *recorder
		want []string
	}{
		"nothing pending": {0, &recorder{}, nil},
		"old mail":        {72 * time.Hour, pending(), []string{"yes"}},
		"today's mail":    {time.Hour, pending(), append(copies("old", rescanMargin), "yes")},
	} {
		t.Run(name, func(t *testing.T) {
			server := plainIMAP(nil)
			server.noUIDNext = true
			server.start(t).addAt("INBOX", time.Now().Add(-c.age), copies("old", 100_000)...)
			server.add("INBOX", "yes")
			r := watch(t, quickAccount(t, server.settings(), nil), c.r)
			r.expectCursor("INBOX", Cursor{7, 100_002})
			r.expect(c.want...)
			if bodies := server.count("body"); bodies != len(c.want) {
				t.Errorf("%d bodies were fetched", bodies)
			}
		})
	}
}

func TestFloodIsReadInBatches(t *testing.T) {
	server := plainIMAP(nil).start(t)
	flood := append(copies("unrelated", 10_000), "yes")
	server.add("INBOX", flood...)
	r := watch(t, quickAccount(t, server.settings(), nil), &recorder{cursors: map[string]Cursor{"INBOX": {7, 1}}})
	r.expectCursor("INBOX", Cursor{7, 10_002})
	r.expect(flood...)
	r.stop()
	if batches := len(flood)/batchSize + 1; server.count("FETCH") != batches || r.advances != batches {
		t.Errorf("%d fetches and %d advances", server.count("FETCH"), r.advances)
	}
}

func TestRenumberedFolderIsRescanned(t *testing.T) {
	for name, validity := range map[string]uint32{"new UIDVALIDITY": 8, "restored from a backup": 7} {
		t.Run(name, func(t *testing.T) {
			// Asked early on a day in UTC, which is still the day before for the server.
			asked := time.Now().UTC().Truncate(24 * time.Hour).Add(-23 * time.Hour)
			server := plainIMAP(nil).start(t)
			server.addAt("INBOX", asked.AddDate(0, 0, -9), copies("old", 9)...)
			r := watch(t, quickAccount(t, server.settings(), nil), &recorder{since: asked})
			r.expectCursor("INBOX", Cursor{7, 10})
			waitUntil(t, "the client idles", server.idling)

			server.create("INBOX", "", validity)
			server.addAt("INBOX", asked.Add(time.Minute), "yes")
			server.addAt("INBOX", asked.AddDate(0, 0, -9), "old")
			r.watcher.Check()
			r.expectCursor("INBOX", Cursor{validity, 3})
			r.expect("yes")
		})
	}
}

func TestReplyDuringStartUpIsRead(t *testing.T) {
	server := plainIMAP(nil).start(t)
	r := &recorder{before: func(method string) error {
		if method == "Since" {
			server.add("INBOX", "yes")
		}
		return nil
	}}
	watch(t, quickAccount(t, server.settings(), nil), r).expect("yes")
}

func TestOversizeMessageIsSkipped(t *testing.T) {
	largest := strings.Repeat("x", MaxMessageSize+1)
	for _, lying := range []bool{false, true} {
		server := plainIMAP(nil)
		server.falseSize = lying
		server.start(t).add("INBOX", largest, "yes")
		r := watch(t, quickAccount(t, server.settings(), nil), pending())
		r.expect("skipped", "yes")
		server.locked(func() {
			if !lying && server.sent > 2*batchBytes {
				t.Errorf("%d bytes were downloaded", server.sent)
			}
		})
	}
	server := plainIMAP(nil).start(t)
	server.add("INBOX", largest[1:])
	watch(t, quickAccount(t, server.settings(), nil), pending()).expect(largest[1:])
}

func withholding() map[string]func(*fakeConn) {
	return map[string]func(*fakeConn){
		"left out": func(*fakeConn) {},
		"NIL":      func(c *fakeConn) { c.say("* 2 FETCH (UID 2 RFC822.SIZE 3 BODY[]<0> NIL)") },
		"NO":       func(c *fakeConn) { answering("NO cannot read it")(c); c.tag = "*" },
		"hang-up":  (*fakeConn).cut,
	}
}

func TestFailedFetchIsRetried(t *testing.T) {
	for name, act := range withholding() {
		t.Run(name, func(t *testing.T) {
			server := plainIMAP(atStep("body INBOX 2", 8, act)).start(t)
			server.add("INBOX", "one", "two", "three")
			watch(t, quickAccount(t, server.settings(), nil), pending()).expect("one", "two", "three")
		})
	}
}

func TestWithheldMessageDoesNotBlockTheInbox(t *testing.T) {
	for name, act := range withholding() {
		t.Run(name, func(t *testing.T) {
			server := plainIMAP(atStep("body INBOX 2", -1, act)).start(t)
			server.add("INBOX", "one", "two", "three")
			a := quickAccount(t, server.settings(), nil)
			a.timing.skipBlocking = 0
			watch(t, a, pending()).expect("one", "skipped", "three")
		})
	}
	t.Run("last in the folder", func(t *testing.T) {
		server := plainIMAP(atStep("body INBOX 1", -1, func(*fakeConn) {})).start(t)
		server.add("INBOX", "one")
		a := quickAccount(t, server.settings(), nil)
		a.timing.skipAlone = 0
		watch(t, a, pending()).expect("skipped")
	})
}

func TestOutageOfAllFetchesSkipsNothing(t *testing.T) {
	server := plainIMAP(atStep("FETCH INBOX", 20, answering("NO [UNAVAILABLE] later"))).start(t)
	server.add("INBOX", "one", "two")
	a := quickAccount(t, server.settings(), nil)
	a.timing.skipBlocking = 0
	watch(t, a, &recorder{cursors: map[string]Cursor{"INBOX": {7, 1}}}).expect("one", "two")
}

func TestMessageDeletedMeanwhileIsNoFailure(t *testing.T) {
	server := plainIMAP(nil)
	var deleted atomic.Bool
	server.quirk = func(_ *fakeConn, step string) bool {
		if step == "FETCH INBOX" && !deleted.Swap(true) {
			server.locked(func() { server.folders["INBOX"].messages = server.folders["INBOX"].messages[1:] })
		}
		return false
	}
	server.start(t).add("INBOX", "one", "two")
	r := watch(t, quickAccount(t, server.settings(), nil), &recorder{cursors: map[string]Cursor{"INBOX": {7, 1}}})
	r.expect("two")
	r.expectNoFailure()
}
