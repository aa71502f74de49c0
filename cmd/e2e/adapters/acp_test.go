package adapters

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/cmd/internal/rig"
)

// acpAgent starts `mayi acp`, and plays an agent up to its first prompt.
func (o office) acpAgent(name string) (*rig.Process, peer) {
	process, _, agent := o.between("acp", "--prompt", "Tidy up")
	for _, result := range []string{`{"protocolVersion":1,"agentInfo":{"name":"` + name + `","version":"1"}}`, `{"sessionId":"S"}`} {
		var request struct{ ID json.RawMessage }
		rig.Must(o.t, json.Unmarshal([]byte(agent.next()), &request))
		agent.say(`{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)
	}
	wantText(o.t, agent.next(), "session/prompt", "Tidy up")
	return process, agent
}

const (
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
