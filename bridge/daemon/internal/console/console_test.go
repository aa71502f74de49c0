package console

import (
	"context"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/auth"
	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/service"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// site is a console over a real service and store, and a browser without script. No mail is sent.
type site struct {
	*testing.T
	service      *service.Service
	store        *store.Store
	url          string
	browser      *http.Client
	agent, admin auth.Caller
	csrf, root   string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSite(t *testing.T, changes ...func(*config.Config)) *site {
	cfg := config.Default()
	cfg.Approvers = []string{"alice@example.com", "bob@example.com"}
	cfg.Keys = []config.Key{
		{Name: "laptop", Role: config.RoleAgent, Tier: config.TierWorkspace, SHA256: []string{config.HashKey("agent-key")}},
		{Name: "ops", Role: config.RoleAdmin, SHA256: []string{config.HashKey("admin-key")}},
	}
	for _, change := range changes {
		change(cfg)
	}
	s, log := &site{T: t, store: must(store.OpenFile(t.TempDir(), time.Now))}, slog.New(slog.DiscardHandler)
	s.service = service.New(service.Options{Config: cfg, Store: s.store, Log: log})
	server := httptest.NewServer(New(s.service, log))
	t.Cleanup(func() { server.Close(); _ = s.store.Close() })
	s.url, s.browser = server.URL, &http.Client{Jar: must(cookiejar.New(nil)), Timeout: time.Minute}
	s.agent, s.admin = must(s.service.Authenticate("agent-key")), must(s.service.Authenticate("admin-key"))
	return s
}

// answer is the response at the end of any redirects.
type answer struct {
	status     int
	path, body string
	header     http.Header
}

// send takes headers as pairs of name and value.
func (s *site) send(method, path string, form url.Values, headers ...string) answer {
	_, path = cutRoot(path)
	request := must(http.NewRequest(method, s.url+s.root+path, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.browser.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	s.root, path = cutRoot(response.Request.URL.Path)
	return answer{response.StatusCode, path, string(must(io.ReadAll(response.Body))), response.Header}
}

func (s *site) get(path string) answer { return s.send(http.MethodGet, path, nil) }

func (s *site) logIn(key string) answer {
	page := s.send(http.MethodPost, "/login", url.Values{"key": {key}})
	s.csrf = capture(`name="csrf" value="(\w+)"`, page.body)
	return page
}

func capture(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return strings.ReplaceAll(match[1], "&amp;", "&")
	}
	return ""
}

func (s *site) ask(request wire.Request) lifecycle.Snapshot {
	asked, _, err := s.service.Ask(context.Background(), s.agent, request)
	return must(asked, err)
}

func (s *site) askToPush() string {
	return s.ask(wire.Request{Summary: "Push", Command: "git push", Tool: "Bash", SessionID: "s1"}).ID
}

func (s *site) decide(id, decision, note string) answer {
	return s.send(http.MethodPost, "/requests/"+id+"/decision", url.Values{"csrf": {s.csrf}, "decision": {decision}, "note": {note}})
}

func (s *site) outcome(id string) store.Outcome {
	return must(s.service.Get(context.Background(), s.admin, id)).Outcome
}

func (s *site) expect(got answer, status int, texts ...string) {
	s.Helper()
	if got.status != status {
		s.Errorf("%s: status %d, want %d", got.path, got.status, status)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			s.Errorf("%s: no %q in\n%s", got.path, text, got.body)
		}
	}
}

func (s *site) expectSignedOut() {
	s.Helper()
	for _, path := range []string{"/", "/history", "/grants", "/mail", "/sessions", "/requests/x"} {
		if page := s.get(path); page.path != "/login" {
			s.Errorf("%s is served without a login", path)
		}
	}
}

func TestOnlyAnAdminKeyLogsIn(t *testing.T) {
	s := newSite(t)
	for _, key := range []string{"", "wrong", "agent-key"} {
		s.expect(s.logIn(key), http.StatusUnauthorized)
		s.expectSignedOut()
	}
	s.expect(s.logIn(" admin-key\n"), http.StatusOK, "Nothing is waiting")
}

func TestSessionsEndOnTheServer(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	address := must(url.Parse(s.url + s.root + "/"))
	kept := s.browser.Jar.Cookies(address)
	s.send(http.MethodPost, "/logout", url.Values{"csrf": {s.csrf}})
	s.browser.Jar.SetCookies(address, kept)
	s.expectSignedOut()

	s.logIn("admin-key")
	id, without := s.askToPush(), *s.service.Config()
	without.Keys = without.Keys[:1]
	if err := s.service.Reload(t.Context(), &without); err != nil {
		t.Fatal(err)
	}
	s.expectSignedOut()
	s.expect(s.decide(id, "allow", ""), http.StatusUnauthorized)
}

func TestCookieAndHeaders(t *testing.T) {
	s := newSite(t, func(cfg *config.Config) { cfg.BehindProxy, cfg.PublicURL = true, "https://mayi.example.com" })
	s.browser.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for host, secure := range map[string]bool{"localhost:8470": false, "[::1]": false, "MAYI.example.com": true} {
		page := s.send(http.MethodPost, "/login", url.Values{"key": {"admin-key"}}, "Host", host)
		cookie := must(http.ParseSetCookie(page.header.Get("Set-Cookie")))
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Secure != secure || cookie.Path != rootOf(cookie.Value)+"/" {
			t.Errorf("%s: cookie %s", host, cookie)
		}
	}
	for _, host := range []string{"evil.example", "localhost.evil.example", "127.0.0.1.evil.example:8470", "192.0.2.1"} {
		s.expect(s.send(http.MethodPost, "/login", url.Values{"key": {"admin-key"}}, "Host", host), http.StatusForbidden, "public_url")
	}
	for _, path := range []string{"/login", "/assets/live.js", "/nowhere"} {
		if policy := s.get(path).header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: policy %q", path, policy)
		}
	}
}

func TestACookieCountsOnlyUnderItsOwnRoot(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	own := s.root
	cookie := s.browser.Jar.Cookies(must(url.Parse(s.url + own + "/")))[0].String()
	s.browser.Jar = nil
	for root, path := range map[string]string{own: "/mail", "": "/login", rootPrefix + "other": "/login"} {
		s.root = root
		if page := s.send(http.MethodGet, "/mail", nil, "Cookie", "mayi_session=planted; "+cookie); page.path != path {
			t.Errorf("under %q: %s", root, page.path)
		}
	}
}

func TestGuessingIsLimitedButALinkStillWorksOnce(t *testing.T) {
	s := newSite(t)
	for range attemptBurst {
		s.expect(s.logIn("wrong"), http.StatusUnauthorized)
	}
	s.expect(s.send(http.MethodPost, "/login", url.Values{"key": {"admin-key"}}, "X-Forwarded-For", "192.0.2.9"), http.StatusTooManyRequests)

	link := "/login/" + must(s.service.NewLink(t.Context(), s.admin))
	s.send(http.MethodHead, link, nil)
	s.expect(s.get(link), http.StatusOK, "Nothing is waiting")
	s.browser.Jar = must(cookiejar.New(nil))
	s.expect(s.get(link), http.StatusUnauthorized, "has been used")
	s.expectSignedOut()
}

func TestAttemptsComeBack(t *testing.T) {
	var limit attempts
	from, start := netip.MustParseAddr("192.0.2.1"), time.Now()
	fail := func() bool { return false }
	for range attemptBurst {
		limit.try(from, start, fail)
	}
	if limit.try(from, start, fail) || !limit.try(from.Next(), start, fail) {
		t.Error("the limit is not by address")
	}
	if later := start.Add(attemptEvery + time.Second); !limit.try(from, later, fail) || limit.try(from, later, fail) {
		t.Error("waiting should give exactly one more attempt")
	}
}

func TestOnlyTheConsolesOwnFormDecides(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	earlier := s.csrf
	s.logIn("admin-key")
	id := s.askToPush()
	path, form := "/requests/"+id+"/decision", url.Values{"csrf": {s.csrf}, "decision": {"allow"}}
	s.expect(s.get(path+"?"+form.Encode()), http.StatusMethodNotAllowed)
	s.expect(s.send(http.MethodPost, path+"?"+form.Encode(), nil), http.StatusForbidden)
	s.expect(s.send(http.MethodPost, path, url.Values{"csrf": {earlier}, "decision": {"allow"}}), http.StatusForbidden)
	s.expect(s.send(http.MethodPost, path, form, "Origin", "http://127.0.0.1:3000"), http.StatusForbidden)
	s.expect(s.send(http.MethodPost, path, form, "Sec-Fetch-Site", "same-site"), http.StatusForbidden)
	s.expect(s.send(http.MethodPost, path, url.Values{"csrf": {s.csrf}, "decision": {"allow", "deny"}}), http.StatusBadRequest)
	s.expect(s.decide(id, "", "keep me"), http.StatusBadRequest, "keep me")
	s.expect(s.decide(id, "allow", strings.Repeat("x", maxForm)), http.StatusBadRequest)
	if outcome := s.outcome(id); outcome.Status != store.Pending {
		t.Errorf("decided: %+v", outcome)
	}
}

func TestDecisions(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	id := s.askToPush()
	s.expect(s.decide(id, "deny", "use\r\nstaging"), http.StatusOK, "denied by admin:ops")
	s.expect(s.decide(id, "allow", "too slow"), http.StatusConflict, "already decided", "denied by admin:ops", "too slow")
	if outcome := s.outcome(id); outcome.Status != store.Denied || outcome.Note != "use\nstaging" {
		t.Errorf("outcome %+v", outcome)
	}

	s.expect(s.decide(s.askToPush(), "allow", ""), http.StatusOK, "approved by admin:ops")
	s.expect(s.decide(s.askToPush(), "always", ""), http.StatusOK, "made a grant")
	s.expect(s.get("/requests/"+s.askToPush()), http.StatusOK, "by a standing grant")
	list := s.get("/grants").body
	revoke, origin := capture(`action="(\S+/grants/\w+/revoke)"`, list), capture(`name="request" value="(\w+)"`, list)
	for range 2 {
		s.expect(s.send(http.MethodPost, revoke, url.Values{"csrf": {s.csrf}, "request": {origin}}), http.StatusOK, "has ended")
	}
	if s.outcome(s.askToPush()).Status != store.Pending {
		t.Error("the grant outlived its revocation")
	}

	question := s.ask(wire.Request{Summary: "Which?", Kind: wire.KindUserInput}).ID
	s.expect(s.decide(question, "allow", ""), http.StatusBadRequest, "Send answer")
	s.expect(s.decide(question, "allow", "the blue one"), http.StatusOK, "answered by admin:ops", "the blue one")
}

func TestTheNoteBoxSaysWhetherTheAgentGetsIt(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	for label, request := range map[string]wire.Request{
		"Note for the agent":  {Summary: "Push"},
		"only if you deny":    {Summary: "Push", DropsNote: true},
		"Note for the record": {Summary: "Push", DropsNote: true, DropsReason: true},
	} {
		s.expect(s.get("/requests/"+s.ask(request).ID), http.StatusOK, label)
	}
}

func TestAnAdminIsNoQuorum(t *testing.T) {
	s := newSite(t, func(cfg *config.Config) { cfg.Quorum = 2 })
	s.logIn("admin-key")
	page := s.decide(s.askToPush(), "allow", "")
	if s.expect(page, http.StatusForbidden, "only deny"); strings.Contains(page.body, `value="allow"`) {
		t.Error("the page offers to allow")
	}
}

func TestHistoryFiltersAcrossPages(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	s.ask(wire.Request{Summary: "elsewhere", ProjectID: "other", Tier: "plan"})
	oldest := s.ask(wire.Request{Summary: "x", ProjectID: "a&b", Tier: "plan"}).ID
	for range historyPage {
		s.ask(wire.Request{Summary: "x", ProjectID: "a&b", Tier: "plan"})
	}
	first := s.get("/history?status=denied&project_id=a%26b").body
	second := s.get(capture(`rel="next" href="([^"]+)"`, first)).body
	if strings.Count(first, "/requests/") != historyPage || strings.Count(second, "/requests/") != 1 || !strings.Contains(second, oldest) {
		t.Errorf("second page:\n%s", second)
	}
	s.expect(s.get("/history?cursor=%00"), http.StatusBadRequest)
	s.expect(s.get("/requests/nothing"), http.StatusNotFound)
}

func TestPagesShowTextAsTextAndNoSecret(t *testing.T) {
	credential := strings.Repeat("a1B2c3", 6)
	hostile := "\"><img src=x>\u202e ghp_" + credential
	for _, language := range []config.Language{config.English, config.Chinese} {
		s := newSite(t, func(cfg *config.Config) { cfg.Language, cfg.Grants.Covers = language, config.CoversTool })
		s.logIn("admin-key")
		request := s.ask(wire.Request{
			Summary: hostile, Detail: wire.Text(hostile), Tool: hostile, SessionID: hostile, Command: hostile, Paths: []string{hostile},
			Cwd: hostile, Content: "@@\n+" + hostile, TaskID: hostile, ProjectID: hostile,
		})
		var token string
		_ = s.store.Update(t.Context(), func(tx *store.Tx) error {
			stored, _ := tx.Request(request.ID)
			token = stored.Voters[0].Token
			tx.Audit(store.Entry{Event: store.EventIgnored, RequestID: request.ID, Actor: token + hostile, Detail: token + hostile})
			tx.SaveMailHealth(store.MailHealth{SendCause: store.Prose(token + hostile)})
			return nil
		})
		pages := []answer{s.get("/"), s.get("/requests/" + request.ID), s.decide(request.ID, "always", hostile), s.get("/history"), s.get("/grants"), s.get("/mail"),
			s.get("/sessions"), s.get("/sessions/" + store.SessionHandle("laptop", hostile))}
		for _, page := range pages {
			s.expect(page, http.StatusOK, "&lt;img src=x&gt;<mark>⟦\\u202e⟧</mark>")
			for _, secret := range []string{"<img", "\u202e", credential, strings.TrimPrefix(token, "mayi-")} {
				if strings.Contains(page.body, secret) {
					t.Errorf("%s shows %q", page.path, secret)
				}
			}
		}
	}
}

func TestAPageIsSentAgainOnlyWhenItHasChanged(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	id := s.askToPush()
	versions := map[string]string{}
	for _, path := range []string{"/", "/requests/" + id, "/sessions", "/sessions/" + store.SessionHandle("laptop", "s1")} {
		versions[path] = html.UnescapeString(capture(`data-version="([^"]+)"`, s.get(path).body))
		s.expect(s.send(http.MethodGet, path, nil, "If-None-Match", versions[path]), http.StatusNotModified)
	}
	s.decide(id, "deny", "")
	s.askToPush() // as many wait as before
	for path, version := range versions {
		s.expect(s.send(http.MethodGet, path, nil, "If-None-Match", version), http.StatusOK)
	}
}

func TestARequestsPageFollowsItsTimeline(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	id := s.ask(wire.Request{Summary: "Push", Command: "git push origin deps", Tool: "Bash", SessionID: "s1"}).ID
	version := html.UnescapeString(capture(`data-version="([^"]+)"`, s.decide(id, "always", "").body))
	s.expect(s.send(http.MethodGet, "/requests/"+id, nil, "If-None-Match", version), http.StatusNotModified)
	must(s.service.Revoke(t.Context(), s.admin, must(s.service.Grants(t.Context(), s.admin))[0].ID))
	s.expect(s.send(http.MethodGet, "/requests/"+id, nil, "If-None-Match", version), http.StatusOK)
}

func TestAViewerGetsNoFormThatActs(t *testing.T) {
	s := newSite(t, func(cfg *config.Config) { cfg.Keys[1].Role = config.RoleViewer })
	s.logIn("admin-key")
	session := "/sessions/" + store.SessionHandle("laptop", "s1")
	for _, path := range []string{"/requests/" + s.askToPush(), "/sessions", session} {
		if page := s.get(path); page.status != http.StatusOK || strings.Count(page.body, `method="post"`) != 1 {
			t.Errorf("%s has more than the form to sign out:\n%s", path, page.body)
		}
	}
	s.expect(s.send(http.MethodPost, session+"/stop", url.Values{"csrf": {s.csrf}}), http.StatusForbidden)
}

func TestASessionWhoseRunnerLeftItAtWorkLooksOfflineAndComesFirst(t *testing.T) {
	s := newSite(t)
	s.logIn("admin-key")
	now, cancel := context.WithCancel(t.Context())
	cancel()
	must(s.service.Sync(t.Context(), now, s.agent, "r1", wire.Sync{Machine: "attic", Runs: []wire.Run{{SessionID: "left", State: wire.SessionActive}}}))
	for i := range 2 * sessionsPage {
		s.ask(wire.Request{Summary: "x", Tier: "plan", SessionID: strconv.Itoa(i)})
	}
	_ = s.store.Update(t.Context(), func(tx *store.Tx) error {
		present, _ := tx.Runner("laptop", "r1")
		away := present
		away.Away = true
		tx.SaveRunner(present, away)
		return nil
	})
	page := s.get("/sessions")
	s.expect(page, http.StatusOK, "The runner on attic is away")
	if first := capture(`<li id="s-[^"]+" class="card (\w+)"`, page.body); first != "offline" {
		t.Errorf("the first card is %q", first)
	}
}

func TestEachEventOfARequestHasItsSentence(t *testing.T) {
	for _, event := range []store.Event{
		store.EventAsked, store.EventMailed, store.EventUnsent, store.EventBounced, store.EventIgnored, store.EventVote, store.EventHeld,
		store.EventVoided, store.EventReminded, store.EventEscalated, store.EventGranted, store.EventRevoked, store.EventStopped, store.EventResumed,
		store.EventPatchWanted, store.EventParked, store.EventUnheard, store.EventMessage, store.EventDelivered, store.EventUndelivered,
	} {
		if what := describe(text.In(config.English), store.Entry{Event: event}).What; strings.HasPrefix(what, "timeline.") {
			t.Errorf("the catalogue lacks %s", what)
		}
	}
}
