package facts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

// discards reports a step with which Git itself throws work away.
func discards(step grants.Step) bool {
	mayLose := step.Effects.Has("irreversible") || step.MayRestore != "" && isFileIn(step.Dir, step.MayRestore)
	return mayLose && is(step, "git reset", "git restore", "git checkout", "git switch", "git clean", "git stash drop", "git stash clear", "git branch")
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
	l := loss{unsure: c.warnOfEarlier(func(earlier grants.Step) bool { return changesFile(r.top)(earlier) || earlier.Effects.Has("run") })}
	if len(c.unplayed) > 0 {
		c.add(warning(say("fact.earlier_part", c.unplayed[0].Text)))
		l.unsure = true
	}
	if is(step, "git reset") || is(step, "git checkout") && (has(step, "-B") || r.refs[branches+strings.Join(operands, " ")] != "") {
		c.unplayed = append(c.unplayed, step)
	}
	switch {
	case step.Path[1] == "stash":
		err = l.addStashes(r, step, operands)
	case is(step, "git clean"):
		err = c.countCleaned(&l, r, step, operands)
	case is(step, "git branch") && has(step, "-d"):
		err = l.addDeleted(r, operands)
	case is(step, "git branch"):
		err = l.addMoved(r, step, operands)
	default:
		err = errors.Join(c.countReverted(&l, r, step, operands), l.addMoved(r, step, operands))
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

// reverted returns the paths that a step puts back, or none for all, and the commit from which it takes them, or none for the index.
func (r *repo) reverted(step grants.Step, operands []string) (specs []string, source string) {
	first, dashes := append(operands, "HEAD")[0], slices.Index(step.Words, "--")
	switch {
	case is(step, "git restore") && has(step, "-s"):
		return operands, string(values(step, "-s")[0])
	case is(step, "git restore") && has(step, "-S"):
		return operands, "HEAD"
	case is(step, "git restore"):
		return operands, ""
	case !is(step, "git checkout") || has(step, "-b", "-B") || len(operands) == 0:
		return nil, first
	case dashes >= 0 && len(operands) < len(step.Words)-dashes:
		return operands, ""
	}
	if _, err := r.resolve(first); err != nil && dashes < 0 {
		return operands, ""
	}
	return operands[1:], first
}

func (c *collector) countReverted(l *loss, r *repo, step grants.Step, operands []string) error {
	specs, source := r.reverted(step, operands)
	if len(specs) == 0 && !is(step, "git reset") && !has(step, "-f") { // a change of branch keeps what is uncommitted
		return nil
	}
	s, err := r.status(step.Dir, specs)
	if err != nil {
		return err
	}
	if source == "" {
		c.count(l, r, changed, s.unstaged)
		return nil
	}
	c.count(l, r, changed, s.changed())
	id, err := r.resolve(source)
	if err != nil {
		return err
	}
	overwritten, err := r.in(step.Dir).entries(slices.Concat([]string{"diff-index", "--cached", "--name-only", "-z", "--diff-filter=D", id, "--"}, specs)...)
	c.count(l, r, notTracked, slices.DeleteFunc(overwritten, func(name string) bool { return s.of(name) == changed }))
	return err
}

// countCleaned has git say what it would remove. Only options that choose files are passed on, so that it stays a dry run.
func (c *collector) countCleaned(l *loss, r *repo, step grants.Step, specs []string) error {
	args := []string{"clean", "--dry-run"}
	for _, option := range step.Options {
		switch {
		case option.Name == "-e" && option.Value.Known():
			args = append(args, "--exclude="+string(option.Value))
		case grants.Word(option.Name).Is("-f", "-d", "-x", "-X"):
			args = append(args, option.Name)
		case !grants.Word(option.Name).Is("-q", "-C", "-P"):
			return errUnknown
		}
	}
	var paths []string
	err := r.in(step.Dir).lines("", func(line string) {
		if name, removes := strings.CutPrefix(line, "Would remove "); removes {
			paths = append(paths, c.expand(step.Dir, strings.Split(unquoted(name), "/"), false)...)
		}
	}, slices.Concat(args, []string{"--"}, specs)...)
	return errors.Join(err, c.countRemoved(l, paths, false))
}

func (l *loss) addStashes(r *repo, step grants.Step, operands []string) (err error) {
	if r.refs["refs/stash"] == "" {
		return nil
	}
	l.stashes, err = r.entries("log", "-z", "--walk-reflogs", "--format=%h %gd: %gs", "refs/stash")
	if is(step, "git stash drop") {
		wanted := " stash@{" + strings.Trim(append(operands, "0")[0], "stah@{}") + "}: "
		l.stashes = slices.DeleteFunc(l.stashes, func(line string) bool { return !strings.HasPrefix(strings.TrimLeft(line, "0123456789abcdef"), wanted) })
	}
	if len(l.stashes) == 0 {
		return errUnknown
	}
	return err
}

func (l *loss) addDeleted(r *repo, names []string) error {
	var refs []string
	for _, name := range names {
		refs = append(refs, branches+name)
	}
	for _, ref := range refs {
		if r.refs[ref] == "" {
			return errUnknown
		}
		if err := l.leaveBehind(r, refs, r.refs[ref], ""); err != nil {
			return err
		}
	}
	return nil
}

// addMoved is for a step that puts a branch on another commit.
func (l *loss) addMoved(r *repo, step grants.Step, operands []string) error {
	operands = append(operands, "HEAD", "HEAD")
	ref, tip := r.branch, r.head()
	switch named := values(step, "-B", "-C"); {
	case is(step, "git reset"):
	case is(step, "git branch") && has(step, "-m", "-c"):
		return errUnknown
	case is(step, "git branch"):
		ref, tip, operands = branches+operands[0], r.refs[branches+operands[0]], operands[1:]
	case len(named) > 0 && !is(step, "git restore"):
		ref = branches + string(named[len(named)-1])
		tip = r.refs[ref]
	default:
		return nil
	}
	if tip == "" {
		return nil
	}
	target, err := r.resolve(operands[0])
	if err != nil {
		return err
	}
	return l.leaveBehind(r, []string{ref}, tip, target)
}

// leaveBehind notes the commits of tip that neither target nor any ref would hold, once the moved refs have gone.
func (l *loss) leaveBehind(r *repo, moved []string, tip, target string) error {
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
