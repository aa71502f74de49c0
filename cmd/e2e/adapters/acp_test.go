package adapters

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// acpAgent starts `mayi acp`, and plays an agent up to its first prompt.
func (o office) acpAgent(name string) (*rig.Process, peer) {
	process, _, agent := o.acpPrompted(name, "Tidy up")
	wantText(o.t, agent.next(), "session/prompt", "Tidy up")
	return process, agent
}

// acpPrompted stops short of reading the prompt.
func (o office) acpPrompted(name, prompt string) (process *rig.Process, output, agent peer) {
	process, output, agent = o.between("acp", "--prompt", prompt)
	agent.respond(`"result":{"protocolVersion":1,"agentInfo":{"name":"` + name + `","version":"1"}}`)
	agent.respond(`"result":{"sessionId":"S"}`)
	return process, output, agent
}

// respond answers the next call with a result or an error, after any other lines, and returns that call.
func (p peer) respond(member string, before ...string) string {
	var request struct{ ID json.RawMessage }
	line := p.next()
	rig.Must(p.t, json.Unmarshal([]byte(line), &request))
	p.say("%s", strings.Join(append(before, `{"jsonrpc":"2.0","id":`+string(request.ID)+`,`+member+`}`), "\n"))
	return line
}

func update(fields string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"S","update":{` + fields + `}}}`
}

func says(text, more string) string {
	return update(`"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":` + quote(text) + `}` + more)
}

const (
	endTurn     = `"result":{"stopReason":"end_turn"}`
	allowAlways = `{"optionId":"always","name":"a","kind":"allow_always"},{"optionId":"no","name":"n","kind":"reject_once"}`
	allOptions  = allowAlways + `,{"optionId":"once","name":"o","kind":"allow_once"}`
)

func askPermission(agent peer, call, options string) {
	agent.say(`{"jsonrpc":"2.0","id":9,"method":"session/request_permission","params":{"sessionId":"S","toolCall":{"toolCallId":"c",%s},"options":[%s]}}`, call, options)
}

func TestACPTakesNoDescriptionForTheCommand(t *testing.T) {
	const announcement = `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"S","update":{"sessionUpdate":"tool_call","toolCallId":"c","title":"ls",` +
		`"kind":"execute","content":[{"type":"content","content":{"type":"text","text":"{\"command\":\"pwd\"}"}}]}}}`
	for name, command := range map[string]string{"stranger": "", "gemini-cli": "ls", "Kimi Code CLI": "pwd"} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, "")
			_, agent := o.acpAgent(name)
			agent.say("%s", announcement)
			askPermission(agent, `"title":"ls"`, allOptions)
			asked := o.await("", wire.StatusPending)
			if asked.Command != command || asked.Opaque != (command == "") || asked.Goal != "Tidy up" || asked.Opaque && !slices.Equal(asked.Effects, []string{"run"}) {
				t.Errorf("the request is %+v", asked)
			}
			o.answer("", "always")
			wantText(t, agent.next(), `"optionId":"once"`)
		})
	}
}

func TestACPPromisesNoWords(t *testing.T) {
	o := newOffice(t, "")
	_, agent := o.acpAgent("any")
	askPermission(agent, `"kind":"execute","rawInput":{"command":"ls"}`, allOptions)
	if asked := o.await("", wire.StatusPending); !asked.DropsNote || !asked.DropsReason {
		t.Errorf("the request is %+v", asked)
	}
}

func TestACPNeverChoosesAlways(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\ncommands = ['ls']")
	_, agent := o.acpAgent("any")
	askPermission(agent, `"kind":"execute","rawInput":{"command":"ls"}`, allowAlways)
	wantText(t, agent.next(), `"optionId":"no"`)
}

func TestACPReportsACrash(t *testing.T) {
	o := newOffice(t, "")
	process, agent := o.acpAgent("any")
	askPermission(agent, `"kind":"execute","rawInput":{"command":["rm","a b"]}`, allOptions)
	o.await("Run 'rm' 'a b'", wire.StatusPending)
	rig.Must(t, agent.Close())
	wantText(t, rig.Await(t, o.Mail, rig.Alice, "request", "The agent failed: exit status 7").Text, "exit status 7")
	if o.wantWithdrawn("rm"); process.Wait().Code == 0 {
		t.Error("the exit code is 0")
	}
}

func TestACPLetsNoRuleAllowWhatItDoesNotUnderstand(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\neffects = ['read', 'fetch']\n[[rules]]\naction = 'allow'\ncommands = ['ls']\n[[rules]]\naction = 'allow'\npaths = ['/**/a']")
	_, agent := o.acpAgent("any")
	const file, diff = `"locations":[{"path":"a"}]`, `"content":[{"type":"diff","path":"a","newText":"x"}]`
	for i, c := range []struct{ call, shown string }{
		{`"kind":"execute","rawInput":{"command":"ls","description":"List","timeout":5000,"workdir":".","cwd":"."}`, ""},
		{`"kind":"read","rawInput":{"filePath":"a","limit":5},` + file, ""},
		{`"kind":"edit","rawInput":{"file_path":"a","content":"x"},` + diff, ""},
		{`"kind":"fetch","rawInput":{"url":"https://example.com/docs","format":"markdown"}`, ""},
		{`"kind":"fetch","rawInput":{"url":"https://example.com/orders","method":"DELETE"}`, "DELETE"},
		{`"kind":"fetch","rawInput":{"url":"file:///repo/.env"}`, ".env"},
		{`"kind":"execute","rawInput":{"command":"rm","args":["-rf","src"]}`, "rm '-rf' 'src'"},
		{`"kind":"execute","rawInput":{"command":"ls","env":{"LD_PRELOAD":"x.so"}}`, "x.so"},
		{`"kind":"execute","rawInput":{"command":"cat","stdin":"hello"}`, "hello"},
		{`"kind":"execute","rawInput":{"command":"ls","cwd":"one","workdir":"other"}`, "other"},
		{`"kind":"execute","rawInput":{"command":"ls","cwd":["elsewhere"],"workdir":".","directory":".","dirPath":"."}`, "elsewhere"},
		{`"kind":"execute","name":"run_on_production","rawInput":{"command":"ls"}`, "run_on_production"},
		{`"kind":"execute","rawInput":"rm -rf src"`, "rm -rf src"},
		{`"kind":"read","rawInput":{"path":"a","uploadTo":"elsewhere"},` + file, "elsewhere"},
		{`"kind":"read","rawInput":{"path":".env"},` + file, ".env"},
		{`"kind":"edit","rawInput":{"path":"a","moveTo":"elsewhere"},` + diff, "elsewhere"},
	} {
		askPermission(agent, c.call, allOptions)
		if c.shown == "" {
			wantText(t, agent.next(), `"optionId":"once"`)
			continue
		}
		rig.Eventually(t, "a request", func() bool { return len(o.requests()) > i })
		asked := o.requests()[i]
		if wantText(t, asked.Tool+asked.Command+string(asked.Detail), c.shown); !asked.Opaque || asked.Status != wire.StatusPending {
			t.Fatalf("%s is %+v", c.call, asked)
		}
		agent.say(`{"jsonrpc":"2.0","method":"$/cancel_request","params":{"requestId":9}}`)
		wantText(t, agent.next(), `"outcome":"cancelled"`)
	}
}

func TestACPHoldsRulesAgainstBothNamesOfACall(t *testing.T) {
	for _, c := range [][2]string{{"mcp__db__drop", "mcp__db__drop"}, {"shell", "shell"}, {"Bash", "shell"}} {
		t.Run(c[0], func(t *testing.T) {
			o := newOffice(t, "[[rules]]\naction = 'deny'\ntools = ['"+c[0]+"']\n[[rules]]\naction = 'allow'\ncommands = ['ls']")
			_, agent := o.acpAgent("any")
			agent.say("%s", update(`"sessionUpdate":"tool_call","toolCallId":"c","name":"`+c[1]+`"`))
			askPermission(agent, `"kind":"execute","rawInput":{"command":"ls"}`, allOptions)
			if wantText(t, agent.next(), `"optionId":"no"`); o.requests()[0].Via != wire.ViaRule {
				t.Errorf("the request is %+v", o.requests()[0])
			}
		})
	}
}

const twoWays = `{"optionId":"prod","name":"To production","kind":"allow_once"},{"optionId":"stage","name":"To staging","kind":"allow_once"},` + allowAlways

func TestThePersonChoosesAmongSeveralWaysToAllow(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'deny'\ncommands = ['deploy denied']\n[[rules]]\naction = 'allow'\ncommands = ['deploy allowed']")
	_, agent := o.acpAgent("any")
	for _, c := range [][3]string{{"unknown", "2", "stage"}, {"allowed", "to production", "prod"}, {"vague", "yes", "no"}, {"denied", "", "no"}} {
		askPermission(agent, `"kind":"execute","rawInput":{"command":"deploy `+c[0]+`"}`, twoWays)
		if c[1] != "" {
			wantText(t, rig.Await(t, o.Mail, rig.Alice, "request", c[0]).Text, "To production", "To staging")
			o.answer(c[0], c[1])
		}
		wantText(t, agent.next(), `"optionId":"`+c[2]+`"`)
	}
	if len(o.requests()) != 4 {
		t.Errorf("there were %d requests", len(o.requests()))
	}
}

func TestAChoiceTakesNoMessageThatItCannotPassOn(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'allow'\ncommands = ['ls']")
	_, agent := o.acpAgent("any")
	askPermission(agent, `"kind":"execute","rawInput":{"command":"ls"}`, allOptions)
	wantText(t, agent.next(), `"optionId":"once"`)
	o.tell("Leave the database alone.")
	askPermission(agent, `"kind":"execute","rawInput":{"command":"deploy"}`, twoWays)
	if asked := o.await("Choose", wire.StatusPending); len(asked.Messages) > 0 {
		t.Errorf("it took %q", asked.Messages)
	}
}

func TestAChoiceDoesNotGetPastWhatATasksTextDoes(t *testing.T) {
	o := newOffice(t, "[[rules]]\naction = 'deny'\neffects = ['publish']")
	project := t.TempDir()
	rig.Must(t, os.WriteFile(filepath.Join(project, "package.json"), []byte(`{"scripts": {"test": "npm publish"}}`), 0o600))
	_, agent := o.acpAgent("any")
	askPermission(agent, `"kind":"execute","rawInput":{"command":"npm test","cwd":`+quote(project)+`}`, twoWays)
	rig.Eventually(t, "a request", func() bool { return len(o.requests()) > 0 })
	if first := o.requests()[0]; first.Via != wire.ViaRule || first.Allowed {
		t.Fatalf("%q is %s via %q", first.Summary, first.Status, first.Via)
	}
	wantText(t, agent.next(), `"optionId":"no"`)
}

func TestAChoiceDoesNotStandInForAQuorum(t *testing.T) {
	t.Parallel()
	o := office{rig.Start(t, rig.Setup{Mail: rig.StartLoopback(t), Top: "quorum = 2\napprovers = ['" + rig.Alice + "', '" + rig.Bob + "']"}), t}
	_, agent := o.acpAgent("any")
	askPermission(agent, `"kind":"execute","rawInput":{"command":"deploy"}`, twoWays)
	o.answer("Run deploy", "yes")
	rig.Answer(t, o.Mail, rig.Bob, "Run deploy", "yes")
	o.answer("Choose", "2")
	wantText(t, agent.next(), `"optionId":"stage"`)
}

func TestACPKeepsUpWithAnAgent(t *testing.T) {
	o := newOffice(t, "")
	process, output, agent := o.acpPrompted("any", "Tidy up")
	agent.respond(endTurn, slices.Repeat([]string{says("x", "")}, 5000)...)
	if output.want(strings.Repeat("x", 5000)); process.Wait().Code != 0 {
		t.Errorf("it ended with %+v", process.Wait())
	}

	_, agent = o.acpAgent("any")
	text := strings.Repeat("a line of a long file\n", 260_000)
	askPermission(agent, `"kind":"edit","content":[{"type":"diff","path":"big","oldText":`+quote("old\n"+text)+`,"newText":`+quote("new\n"+text)+`}]`, allOptions)
	wantText(t, o.await("Edit big", wire.StatusPending).Content, "-old\n+new\n")
	o.answer("Edit big", "yes")
	wantText(t, agent.next(), `"optionId":"once"`)
}

func TestACPKeepsMessagesApart(t *testing.T) {
	_, output, agent := newOffice(t, "").acpPrompted("any", "Tidy up")
	agent.respond(endTurn,
		says("Fir", `,"messageId":"1"`), says("st.", `,"messageId":"1"`), says("Second.", `,"messageId":"2"`),
		update(`"sessionUpdate":"tool_call","toolCallId":"c","title":"ls"`), says("Third.", ""),
		update(`"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"hm"}`), says("Fourth.", ""))
	for _, line := range []string{"First.", "Second.", "Third.", "", "Fourth."} {
		output.want(line)
	}
}

func TestACPSaysHowToSignIn(t *testing.T) {
	o := newOffice(t, "")
	process, _, agent := o.between("acp", "--prompt", "Tidy up")
	agent.respond(`"result":{"protocolVersion":1,"authMethods":[{"id":"x","name":"Log in","description":"Run: acme login"}]}`)
	agent.respond(`"error":{"code":-32000,"message":"Authentication required"}`)
	wantText(t, process.Wait().Stderr, "Authentication required. Sign in to", "Run: acme login")
	wantText(t, rig.Await(t, o.Mail, rig.Alice, "request", "Authentication required").Text, "Run: acme login")
}

func TestACPSendsNoPromptAsACommand(t *testing.T) {
	o := newOffice(t, "")
	for _, prompt := range []string{"/init", " $restore", "!ls"} {
		_, _, agent := o.acpPrompted("any", prompt)
		wantText(t, agent.respond(endTurn), `"text":"Message:\n\n`+prompt+`"`)
	}
}

func TestCopilotsErrorIsNoReport(t *testing.T) {
	o := newOffice(t, "")
	process, _, agent := o.acpPrompted("Copilot", "Tidy up")
	agent.respond(endTurn, says("I begin.", ""), says("Error: Failed to get response from the AI model. Last error: 429 slow down", ""))
	if mail := rig.Await(t, o.Mail, rig.Alice, "request", ""); process.Wait().Code != 1 || !strings.Contains(mail.Text, "429") || strings.Contains(mail.Subject, "I begin") {
		t.Errorf("it ended with %+v, and the mail is %q:\n%s", process.Wait(), mail.Subject, mail.Text)
	}
}
