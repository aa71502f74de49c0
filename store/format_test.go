package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"testing"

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
	opensWhole(t, "testdata/format2-first-entry.db.gz", func(t *testing.T, tx *Tx) {
		checkFormat2Content(t, tx)
		for r := range tx.Requests(Filter{Key: "agent"}) {
			equal(t, "a trail starts in its record", r.FirstEntry > 0, true)
		}
	})
}

func opensWhole(t *testing.T, file string, checkContent func(*testing.T, *Tx)) {
	onEach(t, func(copied subject) {
		content := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(file)))))))
		opened := subject{T: copied.T, Store: must(openBytes(copied.TempDir(), content))}
		defer opened.Close()
		must(Copy(copied.Context(), opened.Store, copied.Store))
		for _, s := range []subject{opened, copied} {
			stored := rows(s.T, s.Store)
			s.view(func(tx *Tx) {
				checkRecords(s.T, tx, stored)
				checkContent(s.T, tx)
			})
			before := must(s.verifyAudit(s.Context()))
			equal(s, "the chain was pruned", before.FirstSeq > 1, true)
			check(s.Update(s.Context(), asking("new", nil)))
			equal(s, "the chain goes on", must(s.verifyAudit(s.Context())).LastSeq, before.LastSeq+1)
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
		r := requests[e.RequestID]
		cameWithRequest := r.FirstEntry > 0 && e.At.Equal(r.CreatedAt)
		if e.RequestID != "" && !cameWithRequest {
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

func checkFormat1Content(t *testing.T, tx *Tx) {
	outcomes := map[string]string{}
	for r := range tx.Requests(Filter{Key: "agent"}) {
		outcomes[r.Summary] = string(r.Status) + " " + r.Via
	}
	equal(t, "outcomes", outcomes, map[string]string{
		"lasting grant": "approved human", "granted": "approved grant", "revoked grant": "approved human", "stopped session": "denied human",
		"which region": "answered human", "by rule": "denied rule", "unanswered": "expired timeout",
		"two must agree": "pending ", "by the gateway": "pending ", "mail unsent": "pending ",
	})
	equal(t, "pending", []int{tx.Totals().Pending, tx.PendingOf("agent")}, []int{3, 3})
	equal(t, "the grant", tx.SessionGrants("agent", "night")[0].Scope, Scope{Key: "agent", SessionID: "night", Tool: "Bash", Commands: []string{"git push"}})
	r, _ := tx.RequestByRelay("agent", "known relay key")
	equal(t, "the action", []string{r.Content, string(r.Detail), r.Voters[0].Vote.Note}, []string{"NUL \x00 and 中文", `{"a":"<b>"}`, "yes, go on"})
	equal(t, "the poll", []int{r.Quorum, len(r.Voters), r.Ignored}, []int{2, 3, 1})
	cursor, _ := tx.Cursor("bridge@lab.test bridge@lab.test 127.0.0.1", "INBOX")
	equal(t, "the inbox was read", cursor.NextUID > 5, true)
}

func checkFormat2Content(t *testing.T, tx *Tx) {
	requests := map[string]Request{}
	for r := range tx.Requests(Filter{Key: "agent"}) {
		requests[r.Summary] = r
	}
	equal(t, "requests, and those pending", []int{len(requests), tx.PendingOf("agent")}, []int{11, 4})
	equal(t, "a cause", requests["by rule"].Cause.Code, "reason.denied_by_rule")
	report := requests["long report"]
	equal(t, "a body that is stored apart", report.BodyApart, true)
	equal(t, "the report", []int{len(report.Content), report.Activity.Passed, report.Activity.Approved}, []int{20_000, 1, 1})
	night, _ := tx.Session("agent", "night")
	day, _ := tx.Session("agent", "day")
	equal(t, "the sessions", []string{night.Root, night.Goal, day.StoppedBy}, []string{"/srv", "release it", "alice@lab.test"})
	reach := tx.SessionGrants("agent", "night")[0].Reach()[0]
	equal(t, "the grant", append(reach.Effects, reach.Command), []string{"publish", "git push"})
}
