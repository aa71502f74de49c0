package store

import (
	"strconv"

	"github.com/mayi/mayi/store/internal/kv"
)

// bytesPerRequest is about what a request's own fields, its index rows and its audit entries take.
const bytesPerRequest = 2 << 10

func (r *Request) estimatedBytes() int {
	return bytesPerRequest + r.Size() + len(r.Summary) + len(r.Goal) + len(r.Why) + len(r.Link)
}

func bytesKey(key string) string { return "bytes/" + term(key) }

// BytesOf returns about how much a key's stored requests take. Those from format 1 are not counted.
func (t *Tx) BytesOf(key string) int64 {
	if unwritten, found := t.head.bytes[key]; found {
		return unwritten
	}
	count, _ := load[int64](t, kv.Values, bytesKey(key))
	return count
}

func (t *Tx) countBytes(key string, change int) {
	if change == 0 {
		return
	}
	if t.head.bytes == nil {
		t.head.bytes = map[string]int64{}
	}
	t.wrote, t.head.bytes[key] = true, max(t.BytesOf(key)+int64(change), 0)
}

// writeBytes stores what countBytes has kept back.
func (c *headCache) writeBytes(raw kv.Tx) (err error) {
	for key, count := range c.bytes {
		if count == 0 {
			err = raw.Delete(kv.Values, bytesKey(key))
		} else {
			err = raw.Put(kv.Values, bytesKey(key), strconv.AppendInt(nil, count, 10))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
