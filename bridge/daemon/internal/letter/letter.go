// Package letter words every mail that the daemon sends.
//
// Many clients quote without ">", so any line written here may come back looking as if a person had
// typed it. No line therefore begins with an allow word, and an agent's text stands behind a bar.
package letter

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/daemon/internal/lifecycle"
	"github.com/mayi/mayi/bridge/daemon/internal/text"
	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/internal/token"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Write returns the mail as it should be sent now. Written again, it has the same Message-ID.
func Write(cfg *config.Config, mail lifecycle.Outgoing, now time.Time) mailer.Message {
	l := &letter{Words: text.In(cfg.Language), cfg: cfg, mail: mail, request: mail.Request, now: now, margin: margin{cfg.Replies}}
	l.shown = l.Show(l.request)
	for _, approver := range mail.Request.Voters {
		if approver.Address == mail.To {
			l.approver = approver
		}
	}
	switch mail.Kind {
	case store.MailRequest, store.MailReminder:
		l.ask()
	case store.MailConfirm:
		l.confirm()
	case store.MailPatch:
		l.patch()
	case store.MailStatus:
		l.status()
	case store.AckNoTask, store.AckNoSession:
		l.fate()
	default:
		l.notice()
	}
	if mail.Last {
		l.add(styleWarning, l.Say("letter.last_answer"))
	}
	l.blocks[0].text = mailer.OwnMark + l.blocks[0].text
	message := mailer.Message{
		FromName:    "mayi",
		From:        cfg.Mail.Address,
		To:          mail.To,
		Subject:     l.subject(),
		MessageID:   l.messageID(mail.ThreadToken, "request"),
		Date:        now,
		Text:        l.plainText(),
		HTML:        l.html(),
		Attachments: l.attachments,
		Mark:        string(cmp.Or(mail.Kind, store.MailNotice)),
	}
	switch {
	case mail.Request.ID == "":
		answered := sha256.Sum256([]byte(mail.InReplyTo)) // the number alone comes again with a new store
		message.Subject, message.InReplyTo = l.Say("subject."+string(mail.Kind)), mail.InReplyTo
		message.MessageID = l.messageID("mayi", fmt.Sprintf("%s.%d.%x", mail.Kind, mail.ID, answered[:6]))
	case mail.Kind != store.MailRequest:
		first := message.MessageID
		message.Subject = "Re: " + message.Subject
		message.MessageID = l.messageID(mail.Token, fmt.Sprintf("%s.%d", mail.Kind, mail.ID))
		message.InReplyTo = cmp.Or(mail.InReplyTo, first)
		message.References = []string{first}
	}
	message.Subject = l.margin.guard(message.Subject)
	return message
}

// letter is one mail while it is being written.
type letter struct {
	text.Words
	cfg      *config.Config
	mail     lifecycle.Outgoing
	request  lifecycle.Snapshot
	shown    text.Shown
	approver store.Voter
	now      time.Time
	margin   margin

	blocks      []block
	attachments []mailer.Attachment
	// notes are the sentences of the small print.
	notes []string
	// further is the lines of the facts that the first screen had no room for.
	further []string
	// spent is what the fields so far take of allRooms.
	spent int
}

// A block is a paragraph of the body, which plaintext.go and html.go each lay out.
type block struct {
	style style
	// text is mayi's own words: a paragraph, or the label of lines.
	text string
	// lines are from an agent or a reply, and have been through package display.
	lines   []string
	choices []choice
	// textOnly marks what the buttons of the HTML say as well.
	textOnly bool
}

type style string

const (
	styleHeading style = "heading"
	styleLead    style = "lead"
	styleProse   style = "prose"
	styleWarning style = "warning"
	styleSmall   style = "small"
	styleChoices style = "choices"
	// The styles of lines.
	styleTitle style = "title"
	styleQuote style = "quote"
	styleCode  style = "code"
	// A command is code whose marked parts stand out. styleMarked is those parts alone.
	styleCommand  style = "command"
	styleMarked   style = "marked"
	styleMarkdown style = "markdown"
	styleDiff     style = "diff"
	// An entry of a list has a heading as its first line.
	styleEntry style = "entry"
	// styleFacts is what mayi saw for itself.
	styleFacts      style = "facts"
	styleAside      style = "aside"
	styleReferences style = "references"
)

// A choice is an answer that the mail offers.
type choice struct {
	// word is the reply, label the text of its button, and effect what plain text says of it.
	word, label, effect string
	// tone is the button's class: yes, no or plain.
	tone string
}

func (l *letter) add(style style, words string) {
	l.blocks = append(l.blocks, block{style: style, text: words})
}

func (l *letter) messageID(secret, name string) string {
	domain := l.cfg.Mail.Address[strings.LastIndexByte(l.cfg.Mail.Address, '@')+1:]
	return token.MessageID(cmp.Or(secret, l.request.ID), name, domain)
}

const projectColumns, actionColumns = 24, 80

// subject leads with the project, the effect and the action, since an inbox on a phone shows little more.
func (l *letter) subject() string {
	project := shorten(display.Line(cmp.Or(l.request.ProjectID, l.request.Key)), projectColumns)
	action, rest, _ := strings.Cut(display.Text(l.shown.Summary), "\n")
	if rest != "" {
		action += ellipsis
	}
	action = shorten(strings.ReplaceAll(action, "\t", " "), actionColumns)
	// That it is unknown would only push the action out of sight.
	if effect := l.effects(1); effect != "" && config.Effect(l.request.AskedFor[0]) != config.EffectRun {
		action = l.With("language.labelled", text.Args{Who: effect, Text: action})
	}
	subject := "[" + project + "] " + action
	if l.mail.Token == "" {
		return subject
	}
	return subject + " [" + l.mail.Token + "]"
}

func (l *letter) note(code string) { l.notes = append(l.notes, l.Say(code)) }

// smallPrint explains the signs that the body above it has. It ends with the token, for clients that lose that from the headers. See also [mailer.OwnMark].
func (l *letter) smallPrint(body string) string {
	notes := slices.Clone(l.notes)
	if strings.Contains(body, display.Continued) {
		notes = append(notes, l.With("letter.bars", text.Args{Text: display.Continued}))
	}
	if display.HasMark(body) {
		notes = append(notes, l.Say("letter.marks"))
	}
	if l.mail.Token != "" {
		notes = append(notes, l.With("letter.token", text.Args{Text: l.mail.Token}))
	}
	paragraph := ""
	for _, sentence := range notes {
		paragraph = l.With("language.sentences", text.Args{Who: paragraph, Text: sentence})
	}
	return strings.TrimSpace(paragraph)
}
