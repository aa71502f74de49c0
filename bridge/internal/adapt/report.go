package adapt

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
)

// reportEnds is how much is kept of each end of a very long report, in bytes.
const reportEnds = 200 << 10

// Report mails an agent's last message. Its answer is the next instruction.
func Report(message, cwd string) wire.Request {
	message = strings.TrimSpace(message)
	if len(message) > 2*reportEnds {
		_, end, _ := strings.Cut(message[len(message)-reportEnds:], "\n")
		message = startOf(message, reportEnds/4) + "\n\n…\n\n" + end
	}
	request := wire.Request{Summary: title(message), Kind: wire.KindReport, Cwd: cwd, Content: message}
	if request.Summary == "" {
		request.Summary = Say(CodeEndedSilently, "")
	}
	return request
}

// Failure reports that an agent ended in an error, after it had said lastWords.
func Failure(cause error, lastWords, cwd string) wire.Request {
	request := Report(lastWords, cwd)
	request.Summary = Say(CodeFailed, Headline(cause.Error()))
	if exit, exited := errors.AsType[*exec.ExitError](cause); exited { // the words around it only say again that it failed
		request.Summary = Say(CodeFailed, exit.Error())
	}
	if Headline(cause.Error()) != cause.Error() {
		request.Detail = wire.Text(shortened(cause.Error()))
	}
	return request
}

// Instruction is the reply to a report. It is empty if the agent is to end.
func Instruction(approval wire.Approval) string {
	if approval.Status != wire.StatusAnswered || approval.Stop {
		return ""
	}
	return strings.TrimSpace(approval.Note)
}

// title is the first line of Markdown that has words, without the marks of a heading or of emphasis.
func title(markdown string) string {
	for line := range strings.Lines(markdown) {
		words := strings.TrimSpace(strings.ReplaceAll(strings.TrimLeft(line, "#>-*= \t"), "**", ""))
		if words != "" && !strings.HasPrefix(words, "```") {
			return Headline(words)
		}
	}
	return ""
}
