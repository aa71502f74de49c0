package automatic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/typed"
)

// maxNotice is how much of a report's own words is read.
const maxNotice = 32 << 10

// deliveryReport knows a mail server's word on a message. It returns Personal for anything else.
func deliveryReport(message *mimetree.Part, subject string, reply typed.Body) Verdict {
	header := message.Header
	status, standard := deliveryStatus(message)
	declared := standard || failureSubject().MatchString(subject) || delaySubject().MatchString(subject) || successSubject().MatchString(subject)
	if !declared && (responderMark(header, subject).Class != Personal || forwardSubject().MatchString(subject) && !fromDaemon(header)) {
		return Verdict{}
	}
	if !declared && !fromDaemon(header) && !readsAsReport(message, subject, reply) {
		return Verdict{}
	}
	notice := ownWords(message)
	verdict := byAction(cmp.Or(status, notice))
	if verdict.Class == Personal {
		verdict = byWording(subject, oneLine(notice))
	}
	if verdict.Class == Other {
		return verdict
	}
	verdict.Diagnostic = diagnosticIn(status, notice)
	verdict.Status = statusCodeIn(verdict.Diagnostic, status+"\n"+notice)
	if verdict.Diagnostic != "" {
		verdict.Why += ": " + verdict.Diagnostic
	}
	return verdict
}

func fromDaemon(header mimetree.Header) bool {
	return daemonSender().MatchString(header.Text("From")) || header.Has("X-Failed-Recipients") || header.Has("X-MS-Exchange-Message-Is-Ndr")
}

// readsAsReport is for a machine that may be a vacation responder, and any other sender, who may be a person.
func readsAsReport(message *mimetree.Part, subject string, reply typed.Body) bool {
	postmaster, machine := postmasterSender().MatchString(message.Header.Text("From")), machineMark(message.Header, subject, reply).Class != Personal
	answers := replySubject().MatchString(subject)
	if answers && !postmaster && !machine {
		return false
	}
	words := oneLine(ownWords(message))
	// An answer can speak of a bounce, but does not open as one.
	opens, returns := opensAsReport().MatchString(words), returnsMessage(message)
	switch {
	case answers:
		return (opens || machine && returns) && saysFailed().MatchString(words)
	case !postmaster && !machine:
		if opens {
			return saysUndelivered(words) && (returns || smtpReply().MatchString(words) && !anyPrefix().MatchString(subject))
		}
		// A client whose reply prefix is not known here still threads its answer.
		return returns && !message.Header.Has("In-Reply-To") && saysUndelivered(clip(reply.Typed, maxNotice))
	}
	return saysFailed().MatchString(words) || returns && saysDelayed().MatchString(words) ||
		postmaster && (machine || returns || delayPrefix().MatchString(subject) || !reply.Quotes && smtpReply().MatchString(words))
}

func saysUndelivered(words string) bool {
	return saysFailed().MatchString(words) || saysDelayed().MatchString(words)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// byWording takes a report as final unless it says otherwise.
func byWording(subject, words string) Verdict {
	switch {
	case delaySubject().MatchString(subject), saysWarning().MatchString(words),
		(delayPrefix().MatchString(subject) || saysDelayed().MatchString(words)) && !saysFinal().MatchString(supposition().ReplaceAllString(words, "")):
		return Verdict{Class: Delayed, Code: Delay, Why: "a mail server is still trying"}
	case successSubject().MatchString(subject), saysDelivered().MatchString(words) && !saysFailed().MatchString(words):
		return other(Report, "a report of successful delivery")
	}
	return Verdict{Class: Failed, Code: Bounce, Why: "a mail server gave up"}
}

// deliveryStatus returns the fields of an RFC 3464 report, and whether the message claims to be one.
func deliveryStatus(message *mimetree.Part) (fields string, standard bool) {
	for _, part := range message.All() {
		standard = standard || part.Type == "multipart/report" && strings.EqualFold(part.Params["report-type"], "delivery-status")
		if strings.HasSuffix(part.Type, "delivery-status") {
			text, _ := part.Text()
			return strings.TrimSpace(clip(text, maxNotice)), true
		}
	}
	return "", standard
}

// byAction reads the Action fields. They, not the status code, say whether delivery is over.
func byAction(fields string) Verdict {
	var actions []string
	for _, match := range action().FindAllStringSubmatch(fields, -1) {
		actions = append(actions, strings.ToLower(match[1]+match[2]))
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(actions, func(a string) bool { return slices.Contains(names, a) })
	}
	switch {
	case has("failed", "failure", "expired"):
		return Verdict{Class: Failed, Code: Bounce, Why: "a delivery report says failed"}
	case has("delayed"), strings.Contains(strings.ToLower(fields), "will-retry-until:"):
		return Verdict{Class: Delayed, Code: Delay, Why: "a delivery report says delayed"}
	case has("delivered", "deliverable", "relayed", "expanded"):
		return other(Report, "a report of successful delivery")
	}
	return Verdict{}
}

func shownText(message *mimetree.Part) string {
	text := ""
	shown := message.Shown("text/plain")
	for _, part := range shown[:min(len(shown), 3)] {
		text += typed.Visible(part) + "\n"
	}
	return clip(text, maxNotice)
}

// ownWords returns a notice's text up to the message that it returns, less that message's subject.
func ownWords(message *mimetree.Part) string {
	text := shownText(message)
	if at := returnedMessage().FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	return returnedSubject().ReplaceAllString(text, "")
}

func returnsMessage(message *mimetree.Part) bool {
	return slices.ContainsFunc(message.All(), func(p *mimetree.Part) bool { return p.Enclosed != nil || p.Type == "text/rfc822-headers" }) ||
		returnedHeader().MatchString(shownText(message))
}

// diagnosticIn returns the server's own reason, on one short line, or nothing.
func diagnosticIn(status, notice string) string {
	cause := smtpReply().FindString(notice)
	if match := diagnostic().FindStringSubmatch(status + "\n" + notice); match != nil {
		cause = match[1]
	}
	if at := saysFailed().FindStringIndex(notice); cause == "" && at != nil {
		cause = notice[strings.LastIndex(notice[:at[0]], "\n")+1:]
	}
	cause = oneLine(cause)
	if len(cause) > 240 {
		return clip(cause, 240) + "…"
	}
	return cause
}

// statusCodeIn prefers the code in the diagnostic: a report's Status field is often a bare 5.0.0.
func statusCodeIn(diagnostic, fields string) string {
	if match := statusCode().FindStringSubmatch(diagnostic); match != nil {
		return match[1]
	}
	if match := statusField().FindStringSubmatch(fields); match != nil {
		return match[1]
	}
	return ""
}
