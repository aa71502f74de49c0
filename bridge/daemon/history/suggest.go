package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/grants"
	"github.com/mayi/mayi/store"
)

// Suggestion is an allow rule for something that people keep allowing. It has a command or a tool.
type Suggestion struct {
	Command string `json:"command"`
	Tool    string `json:"tool"`
	// Effects are those that people saw. The rule covers no other.
	Effects []config.Effect `json:"effects"`
	// Allowed counts the requests that a person, or their "always", let through.
	Allowed int `json:"allowed"`
}

// TOML is the rule as the settings take it.
func (s Suggestion) TOML() string {
	matcher := fmt.Sprintf("commands = [%q]", s.Command)
	if s.Command == "" {
		matcher = fmt.Sprintf("tools    = [%q]", s.Tool)
	}
	var effects []string
	for _, effect := range s.Effects {
		effects = append(effects, strconv.Quote(string(effect)))
	}
	return fmt.Sprintf("# Allowed %d times, and never refused.\n[[rules]]\naction   = \"allow\"\n%s\neffects  = [%s]\n", s.Allowed, matcher, strings.Join(effects, ", "))
}

func (s Suggestion) rule() config.Rule {
	rule := config.Rule{Action: config.ActionAllow, Effects: s.Effects, Commands: []string{s.Command}}
	if s.Command == "" {
		rule.Commands, rule.Tools = nil, []string{s.Tool}
	}
	return rule
}

// adviser learns from requests which rules to suggest.
type adviser struct {
	settings config.Config
	found    map[[2]string]*Suggestion
	refused  []wire.Approval
}

// Suggest returns rules for what people allowed at least so many times and the settings do not, the commonest first.
func Suggest(ctx context.Context, daemon *client.Client, settings *config.Config, atLeast int) ([]Suggestion, error) {
	a := &adviser{settings: *settings, found: map[[2]string]*Suggestion{}}
	a.settings.Grants.Covers = config.CoversCommand // a suggestion names the command that "always" would
	err := eachCall(ctx, daemon, a.learn)
	return a.suggestions(atLeast), err
}

var neverSuggested = config.SetOf(config.EffectIrreversible, config.EffectSecret, config.EffectControl)

func (a *adviser) learn(stored wire.Approval) {
	if stored.Status == wire.StatusDenied && (stored.Via == wire.ViaHuman || stored.Via == wire.ViaRule) {
		a.refused = append(a.refused, stored)
	}
	if !stored.Allowed || stored.Via != wire.ViaHuman && stored.Via != wire.ViaGrant {
		return
	}
	stored.SessionID, stored.Tool = "any", cmp.Or(stored.Tool, "any") // without these there is no "always"
	judged := judge(&a.settings, stored)
	if judged.Offer == nil || judged.Effects&neverSuggested != 0 {
		return
	}
	for _, reach := range judged.Offer.Reach {
		var name [2]string
		switch {
		case reach.Kind == store.ReachCommand && reach.Folder == "":
			name[0] = reach.Command
		case (reach.Kind == store.ReachTool || reach.Kind == store.ReachArguments) && stored.Command == "" && len(stored.Paths) == 0 && stored.Tool != "any":
			name[1] = stored.Tool
		}
		if text := name[0] + name[1]; text != "" && isPlain(text) {
			a.count(name, reach, judged)
		}
	}
}

// isPlain keeps an agent's text from becoming a wildcard, or more than one value, in the settings.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`*?[]{}|\"'$`, r) })
}

func (a *adviser) count(name [2]string, reach store.Reach, judged grants.Judgement) {
	if a.found[name] == nil {
		a.found[name] = &Suggestion{Command: name[0], Tool: name[1]}
	}
	suggestion, effects := a.found[name], reach.Effects
	if len(effects) == 0 {
		effects = judged.Asked.Names()
	}
	suggestion.Allowed++
	for _, effect := range effects {
		if !slices.Contains(suggestion.Effects, config.Effect(effect)) {
			suggestion.Effects = append(suggestion.Effects, config.Effect(effect))
		}
	}
}

func (a *adviser) suggestions(atLeast int) []Suggestion {
	list := []Suggestion{}
	for suggestion := range maps.Values(a.found) {
		if suggestion.Allowed >= atLeast && !a.touchesRefused(suggestion.rule()) {
			list = append(list, *suggestion)
		}
	}
	slices.SortFunc(list, func(x, y Suggestion) int {
		return cmp.Or(y.Allowed-x.Allowed, strings.Compare(x.Command+x.Tool, y.Command+y.Tool))
	})
	return list
}

// touchesRefused tries the rule as a deny rule, which matches in any spelling and in any part of a call.
func (a *adviser) touchesRefused(rule config.Rule) bool {
	rule.Action, rule.Effects = config.ActionDeny, nil
	alone := &config.Config{Rules: []config.Rule{rule}}
	return slices.ContainsFunc(a.refused, func(stored wire.Approval) bool {
		stored.Tier = string(config.TierFull)
		return judge(alone, stored).Handling == grants.Refuse
	})
}
