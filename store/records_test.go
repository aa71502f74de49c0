package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

func TestGrantsAreFoundByKeySessionAndExpiry(t *testing.T) {
	onEach(t, func(s subject) {
		grant := func(key, session string, hours time.Duration) Grant {
			g := Grant{Scope: Scope{Key: key, SessionID: session, Tool: "Bash"}, ExpiresAt: epoch.Add(hours * time.Hour)}
			s.update(func(tx *Tx) { tx.SaveGrant(&g) })
			return g
		}
		a, b, c, d := grant("a", "bc", 3), grant("a", "bc", 1), grant("ab", "c", 2), grant("a", "", 4)
		s.update(func(tx *Tx) {
			equal(s, "of a session", tx.SessionGrants("a", "bc"), []Grant{a, b})
			equal(s, "of no session", tx.SessionGrants("a", ""), []Grant{d})
			equal(s, "of a key", tx.Grants("ab"), []Grant{c})
			equal(s, "of all", len(tx.Grants("")), 4)
			equal(s, "expired", tx.GrantsExpired(c.ExpiresAt, 9), []Grant{b, c})
			d.ExpiresAt = epoch
			tx.SaveGrant(&d)
			equal(s, "expired after a change", tx.GrantsExpired(epoch.Add(9*time.Hour), 9), []Grant{d, b, c, a})
			for _, g := range []Grant{a, b, c, d} {
				got, _ := tx.Grant(g.ID)
				equal(s, "by ID", got, g)
				tx.DeleteGrant(got)
			}
		})
		left := rows(s.T, s.Store)
		equal(s, "rows left", len(left[kv.Grants])+len(left[kv.GrantIndex]), 0)
	})
}

func TestOutboxPutsRequestsFirstAndGivesKeysTurns(t *testing.T) {
	onEach(t, func(s subject) {
		s.update(func(tx *Tx) {
			for key, count := range map[string]int{"flood": 150, "b": 2, "c": 2} {
				for i := range count {
					r := pending(tx, key, fmt.Sprint(i))
					tx.SaveRequest(&r)
					tx.QueueMail(Mail{Kind: AckUnclear, Key: key, RequestID: r.ID})
					tx.QueueMail(Mail{Kind: MailRequest, Key: key, RequestID: r.ID})
					equal(s, "mail of a request", len(tx.MailOf(r)), 2)
				}
			}
		})
		var sent []Mail
		s.update(func(tx *Tx) {
			equal(s, "queued", []int{tx.Totals().Unsent, len(slices.Collect(tx.Outbox("b")))}, []int{308, 308})
			for last := (Mail{}); len(sent) < 308; sent = append(sent, last) {
				for last = range tx.Outbox(last.Key) {
					break
				}
				equal(s, "deleted, and deleted again", []bool{tx.DeleteMail(last), tx.DeleteMail(last)}, []bool{true, false})
			}
			equal(s, "unsent", tx.Totals().Unsent, 0)
		})
		newest, early := map[string]uint64{}, map[string]int{}
		for i, m := range sent {
			queue := m.Key + string(m.Kind)
			if (m.Kind == MailRequest) != (i < 154) || m.ID <= newest[queue] {
				s.Fatalf("%+v is out of order, at %d", m, i)
			}
			if newest[queue] = m.ID; i < 6 {
				early[m.Key]++
			}
		}
		equal(s, "the first six", early, map[string]int{"flood": 2, "b": 2, "c": 2})
	})
}

func TestLoginsHoldNoSecretAndExpire(t *testing.T) {
	onEach(t, func(s subject) {
		lasting := Login{KeyHash: "hash", ExpiresAt: epoch.Add(time.Hour)}
		s.update(func(tx *Tx) {
			tx.SaveLogin("secret-brief", Login{Link: true, ExpiresAt: epoch.Add(time.Minute)})
			tx.SaveLogin("secret-ended", lasting)
			tx.DeleteLogin("secret-ended")
		})
		s.pass(2 * time.Minute)
		s.update(func(tx *Tx) { tx.SaveLogin("secret-lasting", lasting) })
		s.view(func(tx *Tx) {
			got, _ := tx.Login("secret-lasting")
			equal(s, "the login", got, lasting)
		})
		if left := rows(s.T, s.Store)[kv.Logins]; len(left) != 1 || strings.Contains(fmt.Sprint(left), "secret") {
			s.Errorf("stored: %q", left)
		}
	})
}

func TestMailboxRecords(t *testing.T) {
	onEach(t, func(s subject) {
		equal(s, "the token before a sign-in", must(s.LoadToken(s.Context())), nil)
		check(s.SaveToken(s.Context(), []byte("token")))
		equal(s, "the token", must(s.LoadToken(s.Context())), []byte("token"))
		health := MailHealth{InboxReadAt: epoch, InboxCause: Prose("no")}
		s.update(func(tx *Tx) {
			tx.SaveCursor("a", "bc", Cursor{1, 2})
			tx.SaveMailHealth(health)
			tx.MarkReply("request", "mail")
		})
		s.view(func(tx *Tx) {
			cursor, _ := tx.Cursor("a", "bc")
			_, confused := tx.Cursor("ab", "c")
			equal(s, "the cursor", cursor, Cursor{1, 2})
			equal(s, "the health", tx.MailHealth(), health)
			equal(s, "seen", []bool{tx.SeenReply("request", "mail"), tx.SeenReply("request", "other"), confused}, []bool{true, false, false})
		})
	})
}

func TestABadRecordFailsTheTransactionWhateverItReturns(t *testing.T) {
	onEach(t, func(s subject) {
		s.update(func(tx *Tx) {
			tx.put(kv.Requests, "garbled", []byte("{"))
			tx.put(kv.Tokens, "dangling", []byte("gone"))
		})
		before := rows(s.T, s.Store)
		wantError(s, s.tryUpdate(func(tx *Tx) { tx.Audit(Entry{}); tx.Request("garbled") }), "decoding")
		wantError(s, s.tryUpdate(func(tx *Tx) { tx.RequestByToken("dangling"); tx.Audit(Entry{}) }), "an index points")
		equal(s, "the rows", rows(s.T, s.Store), before)
	})
}

func TestRetentionSparesAStoppedSession(t *testing.T) {
	onEach(t, func(s subject) {
		s.update(func(tx *Tx) {
			tx.SaveSession(Session{}, Session{Key: "k", ID: "stopped", StoppedBy: "alice", SeenAt: tx.Now()})
			tx.SaveSession(Session{}, Session{Key: "k", ID: "idle", SeenAt: tx.Now()})
		})
		s.pass(1000 * time.Hour)
		s.update(func(tx *Tx) {
			equal(s, "pruned", tx.PruneSessions(tx.Now(), 9), 1)
			equal(s, "kept", len(tx.SessionsNamed("stopped")), 1)
		})
	})
}
