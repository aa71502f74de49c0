// Package mimetree splits a message into its parts, within limits, and decodes
// their text.
//
// go-message reads the fields, but the splitting is done here: its reader has
// no limits below the top header, and gives up on the malformed headers and
// missing boundaries that are common in bounces. Parts are slices of the raw
// message, so an attachment costs no memory.
package mimetree

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// The limits of one message.
const (
	MaxSize   = 32 << 20
	MaxDepth  = 20
	MaxParts  = 1000
	MaxHeader = 1 << 20 // of all parts together
)

var (
	errNotMail    = errors.New("not a mail message: it does not begin with headers such as From and Subject")
	errTooLarge   = fmt.Errorf("the message is larger than %d MiB", MaxSize>>20)
	errTooDeep    = fmt.Errorf("the message's parts are nested more than %d deep", MaxDepth)
	errManyParts  = fmt.Errorf("the message has more than %d parts", MaxParts)
	errLongHeader = fmt.Errorf("the message's headers are larger than %d MiB", MaxHeader>>20)
)

// Part is a message or one of its parts.
type Part struct {
	Header   Header
	Type     string            // in lower case, such as "text/plain"
	Params   map[string]string // of the Content-Type
	Parts    []*Part           // of a multipart, or the one inside a signed wrapper
	Enclosed *Part             // the message in a message/rfc822 part
	Unclosed bool              // a multipart whose last boundary never came
	body     []byte
}

// Parse fails only past a limit, or when raw is no message at all.
func Parse(raw []byte) (*Part, error) {
	if len(raw) > MaxSize {
		return nil, errTooLarge
	}
	return new(parser).message(raw)
}

// ParseStart reads as much of a message as the limits allow, and leaves out the rest. It fails only when raw is no message at all.
func ParseStart(raw []byte) (*Part, error) {
	raw = raw[:min(len(raw), MaxSize)]
	root, err := (&parser{lenient: true}).message(raw)
	if errors.Is(err, errLongHeader) {
		return (&parser{lenient: true}).message(raw[:min(len(raw), MaxHeader)])
	}
	return root, err
}

func (p *parser) message(raw []byte) (*Part, error) {
	if bytes.IndexByte(raw, '\n') < 0 {
		raw = bytes.ReplaceAll(raw, []byte("\r"), []byte("\n")) // saved with CR line ends
	}
	root, err := p.part(trimEnvelope(raw), 0)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"From", "To", "Subject", "Date", "Message-Id", "Received", "Content-Type", "Mime-Version"} {
		if root.Header.Has(name) {
			return root, nil
		}
	}
	return nil, errNotMail
}

// trimEnvelope drops what saving a message to a file puts before its header.
func trimEnvelope(raw []byte) []byte {
	raw = bytes.TrimLeft(raw, "\ufeff \t\r\n")
	if first, rest, _ := bytes.Cut(raw, []byte("\n")); bytes.HasPrefix(first, []byte("From ")) && !isField(first) {
		return rest
	}
	return raw
}

// parser counts what a message has used of its limits.
type parser struct {
	parts, headerBytes int
	// lenient makes a part that is past a limit end its parent, instead of failing the message.
	lenient bool
	// unwrapped is set once a signed wrapper has been tried. A reply has one, and each costs its size several times.
	unwrapped bool
}

func (p *parser) part(raw []byte, depth int) (*Part, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	p.parts++
	if p.parts > MaxParts {
		return nil, errManyParts
	}
	header, body, err := readHeader(raw, MaxHeader-p.headerBytes)
	if err != nil {
		return nil, err
	}
	p.headerBytes += len(raw) - len(body)
	part := &Part{Header: header, body: body}
	part.Type, part.Params = header.contentType()
	switch {
	case strings.HasPrefix(part.Type, "multipart/"):
		err = p.split(part, depth)
	case part.Type == "message/rfc822" || part.Type == "message/global":
		// Decoding copies, so an encoded message gets no more room than a text.
		if header.transferEncoding() != "" {
			body, _ = part.decoded(maxText)
		}
		part.Enclosed, err = p.part(trimEnvelope(body), depth+1)
	case part.format() == SMIME && !p.unwrapped:
		p.unwrapped = true
		err = p.unwrap(part, depth)
	}
	if p.lenient {
		return part, nil
	}
	return part, err
}

// unwrap makes the content of a signed wrapper its only part. One that cannot be opened stays without parts.
func (p *parser) unwrap(wrapper *Part, depth int) error {
	content := wrapper.signedContent()
	if len(content) == 0 {
		return nil
	}
	inner, err := p.part(content, depth+1)
	if err != nil {
		return err
	}
	wrapper.Parts = []*Part{inner}
	return nil
}

// split fills in the parts of a multipart (RFC 2046, 5.1.1). One in which the boundary never occurs is left as text.
func (p *parser) split(parent *Part, depth int) error {
	boundary := parent.Params["boundary"]
	_, rest, last, found := cutBoundary(parent.body, boundary)
	parent.Unclosed = true
	for found && !last {
		var section []byte
		section, rest, last, found = cutBoundary(rest, boundary)
		child, err := p.part(section, depth+1)
		if err != nil {
			return err
		}
		parent.Parts, parent.Unclosed = append(parent.Parts, child), !last
	}
	if parent.Parts == nil {
		parent.Type = "text/plain"
	}
	return nil
}

// cutBoundary cuts text around its first boundary line. Last says that this was the closing one.
func cutBoundary(text []byte, boundary string) (before, after []byte, last, found bool) {
	delimiter := []byte("\n--" + boundary)
	for start := 0; boundary != ""; {
		if bytes.HasPrefix(text[start:], delimiter[1:]) {
			tail, after, _ := bytes.Cut(text[start+len(delimiter)-1:], []byte("\n"))
			tail = bytes.TrimSpace(tail)
			if len(tail) == 0 || string(tail) == "--" {
				return trimLineEnd(text[:start]), after, len(tail) > 0, true
			}
		}
		next := bytes.Index(text[start:], delimiter)
		if next < 0 {
			break
		}
		start += next + 1
	}
	return text, nil, false, false
}

func trimLineEnd(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
}

// All returns the part and all beneath it, in order, but nothing inside an enclosed message.
func (p *Part) All() []*Part {
	all := []*Part{p}
	for _, child := range p.Parts {
		all = append(all, child.All()...)
	}
	return all
}

// Shown returns the text parts that a client which prefers the given type would show as the body.
func (p *Part) Shown(prefer string) []*Part {
	switch p.Type {
	case "text/plain", "text/html":
		if p.attached() {
			return nil
		}
		return []*Part{p}
	case "multipart/alternative":
		var best []*Part
		for _, child := range p.Parts {
			if shown := child.Shown(prefer); shown != nil && (best == nil || shown[0].Type == prefer && best[0].Type != prefer) {
				best = shown
			}
		}
		return best
	}
	var shown []*Part
	for _, child := range p.Parts {
		// A list or a gateway may put the wrapper beside a footer of its own.
		if !child.attached() || child.format() == SMIME && child.Parts != nil && len(shown) == 0 {
			shown = append(shown, child.Shown(prefer)...)
		}
	}
	return shown
}

func (p *Part) attached() bool {
	disposition := strings.ToLower(p.Header.Get("Content-Disposition"))
	return strings.HasPrefix(disposition, "attachment") || strings.Contains(disposition, "filename") || p.Params["name"] != ""
}
