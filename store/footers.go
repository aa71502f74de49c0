package store

import "github.com/mayi/mayi/store/internal/kv"

func footersKey(approver string) string { return "footers/" + term(approver) }

// Footers returns the hashes of the paragraphs that an approver's mail program adds to their replies.
func (t *Tx) Footers(approver string) []string {
	hashes, _ := load[[]string](t, kv.Values, footersKey(approver))
	return hashes
}

// SaveFooters replaces the hashes that Footers returns.
func (t *Tx) SaveFooters(approver string, hashes []string) {
	t.put(kv.Values, footersKey(approver), encode(t, hashes))
}
