package facts

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mayi/mayi/grants"
)

// update is what a push does to one of the remote's refs. old is empty if the ref is not known there, and new if it is deleted.
type update struct {
	ref, old, new string
	forced        bool
}

// plan works out a push's updates by the rules of git-push(1).
type plan struct {
	repo     *repo
	settings settings
	to       *remote
	updates  []update
	// noUpstream is set if Git would refuse to guess the branch. The updates are then those that the agent will have meant.
	noUpstream bool
	// unsure is set if an earlier step may change what is pushed.
	unsure                 bool
	forced, prunes, dryRun bool
}

// understood are the options of a push, by their main names, whose meaning is followed here. Any other could undo one of them, as --no-dry-run does.
var understood = strings.Fields(`-C --set -P --no-optional-locks -u -q -v --progress --no-progress --porcelain -o --atomic --no-verify
	--tags --follow-tags --all -n -f --force-with-lease --force-if-includes -d --mirror --prune`)

// shortened are the starts that git takes for the options which may lose commits.
var shortened = map[string]string{"--force-w": "--force-with-lease", "--de": "-d", "--m": "--mirror", "--pru": "--prune"}

func (c *collector) planPush(step grants.Step) (*plan, error) {
	r, err := c.repoOf(step)
	var s settings
	if err == nil {
		s, err = r.settings.with(step)
	}
	if errors.Is(err, errUnknown) {
		c.addEffects("irreversible") // settings that cannot be seen may force it
	}
	if err != nil {
		return nil, err
	}
	operands, err := known(c.withBranchName(r, step).Operands)
	step.Options = slices.Clone(step.Options)
	for i, option := range step.Options {
		for start, name := range shortened {
			if strings.HasPrefix(option.Name, start) {
				step.Options[i].Name = name
			}
		}
		if !slices.Contains(understood, step.Options[i].Name) {
			err = errUnknown
		}
	}
	if err != nil {
		return nil, err
	}
	if len(operands) == 0 {
		operands = []string{s.defaultRemote(r.branchName())}
	}
	// The table reads each +REF as a -f and each :REF as a -d, but those hold only for their own refspec.
	typed := func(option, sign string) bool {
		return len(values(step, option)) > strings.Count(" "+strings.Join(operands, " "), " "+sign)
	}
	p := &plan{repo: r, settings: s, to: r.remoteOf(s, operands[0]), prunes: has(step, "--prune"), dryRun: has(step, "-n")}
	p.forced = typed("-f", "+") || has(step, "--force-with-lease")
	specs := slices.Clone(operands[1:])
	for i := 0; i < len(specs); i++ {
		if specs[i] == "tag" && i+1 < len(specs) {
			specs = slices.Replace(specs, i, i+2, tags+specs[i+1])
		}
		if typed("-d", ":") {
			specs[i] = ":" + specs[i]
		}
	}
	for _, spec := range p.withImplied(step, specs) {
		if err := p.add(spec); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// forces reports whether the push may lose commits.
func (p *plan) forces() bool {
	return !p.dryRun && slices.ContainsFunc(p.updates, func(u update) bool { return u.forced })
}

func (p *plan) withImplied(step grants.Step, specs []string) []string {
	own := "remote." + p.to.name + "."
	if has(step, "--mirror") || p.settings.isOn(own+"mirror") {
		p.prunes = true
		return []string{"+refs/*:refs/*"}
	}
	if has(step, "--all") {
		specs = append(specs, branches+"*")
	}
	if has(step, "--tags") {
		specs = append(specs, tags+"*")
	}
	if len(specs) > 0 {
		return specs
	}
	if configured := p.settings[own+"push"]; len(configured) > 0 {
		return configured
	}
	branch := "branch." + p.repo.branchName() + "."
	upstream, sameRemote := p.settings.get(branch+"merge"), cmp.Or(p.settings.get(branch+"remote"), "origin") == p.to.name
	switch mode := p.settings.get("push.default"); {
	case mode == "matching":
		return []string{":"}
	case p.followsUpstream() && upstream != "":
		return []string{"HEAD:" + upstream}
	case mode != "current" && sameRemote:
		p.noUpstream = upstream != p.repo.branch && (upstream != "" || !p.settings.isOn("push.autosetupremote"))
	}
	return []string{"HEAD"}
}

func (p *plan) followsUpstream() bool {
	return slices.Contains([]string{"upstream", "tracking"}, p.settings.get("push.default"))
}

func (p *plan) add(spec string) error {
	spec, forced := strings.CutPrefix(spec, "+")
	from, onto, twoSided := strings.Cut(spec, ":")
	switch {
	case strings.HasPrefix(spec, "^"):
		return errUnknown
	case spec == ":":
		for _, ref := range slices.Sorted(maps.Keys(p.repo.refs)) {
			if strings.HasPrefix(ref, branches) && p.to.refs[ref] != "" {
				p.update(ref, p.repo.refs[ref], forced)
			}
		}
	case strings.Contains(from, "*"):
		p.addPattern(from, cmp.Or(onto, from), forced)
	case from == "":
		p.update(p.destination(onto, ""), "", true)
	default:
		source := fullName(p.repo.refs, from)
		if from == "HEAD" || from == "@" {
			source = p.repo.branch
		} else if !twoSided {
			onto, forced = p.configured(source, forced)
		}
		id, err := p.repo.resolve(from)
		if onto = cmp.Or(onto, source); err != nil || onto == "" {
			return errUnknown
		}
		p.update(p.destination(onto, source), id, forced)
	}
	return nil
}

func (p *plan) addPattern(from, onto string, forced bool) {
	for _, ref := range slices.Sorted(maps.Keys(p.repo.refs)) {
		if mapped, matches := mapRef(from, onto, ref); matches {
			p.update(mapped, p.repo.refs[ref], forced)
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(p.to.refs)) {
		if source, matches := mapRef(onto, from, ref); p.prunes && matches && p.repo.refs[source] == "" {
			p.update(ref, "", true)
		}
	}
}

// configured returns where the settings send a ref that was named alone, or "", and whether by force.
func (p *plan) configured(source string, forced bool) (string, bool) {
	for _, spec := range p.settings["remote."+p.to.name+".push"] {
		spec, forces := strings.CutPrefix(spec, "+")
		from, onto, _ := strings.Cut(spec, ":")
		if mapped, matches := mapRef(from, onto, source); matches && onto != "" {
			return mapped, forced || forces
		}
	}
	if name, isBranch := strings.CutPrefix(source, branches); isBranch && p.followsUpstream() {
		return p.settings.get("branch." + name + ".merge"), forced
	}
	return "", forced
}

// destination completes a ref's name: to one that the remote has, or else to one of the source's kind.
func (p *plan) destination(name, source string) string {
	switch existing := fullName(p.to.refs, name); {
	case strings.HasPrefix(name, "refs/"):
		return name
	case existing != "":
		return existing
	case strings.HasPrefix(source, tags) || source == "" && p.repo.refs[tags+name] != "":
		return tags + name
	}
	return branches + name
}

func (p *plan) update(ref, id string, forced bool) {
	p.updates = append(p.updates, update{ref: ref, old: p.to.refs[ref], new: id, forced: forced || p.forced})
}
