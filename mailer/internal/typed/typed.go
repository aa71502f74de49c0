// Package typed finds what a person typed in a reply, in two ways. Text and HTML are both laid out as lines.
//
// For an answer, it gives each line a role: quote, attribution, signature or banner. Only a line that
// nothing explains is Typed, and may hold a yes. For free text it works the other way round, and
// keeps every line that is not certainly the quoted letter, its introduction or a signature.
// What the first way sets aside and the second keeps is handed on too, so that no yes overlooks it.
package typed

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mayi/mayi/mailer/internal/mimetree"
)

// The most of a body that is read. A longer one is in doubt.
const (
	maxLines = 50_000
	maxBody  = 4 << 20
)

// Body is what was found in the body of a message. Its texts have "\n" line ends.
type Body struct {
	// Typed is what the person certainly typed, without quote, attribution, signature or banner. One blank line parts paragraphs.
	Typed string
	// Signature is what was set aside as one. The person may have typed into it.
	Signature string
	// Aside is what stands in a quote's place and yet is not our letter: words typed inside it, into its introduction or into the subject.
	Aside string
	// Text is the reply as free text: all but the letter, its introduction and the sender's signature under "-- ".
	// A line of the letter that the person answers stays, behind "> │".
	Text string
	// Banner is the start of Text that is probably a gateway's, though not certainly.
	Banner string
	// Files are the attachments and the pictures in the text, less a signature's.
	Files  []mimetree.File
	Doubts Doubts
	// Layout says which part was read, and what ended the typed text.
	Layout string

	OnlyLetter bool   // it is one of the daemon's letters, with nothing typed around it
	Quotes     bool   // there is a quote
	Forward    bool   // the quote is announced as a forwarded message
	whole      string // every line that shows, whatever its role
	aboveQuote string // the start of Text
	pictures   pictures
	flaws      Doubts // the doubts that no other alternative can clear
}

// Rewrite replaces each of the texts with what edit makes of it.
func (b *Body) Rewrite(edit func(string) string) {
	b.Typed, b.Signature, b.Aside, b.Text = edit(b.Typed), edit(b.Signature), edit(b.Aside), edit(b.Text)
}

// Find reads the body of a message. Lines that match one of banners are not typed. Letter is the lines of what it answers, if they are known.
func Find(message *mimetree.Part, banners []*regexp.Regexp, letter []string) Body {
	r := reader{banners: banners, letter: asQuoted(letter), subject: message.Header.Text("Subject")}
	for _, l := range letter {
		if subject, isSubject := strings.CutPrefix(l, SubjectMark); isSubject && subject != "" {
			r.ourSubjects = append(r.ourSubjects, subject)
		}
	}
	for _, to := range message.Header.Addresses("To") {
		r.recipients, r.recipientNames = append(r.recipients, to.Address), append(r.recipientNames, to.Name)
	}
	if from := message.Header.From(); len(from) > 0 {
		r.sender = []string{from[0].Name, from[0].Address}
	}
	if match := tag().FindStringSubmatch(r.subject); match != nil {
		r.tag = strings.ToLower(match[1])
	}
	plain, rich := message.Shown("text/plain"), message.Shown("text/html")
	format := message.UnreadFormat()
	if plain == nil && format != "" {
		return unreadable(format)
	}
	if plain == nil {
		return Body{Doubts: DoubtOfYes(NoText), Files: message.Files(nil), Layout: "no text part"}
	}
	reply := r.read(plain)
	if !slices.Equal(plain, rich) {
		reply = reconcile(reply, r.read(rich))
	}
	// Beside a protected message stands its provider's notice, which nobody typed.
	if format == mimetree.Protected || format != "" && reply.Typed == "" && !reply.OnlyLetter {
		return unreadable(format)
	}
	if slices.ContainsFunc(message.All(), func(p *mimetree.Part) bool { return p.Unclosed }) {
		reply.flaws = DoubtOfAll(Damaged, "")
	}
	reply.Doubts = FirstOf(reply.flaws, reply.Doubts)
	if reply.Forward {
		reply.Doubts = FirstOf(reply.Doubts, DoubtOfYes(Forwarded))
	}
	if added := r.typedInSubject(); added != "" {
		reply.Aside, reply.Text = strings.TrimSpace(reply.Aside+"\n\n"+added), strings.TrimLeft(reply.Text+"\n\n"+added, "\n")
	}
	reply.Files = append(message.Files(reply.pictures.logos), reply.pictures.embedded...)
	return reply
}

// Visible returns all the text that shows in a part, quotes and all.
func Visible(part *mimetree.Part) string {
	text, _ := part.Text()
	if part.Type == "text/html" {
		return VisibleHTML(text)
	}
	return text
}

// VisibleHTML returns the text that shows in a page.
func VisibleHTML(source string) string {
	lines, _ := htmlLines(source, new(pictures))
	return join(lines)
}

// reader holds what is known of a message before its body is read.
type reader struct {
	banners                    []*regexp.Regexp
	sender                     []string // name and address
	recipients, recipientNames []string
	subject                    string
	tag                        string // from the subject, in lower case
	letter, ourSubjects        []string
}

func (r reader) isSender(text string) bool {
	return slices.ContainsFunc(r.sender, func(name string) bool { return strings.EqualFold(name, text) })
}

// read finds the typed text in parts that are shown one after the other.
func (r reader) read(parts []*mimetree.Part) Body {
	var found pictures
	lines, flaw := layOut(parts, &found)
	markArmour(lines)
	lines = splitRunOns(lines)
	for i, l := range lines {
		lines[i].endsLetter = r.tag != "" && strings.HasSuffix(strings.ToLower(l.text), r.tag)
	}
	laidOut := slices.Clone(lines)
	quote := markQuotes(lines)
	markBanners(lines, r.banners)
	r.markSignatures(lines)
	restoreLoneLabel(lines, r.banners)
	if holdsPGPMessage(lines) {
		return unreadable("PGP")
	}
	if isOwnLetter(lines) {
		return Body{OnlyLetter: true, Layout: parts[0].Type + ", " + ownLetter, whole: join(lines)}
	}
	free := r.readFree(laidOut, lines)
	return Body{
		Aside:      free.aside(),
		Text:       free.text(span{0, len(lines)}),
		aboveQuote: free.text(span{0, free.intro.start}),
		pictures:   found,
		Banner:     free.text(span{0, bannerEnd(lines)}),
		Typed:      typedText(lines),
		Signature:  signatureText(lines),
		Doubts:     placeDoubts(lines),
		Layout:     parts[0].Type + ", " + describe(lines, quote.name),
		Quotes:     quote.name != "",
		Forward:    quote.forward && !free.pastes(),
		whole:      join(lines),
		flaws:      FirstOf(flaw, styleDoubts(lines), free.doubts()),
	}
}

func layOut(parts []*mimetree.Part, found *pictures) (lines []line, flaw Doubts) {
	size := 0
	for i, part := range parts {
		text, err := part.Text()
		size += len(text)
		if i > 0 && size > maxBody {
			return lines, DoubtOfAll(TooLarge, fmt.Sprintf("over %d MiB of text", maxBody>>20))
		}
		if part.Type == "text/plain" {
			lines = append(lines, plainLines(text)...)
		} else {
			more, htmlErr := htmlLines(text, found)
			lines, err = append(lines, more...), cmp.Or(err, htmlErr)
		}
		if err != nil {
			flaw = DoubtOfAll(Damaged, fmt.Sprintf("%s: %v", part.Type, err))
		}
		if len(lines) > maxLines {
			return lines[:maxLines], DoubtOfAll(TooLarge, fmt.Sprintf("over %d lines", maxLines))
		}
	}
	return lines, flaw
}

func isTyped(l line) bool { return l.role == written && !l.blank() }
func isQuote(l line) bool { return (l.role == quoted || l.role == original) && !l.blank() }

// typedText joins the typed lines. A quote parts paragraphs; a signature or a banner
// between two lines does not, so that the second still qualifies the first.
func typedText(lines []line) string {
	var out strings.Builder
	separator := ""
	for _, l := range lines {
		switch {
		case isTyped(l):
			out.WriteString(separator + l.text)
			separator = "\n"
		case l.blank() || isQuote(l):
			separator = "\n\n"
		}
	}
	return strings.TrimSpace(out.String())
}

// signatureText joins the lines that were set aside by their place or their first words alone.
func signatureText(lines []line) string {
	signed := make([]line, len(lines))
	for i, l := range lines {
		if l.role == signature {
			signed[i].text = l.text
		}
	}
	return typedText(signed)
}

func join(lines []line) string {
	var out strings.Builder
	for _, l := range lines {
		out.WriteString(l.text + "\n")
	}
	return out.String()
}

func describe(lines []line, quote string) string {
	first := slices.IndexFunc(lines, isTyped)
	switch {
	case first < 0 && quote == "":
		return "nothing typed"
	case first < 0:
		return "nothing typed outside " + quote
	case slices.ContainsFunc(lines[:first], isQuote):
		return "typed below " + quote
	}
	end := slices.IndexFunc(lines[first:], func(l line) bool { return l.role != written && !l.blank() })
	switch {
	case end >= 0 && lines[first+end].role == signature && quote != "":
		return "typed above a signature and " + quote
	case end >= 0 && lines[first+end].role == signature:
		return "typed above a signature"
	case quote != "":
		return "typed above " + quote
	}
	return "nothing quoted"
}
