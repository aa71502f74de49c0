package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
)

// KeyBlock returns a new key as the settings hold it.
func KeyBlock(key config.Key) string {
	block := fmt.Sprintf("[[keys]]\nname   = %q\nrole   = %q\n", key.Name, key.Role)
	if key.Role == config.RoleAgent {
		block += fmt.Sprintf("tier   = %q\n", key.Tier)
	}
	block += fmt.Sprintf("sha256 = %q\n", key.SHA256[0])
	if key.Approvers != nil {
		block += "approvers = " + list(key.Approvers) + "\n"
	}
	if key.Quorum > 0 {
		block += fmt.Sprintf("quorum = %d\n", key.Quorum)
	}
	return block
}

func clientFile(url, key, caFile string) string {
	text := fmt.Sprintf("# How mayi's commands reach the daemon. Keep this file to yourself.\nurl = %q\nkey = %q\n", url, key)
	if caFile != "" {
		text += fmt.Sprintf("ca_file = %q\n", caFile)
	}
	return text
}

// NewKey is a key to hand out.
type NewKey struct {
	config.Key
	Secret string
	// ConfigPath is the daemon's settings. Add puts the key's block into them; Rotate adds its hash to the key of that name.
	ConfigPath  string
	Add, Rotate bool
	// ClientPath, unless empty, is a client file to write. URL is its address; empty, that is the one in the settings.
	ClientPath, URL string
}

// Generate makes the secret, and checks and cleans the rest.
func (k *NewKey) Generate() (err error) {
	k.Secret = config.NewKey().Reveal()
	k.SHA256 = []string{config.HashKey(k.Secret)}
	k.Name = cmp.Or(k.Name, string(k.Role)+"-"+k.SHA256[0][:4])
	for i, text := range k.Approvers {
		k.Approvers[i], err = config.ParseAddress(text)
		if err != nil {
			return err
		}
	}
	err = k.Check()
	if k.Role != config.RoleAgent {
		k.Tier = ""
	}
	return err
}

// Write changes the settings and makes the client file, or does neither.
func (k NewKey) Write() (err error) {
	var disk creator
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("nothing was changed: %w", err), disk.undo())
		}
	}()
	if k.ClientPath != "" {
		url, err := k.address()
		if err != nil {
			return err
		}
		disk.create(File{Path: k.ClientPath}, clientFile(url, k.Secret, ""))
	}
	if disk.err != nil || !k.Add && !k.Rotate {
		return disk.err
	}
	text, err := k.editedSettings()
	if err != nil {
		return err
	}
	if err := config.CheckDraft(k.ConfigPath, text); err != nil {
		return err
	}
	return os.WriteFile(k.ConfigPath, []byte(text), 0o600) // in place, so that the file keeps its owner
}

func (k NewKey) address() (string, error) {
	if k.URL != "" {
		return k.URL, nil
	}
	settings, err := config.Load(k.ConfigPath)
	if err != nil {
		return "", fmt.Errorf("finding the daemon's address (--url would do instead): %w", err)
	}
	local, _, err := config.LoadAddress(k.ConfigPath)
	return cmp.Or(settings.PublicURL, local), err
}

func (k NewKey) editedSettings() (string, error) {
	settings, err := config.Load(k.ConfigPath)
	if err != nil {
		return "", err
	}
	old, err := os.ReadFile(k.ConfigPath)
	if err != nil {
		return "", err
	}
	text := string(old)
	i := slices.IndexFunc(settings.Keys, func(key config.Key) bool { return key.Name == k.Name })
	switch {
	case i < 0 && k.Rotate:
		return "", fmt.Errorf("the settings have no key named %q", k.Name)
	case i < 0:
		return strings.TrimRight(text, "\r\n") + "\n\n" + KeyBlock(k.Key), nil
	case !k.Rotate:
		return "", fmt.Errorf("the settings have a key named %q already; --rotate gives it a second secret", k.Name)
	}
	first := regexp.MustCompile(`(?im)^([^#\n]*?)(=\s*)?(["']` + regexp.QuoteMeta(settings.Keys[i].SHA256[0]) + `["'])`).FindStringSubmatchIndex(text)
	if first == nil {
		return "", fmt.Errorf("the hash of %q is written in a way that cannot be edited; add the new one by hand", k.Name)
	}
	start, end, alone := first[6], first[7], first[4] >= 0
	both := fmt.Sprintf("%s, %q", text[start:end], k.SHA256[0])
	if alone {
		both = "[" + both + "]"
	}
	return text[:start] + both + text[end:], nil
}
