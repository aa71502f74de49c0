package facts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// HiddenEffects finds what must not pass unasked, though the command's words would: a task whose own text publishes
// or destroys, and a push that the repository's settings force. Every call pays for this, so it reads only the
// task's file or those settings, and starts git only for a push under settings that can force one.
func HiddenEffects(ctx context.Context, request wire.Request) []wire.AddedEffects {
	words := strings.FieldsFunc(request.Command, func(r rune) bool { return r < 'a' || r > 'z' })
	mentions := func(r runner) bool {
		return slices.ContainsFunc(strings.Fields(r.programs), func(name string) bool { return slices.Contains(words, name) })
	}
	if !slices.Contains(words, "push") && !slices.Contains(words, "node") && !slices.ContainsFunc(runners, mentions) {
		return nil
	}
	c, stop := newCollector(ctx, request, gatherWithin)
	defer stop()
	for _, step := range grants.ReadScript(request, nil).Steps {
		switch c.at = step.At; {
		case step.Dir == "":
		case is(step, "git push") && canForce().MatchString(origin.GitOf(step.Dir).Config(request.Home)):
			if p, err := c.planPush(step); err != nil || p.forces() {
				c.addEffects("irreversible")
			}
		case runnerOf(step) != nil:
			tasks, _ := c.tasksOf(step) // what cannot be read is judged by its name
			for _, t := range tasks {
				c.addEffects(c.within(t.shell, t.file.dir).Grave...)
			}
		}
	}
	return c.adds
}

var canForce = pattern(`(?im)^\s*(\[.*\]\s*)?(mirror\b|push\s*=)|\[include`)

// outputs are the names of folders that hold a build's products in some projects, and sources in others.
var outputs = pattern(`^(bin|lib|es|esm|cjs|umd|obj|gen|generated|types|typings|release|pkg|public|site|vendor|deps|reports|artifacts|(dist|build|lib|out)[-_.].+)$`)

// isRebuilt reports a path in such a folder, if the project's .gitignore says that it holds no sources, or if it is not there.
func (c *collector) isRebuilt(path string) bool {
	for ; isBeneath(filepath.Dir(path), c.request.Root); path = filepath.Dir(path) {
		if outputs().MatchString(filepath.Base(path)) && grants.Word(path).Known() {
			info, err := os.Lstat(path)
			return errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() && origin.IsIgnored(filepath.Join(path, "any"))
		}
	}
	return false
}
