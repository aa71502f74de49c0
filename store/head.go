package store

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/json"
	"strings"
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

const headKey = "head"

// head is the store's counters, and the end of the audit chain.
type head struct {
	LastID    uint64    `json:"last_id"`
	LastMail  uint64    `json:"last_mail"`
	LastEvent uint64    `json:"last_event"`
	LastEntry uint64    `json:"last_entry"`
	EntryHash string    `json:"entry_hash"`
	EntryAt   time.Time `json:"entry_at"`
	Pending   int       `json:"pending"`
	Unsent    int       `json:"unsent"`
}

// headCache lets the changes of one commit read and write the head once between them.
type headCache struct {
	head
	loaded, changed bool
}

func (t *Tx) readHead() *head {
	if !t.head.loaded {
		t.head.head, _ = load[head](t, kv.Values, headKey)
		t.head.loaded = t.err == nil
	}
	return &t.head.head
}

func (t *Tx) changeHead() *head {
	t.wrote, t.head.changed = true, true
	return t.readHead()
}

func (c *headCache) flush(raw kv.Tx) error {
	if !c.changed {
		return nil
	}
	value, err := json.Marshal(c.head)
	if err != nil {
		return err
	}
	return raw.Put(kv.Values, headKey, value)
}

// count reads a counter among the values. One that is zero is not stored.
func (t *Tx) count(name string) int64 {
	count, _ := load[int64](t, kv.Values, name)
	return count
}

func (t *Tx) addToCount(name string, change int) {
	if count := t.count(name) + int64(change); count > 0 {
		t.put(kv.Values, name, encode(t, count))
	} else {
		t.delete(kv.Values, name)
	}
}

// Totals is the size of the store's queues and how far its sequences have come.
type Totals struct {
	Pending, Unsent int
	// LastEventID is the EventID of the newest outcome.
	LastEventID uint64
	// LastEntryAt is the time of the newest audit entry.
	LastEntryAt time.Time
}

// Totals costs one read.
func (t *Tx) Totals() Totals {
	h := t.readHead()
	return Totals{Pending: h.Pending, Unsent: h.Unsent, LastEventID: h.LastEvent, LastEntryAt: h.EntryAt}
}

const (
	idSize = 16
	// idLetters are those of base32hex, which keeps the order of what it encodes.
	idLetters = "0123456789abcdefghijklmnopqrstuv"
)

var idEncoding = base32.NewEncoding(idLetters)

// newID is a counter, which keeps inserts in order, then 40 random bits. Without
// those, a typing slip would name a neighbour, and after a restore a waiting
// agent could be handed the approval of another request with its number.
func (t *Tx) newID() string {
	h := t.changeHead()
	h.LastID++
	id := []byte(number(h.LastID)[3:] + "12345")
	rand.Read(id[5:])
	return idEncoding.EncodeToString(id)
}

// ValidID reports whether text has the form of a request's or a grant's ID.
func ValidID(text string) bool {
	return len(text) == idSize && strings.Trim(text, idLetters) == ""
}
