package config

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxName = 64

// NewKey returns a fresh bearer key of 130 random bits. Its prefix lets scanners and masks recognise it.
func NewKey() Secret { return Secret("mayi_" + strings.ToLower(rand.Text())) }

// HashKey returns the hex SHA-256 of a key's text, as Key.SHA256 holds it.
func HashKey(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Check reports whether Load would accept the key's name, role and tier.
func (k Key) Check() error {
	if err := checkName(k.Name); err != nil {
		return fmt.Errorf("the name %w", err)
	}
	if err := checkChoice(string(k.Role), k.Role.choices()); err != nil {
		return fmt.Errorf("the role %w", err)
	}
	if err := checkChoice(string(k.Tier), k.Tier.choices()); err != nil {
		return fmt.Errorf("the tier %w", err)
	}
	return nil
}

func checkName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("must not be empty")
	case utf8.RuneCountInString(name) > maxName:
		return fmt.Errorf("must have at most %d characters", maxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return errors.New("must have no control or invisible characters")
	}
	return nil
}

// key returns the key of that name, or the zero Key.
func (c *Config) key(name string) Key {
	if i := slices.IndexFunc(c.Keys, func(key Key) bool { return key.Name == name }); i >= 0 {
		return c.Keys[i]
	}
	return Key{}
}

// DiskQuota returns the most that the named key's requests may take up, or 0 for no limit.
func (c *Config) DiskQuota(key string) Size {
	return cmp.Or(c.key(key).DiskQuota, c.Limits.DiskPerKey)
}

func (f *file) checkKeys(keys []Key) {
	named, hashed := map[string]place{}, map[string]place{}
	for i := range keys {
		key, at := &keys[i], place("keys").index(i)
		if f.require(at.key("name"), `name the key, as in name = "laptop"`) {
			f.checkUniqueName(at.key("name"), key.Name, named)
		}
		for _, name := range []string{"approvers", "quorum", "disk_quota"} {
			if key.Role != RoleAgent && f.has(at.key(name)) {
				f.fault(at.key(name), "is only for agent keys; a key with the role %s makes no requests", key.Role)
			}
		}
		if f.require(at.key("sha256"), "'mayi key new' prints a key and its block") {
			if len(key.SHA256) == 0 {
				f.fault(at.key("sha256"), "is empty; to revoke the key, delete its block")
			}
			for j, text := range key.SHA256 {
				hashAt := at.key("sha256")
				if f.has(hashAt.index(j)) {
					hashAt = hashAt.index(j)
				}
				key.SHA256[j] = f.hash(hashAt, text, hashed)
			}
		}
	}
}

// hash checks a hash and returns it in lower case.
// No fault repeats the value, since the likeliest mistake is to paste the key itself.
func (f *file) hash(at place, text string, seen map[string]place) string {
	hash := strings.ToLower(strings.TrimSpace(text))
	sum, err := hex.DecodeString(hash)
	switch {
	case err != nil || len(sum) != sha256.Size:
		f.fault(at, "must be 64 hex digits: the SHA-256 of the key, not the key; 'mayi key new' prints both")
	case hash == HashKey("") || hash == HashKey("\n"):
		f.fault(at, "is the hash of an empty key; 'mayi key new' makes a real one")
	case seen[hash] != "":
		f.fault(at, "is the same as on line %d; a secret stands for one key, and is listed once", f.line(seen[hash]))
	}
	seen[hash] = at
	return hash
}

func (f *file) checkUniqueName(at place, name string, seen map[string]place) {
	if err := checkName(name); err != nil {
		f.fault(at, "%v", err)
	} else if first, taken := seen[name]; taken {
		f.fault(at, "duplicate name %q: line %d has it too", name, f.line(first))
	} else {
		seen[name] = at
	}
}
