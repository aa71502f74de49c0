package facts

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/agent/origin"
	"github.com/mayi/mayi/bridge/wire"
)

// OfReport finds what a session has done to its project since a commit, which may be empty if it is not known.
func OfReport(ctx context.Context, report wire.Request, since string) Found {
	return ofReport(ctx, report, since, gatherWithin)
}

func ofReport(ctx context.Context, report wire.Request, since string, limit time.Duration) Found {
	c, stop := newCollector(ctx, report, limit)
	defer stop()
	dir := cmp.Or(report.Root, report.Cwd)
	if origin.GitOf(dir) == (origin.Git{}) {
		return Found{}
	}
	r, err := c.repoAt(dir)
	if err == nil {
		err = c.report(r, since)
	}
	if err != nil {
		c.add(say("fact.changes_not_established", ""))
	}
	return c.Found
}

func (c *collector) report(r *repo, since string) error {
	if r.branch != "" {
		c.add(say("fact.on_branch", r.branchName()))
	}
	c.head = r.head()
	tips := strings.Fields(c.head)
	made := span{tips: tips, bases: tips}
	var unknown error
	if origin.IsCommitID(since) {
		made, unknown = c.showNewCommits(r, since)
	}
	entries, err := r.entries("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		c.add(say("fact.all_committed", ""))
	} else {
		c.add(counted("fact.uncommitted", "", len(entries), entries))
	}
	c.flagCredentials(r, made)
	c.commits = nil // one range has the commits and what is uncommitted
	if made.count == 0 {
		made.tips, made.bases = tips, tips
	}
	if len(entries) > 0 {
		if draft, _ := c.draftAll(r); draft != "" { // else the patch has only the commits
			made.tips, made.count = []string{draft}, made.count+1
		}
	}
	if made.count > 0 {
		c.offerPatch(r, made)
	}
	return unknown
}

func (c *collector) showNewCommits(r *repo, since string) (span, error) {
	var before []string
	if since != origin.NoCommit {
		if _, err := r.output("cat-file", "-e", since); err != nil {
			return span{}, errors.Join(errUnknown, err)
		}
		before = []string{since}
	}
	made, err := r.between(strings.Fields(r.head()), before)
	if err == nil && made.count == 0 {
		c.add(say("fact.no_new_commits", ""))
	} else if err == nil {
		err = c.showCommits(r, made, "fact.new_commits", "")
	}
	return made, err
}

// draftAll makes a draft of all that is uncommitted.
func (c *collector) draftAll(r *repo) (string, error) {
	if err := c.stage(r, r.top, []string{"."}, untracked); err != nil {
		return "", err
	}
	return r.commit("", strings.Fields(r.head()), false)
}
