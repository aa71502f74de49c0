package mimetree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message"
	htmlcharset "golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// maxText is how much of one part is read as text.
const maxText = 4 << 20

var errLongText = fmt.Errorf("it holds more than %d MiB of text", maxText>>20)

// Text returns a part's content as UTF-8 with "\n" line ends, and flowed lines joined.
// With an error, which says why the part did not decode whole, it still returns what it has.
func (p *Part) Text() (string, error) {
	data, err := p.decoded(maxText + 1)
	if p.Type == "text/html" && len(data) > maxText {
		data, err = p.decoded(MaxSize)
		data = withoutImages(data)
	}
	if len(data) > maxText {
		data, err = data[:maxText], errLongText
	}
	label := p.Params["charset"]
	if label == "" && p.Type == "text/html" {
		label = declaredCharset(data)
	}
	text, charsetErr := toUTF8(data, label)
	if err == nil {
		err = charsetErr
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if p.Type == "text/plain" && strings.EqualFold(p.Params["format"], "flowed") {
		text = unflow(text, strings.EqualFold(p.Params["delsp"], "yes"))
	}
	return text, err
}

// decoded undoes the transfer encoding, up to limit bytes.
func (p *Part) decoded(limit int64) ([]byte, error) {
	name := p.Header.transferEncoding()
	if name == "" {
		return p.body, nil
	}
	var header message.Header
	header.Set("Content-Transfer-Encoding", name)
	entity, err := message.New(header, bytes.NewReader(p.body))
	if err != nil {
		return p.body, fmt.Errorf("its transfer encoding %.40q is unknown", name)
	}
	data, err := io.ReadAll(io.LimitReader(entity.Body, limit))
	if err != nil {
		return data, fmt.Errorf("its %s is damaged", name)
	}
	return data, nil
}

// withoutImages empties the data: URLs in HTML, so that a pasted photo does not count as text.
func withoutImages(html []byte) []byte {
	var kept []byte
	for len(kept) <= maxText {
		before, data, found := bytes.Cut(html, []byte(`src="data:`))
		if !found {
			break
		}
		kept = append(append(kept, before...), `src="data:`...)
		html = data[max(0, bytes.IndexByte(data, '"')):]
	}
	return append(kept, html[:min(len(html), maxText+1)]...)
}

// declaredCharset returns the charset that an HTML page names in a meta element, or else UTF-8.
func declaredCharset(page []byte) string {
	// The library guesses windows-1252 unless it sees valid UTF-8 beyond ASCII, and that guess would hide bad bytes.
	start := "é" + strings.ToValidUTF8(string(page[:min(len(page), 1024)]), "")
	_, name, _ := htmlcharset.DetermineEncoding([]byte(start), "")
	return name
}

func toUTF8(data []byte, label string) (string, error) {
	charset, known := charsetNamed(label)
	text, err := charset.NewDecoder().String(string(data))
	switch {
	case !known:
		err = fmt.Errorf("its charset %.40q is unknown", label)
	case err != nil, !utf8.ValidString(text), strings.Count(text, "\ufffd") > writtenReplacements(data, charset):
		err = errors.New("some of its bytes are not in its charset")
	}
	return strings.ToValidUTF8(text, "\ufffd"), err
}

// writtenReplacements counts the U+FFFD that the sender wrote. Any more are a decoder's marks for bad bytes.
func writtenReplacements(data []byte, charset encoding.Encoding) int {
	encoded, err := charset.NewEncoder().Bytes([]byte("\ufffd"))
	if err != nil || charset == encoding.Replacement {
		return 0
	}
	return bytes.Count(data, encoded)
}

// charsetNamed reads a label as browsers do. UTF-8, and a label that is not known, give encoding.Nop.
func charsetNamed(label string) (charset encoding.Encoding, known bool) {
	label = strings.ToLower(label)
	switch label {
	case "", "us-ascii", "ascii", "utf-8", "utf8":
		return encoding.Nop, true
	case "cp936", "euc-cn":
		label = "gbk"
	case "cp932":
		label = "shift_jis"
	case "cp949":
		label = "euc-kr"
	case "cp950":
		label = "big5"
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		return encoding.Nop, false
	}
	if charset == simplifiedchinese.GBK {
		return simplifiedchinese.GB18030, true // clients put four-byte characters under the older labels
	}
	return charset, true
}

// unflow joins the lines that format=flowed broke (RFC 3676, 4.2).
func unflow(text string, deleteSpace bool) string {
	var out []byte
	openDepth := -1 // the quote depth of a line that may go on
	for line := range strings.SplitSeq(text, "\n") {
		content := strings.TrimLeft(line, ">")
		depth := len(line) - len(content)
		content = strings.TrimPrefix(content, " ")
		switch {
		case depth != openDepth || content == "" || content == "-- ":
			out = append(append(out, '\n'), line[:len(line)-len(content)]...)
		case deleteSpace:
			out = out[:len(out)-1]
		}
		out = append(out, content...)
		openDepth = -1
		if strings.HasSuffix(content, " ") && content != "-- " && strings.TrimSpace(content) != "" {
			openDepth = depth
		}
	}
	return string(out[1:])
}
