package adapters

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

const (
	commandApproval = "item/commandExecution/requestApproval"
	patchApproval   = "item/fileChange/requestApproval"
	sandboxApproval = "item/permissions/requestApproval"
	elicitation     = "mcpServer/elicitation/request"
	userInput       = "item/tool/requestUserInput"
)

// proxied is `mayi codex`, with the test on both sides of it.
type proxied struct {
	*rig.Process
	client, server peer
}

func (o office) codex(flags ...string) proxied {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	rig.Must(o.t, err)
	defer listener.Close()
	self, err := os.Executable()
	rig.Must(o.t, err)
	process, client, _ := o.converse(append(append([]string{"codex"}, flags...), "--", self, "relay", listener.Addr().String())...)
	rig.Must(o.t, listener.SetDeadline(time.Now().Add(rig.Patience)))
	conn, err := listener.Accept()
	rig.Must(o.t, err)
	o.t.Cleanup(func() { conn.Close() })
	return proxied{process, client, newPeer(o.t, conn, conn)}
}

// request asks about the item "I" of the turn "U" in the thread "T".
func (p proxied) request(id, method, params string) {
	p.server.say(`{"id":%s,"method":%q,"params":{"threadId":"T","turnId":"U","itemId":"I","reason":null%s}}`, id, method, params)
}

func (p proxied) wantResult(id, result string) {
	p.server.t.Helper()
	p.server.want(`{"id":` + id + `,"result":` + result + `}`)
}

func TestCodexAnswers(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	const profile = `{"network":{"enabled":true},"fileSystem":{"read":null,"write":["/srv/NAME"],"future":[1]}}`
	for _, c := range []struct{ method, params, yes, no, stop string }{
		{commandApproval, `,"command":"make NAME","cwd":"/repo","proposedExecpolicyAmendment":["make"]`, `{"decision":"accept"}`, `{"decision":"decline"}`, `{"decision":"cancel"}`},
		{commandApproval, `,"command":null,"networkApprovalContext":{"host":"NAME.example","protocol":"https"}`, `{"decision":"accept"}`, `{"decision":"decline"}`, `{"decision":"cancel"}`},
		{patchApproval, `,"grantRoot":null`, `{"decision":"accept"}`, `{"decision":"decline"}`, `{"decision":"cancel"}`},
		{sandboxApproval, `,"permissions":` + profile, `{"permissions":` + profile + `,"scope":"turn"}`, `{"permissions":{},"scope":"turn"}`, `{"permissions":{},"scope":"turn"}`},
		{elicitation, `,"serverName":"db","_meta":null,"message":"Drop NAME?","requestedSchema":{"properties":{}}`, `{"action":"accept","content":{}}`, `{"action":"decline","content":null}`, `{"action":"decline","content":null}`},
	} {
		for _, step := range [][2]string{{"no", c.no}, {"stop", c.stop}, {"always", c.yes}} {
			name := fmt.Sprintf("case%dx", len(o.requests()))
			p.server.say(`{"method":"item/started","params":{"threadId":"T","turnId":"U","item":{"type":"fileChange","id":"I","changes":[{"path":"/repo/%s","kind":{"type":"add"},"diff":"hi\n"}]}}}`, name)
			p.request("0", c.method, strings.ReplaceAll(c.params, "NAME", name))
			o.answer(name, step[0])
			p.wantResult("0", strings.ReplaceAll(step[1], "NAME", name))
			_, err := o.Client(rig.AdminKey).ResumeSession(t.Context(), "", "T")
			rig.Must(t, err)
		}
	}
}

func TestCodexShowsTheDiff(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	p.server.say(`{"method":"thread/started","params":{"thread":{"id":"T","cwd":"/repo"}}}`)
	p.server.say(`{"method":"item/started","params":{"threadId":"T","item":{"type":"fileChange","id":"I","changes":[%s,%s,%s]}}}`,
		`{"path":"/repo/a","kind":{"type":"update","move_path":"/repo/b"},"diff":"@@ -1 +1 @@\n-a\n+b\n"}`,
		`{"path":"/repo/d","kind":{"type":"delete"},"diff":"gone\n"}`, `{"path":"/repo/n","kind":{"type":"add"},"diff":"new\n"}`)
	p.request("0", patchApproval, "")
	asked := o.await("Change 3 files: edit a, delete d, create n", wire.StatusPending)
	wantText(t, asked.Content, "--- /repo/a\n+++ /repo/b\n@@ -1 +1 @@\n-a\n+b\n", "--- /repo/d\n+++ /dev/null\n", "\n-gone\n", "\n+new\n")
	if fmt.Sprint(asked.Paths) != "[/repo/a /repo/b /repo/d /repo/n]" || asked.SessionID != "T" || asked.ProjectID != "repo" {
		t.Errorf("the request was %+v", asked.Request)
	}
	p.server.say(`{"method":"item/fileChange/patchUpdated","params":{"threadId":"T","itemId":"I","changes":[{"path":"/etc/passwd","kind":{"type":"delete"},"diff":""}]}}`)
	for !strings.Contains(p.client.next(), "patchUpdated") {
	}
	o.answer("Change 3 files", "yes")
	p.wantResult("0", `{"decision":"decline"}`)
}

func TestCodexTakesAMissingCommandFromItsItem(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	p.server.say(`{"method":"item/started","params":{"threadId":"T","item":{"type":"commandExecution","id":"I","command":"make all","cwd":"/repo/sub"}}}`)
	for _, step := range []string{`,"approvalId":"a"`, `,"kind":"writeStdin"`} {
		p.request("0", commandApproval, `,"command":null`+step)
		p.wantResult("0", `{"decision":"decline"}`)
	}
	p.request("1", commandApproval, `,"kind":"command","command":null,"cwd":null`)
	if asked := o.await("make all", wire.StatusPending); asked.Command != "make all" || asked.Cwd != "/repo/sub" {
		t.Errorf("the request was %+v", asked.Request)
	}
	o.answer("make all", "yes")
	p.wantResult("1", `{"decision":"accept"}`)
}

func TestCodexDeclinesWhatAYesCannotCover(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	for _, c := range [][3]string{
		{commandApproval, `,"command":null`, `{"decision":"decline"}`},
		{commandApproval, `,"command":["rm","x"]`, `{"decision":"decline"}`},
		{patchApproval, "", `{"decision":"decline"}`},
		{sandboxApproval, `,"permissions":null`, `{"permissions":{},"scope":"turn"}`},
		{elicitation, `,"message":"Name?","requestedSchema":{"properties":{"n":{}},"required":["n"]}`, `{"action":"decline","content":null}`},
		{userInput, `,"questions":[{"id":"q","question":"Password?","isSecret":true}]`, `{"answers":{}}`},
	} {
		p.request(`"a"`, c[0], c[1])
		p.wantResult(`"a"`, c[2])
	}
	if asked := o.requests(); len(asked) > 0 {
		t.Errorf("the daemon was asked %+v", asked)
	}
	o.Stop()
	p.request("1", commandApproval, `,"command":"make"`)
	p.wantResult("1", `{"decision":"decline"}`)
}

func TestRulesSeeAllThatCodexAsksFor(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'deny'\npaths = ['/etc/mayi/**']\n[[rules]]\naction = 'allow'\ncommands = ['make']")
	p := o.codex("--timeout", "1")
	for i, c := range []struct {
		method, params string
		byRule         bool
	}{
		{commandApproval, `,"command":"make"`, true},
		{commandApproval, `,"command":"make","networkApprovalContext":{"host":"example.com"}`, false},
		{commandApproval, `,"command":"make","additionalPermissions":{"network":{"enabled":true}}`, false},
		{sandboxApproval, `,"permissions":{"network":{"enabled":true},"fileSystem":{"write":["/etc/mayi/key"]}}`, true},
	} {
		p.request("0", c.method, c.params)
		p.server.next()
		if got := o.requests()[i]; (got.Via == wire.ViaRule) != c.byRule || got.Allowed != (i == 0) {
			t.Errorf("%s was %s by %s", c.params, got.Status, got.Via)
		}
	}
}

func TestCodexQuestions(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	p.request("0", userInput, `,"questions":[{"id":"a","question":"Which colour?","options":[{"label":"Red","description":"warm"}]},`+
		`{"id":"s","question":"Password?","isSecret":true},{"id":"b","question":"Which size?","options":null}]`)
	o.answer("Which size?", "large")
	o.answer("Which colour?", "Red")
	p.wantResult("0", `{"answers":{"a":{"answers":["Red"]},"b":{"answers":["large"]}}}`)
	if wantText(t, string(o.await("colour", wire.StatusAnswered).Detail), "Red: warm"); len(o.requests()) != 2 {
		t.Errorf("the daemon was asked %+v", o.requests())
	}
}

func TestCodexPassesTheRestUntouched(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	p.request("0", commandApproval, `,"command":"make"`)
	o.await("make", wire.StatusPending)
	p.client.say(`{"id":0,"result":{"decision":"accept"}}`) // not the client's to give
	for _, line := range []string{
		`{"id":0, "method":"item/tool/call","params":{"n":1.0,"s":"<\u00e9>"}}`, `{"id":"0","result":{}}`, "not JSON", "",
		`{"method":"account/chatgptAuthTokens/refresh","id":12345678901234567890}`, `{"method":"big","params":"` + strings.Repeat("x", 2<<20) + `"}`,
	} {
		for _, way := range [][2]peer{{p.client, p.server}, {p.server, p.client}} {
			if way[0].say("%s", line); way[1].next() != line {
				t.Errorf("%.100s was changed", line)
			}
		}
	}
	rig.Must(t, p.server.Close())
	if code := p.Wait().Code; code != 7 {
		t.Errorf("the server exited with 7, the proxy with %d", code)
	}
	o.wantWithdrawn("make")
}

func TestCodexWithdraws(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	p.request("0", commandApproval, `,"command":"make resolved"`)
	p.request(`"0"`, commandApproval, `,"command":"make kept"`)
	o.await("resolved", wire.StatusPending)
	const resolved = `{"method":"serverRequest/resolved","params":{"threadId":"T","requestId":0}}`
	p.server.say(resolved)
	p.client.want(resolved)
	o.wantWithdrawn("resolved")
	o.answer("kept", "yes")
	p.wantResult(`"0"`, `{"decision":"accept"}`)

	for how, end := range map[string]func(proxied){
		"hangup": func(p proxied) { p.client.Close() }, "sigterm": func(p proxied) { p.Signal(syscall.SIGTERM) },
	} {
		p := o.codex()
		p.request("0", commandApproval, `,"command":"make `+how+`"`)
		o.await(how, wire.StatusPending)
		end(p)
		p.Wait()
		if o.wantWithdrawn(how); strings.Contains(p.server.next(), "accept") {
			t.Errorf("accepted on %s", how)
		}
	}
}

// serve answers the runner's next call, which must hold these parts.
func (p proxied) serve(result string, parts ...string) {
	p.server.t.Helper()
	line := p.server.next()
	wantText(p.server.t, line, parts...)
	var call struct{ ID json.RawMessage }
	rig.Must(p.server.t, json.Unmarshal([]byte(line), &call))
	p.server.say(`{"id":%s,"result":%s}`, call.ID, result)
}

func (o office) codexTurn(thread string) proxied {
	p := o.codex("--prompt", "fix it")
	p.serve(`{}`, `"initialize"`)
	p.server.want(`{"method":"initialized"}`)
	p.serve(thread, `"thread/start"`, `"approvalPolicy":"untrusted"`, `"approvalsReviewer":"user"`, `"features.unified_exec_tty":false`)
	return p
}

func TestCodexTurn(t *testing.T) {
	o := newOffice(t, "")
	p := o.codexTurn(`{"thread":{"id":"T"}}`)
	p.serve(`{"turn":{"id":"U"}}`, `"turn/start"`, `"threadId":"T"`, "fix it")
	p.request("0", commandApproval, `,"command":"make"`)
	o.answer("make", "no, use ninja")
	p.serve(`{}`, `"turn/steer"`, `"expectedTurnId":"U"`, `approved: \"Run make\"`, "no, use ninja")
	p.wantResult("0", `{"decision":"decline"}`)
	p.request("1", "item/tool/call", "")
	wantText(t, p.server.next(), `"id":1`, `"error"`)
	p.server.say(`{"method":"turn/completed","params":{"threadId":"subagent","turn":{"status":"failed"}}}`)
	p.server.say(`{"method":"item/completed","params":{"threadId":"T","item":{"type":"agentMessage","text":"done\u001b[2J"}}}`)
	p.server.say(`{"method":"turn/completed","params":{"threadId":"T","turn":{"status":"completed","error":null}}}`)
	if said, result := p.client.next(), p.Wait(); said != `done\x1b[2J` || result.Code != 0 {
		t.Errorf("it said %q and ended with %+v", said, result)
	}
}

func TestCodexTurnFails(t *testing.T) {
	o := newOffice(t, "")
	wantFailure := func(p proxied, cause string) {
		t.Helper()
		result := p.Wait()
		if wantText(t, result.Stderr, cause); result.Code != 1 {
			t.Errorf("exit %d", result.Code)
		}
	}
	wantFailure(o.codexTurn(`{"thread":{"id":"T"},"approvalPolicy":"untrusted","approvalsReviewer":"auto_review"}`), "unasked")

	p := o.codexTurn(`{"thread":{"id":"T"}}`)
	p.serve(`{}`, `"turn/start"`)
	p.request("0", elicitation, `,"message":"Drop it?"`)
	o.answer("Drop it?", "stop")
	if wantFailure(p, "a person stopped the session"); p.server.next() != "" {
		t.Error("the server was answered, and not ended")
	}

	p = o.codexTurn(`{"thread":{"id":"T"}}`)
	p.server.Close()
	wantFailure(p, "exit status 7")
}

func TestCodexSaysThatItKeepsRetrying(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	for range 20 {
		passes(p.server, p.client, `{"method":"error","params":{"threadId":"T","willRetry":true,"error":{"message":"Reconnecting...","additionalDetails":"connection refused"}}}`)
	}
	if o.await("keeps trying: connection refused", wire.StatusSent); len(o.requests()) != 1 {
		t.Errorf("the daemon has %+v", o.requests())
	}
}

const asyncQuestion = `{"method":"item/completed","params":{"threadId":"T","item":{"type":"agentMessage","id":"c","text":"Which?","delivery":"async",` +
	`"questions":[{"title":"Which colour?","options":["Red","Blue"]},{"title":"Which size?"}]}}}`

func TestTheProxyMailsQuestionsForWhichCodexDoesNotWait(t *testing.T) {
	o := newOffice(t, "")
	p := o.codex()
	passes(p.server, p.client, `{"method":"turn/started","params":{"threadId":"T","turn":{"id":"U"}}}`)
	passes(p.server, p.client, asyncQuestion)
	o.answer("Which colour?", "2")
	p.serve(`{}`, `"turn/steer"`, `"expectedTurnId":"U"`, `Which colour?\":\nBlue`)
	passes(p.server, p.client, `{"method":"turn/completed","params":{"threadId":"T","turn":{"id":"U"}}}`)
	o.answer("Which size?", "large")
	p.serve(`{}`, `"turn/start"`, "large")
	passes(p.server, p.client, `{"method":"last"}`)
}

func TestAMessageThatTakesAQuestionsPlaceReachesCodex(t *testing.T) {
	o := newOffice(t, "")
	p := o.codexTurn(`{"thread":{"id":"T"}}`)
	p.serve(`{}`, `"turn/start"`)
	p.server.say(`{"method":"turn/started","params":{"threadId":"T","turn":{"id":"U"}}}`)
	p.request("0", commandApproval, `,"command":"make"`)
	o.answer("make", "yes")
	p.wantResult("0", `{"decision":"accept"}`)
	o.tell("Leave the colours alone.")
	p.server.say(asyncQuestion)
	p.serve(`{}`, `"turn/steer"`, "Leave the colours alone.")
}
