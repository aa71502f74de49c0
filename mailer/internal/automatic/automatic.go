// Package automatic tells mail that a machine sent from mail that a person wrote.
//
// The subject and the quote of a reply hold words that a stranger chose. So a subject is
// only ever matched at its ends, and a body only above the message that it quotes or returns.
package automatic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/typed"
)

// Class is what a message is.
type Class int

// The classes of incoming mail.
const (
	Personal Class = iota // a person wrote it
	Failed                // a server has given up on a message
	Delayed               // a server is still trying
	Other                 // a vacation notice, receipt, reaction, success report or forward, or our own mail
)

func (c Class) String() string { return [...]string{"reply", "bounce", "delay", "automatic"}[c] }

// The codes of verdicts.
const (
	Unmarked  = "automatic.unmarked"
	Own       = "automatic.own"
	Bounce    = "automatic.bounce"
	Delay     = "automatic.delay"
	Report    = "automatic.report"
	Reaction  = "automatic.reaction"
	Header    = "automatic.header"
	Responder = "automatic.responder"
	Forward   = "automatic.forward"
)

// Verdict is a message's class and the evidence for it. The zero value is a person's mail.
type Verdict struct {
	Class Class
	// Code is the evidence for a catalogue to word, and Argument the name of a header that it has.
	Code, Argument string
	// Why gives the evidence in English, and in more detail. For a bounce it ends with the Diagnostic.
	Why string
	// Diagnostic is a mail server's own reason for a failure or a delay, and Status its enhanced status code (RFC 3463).
	Diagnostic, Status string
	// Doubtful marks mail whose class rests on its words alone: a person's in which a clause could be a responder's, and the other way round.
	Doubtful bool
}

func other(code, phrase string) Verdict { return Verdict{Class: Other, Code: code, Why: phrase} }

func byHeader(name, phrase string) Verdict {
	return Verdict{Class: Other, Code: Header, Argument: name, Why: phrase}
}

// Classify says what a message is.
func Classify(message *mimetree.Part, reply typed.Body) Verdict {
	if message.Header.Has("X-Mayi") {
		return other(Own, "it has X-Mayi, so it is our own")
	}
	if reply.OnlyLetter {
		return other(Own, "it is our own letter, with nothing typed around it")
	}
	subject := untagged(message.Header.Text("Subject"))
	if verdict := receiptMark(message, reply); verdict.Class != Personal {
		return verdict
	}
	if verdict := deliveryReport(message, subject, reply); verdict.Class != Personal {
		return verdict
	}
	if message.Type == "multipart/report" {
		return other(Report, "it is a report")
	}
	return cmp.Or(responderMark(message.Header, subject), machineMark(message.Header, subject, reply), forwardMark(message, subject, reply), wordingMark(reply),
		Verdict{Code: Unmarked, Why: "no mark of automatic mail", Doubtful: mentionsAutomatic().MatchString(clip(reply.Typed, 600))})
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// untagged drops the tags that gateways put before a subject, such as "[EXTERNAL]". Our own
// subject is "[label] words [code]", and its label stays, lest the words be taken for a prefix.
func untagged(subject string) string {
	subject = clip(subject, 1000)
	for {
		tag := subjectTag().FindString(subject)
		rest := subject[len(tag):]
		if tag == "" || strings.Count(rest, "[") == 1 && strings.HasSuffix(rest, "]") && !gatewayTag().MatchString(tag) {
			return subject
		}
		tag = strings.TrimSpace(tag)
		if responderSubject().MatchString(tag) {
			return tag
		}
		subject = rest
	}
}

// receiptMark knows the messages whose parts say what they are.
func receiptMark(message *mimetree.Part, reply typed.Body) Verdict {
	for _, part := range message.All() {
		switch kind := part.Type + ";" + strings.ToLower(part.Params["report-type"]); {
		case strings.Contains(kind, "disposition-notification"):
			return other(Report, "a read receipt")
		case strings.Contains(kind, "feedback-report"), part.Enclosed != nil && part.Enclosed.Header.Has("X-HmXmrOriginalRecipient"):
			return other(Report, "an abuse report")
		case part.Type == "text/vnd.google.email-reaction+json", keyword(part.Header.Get("Content-Disposition")) == "reaction": // RFC 9078
			return other(Reaction, "an emoji reaction")
		case part.Type == "text/calendar" && strings.EqualFold(part.Params["method"], "reply"):
			return other(Report, "a calendar response")
		}
	}
	if reaction().MatchString(clip(reply.Typed, 300)) {
		return other(Reaction, "an emoji reaction")
	}
	return Verdict{}
}

// responderMark knows vacation responders and their kin, which never report on delivery.
func responderMark(header mimetree.Header, subject string) Verdict {
	for _, name := range []string{"X-Autoreply", "X-Autorespond", "X-Autoresponder", "X-Auto-Reply", "X-Autoreply-From", "X-Mail-Autoreply", "X-QQ-Auto-Reply", "X-Vacation"} {
		if header.Has(name) && !slices.Contains([]string{"no", "false", "0"}, keyword(header.Get(name))) {
			return byHeader(name, "it has "+name)
		}
	}
	for _, name := range []string{"X-Apple-Action", "Delivered-To", "X-POST-MessageClass", "X-Mailer"} {
		if slices.ContainsFunc(header.Values(name), responderName().MatchString) {
			return byHeader(name, "its "+name+" names a responder")
		}
	}
	if responderSubject().MatchString(subject) {
		return other(Responder, "the subject is that of an automatic reply or a receipt")
	}
	return Verdict{}
}

// machineMark knows the headers which say that no person sent a message (RFC 3834).
func machineMark(header mimetree.Header, subject string, reply typed.Body) Verdict {
	for _, value := range header.Values("Auto-Submitted") {
		if keyword(value) != "no" {
			return byHeader("Auto-Submitted", "it has Auto-Submitted: "+clip(keyword(value), 40))
		}
	}
	for _, name := range []string{"Precedence", "X-Precedence"} {
		if value := keyword(header.Get(name)); slices.Contains([]string{"auto_reply", "auto-reply", "bulk", "junk", "list"}, value) {
			return byHeader(name, "it has "+name+": "+value)
		}
	}
	for _, name := range []string{"X-Autogenerated", "X-MS-Exchange-Inbox-Rules-Loop", "X-MS-Exchange-Generated-Message-Source", "X-MLServer", "X-Apple-Unsubscribe"} {
		if header.Has(name) {
			return byHeader(name, "it has "+name)
		}
	}
	// Some people's mail asks for no automatic answers too. Exchange's own notices quote nothing, and have no return path.
	answers := reply.Quotes && anyPrefix().MatchString(subject) || header.Has("Return-Path") && replySubject().MatchString(subject)
	switch path := header.Get("Return-Path"); {
	case keyword(header.Get("X-Auto-Response-Suppress")) == "all" && !answers:
		return byHeader("X-Auto-Response-Suppress", "it has X-Auto-Response-Suppress: All")
	case header.Has("Return-Path") && machinePath().MatchString(path):
		return byHeader("Return-Path", "its return path is one that machines use")
	case noReplySender().MatchString(header.Text("From")):
		return byHeader("From", "it comes from a no-reply address")
	}
	return Verdict{}
}

// keyword returns the first word of a field's value, in lower case, without comments or parameters.
func keyword(value string) string {
	words := strings.Fields(strings.ToLower(comments().ReplaceAllString(value, " ")))
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

// forwardMark goes by the subject. A forwarded message in the body is enough only when nothing
// was typed, or the subject has a prefix in a language that is not known here.
func forwardMark(message *mimetree.Part, subject string, reply typed.Body) Verdict {
	encloses := slices.ContainsFunc(message.All(), func(p *mimetree.Part) bool { return p.Enclosed != nil })
	switch {
	case forwardSubject().MatchString(subject):
		return other(Forward, "the subject is that of a forward")
	case message.Header.Has("X-Forwarded-Message-Id") && !replySubject().MatchString(subject),
		reply.Forward && reply.Typed == "", encloses && reply.Text == "",
		reply.Forward && anyPrefix().MatchString(subject) && !replySubject().MatchString(subject):
		return other(Forward, "it forwards a message")
	}
	return Verdict{}
}

// wordingMark is for responders that set no header. A person who is away may say so too, but quotes what they answer.
func wordingMark(reply typed.Body) Verdict {
	text := oneLine(clip(reply.Typed, 600))
	paragraphs := strings.Split(clip(reply.Typed, 600), "\n\n")
	if saysAutomatic().MatchString(text) || !reply.Quotes && (opensAsAutomatic().MatchString(text) || saysAway().MatchString(text) || saysArrived().MatchString(text) || slices.ContainsFunc(paragraphs, saysAutomatic().MatchString)) {
		return Verdict{Class: Other, Code: Responder, Why: "it is worded as an automatic reply", Doubtful: true}
	}
	return Verdict{}
}

func clip(text string, size int) string {
	return strings.ToValidUTF8(text[:min(len(text), size)], "")
}
