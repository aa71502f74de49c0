package grants

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell"
)

// hearing is one call before the rules. It examines the command and the paths once, and only if a rule needs them.
type hearing struct {
	Call
	settings *config.Config
	script   *shell.Script
	suspects *files.Suspects
	// covered marks the script's plain commands that a rule or a grant has covered so far.
	covered []bool
	// covering is the rule that completed the cover.
	covering finding
}

// finding is a rule that a call meets.
type finding struct {
	match shell.Match
	rule  *config.Rule
	index int
	// entry is the command or path of the rule that was met, and doubt why that is not certain.
	entry string
	doubt Doubt
}

func (f finding) verdict(basis Basis, ruling Ruling) Verdict {
	name := f.rule.Name
	if name == "" {
		name = fmt.Sprintf("rules[%d]", f.index)
	}
	match := RuleMatch{Name: name, Entry: fmt.Sprintf("%.80s", f.entry), Doubt: f.doubt}
	return Verdict{Basis: basis, Ruling: ruling, Rule: f.rule, Match: match, RuleName: match.String()}
}

// firstMet returns the first deny or ask rule that the call meets. Where only running the
// command would tell which that is, it returns the strictest of those that might be.
func (h *hearing) firstMet(action config.Action) (best finding) {
	for i := range h.settings.Rules {
		rule := &h.settings.Rules[i]
		if rule.Action != action || !h.selectedBy(rule) {
			continue
		}
		found := finding{match: shell.Yes, rule: rule, index: i}
		found.narrow(rule.Commands, h.runs)
		found.narrow(rule.Paths, h.touches)
		if found.match != shell.No && (best.match == shell.No || h.displaces(found, best)) {
			best = found
		}
		if found.match == shell.Yes {
			break
		}
	}
	if best.match != shell.No && best.match != shell.Yes {
		best.doubt = h.doubt()
	}
	return best
}

// displaces reports whether a later rule takes the place of an earlier one that may be met.
// Certainty counts only between equals, or adding "sudo" to a command could lower its quorum.
func (h *hearing) displaces(later, earlier finding) bool {
	a, b := h.settings.PanelFor(later.rule), h.settings.PanelFor(earlier.rule)
	switch {
	case a.Quorum != b.Quorum:
		return a.Quorum > b.Quorum
	case slices.Equal(a.Approvers, b.Approvers):
		return later.match > earlier.match
	}
	return earlier.rule.Approvers == nil
}

// narrow applies one matcher, of which any entry may match.
func (f *finding) narrow(entries []string, meets func(entry string) shell.Match) {
	if len(entries) == 0 || f.match == shell.No {
		return
	}
	best := shell.No
	for _, entry := range entries {
		if match := meets(entry); match > best {
			best, f.entry = match, entry
		}
	}
	f.match = min(f.match, best)
}

func (h *hearing) runs(pattern string) shell.Match {
	if h.Command == "" {
		return shell.No
	}
	return h.script.Survey().Runs(shell.NewPattern(pattern))
}

func (h *hearing) touches(pattern string) shell.Match {
	if h.suspects == nil {
		var survey *shell.Survey
		if h.Command != "" {
			survey = h.script.Survey()
		}
		h.suspects = files.Suspect(h.Paths, h.Cwd, survey)
	}
	return h.suspects.Touch(pattern)
}

func (h *hearing) doubt() Doubt {
	if h.Command == "" {
		return DoubtPath
	}
	for doubt, english := range doubtsInEnglish {
		if english == "the command "+h.script.Survey().Unread {
			return doubt
		}
	}
	return DoubtWords
}

// selectedBy applies the matchers for names. Rules that hold a call back ignore case.
func (h *hearing) selectedBy(rule *config.Rule) bool {
	named := func(patterns []string, name string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			return shell.Glob(pattern, name) || !rule.Action.Permits() && shell.Glob(strings.ToLower(pattern), strings.ToLower(name))
		})
	}
	return (len(rule.Effects) == 0 || slices.Contains(rule.Effects, config.EffectRun)) && named(rule.Tools, h.Tool) && named(rule.Keys, h.Key) && named(rule.Projects, h.ProjectID)
}
