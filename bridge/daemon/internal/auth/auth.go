// Package auth knows who is calling, and what their role lets them do. Its errors are *wire.Error.
package auth

import (
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
)

// Caller is the holder of a key. Only a Keyring makes one; the zero value may do nothing.
type Caller struct {
	name, hash string
	role       config.Role
}

// Name is the key's name.
func (c Caller) Name() string { return c.name }

// KeyHash is the hash of the secret that the caller showed.
func (c Caller) KeyHash() string { return c.hash }

// IsAdmin reports whether the key decides.
func (c Caller) IsAdmin() bool { return c.role == config.RoleAdmin }

// SeesAll reports whether the key reads every key's records, as an admin's and a viewer's do.
func (c Caller) SeesAll() bool { return c.role == config.RoleAdmin || c.role == config.RoleViewer }

// Sees reports whether the caller may read the records of the named key.
func (c Caller) Sees(key string) bool {
	return c.SeesAll() || c.role == config.RoleAgent && c.name == key
}

// Scope is the name of the key whose records the caller sees, or empty for all.
func (c Caller) Scope() string {
	if c.SeesAll() {
		return ""
	}
	return c.name
}

// Actor is how the audit log and decided_by name the caller, as in "admin:ops".
func (c Caller) Actor() string { return string(c.role) + ":" + c.name }

// RequireAdmin refuses an agent and a viewer.
func (c Caller) RequireAdmin() error {
	return forbiddenUnless(c.IsAdmin(), "it needs an admin key", "Use the admin key, which is kept beside the daemon's settings.")
}

// RequireSeesAll refuses an agent.
func (c Caller) RequireSeesAll() error {
	return forbiddenUnless(c.SeesAll(), "it needs an admin key, or a viewer's", "Use the admin key, which is kept beside the daemon's settings, or a key with the role viewer.")
}

// RequireAgent refuses an admin and a viewer.
func (c Caller) RequireAgent() error {
	return forbiddenUnless(c.role == config.RoleAgent, "it needs an agent key", "Use an agent key: a key that decides or views cannot also ask.")
}

// RequireWriter refuses a viewer.
func (c Caller) RequireWriter() error {
	return forbiddenUnless(c.IsAdmin() || c.role == config.RoleAgent, "a viewer's key changes nothing", "Use an admin key.")
}

func forbiddenUnless(allowed bool, detail, suggestion string) error {
	if allowed {
		return nil
	}
	return Forbidden(detail, suggestion)
}

// Forbidden is the error for something that a known key may not do.
func Forbidden(detail, suggestion string) *wire.Error {
	return &wire.Error{Code: wire.CodeForbidden, Message: "this key may not do that", Detail: detail, Suggestion: suggestion}
}

// UnknownKey is the error for a secret that stands for no key.
func UnknownKey() error {
	return &wire.Error{
		Code: wire.CodeUnauthorized, Message: "the key is missing or not known",
		Detail:     "send one of the daemon's keys as \"Authorization: Bearer KEY\"",
		Suggestion: "Make a key with `mayi key new`, and add it to the daemon's settings.",
	}
}
