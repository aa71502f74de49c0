package adapt

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
)

// Say is a phrase of the daemon's catalogue. Write its code as one literal, so that the catalogue's test finds it.
func Say(code, text string) *wire.Phrase { return &wire.Phrase{Code: code, Text: shortened(text)} }

// Note adds a fact that is one sentence.
func Note(request wire.Request, code, text string) wire.Request {
	request.Facts = append(request.Facts, wire.Fact{Phrase: *Say(code, text)})
	return request
}

// Warn is Note for what the person must not miss.
func Warn(request wire.Request, code, text string) wire.Request {
	request = Note(request, code, text)
	request.Facts[len(request.Facts)-1].Warning = true
	return request
}

// Name is a line that tells a request apart, for a log or a model. Only the daemon words a phrase, so an answer's summary is better.
func Name(request wire.Request) string {
	return display.Headline(cmp.Or(request.Summary, display.WithoutShell(request.Command), strings.Join(request.Paths, ", "), request.Tool, string(request.Kind)))
}

// Outcome is a line for a log about how a request has ended.
func Outcome(request wire.Request, approval wire.Approval) string {
	return fmt.Sprintf("%s: %s (%s). %s", cmp.Or(approval.Summary, Name(request)), approval.Status, cmp.Or(approval.Via, "mail"), approval.Reason)
}

// WithArguments shows the arguments of a host's own tool that have no other place in the request: the agent's
// reason as that, those that mayi knows as facts, and the rest as they are. It takes them out of rest.
func WithArguments(request wire.Request, rest Fields) wire.Request {
	for _, name := range []string{"description", "reason", "instruction"} {
		if text := rest.Text(name); request.Why == "" && text == shortened(text) {
			request.Why, _ = rest.Take(name)
		}
	}
	if rest.takeSwitch("dangerouslyDisableSandbox") {
		request = Warn(request, "fact.no_sandbox", "")
	}
	if rest.takeSwitch("run_in_background") {
		request = Note(request, "fact.background", "")
	}
	if rest.takeSwitch("replace_all") {
		request = Note(request, "fact.replace_all", "")
	}
	if milliseconds, err := strconv.Atoi(string(rest["timeout"])); err == nil {
		rest.Drop("timeout")
		request = Note(request, "fact.timeout", (time.Duration(milliseconds) * time.Millisecond).String())
	}
	return Explain(request, rest.String())
}
