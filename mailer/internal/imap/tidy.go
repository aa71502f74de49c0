package imap

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxLine holds the answer to a search of a million messages.
const maxLine = 16 << 20

// tidier stands between a server and go-imap, which hangs up on the first line that breaks the grammar.
// It passes on only the responses that mayi uses, with their spacing made regular. Literals are never touched.
type tidier struct {
	from *bufio.Reader
	// ready is tidied text, and literal the number of bytes that follow it as they are.
	ready   []byte
	literal int64
	// within is set until the last line of a response that has literals, and dropping if that response is not passed on.
	within, dropping bool
}

func newTidier(from io.Reader) *tidier { return &tidier{from: bufio.NewReader(from)} }

func (t *tidier) Read(p []byte) (int, error) {
	for len(t.ready) == 0 {
		if t.literal > 0 && !t.dropping {
			n, err := t.from.Read(p[:min(int64(len(p)), t.literal)])
			t.literal -= int64(n)
			return n, err
		}
		if _, err := io.CopyN(io.Discard, t.from, t.literal); err != nil {
			return 0, err
		}
		line, err := t.readLine()
		if err != nil {
			return 0, err
		}
		t.literal = 0
		t.tidy(line)
	}
	n := copy(p, t.ready)
	t.ready = t.ready[n:]
	return n, nil
}

func (t *tidier) readLine() (string, error) {
	var line []byte
	for len(line) <= maxLine {
		part, err := t.from.ReadSlice('\n')
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return string(bytes.TrimRight(line, "\r\n")), err
		}
	}
	return "", errors.New("the server sent a line of more than 16 MiB")
}

var (
	statusLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(\S+)\s+(OK|NO|BAD|BYE|PREAUTH)\b\s*(.*)$`) })
	// usedCode matches the response codes that are read: a bare word, or one of three with a value.
	usedCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\[\s*([A-Z-]+|UID(?:VALIDITY|NEXT)\s+\d+|CAPABILITY\s[-\w =+./]*)\s*\]\s*(.*)$`)
	})
	literalMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(\d{1,18})\}$`) })
)

func (t *tidier) tidy(line string) {
	if !t.within {
		if strings.HasPrefix(line, "+") {
			t.ready = []byte(line + "\r\n")
			return
		}
		if status := statusLine().FindStringSubmatch(line); status != nil {
			t.ready = []byte(status[1] + " " + strings.ToUpper(status[2]) + " " + tidyStatusText(status[3]) + "\r\n")
			return
		}
		line = strings.TrimSpace(line)
		t.dropping = !isUsed(line)
	}
	line = tidySpaces(line)
	mark := literalMark().FindStringSubmatch(line[max(0, len(line)-24):])
	t.within = mark != nil
	if t.within {
		t.literal, _ = strconv.ParseInt(mark[1], 10, 64) // it has few enough digits
	}
	if !t.dropping {
		t.ready = []byte(line + "\r\n")
	}
}

// tidyStatusText makes words of any code that is not read, whatever it holds.
func tidyStatusText(text string) string {
	if code := usedCode().FindStringSubmatch(text); code != nil {
		return "[" + strings.Join(strings.Fields(code[1]), " ") + "] " + cmp.Or(code[2], "-")
	}
	if strings.HasPrefix(text, "[") {
		return "- " + text
	}
	return cmp.Or(text, "-")
}

func isUsed(line string) bool {
	words := strings.Fields(strings.ToUpper(line[:min(len(line), 64)]))
	if len(words) < 2 || words[0] != "*" {
		return len(words) > 0 && words[0] != "*" // go-imap is to complain of what is no IMAP at all
	}
	return slices.Contains([]string{"CAPABILITY", "LIST", "SEARCH", "ESEARCH"}, words[1]) ||
		len(words) > 2 && slices.Contains([]string{"EXISTS", "EXPUNGE", "FETCH"}, words[2])
}

// tidySpaces leaves one space between words, and none at the end or just inside brackets. Quoted strings stay as they are.
func tidySpaces(line string) string {
	out := make([]byte, 0, len(line))
	var quoted, escaped, spaced bool
	for _, c := range []byte(line) {
		if !quoted && (c == ' ' || c == '\t') {
			spaced = true
			continue
		}
		if spaced && c != ')' && !bytes.HasSuffix(out, []byte("(")) {
			out = append(out, ' ')
		}
		out, spaced = append(out, c), false
		quoted, escaped = quoted != (c == '"' && !escaped), quoted && c == '\\' && !escaped
	}
	return string(out)
}
