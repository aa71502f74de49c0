// Package searchable gathers the text of a message in which a token may stand.
package searchable

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mayi/mayi/mailer/internal/mimetree"
	"github.com/mayi/mayi/mailer/internal/typed"
)

const (
	// MaxBytes bounds the text.
	MaxBytes  = 4 << 20
	maxRefers = 200
)

// threadingFields are the fields in which a message names others.
var threadingFields = []string{"In-Reply-To", "References", "X-Original-Message-Id", "Original-Message-Id"}

// idFields are the fields that hold a message's own id. Providers that rewrite it keep the old one in the others.
var idFields = []string{"Message-Id", "X-Oq-Msgid", "X-Microsoft-Original-Message-Id", "X-Google-Original-Message-Id"}

// IDs returns the message ids in those fields.
func IDs(header mimetree.Header, fields []string) []string {
	var ids []string
	for _, name := range fields {
		ids = append(ids, mimetree.IDs(strings.Join(header.Values(name), " "))...)
	}
	return ids
}

// Threading lists the ids of the messages that this one answers, each on a line.
func Threading(header mimetree.Header) string {
	return strings.Join(IDs(header, threadingFields), "\n") + "\n"
}

// Content returns the subject and all text of a message, and of the messages inside it.
// A report may hold the returned message as plain text, still encoded.
func Content(message *mimetree.Part, report bool) string {
	var out strings.Builder
	add := func(text string) {
		out.WriteString(text[:min(len(text), max(0, MaxBytes-out.Len()))])
		out.WriteByte('\n')
	}
	decoded := 0
	for queue := []*mimetree.Part{message}; len(queue) > 0; queue = queue[1:] {
		add(queue[0].Header.Text("Subject"))
		for _, part := range queue[0].All() {
			if part.Enclosed != nil {
				queue = append(queue, part.Enclosed)
				for _, id := range IDs(part.Enclosed.Header, idFields) {
					add("Message-ID: <" + id + ">")
				}
				add(Threading(part.Enclosed.Header))
			} else if decoded < MaxBytes/2 && (strings.HasPrefix(part.Type, "text/") || strings.HasPrefix(part.Type, "message/")) {
				text, _ := part.Text()
				decoded += len(text)
				add(text)
				if part.Type == "text/html" {
					text = typed.Visible(part) // without the tags and entities that can split a word
					add(text)
				}
				if report {
					add(decodeReturned(text))
				}
			}
		}
	}
	return strings.ToValidUTF8(out.String(), "")
}

var (
	encodedWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(=\?[\w-]+\?[bBqQ]\?[^?\s]*\?=\s*)+`) })
	base64Lines  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^[A-Za-z0-9+/]{40,}\n)+[A-Za-z0-9+/]*=*$`) })
	returnedID   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[>\t ]*(?:(?:x-)?(?:[a-z]+-)?original-)?(?:message-id|x-oq-msgid)[ \t]*:\s*(<[^<>]{1,900}>|\S+@\S+)`)
	})
)

// decodeReturned decodes what it can of a message that was pasted into a text.
func decodeReturned(text string) string {
	text = text[:min(len(text), 256<<10)]
	var out strings.Builder
	for _, words := range encodedWords().FindAllString(text, -1) {
		out.WriteString(mimetree.DecodeWords(words) + "\n")
	}
	for _, block := range base64Lines().FindAllString(text, -1) {
		data, _ := base64.StdEncoding.DecodeString(block) // servers cut what they return, so take what there is
		out.Write(append(data, '\n'))
	}
	if strings.Contains(text, "=\n") {
		out.WriteString(strings.ReplaceAll(text, "=\n", ""))
	}
	return out.String()
}

// Referred returns the ids in the threading fields, after those that a report returns.
func Referred(message *mimetree.Part, content string, report bool) []string {
	var ids []string
	if report {
		for _, match := range returnedID().FindAllStringSubmatch(content, maxRefers) {
			ids = append(ids, mimetree.IDs(match[1])...)
		}
	}
	var distinct []string
	for _, id := range append(ids, IDs(message.Header, threadingFields)...) {
		if len(distinct) < maxRefers && !slices.Contains(distinct, id) {
			distinct = append(distinct, id)
		}
	}
	return distinct
}
