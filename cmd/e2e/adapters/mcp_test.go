package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// mcpHost is a session with `mayi mcp`.
type mcpHost struct {
	peer
	server *rig.Process
	dir    string
}

type toolResult struct {
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	IsError           bool
}

func (o office) mcp(flags ...string) mcpHost {
	server, client, dir := o.converse(append([]string{"mcp"}, flags...)...)
	client.say(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	wantText(o.t, client.next(), `"tools"`)
	client.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return mcpHost{client, server, dir}
}

func (h mcpHost) call(tool, arguments string) {
	h.say(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}

func (h mcpHost) result() toolResult {
	h.t.Helper()
	var response struct{ Result toolResult }
	if line := h.next(); json.Unmarshal([]byte(line), &response) != nil || len(response.Result.Content) != 1 {
		h.t.Fatalf("the result is %s", line)
	}
	return response.Result
}

func (h mcpHost) wantResult(isError bool, parts ...string) string {
	h.t.Helper()
	result := h.result()
	if wantText(h.t, result.Content[0].Text, parts...); result.IsError != isError {
		h.t.Errorf("isError is %t: %.500s", result.IsError, result.Content[0].Text)
	}
	return result.Content[0].Text
}

func (h mcpHost) file(name string) string {
	text, err := os.ReadFile(filepath.Join(h.dir, name))
	if err != nil {
		return "(none)"
	}
	return string(text)
}

func TestMCPActsOnlyWhenToldTo(t *testing.T) {
	host := newOffice(t, "").mcp()
	host.say(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	tools := host.next()
	if wantText(t, tools, `"permission_prompt"`, `"request_approval"`, `"ask_human"`); strings.Contains(tools, "run_command") || strings.Contains(tools, "write_file") {
		t.Errorf("without --actions: %s", tools)
	}
}

func TestMCPPermissionPrompt(t *testing.T) {
	o := newOffice(t, "")
	host := o.mcp()
	host.call("permission_prompt", `{"tool_name":"Bash","input":{"command":"make a","description":"build"},"tool_use_id":"t","added_later":1}`)
	asked := o.await("make a", wire.StatusPending)
	wantText(t, asked.Why+fmt.Sprint(asked.Facts), "build", "may have changed")
	o.answer("make a", "yes")
	if result := host.result(); result.Content[0].Text != `{"behavior":"allow"}` || result.StructuredContent != nil {
		t.Errorf("the result is %+v", result)
	}
	host.call("permission_prompt", `{"tool_name":"Bash","input":{"command":"make b"}}`)
	o.answer("make b", "no, tomorrow")
	host.wantResult(false, `"behavior":"deny"`, "no, tomorrow")
	host.call("permission_prompt", `{"input":7}`)
	host.wantResult(false, `"behavior":"deny"`, "tool_name")
}

func TestMCPQuestionsAndProgress(t *testing.T) {
	o := newOffice(t, "")
	host := o.mcp()
	host.say(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask_human","arguments":{"question":"Which region?"},"_meta":{"progressToken":7}}}`)
	wantText(t, host.next(), "notifications/progress", `"progressToken":7`)
	wantText(t, host.next(), `"progress":2`)
	o.answer("Which region?", "yes, eu-west-1")
	host.wantResult(false, `"allowed":false`, `"status":"answered"`, "eu-west-1")
}

func TestMCPTakesNullsAndLongQuestions(t *testing.T) {
	o := newOffice(t, "")
	host := o.mcp()
	long := strings.Repeat("and so on ", 300) + "END"
	for tool, arguments := range map[string]string{
		"request_approval": `{"summary":"request_approval %s","detail":null,"command":null}`,
		"ask_human":        `{"question":"ask_human %s","detail":null}`,
	} {
		host.call(tool, fmt.Sprintf(arguments, long))
		wantText(t, string(o.await(tool, wire.StatusPending).Detail), long)
		o.answer(tool, "yes")
		host.wantResult(false, `"via":"human"`)
	}
}

func TestMCPProcessIsOneSession(t *testing.T) {
	o := newOffice(t, "")
	host, other := o.mcp(), o.mcp("--timeout", "1s")
	host.call("request_approval", `{"summary":"Deploy"}`)
	o.answer("Deploy", "always")
	host.wantResult(false, `"allowed":true`, `"via":"human"`)
	host.call("request_approval", `{"summary":"Deploy again"}`)
	host.wantResult(false, `"allowed":true`, `"via":"grant"`)
	other.call("request_approval", `{"summary":"Deploy too"}`)
	other.wantResult(false, `"allowed":false`, `"status":"expired"`)

	rig.Must(t, host.Close())
	result := host.server.Wait()
	if grants, err := o.Client(rig.AgentKey).Grants(t.Context()); result.Code != 0 || len(grants) > 0 || err != nil {
		t.Errorf("the server ended with %+v and left %v, %v", result, grants, err)
	}
}

func TestMCPRunCommand(t *testing.T) {
	o := newOffice(t, "[grants]\ncovers = 'tool'\n")
	host := o.mcp("--actions")
	host.call("run_command", `{"command":"echo a > refused"}`)
	o.answer("refused", "no way")
	if host.wantResult(true, "not run", "no way"); host.file("refused") != "(none)" {
		t.Error("a refused command ran")
	}
	host.call("run_command", `{"command":"cat; echo out; echo err >&2; exit 3"}`)
	o.answer("echo out", "always")
	host.wantResult(true, "exit status 3\nout\nerr\n")
	host.call("run_command", `{"command":"echo first; yes | head -c 5000000; echo last"}`)
	if text := host.wantResult(false, "exit status 0\nfirst", "left out", "last"); len(text) > 65<<10 {
		t.Errorf("%d bytes of output", len(text))
	}

	// The child holds a pipe open for as long as it lives.
	host.call("run_command", `{"command":"mkfifo alive; (exec 3<>alive; echo started; sleep 600) & wait","timeout_seconds":2}`)
	host.wantResult(true, "time limit of 2s", "started")
	rig.Eventually(t, "the child to be killed", func() bool {
		pipe, err := os.OpenFile(filepath.Join(host.dir, "alive"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
		pipe.Close()
		return err != nil && !os.IsNotExist(err)
	})
}

func TestMCPWriteFile(t *testing.T) {
	o := newOffice(t, "")
	host := o.mcp("--actions")
	host.call("write_file", `{"path":"new/a.txt","content":"one\n"}`)
	if o.await("Create", wire.StatusPending); host.file("new/a.txt") != "(none)" {
		t.Error("the file was written before the answer")
	}
	o.answer("Create", "yes")
	if host.wantResult(false, "4 bytes"); host.file("new/a.txt") != "one\n" {
		t.Errorf("the file holds %q", host.file("new/a.txt"))
	}

	host.call("write_file", `{"path":"new/a.txt","content":"two\n"}`)
	wantText(t, o.await("Overwrite", wire.StatusPending).Content, "-one\n+two\n")
	rig.Must(t, os.WriteFile(filepath.Join(host.dir, "new/a.txt"), []byte("newer work\n"), 0o600))
	o.answer("Overwrite", "yes")
	if host.wantResult(true, "changed while"); host.file("new/a.txt") != "newer work\n" {
		t.Error("text that the person never saw was overwritten")
	}
}

func TestMCPCancelledCallNeverActs(t *testing.T) {
	o := newOffice(t, "")
	for how, cancel := range map[string]func(mcpHost){
		"notification": func(h mcpHost) {
			h.say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		},
		"hangup":  func(h mcpHost) { h.Close() },
		"sigterm": func(h mcpHost) { h.server.Signal(syscall.SIGTERM); h.server.Wait() },
	} {
		host := o.mcp("--actions", "--session", "named") // which is not ended with the process
		host.call("run_command", fmt.Sprintf(`{"command":"touch %s"}`, how))
		o.await(how, wire.StatusPending)
		cancel(host)
		o.wantWithdrawn(how)
		host.Close()
		if host.server.Wait(); host.file(how) != "(none)" {
			t.Errorf("the command ran after a %s", how)
		}
	}
}

func TestMCPActionsPassOnTheNoteOfAYes(t *testing.T) {
	o := newOffice(t, "")
	host := o.mcp("--actions")
	for subject, call := range map[string][2]string{
		"true":   {"run_command", `{"command":"true"}`},
		"false":  {"run_command", `{"command":"false"}`},
		"Create": {"write_file", `{"path":"a.txt","content":"one"}`},
	} {
		note := "and then tidy up after " + subject
		host.call(call[0], call[1])
		o.answer(subject, "yes, "+note)
		rig.Send(t, o.Mail, rig.Await(t, o.Mail, rig.Alice, "confirm", subject).Reply("yes"))
		host.wantResult(subject == "false", note)
	}
}
