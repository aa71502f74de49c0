package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"

	"github.com/mayi/mayi/bridge/agent/internal/git"
)

// A host guards a missing path with a placeholder, and hides a file under a device. Inside, git add -A fails on those.
// Outside, while a confined command runs in the background, it would commit them. So the agent's Git ignores them.

// hostsPlaceholders are those that Claude Code and Codex add by themselves.
var hostsPlaceholders = strings.Fields(`.bash_profile .bashrc .gitconfig .gitmodules .idea .profile .ripgreprc .vscode .zprofile .zshrc .agents .aws
	.claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md .claude/output-styles .claude/routines .claude/scheduled_tasks.json
	.claude/skills .claude/workflows`)

// ignoreFile takes the place of the user's global list, and so begins with that.
type ignoreFile struct {
	path, root, users string
	secrets           []string
}

func newIgnoreFile(ctx context.Context, path, root string, secrets []string, getenv func(string) string) ignoreFile {
	named, _ := git.Run(ctx, root, "config", "--path", "--get", "core.excludesFile")
	if named != "" && !filepath.IsAbs(named) {
		named = filepath.Join(root, named)
	}
	usual := filepath.Join(configHome(getenv), "git", "ignore")
	users, _ := os.ReadFile(cmp.Or(named, usual)) // most have none
	return ignoreFile{path, root, string(users), secrets}
}

// GitSetting is for the agent's commands on both sides. It holds for the project's repository, and not for those that its tests make.
func (p *Policy) GitSetting() (key, value string) {
	return "includeIf.gitdir:" + literalPattern(p.gitDir) + ".path", p.ignored.path + ".gitconfig"
}

func (p *Policy) writeGitSetting() error {
	_, path := p.GitSetting()
	return os.WriteFile(path, fmt.Appendf(nil, "[core]\nexcludesFile = %q\n", p.ignored.path), 0o600)
}

// literalPattern is the pattern with which Git matches just that path.
func literalPattern(path string) string {
	return strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `\`, `\\`, ` `, `\ `).Replace(path)
}

// Refresh must come before each command, so that a real file that has taken a placeholder's name is ignored no longer.
func (p *Policy) Refresh() error {
	candidates := p.Guarded()
	for _, name := range hostsPlaceholders {
		candidates = append(candidates, filepath.Join(p.dir, name), filepath.Join(p.ignored.root, name))
	}
	text := p.ignored.users
	for _, path := range append(slices.DeleteFunc(candidates, hasContent), p.ignored.secrets...) {
		if within, _ := filepath.Rel(p.ignored.root, path); filepath.IsLocal(within) && !strings.Contains(within, "\n") {
			text += "\n/" + literalPattern(filepath.ToSlash(within))
		}
	}
	if old, err := os.ReadFile(p.ignored.path); err == nil && string(old) == text {
		return nil
	}
	return atomicwriter.WriteFile(p.ignored.path, []byte(text), 0o600)
}

// hasContent is false for what is missing or empty, and for a folder with only such things.
func hasContent(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return err == nil && info.Size() > 0
	}
	entries, _ := os.ReadDir(path)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return hasContent(filepath.Join(path, entry.Name())) })
}
