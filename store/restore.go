package store

import (
	"time"

	"github.com/mayi/mayi/store/internal/kv"
)

// EventRestored marks where the chain of a backup goes on. Entries that followed the backup are lost.
const EventRestored Event = "restored"

// IsBackup reports whether the store came from a backup or a dump, and may not know of all that was decided.
func (t *Tx) IsBackup() bool {
	_, marked := t.get(kv.Values, kv.IsBackup)
	return marked
}

// MarkRestored ends that. It belongs in the transaction that makes the store safe to serve.
func (t *Tx) MarkRestored() {
	t.delete(kv.Values, kv.IsBackup)
	t.put(kv.Values, restoredKey, encode(t, t.now))
}

const restoredKey = "restored-at"

// RestoredAt is when that last happened, or zero. Mail from before then may have had its effect already.
func (t *Tx) RestoredAt() time.Time {
	at, _ := load[time.Time](t, kv.Values, restoredKey)
	return at
}

// DeleteLogins ends every login.
func (t *Tx) DeleteLogins() {
	for pair := range t.walk(kv.Logins, kv.Span{}) {
		t.delete(kv.Logins, pair.Key)
	}
}
