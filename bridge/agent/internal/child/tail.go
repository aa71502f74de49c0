package child

import (
	"io"
	"strings"
	"sync"

	"github.com/mayi/mayi/bridge/internal/credential"
)

// lookBack is how much more is kept, in bytes, only to recognise the credentials in the rest.
const lookBack = 16 << 10

// Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	// Keep is the most that is kept, in bytes.
	Keep int
	// Also, if set, gets all of it. Its errors are ignored, so that they do not stop the writer.
	Also io.Writer

	mu   sync.Mutex
	text []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if extra := len(t.text) - t.Keep - lookBack; extra > 0 {
		t.text = t.text[extra:]
	}
	if t.Also != nil {
		_, _ = t.Also.Write(p)
	}
	return len(p), nil
}

// String is what was kept. If that is not all, it has no credentials: once its start is gone, one may not be recognised.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.text), "\ufffd")
	if len(t.text) <= t.Keep {
		return text
	}
	text = credential.Redact(text)
	return "…" + strings.ToValidUTF8(text[max(len(text)-t.Keep, 0):], "")
}
