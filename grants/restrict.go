package grants

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/effects/programs"
	"github.com/mayi/mayi/grants/internal/files"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/grants/internal/shell/survey"
)

// finding is a rule that a call meets.
type finding struct {
	match survey.Match
	rule  *config.Rule
	index int
	// entry is the command, path or argument of the rule that was met, or else effect is. doubt is why that is not certain.
	entry  string
	effect config.Effect
	doubt  Doubt
}

func (f finding) ruleMatch() RuleMatch {
	entry := fmt.Sprintf("%.80s", cmp.Or(f.entry, string(f.effect)))
	return RuleMatch{Name: cmp.Or(f.rule.Name, fmt.Sprintf("rules[%d]", f.index)), Entry: entry, Doubt: f.doubt}
}

func (f finding) verdict(basis Basis, handling Handling) Verdict {
	return Verdict{Basis: basis, Handling: handling, Rule: f.rule, Match: f.ruleMatch()}
}

// firstMet returns the first deny or ask rule that the call meets. Where only running the
// command would tell which that is, it returns the strictest of those that might be.
func (e *examination) firstMet(action config.Action) (best finding) {
	for i := range e.settings.Rules {
		rule := &e.settings.Rules[i]
		if rule.Action != action || !e.selectedBy(rule) {
			continue
		}
		found := e.meet(rule)
		if found.match != survey.No && len(rule.Except) > 0 {
			found = e.without(rule).meet(rule)
		}
		found.index = i
		if found.match != survey.No && (best.match == survey.No || e.displaces(found, best)) {
			best = found
		}
		if found.match == survey.Yes {
			break
		}
	}
	return best
}

func (e *examination) meet(rule *config.Rule) finding {
	found := finding{match: survey.Yes, rule: rule}
	if len(rule.Effects) > 0 {
		met := config.SetOf(rule.Effects...) & e.Possible()
		switch {
		case met != 0:
			found.effect = met.List()[0]
		case e.Unread != "":
			found.match, found.effect = survey.Maybe, rule.Effects[0]
		default:
			return finding{}
		}
	}
	found.narrow(rule.Commands, func(entry string) survey.Match { return e.survey().Runs(entry) })
	found.narrow(rule.Paths, func(pattern string) survey.Match { return e.suspects().Touch(pattern) })
	if found.match != survey.No && found.match != survey.Yes {
		found.doubt = e.doubt()
	}
	if len(rule.Arguments) > 0 && found.match != survey.No {
		match := e.meetsArguments(rule)
		if match < found.match {
			found.match, found.doubt = match, doubtArguments
		}
		found.entry = cmp.Or(found.entry, strings.Join(slices.Sorted(maps.Keys(rule.Arguments)), ", "))
	}
	return found
}

// without returns the call as it would be if the parts that the rule excepts did nothing.
func (e *examination) without(rule *config.Rule) *examination {
	command := []byte(e.Command)
	for _, part := range e.Parts {
		// What a substitution does, and where a cd leads, must stay in view.
		movable := part.Typed && e.Command[part.Start:part.End] == part.Text && !strings.ContainsAny(part.Text, "$`<>") && !changesDir(part.Commands[0])
		if movable && slices.ContainsFunc(rule.Except, func(entry string) bool { return isExactly(part, entry) }) {
			copy(command[part.Start:part.End], ":"+strings.Repeat(" ", len(part.Text)-1))
		}
	}
	if string(command) == e.Command {
		return e
	}
	rest := e.Call
	rest.Command = string(command)
	return examine(e.settings, rest)
}

// isExactly reports whether a part is the command that an except entry of a deny or ask rule names. That
// lets something through, so it is strict: "rm -rf dist" is not "rm -rf dist src", nor the same in another folder.
// Only an entry that ends in * or has no operand takes further operands.
func isExactly(part effects.Part, entry string) bool {
	words, want := part.Commands[0], strings.Fields(entry)
	if len(want) == 0 || len(words) < len(want) {
		return false
	}
	for i, word := range words {
		switch {
		case slices.Contains(strings.Split(string(word), "/"), "..") && !slices.Contains(want, string(word)):
			return false
		case i >= len(want):
			if word.IsOption() && want[len(want)-1] != "*" || word.HasPrefix("+") || word.HasPrefix(":") {
				return false
			}
		case !shell.Glob(want[i], string(word)) && path.Clean(want[i]) != path.Clean(string(word)):
			return false
		}
	}
	takesMore := want[len(want)-1] == "*" || len(programs.Describe(words[:len(want)]).Operands) == 0
	namesPlace := strings.Contains(entry, " /") || strings.Contains(entry, " ~")
	return (len(words) == len(want) || takesMore) && (namesPlace || !part.Elsewhere)
}

// displaces reports whether a later rule takes the place of an earlier one that may be met.
// Certainty counts only between equals, or adding "sudo" to a command could lower its quorum.
func (e *examination) displaces(later, earlier finding) bool {
	a, b := e.settings.PanelFor(later.rule), e.settings.PanelFor(earlier.rule)
	switch {
	case a.Quorum != b.Quorum:
		return a.Quorum > b.Quorum
	case slices.Equal(a.Approvers, b.Approvers):
		return later.match > earlier.match
	}
	return earlier.rule.Approvers == nil
}

// narrow applies one matcher, of which any entry may match.
func (f *finding) narrow(entries []string, meets func(entry string) survey.Match) {
	if len(entries) == 0 || f.match == survey.No {
		return
	}
	best := survey.No
	for _, entry := range entries {
		if match := meets(entry); match > best {
			best, f.entry = match, entry
		}
	}
	f.match = min(f.match, best)
}

func (e *examination) findSuspects() *files.Suspects {
	var paths []shell.Word
	for _, name := range e.Paths {
		paths = append(paths, shell.Literal(name))
	}
	// The effects know where links and variables lead, and which files a search chooses.
	if len(e.Links) > 0 || e.Command == "" || strings.Contains(e.Command, "=") {
		for _, part := range e.Parts {
			paths = append(paths, slices.DeleteFunc(slices.Clone(part.Files), func(file shell.Word) bool { return file.HasPrefix(effects.NoFolder) })...)
		}
	}
	return files.Suspect(paths, e.Cwd, e.survey(), e.Dirs, e.LostDir)
}

func (e *examination) doubt() Doubt {
	if e.Command == "" {
		return doubtPath
	}
	return cmp.Or(Doubt(e.survey().Unread), Doubt(e.Unread), doubtWords)
}

// holdBack marks the parts that meet a deny or an ask rule. If it cannot tell which do, it marks all.
func (j *Judgement) holdBack(found finding, basis Basis, handling Handling) Verdict {
	const mostParts = 200
	e, marked := j.exam, false
	for i, part := range e.Parts[:min(len(j.Parts), mostParts)] {
		for index := range e.settings.Rules {
			rule := &e.settings.Rules[index]
			if (rule == found.rule || handling == Ask && rule.Action == config.ActionAsk) && e.selectedBy(rule) && meetsPart(rule, part) {
				own := finding{rule: rule, index: index}
				if met := config.SetOf(rule.Effects...) & part.Effects; met != 0 {
					own.effect = met.List()[0]
				} else if rule == found.rule {
					own = found
				}
				j.Parts[i].Basis, j.Parts[i].Match, marked = basis, own.ruleMatch(), true
				break
			}
		}
	}
	for i := range j.Parts {
		if !marked || i >= mostParts {
			j.Parts[i].Basis, j.Parts[i].Match = basis, found.ruleMatch()
		}
	}
	return found.verdict(basis, handling)
}

// meetsPart is only for showing: the rule is held against the whole call.
func meetsPart(rule *config.Rule, part effects.Part) bool {
	return (len(rule.Effects) == 0 || config.SetOf(rule.Effects...)&part.Effects != 0) &&
		(len(rule.Commands) == 0 || runsAny(part, rule.Commands)) &&
		(len(rule.Paths) == 0 || slices.ContainsFunc(rule.Paths, func(pattern string) bool {
			return files.Suspect(part.Files, "", new(survey.Survey), nil, false).Touch(pattern) != survey.No
		})) &&
		!(part.Typed && slices.ContainsFunc(rule.Except, func(entry string) bool { return isExactly(part, entry) }))
}

// runsAny reports whether the part might run a command that meets one of the entries.
func runsAny(part effects.Part, entries []string) bool {
	return slices.ContainsFunc(part.Commands, func(words []shell.Word) bool { return survey.MeetsAny(words, entries) })
}

// selectedBy applies the matchers for names.
func (e *examination) selectedBy(rule *config.Rule) bool {
	return rule.Selects(rule.Tools, e.Tool) && rule.Selects(rule.Keys, e.Key) && rule.Selects(rule.Projects, e.ProjectID)
}
