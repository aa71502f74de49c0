package adapters

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// between starts mayi with a relay as its child, and plays both ends.
func (o office) between(args ...string) (process *rig.Process, client, child peer) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(o.t, err)
	defer listener.Close()
	self, err := os.Executable()
	rig.Must(o.t, err)
	process, client, _ = o.converse(append(args, "--", self, "relay", listener.Addr().String())...)
	conn, err := listener.Accept()
	rig.Must(o.t, err)
	o.t.Cleanup(func() { conn.Close() })
	return process, client, newPeer(o.t, conn, conn)
}

func query(id, sql, more string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"query","arguments":{"sql":"` + sql + `"}` + more + `}}`
}

// passes also shows that nothing came before the line.
func passes(from, to peer, line string) {
	to.t.Helper()
	from.say("%s", line)
	to.want(line)
}

const ping = `{"jsonrpc":"2.0","id":"p","method":"ping"}`

func TestTheProxyJudgesCallsAndPassesTheRest(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\ntools = ['mcp__db__query']\narguments = { sql = 'select .*' }")
	_, client, server := o.between("mcp", "--proxy", "db")
	passes(client, server, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	passes(server, client, `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"query","annotations":{"readOnlyHint":true}}]}}`)
	passes(server, client, `{"jsonrpc":"2.0","id":1,"method":"roots/list"}`)
	passes(client, server, query("2", "select 1", ""))
	passes(server, client, `{"jsonrpc":"2.0","id":2,"result":{"content":[]}}`)

	client.say("%s", query("3", "delete from t", ""))
	wantText(t, rig.Await(t, o.Mail, rig.Alice, "request", "mcp__db__query").Text, "delete from t", "says that this tool is read-only")
	o.answer("mcp__db__query", "no, archive them")
	wantText(t, client.next(), `"id":3`, `"isError":true`, "archive them")
	passes(client, server, ping)
}

func TestTheProxyForwardsNothingThatItMightMisread(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'deny'")
	_, client, server := o.between("mcp", "--proxy", "db")
	for _, line := range []string{
		`{"id":1,"method":"tools/call","method":"ping","params":{"name":"query"}}`,
		`{"id":1,"method":"ping","Method":"tools/call","params":{"name":"query"}}`,
		`{"id":1,"method":"tools/call","params":{"name":"a","Name":"query"}}`,
		`{"id":1,"method":"tools\/call","params":{"name":"query"}}`,
		`{"id":1,"method":"ping"} ` + query("2", "x", ""),
		`{"id":1,"method":"ping","x":` + "\r" + query("2", "x", "") + "\r}",
		"[" + query("1", "x", "") + "]",
	} {
		client.say("%s", line)
		wantText(t, client.next(), "mayi")
	}
	client.say(`{"method":"tools/call","params":{"name":"query"}}`)
	passes(client, server, ping)
}

func TestCancellingAProxiedCallWithdrawsIt(t *testing.T) {
	o := newOffice(t, "")
	_, client, server := o.between("mcp", "--proxy", "db")
	client.say("%s", query("1", "delete", ""))
	o.await("query", wire.StatusPending)
	client.say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	o.wantWithdrawn("query")
	passes(client, server, ping)
}

func TestARepeatedCallIsMailedOnceAndRunsOnce(t *testing.T) {
	o := newOffice(t, "")
	_, client, server := o.between("mcp", "--proxy", "db")
	client.say("%s\n%s", query("1", "delete", ""), query("2", "delete", ""))
	passes(client, server, ping)
	o.answer("query", "yes")
	server.want(query("2", "delete", ""))
	const needsInput = `,"result":{"resultType":"input_required","requestState":"abc"}}`
	server.say(`{"jsonrpc":"2.0","id":2` + needsInput)
	client.want(`{"jsonrpc":"2.0","id":1` + needsInput)
	client.want(`{"jsonrpc":"2.0","id":2` + needsInput)

	const withInput = `,"requestState":"abc","inputResponses":{}`
	passes(client, server, query("3", "delete", withInput))
	if len(o.requests()) != 1 {
		t.Errorf("%d requests", len(o.requests()))
	}
	client.say("%s", query("4", "delete", withInput))
	o.await("query", wire.StatusPending)
}

func TestProgressKeepsRisingAfterTheWait(t *testing.T) {
	o := newOffice(t, "")
	_, client, server := o.between("mcp", "--proxy", "db")
	client.say("%s", query("1", "delete", `,"_meta":{"progressToken":"t"}`))
	wantText(t, client.next(), `"progress":1`)
	o.answer("query", "yes")
	server.next()
	server.say(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"t","progress":0,"total":10}}`)
	client.want(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"t","progress":2,"total":12}}`)
}

func cancellation(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

func TestAllowedCallsEachRunInTheirOrder(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\ntools = ['mcp__db__query']\narguments = { sql = 'insert .*' }")
	_, client, server := o.between("mcp", "--proxy", "db")
	client.say("%s", query(`"waits"`, "delete", ""))
	var lines []string
	for id := range 30 {
		lines = append(lines, query(strconv.Itoa(id), fmt.Sprint("insert ", id/5), ""))
	}
	lines = append(lines, cancellation("7"), ping)
	for _, line := range lines {
		client.say("%s", line)
	}
	for _, line := range lines {
		server.want(line)
	}
}

func TestCallsThatOneAlwaysReleasesKeepTheirOrder(t *testing.T) {
	o := newOffice(t, "")
	_, client, server := o.between("mcp", "--proxy", "db")
	step := func(id int) string { return query(strconv.Itoa(id), fmt.Sprint("step ", id), "") }
	for id := range 8 {
		client.say("%s", step(id))
	}
	passes(client, server, ping)
	o.answer("query", "always")
	for id := range 8 {
		server.want(step(id))
	}
}

func TestARepeatedCallIsCancelledUnderTheServersID(t *testing.T) {
	o := newOffice(t, "")
	_, client, server := o.between("mcp", "--proxy", "db")
	client.say("%s\n%s", query("1", "delete", ""), query("2", "delete", ""))
	passes(client, server, ping)
	o.answer("query", "yes")
	server.want(query("2", "delete", ""))
	client.say("%s", cancellation("2"))
	passes(client, server, ping)
	client.say("%s", cancellation("1"))
	server.want(cancellation("2"))
}

func TestNothingGoesOnAfterAStop(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\ntools = ['mcp__db__query']")
	_, client, server := o.between("mcp", "--session", "S", "--proxy", "db")
	const update = `{"jsonrpc":"2.0","id":5,"method":"tasks/update","params":{"taskId":"t","inputResponses":{}}}`
	passes(client, server, query("1", "delete", ""))
	passes(server, client, `{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"abc"}}`)
	passes(client, server, update)
	_, err := o.Client(rig.AdminKey).StopSession(t.Context(), "", "S")
	rig.Must(t, err)
	client.say("%s", query("2", "delete", `,"requestState":"abc","inputResponses":{}`))
	wantText(t, client.next(), `"id":2`, `"isError":true`, "stop")
	client.say(update)
	wantText(t, client.next(), `"id":5`, `"error"`, "stop")
	passes(client, server, ping)
}

func TestADeniedTaskCallKeepsItsReason(t *testing.T) {
	o := newOffice(t, "")
	_, client, _ := o.between("mcp", "--proxy", "db")
	client.say("%s", query("1", "delete", `,"task":{"ttl":60000}`))
	o.answer("query", "no, archive them")
	wantText(t, client.next(), `"error":{"code":403`, "archive them")
}

func TestTheProxyPassesSIGTERMOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no SIGTERM")
	}
	o := newOffice(t, "")
	proxy, client, _ := o.converse("mcp", "--proxy", "db", "--", "sh", "-c", `trap 'echo tidied; exit 0' TERM; echo up; while :; do sleep 0.1; done`)
	client.want("up")
	proxy.Signal(syscall.SIGTERM)
	if client.want("tidied"); proxy.Wait().Code != 0 {
		t.Errorf("it ended with %+v", proxy.Wait())
	}
}
