package auth

import (
	"strings"

	"github.com/mayi/mayi/config"
)

// Keyring is the keys of one version of the settings. It does not change.
type Keyring struct{ byHash, byName map[string]config.Key }

// NewKeyring indexes keys.
func NewKeyring(keys []config.Key) Keyring {
	ring := Keyring{map[string]config.Key{}, map[string]config.Key{}}
	for _, key := range keys {
		ring.byName[key.Name] = key
		for _, hash := range key.SHA256 {
			ring.byHash[strings.ToLower(hash)] = key
		}
	}
	return ring
}

// Authenticate returns the holder of a secret. Only hashes are compared, so timing tells nothing of it.
func (k Keyring) Authenticate(secret string) (Caller, error) {
	if secret == "" {
		return Caller{}, UnknownKey()
	}
	return k.Holder(config.HashKey(secret))
}

// Holder returns the holder of the secret with that hash.
func (k Keyring) Holder(hash string) (Caller, error) {
	key, found := k.byHash[hash]
	if !found {
		return Caller{}, UnknownKey()
	}
	return Caller{name: key.Name, hash: hash, role: key.Role}, nil
}

// Admit checks that a key still is what it was when its call began.
func (k Keyring) Admit(caller Caller) error {
	current, err := k.Holder(caller.hash)
	if err != nil || current != caller {
		return UnknownKey()
	}
	return nil
}

// Key returns the key of that name, or the zero value.
func (k Keyring) Key(name string) config.Key { return k.byName[name] }

// HasAgent reports whether there is an agent key of that name.
func (k Keyring) HasAgent(name string) bool { return k.byName[name].Role == config.RoleAgent }
