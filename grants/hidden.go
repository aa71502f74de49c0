package grants

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants/internal/shell/survey"
	"github.com/mayi/mayi/store"
)

// Warnings are those of the settings, and one for each entry of a rule that can never apply, because another rule comes first.
// Each entry is tried as a call. An ask rule counts only where its own approvers, quorum or confirmation would have differed.
func Warnings(settings *config.Config) []string {
	warnings := slices.Clone(settings.Warnings())
	for i := range settings.Rules {
		if settings.Rules[i].Action == config.ActionDeny {
			continue
		}
		samples := samplesOf(&settings.Rules[i])
		for _, entry := range slices.Sorted(maps.Keys(samples)) {
			if by := takenBy(settings, i, samples[entry]); by >= 0 {
				warnings = append(warnings, hiddenWarning(settings.Rules, i, by, entry))
			}
		}
	}
	return warnings
}

// hiddenWarning takes two places in rules. entry is empty if the whole rule is hidden.
func hiddenWarning(rules []config.Rule, hidden, by int, entry string) string {
	name := func(i int) string {
		if rules[i].Name != "" {
			return fmt.Sprintf("rules[%d] (%q)", i, rules[i].Name)
		}
		return fmt.Sprintf("rules[%d]", i)
	}
	what, advice := "can never apply", "give that rule an except"
	if entry != "" {
		what = fmt.Sprintf("can never apply to %q", entry)
	}
	if rules[by].Action == rules[hidden].Action {
		advice = "move it above that rule"
	}
	return fmt.Sprintf("%s %s: the %s rule %s comes first; %s", name(hidden), what, rules[by].Action, name(by), advice)
}

// takenBy returns the rule that surely takes the call from the one at index, or -1.
func takenBy(settings *config.Config, index int, call Call) int {
	e, rule := examine(settings, call), &settings.Rules[index]
	first := e.firstMet(config.ActionDeny)
	if first.match != survey.Yes {
		first = e.firstMet(config.ActionAsk)
	}
	// An exception may leave the rule some longer command to apply to.
	leavesRoom := func(except string) bool {
		return len(rule.Commands) == 0 || strings.HasPrefix(except, strings.TrimSuffix(call.Command, " x"))
	}
	switch {
	case first.match != survey.Yes || first.index == index || !rule.Action.Permits() && slices.ContainsFunc(first.rule.Except, leavesRoom):
		return -1
	case first.rule.Action == config.ActionAsk && rule.Action == config.ActionAsk &&
		reflect.DeepEqual(settings.PanelFor(first.rule), settings.PanelFor(rule)) && settings.Confirms(first.rule) == settings.Confirms(rule):
		return -1
	}
	return first.index
}

// sampleCommands have one effect each, in the project of samplesOf.
var sampleCommands = map[config.Effect]string{
	config.EffectRead: "pwd", config.EffectFetch: "git fetch", config.EffectEdit: "touch a", config.EffectBuild: "go vet", config.EffectInstall: "go get a",
	config.EffectOutside: "touch /srv/a", config.EffectPublish: "gh pr comment", config.EffectIrreversible: "git stash drop", config.EffectSecret: "gh auth token",
	config.EffectControl: "git config a.b c", config.EffectRun: "./a",
}

// samplesOf makes up, for each entry of a rule, the plainest call that meets it.
func samplesOf(rule *config.Rule) map[string]Call {
	name := func(globs []string, otherwise string) string {
		return strings.NewReplacer("*", "x", "?", "x").Replace(append(slices.Clone(globs), otherwise)[0])
	}
	base := Call{Key: name(rule.Keys, "any"), Action: store.Action{Tool: name(rule.Tools, "any"), ProjectID: name(rule.Projects, "any"), Cwd: "/p", Root: "/p"}}
	samples := map[string]Call{}
	command := func(entry, text string) {
		call := base
		call.Command = text
		samples[entry] = call
	}
	switch {
	case len(rule.Keys) > 1 || len(rule.Tools) > 1 || len(rule.Projects) > 1: // one sample would not speak for the others
	case len(rule.Commands) > 0:
		for _, entry := range rule.Commands {
			// A command's effects depend on its operands, and an entry may stop short of them.
			command(entry, name([]string{entry}, ""))
			if last := strings.Fields(entry); len(last) > 0 && strings.HasPrefix(last[len(last)-1], "-") {
				command(entry, name([]string{entry}, "")+" x")
			}
		}
	case len(rule.Paths) > 0:
		for _, entry := range rule.Paths {
			call := base
			call.Paths = []string{name([]string{strings.TrimPrefix(entry, "**/")}, "")}
			call.Kind = wire.KindFileChange
			samples[entry] = call
		}
	case len(rule.Effects) > 0:
		for _, effect := range rule.Effects {
			command(string(effect), sampleCommands[effect])
		}
	default:
		samples[""] = base
	}
	return samples
}
