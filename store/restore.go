package store

import "github.com/mayi/mayi/store/internal/kv"

// EventRestored marks where the chain of a backup goes on. Entries that followed the backup are lost.
const EventRestored Event = "restored"

// DeleteLogins ends every login.
func (t *Tx) DeleteLogins() {
	for pair := range t.walk(kv.Logins, kv.Span{}) {
		t.delete(kv.Logins, pair.Key)
	}
}
