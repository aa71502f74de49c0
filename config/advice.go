package config

import (
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
)

// advise warns of settings that are valid but unlikely to do what was meant.
func (f *file) advise(c *Config) {
	if !slices.ContainsFunc(c.Keys, func(key Key) bool { return key.Role == RoleAgent }) {
		f.warn("keys", "there is no agent key, so nothing can ask; 'mayi key new' makes one")
	}
	if c.Store.Retention > 0 && c.Store.Retention < c.Grants.TTL {
		f.warn("store.retention", "is shorter than grants.ttl (%v), so a grant can outlive the request whose mail could stop it", c.Grants.TTL)
	}
	f.adviseOnMail(c.Mail)
	f.adviseOnChasing("", c.Panel, c.Limits)
	for i, rule := range c.Rules {
		at := place("rules").index(i)
		f.adviseOnChasing(at, rule.Panel, c.Limits)
		f.adviseOnCommands(at, rule)
		for j, pattern := range rule.Keys {
			if !slices.ContainsFunc(c.Keys, func(key Key) bool { return rule.Selects([]string{pattern}, key.Name) }) {
				f.warn(at.key("keys").index(j), "%q matches no key", pattern)
			}
		}
	}
	f.adviseOnFullKeys(c)
	f.adviseOnModes(c)
}

func (f *file) adviseOnMail(m Mail) {
	if len(m.TrustedReceivers) > 0 && m.Verify != VerifyDKIM {
		f.warn("mail.trusted_receivers", `has no effect unless verify = "dkim"`)
	}
	if m.SMTP.Security == StartTLS && m.SMTP.Port == 465 || m.SMTP.Security == ImplicitTLS && m.SMTP.Port == 587 {
		f.warn("mail.smtp", "port 465 usually goes with smtps://, and 587 with smtp://")
	}
	if m.IMAP.Security == StartTLS && m.IMAP.Port == 993 || m.IMAP.Security == ImplicitTLS && m.IMAP.Port == 143 {
		f.warn("mail.imap", "port 993 usually goes with imaps://, and 143 with imap://")
	}
	if password := m.Password.Reveal(); password != strings.TrimSpace(password) {
		f.warn("mail", "the password begins or ends with a space, which is sent as part of it")
	}
}

func (f *file) adviseOnChasing(at place, panel Panel, limits Limits) {
	const late = "is not before limits.default_timeout (%v), so only requests that name a longer timeout get that far"
	if panel.RemindAfter >= limits.DefaultTimeout {
		f.warn(at.key("remind_after"), late, limits.DefaultTimeout)
	}
	if panel.EscalateAfter >= limits.DefaultTimeout {
		f.warn(at.key("escalate_after"), late, limits.DefaultTimeout)
	}
}

func (f *file) adviseOnCommands(at place, rule Rule) {
	for i, command := range rule.Commands {
		at, command := at.key("commands").index(i), strings.Join(strings.Fields(command), " ")
		switch {
		case !rule.Action.Permits() && strings.HasSuffix(command, " *"):
			f.warn(at, "%q needs one more word to match; without the * it matches with or without more", command)
		case !rule.Action.Permits():
		case slices.Contains([]string{"sh", "bash", "zsh", "env", "eval", "exec", "sudo", "xargs", "timeout", "nohup", "command"}, command):
			f.warn(at, "%q runs other programs, so the rule approves any command", command)
		case rule.Action == ActionRead && len(rule.Except)+len(rule.Effects) == 0 && hazardOf(command) != "":
			f.warn(at, "%q also covers %s; list such forms under except", command, hazardOf(command))
		}
	}
}

// hazardOf names a form that writes or executes, for commands that are commonly taken for reads.
func hazardOf(command string) string {
	switch command {
	case "git diff", "git log", "git show":
		return command + " --output, which writes a file"
	case "git", "git branch", "git tag", "git remote", "git config", "git stash":
		return "forms that change the repository"
	case "find":
		return "find -delete and find -exec"
	case "rg":
		return "rg --pre, which runs a program"
	case "sort", "tree":
		return command + " -o, which writes a file"
	case "sed", "awk":
		return "scripts that write files and run programs"
	}
	return ""
}

func (f *file) adviseOnFullKeys(c *Config) {
	for i, key := range c.Keys {
		bypassed := slices.IndexFunc(c.Rules, func(rule Rule) bool { return rule.Action == ActionAsk && rule.Selects(rule.Keys, key.Name) })
		if key.Role == RoleAgent && key.Tier == TierFull && bypassed >= 0 {
			f.warn(place("keys").index(i).key("tier"), "key %q has the tier full, in which nobody is asked: ask rules such as the one on line %d do not hold it back",
				key.Name, f.line(place("rules").index(bypassed)))
		}
	}
}

func (f *file) adviseOnModes(c *Config) {
	const othersRead, othersWrite = 0o004, 0o022
	if hasMode(f.path, othersWrite) {
		f.warn("", "other users can change this file, and so approve anything: chmod go-w")
	}
	for _, file := range c.GuardedFiles(f.path) {
		if file.Secret && hasMode(file.Path, othersRead) {
			f.warn(file.at, "other users can read %s, which holds %s: chmod o-r", file.Path, file.Holds)
		}
	}
}

// hasMode is false on Windows, where modes do not say who has access.
func hasMode(path string, bits fs.FileMode) bool {
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().IsRegular() && info.Mode()&bits != 0
}
