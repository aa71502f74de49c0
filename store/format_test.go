package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/bolt"
	"github.com/mayi/mayi/store/internal/kv"
)

// Real daemons wrote these files, in TestWriteFixture of cmd/e2e. They are never
// made again: every later release must read them as these tests do.
func TestFormat1OpensWhole(t *testing.T) {
	opensWhole(t, "testdata/format1.db.gz", checkFormat1Content)
}
func TestFormat2OpensWhole(t *testing.T) {
	opensWhole(t, "testdata/format2.db.gz", checkFormat2Content)
}
func TestFormat2WithFirstEntriesOpensWhole(t *testing.T) {
	opensWhole(t, "testdata/format2-first-entry.db.gz", checkFormat2Content)
}

func unpack(t *testing.T, file string) (path string) {
	path = filepath.Join(t.TempDir(), FileName)
	check(os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(file))))))), 0o600))
	return path
}

// asReleased reads a file without opening it as a store.
func asReleased(path string, table kv.Table) map[string]string {
	db, rows := must(bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true})), map[string]string{}
	defer db.Close()
	check(db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket([]byte(table)).ForEach(func(key, sealed []byte) error {
			rows[string(key)] = string(sealed[:len(sealed)-crc32.Size])
			return nil
		})
	}))
	return rows
}

// clockOf stands some time after a file's last audit entry.
func clockOf(path string, later time.Duration) func() time.Time {
	var h head
	check(json.Unmarshal([]byte(asReleased(path, kv.Values)[headKey]), &h))
	return func() time.Time { return h.EntryAt.Add(later) }
}

func openReleased(t *testing.T, path string, later time.Duration) subject {
	s := subject{T: t, Store: must(openMigrated(t.Context(), must(bolt.Open(path, clockOf(path, later)))))}
	t.Cleanup(func() { check(s.Close()) })
	return s
}

func opensWhole(t *testing.T, file string, checkContent func(*testing.T, *Tx)) {
	onEach(t, func(copied subject) {
		path := unpack(copied.T, file)
		chain, requests := asReleased(path, kv.Audit), asReleased(path, kv.Requests)
		opened := openReleased(copied.T, path, time.Minute)
		must(Copy(copied.Context(), opened.Store, copied.Store))
		for _, s := range []subject{opened, copied} {
			stored := rows(s.T, s.Store)
			equal(s, "the audit chain", stored[kv.Audit], chain)
			s.view(func(tx *Tx) {
				checkReasons(s.T, tx, requests)
				checkRecords(s.T, tx, stored)
				checkContent(s.T, tx)
			})
			before := must(s.VerifyAudit(s.Context()))
			equal(s, "the chain was pruned", before.FirstSeq > 1, true)
			check(s.Update(s.Context(), asking("new", nil)))
			equal(s, "the chain goes on", must(s.VerifyAudit(s.Context())).LastSeq, before.LastSeq+1)
		}
	})
}

// strictly fails on a stored field that the record no longer has.
func strictly[T any](t *testing.T, values ...string) (records []T) {
	for _, value := range values {
		var record T
		decoder := json.NewDecoder(bytes.NewReader([]byte(value)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&record); err != nil {
			t.Errorf("a stored %T: %v", record, err)
		}
		records = append(records, record)
	}
	equal(t, "there are records", len(records) > 0, true)
	return records
}

// checkRecords demands that the stored indexes are just those that this release would write.
func checkRecords(t *testing.T, tx *Tx, stored map[kv.Table]map[string]string) {
	all := func(table kv.Table) []string { return slices.Collect(maps.Values(stored[table])) }
	derived := map[kv.Table]map[string]string{}
	derive := func(value string, rows ...row) {
		for _, r := range rows {
			if derived[r.table] == nil {
				derived[r.table] = map[string]string{}
			}
			derived[r.table][r.key] = value
		}
	}
	requests := map[string]Request{}
	for _, r := range strictly[Request](t, all(kv.Requests)...) {
		derive(r.ID, requestRows(&r)...)
		requests[r.ID] = r
	}
	wantWholeTrails(t, tx, slices.Collect(maps.Keys(requests)))
	for _, g := range strictly[Grant](t, all(kv.Grants)...) {
		derive(g.ID, grantRows(g)...)
	}
	for _, m := range strictly[Mail](t, all(kv.Outbox)...) {
		derive(stored[kv.Outbox][m.key()], row{kv.Outbox, m.key()})
	}
	for _, e := range strictly[Entry](t, all(kv.Audit)...) {
		if e.RequestID != "" {
			derive("", row{kv.Trails, e.RequestID + number(e.Seq)})
		}
		if e.Event == EventVote && !tx.SeenReply(e.RequestID, e.MessageSHA256) {
			t.Errorf("the reply of entry %d could count again", e.Seq)
		}
	}
	for _, table := range []kv.Table{kv.Filters, kv.Relays, kv.Tokens, kv.Due, kv.Events, kv.GrantIndex, kv.Outbox, kv.Trails} {
		equal(t, string(table), stored[table], derived[table])
	}
	for key, value := range stored[kv.Sessions] {
		if key[:1] == sessionRecords {
			strictly[Session](t, value)
		}
	}
	strictly[Login](t, all(kv.Logins)...)
	strictly[head](t, stored[kv.Values][headKey])
	strictly[MailHealth](t, stored[kv.Values][healthKey])
}

// checkReasons demands that each request keeps its cause or, where it had only words, those.
func checkReasons(t *testing.T, tx *Tx, released map[string]string) {
	for id, value := range released {
		var old struct {
			Reason, Rule string
			Cause        *Cause
		}
		check(json.Unmarshal([]byte(value), &old))
		r, _ := tx.Request(id)
		if old.Cause != nil {
			equal(t, "the cause", r.Cause, old.Cause)
		} else if old.Reason != "" {
			equal(t, "the reason", r.Cause, Prose(old.Reason))
		}
		if old.Rule != "" {
			equal(t, "the rule", r.Rule, Prose(old.Rule))
		}
	}
}

func checkFormat1Content(t *testing.T, tx *Tx) {
	outcomes := map[string]string{}
	for r := range tx.Requests(Filter{Key: "agent"}) {
		outcomes[r.Summary] = string(r.Status) + " " + string(r.Via)
	}
	equal(t, "outcomes", outcomes, map[string]string{
		"lasting grant": "approved human", "granted": "approved grant", "revoked grant": "approved human", "stopped session": "denied human",
		"which region": "answered human", "by rule": "denied rule", "unanswered": "expired timeout",
		"two must agree": "pending ", "by the gateway": "pending ", "mail unsent": "pending ",
	})
	equal(t, "pending", []int{tx.Totals().Pending, tx.PendingOf("agent", false)}, []int{3, 3})
	equal(t, "the grant", tx.SessionGrants("agent", "night")[0].Scope, Scope{Key: "agent", SessionID: "night", Tool: "Bash", Reach: []Reach{{Kind: ReachCommand, Command: "git push"}}})
	r, _ := tx.RequestByRelay("agent", "known relay key")
	equal(t, "the action", []string{r.Content, string(r.Detail), r.Voters[0].Vote.Note}, []string{"NUL \x00 and 中文", `{"a":"<b>"}`, "yes, go on"})
	equal(t, "the poll", []int{r.Quorum, len(r.Voters), r.Ignored}, []int{2, 3, 1})
	equal(t, "why a reply was ignored", r.IgnoredCause.Code, "cause.prose")
	equal(t, "the grantors", tx.SessionGrants("agent", "night")[0].Grantors, []Grantor{{Approver: "alice@lab.test"}})
	night, _ := tx.Session("agent", "night")
	day, _ := tx.Session("agent", "day")
	equal(t, "the sessions", []int{night.Asked, night.Passed, day.Asked, day.Refused}, []int{1, 1, 2, 1})
	equal(t, "the quota counts", tx.BytesOf("agent") > 10*bytesPerRequest, true)
	cursor, _ := tx.Cursor("bridge@lab.test bridge@lab.test 127.0.0.1", "INBOX")
	equal(t, "the inbox was read", cursor.NextUID > 5, true)
}

func checkFormat2Content(t *testing.T, tx *Tx) {
	requests := map[string]Request{}
	for r := range tx.Requests(Filter{Key: "agent"}) {
		requests[r.Summary] = r
	}
	equal(t, "requests, and those pending", []int{len(requests), tx.PendingOf("agent", false), tx.PendingOf("agent", true)}, []int{11, 3, 1})
	equal(t, "a cause", requests["by rule"].Cause.Code, "reason.denied_by_rule")
	report := requests["long report"]
	equal(t, "a body that is stored apart", report.BodyApart, true)
	equal(t, "the report", []int{len(report.Content), report.Activity.Passed, report.Activity.Approved}, []int{20_000, 1, 1})
	night, _ := tx.Session("agent", "night")
	day, _ := tx.Session("agent", "day")
	equal(t, "the sessions", []string{night.Root, night.Goal, day.StoppedBy}, []string{"/srv", "release it", "alice@lab.test"})
	reach := tx.SessionGrants("agent", "night")[0].Reach[0]
	equal(t, "the grant", append(reach.Effects, reach.Command), []string{"publish", "git push"})
}
