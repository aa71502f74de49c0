package facts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

// The steps that commonly come before a push are played through in the stand-in, so that
// the push is seen as it will be. The commits that they make there are drafts.

// maxDrafted bounds the files that one step may add.
const maxDrafted = 5_000

func isFollowed(step grants.Step) bool {
	switch {
	case is(step, "git add", "git commit", "git merge"):
		return true
	case discards(step):
		return false
	case is(step, "git checkout", "git switch", "git reset"):
		return len(step.Operands) <= 1
	}
	return is(step, "git tag", "git branch") && step.Effects.Has("edit") && !has(step, "-d", "-m", "-c", "-u", "--unset-upstream") || is(step, "git tag") && has(step, "-a")
}

// playEarlier plays the steps before a push. One that cannot be played counts like any other that changes the repository.
// So does one that moves a branch, unless the push runs only if it has succeeded. If a commit fails, less is pushed than was shown.
func (c *collector) playEarlier(push grants.Step) {
	between := ";"
	if c.depth == 0 {
		between = c.request.Command[:push.At]
	}
	for _, step := range slices.Concat(c.unplayed, c.earlier) {
		between = strings.Replace(between, step.Text, "", 1)
	}
	for _, step := range c.unplayed {
		onlyAdds := is(step, "git add", "git commit") && !has(step, "--amend")
		if c.play(step) != nil || !onlyAdds && strings.ContainsAny(between, ";|\n") {
			c.earlier = append(c.earlier, step)
		}
	}
	c.unplayed = nil
}

func (c *collector) play(step grants.Step) error {
	r, err := c.repoOf(step)
	if err != nil {
		return err
	}
	operands, err := pathspecs(step.Operands)
	switch {
	case err != nil:
		return err
	case !step.Exact || has(step, "-p", "--orphan", "--renormalize", "--dry-run") || r.filesDiffer && is(step, "git add", "git commit"):
		return errUnknown
	case is(step, "git add") && has(step, "-n"):
		return nil
	case is(step, "git add"):
		if len(operands) == 0 && has(step, "-A", "-u") {
			operands = []string{":/"}
		}
		return c.stage(r, step.Dir, operands, whichFiles(step))
	case is(step, "git commit"):
		err = c.playCommit(r, step, operands)
	case is(step, "git merge"):
		err = r.playMerge(step, operands)
	case is(step, "git reset"):
		err = r.playReset(step, operands)
	case is(step, "git tag", "git branch"):
		err = r.playName(step, operands)
	default:
		err = r.playSwitch(step, operands)
	}
	return errors.Join(err, r.saveRefs())
}

// whichFiles are the options with which ls-files lists what git add would take, beside the changed files.
func whichFiles(step grants.Step) []string {
	switch {
	case has(step, "-u"):
		return nil
	case has(step, "-f"):
		return []string{"--others"}
	}
	return untracked
}

var untracked = []string{"--others", "--exclude-standard"}

// stage adds files to the stand-in's index. A secret or a large file is not read: a placeholder stands for it.
func (c *collector) stage(r *repo, dir string, specs, others []string) error {
	if len(specs) == 0 {
		return nil
	}
	names, err := r.in(dir).entries(slices.Concat([]string{"ls-files", "-z", "--full-name", "--modified"}, others, []string{"--"}, specs)...)
	if err != nil {
		return err
	} else if len(names) > maxDrafted {
		return errors.New("it adds too many files")
	}
	var read strings.Builder
	var unread []string
	placeholder := "\x00" // as a binary file, it has no lines
	for _, name := range names {
		path := filepath.Join(r.top, name)
		info, err := os.Lstat(path)
		switch {
		case strings.HasSuffix(name, "/"): // a repository of its own
		case err == nil && info.Mode().IsRegular() && (info.Size() > maxFile || c.isSecretIn(r, name)):
			unread, placeholder = append(unread, name), placeholder+fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		default:
			read.WriteString(name + "\x00")
		}
	}
	if _, err = r.feed(read.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil || len(unread) == 0 {
		return err
	}
	blob, err := r.feed(placeholder, "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	entry := "100644 " + blob + "\t"
	_, err = r.feed(entry+strings.Join(unread, "\x00"+entry)+"\x00", "update-index", "--add", "--replace", "-z", "--index-info")
	return err
}

func (c *collector) playCommit(r *repo, step grants.Step, paths []string) error {
	if has(step, "-a") {
		paths = []string{":/"}
	} else if len(paths) > 0 && !has(step, "-i") { // it leaves out all else that is staged
		others := []string{"reset", "-q", "--", ":/"}
		for _, path := range paths {
			others = append(others, ":(exclude)"+path)
		}
		if _, err := r.in(step.Dir).output(others...); err != nil {
			return err
		}
		r.filesDiffer = true
	}
	if err := c.stage(r, step.Dir, paths, nil); err != nil {
		return err
	}
	message, parents := messageOf(step), strings.Fields(r.head())
	if has(step, "--amend") {
		amended, err := r.output("log", "-1", "--format=%P%n%B")
		if err != nil {
			return err
		}
		ids, earlier, _ := strings.Cut(amended, "\n")
		message, parents = cmp.Or(message, earlier), strings.Fields(ids)
	}
	draft, err := r.commit(message, parents, has(step, "--amend", "--allow-empty"))
	if draft != "" {
		r.moveHead(draft)
	}
	return err
}

func messageOf(step grants.Step) (message string) {
	for _, paragraph := range values(step, "-m") {
		message += paragraph.String() + "\n\n"
	}
	return strings.TrimSpace(message)
}

// playMerge fails for a conflict, and with a git older than 2.38 unless the branch only moves forward.
func (r *repo) playMerge(step grants.Step, operands []string) error {
	if len(operands) != 1 || has(step, "--squash", "--no-commit", "-X") {
		return errUnknown
	}
	id, err := r.resolve(operands[0] + "^{commit}")
	if err != nil {
		return err
	}
	base, err := r.output("merge-base", r.head(), id)
	if err != nil || base == id {
		return err
	}
	if base != r.head() || has(step, "--no-ff") {
		tree, err := r.output("merge-tree", "--write-tree", r.head(), id)
		if err != nil {
			return err
		}
		if id, err = r.draft(tree, cmp.Or(messageOf(step), "Merge "+operands[0]), []string{r.head(), id}); err != nil {
			return err
		}
	}
	r.moveHead(id)
	r.filesDiffer = true
	return nil
}

func (r *repo) moveHead(id string) {
	if r.detached != "" {
		r.detached = id
	} else {
		r.refs[r.branch] = id
	}
}

// playReset moves the branch and the index.
func (r *repo) playReset(step grants.Step, operands []string) error {
	id, err := r.resolve(append(operands, "HEAD")[0] + "^{commit}")
	if err == nil && !has(step, "--soft") {
		_, err = r.output("read-tree", "-m", "-i", id)
	}
	if err == nil {
		r.moveHead(id)
	}
	r.filesDiffer = r.filesDiffer || has(step, "--hard", "--merge", "--keep")
	return err
}

// commit makes a draft of the index. Unless always is set, it makes none if nothing has changed.
func (r *repo) commit(message string, parents []string, always bool) (draft string, err error) {
	if !always && r.head() != "" {
		if changed, err := r.entries("diff-index", "--cached", "--name-only", "-z", r.head()); len(changed) == 0 {
			return "", err
		}
	}
	tree, err := r.output("write-tree", "--missing-ok") // a partial clone lacks some
	if err != nil {
		return "", err
	}
	return r.draft(tree, message, parents)
}

func (r *repo) draft(tree, message string, parents []string) (draft string, err error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if draft, err = r.feed(message, args...); err != nil {
		return "", err
	}
	r.drafts[draft] = parents
	return draft, nil
}

// playName makes a tag or a branch.
func (r *repo) playName(step grants.Step, operands []string) error {
	if len(operands) == 0 {
		return errUnknown
	}
	prefix, start := tags, "HEAD"
	if is(step, "git branch") {
		prefix = branches
	}
	if len(operands) > 1 {
		start = operands[1]
	}
	id, err := r.resolve(start)
	if err == nil {
		err = r.setRef(prefix+operands[0], id)
	}
	return err
}

func (r *repo) setRef(name, id string) error {
	if _, err := r.output("check-ref-format", name); err != nil {
		return err
	}
	r.refs[name] = id
	return nil
}

// playSwitch follows a change of branch.
func (r *repo) playSwitch(step grants.Step, operands []string) error {
	created, err := known(values(step, "-b", "-B", "-c"))
	name, id := "", r.head()
	switch {
	case err != nil || has(step, "-d", "--detach", "-t") || len(created)+len(operands) == 0:
		return errUnknown
	case len(created) == 0:
		name, id = operands[0], r.refs[branches+operands[0]]
	case len(operands) > 0:
		name = created[0]
		id, err = r.resolve(operands[0])
	default:
		name = created[0]
	}
	if err != nil || id == "" {
		return errUnknown
	}
	r.filesDiffer = r.filesDiffer || id != r.head()
	if err := r.setRef(branches+name, id); err != nil {
		return err
	}
	r.branch, r.detached = branches+name, ""
	return nil
}
