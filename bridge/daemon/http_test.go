package daemon

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
)

func TestAnAgentCanOnlyAskAndSeeItsOwn(t *testing.T) {
	l := newLab(t)
	granting := l.ask(bash("granted", "make one"))
	l.reply(alice, granting, "always")
	l.want(granting, wire.StatusApproved, wire.ViaHuman)
	a, grant := l.ask(bash("s", "make two")), l.grants()[0]
	own := "/api/v1/approvals/" + a.ID
	for _, c := range []struct {
		key, method, path, body string
		status                  int
	}{
		{"agent", "POST", own + "/decision", `{"decision":"approved"}`, 403},
		{"full", "POST", own + "/decision", `{"decision":"approved"}`, 403},
		{"agent", "GET", "/api/v1/audit", "", 403},
		{"agent", "GET", "/api/v1/backup", "", 403},
		{"other", "GET", own, "", 404},
		{"other", "GET", own + "?wait=30", "", 404},
		{"other", "POST", own + "/cancel", "", 404},
		{"other", "DELETE", "/api/v1/grants/" + grant.ID, "", 404},
		{"admin", "POST", "/api/v1/approvals", `{"summary":"x"}`, 403},
		{"admin", "POST", "/api/v1/approvals/nothing/decision", `{"decision":"approved"}`, 404},
		{"admin", "POST", own + "/decision", `{"decision":"yes"}`, 400},
		{"admin", "POST", own + "/decision", `{}`, 400},
		{"admin", "GET", own + "/decision", "", 405},
		{"admin", "GET", "/api/v2/approvals", "", 404},
		{"", "GET", own, "", 401},
		{config.HashKey("admin"), "GET", own, "", 401},
	} {
		var refusal wire.Error
		if status := l.call(c.key, c.method, c.path, c.body, &refusal); status != c.status || refusal.Code == "" || refusal.Suggestion == "" {
			t.Errorf("%+v: %d %+v", c, status, refusal)
		}
	}
	other := l.as("other")
	l.must(other.EndSession(t.Context(), "s"))
	l.must(other.EndSession(t.Context(), "granted"))
	page, listErr := other.List(t.Context(), wire.Query{SessionID: "s"})
	grants, grantsErr := other.Grants(t.Context())
	if listErr != nil || grantsErr != nil || len(page.Approvals)+len(grants) > 0 || len(l.grants()) != 1 {
		t.Errorf("another key sees %v and %v (%v, %v)", page, grants, listErr, grantsErr)
	}
	l.wantPending(a)
	l.must(l.as("agent").EndSession(t.Context(), "s"))
	l.want(a, wire.StatusDenied, wire.ViaCancelled)
}

func TestBadRequestsAreRefusedAndNothingIsStored(t *testing.T) {
	l := newLab(t)
	long := func(field string, length int) string {
		return fmt.Sprintf(`{"summary":"x",%q:%q}`, field, strings.Repeat("同", length))
	}
	for body, want := range map[string]string{
		``:                                     "JSON object",
		`[]`:                                   "JSON object",
		`{"summary":`:                          "cannot be read",
		`{"summary":"x"} {}`:                   "goes on",
		"{\"summary\":\"\xff\"}":               "UTF-8",
		`{"summary":" \n"}`:                    "summary is required",
		`{"summary":7}`:                        "summary cannot be a number",
		`{"summary":"x","teir":"plan"}`:        "teir",
		`{"summary":"x","tier":"root"}`:        "tier",
		`{"summary":"x","kind":"wish"}`:        "kind",
		`{"summary":"x","timeout_seconds":0}`:  "timeout_seconds",
		`{"summary":"x","timeout_seconds":59}`: "from 60 to 86400",
		`{"summary":"x","timeout_seconds":9000000000000}`:   "timeout_seconds",
		`{"summary":"x","kind":"user_input","paths":["a"]}`: "question",
		long("summary", 2001):                               "2001 characters",
		long("detail", 20001):                               "20001 characters",
		long("content", 1<<20+1):                            "command with content",
		long("relay_key", 257):                              "relay_key",
	} {
		var refusal wire.Error
		if status := l.call("full", "POST", "/api/v1/approvals", body, &refusal); status != 400 || !strings.Contains(refusal.Detail, want) {
			t.Errorf("%.60q: %d %q, want 400 %q", body, status, refusal.Detail, want)
		}
	}
	for _, query := range []string{"?status=maybe", "?limit=0", "?limit=x", "?cursor=x", "?order=up", "/x?wait=-1", "/x?wait=NaN"} {
		if status := l.call("full", "GET", "/api/v1/approvals"+query, "", nil); status != 400 {
			t.Errorf("%s: %d", query, status)
		}
	}
	_, err := l.as("full").Create(t.Context(), wire.Request{Summary: "x", Content: strings.Repeat("x", wire.MaxBody)})
	l.wantRefusal(err, wire.CodeTooLarge)
	if page, err := l.as("admin").List(t.Context(), wire.Query{}); err != nil || len(page.Approvals) > 0 {
		t.Errorf("stored %d (%v)", len(page.Approvals), err)
	}
	escaped := `{"summary":"x","detail":{"text":"` + strings.Repeat(`\u540c`, 19000) + `"}}`
	for _, body := range []string{long("summary", 2000), long("detail", 20000), long("content", 1<<20), escaped} {
		if status := l.call("full", "POST", "/api/v1/approvals", body, nil); status != 201 {
			t.Errorf("%.40q at its limit: %d", body, status)
		}
	}
}

func TestAnApprovalHasEveryFieldAndReturnsDetailAsSent(t *testing.T) {
	l := newLab(t)
	const detail = `{"z":[12345678901234567890,null],"a":"\u0000"}`
	var fields map[string]json.RawMessage
	if status := l.call("agent", "POST", "/api/v1/approvals?wait=0.01", `{"summary":"  x  ","detail":`+detail+`}`, &fields); status != 201 {
		t.Fatal(status)
	}
	for name, want := range map[string]string{
		"summary": `"x"`, "detail": detail, "kind": `"elicitation"`, "status": `"pending"`, "decision": "null", "allowed": "false",
		"always": "false", "stop": "false", "votes": "[]", "paths": "[]", "decided_at": "null", "requested_by": `"agent"`,
		"timeout_seconds": "3600", "tier": `"workspace"`, "via": `""`, "note": `""`,
	} {
		if got := string(fields[name]); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if len(fields["relay_key"]) < 10 {
		t.Errorf("relay_key is %s", fields["relay_key"])
	}
}

func TestARelayKeyMakesARetrySafe(t *testing.T) {
	l := newLab(t, func(cfg *config.Config) { cfg.Limits.PendingPerKey = 1 })
	var first, again wire.Approval
	created := l.call("agent", "POST", "/api/v1/approvals", `{"summary":"x","relay_key":"k"}`, &first)
	l.awaitQuiet()
	l.restart()
	if repeated := l.call("agent", "POST", "/api/v1/approvals", `{ "relay_key": "k", "summary": "x" }`, &again); created != 201 || repeated != 200 || again.ID != first.ID {
		t.Errorf("%d %s, then %d %s", created, first.ID, repeated, again.ID)
	}
	for _, changed := range []wire.Request{{Summary: "y"}, {Summary: "x", Command: "rm"}, {Summary: "x", Tier: "plan"}} {
		changed.RelayKey = "k"
		_, err := l.as("agent").Create(t.Context(), changed)
		l.wantRefusal(err, wire.CodeDuplicateRelay)
	}
	if l.awaitQuiet(); l.mail.Count(alice) != 1 {
		t.Errorf("%d mails", l.mail.Count(alice))
	}
	if status := l.call("agent", "POST", "/api/v1/approvals", `{"summary":"one too many"}`, nil); status != http.StatusTooManyRequests {
		t.Errorf("past pending_per_key: %d", status)
	}
	if l.askAs("other", wire.Request{Summary: "x", RelayKey: "k"}).ID == first.ID {
		t.Error("keys share relay keys")
	}
}

func TestListsAreFilteredAndPaged(t *testing.T) {
	l := newLab(t)
	var want []string
	for i := range 12 {
		a := l.askAs([]string{"full", "plan"}[i%2], wire.Request{Summary: "x", ProjectID: fmt.Sprint("p", i%3/2), TaskID: "t"})
		if a.Allowed && a.ProjectID == "p0" {
			want = append(want, a.ID)
		}
	}
	for _, newestFirst := range []bool{false, true} {
		var got []string
		for query := (wire.Query{Status: wire.StatusApproved, ProjectID: "p0", TaskID: "t", Limit: 2, NewestFirst: newestFirst}); ; {
			page, err := l.as("admin").List(t.Context(), query)
			if l.must(err); len(page.Approvals) != 2 {
				t.Fatalf("a page of %d", len(page.Approvals))
			}
			got = append(got, page.Approvals[0].ID, page.Approvals[1].ID)
			if query.Cursor = page.Next; page.Next == "" {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		slices.Reverse(want)
	}
}
