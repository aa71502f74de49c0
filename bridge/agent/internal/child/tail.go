package child

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"unicode"
)

// Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	// Keep is the most that is kept, in bytes.
	Keep int
	// Also, if set, gets all of it. Its errors are ignored, so that they do not stop the writer.
	Also io.Writer

	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if extra := len(t.text) - t.Keep; extra > 0 {
		t.text, t.cut = t.text[extra:], true
	}
	if t.Also != nil {
		_, _ = t.Also.Write(p)
	}
	return len(p), nil
}

// String leaves out a word whose start was dropped: half a credential would escape masking.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.cut {
		text = bytes.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return strings.ToValidUTF8(string(text), "\ufffd")
}
