package engine

import (
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

// Caller is the holder of a key. Only the engine makes one; the zero value may do nothing.
type Caller struct {
	name, hash string
	admin      bool
}

// Name is the key's name.
func (c Caller) Name() string { return c.name }

// Admin reports whether the key decides, rather than asks.
func (c Caller) Admin() bool { return c.admin }

// Authenticate returns the holder of a key. Only hashes are compared, so timing tells nothing of the key.
func (e *Engine) Authenticate(key string) (Caller, error) {
	if key == "" {
		return Caller{}, errUnknownKey()
	}
	return e.settings.Load().caller(config.HashKey(key))
}

func (s *settings) caller(hash string) (Caller, error) {
	key, found := s.byHash[hash]
	if !found {
		return Caller{}, errUnknownKey()
	}
	return Caller{name: key.Name, hash: hash, admin: key.Role == config.RoleAdmin}, nil
}

// admit checks that a key still is what it was when its call began.
func (s *settings) admit(caller Caller) error {
	if current, err := s.caller(caller.hash); err != nil || current != caller {
		return errUnknownKey()
	}
	return nil
}

// RequireAdmin refuses an agent.
func (c Caller) RequireAdmin() error {
	if !c.admin {
		return errForbidden("it needs an admin key", "Use the admin key, which is kept beside the daemon's settings.")
	}
	return nil
}

func (c Caller) requireAgent() error {
	if c.admin {
		return errForbidden("it needs an agent key", "Use an agent key: a key that decides cannot also ask.")
	}
	return nil
}

// scope is the name of the key whose records the caller sees, or empty for all.
func (c Caller) scope() string {
	if c.admin {
		return ""
	}
	return c.name
}

func (c Caller) sees(key string) bool { return c.admin || c.name == key }

const adminPrefix = "admin:"

// actor is how the audit log and decided_by name the caller.
func (c Caller) actor() string {
	if c.admin {
		return adminPrefix + c.name
	}
	return "agent:" + c.name
}

// find returns a request that the caller may see. Another key's is simply not there.
func (c Caller) find(tx *store.Tx, id string) (store.Request, error) {
	if store.ValidID(id) {
		if r, found := tx.Request(id); found && c.sees(r.Key) {
			return r, nil
		}
	}
	return store.Request{}, errNotFound("request", "Check the id with `mayi list`. Settled requests are kept for store.retention.")
}
