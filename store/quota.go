package store

// bytesPerRequest is about what a request's own fields, its index rows and its audit entries take.
const bytesPerRequest = 2 << 10

func (r *Request) estimatedBytes() int {
	return bytesPerRequest + r.Size() + len(r.Summary) + len(r.Goal) + len(r.Why) + len(r.Link)
}

func bytesKey(key string) string { return "bytes/" + term(key) }

// BytesOf returns about how much a key's stored requests take.
func (t *Tx) BytesOf(key string) int64 { return t.count(bytesKey(key)) }

func (t *Tx) countBytes(key string, change int) { t.addToCount(bytesKey(key), change) }
