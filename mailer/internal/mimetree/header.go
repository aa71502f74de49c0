package mimetree

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-message/textproto"

	"github.com/mayi/mayi/config"
)

// Header is the fields of a message or a part.
type Header struct {
	textproto.Header
	// Repaired says that a line which is no field was read as part of the field before it.
	Repaired bool
}

// readHeader splits raw at its first empty line. A line that is no field continues
// the one before it; when the first line is none, all of raw is body.
func readHeader(raw []byte, limit int) (Header, []byte, error) {
	var fields bytes.Buffer
	size, repaired := 0, false
	for line := range bytes.Lines(raw) {
		text := trimLineEnd(line)
		if size == 0 && len(text) > 0 && !isField(text) {
			break
		}
		size += len(line)
		if size > limit {
			return Header{}, nil, errLongHeader
		}
		if len(text) == 0 {
			break
		}
		if !isField(text) && text[0] != ' ' && text[0] != '\t' {
			fields.WriteByte(' ')
			repaired = true
		}
		fields.Write(text)
		fields.WriteString("\r\n")
	}
	fields.WriteString("\r\n")
	header, err := textproto.ReadHeader(bufio.NewReader(&fields))
	if err != nil {
		return Header{}, nil, fmt.Errorf("not a mail message: %w", err)
	}
	return Header{header, repaired}, raw[size:], nil
}

func isField(line []byte) bool {
	name, _, found := bytes.Cut(line, []byte(":"))
	name = bytes.TrimRight(name, " \t")
	return found && len(name) > 0 && !bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' })
}

var parameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s;"]+))`)
})

// parseParameters also reads what mime.ParseMediaType refuses: a boundary with a bare "=", a missing ";".
func parseParameters(value string) (kind string, params map[string]string) {
	kind, params, err := mime.ParseMediaType(value)
	if err != nil {
		kind, params = strings.ToLower(value[:strings.IndexAny(value+";", "; \t(")]), map[string]string{}
		for _, match := range parameter().FindAllStringSubmatch(value, 16) {
			params[strings.ToLower(match[1])] = match[2] + match[3]
		}
	}
	return kind, params
}

func (h Header) contentType() (string, map[string]string) {
	kind, params := parseParameters(h.Get("Content-Type"))
	if !strings.Contains(kind, "/") {
		kind = "text/plain" // RFC 2045, 5.2
	}
	return kind, params
}

// transferEncoding is empty for the encodings that leave the bytes as they are.
func (h Header) transferEncoding() string {
	switch name := strings.ToLower(strings.Trim(h.Get("Content-Transfer-Encoding"), `"; `)); name {
	case "7bit", "8bit", "7-bit", "8-bit", "binary":
		return ""
	default:
		return name
	}
}

func wordDecoder() *mime.WordDecoder {
	return &mime.WordDecoder{CharsetReader: func(label string, input io.Reader) (io.Reader, error) {
		charset, _ := charsetNamed(label)
		return charset.NewDecoder().Reader(input), nil
	}}
}

// DecodeWords decodes the RFC 2047 words in text. An unknown charset is read as UTF-8.
func DecodeWords(text string) string {
	if decoded, err := wordDecoder().DecodeHeader(text); err == nil {
		text = decoded
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// Text returns a field's value, decoded and on one line.
func (h Header) Text(name string) string {
	return strings.Join(strings.Fields(DecodeWords(h.Get(name))), " ")
}

var (
	nameOrComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\([^()]*\)`) })
	looseAddress  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s<>,;:]+@[^\s<>,;:]+`) })
)

// From returns every address of every From field, in lower case.
func (h Header) From() []mail.Address { return h.Addresses("From") }

// Addresses returns every address of every field of that name, in lower case.
func (h Header) Addresses(name string) []mail.Address {
	var all []mail.Address
	parser := mail.AddressParser{WordDecoder: wordDecoder()}
	for _, value := range h.Values(name) {
		value = strings.ToValidUTF8(value, "\ufffd")
		list, err := parser.ParseList(value)
		if err != nil {
			// Clients leave commas, brackets and addresses in a display name unquoted.
			for _, address := range slices.Compact(looseAddress().FindAllString(nameOrComment().ReplaceAllString(value, " "), -1)) {
				list = append(list, &mail.Address{Address: address})
			}
		}
		for _, address := range list {
			all = append(all, mail.Address{Name: address.Name, Address: config.FoldAddress(address.Address)})
		}
	}
	return all
}

var messageID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<([^<>]+)>|([^\s<>,;"()]+@[^\s<>,;"()]+)`)
})

// IDs returns the message ids in a field's value, without brackets, however they are separated or folded.
func IDs(value string) []string {
	var ids []string
	for _, match := range messageID().FindAllStringSubmatch(DecodeWords(value), 1000) {
		if id := strings.Join(strings.Fields(match[1]+match[2]), ""); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}
