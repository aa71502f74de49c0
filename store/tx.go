package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime/debug"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/mayi/mayi/store/internal/kv"
)

// everything is the limit of a scan whose span is small by nature.
const everything = math.MaxInt32

// largeRows is how many records are fetched at a time, since a request may be megabytes.
const largeRows = 32

// Tx is a transaction. Its methods return no errors: after the first failure,
// reads find nothing, nothing is committed, and View or Update returns that
// failure whatever the function made of it.
type Tx struct {
	raw        kv.Tx
	now        time.Time
	head       *headCache
	err        error
	wrote      bool
	skipBodies bool
	topics     []string
	committed  []func()
}

// run turns a panic into an error, so that one bad change cannot end the writer that all share.
func (t *Tx) run(use func(*Tx) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.fail(fmt.Errorf("a transaction panicked: %v\n%s", cause, debug.Stack()))
		}
		if t.err != nil {
			err = t.err
		}
	}()
	t.now = t.raw.Now().UTC()
	return use(t)
}

// Now is the time of the transaction.
func (t *Tx) Now() time.Time { return t.now }

// AfterCommit has run called once the change is on disk, before Update returns.
func (t *Tx) AfterCommit(run func()) { t.committed = append(t.committed, run) }

func (t *Tx) announce(topics ...Topic) {
	for _, topic := range topics {
		t.topics = append(t.topics, string(topic))
	}
}

func (t *Tx) get(table kv.Table, key string) (value []byte, found bool) {
	if t.err == nil {
		value, found, t.err = t.raw.Get(table, key)
	}
	return value, found
}

func (t *Tx) scan(table kv.Table, span kv.Span) (pairs []kv.Pair) {
	if t.err == nil && span.Limit > 0 {
		pairs, t.err = t.raw.Scan(table, span)
	}
	return pairs
}

func (t *Tx) put(table kv.Table, key string, value []byte) {
	if key == "" || len(key) > kv.MaxKey {
		t.fail(fmt.Errorf("the table %q takes no key of %d bytes", table, len(key)))
	}
	t.wrote = true
	if t.err == nil {
		t.err = t.raw.Put(table, key, value)
	}
}

func (t *Tx) delete(table kv.Table, key string) {
	t.wrote = true
	if t.err == nil {
		t.err = t.raw.Delete(table, key)
	}
}

func (t *Tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func decode[T any](t *Tx, value []byte) (record T) {
	if err := json.Unmarshal(value, &record); err != nil {
		t.fail(fmt.Errorf("decoding a stored %T: %w", record, err))
	}
	return record
}

// encode returns a record as it is stored. It leaves <, > and & alone, since raw JSON must come back as it was.
func encode[T any](t *Tx, record T) []byte {
	var value bytes.Buffer
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false)
	t.fail(encoder.Encode(record))
	return bytes.TrimSpace(value.Bytes())
}

// requireText guards what an index is made from. JSON changes invalid UTF-8,
// so the record as read back would no longer lead to its index rows.
func (t *Tx) requireText(texts ...string) {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			t.fail(errors.New("a name or label is not valid UTF-8"))
		}
	}
}

func load[T any](t *Tx, table kv.Table, key string) (record T, found bool) {
	if value, ok := t.get(table, key); ok {
		return decode[T](t, value), t.err == nil
	}
	return record, false
}

// follow loads the record that an index points to, which must be there.
func follow[T any](t *Tx, table kv.Table, key string) T {
	record, found := load[T](t, table, key)
	if !found {
		t.fail(fmt.Errorf("an index points to %q, which the table %q lacks", key, table))
	}
	return record
}

// followAll is follow for many keys. Each record is read as it stands when its turn comes.
func followAll[T any](t *Tx, table kv.Table, keys []string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for page := range slices.Chunk(keys, largeRows) {
			if len(page) > 1 && t.err == nil {
				t.err = t.raw.Expect(table, page)
			}
			for _, key := range page {
				if record := follow[T](t, table, key); t.err != nil || !yield(record) {
					return
				}
			}
		}
	}
}

// number is a key that sorts as n does.
func number(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }

// moment is a key that sorts as t does.
func moment(t time.Time) string { return number(uint64(max(t.UnixMicro(), 0))) }

const termSize = 16

// term is a fixed-size key for text of any length, so that no term is a prefix of another.
func term(text string) string {
	sum := sha256.Sum256([]byte(text))
	return string(sum[:termSize])
}

// after is the smallest key above key.
func after(key string) string { return key + "\x00" }
