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
	count, _ := load[int64](t, kv.Values, bytesKey(key))
	return count
}

func (t *Tx) countBytes(key string, change int) {
	if change == 0 {
		return
	}
	count := t.BytesOf(key) + int64(change)
	if count <= 0 {
		t.delete(kv.Values, bytesKey(key))
		return
	}
	t.put(kv.Values, bytesKey(key), strconv.AppendInt(nil, count, 10))
}
