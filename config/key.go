package config

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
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

func (f *file) checkKeys(keys []Key) {
	named, hashed := map[string]place{}, map[string]place{}
	for i := range keys {
		key, at := &keys[i], place("keys").index(i)
		if f.require(at.key("name"), `name the key, as in name = "laptop"`) {
			f.checkUniqueName(at.key("name"), key.Name, named)
		}
		at = at.key("sha256")
		if !f.require(at, "'mayi key new' prints a key and its block") {
			continue
		}
		key.SHA256 = strings.ToLower(strings.TrimSpace(key.SHA256))
		// The value is never repeated: the likeliest mistake is to paste the key itself.
		if sum, err := hex.DecodeString(key.SHA256); err != nil || len(sum) != sha256.Size {
			f.fault(at, "must be 64 hex digits: the SHA-256 of the key, not the key; 'mayi key new' prints both")
		} else if key.SHA256 == HashKey("") || key.SHA256 == HashKey("\n") {
			f.fault(at, "is the hash of an empty key; 'mayi key new' makes a real one")
		} else if first, taken := hashed[key.SHA256]; taken {
			f.fault(at, "is the same as on line %d; every block needs a key of its own", f.line(first))
		}
		hashed[key.SHA256] = at
	}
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
