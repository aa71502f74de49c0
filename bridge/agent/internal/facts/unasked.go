package facts

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// HiddenEffects finds what must not pass unasked, though the command's words would: a task whose own text publishes or
// destroys, a script that has come to since it was granted, and a push that the repository's settings force. Every call pays
// for this, so it reads only that one file or those settings, and starts git only for a push under settings that can force one.
func HiddenEffects(ctx context.Context, request wire.Request) []wire.AddedEffects {
	if request.Command == "" {
		return nil
	}
	const mostScripts = 10
	var ofScripts []wire.AddedEffects
	c, stop := newCollector(ctx, request, gatherWithin)
	defer stop()
	for _, step := range grants.ReadScript(request, nil).Steps {
		switch c.at = step.At; {
		case step.Dir == "" || len(step.Words) == 0 || c.ctx.Err() != nil:
		case is(step, "git push") && canForce().MatchString(origin.GitOf(step.Dir).Config(request.Home)):
			if p, err := c.planPush(step); err != nil || p.forces() {
				c.addEffects("irreversible")
			}
		case runnerOf(step) != nil:
			tasks, _ := c.tasksOf(step) // what cannot be read is judged by its name
			for _, t := range tasks {
				c.addEffects(c.within(t.shell, t.file.dir).Grave...)
			}
		case len(scriptsOf(step)) > 0 && len(ofScripts) < mostScripts:
			word := scriptsOf(step)[0]
			path, _ := c.pathOf(step, word) // no file has the empty name
			text, _ := c.read(path)         // what cannot be read shows no effects
			if grave := c.within(c.asShell(step, word, text), step.Dir).Grave; len(grave) > 0 {
				ofScripts = append(ofScripts, wire.AddedEffects{At: step.At, Effects: grave, IfAsked: true})
			}
		}
	}
	return append(ofScripts, c.adds...)
}

var canForce = pattern(`(?im)^\s*(\[.*\]\s*)?(mirror\b|push\s*=)|\[include`)

// outputs are the names of folders that hold a build's products in some projects, and sources in others.
var outputs = pattern(`^(bin|lib|es|esm|cjs|umd|obj|gen|generated|types|typings|release|pkg|public|site|vendor|deps|reports|artifacts|(dist|build|lib|out)[-_.].+)$`)

// isRebuilt reports a path in such a folder, if it is not there, or if the project's .gitignore says that it holds no sources.
func (c *collector) isRebuilt(path string) bool {
	for !grants.Word(path).Known() {
		path = filepath.Dir(path)
	}
	below, err := filepath.Rel(c.request.Root, path)
	if err != nil || !filepath.IsLocal(below) || !slices.ContainsFunc(strings.Split(below, string(filepath.Separator)), outputs().MatchString) {
		return false
	}
	target, err := filepath.EvalSymlinks(path)
	root, _ := filepath.EvalSymlinks(c.request.Root) // if that fails, nothing is the same
	return errors.Is(err, fs.ErrNotExist) || target == filepath.Join(root, below) && origin.IsIgnored(filepath.Join(path, "any"))
}
