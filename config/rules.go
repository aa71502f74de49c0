package config

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Rule settles or routes the requests that meet all of its matchers.
type Rule struct {
	Name      string             `toml:"name" doc:"Names the rule in reasons and the audit log, instead of its position."`
	Action    Action             `toml:"action" doc:"What happens to a request that matches."`
	Tools     []string           `toml:"tools" doc:"Globs for the tool's name."`
	Keys      []string           `toml:"keys" doc:"Globs for the key's name."`
	Projects  []string           `toml:"projects" doc:"Globs for the request's project."`
	Paths     []string           `toml:"paths" doc:"Globs for the files that it touches."`
	Commands  []string           `toml:"commands" doc:"Shell commands, each a program and some of its words."`
	Effects   []Effect           `toml:"effects" doc:"What the parts of a call do, such as read, edit or publish. See [Effects](effects.md)."`
	Arguments map[string]Pattern `toml:"arguments" doc:"For a tool's arguments, by name: a regular expression (RE2) that the whole value must match."`
	Except    []string           `toml:"except" doc:"Commands that the rule does not apply to."`
	Confirm   *bool              `toml:"confirm" doc:"For ask: whether a yes that says more is held. Unset, the top-level setting applies."`
	Panel     `doc:"For ask: approvers, quorum, remind_after, escalate_after and escalate_to, as at the top level."`
}

// Selects reports whether a name meets one of the rule's matchers for names: Tools, Keys or Projects.
// A slash is nothing special in a name, and rules that hold a call back ignore case.
func (r *Rule) Selects(globs []string, name string) bool {
	matches := func(glob, name string) bool {
		const slash = "\U0010FFFF"
		matched, _ := path.Match(strings.ReplaceAll(glob, "/", slash), strings.ReplaceAll(name, "/", slash))
		return matched
	}
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		return matches(glob, name) || !r.Action.Permits() && matches(strings.ToLower(glob), strings.ToLower(name))
	})
}

// Pattern is a regular expression that must match all of a text.
type Pattern struct{ whole *regexp.Regexp }

// UnmarshalText compiles it.
func (p *Pattern) UnmarshalText(text []byte) error {
	if _, err := regexp.Compile(string(text)); err != nil { // alone first, or "a)|(b" would pass
		return fmt.Errorf("is not a regular expression: %w", err)
	}
	var err error
	p.whole, err = regexp.Compile(`\A(?:` + string(text) + `)\z`)
	return err
}

// MarshalText writes it as it is applied.
func (p Pattern) MarshalText() ([]byte, error) { return p.whole.MarshalText() }

// Matches reports whether it matches the whole text.
func (p Pattern) Matches(text string) bool { return p.whole != nil && p.whole.MatchString(text) }

func (f *file) checkRules(c *Config) {
	named := map[string]place{}
	for i := range c.Rules {
		rule, at := &c.Rules[i], place("rules").index(i)
		if rule.Name != "" {
			f.checkUniqueName(at.key("name"), rule.Name, named)
		}
		f.readAsMeant(at, rule)
		if rule.Effects != nil && len(rule.Effects) == 0 || rule.Arguments != nil && len(rule.Arguments) == 0 {
			f.fault(at.key("action"), "the rule has an empty matcher, which could mean everything or nothing: fill it or remove it")
		}
		f.checkMatcher(at.key("tools"), rule.Tools, checkGlob)
		f.checkMatcher(at.key("keys"), rule.Keys, checkGlob)
		f.checkMatcher(at.key("projects"), rule.Projects, checkGlob)
		for i, pattern := range rule.Paths {
			rule.Paths[i] = f.cleanPathGlob(pattern, rule.Action)
		}
		f.checkMatcher(at.key("paths"), rule.Paths, checkPathGlob)
		if rule.Action.Permits() {
			f.checkMatcher(at.key("commands"), rule.Commands, checkLeadingWords)
		} else {
			f.checkMatcher(at.key("commands"), rule.Commands, checkCommandGlob)
		}
		if len(rule.Except) > 0 {
			f.checkMatcher(at.key("except"), rule.Except, checkCommandGlob)
		}
		if f.require(at.key("action"), "deny, read, ask or allow") {
			f.checkAction(at, rule)
		}
	}
}

// checkAction refuses settings that the rule's action would ignore, and approval of everything by omission.
func (f *file) checkAction(at place, rule *Rule) {
	for _, name := range append(slices.Sorted(maps.Keys(settings(reflect.TypeFor[Panel]()))), "confirm") {
		if rule.Action != ActionAsk && f.has(at.key(name)) {
			f.fault(at.key(name), "is only for ask rules; a %s rule asks nobody", rule.Action)
		}
	}
	if len(rule.Except) > 0 && rule.Action.Permits() && !f.has(at.key("commands")) && !f.has(at.key("effects")) {
		f.fault(at.key("except"), "is only for rules that have commands or effects")
	}
	matchers := []string{"tools", "keys", "projects", "paths", "commands", "effects", "arguments"}
	misspelt := slices.ContainsFunc(f.faults, func(r remark) bool { return r.at.within(at) })
	if rule.Action.Permits() && !misspelt && !slices.ContainsFunc(matchers, func(name string) bool { return f.has(at.key(name)) }) {
		f.fault(at.key("action"), `the rule has no matcher and would approve everything; if you mean that, add tools = ["*"]`)
	}
}

func (f *file) checkMatcher(at place, entries []string, check func(string) error) {
	if entries != nil && len(entries) == 0 {
		f.fault(at, "is empty, which could mean everything or nothing: fill it or remove it")
	}
	for i, entry := range entries {
		if strings.TrimSpace(entry) == "" {
			f.fault(at.index(i), "must not be empty")
		} else if err := check(entry); err != nil {
			f.fault(at.index(i), "%.80q %v", entry, err)
		}
	}
}

// cleanPathGlob gives Windows paths forward slashes. In a rule that approves, ~ is the daemon's home;
// in the others it stays, and stands for anybody's.
func (f *file) cleanPathGlob(pattern string, action Action) string {
	if len(pattern) > 2 && pattern[1:3] == `:\` {
		return strings.ReplaceAll(pattern, `\`, "/")
	}
	if strings.HasPrefix(pattern, "~/") && action.Permits() {
		return filepath.ToSlash(f.resolve("~/")) + pattern[1:]
	}
	return pattern
}

func checkGlob(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil {
		return errors.New(`is not a valid glob: look for an unclosed [ or a stray \`)
	}
	if strings.Contains(pattern, "|") || strings.Contains(pattern, "{") && strings.Contains(pattern, ",") {
		return errors.New("has alternatives, which globs do not: give each an entry of its own")
	}
	if strings.Contains(pattern, "[!") {
		return errors.New("has [!, but a class is negated as in [^a-z]")
	}
	return nil
}

func checkPathGlob(pattern string) error {
	if strings.HasPrefix(pattern, "$") {
		return errors.New("begins with a variable, which is not expanded: write the path out, or begin with ~/")
	}
	for segment := range strings.SplitSeq(pattern, "/") {
		if segment == ".." {
			return errors.New("can never match, since .. is resolved before paths are compared")
		}
		if err := checkGlob(segment); err != nil {
			return err
		}
	}
	return nil
}

func checkCommandGlob(command string) error {
	if strings.ContainsAny(command, "|&;<>()`'\"\\\n") {
		return errors.New(`must be one program and its words, such as "git push", with no quotes or shell operators`)
	}
	for word := range strings.FieldsSeq(command) {
		if err := checkGlob(word); err != nil {
			return err
		}
	}
	return nil
}

func checkLeadingWords(command string) error {
	if strings.ContainsAny(command, "*?$") {
		return errors.New("must be exact leading words, with no wildcard or variable; whatever follows them is covered anyway")
	}
	return checkCommandGlob(command)
}
