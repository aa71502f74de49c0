//go:build unix

package runner

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// playAgent makes this program an ACP agent. It asks about each line of a prompt that is "run COMMAND", runs
// what is allowed, and then says what it has heard.
func playAgent() {
	var m struct {
		ID     json.RawMessage
		Method string
		Params struct{ Prompt []struct{ Text string } }
	}
	send := func(fields string, args ...any) { fmt.Printf(`{"jsonrpc":"2.0",`+fields+"}\n", args...) }
	for in := json.NewDecoder(os.Stdin); in.Decode(&m) == nil; {
		if m.Method != "session/prompt" {
			send(`"id":%s,"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true},"sessionId":"S"}`, m.ID)
			continue
		}
		prompt := m.Params.Prompt[0].Text
		for line := range strings.SplitSeq(prompt, "\n") {
			command, found := strings.CutPrefix(line, "run ")
			if !found {
				continue
			}
			send(`"id":1,"method":"session/request_permission","params":{"sessionId":"S","toolCall":{"toolCallId":"c","kind":"execute","rawInput":{"command":%q}},`+
				`"options":[{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]}`, command)
			var answer json.RawMessage
			if in.Decode(&answer) == nil && strings.Contains(string(answer), `"yes"`) {
				_ = exec.Command("/bin/sh", "-c", "PATH=/usr/bin:/bin; "+command).Run() // the test looks at what it has done
			}
		}
		send(`"method":"session/update","params":{"sessionId":"S","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}}}`, "Heard: "+prompt)
		send(`"id":%s,"result":{"stopReason":"end_turn"}`, m.ID)
	}
}

func (l *laptop) startACP(task string) rig.Result {
	program, _ := os.Executable() // start fails without it
	return l.mayi("start", task, "--agent", "acp", "--", program, "acp")
}

func TestAStopOvertakesAMessageAndItsWriterIsTold(t *testing.T) {
	l := newLaptop(t)
	id := strings.TrimSpace(l.startACP("run sleep 600").Stdout)
	l.reply("sleep 600", "yes")
	l.reply("sleep 600", "Also deploy it")
	rig.Eventually(t, "the runner to have the message", func() bool {
		record, _ := os.ReadFile(filepath.Join(l.home, ".config/mayi/runner/sessions", id, "session.json"))
		return strings.Contains(string(record), "Also deploy it")
	})
	l.reply("sleep 600", "stop")
	if told := l.await("stopped before"); !strings.Contains(told.Text, "Also deploy it") {
		t.Errorf("the mail says:\n%s", told.Text)
	}
	l.reply("sleep 600", "resume")
	l.reply("sleep 600", "Tidy up")
	if report := l.await("Heard: "); !strings.Contains(report.Subject, "Heard: Tidy up") || strings.Contains(report.Text, "deploy") {
		t.Errorf("the report is %q:\n%s", report.Subject, report.Text)
	}
}

func TestStartsAtOnceInADeepHomeShareOneRunner(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere the path of the runner's socket must be short")
	}
	l := newLaptop(t)
	l.home = filepath.Join(l.home, strings.Repeat("very deep ", 20))
	rig.Must(t, os.Mkdir(l.home, 0o700))
	tasks := []string{"one", "two", "three", "/four"}
	var starts sync.WaitGroup
	for _, task := range tasks {
		starts.Go(func() {
			if result := l.startACP(task); result.Code != 0 {
				t.Errorf("%s: %+v", task, result)
			}
		})
	}
	starts.Wait()
	for _, heard := range []string{"one", "two", "three", "Message:"} {
		l.await("Heard: " + heard)
	}
	if mails := l.mails(""); len(mails) != len(tasks) {
		t.Errorf("there are %d mails", len(mails))
	}
}
