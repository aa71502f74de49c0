package store

import (
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/store/internal/kv"
)

// patchKey is among the bodies, beside the request's own.
func patchKey(requestID string) string { return requestID + "p" }

// Patch returns that of a request's commits, once its agent's machine has sent it.
func (t *Tx) Patch(requestID string) (wire.Patch, bool) {
	return load[wire.Patch](t, kv.Bodies, patchKey(requestID))
}

// HasPatch reports whether Patch would find one.
func (t *Tx) HasPatch(requestID string) bool {
	_, found := t.get(kv.Bodies, patchKey(requestID))
	return found
}

// SavePatch stores what Patch returns. It is deleted with its request.
func (t *Tx) SavePatch(requestID string, patch wire.Patch) {
	t.put(kv.Bodies, patchKey(requestID), encode(t, patch))
	t.announce(OutboxTopic)
}
