package facts

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants"
)

// maxRefs is how many of a push's refs get facts of their own.
const maxRefs = 6

func (c *collector) push(step grants.Step) error {
	c.playEarlier(step)
	p, err := c.planPush(step)
	if err != nil {
		return err
	}
	r := p.repo
	c.mark("push", p.to.addresses, p.updates)
	if !p.dryRun {
		c.addEffects("publish")
	}
	if p.forces() {
		c.addEffects("irreversible")
	}
	c.describePush(p, step)
	p.unsure = c.warnOfEarlier(func(earlier grants.Step) bool {
		changesFiles := len(earlier.Changes) > 0 || earlier.Effects.Has("edit")
		return changesGit(earlier) || earlier.Effects.Has("run") || changesFiles && len(r.drafts) > 0
	})
	c.markNamedRefs(r)
	changes := slices.DeleteFunc(slices.Clone(p.updates), func(u update) bool { return u.old == u.new && u.new != "" && len(p.updates) > maxRefs })
	// Those that may lose something come first, so that they are not among the rest.
	slices.SortStableFunc(changes, func(a, b update) int { return p.rank(a) - p.rank(b) })
	var outgoing []span
	for _, u := range changes[:min(len(changes), maxRefs)] {
		sent, err := c.describeUpdate(p, u)
		if err != nil {
			return err
		}
		if outgoing = append(outgoing, sent); u.new != "" {
			p.to.has = append(p.to.has, u.new) // a tag on a branch that goes too brings no more commits
		}
	}
	if rest := changes[min(len(changes), maxRefs):]; len(rest) > 0 {
		sent, err := c.describeRest(p, rest)
		if err != nil {
			return err
		}
		outgoing = append(outgoing, sent)
	}
	c.flagCredentials(r, outgoing...)
	return nil
}

// markNamedRefs seals the branches from which a step that was not followed, such as a cherry-pick, may take commits.
func (c *collector) markNamedRefs(r *repo) {
	for _, ref := range slices.Sorted(maps.Keys(r.refs)) {
		if slices.ContainsFunc(c.earlier, func(earlier grants.Step) bool {
			return strings.Contains(earlier.Text, path.Base(ref)) && changesGit(earlier) && !is(earlier, "git pull", "git fetch")
		}) {
			c.mark(ref, r.refs[ref])
		}
	}
}

// withBranchName fills in $(git branch --show-current) and its like, unless the command prints other names too.
func (c *collector) withBranchName(r *repo, step grants.Step) grants.Step {
	printed := false
	for _, earlier := range c.earlier {
		if earlier.Prints != grants.PrintsNames {
			continue
		}
		typed, _ := quoted(earlier.Words) // unknown words are none of these
		printed = slices.Contains([]string{" git branch --show-current", " git rev-parse --abbrev-ref HEAD", " git symbolic-ref --short HEAD"}, typed)
		if !printed || earlier.Dir != step.Dir {
			return step
		}
	}
	if !printed || r.branch == "" {
		return step
	}
	step.Operands = slices.Clone(step.Operands)
	for i, word := range step.Operands {
		step.Operands[i] = grants.Word(strings.ReplaceAll(string(word), string(grants.SomeName), r.branchName()))
	}
	return step
}

func (p *plan) rank(u update) int {
	switch {
	case u.ref == p.to.defaultBranch:
		return 0
	case u.forced && u.old != "":
		return 1
	case strings.HasPrefix(u.ref, branches):
		return 2
	}
	return 3
}

func (c *collector) describePush(p *plan, step grants.Step) {
	var items []wire.Phrase
	if p.dryRun {
		items = append(items, wire.Phrase{Code: "fact.item_dry_run"})
	}
	if has(step, "--follow-tags") || p.settings.isOn("push.followtags") {
		items = append(items, wire.Phrase{Code: "fact.item_follow_tags"})
	}
	for _, address := range p.to.addresses {
		c.add(say("fact.push_to", withoutLogin(address), items...))
	}
	if p.noUpstream {
		c.add(say("fact.no_upstream", p.repo.branchName()))
	}
}

// describeUpdate returns the commits that the update sends.
func (c *collector) describeUpdate(p *plan, u update) (span, error) {
	r, name := p.repo, strings.TrimPrefix(strings.TrimPrefix(u.ref, branches), tags)
	var lost span
	_, unfetched := r.output("cat-file", "-e", u.old)
	if u.old != "" && unfetched == nil {
		var err error
		if lost, err = r.between([]string{u.old}, p.kept(u)); err != nil {
			return span{}, err
		}
	}
	diverged := u.old != "" && (unfetched != nil || lost.count > 0)
	c.add(p.headline(u, name, diverged))
	switch {
	case !u.forced:
	case lost.count > 0:
		c.add(warning(counted("fact.loses_commits", name, lost.count, lost.lines)))
	case diverged:
		c.add(warning(say("fact.loses_unfetched", name)))
	}
	if u.new == "" {
		return span{}, nil
	}
	bases := []string{u.old}
	if u.old == "" || unfetched != nil {
		bases = p.to.has
	}
	sent, err := r.between([]string{u.new}, bases)
	if err == nil {
		err = c.showCommits(r, sent, "fact.commits", name)
	}
	return sent, err
}

// kept is what still holds the commits of an update's ref afterwards.
func (p *plan) kept(u update) (ids []string) {
	if u.new != "" {
		return []string{u.new}
	}
	for ref, id := range p.to.refs {
		if !slices.ContainsFunc(p.updates, func(other update) bool { return other.ref == ref && other.forced }) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (p *plan) headline(u update, name string, diverged bool) wire.Fact {
	fact := say("fact.push_branch", name)
	if strings.HasPrefix(u.ref, tags) {
		fact.Code = "fact.push_tag"
	}
	note := func(holds bool, code string) {
		if holds {
			fact.Items = append(fact.Items, wire.Phrase{Code: code})
		}
	}
	absent := u.old == "" && u.new != ""
	note(u.ref == p.to.defaultBranch, "fact.item_default_branch")
	note(u.new == "", "fact.item_deleted")
	note(absent && p.to.wouldKnow(u.ref), "fact.item_new")
	note(absent && !p.to.wouldKnow(u.ref), "fact.item_perhaps_new")
	note(u.old == u.new && u.new != "" && !p.unsure, "fact.item_up_to_date")
	note(u.forced && u.new != "" && p.to.seen, "fact.item_forced")
	note(u.forced && u.new != "" && !p.to.seen, "fact.item_forced_unseen")
	note(diverged && !u.forced && !p.unsure, "fact.item_rejected")
	fact.Warning = u.ref == p.to.defaultBranch && (u.old != u.new || p.unsure) || u.new == ""
	return fact
}

// describeRest sums up the updates that are too many to tell one by one, as those of --tags or --mirror.
func (c *collector) describeRest(p *plan, rest []update) (span, error) {
	var lines, tips []string
	forced := false
	for _, u := range rest {
		sign := ""
		if u.new == "" {
			sign = ":"
		} else if tips = append(tips, u.new); u.forced {
			sign = "+"
		}
		lines, forced = append(lines, sign+u.ref), forced || u.forced
	}
	fact := counted("fact.push_more", "", len(lines), lines)
	fact.Warning = forced
	c.add(fact)
	sent, err := p.repo.between(tips, p.to.has)
	if err == nil {
		err = c.showCommits(p.repo, sent, "fact.commits", "")
	}
	return sent, err
}

// alias shows what a subcommand of the user's own stands for.
func (c *collector) alias(step grants.Step) error {
	if len(step.Operands) == 0 {
		return nil
	}
	r, err := c.repoOf(step)
	if err != nil {
		return nil //nolint:nilerr // Nothing says that it is an alias, so no fact is missing.
	}
	s, unseen := r.settings.with(step)
	name := step.Operands[0]
	text, isShell := strings.CutPrefix(s.get("alias."+strings.ToLower(string(name))), "!")
	if text == "" {
		return unseen
	}
	var settings []grants.Word
	for _, setting := range values(step, "--set") {
		settings = append(settings, "-c", setting)
	}
	options, _ := quoted(settings) // those that are not known are unseen
	arguments, err := quoted(step.Words[slices.Index(step.Words, name)+1:])
	dir := r.top
	if !isShell {
		text, dir = "git"+options+" "+text, step.Dir
	}
	if err == nil {
		c.show(say("fact.alias", "git "+string(name)), text+arguments, text+arguments, dir)
	}
	return errors.Join(unseen, err)
}
