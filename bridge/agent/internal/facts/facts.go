// Package facts looks at the agent's machine for what a command would really do, and for what a session has done.
//
// It runs no program but git, and that on a private stand-in for the repository (see [repo]). It changes nothing,
// uses no network and reads no secret file. What it cannot establish, it says.
package facts

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mayi/mayi/bridge/internal/display"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

const (
	// gatherWithin leaves some of two seconds for ending git and cleaning up.
	gatherWithin = 1800 * time.Millisecond
	// recheckWithin is longer, since running out of time would bring a second mail.
	recheckWithin = 15 * time.Second
	// These keep a mail readable, and under the size at which Gmail clips it. maxText bounds all bodies together, in characters.
	maxFacts, maxText, maxLines, maxLine = 40, 24_000, 20, 200
	// maxNesting is how far scripts and tasks that call each other are followed.
	maxNesting = 3
)

// Found is the facts of one request.
type Found struct {
	facts   []wire.Fact
	adds    []wire.AddedEffects
	commits []wire.CommitRange
	// marks are all that the facts rest on, also where a list was too long to show.
	marks []string
	// hurried is set if the time ran out.
	hurried bool
	// head is the commit up to which a report has told.
	head string
}

// Gather finds the facts of a request's command.
func Gather(ctx context.Context, request wire.Request) Found {
	return gather(ctx, request, gatherWithin)
}

func gather(ctx context.Context, request wire.Request, limit time.Duration) Found {
	c, stop := newCollector(ctx, request, limit)
	defer stop()
	c.command()
	c.hurried = c.ctx.Err() != nil
	return c.Found
}

// Recheck gathers again, and reports whether the facts are the same.
// What there was no time to establish before was not shown, and may be anything.
func (f Found) Recheck(ctx context.Context, request wire.Request) (now Found, holds bool) {
	if len(f.marks) == 0 {
		return f, true
	}
	now = gather(ctx, request, recheckWithin)
	if f.hurried {
		return now, !slices.ContainsFunc(f.marks, func(mark string) bool { return !slices.Contains(now.marks, mark) })
	}
	return now, slices.Equal(f.marks, now.marks)
}

// Seal returns what a request's Seal would be now.
func Seal(ctx context.Context, request wire.Request) string {
	return gather(ctx, request, recheckWithin).AddTo(wire.Request{}).Seal
}

// AddTo returns the request with the facts.
func (f Found) AddTo(request wire.Request) wire.Request {
	request.Facts, request.Adds, request.Commits = slices.Concat(f.facts, request.Facts), slices.Concat(request.Adds, f.adds), f.commits
	request.Head = cmp.Or(f.head, request.Head)
	if len(f.marks) > 0 {
		request.Seal = digest(f.marks)
	}
	return request
}

func digest(values ...any) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%#v", values)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// collector follows a command step by step.
type collector struct {
	Found
	ctx     context.Context
	request wire.Request
	// realCwd is the request's folder without links. A removal needs it for every file.
	realCwd func() string
	// repos holds each repository by its work tree, and by every folder through which it was reached.
	repos map[string]*repo
	// at is the start of the part that is being looked at, and depth how many scripts deep the step stands.
	at, depth int
	// earlier are the steps so far whose changes are not followed.
	earlier []grants.Step
	// unplayed are those that are followed, once a push needs it.
	unplayed []grants.Step
	// shown names the scripts and tasks that are, so that none is shown twice. text counts the characters of all bodies.
	shown map[string]bool
	text  int
}

func newCollector(ctx context.Context, request wire.Request, limit time.Duration) (c *collector, stop func()) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	c = &collector{ctx: ctx, request: request, repos: map[string]*repo{}, shown: map[string]bool{}}
	c.realCwd = sync.OnceValue(func() string {
		cwd, _ := filepath.EvalSymlinks(c.request.Cwd) // if that fails, nothing lies in it
		return cwd
	})
	return c, func() {
		cancel()
		for _, r := range c.repos {
			r.close()
		}
	}
}

func (c *collector) command() {
	for _, step := range grants.ReadScript(c.request, nil).Steps {
		c.at = step.At
		c.step(step)
	}
}

var errUnknown = errors.New("only running the command would tell")

func (c *collector) step(step grants.Step) {
	if isFollowed(step) && step.Dir != "" {
		c.unplayed = append(c.unplayed, step) // most commands have no push for which it would matter
		return
	}
	defer func() { c.earlier = append(c.earlier, step) }()
	look := c.lookerFor(step)
	if look == nil {
		return
	}
	err := errUnknown
	if step.Dir != "" && c.ctx.Err() == nil {
		err = look(step)
	}
	if err != nil && c.depth == 0 { // a script has many steps that never run
		c.add(say("fact.not_established", step.Text))
		if c.ctx.Err() == nil {
			c.mark("unknown", step.Text)
		}
	}
}

// lookerFor returns what finds a step's facts, or nil if it has none.
func (c *collector) lookerFor(step grants.Step) func(grants.Step) error {
	switch {
	case len(step.Words) == 0:
		return nil
	case is(step, "git push"):
		return c.push
	case is(step, "git"):
		return c.alias
	case isPost(step):
		return c.post
	case runnerOf(step) != nil:
		return c.task
	case len(scriptsOf(step)) > 0:
		return c.scripts
	case c.depth > 0:
		return nil
	case discards(step):
		return c.discard
	case len(removalsOf(step)) > 0:
		return c.removal
	}
	return nil
}

// within reads the text of a script or a task that runs in dir.
func (c *collector) within(text, dir string) grants.Script {
	return grants.ReadScript(wire.Request{Command: text, Cwd: dir, Root: c.request.Root, Home: c.request.Home, Links: c.request.Links}, c.isRebuilt)
}

func (c *collector) descend(script grants.Script) {
	if c.depth == maxNesting {
		return
	}
	c.depth++
	defer func() { c.depth-- }()
	for _, step := range script.Steps {
		c.step(step)
	}
}

// warnOfEarlier says so if an earlier step is among those that would change what was found.
func (c *collector) warnOfEarlier(changes func(grants.Step) bool) (warned bool) {
	i := slices.IndexFunc(c.earlier, changes)
	if i >= 0 {
		c.add(warning(say("fact.earlier_part", c.earlier[i].Text)))
	}
	return i >= 0
}

func (c *collector) add(fact wire.Fact) {
	fact.Body = display.Shorten(strings.ToValidUTF8(strings.ReplaceAll(fact.Body, "\x00", "␀"), "\uFFFD"), max(maxText-c.text, maxLine))
	switch {
	case slices.ContainsFunc(c.facts, func(other wire.Fact) bool { return digest(other) == digest(fact) }):
	case len(c.facts) < maxFacts || fact.Warning && len(c.facts) < 2*maxFacts:
		c.facts, c.text = append(c.facts, fact), c.text+len(fact.Body)
	case fact.Code != "fact.more_facts" && !c.shown["more"]:
		c.facts, c.shown["more"] = append(c.facts, warning(say("fact.more_facts", ""))), true
	}
}

func (c *collector) mark(values ...any) { c.marks = append(c.marks, digest(values...)) }

// addEffects gives the current part of the command further effects.
func (c *collector) addEffects(effects ...string) {
	const most = 40 // further ones join the last part that has any
	if len(effects) == 0 {
		return
	}
	if len(c.adds) == 0 || c.adds[len(c.adds)-1].At != c.at && len(c.adds) < most {
		c.adds = append(c.adds, wire.AddedEffects{At: c.at})
	}
	last := &c.adds[len(c.adds)-1]
	last.Effects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(last.Effects, effects))))
}

// say is a fact of the catalogue. Write its code as one literal, so that the catalogue's test finds it.
func say(code, text string, items ...wire.Phrase) wire.Fact {
	return wire.Fact{Phrase: wire.Phrase{Code: code, Text: oneLine(text), Items: items}}
}

// counted is a fact about count things, of which lines are the first or all.
func counted(code, text string, count int, lines []string) wire.Fact {
	fact := say(code, text)
	fact.Count = count
	for _, line := range lines[:min(len(lines), maxLines)] {
		fact.Body += oneLine(line) + "\n"
	}
	if more := count - min(len(lines), maxLines); more > 0 && len(lines) > 0 {
		fact.Body += fmt.Sprintf("… +%d\n", more)
	}
	fact.Body = strings.TrimSuffix(fact.Body, "\n")
	return fact
}

func warning(fact wire.Fact) wire.Fact {
	fact.Warning = true
	return fact
}

// oneLine keeps a name or a subject from passing for several entries of a list.
func oneLine(text string) string {
	return display.Shorten(strings.ToValidUTF8(lineEnds.Replace(text), "\uFFFD"), maxLine)
}

var lineEnds = strings.NewReplacer("\n", "␊", "\r", "␍", "\x00", "␀")
