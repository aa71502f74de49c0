package adapt

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// reportEnds is how much is kept of each end of a very long report, in characters.
const reportEnds = 200_000

// Report mails an agent's last message. Its answer is the next instruction.
func Report(message, cwd string) wire.Request {
	message = display.Ends(strings.TrimSpace(message), reportEnds)
	request := wire.Request{Summary: display.Title(message), Kind: wire.KindReport, Cwd: cwd, Content: message}
	if request.Summary == "" {
		request.Phrase = Say("summary.ended_silently", "")
	}
	return request
}

// Failure reports that an agent ended in an error, after it had said lastWords.
func Failure(cause error, lastWords, cwd string) wire.Request {
	request := Report(lastWords, cwd)
	request.Summary, request.Phrase = "", Say("summary.failed", cause.Error())
	if exit, exited := errors.AsType[*exec.ExitError](cause); exited { // the words around it only say again that it failed
		request.Phrase = Exited("summary.agent_exited", "", exit.ProcessState)
	}
	if display.Headline(cause.Error()) != cause.Error() {
		request.Detail = wire.Text(shortened(cause.Error()))
	}
	return request
}

// Exited is a phrase whose one item says how a process ended.
func Exited(code, text string, state *os.ProcessState) *wire.Phrase {
	phrase := Say(code, text)
	phrase.Items = []wire.Phrase{{Code: "summary.item_exit_status", Count: state.ExitCode()}}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		phrase.Items[0] = wire.Phrase{Code: "summary.item_signal", Text: status.Signal().String()}
	}
	return phrase
}

// Instruction is the reply to a report. It is empty if the agent is to end.
func Instruction(approval wire.Approval) string {
	if approval.Status != wire.StatusAnswered || approval.Stop {
		return ""
	}
	return strings.TrimSpace(approval.Note)
}
