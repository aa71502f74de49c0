package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"go.etcd.io/bbolt"

	"github.com/mayi/mayi/store/internal/kv"
)

// tx ends every value with a CRC-32 of its key and itself. bbolt checksums only
// its meta pages, and would serve a changed byte of a grant as it is.
type tx struct {
	bolt *bbolt.Tx
	now  func() time.Time
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

var errChecksum = errors.New("fails its checksum")

func unseal(table kv.Table, key, sealed []byte) ([]byte, error) {
	end := len(sealed) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(sealed[end:]) != checksum(key, sealed[:end]) {
		return nil, fmt.Errorf("a record in the table %q %w", table, errChecksum)
	}
	return sealed[:end], nil
}

func (t tx) Now() time.Time { return t.now() }

func (t tx) Get(table kv.Table, key string) ([]byte, bool, error) {
	sealed := t.bolt.Bucket([]byte(table)).Get([]byte(key))
	if sealed == nil {
		return nil, false, nil
	}
	value, err := unseal(table, []byte(key), sealed)
	return value, err == nil, err
}

func (t tx) Expect(kv.Table, []string) error { return nil }

func (t tx) Scan(table kv.Table, span kv.Span) ([]kv.Pair, error) {
	cursor := t.bolt.Bucket([]byte(table)).Cursor()
	var key, sealed []byte
	step := cursor.Next
	if span.Reverse {
		step = backwards(cursor, span.High)
		key, sealed = step()
	} else {
		key, sealed = cursor.Seek([]byte(span.Low))
	}
	var pairs []kv.Pair
	for ; key != nil && string(key) >= span.Low && (span.High == "" || string(key) < span.High); key, sealed = step() {
		value, err := unseal(table, key, sealed)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, kv.Pair{Key: string(key), Value: value})
		if len(pairs) == span.Limit {
			break
		}
	}
	return pairs, nil
}

// backwards steps down from high. Pages that this transaction has emptied are
// a trap in bbolt: Prev returns nil on one, and Last loops for ever if all are.
// So the first key is found beforehand, and marks the end.
func backwards(cursor *bbolt.Cursor, high string) (step func() (key, value []byte)) {
	first, _ := cursor.First()
	var at []byte
	if high != "" {
		at, _ = cursor.Seek([]byte(high))
	}
	return func() (key, value []byte) {
		if bytes.Equal(at, first) {
			return nil, nil
		}
		if at == nil {
			key, value = cursor.Last()
		}
		for key == nil {
			key, value = cursor.Prev()
		}
		at = key
		return key, value
	}
}

// fillOf is how full a page is left when it splits. Nearly all keys ascend, so it gets few more,
// and none in the two largest tables, whose keys are counters.
func fillOf(table kv.Table) float64 {
	if table == kv.Requests || table == kv.Audit {
		return 1
	}
	return 0.9
}

func (t tx) Put(table kv.Table, key string, value []byte) error {
	bucket := t.bolt.Bucket([]byte(table))
	bucket.FillPercent = fillOf(table)
	row := append(append(make([]byte, 0, len(key)+len(value)+crc32.Size), key...), value...)
	row = binary.BigEndian.AppendUint32(row, checksum(row[:len(key)], row[len(key):]))
	return bucket.Put(row[:len(key)], row[len(key):])
}

func (t tx) Delete(table kv.Table, key string) error {
	return t.bolt.Bucket([]byte(table)).Delete([]byte(key))
}

func (t tx) Announce([]string) error { return nil }
