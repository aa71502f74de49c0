package install

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mayi/mayi/bridge/agent/internal/adapt"
	"github.com/mayi/mayi/bridge/agent/internal/links"
)

// These comments let Uninstall put back what the user had.
const (
	addedMark   = " # added by mayi install"
	flippedMark = " # was true before mayi install"
)

// codexConfig is Codex's config.toml. Codex skips a hook, without a word,
// unless this file has its hash under a key made of its place in hooks.json.
type codexConfig struct {
	tomlFile
	// source is hooks.json as Codex spells it in those keys.
	source string
	values codexValues
}

type codexValues struct {
	Features struct {
		Hooks    *bool `toml:"hooks"`
		Terminal *bool `toml:"unified_exec_tty"`
	} `toml:"features"`
	Hooks struct {
		State map[string]codexTrust `toml:"state"`
	} `toml:"hooks"`
}

type codexTrust struct {
	Hash    string `toml:"trusted_hash" json:"trusted_hash"`
	Enabled *bool  `toml:"enabled" json:"enabled"`
}

func isFalse(setting *bool) bool { return setting != nil && !*setting }

func (s *settings) readCodexConfig() (*codexConfig, error) {
	dir, name := filepath.Split(s.path)
	read, err := readFile(filepath.Join(dir, "config.toml"))
	if err != nil {
		return nil, err
	}
	if os.Getenv(s.Variable) != "" { // Codex follows links in this, but not in its default
		dir = new(links.Finder).Follow(dir)
	}
	c := &codexConfig{tomlFile: tomlFile{read}, source: filepath.Join(dir, name)}
	return c, c.decode(&c.values)
}

func (c *codexConfig) key(p placed) string {
	return fmt.Sprintf("%s:%s:%d:%d", c.source, snakeCase(p.event), p.group, p.slot)
}

// follow brings the file in line with a change to the hooks.
func (c *codexConfig) follow(before, after []placed) error {
	c.moveTrust(before, after)
	if err := c.reread(); err != nil {
		return err
	}
	ours := slices.DeleteFunc(slices.Clone(after), func(p placed) bool { return !p.ours })
	if len(ours) == 0 {
		c.restoreTerminal()
		return c.reread()
	}
	c.closeTerminal()
	for _, p := range ours {
		if state := c.values.Hooks.State[c.key(p)]; state.Hash != trustHash(p) || isFalse(state.Enabled) {
			c.set([]string{"hooks", "state", c.key(p), "trusted_hash"}, quoted(trustHash(p)), "")
			c.unset([]string{"hooks", "state", c.key(p), "enabled"})
			c.note("marked the hook as trusted on %s", p.event)
		}
	}
	return c.reread()
}

// reread also makes sure that no edit has spoiled the file.
func (c *codexConfig) reread() error {
	c.values = codexValues{}
	if err := c.decode(&c.values); err != nil {
		return fmt.Errorf("the file's layout cannot be edited safely: %w", err)
	}
	return nil
}

// moveTrust forgets our hooks that are gone, and lets the user's keep their trust when they move up.
func (c *codexConfig) moveTrust(before, after []placed) {
	state := []string{"hooks", "state"}
	moves := map[string]string{}
	for _, old := range before {
		_, known := c.values.Hooks.State[c.key(old)]
		i := slices.IndexFunc(after, func(p placed) bool { return p.node == old.node })
		stays := slices.ContainsFunc(after, func(p placed) bool { return p.ours && c.key(p) == c.key(old) })
		switch {
		case !known:
		case i >= 0 && c.key(after[i]) != c.key(old):
			moves[c.key(old)] = c.key(after[i])
			c.note("kept the trust of a %s hook that moved up", old.event)
		case i < 0 && !stays:
			c.unset(append(state, c.key(old)))
			c.note("removed the trust of the %s hook", old.event)
		}
	}
	for _, taken := range moves {
		if _, moving := moves[taken]; !moving {
			c.unset(append(state, taken))
		}
	}
	c.rename(state, moves)
}

// closeTerminal stops the model from typing further commands into a shell that was approved once.
func (c *codexConfig) closeTerminal() {
	mark := addedMark
	if isFalse(c.values.Features.Terminal) {
		return
	} else if c.values.Features.Terminal != nil {
		mark = flippedMark
	}
	c.set([]string{"features", "unified_exec_tty"}, "false", mark)
	c.note("set features.unified_exec_tty to false, since no hook sees what is typed into a terminal")
}

func (c *codexConfig) restoreTerminal() {
	switch {
	case bytes.Contains(c.text, []byte("false"+flippedMark)):
		c.text = bytes.Replace(c.text, []byte("false"+flippedMark), []byte("true"), 1)
		c.note("set features.unified_exec_tty back to true")
	case bytes.Contains(c.text, []byte("false"+addedMark)):
		c.unset([]string{"features", "unified_exec_tty"})
		c.dropEmptyHeader("features")
		c.note("removed features.unified_exec_tty")
	}
}

// trustHash is the currentHash that Codex's hooks/list would report: that of the
// hook's event, matcher and entry as compact JSON with sorted keys. Working it
// out here lets install run where Codex is not on PATH.
func trustHash(p placed) string {
	type handler struct {
		Async         bool   `json:"async"`
		Command       string `json:"command"`
		OnFailure     string `json:"onFailure,omitempty"`
		StatusMessage string `json:"statusMessage,omitempty"`
		Timeout       int64  `json:"timeout"`
		Type          string `json:"type"`
	}
	identity := struct {
		Event   string    `json:"event_name"`
		Hooks   []handler `json:"hooks"`
		Matcher *string   `json:"matcher,omitempty"`
	}{snakeCase(p.event), []handler{{p.Async, p.Command, p.OnFailure, p.StatusMessage, cmp.Or(p.Timeout, 600), p.Type}}, p.matcher}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(adapt.JSON(identity)))
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}
