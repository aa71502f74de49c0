package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"
)

// Load reads and checks the daemon's settings, and the secrets that they point to.
// The error lists every fault with its line and key, and never shows a secret.
func Load(path string) (*Config, error) { return load(path, (*file).checkAll) }

// LoadReplies checks only [replies], so it needs no access to the mail password.
func LoadReplies(path string) (*Config, error) { return load(path, (*file).checkReplies, "replies") }

// LoadRules checks only the rules, so it needs no access to the mail password, and takes a file that holds nothing else.
func LoadRules(path string) (*Config, error) { return load(path, (*file).checkRules) }

// CheckDraft returns the faults that Load would find if the file at path held that text.
func CheckDraft(path, text string) error {
	c := Default()
	f, err := decode(path, []byte(strings.TrimPrefix(text, "\ufeff")), c)
	if err != nil {
		return err
	}
	f.checkAll(c)
	return f.err()
}

// load minds only the faults within the places, if any are given.
func load(path string, check func(*file, *Config), places ...place) (*Config, error) {
	c, f, err := read(path)
	if err != nil {
		return nil, err
	}
	check(f, c)
	if err := f.err(places...); err != nil {
		return nil, err
	}
	c.warnings = f.describe(f.warnings)
	return c, nil
}

func (f *file) checkAll(c *Config) {
	if c.DataDir == "" {
		f.fault("data_dir", "must not be empty")
	}
	c.DataDir = f.resolve(c.DataDir)
	f.checkTimezone(c)
	f.checkListener(c)
	f.checkMail(&c.Mail)
	f.checkReplies(c)
	f.checkLimits(&c.Limits)
	f.checkStore(c.Store)
	f.checkKeys(c.Keys)
	f.checkRules(c)
	f.checkPeople(c)
	f.advise(c)
}

// Warnings lists what Load accepted but is probably not what was meant, each with its place.
func (c *Config) Warnings() []string { return c.warnings }

func read(path string) (*Config, *file, error) {
	c := Default()
	f, err := decodeFile(path, c)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; 'mayi init ADDRESS' writes the settings", err)
	}
	return c, f, err
}

// CheckAllowWord reports whether a word may stand in Replies.Allow.
func CheckAllowWord(word string) error {
	// The words that mail offers for refusing, and their like. Any prefix of one would match it.
	refusals := []string{"no", "deny", "denied", "reject", "stop", "拒绝", "拒絕", "不同意", "停止"}
	switch {
	case !strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) }):
		return fmt.Errorf("%q is not a word", word)
	case strings.ContainsFunc(word, unicode.IsControl):
		return fmt.Errorf("%q must be on one line", word)
	case slices.ContainsFunc(refusals, func(refusal string) bool { return strings.HasPrefix(refusal, strings.ToLower(word)) }):
		return fmt.Errorf("%q is how a refusal begins, so it cannot allow", word)
	}
	return nil
}

func (f *file) checkReplies(c *Config) {
	replies := &c.Replies
	for i, word := range replies.Allow {
		replies.Allow[i] = strings.TrimSpace(word)
		if err := CheckAllowWord(replies.Allow[i]); err != nil {
			f.fault(place("replies.allow").index(i), "%v", err)
		}
	}
	for i, banner := range replies.Banners {
		if at := place("replies.banners").index(i); f.sound(at) && banner.MatchString("") {
			f.fault(at, "matches an empty line, so it could remove what a person typed")
		}
	}
}

func (f *file) checkLimits(l *Limits) {
	const lowest, usual, highest = "limits.min_timeout", "limits.default_timeout", "limits.max_timeout"
	if !f.sound(lowest) || !f.sound(usual) || !f.sound(highest) {
		return
	}
	if !f.has(lowest) {
		l.MinTimeout = min(l.MinTimeout, l.DefaultTimeout, l.MaxTimeout)
	}
	if !f.has(highest) {
		l.MaxTimeout = max(l.MaxTimeout, l.DefaultTimeout, l.MinTimeout)
	}
	if !f.has(usual) {
		l.DefaultTimeout = min(max(l.DefaultTimeout, l.MinTimeout), l.MaxTimeout)
	}
	switch {
	case l.MinTimeout > l.MaxTimeout:
		f.fault(lowest, "is longer than max_timeout (%v)", l.MaxTimeout)
	case l.DefaultTimeout < l.MinTimeout:
		f.fault(usual, "is shorter than min_timeout (%v)", l.MinTimeout)
	case l.DefaultTimeout > l.MaxTimeout:
		f.fault(usual, "is longer than max_timeout (%v)", l.MaxTimeout)
	}
}

func (f *file) checkStore(store Store) {
	url := store.URL.Reveal()
	if url != "" && !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		f.fault("store.url", "must begin with postgres://, or be empty for a file in data_dir")
	}
}
