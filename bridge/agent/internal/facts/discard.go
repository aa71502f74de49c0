package facts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

// discards reports a step with which Git itself throws work away.
func discards(step grants.Step) bool {
	return step.Effects.Has("irreversible") &&
		(is(step, "git reset", "git restore", "git checkout", "git switch", "git clean", "git stash drop", "git stash clear") || is(step, "git branch") && has(step, "-d"))
}

func (c *collector) discard(step grants.Step) error {
	r, err := c.repoOf(step)
	if err != nil {
		return err
	}
	operands, err := pathspecs(step.Operands)
	if err != nil {
		return err
	}
	c.warnOfEarlier(func(earlier grants.Step) bool { return changesFile(r.top)(earlier) || earlier.Effects.Has("run") })
	if len(c.unplayed) > 0 {
		c.add(warning(say("fact.earlier_part", c.unplayed[0].Text)))
	}
	if is(step, "git reset") {
		c.unplayed = append(c.unplayed, step)
	}
	var l loss
	switch {
	case step.Path[1] == "stash":
		return c.dropStashes(r, step, operands)
	case is(step, "git branch"):
		return c.deleteBranches(r, step, operands)
	case is(step, "git clean"):
		err = c.countCleaned(&l, r, step, operands)
	default:
		err = c.countReverted(&l, r, step, operands)
	}
	if err == nil && is(step, "git reset") && len(operands) > 0 {
		var target string
		if target, err = r.resolve(operands[0]); err == nil {
			err = c.leaveBehind(&l, r, []string{r.branch}, r.head(), target)
		}
	}
	return c.showLoss(&l, step, err)
}

func (c *collector) count(l *loss, r *repo, kind standing, names []string) {
	for _, name := range names {
		path := filepath.Join(r.top, name)
		if info, err := os.Lstat(path); err == nil && !info.IsDir() { // a deleted file only comes back
			l.add(kind, c.shortPath(path), info.Size())
		}
	}
}

func (c *collector) countReverted(l *loss, r *repo, step grants.Step, operands []string) error {
	// The index survives only where files are taken from it.
	specs, fromIndex := operands, is(step, "git restore") && !has(step, "-S", "-s")
	switch {
	case is(step, "git reset", "git switch") || has(step, "-b", "-B"):
		specs = nil
	case is(step, "git checkout"):
		dashes := slices.Index(step.Words, "--")
		startsWithRevision := len(operands) > len(step.Words)-dashes-1 && dashes >= 0
		if dashes < 0 && len(operands) > 0 {
			_, err := r.resolve(operands[0])
			startsWithRevision = err == nil
		}
		if fromIndex = !startsWithRevision && len(operands) > 0; startsWithRevision {
			specs = operands[1:]
		}
		if len(specs) == 0 && !has(step, "-f") { // a branch whose name looks like a path
			return nil
		}
	}
	s, err := r.status(step.Dir, specs)
	if err != nil {
		return err
	}
	if fromIndex {
		c.count(l, r, changed, s.unstaged)
	} else {
		c.count(l, r, changed, s.changed())
	}
	return nil
}

func (c *collector) countCleaned(l *loss, r *repo, step grants.Step, specs []string) error {
	spared, err := pathspecs(values(step, "-e", "--exclude"))
	if err != nil {
		return err
	}
	list := func(options ...string) (names []string) {
		args := slices.Concat([]string{"ls-files", "-z", "--full-name", "--others"}, options)
		for _, pattern := range spared {
			args = append(args, "--exclude="+pattern)
		}
		if !has(step, "-d") && len(specs) == 0 {
			args = append(args, "--directory") // it then names an untracked folder, and not what is in it
		}
		if err == nil {
			names, err = r.in(step.Dir).entries(slices.Concat(args, []string{"--"}, specs)...)
		}
		return names
	}
	plain := list("--exclude-standard")
	if !has(step, "-X") {
		c.count(l, r, notTracked, plain)
	}
	if has(step, "-x", "-X") {
		slices.Sort(plain)
		c.count(l, r, ignored, slices.DeleteFunc(list(), func(name string) bool { _, found := slices.BinarySearch(plain, name); return found }))
	}
	for _, name := range plain {
		if _, isRepo := os.Lstat(filepath.Join(r.top, name, ".git")); strings.HasSuffix(name, "/") && isRepo == nil && len(values(step, "-f")) > 1 {
			l.repositories = append(l.repositories, c.shortPath(filepath.Join(r.top, name, ".git")))
		}
	}
	return err
}

func (c *collector) dropStashes(r *repo, step grants.Step, operands []string) error {
	if r.refs["refs/stash"] == "" {
		return c.showLoss(new(loss), step, nil)
	}
	stashes, err := r.entries("log", "-z", "--walk-reflogs", "--format=%h %gd: %gs", "refs/stash")
	if is(step, "git stash drop") {
		wanted := " stash@{" + strings.Trim(append(operands, "0")[0], "stah@{}") + "}: "
		stashes = slices.DeleteFunc(stashes, func(line string) bool { return !strings.HasPrefix(strings.TrimLeft(line, "0123456789abcdef"), wanted) })
	}
	if err != nil || len(stashes) == 0 {
		return errUnknown
	}
	c.add(warning(counted("fact.loses_stashes", "", len(stashes), stashes)))
	c.mark("stashes", stashes)
	return nil
}

func (c *collector) deleteBranches(r *repo, step grants.Step, names []string) error {
	var l loss
	var refs []string
	for _, name := range names {
		refs = append(refs, branches+name)
	}
	for _, ref := range refs {
		if r.refs[ref] == "" {
			return errUnknown
		}
		if err := c.leaveBehind(&l, r, refs, r.refs[ref], ""); err != nil {
			return err
		}
	}
	return c.showLoss(&l, step, nil)
}

// leaveBehind notes the commits of tip that neither target nor any ref would hold, once the moved refs have gone.
func (c *collector) leaveBehind(l *loss, r *repo, moved []string, tip, target string) error {
	kept := strings.Fields(target)
	for ref, id := range r.refs {
		if !slices.Contains(moved, ref) {
			kept = append(kept, id)
		}
	}
	left, err := r.between([]string{tip}, kept)
	if left.count > 0 {
		l.commits, l.seal = append(l.commits, left), digest(l.seal, tip, left.count)
	}
	return err
}
