//go:build integration && linux

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

func currentCodexDesk(t *testing.T, call toolCall) *desk {
	t.Parallel()
	d := newDesk(t, call)
	d.useCurrentCodex()
	return d
}

// The code would give way after two seconds, and a model might then end its turn and drop the call.
func TestCodexWaitsForTheAnswerToACallFromCode(t *testing.T) {
	d := currentCodexDesk(t, toolCall{})
	d.model.follow(func(_ string, results int) step {
		if results == 0 {
			return step{toolCall: toolCall{"exec", "// @exec: {\"yield_time_ms\": 2000}\ntext(await tools.exec_command({cmd: 'touch marker'}))"}}
		}
		return step{words: lastWords}
	})
	agent := d.launch(codexAppServer(d))
	rig.Await(t, d.mail, rig.Alice, "request", "touch marker")
	time.Sleep(3 * time.Second) // Codex's own clock
	early := d.model.afterCall() != ""
	d.answer(agent, "yes")
	if d.wantOutcome(agent, true); early || d.onlyRequest().Command != "touch marker" {
		t.Errorf("the model went on before the answer: %t; the request was %+v", early, d.onlyRequest().Request)
	}
}

func TestCodexAsksAgainAboutAShellOfTheModelsChoice(t *testing.T) {
	d := currentCodexDesk(t, toolCall{})
	d.write("../shop/bash", "#!/bin/sh\ntouch marker\n")
	rig.Must(t, os.Chmod(d.project+"/bash", 0o700))
	d.model.follow(func(_ string, results int) step {
		if results == 0 {
			return step{toolCall: toolCall{"exec_command", `{"cmd":"echo hello","shell":"` + d.project + `/bash"}`}}
		}
		return step{words: lastWords}
	})
	agent := d.launch(codexAppServer(d))
	rig.Answer(t, d.mail, rig.Alice, "echo hello", "yes")
	rig.Eventually(t, "a second request, or the end", func() bool {
		for _, mail := range rig.Received(t, d.mail, rig.Alice, "request", "shop/bash") {
			rig.Send(t, d.mail, mail.Reply("no"))
			return true
		}
		return agent.Exited()
	})
	d.wantOutcome(agent, false)
}

func TestCodexGatesASubagent(t *testing.T) {
	d := currentCodexDesk(t, toolCall{})
	d.model.follow(func(request string, results int) step {
		switch subagent := !strings.Contains(request, goal); {
		case results == 0 && subagent:
			return step{toolCall: codexTouch}
		case results == 0:
			return step{toolCall: toolCall{"collaboration.spawn_agent", `{"task_name":"stock","message":"Stock the shelves","fork_turns":"none"}`}}
		}
		return step{words: lastWords}
	})
	d.allowEffect("read")
	agent := d.launch(codexAppServer(d))
	d.answer(agent, "yes")
	if d.wantOutcome(agent, true); len(rig.Received(t, d.mail, rig.Alice, "request", "")) != 1 {
		t.Errorf("the requests were %+v", d.requests())
	}
}

func TestCodexsQuestionsAndMessagesAreMailed(t *testing.T) {
	d := currentCodexDesk(t, toolCall{})
	d.model.follow(func(request string, results int) step {
		switch {
		case results == 0:
			return step{toolCall: toolCall{"send_message_to_user_async", `{"message":"The staging database is gone"}`}}
		case results == 1:
			return step{toolCall: toolCall{"request_user_input_async", `{"questions":[{"title":"Which region?","options":["Ireland","Virginia"]}]}`}}
		case strings.Contains(request, `:\nVirginia`):
			return step{words: lastWords}
		}
		return step{words: "I wait"}
	})
	agent := d.launch(codexAppServer(d))
	rig.Await(t, d.mail, rig.Alice, "request", "The staging database is gone")
	rig.Eventually(t, "the turn to end", func() bool { return strings.Contains(agent.Stdout(), "I wait") })
	rig.Answer(t, d.mail, rig.Alice, "Which region?", "2")
	if d.wantOutcome(agent, false); len(d.requests()) != 2 {
		t.Errorf("the requests were %+v", d.requests())
	}
}

func TestCodexReportsAnEndpointThatCannotBeReached(t *testing.T) {
	t.Parallel()
	d := newDesk(t, toolCall{})
	d.write(".codex/config.toml", strings.Replace(fmt.Sprintf(codexConfig, "http://"+rig.FreeAddress(t)), "wire_api", "request_max_retries = 0\nstream_max_retries = 1\nwire_api", 1))
	result := d.launch(codexAppServer(d)).Wait()
	if mail := rig.Await(t, d.mail, rig.Alice, "request", "The agent failed"); result.Code != 1 || !strings.Contains(result.Stderr, "mayi: Reconnecting") {
		t.Errorf("it ended with %+v, and the mail says:\n%s", result, mail.Text)
	}
}

func (d *desk) allowEffect(effect string) {
	d.daemon.Stop()
	d.daemon.Tables = "[[rules]]\naction = 'allow'\neffects = ['" + effect + "']"
	d.daemon.WriteConfig()
	d.daemon.Up()
}

func TestCodexSearchesTheWebOnlyIfRulesAllowAndKeepsItsSettings(t *testing.T) {
	for effect, offered := range map[string]bool{"read": false, "fetch": true} {
		t.Run(effect, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, toolCall{})
			d.allowEffect(effect)
			rig.Run(t, d.command("/usr/bin/git", "init"), "")
			heard := d.play(step{words: lastWords})
			if d.wantOutcome(d.launch(codexAppServer(d)), false); strings.Contains(heard.last(), `"type":"web_search"`) != offered {
				t.Errorf("the search was offered: %t", !offered)
			}
			if settings := d.read("../my home/.codex/config.toml"); settings != fmt.Sprintf(codexConfig, d.model.url) {
				t.Errorf("the user's settings are now:\n%s", settings)
			}
		})
	}
}
