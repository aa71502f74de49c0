// Package letter words every mail that the daemon sends.
//
// Many clients quote without ">", so any line written here may come back looking as if a person had
// typed it. No line therefore begins with an allow word, and an agent's text stands behind a bar.
package letter

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/mailer"
	"github.com/mayi/mayi/store"
)

// Write returns the mail as it should be sent now. Written again, it has the same Message-ID.
func Write(cfg *config.Config, mail store.Mail, request store.Request, now time.Time) mailer.Message {
	l := &letter{Words: display.Words{Language: cfg.Language}, cfg: cfg, mail: mail, request: request, now: now, margin: margin{cfg.Replies}}
	for _, voter := range request.Voters {
		if voter.Address == mail.To {
			l.voter = voter
		}
	}
	if mail.Kind == store.MailRequest || mail.Kind == store.MailReminder {
		l.ask()
	} else {
		l.report()
	}
	message := mailer.Message{
		FromName:    "mayi",
		From:        cfg.Mail.Address,
		To:          mail.To,
		Subject:     l.subject(),
		MessageID:   l.messageID("request"),
		Date:        now,
		Text:        l.text(),
		HTML:        l.html(),
		Attachments: l.attachments,
		Mark:        string(cmp.Or(mail.Kind, store.MailNotice)),
	}
	if mail.Kind != store.MailRequest {
		first := message.MessageID
		message.Subject = "Re: " + message.Subject
		message.MessageID = l.messageID(fmt.Sprintf("%s.%d", mail.Kind, mail.ID))
		message.InReplyTo = cmp.Or(mail.InReplyTo, first)
		message.References = []string{first}
	}
	message.Subject = l.margin.guard(message.Subject)
	return message
}

// letter is one mail while it is being written.
type letter struct {
	display.Words
	cfg     *config.Config
	mail    store.Mail
	request store.Request
	voter   store.Voter
	now     time.Time
	margin  margin

	blocks      []block
	attachments []mailer.Attachment
	// marked is set once the body shows an escape or a mask, and wrapped once it has a long line.
	marked, wrapped bool
}

// A block is a paragraph of the body, which text.go and html.go each lay out.
type block struct {
	style style
	// text is mayi's own words: a paragraph, or the label of lines.
	text string
	// lines are from an agent or a reply, and have been through package display.
	lines   []string
	choices []choice
}

type style string

const (
	styleHeading style = "heading"
	styleProse   style = "prose"
	styleWarning style = "warning"
	styleSmall   style = "small"
	styleChoices style = "choices"
	// The styles of lines.
	styleTitle style = "title"
	styleQuote style = "quote"
	styleCode  style = "code"
	styleDiff  style = "diff"
	styleFacts style = "facts"
)

// A choice is an answer that the mail offers.
type choice struct {
	word, effect string
	// tone is the button's class: yes, no or plain.
	tone string
}

func (l *letter) add(style style, text string) {
	l.blocks = append(l.blocks, block{style: style, text: text})
}

func (l *letter) messageID(name string) string {
	domain := l.cfg.Mail.Address[strings.LastIndexByte(l.cfg.Mail.Address, '@')+1:]
	return cmp.Or(l.voter.Token, l.request.ID) + "." + name + "@" + domain
}

// subject leads with the project and the action, since an inbox on a phone shows little more.
func (l *letter) subject() string {
	const projectColumns, actionColumns = 24, 80
	project := shorten(display.Line(cmp.Or(l.request.ProjectID, l.request.Key)), projectColumns)
	action, rest, _ := strings.Cut(display.Text(l.request.Summary), "\n")
	if rest != "" {
		action += ellipsis
	}
	subject := "[" + project + "] " + shorten(strings.ReplaceAll(action, "\t", " "), actionColumns)
	if l.voter.Token == "" {
		return subject
	}
	return subject + " [" + l.voter.Token + "]"
}

// footer carries the token in the body, for clients that lose it from the headers.
func (l *letter) footer() {
	if l.wrapped {
		l.add(styleSmall, fmt.Sprintf(l.Say("Each line starts at a bar, unless %s continues the one above.", "竖线表示一行的开头；带 %s 的行紧接上一行。"), display.Continued))
	}
	if l.marked {
		l.add(styleSmall, l.Say("Double brackets mark escaped characters and masked credentials.", "双线括号内是转义后的字符，或已遮盖的凭据。"))
	}
	if l.voter.Token != "" {
		l.add(styleSmall, l.Say("This code is yours alone; keep it in your reply: ", "此编号仅供你使用，回复时请保留：")+l.voter.Token)
	}
}
