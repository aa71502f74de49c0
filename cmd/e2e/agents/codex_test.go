//go:build integration && linux

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

func TestCodexBehindTheProxy(t *testing.T) {
	t.Parallel()
	d := newDesk(t, codexTouch)
	cmd := d.command(rig.Binary, "codex")
	client, err := cmd.StdinPipe()
	rig.Must(t, err)
	proxy := d.launch(cmd)
	await := func(mark string) (found string) {
		rig.Eventually(t, mark, func() bool {
			for line := range strings.Lines(proxy.Stdout()) {
				if found = line; strings.Contains(line, mark) && strings.HasSuffix(line, "\n") {
					return true
				}
			}
			return false
		})
		return found
	}
	fmt.Fprintln(client, `{"id":0,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`)
	await(`"id":0`)
	fmt.Fprintln(client, `{"method":"initialized"}`)
	fmt.Fprintln(client, `{"id":"thread","method":"thread/start","params":{"approvalPolicy":"untrusted","approvalsReviewer":"user","sandbox":"workspace-write"}}`)
	var started struct {
		Result struct{ Thread struct{ ID string } }
	}
	rig.Must(t, json.Unmarshal([]byte(await(`"id":"thread"`)), &started))
	fmt.Fprintf(client, `{"id":1,"method":"turn/start","params":{"threadId":%q,"input":[{"type":"text","text":"go"}]}}`+"\n", started.Result.Thread.ID)
	d.answer(proxy, "yes")
	await(`"turn/completed"`)
	rig.Must(t, client.Close())
	if d.wantOutcome(proxy, true); strings.Contains(proxy.Stdout(), "requestApproval") {
		t.Error("the client was asked too")
	}
}

func TestCodexTakesOtherAnswers(t *testing.T) {
	for _, c := range []struct {
		call                  toolCall
		feature, typed, heard string
	}{
		{toolCall{"request_permissions", `{"permissions":{"file_system":{"write":["/srv/marker"]}}}`}, "request_permissions_tool", "yes", `\"write\":[\"/srv/marker\"]`},
		{
			toolCall{"request_user_input", `{"questions":[{"id":"q","header":"H","question":"Which marker?","options":[{"label":"Red","description":"r"},{"label":"Blue","description":"b"}]}]}`},
			"default_mode_request_user_input", "the green one", `[\"the green one\"]`,
		},
	} {
		t.Run(c.call.name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, c.call)
			agent := d.launch(d.command(rig.Binary, "codex", "--prompt", "go", "--", "codex", "app-server", "-c", "features."+c.feature+"=true"))
			d.answer(agent, c.typed)
			agent.Wait()
			if _, result, _ := strings.Cut(d.model.afterCall(), `_call_output"`); !strings.Contains(result, c.heard) {
				t.Errorf("the model got %.500s", result)
			}
		})
	}
}

// One mail serves the hook and Codex, which both ask about the call. The MCP server then asks about the command.
func TestCodexCallsTheMCPServer(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{"mcp__mayi.run_command", `{"command":"touch marker"}`})
	d.write("key", rig.AgentKey)
	server := fmt.Sprintf(`mcp_servers.mayi={command=%q,required=true,args=["mcp","--actions","--url",%q,"--key-file",%q]}`, rig.Binary, d.daemon.URL, d.home+"/key")
	agent := d.launch(d.command(rig.Binary, "codex", "--prompt", "go", "--", "codex", "app-server", "-c", server))
	call := rig.Await(t, d.mail, rig.Alice, "request", "Use mcp__mayi__run_command")
	if !strings.Contains(call.Text, "touch marker") {
		t.Errorf("the mail reads:\n%s", call.Text)
	}
	rig.Send(t, d.mail, call.Reply("yes"))
	d.answer(agent, "yes")
	d.wantOutcome(agent, true)
}

// The trust is filed under the path of hooks.json as Codex spells it.
func TestCodexTrustsTheHookBehindALink(t *testing.T) {
	for _, variable := range []string{"CODEX_HOME", "UNUSED"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, codexTouch)
			link, target := filepath.Join(d.home, ".codex"), filepath.Join(d.home, "dotfiles")
			rig.Must(t, os.Rename(link, target))
			rig.Must(t, os.Symlink(target, link))
			d.env = []string{variable + "=" + link}
			agent := d.launch(codexExecEveryCall(d))
			d.answer(agent, "no")
			d.wantOutcome(agent, false)
		})
	}
}
