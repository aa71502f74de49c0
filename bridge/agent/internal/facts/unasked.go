package facts

import (
	"context"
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
		return slices.ContainsFunc(r.programs, func(name string) bool { return slices.Contains(words, name) })
	}
	if !slices.Contains(words, "push") && !slices.ContainsFunc(runners, mentions) {
		return nil
	}
	c, stop := newCollector(ctx, request, gatherWithin)
	defer stop()
	for _, step := range grants.ReadScript(request).Steps {
		switch c.at = step.At; {
		case step.Dir == "":
		case is(step, "git push") && !has(step, "-n") && canForce().MatchString(origin.GitOf(step.Dir).Config()):
			c.addForce(step)
		case runnerOf(step) != nil:
			file, tasks, _ := c.tasksOf(step) // what cannot be read is judged by its name
			for _, t := range tasks {
				c.addEffects(c.within(t.shell, file.dir).Grave...)
			}
		}
	}
	return c.adds
}

var canForce = pattern(`(?im)^\s*(\[.*\]\s*)?(mirror\b|push\s*=\s*"?[+:])|\[include`)

func (c *collector) addForce(step grants.Step) {
	r, err := c.repoOf(step)
	var p *plan
	if err == nil {
		p, err = planPush(r, step)
	}
	if err != nil || slices.ContainsFunc(p.updates, func(u update) bool { return u.forced }) {
		c.addEffects("irreversible")
	}
}
