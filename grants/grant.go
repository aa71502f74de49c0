package grants

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// maxReaches keeps a grant short enough for the mail to say what it covers.
const maxReaches = 16

var wholeTool = store.Reach{Kind: store.ReachTool}

// offer covers the parts that still need a person.
func (j *Judgement) offer() *store.Scope {
	e := j.exam
	scope := &store.Scope{Key: e.Key, SessionID: e.SessionID, Tool: e.Tool}
	if e.settings.Grants.Covers == config.CoversTool && !effects.IsForeignShell(e.Tool) {
		scope.Reach = []store.Reach{wholeTool}
		return scope
	}
	for _, part := range j.Parts {
		if part.open == 0 {
			continue
		}
		need, list := e.needOf(part), &scope.Reach
		if part.Grant != nil {
			list = &scope.Earlier
		}
		if same := slices.IndexFunc(*list, need.SameSubject); same >= 0 {
			(*list)[same].Effects = config.SetOf(slices.Concat((*list)[same].Effects, need.Effects)...).Names()
			continue
		}
		if need.Kind == "" || len(*list) == maxReaches {
			return nil
		}
		*list = append(*list, need)
	}
	if len(scope.Reach) == 0 {
		return nil
	}
	return scope
}

func (j *Judgement) mayHaveGrants() bool {
	e := j.exam
	return j.Basis == ByDefault && e != nil && e.SessionID != "" && e.Tool != "" && !e.Opaque && e.Kind != wire.KindPlan
}

// needOf is the narrowest reach that covers what is open of a part. Its Kind is empty if none can.
func (e *examination) needOf(part Part) store.Reach {
	need := part.Reach
	switch {
	case need.Kind == store.ReachTool && e.hasArgumentRules():
		need = store.Reach{Kind: store.ReachArguments, Digest: effects.Digest(string(e.Arguments))}
		if len(e.Arguments) == 0 {
			return store.Reach{}
		}
	case e.Command == "" || effects.IsForeignShell(e.Tool) || speaksOfEffects(e.settings):
	case !effects.IsOnlyCommand(e.Action) || !e.pathsAreInCommand():
		return store.Reach{}
	case !part.Typed || len(e.Plain.Commands) == 0:
		if need.Kind == "" {
			return need
		}
		need = sameText(e.Command, part)
	case need.Kind == "" && part.Effects.Has(config.EffectPublish):
	case need.Kind == "" || need.Kind == store.ReachCommand && !isNamedByLeadingWords(part):
		need = sameText(shell.Quote(part.Commands[0]), part)
	}
	need.Effects = part.open.Names()
	return need
}

// sameText narrows a part's reach to one text. Where it publishes may depend on more than that, such as the branch.
func sameText(text string, part Part) store.Reach {
	target := ""
	if part.Effects.Has(config.EffectPublish) {
		target = part.Reach.Shown() + part.Reach.Digest
	}
	reach := effects.SameText(text, target)
	reach.Folder = part.Reach.Folder
	return reach
}

// isNamedByLeadingWords is the test for settings without effects, whose owner has not agreed to what those cover:
// a program and its subcommand with nothing between them, or one of a few programs that destroy nothing.
func isNamedByLeadingWords(part Part) bool {
	words, name := part.Commands[0], strings.Fields(part.Reach.Command)
	if len(name) == 1 {
		return words[0].Is("ls", "cat", "head", "tail", "wc", "grep", "stat", "du", "df", "diff", "echo", "pwd", "cd", "which", "mkdir", "touch", "sleep")
	}
	return len(part.Commands) == 1 && len(words) >= len(name) && shell.Quote(words[:len(name)]) == part.Reach.Command
}

// hasArgumentRules reports that the settings tell this tool's calls apart by their arguments.
func (e *examination) hasArgumentRules() bool {
	return slices.ContainsFunc(e.settings.Rules, func(rule config.Rule) bool { return len(rule.Arguments) > 0 && e.selectedBy(&rule) })
}

// covers reports whether one reach of a grant covers a need.
func covers(have, need store.Reach) bool {
	if len(have.Effects) == 0 {
		return have.Kind == store.ReachTool || need.Kind != "" && have.Command == need.Command && need.Digest == ""
	}
	have.Form = cmp.Or(have.Form, need.Form)
	return have.SameSubject(need) && config.SetOf(need.Effects...)&^config.SetOf(have.Effects...) == 0
}

// Terms lists the index terms of the session's grants that could cover the call. It is empty if none could.
func (j Judgement) Terms() []string {
	if !j.mayHaveGrants() {
		return nil
	}
	scope := store.Scope{Tool: j.exam.Tool, Reach: []store.Reach{wholeTool}}
	for _, part := range j.Parts {
		if part.open != 0 && len(scope.Reach) <= 4*maxReaches {
			scope.Reach = append(scope.Reach, j.exam.needOf(part))
		}
	}
	return scope.Terms()
}

// WithGrants completes the judgement. held may include grants that have expired or are another's.
func (j Judgement) WithGrants(held []store.Grant, now time.Time) Judgement {
	if !j.mayHaveGrants() || len(held) == 0 {
		return j
	}
	scope := store.Scope{Key: j.exam.Key, SessionID: j.exam.SessionID, Tool: j.exam.Tool}
	j.Parts = slices.Clone(j.Parts)
	var last *store.Grant
	whole := true
	for i, part := range j.Parts {
		if part.open == 0 {
			continue
		}
		if grant := grantFor(scope, j.exam.needOf(part), held, now); grant != nil {
			j.Parts[i].Basis, j.Parts[i].Grant, last = ByGrant, grant, grant
		} else {
			whole = false
		}
	}
	if whole && last != nil {
		j.Verdict = Verdict{Basis: ByGrant, Handling: Permit, Grant: last, Effects: j.Effects}
	}
	j.findWhoIsNeeded()
	return j
}

// clockSlack is how far the clock may step back before a grant from the future is distrusted.
const clockSlack = time.Minute

func grantFor(scope store.Scope, need store.Reach, held []store.Grant, now time.Time) *store.Grant {
	for i := range held {
		grant := &held[i]
		live := now.Before(grant.ExpiresAt) && !now.Add(clockSlack).Before(grant.CreatedAt)
		reaches := func(have store.Reach) bool {
			return covers(have, need) && (len(have.Effects) > 0 || !effects.IsForeignShell(grant.Tool)) // such a shell is never granted as a whole
		}
		if live && grant.Key == scope.Key && grant.SessionID == scope.SessionID && grant.Tool == scope.Tool && slices.ContainsFunc(grant.Reach, reaches) {
			return grant
		}
	}
	return nil
}

// TermsFor lists the index terms of the grants that could cover a request with that offer, which may be nil.
func TermsFor(offer *store.Scope) []string {
	if offer == nil {
		return nil
	}
	return store.Scope{Tool: offer.Tool, Reach: slices.Concat(offer.Reach, offer.Earlier, []store.Reach{wholeTool})}.Terms()
}

// Covering returns a grant that, with the others held, covers a pending request, or nil.
// It needs only the request's offer, which may be nil, and does not read the command again.
func Covering(offer *store.Scope, held []store.Grant, now time.Time) (grant *store.Grant) {
	if offer == nil {
		return nil
	}
	for _, need := range slices.Concat(offer.Earlier, offer.Reach) {
		grant = grantFor(*offer, need, held, now)
		if grant == nil {
			return nil
		}
	}
	return grant
}
